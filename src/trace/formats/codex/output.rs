//! What Codex itself writes in a call's output.

use crate::json::Node;
use crate::run::{Event, Status};
use crate::trace::logs::stated_exit_code;

/// How the output starts where Codex could not or would not make the call.
const REFUSALS: &[&str] = &[
    "Command blocked by PreToolUse hook: ",
    "Tool call blocked by PreToolUse hook: ",
    "apply_patch verification failed",
    "exec_command failed",
    "write_stdin failed",
    "exec command rejected",
    "patch rejected",
    "failed to parse function arguments",
    "unsupported call: ",
    "unsupported custom tool call: ",
];

pub enum Outcome {
    Exited(i64),
    Ended(Status),
    /// With the id under which it can be asked about.
    Running(Handle),
    Interrupted,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Handle {
    Process(String),
    Script(String),
}

/// Only the lines above the command's own output are Codex's.
pub fn outcome(step: &Event) -> Option<Outcome> {
    let output = step.content.as_ref()?;
    let document = output.parse_through_string();
    if let Some(code) = document.root().get("metadata").and_then(stated_exit_code) {
        return Some(Outcome::Exited(code));
    }
    let text = output.text();
    let first = match text.lines().next()? {
        line if REFUSALS.iter().any(|start| line.starts_with(start)) => {
            Some(Outcome::Ended(Status::Error))
        }
        "Script completed" => Some(Outcome::Ended(Status::Ok)),
        "Script failed" | "Script terminated" => Some(Outcome::Ended(Status::Error)),
        line => (line.strip_prefix("Script running with cell ID "))
            .map(|id| Outcome::Running(Handle::Script(id.to_owned()))),
    };
    // The header of some versions repeats the command, which may have many lines.
    let most = if text.starts_with("Command: ") { usize::MAX } else { 8 };
    let header = text.lines().take_while(|line| *line != "Output:").take(most);
    first.or_else(|| header.filter_map(stated_in).last())
}

fn stated_in(line: &str) -> Option<Outcome> {
    if let Some(id) = line.strip_prefix("Process running with session ID ") {
        return Some(Outcome::Running(Handle::Process(id.to_owned())));
    }
    if line.starts_with("aborted by user") || line == "aborted" {
        return Some(Outcome::Interrupted);
    }
    let code = line.strip_prefix("Exit code: ").or(line.strip_prefix("Process exited with code "));
    code?.parse().ok().map(Outcome::Exited)
}

/// What this step asks about, if it is a poll.
pub fn polled(step: &Event) -> Option<Handle> {
    let id = |key| step.args.as_ref()?.parse_through_string().root().get(key).map(owned_text);
    match step.name() {
        "write_stdin" => id("session_id").map(Handle::Process),
        "wait" => id("cell_id").map(Handle::Script),
        _ => None,
    }
}

/// What a script that failed threw.
pub fn script_error(step: &Event) -> Option<String> {
    let text = step.text().filter(|text| text.starts_with("Script failed\n"))?;
    Some(text.rsplit_once("\nScript error:\n")?.1.to_owned())
}

/// The thread that a `spawn_agent` call started.
pub fn spawned(step: &Event) -> Option<String> {
    step.content.as_ref()?.parse_through_string().root().get("agent_id").map(owned_text)
}

fn owned_text(node: Node) -> String {
    node.text().into_owned()
}
