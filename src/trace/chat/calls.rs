//! One tool call, as any dialect writes it.

use std::borrow::Cow;

use crate::json::{Kind, Node};
use crate::run::Event;
use crate::trace::builder::Builder;
use crate::trace::error::{Problem, Reading};

/// Adds the call to the batch called `batch`, or else to the one that the message has begun.
pub fn call<'a>(
    builder: &mut Builder<'a>,
    call: Node<'_, 'a>,
    batch: Option<Cow<'a, str>>,
) -> Reading {
    let (mut name, mut args, mut id) = (None, None, None);
    let nested =
        call.first_of(&["function", "custom", "Function"]).into_iter().flat_map(Node::members);
    for member in call.members().chain(nested).filter(|member| !member.is(Kind::Null)) {
        match member.raw_key() {
            b"name" | b"function" | b"function_name" | b"toolName" | b"tool" | b"tool_name"
            | b"Name" => name = member.as_str().or(name),
            b"arguments" | b"args" | b"input" | b"Arguments" => args = Some(member.json()),
            b"call_id" | b"tool_call_id" | b"toolUseId" | b"toolCallId" => id = Some(member.text()),
            b"id" | b"Id" => id = id.or(Some(member.text())),
            _ => {}
        }
    }
    let name = name
        .filter(|name| !name.is_empty())
        .ok_or_else(|| Problem::expected("a tool call with a name", call))?;
    builder.push(Event::step(name), call.offset(), batch.or(Some("".into()))).args = args;
    builder.expect_answer(id.filter(|id| !id.is_empty()));
    Ok(())
}
