//! What a call's name and text say. The host calls any command a success that it could start.

use crate::run::{Event, Status};
use crate::trace::logs::{set_ended, set_exit_code, set_running};

pub const SHELL: &str = "run_shell_command";

/// The tools that start a sub-agent, and the built-in agents that were once tools themselves.
pub const SPAWNING: &[&str] =
    &["invoke_agent", "delegate_to_agent", "codebase_investigator", "generalist", "cli_help"];

const STOPPED: &[&str] = &[
    "Command was cancelled",
    "Command was automatically cancelled",
    "Command cancelled by user",
    "Command injection detected",
    "Command terminated by signal: ",
    "Command failed: ",
    "Blocked: command substitution",
];
const BACKGROUND: &[&str] =
    &["Command moved to background", "Command is running in background", "Background process"];

/// The lines that follow a command's output.
const TRAILER: &[&str] = &["Exit Code", "Signal", "Background PIDs", "Process Group PGID"];

/// Whether a command's result is the host's own report, which names any exit code but 0. A
/// setting has a model summarise it instead.
pub fn is_report(step: &Event) -> bool {
    let starts = ["Output: ", "Command: "];
    step.text().is_some_and(|text| starts.iter().any(|start| unwrapped(&text).starts_with(start)))
}

/// Without the tags around it, and what a hook has added to it.
fn unwrapped(text: &str) -> &str {
    let added =
        text.strip_suffix("</hook_context>").and_then(|it| it.rsplit_once("<hook_context>"));
    let text = added.map_or(text, |(text, _)| text).trim_start_matches("<untrusted_context>");
    text.trim_end().trim_end_matches("</untrusted_context>").trim()
}

/// Corrects the status of a command by its result.
pub fn read_outcome(step: &mut Event) {
    let Some(text) = step.text().map(|text| text.into_owned()) else { return };
    let text = unwrapped(&text);
    let trailer = text.lines().rev().map_while(|line| line.split_once(": "));
    let trailer = trailer.take_while(|(label, _)| TRAILER.contains(label));
    let stated = |wanted| trailer.clone().find(|it| it.0 == wanted).map(|it| it.1);
    let code = stated("Exit Code").or(text.strip_prefix("Command exited with code: "));
    let starts_with = |starts: &[&str]| starts.iter().any(|start| text.starts_with(start));
    if starts_with(STOPPED) || stated("Signal").is_some_and(|it| !matches!(it, "(none)" | "0")) {
        set_ended(step, Status::Error);
    } else if starts_with(BACKGROUND) {
        set_running(step);
    } else if let Some(code) = code.and_then(|code| code.parse().ok()) {
        set_exit_code(step, code);
    }
}
