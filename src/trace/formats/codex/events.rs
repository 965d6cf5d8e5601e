//! What an event says of a call.

use crate::json::{Json, Node};
use crate::run::{Event, Status};
use crate::trace::logs::{result_text, set_ended, set_exit_code, stated_exit_code};
use crate::trace::spelling::{self, word};

pub fn take_outcome<'a>(step: &mut Event<'a>, outcome: Node<'_, 'a>) {
    let stated =
        outcome.first_of(&["success", "status"]).and_then(|status| spelling::status(status).ok());
    let result = outcome.get("result");
    let answer = result.map(|result| result.get("Ok").unwrap_or(result));
    let mcp_failed =
        answer.is_some_and(|it| it.has("Err") || it.is_set("isError") || it.is_set("is_error"));
    let mcp_ended = result.filter(|result| result.has("Ok")).map(|_| Status::Ok);
    if let Some(status) = stated.filter(|&status| status != Status::Unset).or(mcp_ended) {
        set_ended(step, status);
    }
    if let Some(code) = stated_exit_code(outcome) {
        set_exit_code(step, code);
    }
    if stated == Some(Status::Error) || mcp_failed {
        set_ended(step, Status::Error);
        let message = outcome.at(&["error", "message"]).map(Node::json);
        let text = || answer.map(|it| result_text(it.get("Err").unwrap_or(it)));
        if let message @ Some(_) = message.or_else(text) {
            step.details_mut().message = message;
        }
    }
}

/// A call that the model makes from a script has no Responses item, only its outcome.
pub fn scripted_call<'a>(outcome: Node<'_, 'a>) -> Option<Event<'a>> {
    let members = |keys: &[&str]| {
        Some(Json::object(keys.iter().filter_map(|key| Some((key, outcome.get(key)?.json())))))
    };
    let (name, args) = match word(outcome.get("type")?) {
        _ if outcome.get("source").map(word) == Some(b"user_shell") => return None,
        b"CommandExecution" | b"exec_command_end" => {
            ("exec_command".into(), members(&["command", "cwd"]))
        }
        b"FileChange" | b"patch_apply_end" => ("apply_patch".into(), members(&["changes"])),
        b"McpToolCall" | b"DynamicToolCall" | b"mcp_tool_call_end" => {
            let call = outcome.get("invocation").unwrap_or(outcome);
            (
                call.str("tool").filter(|tool| !tool.is_empty())?,
                call.get("arguments").map(Node::json),
            )
        }
        _ => return None,
    };
    let result = outcome.first_of(&["aggregated_output", "stdout", "result"]);
    let mut step = Event::step(name);
    step.args = args;
    step.content = result.map(result_text);
    Some(step)
}
