//! One chat message.

use crate::json::{Json, Kind, Node};
use crate::run::{Event, EventKind, Status};
use crate::trace::builder::{Answer, Builder};
use crate::trace::error::{Problem, Reading};
use crate::trace::format::Format;
use crate::trace::spelling::{is_empty, word};

pub fn is_message(item: Node) -> bool {
    item.has("role")
}

pub fn message<'a>(builder: &mut Builder<'a>, message: Node<'_, 'a>, _: &mut Format) -> Reading {
    let content = message.first_of(&["content", "text"]);
    let text = content.map(|content| match content.kind() {
        Kind::Array => Json::join(
            content.items().filter_map(|block| Some(block.get("text")?.json())).collect(),
        ),
        _ => content.json(),
    });
    let role = message.get("role").unwrap_or(message);
    builder.end_batch();
    match word(role) {
        b"system" | b"developer" => {}
        b"user" => drop(builder.say(
            EventKind::User,
            text.unwrap_or_else(|| Json::string("")),
            message.offset(),
        )),
        b"assistant" => {
            if let Some(text) = text.filter(|_| content.is_some_and(|content| !is_empty(content))) {
                builder.say(EventKind::Assistant, text, message.offset());
            }
            for call in message.get("tool_calls").into_iter().flat_map(Node::items) {
                let function = call.get("function").unwrap_or(call);
                let name = function
                    .str("name")
                    .ok_or_else(|| Problem::expected("a call with a name", call))?;
                builder.push(Event::step(name), call.offset(), Some("".into())).args =
                    function.get("arguments").map(Node::json);
                builder.expect_answer(call.str("id"));
            }
        }
        b"tool" => {
            builder.answer(Answer {
                id: message.str("tool_call_id"),
                name: message.str("name"),
                result: text,
                status: Status::Unset,
            });
        }
        _ => {
            return Err(Problem::expected(
                "the role \"user\", \"assistant\", \"tool\" or \"system\"",
                role,
            ));
        }
    }
    Ok(())
}
