//! The items of OpenAI's Responses API that are not messages.

use super::blocks::text_of;
use super::calls::call;
use crate::json::{Json, Node};
use crate::run::{Event, Status};
use crate::trace::builder::{Answer, Builder};
use crate::trace::error::Reading;
use crate::trace::spelling::{is_empty, word};

/// Items that are neither a call nor a result.
const PASSED_OVER: &[&str] = &[
    "reasoning",
    "compaction",
    "compaction_trigger",
    "item_reference",
    "mcp_list_tools",
    "mcp_approval_request",
    "mcp_approval_response",
];

pub fn is_item(node: Node) -> bool {
    let Some(kind) = node.str("type") else { return false };
    // A home-made step may call itself a `tool_call`, but it has no id to be answered by.
    let is_call = kind.ends_with("_call")
        && kind != "tool_call"
        && (node.has("call_id") || kind != "function_call");
    is_call
        || (kind.ends_with("_output") && node.first_of(&["call_id", "id"]).is_some())
        || PASSED_OVER.contains(&&*kind)
}

/// Adds the item, or returns `false` if it is none. Calls in a row are one batch.
pub fn item<'a>(builder: &mut Builder<'a>, node: Node<'_, 'a>) -> Reading<bool> {
    let kind = node.str("type").unwrap_or_default();
    let id = node.first_of(&["call_id", "id"]).map(Node::text);
    if kind.ends_with("_output") {
        builder.end_batch();
        builder.answer(Answer {
            id,
            name: None,
            result: node.first_of(&["output", "tools"]).map(text_of),
            status: output_status(&kind, node),
        });
        return Ok(true);
    }
    let Some(tool) = kind.strip_suffix("_call") else { return Ok(PASSED_OVER.contains(&&*kind)) };
    if node.has("name") || tool == "function" {
        call(builder, node, None)?;
    } else {
        let own =
            ["code", "queries", "revised_prompt"].map(|key| Some((key, node.get(key)?.json())));
        let args = node
            .first_of(&["action", "operation", "arguments"])
            .map_or_else(|| Json::object(own.into_iter().flatten()), arguments);
        builder.push(Event::step(tool.to_owned()), node.offset(), Some("".into())).args =
            Some(args);
        builder.expect_answer(id);
    }
    if own_outcome(builder, node) || node.get("call_id").is_none() {
        builder.end_batch();
    }
    Ok(true)
}

/// The shell tool's `commands` are also one `command`, which is what `sh` reads.
fn arguments<'a>(action: Node<'_, 'a>) -> Json<'a> {
    let Some(commands) = action.get("commands") else { return action.json() };
    let script = ("command".into(), Json::join(commands.items().map(Node::json).collect()));
    Json::object(action.members().map(|member| (member.key(), member.json())).chain([script]))
}

/// Only the patch and shell tools say how they ended.
fn output_status(kind: &str, node: Node) -> Status {
    match (kind, node.get("status").map(word)) {
        (_, Some(b"failed")) => Status::Error,
        ("apply_patch_call_output", Some(b"completed")) => Status::Ok,
        ("shell_call_output", _) => {
            let commands = node.get("output").into_iter().flat_map(Node::items);
            // One that timed out has no exit code.
            let exits = commands
                .filter_map(|command| command.get("outcome"))
                .map(|outcome| outcome.get("exit_code").is_some_and(|code| code.raw() == "0"));
            exits.reduce(|all, this| all && this).map_or(Status::Unset, Status::from_success)
        }
        _ => Status::Unset,
    }
}

/// Gives the latest step the outcome that a vendor's own tool has in its call, and says whether
/// there was a result. `completed` is no outcome: it also stands on a call that is merely whole.
pub fn own_outcome<'a>(builder: &mut Builder<'a>, node: Node<'_, 'a>) -> bool {
    let (error, result) = (
        node.get("error").filter(|&error| !is_empty(error)),
        node.first_of(&["output", "outputs", "results", "result"]),
    );
    if let Some(step) = builder.run.events.last_mut() {
        step.content = result.map(Node::json);
        if error.is_some() || node.get("status").is_some_and(|status| word(status) == b"failed") {
            step.status = Status::Error;
            step.details_mut().message = error.map(Node::json);
        }
    }
    result.is_some()
}
