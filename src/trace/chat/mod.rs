//! Chat messages, and the objects that hold a conversation.

mod message;

pub use self::message::{is_message, message};
use super::builder::Builder;
use super::error::{Problem, Reading};
use super::format::{Deliver, Extent, Format};
use super::native::facts;
use crate::json::{Kind, Node};

pub fn detect(record: Node) -> Option<(Format, Extent)> {
    let has_list = |key| record.get(key).is_some_and(|list| list.is(Kind::Array));
    if record.has("trajectory") {
        None
    } else if has_list("traj") {
        Some((Format::TauBench, Extent::Run))
    } else if has_list("messages") || has_list("choices") {
        Some((Format::OpenAi, Extent::Run))
    } else {
        is_message(record).then_some((Format::Native, Extent::Piece))
    }
}

pub fn read<'a>(record: Node<'_, 'a>, mut format: Format, deliver: Deliver<'_, 'a>) -> Reading {
    let mut builder = Builder::new(record.offset());
    let (history, choices) = (record.first_of(&["traj", "messages"]), record.get("choices"));
    let reply = choices.and_then(|choices| choices.items().next()?.get("message"));
    for item in history.into_iter().flat_map(Node::items).chain(reply) {
        if !is_message(item) {
            return Err(Problem::expected("a message with a `role`", item));
        }
        message(&mut builder, item, &mut format)?;
    }
    facts::read(
        record,
        &mut builder,
        &[history, choices].into_iter().flatten().collect::<Vec<_>>(),
    )?;
    deliver(builder.finish(), format);
    Ok(())
}
