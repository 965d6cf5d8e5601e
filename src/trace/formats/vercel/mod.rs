//! The Vercel AI SDK: messages for a model or a UI, and the steps of a generation.

mod parts;
pub mod steps;

use super::conversation;
use crate::json::Node;
use crate::trace::chat;
use crate::trace::format::{Context, Deliver, Dialect, Extent, Format, Holds, ReadNode};

pub static FORMAT: Format = Format {
    id: "vercel",
    title: "Vercel AI",
    marks: |record, registry| match () {
        () if steps::of(record).is_some() => Some(Extent::Run),
        () if steps::is_step(record) => Some(Extent::Piece),
        () => conversation::marks(&FORMAT, record, registry),
    },
    read: Some(read),
    pieces: Some(|context, offset| chat::sequence(context, offset, steps::position)),
    places: &[("toolInvocations", Holds::Copies)],
    dialect: Some(Dialect {
        response: |body, _| body.get("responseMessages").filter(|_| !body.has("messages")),
        item: |item| steps::is_step(item).then_some(steps::step as ReadNode),
        block: parts::block,
        more_blocks: |message| message.get("toolInvocations").filter(|_| !message.has("parts")),
        ..Dialect::BASE
    }),
    ..Format::BASE
};

pub fn read<'a>(record: Node<'_, 'a>, context: Context, deliver: Deliver<'_, 'a>) {
    match steps::of(record) {
        Some(list) => deliver(steps::result(record, list, context)),
        None => conversation::read(record, context, deliver),
    }
}
