//! How a command ended. The host calls any command a success that it could start.

use crate::json::Node;
use crate::trace::logs::exit_code;

pub enum Outcome {
    Exited(i64),
    /// It goes on in the shell with this id.
    Running(String),
    Unknown,
}

pub fn runs_command(tool: &str) -> bool {
    matches!(tool, "bash" | "powershell" | "local_shell" | "run_in_terminal")
}

/// What a tool such as `read_bash` does to a running command.
pub fn verb(tool: &str) -> Option<&str> {
    tool.strip_suffix("_bash").or_else(|| tool.strip_suffix("_powershell"))
}

/// `data` is that of the event which completes the call, and `text` its result.
pub fn outcome(data: Node, text: &str) -> Outcome {
    let last = text.trim_end().lines().last().unwrap_or_default();
    let note = last.strip_prefix('<').and_then(|it| it.strip_suffix('>')).unwrap_or_default();
    if note.starts_with("command started") || note.contains(" is still running") {
        let id = note.split_once("Id: ").and_then(|(_, rest)| rest.split([' ', ',']).next());
        return Outcome::Running(id.unwrap_or_default().to_owned());
    }
    let contents = data.at(&["result", "contents"]).into_iter().flat_map(Node::items);
    let stated = data.get("shellExecution").into_iter().chain(contents);
    let written = || note.rsplit_once("with exit code ")?.1.parse().ok();
    let code = stated.filter_map(|it| it.get("exitCode")).find_map(exit_code).or_else(written);
    code.map_or(Outcome::Unknown, Outcome::Exited)
}
