//! A log as data. It holds what each event matched, so loading it runs no test and parses no script.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde::de::Error;
use serde::{Deserialize, Serialize};

use super::retention::Retention;
use super::{Entry, Log, stand_alone};
use crate::check::class::Class;
use crate::check::earlier::Memory;
use crate::check::reasons::Events;
use crate::json::Json;
use crate::run::{Event, SavedEvent, Status, StatusName};

#[derive(Serialize, Deserialize)]
pub struct SavedLog {
    case: Option<String>,
    input: Option<String>,
    meta: Vec<(String, String)>,
    /// Each with its place in `classes`, if it has one.
    events: Vec<(Entry, Option<usize>, SavedEvent)>,
    classes: Vec<SavedClass>,
    open: BTreeSet<usize>,
    settled: usize,
    classified: usize,
    stale: Vec<usize>,
    /// As it was before the event `classified`.
    memory: Memory,
    retention: Retention,
}

#[derive(Serialize, Deserialize)]
struct SavedClass {
    #[serde(with = "StatusName")]
    status: Status,
    matched: Vec<usize>,
}

impl Log {
    pub fn save(&self) -> SavedLog {
        let mut ids = IndexSet::new();
        let events = self.entries.iter().zip(&self.run.events).map(|(entry, event)| {
            (entry.clone(), entry.class.map(|id| ids.insert_full(id).0), event.into())
        });
        let events = events.collect();
        let classes = ids.into_iter().map(|id| self.class_with_id(id));
        let (&classified, memory) =
            self.before_calls.first_key_value().unwrap_or((&self.classified, &self.memory));
        let meta = self.run.meta.iter().map(|(key, value)| (key.to_string(), value.raw().into()));
        SavedLog {
            case: self.run.case().map(str::to_owned),
            input: self.run.input.as_ref().map(|input| input.raw().into()),
            meta: meta.collect(),
            events,
            classes: classes
                .map(|it| SavedClass { status: it.status, matched: it.matched.ones().collect() })
                .collect(),
            open: self.open.clone(),
            settled: self.settled,
            classified,
            stale: self.stale.clone(),
            memory: memory.clone(),
            retention: self.retention.clone(),
        }
    }

    /// For a new log.
    pub fn load(&mut self, saved: SavedLog) -> serde_json::Result<()> {
        let misfit = || Error::custom("its events do not fit the spec");
        let mut ids = Vec::new();
        for SavedClass { status, matched } in saved.classes {
            let class = Class::matching(status, &matched, self.program()).ok_or_else(misfit)?;
            ids.push(self.checker.classifier.add(class));
        }
        for (mut entry, class, event) in saved.events {
            let mut event = Event::from(event);
            stand_alone(&mut event, entry.index);
            entry.class = class.map(|at| ids.get(at).copied().ok_or_else(misfit)).transpose()?;
            self.entries.push(entry);
            self.run.events.push(event);
        }
        self.run.case = saved.case.map(Into::into);
        self.run.input = saved.input.map(Json::from_raw_owned);
        let meta = saved.meta.into_iter();
        self.run.meta = meta.map(|(key, raw)| (key.into(), Json::from_raw_owned(raw))).collect();
        (self.open, self.settled, self.memory) = (saved.open, saved.settled, saved.memory);
        (self.classified, self.stale) = (saved.classified, saved.stale);
        let fits = self.restore(saved.retention)
            && self.memory.fits(self.program())
            && self.entries.is_sorted_by(|one, next| one.index < next.index)
            && self.settled.max(self.classified) <= self.len();
        if fits { Ok(()) } else { Err(misfit()) }
    }
}
