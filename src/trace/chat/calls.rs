//! One tool call or result, however its keys are spelt.

use std::borrow::Cow;

use super::blocks::text_of;
use crate::json::{Kind, Node};
use crate::run::{Event, Status};
use crate::trace::builder::{Answer, Builder};
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::Turn;
use crate::trace::spelling::{self, is_empty, word};

/// Adds the call to the batch called `batch`, or else to the one that the message has begun.
pub fn call<'a>(
    builder: &mut Builder<'a>,
    call: Node<'_, 'a>,
    batch: Option<Cow<'a, str>>,
) -> ReadResult {
    let (mut name, mut args, mut id) = (None, None, None);
    let inner = call.first_of(&["function", "custom", "Function"]);
    inner.into_iter().chain([call]).for_each(Node::mark_read);
    let members = call.members().chain(inner.into_iter().flat_map(Node::members));
    for member in members.filter(|member| !member.is(Kind::Null)) {
        match member.raw_key() {
            b"name" | b"function" | b"function_name" | b"toolName" | b"tool" | b"tool_name"
            | b"Name" => name = member.as_str().or(name),
            b"arguments" | b"args" | b"input" | b"Arguments" => args = Some(member.data()),
            b"call_id" | b"callId" | b"tool_call_id" | b"toolUseId" | b"toolCallId" => {
                id = Some(member.text());
            }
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

/// Adds a call that a vendor's servers ran, with any outcome that it carries.
pub fn call_with_outcome<'a>(
    builder: &mut Builder<'a>,
    block: Node<'_, 'a>,
    turn: &mut Turn<'a>,
) -> ReadResult {
    call(builder, block, turn.batch.clone())?;
    own_outcome(builder, block);
    Ok(())
}

/// Gives the latest step the outcome that stands in its call, and says whether there was a
/// result. `completed` is no outcome: it also stands on a call that is merely whole.
pub fn own_outcome<'a>(builder: &mut Builder<'a>, node: Node<'_, 'a>) -> bool {
    let (error, result) = (
        node.get("error").filter(|&error| !is_empty(error) && error.as_bool() != Some(false)),
        node.first_of(&["output", "outputs", "results", "result"]),
    );
    if let Some(step) = builder.run.events.last_mut() {
        step.content = result.map(Node::data);
        if error.is_some() || node.get("status").is_some_and(|status| word(status) == b"failed") {
            step.status = Status::Error;
            step.details_mut().message = error.map(Node::data);
        }
        step.unfinished = result.is_none() && step.status == Status::Unset;
    }
    result.is_some()
}

/// Gives a block's `content` to its call. `status` applies unless the block states one.
pub fn answer_block<'b, 'a>(
    builder: &'b mut Builder<'a>,
    block: Node<'_, 'a>,
    content: Option<Node<'_, 'a>>,
    status: Status,
) -> ReadResult<Option<&'b mut Event<'a>>> {
    let flag = block.first_of(&["is_error", "isError"]).and_then(spelling::flag);
    let status = match (flag, block.get("status")) {
        _ if status == Status::Error => status,
        (Some(failed), _) => Status::from_success(!failed),
        (None, Some(stated)) => spelling::status(stated)?,
        (None, None) => status,
    };
    let id = block
        .first_of(&["tool_use_id", "toolUseId", "toolCallId", "tool_call_id", "call_id", "id"])
        .filter(|&id| !is_empty(id));
    let name = block.first_of(&["name", "toolName"]).map(Node::text);
    let answer = Answer { id: id.map(Node::text), name, result: content.map(text_of), status };
    Ok(builder.answer(block, answer))
}
