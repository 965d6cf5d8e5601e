//! Results that say that their call failed, whichever format carries them.

use crate::json::{Json, Node};
use crate::run::{Run, Status};

/// What the OpenAI Agents SDK answers for a tool that raised or was refused, in Python and JavaScript.
const RAISED: &[&str] = &[
    "An error occurred while running the tool.",
    "An error occurred while parsing tool arguments.",
    "Tool execution was not approved.",
];

/// The keys that an MCP tool's result may start with.
const MCP_KEYS: &[&str] = &["content", "isError", "structuredContent", "_meta", "meta"];

/// Marks the steps that have no status, and whose result is a recorded failure.
pub fn mark_failures(run: &mut Run) {
    for step in
        run.events.iter_mut().filter(|event| event.is_step() && event.status == Status::Unset)
    {
        if step.content.as_ref().is_some_and(is_failure) {
            step.status = Status::Error;
        }
    }
}

/// The same SDK's answer for a tool that timed out or does not exist.
fn never_ended(text: &str) -> bool {
    let rest = text.strip_prefix("Tool '").and_then(|rest| rest.split_once("' "));
    rest.is_some_and(|(_, rest)| rest.starts_with("timed out after ") || rest == "not found.\"")
}

fn is_failure(result: &Json) -> bool {
    let text = result.raw().trim_start_matches('"');
    let Some(members) = text.strip_prefix('{') else {
        return RAISED.iter().any(|start| text.starts_with(start)) || never_ended(text);
    };
    let first_key =
        members.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\\' | '"' | 'n'));
    let is_mcp = |result: Node| result.is_set("isError");
    MCP_KEYS.iter().any(|key| first_key.starts_with(key))
        && is_mcp(result.parse_through_string().root())
}
