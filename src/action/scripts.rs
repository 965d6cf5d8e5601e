//! Finds the script in a call's arguments.

use super::tools::{ToolName, has_key, under};
use super::{Action, HiddenBy};
use crate::json::{Kind, Node};
use crate::shell::Script;

/// These hold a script in any tool.
const COMMAND_KEYS: [&str; 2] = ["command", "cmd"];
/// These hold one in a tool that has a shell in its name.
const SCRIPT_KEYS: &[&str] = &[
    "command",
    "cmd",
    "commands",
    "script",
    "commandline",
    "cmdline",
    "code",
    "input",
    "argv",
    "keystrokes",
    "chars",
];
/// These hold none, even in a tool that is nothing but a shell.
const OTHER_KEYS: &[&str] = &[
    "description",
    "explanation",
    "justification",
    "reason",
    "thought",
    "goal",
    "summary",
    "title",
    "name",
    "id",
    "sessionid",
    "shellid",
    "shell",
    "mode",
    "timeout",
    "cwd",
    "workdir",
    "directory",
    "dirpath",
    "workingdirectory",
    "workingdir",
    "restart",
    "securityrisk",
];

const SHELLS: &[&str] = &["bash", "sh", "zsh", "shell", "powershell", "pwsh", "terminal"];
const COMMANDS: &[&str] = &["command", "commands", "cmd"];
/// What a shell tool's name may have beside those.
const FILLERS: &[&str] = &[
    "run",
    "execute",
    "exec",
    "execution",
    "local",
    "in",
    "tool",
    "call",
    "script",
    "power",
    "command",
    "commands",
    "cmd",
    "system",
];

/// `is_windows` says that the step ran there.
pub fn actions(tool: &ToolName, args: Node, is_windows: bool) -> Vec<Action> {
    let mut script = Script::default();
    // PowerShell's backslash stands between the parts of a path, and escapes nothing.
    let is_powershell =
        tool.has(&["powershell", "power", "pwsh"]) || is_windows && !tool.has(&["bash"]);
    let sources = sources(tool, args);
    for &source in &sources {
        let texts = || Vec::from_iter(source.items().map(|it| it.text().into_owned()));
        match source.as_str() {
            Some(text) if is_powershell => script.add_text(&text.replace('\\', "/")),
            Some(text) => script.add_text(&text),
            None if !source.items().all(|it| !it.is(Kind::Object) && !it.is(Kind::Array)) => {}
            None if has_key(source, &["commands"]) => script.add_text(&texts().join("\n")),
            None => script.add_words(texts()),
        }
    }
    // Keys that are typed into a running program have no status of their own.
    let is_typed =
        tool.has(&["write", "send"]) || args.get("is_input").is_some_and(|it| it.text() == "true");
    if is_typed || sources.len() > 1 {
        for action in &mut script.actions {
            action.hidden_by.get_or_insert(HiddenBy::Unclear);
        }
    }
    script.actions
}

fn sources<'t, 'a>(tool: &ToolName, args: Node<'t, 'a>) -> Vec<Node<'t, 'a>> {
    let is_text = |it: &Node| it.is(Kind::String) || it.is(Kind::Array);
    let is_shell = tool.is(SHELLS, FILLERS) || tool.is(COMMANDS, FILLERS);
    if !args.is(Kind::Object) {
        // Arguments that were cut short are no script.
        let is_json = args.as_str().is_some_and(|it| it.trim_start().starts_with("{\""));
        return Vec::from_iter(Some(args).filter(|it| is_shell && !is_json && is_text(it)));
    }
    let mut found = Vec::from_iter(COMMAND_KEYS.iter().filter_map(|key| args.member(key)));
    found.retain(|it| !it.is(Kind::Null));
    if found.is_empty() && (is_shell || tool.has(SHELLS) || tool.is(&["stdin"], &["write"])) {
        found.extend(under(args, SCRIPT_KEYS).filter(is_text));
    }
    if found.is_empty() && is_shell {
        found.extend(args.members().filter(|it| is_text(it) && !has_key(*it, OTHER_KEYS)));
    }
    found
}
