//! A script's actions in running order, with what its success proves of each.
//!
//! The tree is followed once, with the [`Facts`] that are certain at each point: `flow` has lists,
//! pipes and branches, `simple` has single commands, and `builtins` those that steer the shell.
//! An action is guarded by the facts where it starts, and shows if it is among those at a good end.

mod builtins;
mod facts;
mod flow;
mod simple;

use std::rc::Rc;

use smallvec::SmallVec;

use self::facts::{Facts, Outcome, State, meet};
use super::command::{Command, Line};
use super::hidden::HiddenBy;
use super::parser::parse;
use super::{path, tree};
use crate::limits;

#[derive(Clone, Debug)]
pub struct Action {
    pub kind: ActionKind,
    /// `None` if the step's success proves that this ran and succeeded.
    pub hidden_by: Option<HiddenBy>,
    /// The earlier actions that have succeeded if this one runs at all, by index.
    pub guarded_by: SmallVec<[u32; 2]>,
}

#[derive(Clone, Debug)]
pub enum ActionKind {
    Command(Command),
    Write(String),
    Read(String),
}

#[derive(Debug, Default)]
pub struct Script {
    /// Their paths are absolute, or start where the script does.
    pub actions: Vec<Action>,
    /// Bytes that may still be parsed or kept. A word has the text of all that nests in it, so
    /// `eval $(eval $(…))` would otherwise cost a power of its length.
    work: usize,
    is_over_limit: bool,
    /// Levels of commands, and of scripts, that are being followed.
    depth: usize,
    scripts: usize,
    /// How often an option was turned off.
    options_unset: usize,
    functions: Vec<Function>,
    shell: Shell,
}

/// What a subshell changes only for itself.
#[derive(Clone, Debug, Default)]
struct Shell {
    folder: String,
    /// Each `NAME=value` that commands are run with, the latest last.
    variables: Vec<String>,
    /// Where `cd -` and `popd` lead.
    earlier_folders: Vec<String>,
    /// The state at each `exit` that may be a success.
    exits: State,
    /// The same for `return`, inside a function.
    returns: Option<Outcome>,
    traps: Vec<String>,
    /// `set -e` does nothing here, as in the condition of an `if`.
    ignores_errexit: bool,
    /// What stands here may be skipped, or runs in a subshell.
    is_conditional: bool,
}

#[derive(Debug)]
struct Function {
    name: String,
    body: Rc<tree::Command>,
    /// A later command of this name can be nothing else.
    is_certain: bool,
    is_called: bool,
    is_running: bool,
}

impl Script {
    /// Adds a string of shell syntax.
    pub fn add_text(&mut self, text: &str) {
        self.add(text, |script, start| script.text(text, Outcome::ok(start)));
    }

    /// Adds a command that is already a list of words.
    pub fn add_words(&mut self, words: Vec<String>) {
        self.add(&words.join(" "), |script, start| script.run(words, None, start));
    }

    fn add(&mut self, text: &str, follow: impl FnOnce(&mut Self, State) -> Outcome) {
        let (first, start) = (self.actions.len(), Some(Facts::default()));
        *self = Self { actions: std::mem::take(&mut self.actions), ..Self::default() };
        self.work = limits::SHELL_WORK.saturating_mul(text.len()).max(limits::SHELL_LEAST_WORK);
        let end = self.subshell(&start, |script| {
            script.shell.is_conditional = false;
            follow(script, start.clone())
        });
        self.uncalled_functions();
        if self.is_over_limit {
            self.actions.truncate(first);
            return self.unparsed(text);
        }
        for &action in end.ok.iter().flat_map(|facts| &facts.succeeded) {
            self.actions[action as usize].hidden_by = None;
        }
    }

    /// Whether `bytes` more may be worked on.
    fn spend(&mut self, bytes: usize) -> bool {
        self.is_over_limit |= bytes > self.work;
        self.work = self.work.saturating_sub(bytes);
        !self.is_over_limit
    }

    fn text(&mut self, text: &str, before: Outcome) -> Outcome {
        if !self.spend(text.len()) {
            return before;
        }
        let Some(tree) = (self.scripts < limits::SHELL_SCRIPTS).then(|| parse(text)).flatten()
        else {
            self.unparsed(text);
            return Outcome::any(before.either());
        };
        self.scripts += 1;
        let end = self.list(&tree, before);
        self.scripts -= 1;
        end
    }

    /// Cuts at every operator and space, with quotes ignored. Any word may then be a program, so
    /// nothing passes unseen.
    fn unparsed(&mut self, text: &str) {
        let text = text.replace("\\\n", " ").replace(['"', '\'', '\\'], "").replace('>', " > ");
        for command in text.split([';', '&', '|', '\n', '(', ')', '`']) {
            let (mut words, mut is_target) = (Vec::new(), false);
            for word in command.split_whitespace() {
                match std::mem::replace(&mut is_target, word == ">") {
                    _ if is_target => {}
                    true => self.add_file(ActionKind::Write, word, &None),
                    false => words.push(word.to_owned()),
                }
            }
            if !words.is_empty() {
                let line = Rc::new(Line { is_unparsed: true, ..Line::new(words) });
                line.invocations.iter().for_each(|it| self.add_files(it, None, &None));
                let own = 0..line.invocations.len();
                self.push(ActionKind::Command(Command { line, own }), &None);
            }
        }
    }

    /// Follows something that has its own folder, options and `exit`.
    fn subshell(&mut self, start: &State, follow: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let inner = Shell {
            folder: self.shell.folder.clone(),
            variables: self.shell.variables.clone(),
            ignores_errexit: self.shell.ignores_errexit,
            is_conditional: true,
            ..Shell::default()
        };
        let outer = std::mem::replace(&mut self.shell, inner);
        let end = follow(self);
        let exits = self.shell.exits.take();
        let mut ok = meet(&end.ok, &exits);
        self.hide_lost(&end.ok, &ok, || HiddenBy::Exit);
        self.hide_lost(&exits, &ok, || HiddenBy::Exit);
        for trap in std::mem::take(&mut self.shell.traps) {
            let first = self.actions.len();
            self.text(&trap, Outcome::any(start.clone()));
            self.hide_from(first, &HiddenBy::Trap);
            if self.shell.exits.take().is_some() {
                self.hide_lost(&ok, start, || HiddenBy::Trap);
                ok.clone_from(start);
            }
        }
        self.shell = outer;
        if let (Some(ok), Some(start)) = (&mut ok, start) {
            (ok.errexit, ok.pipefail) = (start.errexit, start.pipefail);
        }
        Outcome { ok, failed: start.clone() }
    }

    fn push(&mut self, kind: ActionKind, state: &State) {
        let guarded_by = state.as_ref().map(|it| it.succeeded.clone()).unwrap_or_default();
        self.actions.push(Action { kind, hidden_by: Some(HiddenBy::Unclear), guarded_by });
    }

    fn add_file(&mut self, kind: fn(String) -> ActionKind, file: &str, state: &State) {
        self.spend(self.shell.folder.len());
        if !file.is_empty() {
            self.push(kind(path::join(&self.shell.folder, file)), state);
        }
    }

    /// Says why the successes that `before` has and `after` lacks do not show. The last word counts.
    fn hide_lost(&mut self, before: &State, after: &State, cause: impl Fn() -> HiddenBy) {
        let (Some(before), Some(after)) = (before, after) else { return };
        for &action in before.succeeded.iter().filter(|&&it| !after.has(it)) {
            self.actions[action as usize].hidden_by = Some(cause());
        }
    }

    fn hide_from(&mut self, first: usize, cause: &HiddenBy) {
        self.actions[first..].iter_mut().for_each(|it| it.hidden_by = Some(cause.clone()));
    }
}
