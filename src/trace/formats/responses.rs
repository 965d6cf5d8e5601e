//! OpenAI's Responses API, whose calls and results are items beside the messages.

use super::conversation;
use super::native::{lines, record as native};
use crate::json::{Json, Node};
use crate::run::{Event, Status};
use crate::trace::builder::{Answer, Builder};
use crate::trace::chat::{call, is_message, own_outcome, text_of};
use crate::trace::error::ReadResult;
use crate::trace::format::{Block, Dialect, Format, ReadNode, Registry, Turn};
use crate::trace::spelling::{is_running, type_of, word};

pub static FORMAT: Format = Format {
    id: "responses",
    title: "OpenAI Responses",
    marks: |record, registry| conversation::marks(&FORMAT, record, registry),
    read: Some(conversation::read),
    pieces: Some(lines::gather),
    dialect: Some(Dialect {
        request: |body, registry| items(body, "input", registry),
        response: |body, registry| items(body, "output", registry),
        item,
        block,
        ..Dialect::BASE
    }),
    ..Format::BASE
};

/// The Agents SDK for JavaScript writes `callId`.
const IDS: &[&str] = &["call_id", "callId", "id"];

/// Items that are neither a call nor a result.
const PASSED_OVER: &[&[u8]] = &[
    b"reasoning",
    b"compaction",
    b"compaction_trigger",
    b"item_reference",
    b"additional_tools",
    b"configuration_update",
    b"current_time_reminder",
    b"reasoning_deadline",
    b"mcp_list_tools",
    b"mcp_approval_request",
    b"mcp_approval_response",
];

/// `input` and `output` are common keys outside this format too.
fn items<'t, 'a>(body: Node<'t, 'a>, key: &str, registry: Registry) -> Option<Node<'t, 'a>> {
    body.get(key).filter(|list| {
        list.items().any(|item| is_message(item, registry)) && native::events(body).is_none()
    })
}

fn item(node: Node) -> Option<ReadNode> {
    let has_id = || node.first_of(IDS).is_some();
    Some(match type_of(node) {
        // A home-made step may call itself one of these, but it has no id to be answered by.
        b"tool_call" => return None,
        b"function_call" | b"program" if !has_id() => return None,
        b"program" => call_item,
        b"hosted_tool_call" => hosted_item,
        b"tool_search_output" => output_item,
        kind if kind.ends_with(b"_call") => call_item,
        kind if (kind.ends_with(b"_output") || kind.ends_with(b"_call_result")) && has_id() => {
            output_item
        }
        kind if PASSED_OVER.contains(&kind) => |_, item, _| {
            item.mark_data();
            Ok(())
        },
        _ => return None,
    })
}

/// LangChain keeps items as blocks of a message.
fn block<'t, 'a>(block: Node<'t, 'a>) -> Option<Block<'t, 'a>> {
    Some(match type_of(block) {
        b"function_call" | b"custom_tool_call" => Block::Call(block),
        kind if kind.ends_with(b"_call") => Block::OwnCall(block, call_item),
        kind if kind.ends_with(b"_call_output") => Block::Result(block, output_item),
        kind if kind.starts_with(b"mcp_") && PASSED_OVER.contains(&kind) => Block::Nothing,
        _ => return None,
    })
}

/// Calls in a row are one batch.
fn call_item<'a>(builder: &mut Builder<'a>, node: Node<'_, 'a>, _: &mut Turn<'a>) -> ReadResult {
    let kind = node.str("type").unwrap_or_default();
    let tool = kind.strip_suffix("_call").unwrap_or(&kind);
    if node.has("name") || tool == "function" {
        call(builder, node, None)?;
    } else {
        node.mark_read();
        let own = ["code", "queries", "revised_prompt", "actions"]
            .map(|key| Some((key, node.get(key)?.data())));
        let args = node
            .first_of(&["action", "operation", "arguments"])
            .map_or_else(|| Json::object(own.into_iter().flatten()), arguments);
        builder.push(Event::step(tool.to_owned()), node.offset(), Some("".into())).args =
            Some(args);
        builder.expect_answer(node.first_of(IDS).map(Node::text));
    }
    let is_hosted = node.first_of(&["call_id", "callId"]).is_none() && tool != "function";
    if own_outcome(builder, node) || is_hosted {
        builder.end_batch();
    }
    // No output item follows a call that OpenAI's servers ran.
    if is_hosted && let Some(step) = builder.run.events.last_mut() {
        step.unfinished &= !matches!(node.get("status").map(word), Some(b"completed") | None);
    }
    Ok(())
}

/// The Agents SDK for JavaScript names a hosted call by its type, and keeps the rest apart.
fn hosted_item<'a>(
    builder: &mut Builder<'a>,
    node: Node<'_, 'a>,
    turn: &mut Turn<'a>,
) -> ReadResult {
    let inner = node.get("providerData").filter(|&inner| inner.has("type"));
    let kind = inner.map(type_of).or(node.get("name").map(word)).unwrap_or_default();
    if PASSED_OVER.contains(&kind) {
        node.mark_data();
        return Ok(());
    }
    node.mark_read();
    call_item(builder, inner.filter(|_| kind.ends_with(b"_call")).unwrap_or(node), turn)?;
    // A copy of the item has another name than its step, so it is known by its id.
    builder.run.call_ids.extend(node.str("id"));
    if let Some(step) = builder.run.events.last_mut() {
        step.content = node.get("output").map(Node::data).or(step.content.take());
        match node.get("status").map(word) {
            Some(b"failed") => (step.status, step.unfinished) = (Status::Error, false),
            Some(b"in_progress" | b"incomplete") => step.unfinished = step.status == Status::Unset,
            _ => {}
        }
    }
    Ok(())
}

fn output_item<'a>(builder: &mut Builder<'a>, node: Node<'_, 'a>, _: &mut Turn<'a>) -> ReadResult {
    builder.end_batch();
    let output = node.first_of(&["output", "tools", "result"]);
    output.into_iter().for_each(Node::mark_data);
    // The Agents SDK for JavaScript wraps text in one block.
    let text = output.filter(|&it| type_of(it) == b"text").and_then(|it| it.get("text"));
    let answer = Answer {
        id: node.first_of(IDS).map(Node::text),
        // A search that the server ran has no `call_id`.
        name: (type_of(node) == b"tool_search_output").then(|| "tool_search".into()),
        result: text.or(output).map(text_of),
        status: output_status(node),
    };
    if let Some(step) = builder.answer(node, answer) {
        step.unfinished =
            step.status == Status::Unset && node.get("status").is_some_and(is_running);
    }
    Ok(())
}

/// The shell tool's `commands` are also one `command`, which is what `sh` reads.
fn arguments<'a>(action: Node<'_, 'a>) -> Json<'a> {
    let whole = action.data();
    let Some(commands) = action.get("commands") else { return whole };
    let script = ("command".into(), Json::join(commands.items().map(Node::json).collect()));
    Json::object(action.members().map(|member| (member.key(), member.json())).chain([script]))
}

/// Only the patch and shell tools say how they ended.
fn output_status(node: Node) -> Status {
    match (type_of(node), node.get("status").map(word)) {
        (_, Some(b"failed")) => Status::Error,
        (b"apply_patch_call_output", Some(b"completed")) => Status::Ok,
        (b"shell_call_output", _) => {
            let commands = node.get("output").into_iter().flat_map(Node::items);
            // One that timed out has no exit code.
            let exits = commands.filter_map(|command| command.get("outcome")).map(|outcome| {
                outcome.first_of(&["exit_code", "exitCode"]).map(word) == Some(b"0")
            });
            exits.reduce(|all, this| all && this).map_or(Status::Unset, Status::from_success)
        }
        _ => Status::Unset,
    }
}
