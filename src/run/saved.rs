//! An event as a saved guard holds it. Unlike a trace, this keeps every detail as it is.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::event::{Details, Event, EventKind, Status};
use crate::json::Json;

#[derive(Serialize, Deserialize)]
#[serde(remote = "EventKind", rename_all = "lowercase")]
enum KindName {
    Step,
    User,
    Assistant,
    Span,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Status", rename_all = "lowercase")]
pub enum StatusName {
    Unset,
    Ok,
    Error,
}

#[derive(Serialize, Deserialize)]
pub struct SavedEvent {
    #[serde(with = "KindName")]
    kind: EventKind,
    #[serde(with = "StatusName")]
    status: Status,
    name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    unfinished: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    has_steps: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    depth: u32,
    /// In nanoseconds since 1970.
    #[serde(default, skip_serializing_if = "is_default")]
    time: Option<i128>,
    /// The texts of [`Event::values`], since JSON from a trace may have `NaN` and long numbers.
    values: Vec<Option<String>>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl<'a> Event<'a> {
    /// All of its JSON, in the order in which it is saved.
    fn values(&self) -> [&Option<Json<'a>>; 9] {
        let Details { tool_type, code, message, duration, agent, cwd, run_folder, .. } =
            self.details();
        [&self.args, &self.content, cwd, duration, code, message, agent, run_folder, tool_type]
    }

    /// About what it takes when it is saved.
    pub(crate) fn bytes(&self) -> usize {
        self.name.len()
            + self.values().into_iter().flatten().map(|it| it.raw().len()).sum::<usize>()
    }
}

impl From<&Event<'_>> for SavedEvent {
    fn from(event: &Event) -> Self {
        let mut values = Vec::from(event.values().map(|it| it.as_ref().map(|it| it.raw().into())));
        while values.pop_if(|last| last.is_none()).is_some() {}
        let details = event.details();
        Self {
            kind: event.kind,
            status: event.status,
            name: event.name.to_string(),
            unfinished: event.unfinished,
            has_steps: details.has_steps,
            depth: details.depth,
            time: details.time.map(|time| time.as_nanosecond()),
            values,
        }
    }
}

impl From<SavedEvent> for Event<'static> {
    fn from(saved: SavedEvent) -> Self {
        let mut event = Event::new(saved.kind, Cow::Owned(saved.name));
        let mut values = saved.values.into_iter();
        let mut next = || values.next().flatten().map(Json::from_raw_owned);
        (event.status, event.unfinished) = (saved.status, saved.unfinished);
        (event.args, event.content) = (next(), next());
        *event.details_mut() = Details {
            cwd: next(),
            duration: next(),
            code: next(),
            message: next(),
            agent: next(),
            run_folder: next(),
            tool_type: next(),
            depth: saved.depth,
            time: saved.time.and_then(|time| jiff::Timestamp::from_nanosecond(time).ok()),
            has_steps: saved.has_steps,
        };
        event
    }
}
