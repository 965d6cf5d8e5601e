//! The native format, and the logs that people write themselves.

pub mod facts;
pub mod lines;
pub mod record;
pub mod step;

use self::facts::{CASE_ID, Key};
use crate::json::{Kind, Node};
use crate::trace::chat::is_message;
use crate::trace::format::{Extent, Format, Registry};

pub static FORMAT: Format = Format {
    id: "native",
    title: "native",
    marks: |record, _| match () {
        () if record.has("trajectory") => Some(Extent::Run),
        () if record.get("tool").is_some_and(|tool| tool.is(Kind::String)) => Some(Extent::Piece),
        () => None,
    },
    weak_marks,
    read: Some(|record, context, deliver| deliver(record::run(record, context))),
    pieces: Some(lines::gather),
    is_generic: true,
    ..Format::BASE
};

/// `steps`, `events`, `tool_calls` and `name` occur in many formats.
fn weak_marks(record: Node, registry: Registry) -> Option<Extent> {
    if is_message(record, registry) {
        return record.has("text").then_some(Extent::Piece);
    }
    let is_list =
        |events: Node| events.is(Kind::Array) || facts::key(events) == Some(Key::Trajectory);
    if record::events(record).is_some_and(is_list) {
        return Some(Extent::Run);
    }
    step::is_step(record).then_some(Extent::Piece)
}

/// Whether the record names a case, and has no steps.
pub fn is_grade_alone(record: Node) -> bool {
    record.members().any(|member| facts::key(member) == Some(CASE_ID))
}
