//! Coding agents' logs: one event on each line, among many lines that are not part of the run.

pub mod claude;
pub mod codex;
pub mod codex_exec;
pub mod journal;

use crate::json::Json;
use crate::run::{Event, Status};

/// How the text starts that these programs put in a user message themselves.
const INJECTED: &[&str] = &[
    "<command-name>",
    "<command-message>",
    "<local-command-",
    "<bash-",
    "<system-reminder>",
    "<task-notification>",
    "<ide_",
    "[Request interrupted by user",
    "<environment_context>",
    "<user_instructions>",
    "<user_shell_command>",
    "<turn_aborted>",
    "<skill>",
    "<subagent_notification>",
    "# AGENTS.md instructions",
];

/// `raw` is a JSON string, with its quotes.
pub fn is_injected(raw: &str) -> bool {
    INJECTED.iter().any(|start| raw.trim_start_matches('"').starts_with(start))
}

fn set_exit_code(step: &mut Event, code: i64) {
    step.status = Status::from_success(code == 0);
    step.details_mut().code = Some(Json::from_value(code));
}
