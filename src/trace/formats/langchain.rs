//! LangChain's messages, however they were saved.

use super::conversation;
use super::native::lines;
use crate::json::Node;
use crate::run::Status;
use crate::trace::builder::Builder;
use crate::trace::chat::{self, call_with_outcome, is_role};
use crate::trace::error::Reading;
use crate::trace::format::{Block, Dialect, Format, Holds, ReadNode, Turn};
use crate::trace::spelling::{is_empty, type_of, word};

pub static FORMAT: Format = Format {
    id: "langchain",
    title: "LangChain or LangGraph",
    read: Some(conversation::read),
    pieces: Some(lines::gather),
    places: &[
        ("additional_kwargs", Holds::Copies),
        ("response_metadata", Holds::Copies),
        ("tool_call_chunks", Holds::Copies),
        ("artifact", Holds::Data),
    ],
    dialect: Some(Dialect {
        item: |item| unwrap(item).map(|_| message as ReadNode),
        block,
        more_calls,
        ..Dialect::BASE
    }),
    ..Format::BASE
};

/// A message's type and its fields, whichever of three ways it was saved in.
fn unwrap<'t, 'a>(item: Node<'t, 'a>) -> Option<(Node<'t, 'a>, Node<'t, 'a>)> {
    let (kind, fields) = match item.get("kwargs").filter(|_| item.has("lc")) {
        Some(fields) => (fields.get("type").or_else(|| item.get("id")?.items().last())?, fields),
        None => (item.get("type")?, item.get("data").unwrap_or(item)),
    };
    // LangChain says `human` and `ai`. A `user` type is some other format's.
    let is_known =
        is_role(kind) && !matches!(word(kind), b"user" | b"assistant" | b"model" | b"agent");
    (is_known && fields.has("content")).then_some((kind, fields))
}

fn message<'a>(builder: &mut Builder<'a>, item: Node<'_, 'a>, turn: &mut Turn<'a>) -> Reading {
    let Some((kind, fields)) = unwrap(item) else { return Ok(()) };
    item.mark_read();
    turn.unstated = Status::Ok;
    chat::message_as(builder, fields, Some(kind), turn)
}

/// The vendor's raw calls count only where LangChain parsed none.
fn more_calls<'t, 'a>(message: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    let list = |owner: Node<'t, 'a>, key| owner.get(key).filter(|&list| !is_empty(list));
    list(message, "invalid_tool_calls").or_else(|| {
        let raw =
            message.get("additional_kwargs").filter(|_| list(message, "tool_calls").is_none())?;
        list(raw, "tool_calls").or_else(|| list(raw, "function_call"))
    })
}

fn block<'t, 'a>(block: Node<'t, 'a>) -> Option<Block<'t, 'a>> {
    Some(match type_of(block) {
        b"tool_call" | b"tool_call_chunk" | b"invalid_tool_call" => Block::Call(block),
        b"server_tool_call" => Block::OwnCall(block, server_call),
        b"non_standard" => Block::Wrapper(block.get("value")?),
        _ => return None,
    })
}

/// Every call to an MCP server is named `remote_mcp`, and has its tool's name in `extras`.
fn server_call<'a>(builder: &mut Builder<'a>, block: Node<'_, 'a>, turn: &mut Turn<'a>) -> Reading {
    call_with_outcome(builder, block, turn)?;
    let tool = block.at(&["extras", "tool_name"]).filter(|&tool| !is_empty(tool));
    if let (Some(step), Some(tool)) = (builder.run.events.last_mut(), tool) {
        step.name = tool.text();
        block.get("extras").into_iter().for_each(Node::mark_read);
    }
    Ok(())
}
