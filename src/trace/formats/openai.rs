//! OpenAI's Chat Completions, whose `messages` most other tools write too.

use super::conversation;
use super::native::lines;
use crate::json::{Kind, Node};
use crate::trace::chat::is_message;
use crate::trace::format::{Dialect, Extent, Format, Holds};

pub static FORMAT: Format = Format {
    id: "openai",
    title: "OpenAI chat",
    marks: |record, registry| conversation::marks(&FORMAT, record, registry),
    weak_marks: |record, registry| {
        (is_message(record, registry) && !record.has("text")).then_some(Extent::Piece)
    },
    read: Some(conversation::read),
    pieces: Some(lines::gather),
    // Only the first of several alternatives is read.
    places: &[("choices", Holds::Copies), ("functions", Holds::Definitions)],
    dialect: Some(Dialect {
        request: |body, _| body.get("messages").filter(|list| list.is(Kind::Array)),
        response: |body, _| body.get("choices")?.items().find_map(|it: Node| it.get("message")),
        ..Dialect::BASE
    }),
    is_generic: true,
    ..Format::BASE
};
