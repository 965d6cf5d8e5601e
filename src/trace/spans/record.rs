//! One span as its format wrote it, before anything is made of it.

use std::borrow::Cow;

use super::attributes::{Attributes, SpanEvent};
use super::stated::Stated;
use crate::json::{Json, Node};
use crate::run::Status;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::spelling::{self, is_empty};

#[derive(Default)]
pub struct Record<'t, 'a> {
    pub offset: usize,
    pub name: Option<Cow<'a, str>>,
    pub id: Option<Cow<'a, str>>,
    pub parent: Option<Cow<'a, str>>,
    /// In nanoseconds.
    pub start: Option<u64>,
    pub end: Option<u64>,
    pub status: Status,
    pub code: Option<Json<'a>>,
    pub message: Option<Json<'a>>,
    pub attributes: Attributes<'t, 'a>,
    pub events: Vec<SpanEvent<'t, 'a>>,
    pub stated: Stated<'a>,
}

impl<'a> Record<'_, 'a> {
    /// Takes `error`, unless it is empty, as the span's failure.
    pub fn fail_with(&mut self, error: Option<Node<'_, 'a>>) {
        if let Some(error) = error.filter(|&it| !is_empty(it) && it.as_bool() != Some(false)) {
            self.status = Status::Error;
            self.message = Some(error.get("message").unwrap_or(error).json());
            error.mark_data();
        }
    }

    /// A store's SDK may export through OpenTelemetry, with what it states among the attributes.
    pub fn read_store_attributes(&mut self) {
        let marks = self.attributes.text(&["mlflow.spanType", "mlflow.traceRequestId"]);
        if marks.is_some_and(|text| text.starts_with('"')) {
            self.attributes = std::mem::take(&mut self.attributes).decoded();
        }
        let attributes = &self.attributes;
        self.stated = Stated::in_attributes(attributes);
        if attributes.text(&["langfuse.observation.level"]).is_some_and(|it| it == "ERROR") {
            (self.status, self.code) = (Status::Error, Some(Json::from_value(Status::Error as u8)));
            let message = || attributes.json(&["langfuse.observation.status_message"]);
            self.message = self.message.take().or_else(message);
        } else if self.status == Status::Unset
            && self.end.is_some()
            && attributes.has("langfuse.observation.type")
            && !self.events.iter().any(|it| it.name == "exception")
        {
            // Langfuse marks every failure, and no success.
            self.status = Status::Ok;
        }
    }

    /// Adds what another record of the same span has. A failure is never taken back.
    pub fn update(&mut self, later: Self) {
        self.name = later.name.or(self.name.take());
        self.parent = later.parent.or(self.parent.take());
        self.start = later.start.or(self.start);
        self.end = later.end.or(self.end);
        if self.status != Status::Error {
            (self.status, self.message) = (later.status, later.message);
        }
        self.attributes.append(&later.attributes);
        self.stated.update(later.stated);
    }
}

/// The first of `keys` that is there, as text, unless it is empty.
pub fn text_in<'a>(node: Node<'_, 'a>, keys: &[&str]) -> Option<Cow<'a, str>> {
    node.first_of(keys).filter(|&text| !is_empty(text)).map(Node::text)
}

/// The time under the first of `keys`: a number in some unit, a date, or JavaScript's
/// `[seconds, nanoseconds]`.
pub fn nanoseconds(node: Node, keys: &[&str]) -> ReadResult<Option<u64>> {
    let Some(time) = node.first_of(keys) else { return Ok(None) };
    let unit = |size: f64| match (time.raw_key(), size) {
        ([.., b'a', b'n', b'o'], _) | (_, 1e17..) => 1,
        (_, 1e14..) => 1_000,
        ([.., b'T', b'i', b'm', b'e'], ..1e9) | (_, 1e11..) => 1_000_000,
        _ if size < 1e9 && !time.raw().contains('.') => 1,
        _ => 1_000_000_000,
    };
    let number = || {
        let (size, exact) = (spelling::float(time)?, spelling::whole_number(time));
        // A float of seconds since 1970 is exact only to a microsecond.
        let step = if size >= 1e9 && unit(size) > 1_000 { 1_000 } else { 1 };
        let rounded = ((size * (unit(size) / step) as f64).round() as u64).saturating_mul(step);
        Some(exact.map_or(rounded, |exact| exact.saturating_mul(unit(size))))
    };
    let pair = || {
        let mut parts = time.items().map(spelling::whole_number);
        parts.next()??.checked_mul(1_000_000_000)?.checked_add(parts.next()??)
    };
    let date = || spelling::timestamp(time)?.as_nanosecond().try_into().ok();
    number()
        .or_else(pair)
        .or_else(date)
        .map(Some)
        .ok_or_else(|| Problem::expected("a time as a number, or as a date", time))
}
