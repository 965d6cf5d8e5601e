//! Steps that have a script where `sh` does not look.
//!
//! `sh` is asked of every step, and most tools that take free text are no shells. So it takes a
//! sign, in the tool's name or in the arguments.

use super::names::snake_case;
use super::values::has_key;
use crate::compile::{ActionTest, SCRIPT_ARGUMENTS};
use crate::field::View;
use crate::json::{Json, Kind, Node};
use crate::run::Event;

const SHELL_WORDS: &[&str] =
    &["bash", "sh", "zsh", "shell", "powershell", "terminal", "command", "commands", "cmd", "exec"];
const OTHER_SCRIPT_ARGUMENTS: &[&str] =
    &["script", "commands", "command_line", "cmdline", "code", "input", "argv", "keystrokes"];

/// Whether a step may do unseen what `wanted` looks for.
pub fn hides_script(step: &View, wanted: &ActionTest) -> bool {
    let Some(args) = step.args().filter(|_| !step.event.details().has_steps) else {
        return false;
    };
    let (tool, is_read) = (&step.event.name, !step.actions().is_empty());
    let is_shell = || {
        let name = snake_case(tool);
        name.split(|c: char| !c.is_alphanumeric()).any(|word| SHELL_WORDS.contains(&word))
    };
    match args.kind() {
        Kind::String => {
            let text = args.text();
            !is_read
                && !text.trim().is_empty()
                && (is_shell()
                    || SCRIPT_ARGUMENTS.iter().any(|key| has_key(&text, key))
                    || !text.trim().contains('\n') && runs(&text, wanted))
        }
        Kind::Array => !is_read && args.items().next().is_some() && is_shell(),
        Kind::Object => {
            let mut scripts = SCRIPT_ARGUMENTS.iter().filter_map(|key| args.get(key)).peekable();
            if scripts.peek().is_some() {
                return scripts.any(is_unreadable);
            }
            let is_script = |member: Node| {
                !member.is(Kind::Null)
                    && (OTHER_SCRIPT_ARGUMENTS.iter().chain(&SCRIPT_ARGUMENTS))
                        .any(|key| key.as_bytes().eq_ignore_ascii_case(member.raw_key()))
            };
            !is_read && args.members().any(is_script) && is_shell()
        }
        _ => false,
    }
}

fn runs(text: &str, wanted: &ActionTest) -> bool {
    let mut step = Event::step("shell");
    step.args = Some(Json::object([(SCRIPT_ARGUMENTS[0], Json::string(text))]));
    View::new(&step).actions().iter().any(|action| wanted.selects(action))
}

/// A list is read as one command's words, which a list of whole commands is not.
fn is_unreadable(script: Node) -> bool {
    let is_command = |word: Node| {
        word.text().trim().split_once(' ').is_some_and(|(head, _)| !head.contains(['/', '\\']))
    };
    script.is(Kind::Object)
        || script.items().any(|word| word.is(Kind::Array) || word.is(Kind::Object))
        || script.items().next().is_some_and(is_command)
}
