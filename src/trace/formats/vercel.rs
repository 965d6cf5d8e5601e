//! The messages of the Vercel AI SDK: those for a model, and those for a UI.

use super::conversation;
use super::native::lines;
use crate::json::{Kind, Node};
use crate::run::{Event, Status};
use crate::trace::builder::Builder;
use crate::trace::chat::answer_block;
use crate::trace::error::{Problem, Reading};
use crate::trace::format::{Block, Dialect, Format, Holds, Turn};
use crate::trace::spelling::{type_of, word};

pub static FORMAT: Format = Format {
    id: "vercel",
    title: "Vercel AI",
    read: Some(conversation::read),
    pieces: Some(lines::gather),
    places: &[("toolInvocations", Holds::Copies)],
    dialect: Some(Dialect {
        block,
        more_blocks: |message| message.get("toolInvocations").filter(|_| !message.has("parts")),
        ..Dialect::BASE
    }),
    ..Format::BASE
};

fn block<'t, 'a>(block: Node<'t, 'a>) -> Option<Block<'t, 'a>> {
    Some(match type_of(block) {
        b"tool-call" => Block::Call(block),
        b"tool-result" | b"tool-error" => Block::Result(block, result),
        b"tool-approval-request" => Block::Nothing,
        b"tool-approval-response" => Block::Result(block, |_, block, _| {
            block.mark_read();
            Ok(())
        }),
        b"tool-invocation" => {
            block.mark_read();
            Block::OwnCall(block.get("toolInvocation")?, invocation)
        }
        b"dynamic-tool" => Block::OwnCall(block, invocation),
        b"" if block.has("toolName") && block.has("state") => Block::OwnCall(block, invocation),
        b"" if block.has("format") => Block::Wrapper(block.get("parts")?),
        kind if kind.starts_with(b"tool-") && block.has("state") => {
            Block::OwnCall(block, invocation)
        }
        _ => return None,
    })
}

/// A result for a model is wrapped in an object that says what kind it is.
fn result<'a>(builder: &mut Builder<'a>, block: Node<'_, 'a>, _: &mut Turn<'a>) -> Reading {
    let output = block.first_of(&["output", "result", "error"]);
    let (content, status) = match (output, output.map(type_of).unwrap_or_default()) {
        _ if type_of(block) == b"tool-error" => (output, Status::Error),
        (Some(it), b"error-text" | b"error-json") => (it.get("value"), Status::Error),
        (Some(it), b"execution-denied") => (it.get("reason"), Status::Error),
        (Some(it), b"text" | b"json" | b"content") if it.has("value") => {
            (it.get("value"), Status::Ok)
        }
        _ => (output, Status::Unset),
    };
    answer_block(builder, block, content, status).map(drop)
}

/// A part of a UI message, which is a call together with what has come of it so far.
fn invocation<'a>(builder: &mut Builder<'a>, part: Node<'_, 'a>, turn: &mut Turn<'a>) -> Reading {
    let in_type = || Some(part.str("type")?.strip_prefix("tool-")?.to_owned().into());
    let name = part.str("toolName").or_else(in_type).filter(|name| !name.is_empty());
    let name = name.ok_or_else(|| Problem::expected("a tool call with a name", part))?;
    part.mark_read();
    let status = match part.get("state").map(word) {
        _ if part.is_set("isError") => Status::Error,
        Some(b"output-error" | b"output-denied") => Status::Error,
        Some(b"output-available" | b"result") if !part.is_set("preliminary") => Status::Ok,
        _ => Status::Unset,
    };
    let batch = part.get("step").filter(|step| step.is(Kind::Number)).map(Node::text);
    let step = builder.push(Event::step(name), part.offset(), batch.or(turn.batch.clone()));
    (step.status, step.unfinished) = (status, status == Status::Unset);
    step.args = part.first_of(&["input", "args", "rawInput"]).map(Node::data);
    step.content = part.first_of(&["output", "result", "errorText"]).map(Node::data);
    if let Some(error) = part.get("errorText") {
        step.details_mut().message = Some(error.json());
    }
    Ok(())
}
