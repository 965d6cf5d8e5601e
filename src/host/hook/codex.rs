//! What Codex sends to a hook. It understands Claude Code's replies, except that it runs a call
//! about which a hook wants to ask.
//!
//! A command's event has its output and no exit code, and a call of another tool that fails has no
//! event. The rollout has both, though perhaps only by the time of the next event.

use std::time::Duration;

use indexmap::IndexMap;

use super::protocol::{Moment, Outcomes, Protocol};
use super::session::Session;
use super::{claude, host_log};
use crate::host::results::mcp_result;
use crate::json::Node;
use crate::limits;
use crate::run::{Event, Status};
use crate::trace::codex_outcomes;

pub static PROTOCOL: Protocol = Protocol {
    events: &[
        ("PreToolUse", Moment::BeforeCall),
        ("PostToolUse", Moment::AfterCall),
        ("UserPromptSubmit", Moment::Prompt),
        ("Stop", Moment::Stop),
    ],
    can_ask: false,
    outcome,
    late_outcomes,
    last_words: "last_assistant_message",
    reply: claude::reply,
    timeout_unit: Duration::from_secs(1),
    blocks_only_with_reason: true,
};

fn outcome(input: Node) -> Event<'static> {
    let (id, response) = (input.str("tool_use_id"), input.get("tool_response"));
    let logged_within = |limit| {
        let id = id.as_deref()?;
        Some(logged(&host_log::end(input, limit), id, |other| other == id).pop()?.1)
    };
    let content = response.map(|it| mcp_result(it).unwrap_or(it.json()).compact());
    let mut step = Event::step("");
    step.content.clone_from(&content);
    match input.str("tool_name").as_deref() {
        // The response is the command's own output, which may say anything.
        Some("Bash" | "exec_command" | "shell" | "shell_command" | "write_stdin") => {
            let limits = [limits::HOST_LOG_BYTES, limits::HOST_LOG_LINE_BYTES];
            step = limits.into_iter().find_map(logged_within).unwrap_or(step);
        }
        Some("apply_patch") => codex_outcomes::read_header(&mut step),
        _ => step.status = Status::from_success(!response.is_some_and(|it| it.is_set("isError"))),
    }
    step.content = content;
    step
}

fn late_outcomes(input: Node, moment: Moment, session: &Session) -> Outcomes {
    // The call that has just ended is left to `outcome`.
    if moment == Moment::AfterCall || !session.has_open_calls() {
        return Vec::new();
    }
    logged(&host_log::end(input, limits::HOST_LOG_BYTES), "id\"", |id| session.is_open(id))
}

/// The wanted calls that have ended, by the lines of a rollout that have `word`.
fn logged(rollout: &str, word: &str, is_wanted: impl Fn(&str) -> bool) -> Outcomes {
    let mut steps = IndexMap::<String, Event>::new();
    for line in host_log::records(rollout, word) {
        if let Some((id, record)) = codex_outcomes::record(line.root())
            && is_wanted(&id)
        {
            let step = steps.entry(id.into_owned()).or_insert_with(|| Event::step(""));
            codex_outcomes::update(step, record);
        }
    }
    steps.into_iter().filter(|(_, step)| step.status != Status::Unset).collect()
}
