//! LangChain's messages, however they were saved.

use super::conversation;
use super::native::lines;
use crate::json::{Document, Node};
use crate::run::Status;
use crate::text::shorten;
use crate::trace::builder::Builder;
use crate::trace::chat::{self, call_with_outcome, is_role};
use crate::trace::error::ReadResult;
use crate::trace::format::{Block, Dialect, Format, Holds, ReadNode, Turn};
use crate::trace::spelling::{is_empty, type_of, word};

pub static FORMAT: Format = Format {
    id: "langchain",
    title: "LangChain or LangGraph",
    marks: |record, registry| conversation::marks(&FORMAT, record, registry),
    read: Some(conversation::read),
    pieces: Some(lines::gather),
    places: &[
        ("additional_kwargs", Holds::Copies),
        ("response_metadata", Holds::Copies),
        ("tool_call_chunks", Holds::Copies),
        ("__interrupt__", Holds::Copies),
        ("interrupts", Holds::Copies),
        ("tasks", Holds::Copies),
        ("hitl_edited_tool_calls", Holds::Copies),
        ("artifact", Holds::Data),
    ],
    dialect: Some(Dialect {
        // A thread's state, or a checkpoint.
        request: |body, _| {
            let list = body.first_of(&["values", "channel_values"])?.get("messages");
            list.filter(|list| list.items().any(|item| unwrap(item).is_some()))
        },
        item: |item| unwrap(item).map(|_| message as ReadNode),
        block,
        more_calls,
        ..Dialect::BASE
    }),
    ..Format::BASE
};

/// What LangChain writes above the result of a call that a reviewer edited.
const EDITED: &str = " Executed instead: ";

/// A message's type and its fields, whichever of three ways it was saved in.
pub fn unwrap<'t, 'a>(item: Node<'t, 'a>) -> Option<(Node<'t, 'a>, Node<'t, 'a>)> {
    let (kind, fields) = match item.get("kwargs").filter(|_| item.has("lc")) {
        Some(fields) => (fields.get("type").or_else(|| item.get("id")?.items().last())?, fields),
        None => (item.get("type")?, item.get("data").unwrap_or(item)),
    };
    // LangChain says `human` and `ai`. A `user` type is some other format's.
    let is_known =
        is_role(kind) && !matches!(word(kind), b"user" | b"assistant" | b"model" | b"agent");
    (is_known && (fields.has("content") || item.has("lc"))).then_some((kind, fields))
}

fn message<'a>(builder: &mut Builder<'a>, item: Node<'_, 'a>, turn: &mut Turn<'a>) -> ReadResult {
    let Some((kind, fields)) = unwrap(item) else { return Ok(()) };
    item.mark_read();
    turn.unstated = Status::Ok;
    let response = fields.get("response_metadata");
    builder.name_model(response.and_then(chat::model_of));
    chat::at_time_of(builder, response, |it| chat::message_as(it, fields, Some(kind), turn))?;
    report_edit(builder, fields);
    Ok(())
}

/// The call that ran in place of the model's is named only in the result's text. Any tool could
/// print such text, so it is reported and not believed.
fn report_edit<'a>(builder: &mut Builder<'a>, message: Node<'_, 'a>) -> Option<()> {
    let step = builder.call(&message.str("tool_call_id")?)?;
    let text = step.content.as_ref().filter(|it| it.raw().contains(EDITED))?.text();
    let (_, call) = text.lines().next()?.split_once(EDITED)?;
    let (name, args) = call.split_once(" with arguments ")?;
    let args = Document::parse(args.strip_suffix('.')?.into())?;
    let (mut ran, mut read) = (String::new(), String::new());
    args.root().write_canonical(&mut ran);
    step.args.iter().for_each(|args| args.write_canonical(&mut read));
    if name != step.name || ran != read {
        let what = format!("a reviewer's edit of a call of `{}`", shorten(&step.name, 60));
        builder.leave_unread(message, what);
    }
    Some(())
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
        b"server_tool_call" | b"server_tool_call_chunk" => Block::OwnCall(block, server_call),
        b"non_standard" => Block::Wrapper(block.get("value")?),
        _ => return None,
    })
}

/// Every call to an MCP server is named `remote_mcp`, and has its tool's name in `extras`.
fn server_call<'a>(
    builder: &mut Builder<'a>,
    block: Node<'_, 'a>,
    turn: &mut Turn<'a>,
) -> ReadResult {
    call_with_outcome(builder, block, turn)?;
    let tool = block.at(&["extras", "tool_name"]).filter(|&tool| !is_empty(tool));
    if let (Some(step), Some(tool)) = (builder.run.events.last_mut(), tool) {
        step.name = tool.text();
        block.get("extras").into_iter().for_each(Node::mark_read);
    }
    Ok(())
}
