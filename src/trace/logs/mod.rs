//! Coding agents' logs: one event on each line, among many lines that are not part of the run.

pub mod claude;
pub mod codex;
pub mod codex_exec;
pub mod journal;

use super::chat::text_of;
use super::error::{Problem, Reading};
use super::spelling::word;
use crate::json::{Json, Node};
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

fn line_type<'a>(line: Node<'_, 'a>) -> Reading<&'a [u8]> {
    line.get("type").map(word).ok_or_else(|| Problem::expected("a line with a `type`", line))
}

fn stated_exit_code(outcome: Node) -> Option<i64> {
    outcome.get("exit_code")?.raw().parse().ok()
}

/// An MCP tool's result is in its `content`.
fn result_text<'a>(result: Node<'_, 'a>) -> Json<'a> {
    text_of(result.get("content").unwrap_or(result))
}
