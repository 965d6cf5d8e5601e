//! What Gemini CLI sends to a hook, and what it understands in reply.
//!
//! Its calls have no ids, so the session pairs them with their outcomes by name and arguments.

use std::time::Duration;

use serde_json::{Value, json};

use super::protocol::{Moment, Protocol, Reply, notice};
use crate::json::{Json, Node};
use crate::run::{Event, Status};
use crate::trace::gemini_shell;

pub static PROTOCOL: Protocol = Protocol {
    events: &[
        ("BeforeTool", Moment::BeforeCall),
        ("AfterTool", Moment::AfterCall),
        ("BeforeAgent", Moment::Prompt),
        ("AfterAgent", Moment::Stop),
    ],
    // It has an undocumented `ask`, but runs the tools of a trusted MCP server without asking.
    can_ask: false,
    outcome,
    late_outcomes: |_, _, _| Vec::new(),
    last_words: "prompt_response",
    reply,
    timeout_unit: Duration::from_millis(1),
    blocks_only_with_reason: true,
};

fn reply(reply: &Reply, event: &str, moment: Moment) -> Option<Value> {
    Some(match reply {
        Reply::Silence => return None,
        Reply::Deny(reason) | Reply::Ask(reason) | Reply::GoOn(reason) => {
            json!({"decision": "deny", "reason": reason})
        }
        Reply::Notice(text) => notice(text, (moment == Moment::AfterCall).then_some(event)),
    })
}

fn outcome(input: Node) -> Event<'static> {
    let mut step = Event::step("");
    let Some(response) = input.get("tool_response") else { return step };
    step.content = response.get("llmContent").map(|content| text(content).compact());
    if input.str("tool_name").as_deref() != Some(gemini_shell::SHELL) {
        step.status = Status::Ok;
    } else {
        step.status = if gemini_shell::is_report(&step) { Status::Ok } else { Status::Unset };
        gemini_shell::read_outcome(&mut step);
    }
    if let Some(error) = response.get("error") {
        let message = error.get("message").unwrap_or(error).text();
        step = step.with_status(Status::Error).with_message(&message);
    }
    step
}

/// Content is a string, a part, or a list of either.
fn text<'a>(content: Node<'_, 'a>) -> Json<'a> {
    let parts = content.items().chain([content]).map(|part| part.get("text").unwrap_or(part));
    let texts = Vec::from_iter(parts.map(Node::json).filter(Json::is_string));
    if texts.is_empty() { content.json() } else { Json::join(texts) }
}
