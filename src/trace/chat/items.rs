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
            result: node.get("output").map(text_of),
            status: Status::Unset,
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
            .map_or_else(|| Json::object(own.into_iter().flatten()), Node::json);
        builder.push(Event::step(tool.to_owned()), node.offset(), Some("".into())).args =
            Some(args);
        builder.expect_answer(id);
    }
    // A tool that OpenAI runs itself has its outcome in the call. `completed` is no outcome: it
    // also stands on a call that is merely written out in full.
    let (error, result) = (
        node.get("error").filter(|&error| !is_empty(error)),
        node.first_of(&["output", "outputs", "results"]),
    );
    if let Some(step) = builder.run.events.last_mut() {
        step.content = result.map(Node::json);
        if error.is_some() || node.get("status").is_some_and(|status| word(status) == b"failed") {
            step.status = Status::Error;
            step.details_mut().message = error.map(Node::json);
        }
    }
    if result.is_some() || node.get("call_id").is_none() {
        builder.end_batch();
    }
    Ok(true)
}
