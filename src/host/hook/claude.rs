//! What Claude Code sends to a hook, and what it understands in reply.

use serde_json::{Value, json};

use crate::host::results::mcp_result;
use crate::json::{Json, Node};
use crate::run::{Event, Status};
use crate::trace::{claude_tasks, is_injected};

const BEFORE_CALL: &str = "PreToolUse";

/// The moments at which the hook has to run.
const MOMENTS: [(Moment, &str); 5] = [
    (Moment::BeforeCall, BEFORE_CALL),
    (Moment::AfterSuccess, "PostToolUse"),
    (Moment::AfterFailure, "PostToolUseFailure"),
    (Moment::Prompt, "UserPromptSubmit"),
    (Moment::Stop, "Stop"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    BeforeCall,
    AfterSuccess,
    AfterFailure,
    Prompt,
    Stop,
}

pub enum Reply {
    /// Not `allow`, which would skip the user's own permission prompt.
    Silence,
    Deny(String),
    /// Sends an agent that wants to stop back to work.
    GoOn(String),
    /// For the agent and the user to read.
    Notice(String),
}

pub struct Call {
    pub id: Option<String>,
    pub step: Event<'static>,
}

/// `None` for the host's other events. Input that names none may well be about a call.
pub fn moment(input: &str) -> Option<Moment> {
    // serde skips the other values at any depth, so a result past our limits keeps its moment.
    #[derive(serde::Deserialize)]
    struct Input {
        hook_event_name: String,
    }
    let object = Some(input).filter(|text| text.trim_start().starts_with('{'));
    let Some(Ok(Input { hook_event_name })) = object.map(serde_json::from_str) else {
        return Some(Moment::BeforeCall);
    };
    MOMENTS.iter().find(|(_, name)| *name == hook_event_name).map(|&(moment, _)| moment)
}

impl Moment {
    fn name(self) -> &'static str {
        MOMENTS.iter().find(|(moment, _)| *moment == self).map_or("", |(_, name)| name)
    }

    fn is_about_a_call(self) -> bool {
        !matches!(self, Self::Prompt | Self::Stop)
    }
}

impl Reply {
    pub fn json(&self, moment: Moment) -> Option<Value> {
        Some(match self {
            Self::Silence => return None,
            Self::Deny(reason) => json!({"hookSpecificOutput": {
                "hookEventName": BEFORE_CALL,
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            }}),
            Self::GoOn(reason) => json!({"decision": "block", "reason": reason}),
            Self::Notice(text) if moment.is_about_a_call() => json!({
                "systemMessage": text,
                "hookSpecificOutput": {"hookEventName": moment.name(), "additionalContext": text},
            }),
            Self::Notice(text) => json!({"systemMessage": text}),
        })
    }
}

pub fn call(input: Node) -> Option<Call> {
    let mut step = Event::step(input.str("tool_name").filter(|name| !name.is_empty())?);
    step.args = input.get("tool_input").map(|args| args.json().compact());
    if let Some(id) = input.get("agent_id") {
        step = step.with_agent(&input.get("agent_type").unwrap_or(id).text(), 1);
    }
    step.details_mut().cwd = input.get("cwd").map(Node::json).filter(Json::is_string);
    let id = input.get("tool_use_id").map(|id| id.text().into_owned());
    Some(Call { id, step: step.into_owned() })
}

pub fn outcome(input: Node, succeeded: bool) -> Event<'static> {
    let tool = input.str("tool_name").unwrap_or_default();
    let in_background = input.at(&["tool_input", "run_in_background"]).and_then(Node::as_bool);
    let has_not_ended = input.get("tool_response").is_some_and(claude_tasks::has_not_ended);
    // Such a command has only started.
    let is_running = succeeded
        && matches!(&*tool, "Bash" | "PowerShell")
        && (in_background == Some(true) || has_not_ended);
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

/// What the user typed. The host puts context before it, and submits notifications as prompts too.
pub fn prompt(input: Node) -> Option<Event<'static>> {
    let whole = input.get("prompt")?.text();
    let typed = std::iter::successors(Some(&*whole), |text| after_context(text)).last()?;
    let is_typed = !is_injected(typed) && (!typed.is_empty() || whole.is_empty());
    is_typed.then(|| Event::user(typed))
}

/// How the calls that went on in the background have ended, by id, if the prompt is the host's own.
pub fn late_outcomes(input: Node) -> Vec<(String, Event<'static>)> {
    let text = input.str("prompt").filter(|text| is_injected(text)).unwrap_or_default();
    let outcomes = claude_tasks::notified(&text, 0).into_iter().filter_map(|ending| {
        let mut step = Event::step("").with_status(ending.status);
        step.details_mut().code = ending.exit_code.map(Json::from_value);
        Some((ending.call?.into_owned(), step))
    });
    outcomes.collect()
}

fn after_context(text: &str) -> Option<&str> {
    let (tag, rest) = text.strip_prefix('<')?.split_once('>')?;
    let is_context = tag.starts_with("ide_") || tag == "system-reminder";
    is_context.then(|| Some(rest.split_once(&format!("</{tag}>"))?.1.trim_start()))?
}

pub fn last_words(input: Node) -> Option<Event<'static>> {
    Some(Event::assistant(&input.str("last_assistant_message")?))
}

/// Whether the agent is working only because a hook has already sent it back.
pub fn was_sent_back(input: Node) -> bool {
    input.get("stop_hook_active").and_then(Node::as_bool) == Some(true)
}

/// The block for `settings.json`. `before_call` is the command for that one moment.
pub fn settings(command: &str, before_call: &str, timeout_seconds: u64) -> Value {
    let entry = |(moment, name): (Moment, &str)| {
        let command = if moment == Moment::BeforeCall { before_call } else { command };
        let mut group =
            json!({"hooks": [{"type": "command", "command": command, "timeout": timeout_seconds}]});
        if moment.is_about_a_call() {
            group["matcher"] = "*".into();
        }
        (name.to_owned(), json!([group]))
    };
    json!({"hooks": serde_json::Map::from_iter(MOMENTS.map(entry))})
}
