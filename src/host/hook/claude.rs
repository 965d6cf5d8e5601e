//! What Claude Code sends to a hook, and what it understands in reply.

use std::time::Duration;

use serde_json::{Value, json};

use super::host_log;
use super::protocol::{Moment, Outcomes, Protocol, Reply, notice};
use super::session::Session;
use crate::host::results::mcp_result;
use crate::json::{Json, Node};
use crate::limits;
use crate::run::{Event, Status};
use crate::trace::{claude_tasks, is_injected};

const AFTER_SUCCESS: &str = "PostToolUse";

pub static PROTOCOL: Protocol = Protocol {
    events: &[
        ("PreToolUse", Moment::BeforeCall),
        ("PreSkillShellCommand", Moment::BeforeSkillCommand),
        (AFTER_SUCCESS, Moment::AfterCall),
        ("PostToolUseFailure", Moment::AfterCall),
        ("PermissionDenied", Moment::AfterRefusals),
        ("PostToolBatch", Moment::AfterRefusals),
        ("UserPromptSubmit", Moment::Prompt),
        ("Stop", Moment::Stop),
    ],
    can_ask: true,
    outcome,
    late_outcomes,
    last_words: "last_assistant_message",
    reply,
    timeout_unit: Duration::from_secs(1),
    blocks_only_with_reason: false,
};

pub fn reply(reply: &Reply, event: &str, moment: Moment) -> Option<Value> {
    let permission = |decision: &str, reason: &str| {
        json!({"hookSpecificOutput": {
            "hookEventName": event,
            "permissionDecision": decision,
            "permissionDecisionReason": reason,
        }})
    };
    let reaches_the_agent = matches!(moment, Moment::BeforeCall | Moment::AfterCall);
    Some(match reply {
        Reply::Silence => return None,
        Reply::Deny(reason) => permission("deny", reason),
        Reply::Ask(question) => permission("ask", question),
        Reply::GoOn(reason) => json!({"decision": "block", "reason": reason}),
        Reply::Notice(text) => notice(text, reaches_the_agent.then_some(event)),
    })
}

fn outcome(input: Node) -> Event<'static> {
    let succeeded = input.str("hook_event_name").is_some_and(|name| name == AFTER_SUCCESS);
    let tool = input.str("tool_name").unwrap_or_default();
    let in_background = input.at(&["tool_input", "run_in_background"]).and_then(Node::as_bool);
    let has_not_ended = input.get("tool_response").is_some_and(claude_tasks::has_not_ended);
    // Such a command or sub-agent has only started.
    let is_running = succeeded
        && match &*tool {
            "Bash" | "PowerShell" => has_not_ended || in_background == Some(true),
            "Agent" | "Task" => has_not_ended,
            _ => false,
        };
    let status = if is_running { Status::Unset } else { Status::from_success(succeeded) };
    let mut step = Event::step("").with_status(status);
    step.content = input.get("tool_response").map(|response| result(&tool, response).compact());
    if let Some(error) = input.get("error").filter(|_| !succeeded).map(Node::text) {
        step = step.with_result(&*error).with_message(&error);
        let code = error.lines().next().and_then(|line| line.strip_prefix("Exit code "));
        let code = code.and_then(|code| code.parse::<i64>().ok());
        step.details_mut().code = code.map(Json::from_value);
    }
    let milliseconds = input.get("duration_ms").and_then(|time| time.raw().parse::<f64>().ok());
    step.details_mut().duration = milliseconds.map(|time| Json::from_value(time / 1e3));
    step
}

/// The text that the model reads, where the response wraps it, as a transcript has it.
fn result<'a>(tool: &str, response: Node<'_, 'a>) -> Json<'a> {
    let text = match tool {
        "Bash" if response.has("stdout") => {
            let streams = ["stdout", "stderr"].into_iter().filter_map(|key| response.str(key));
            Some(Json::string(&Vec::from_iter(streams.filter(|text| !text.is_empty())).join("\n")))
        }
        "Read" => response.at(&["file", "content"]).map(Node::json),
        _ => mcp_result(response),
    };
    text.unwrap_or(response.json())
}

fn late_outcomes(input: Node, moment: Moment, session: &Session) -> Outcomes {
    let mut outcomes = match moment {
        Moment::AfterRefusals => refusals(input),
        Moment::Prompt | Moment::Stop if session.has_calls_in_flight() => logged_failures(input),
        _ => Vec::new(),
    };
    // The others have run, and have had an event of their own.
    outcomes.retain(|(id, _)| session.is_in_flight(id));
    outcomes.extend(notified(input));
    outcomes
}

/// Each call that the event names, as the failed step that a transcript has for a refused call.
fn refusals(input: Node) -> Outcomes {
    let batch = input.get("tool_calls").into_iter().flat_map(Node::items);
    let refusal = |call: Node| failure(call, call.first_of(&["tool_response", "reason"]));
    batch.chain([input]).filter_map(refusal).collect()
}

/// A refusal that ends the turn has no event at all.
fn logged_failures(input: Node) -> Outcomes {
    let (log, mut failures) = (host_log::end(input, limits::HOST_LOG_BYTES), Vec::new());
    for line in host_log::records(&log, "is_error") {
        let blocks = line.root().at(&["message", "content"]).into_iter().flat_map(Node::items);
        let failed = blocks.filter(|block| block.is_set("is_error"));
        failures.extend(failed.filter_map(|block| failure(block, block.get("content"))));
    }
    failures
}

fn failure(call: Node, answer: Option<Node>) -> Option<(String, Event<'static>)> {
    let mut step = Event::step("").with_status(Status::Error);
    step.content = answer.map(|answer| result("", answer).compact());
    step.details_mut().message = step.content.clone().filter(Json::is_string);
    Some((call.str("tool_use_id")?.into_owned(), step))
}

/// How the calls that went on in the background have ended, if the prompt is the host's own.
fn notified(input: Node) -> Outcomes {
    let text = input.str("prompt").filter(|text| is_injected(text)).unwrap_or_default();
    let outcomes = claude_tasks::notified(&text, 0).into_iter().filter_map(|ending| {
        let mut step = Event::step("").with_status(ending.status);
        step.details_mut().code = ending.exit_code.map(Json::from_value);
        Some((ending.call?.into_owned(), step))
    });
    outcomes.collect()
}
