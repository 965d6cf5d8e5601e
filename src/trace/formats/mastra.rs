//! Mastra, whose messages and results are the Vercel AI SDK's in wrappers of its own.

use super::native::lines;
use super::vercel::{self, steps};
use crate::json::Node;
use crate::trace::format::{Block, Dialect, Extent, Format, Holds};
use crate::trace::spelling::type_of;

pub static FORMAT: Format = Format {
    id: "mastra",
    title: "Mastra",
    marks: |record, _| {
        let first = steps::of(record)?.items().next()?;
        (first.has("stepType") && first.has("content")).then_some(Extent::Run)
    },
    read: Some(vercel::read),
    pieces: Some(lines::gather),
    places: &[("toolInvocations", Holds::Copies), ("uiMessages", Holds::Copies)],
    dialect: Some(Dialect { block, ..Dialect::BASE }),
    ..Format::BASE
};

/// A stored message's content. Where it marks the model's responses, the first has no mark.
fn block<'t, 'a>(content: Node<'t, 'a>) -> Option<Block<'t, 'a>> {
    let parts = content.get("parts").filter(|_| content.has("format"))?;
    let has_marks = parts.items().any(|part| type_of(part) == b"step-start");
    Some(if has_marks { Block::Batch(Some(parts)) } else { Block::Wrapper(parts) })
}
