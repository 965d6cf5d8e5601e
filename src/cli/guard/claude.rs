//! What Claude Code sends to a hook, and what it understands in reply.

use serde_json::{Value, json};

use crate::json::{Json, Node};
use crate::run::{Event, Status};
use crate::trace::{is_injected, text_of};

const BEFORE_CALL: &str = "PreToolUse";

/// The moments at which the hook has to run.
const MOMENTS: [(Moment, &str); 5] = [
    (Moment::BeforeCall, BEFORE_CALL),
    (Moment::AfterSuccess, "PostToolUse"),
    (Moment::AfterFailure, "PostToolUseFailure"),
    (Moment::Prompt, "UserPromptSubmit"),
    (Moment::Stop, "Stop"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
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
    let Ok(Input { hook_event_name }) = serde_json::from_str(input) else {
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
    let id = input.get("tool_use_id").map(|id| id.text().into_owned());
    Some(Call { id, step: step.into_owned() })
}

pub fn outcome(input: Node, succeeded: bool) -> Event<'static> {
    let mut step = Event::step("").with_status(Status::from_success(succeeded));
    step.content = input.get("tool_response").map(|response| result(response).compact());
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
fn result<'a>(response: Node<'_, 'a>) -> Json<'a> {
    if response.has("stdout") {
        let streams = ["stdout", "stderr"].into_iter().filter_map(|key| response.str(key));
        let streams: Vec<_> = streams.filter(|text| !text.is_empty()).collect();
        return Json::string(&streams.join("\n"));
    }
    let blocks = response.get("content").filter(|blocks| blocks.items().next().is_some());
    response
        .at(&["file", "content"])
        .map_or_else(|| text_of(blocks.unwrap_or(response)), Node::json)
}

/// What the user typed. The host submits its own notifications as prompts too.
pub fn prompt(input: Node) -> Option<Event<'static>> {
    Some(Event::user(&input.get("prompt").filter(|text| !is_injected(text.raw()))?.text()))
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
