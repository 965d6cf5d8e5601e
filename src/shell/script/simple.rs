//! A simple command: its substitutions, its redirections, and the programs and scripts that it runs.

use std::rc::Rc;

use super::facts::{Facts, Outcome, State};
use super::{ActionKind, HiddenBy, Script};
use crate::limits;
use crate::shell::command::{Command, Line};
use crate::shell::files::{is_process, touched};
use crate::shell::invocation::Invocation;
use crate::shell::programs::Runs;
use crate::shell::tree::{self, List, Redirection, Target, Word};

impl Script {
    pub(super) fn simple(
        &mut self,
        command: &tree::Command,
        assignments: &[Word],
        words: &[Word],
        piped: Option<&str>,
        before: Outcome,
    ) -> Outcome {
        let start = before.either();
        if !self.spend(words.iter().map(|word| word.text.len()).sum()) {
            return before;
        }
        // `out=$(pytest)` has the status of `pytest`.
        if let ([], [assignment], []) = (words, assignments, &command.redirections[..])
            && let Some(list) = assignment.assigned_output()
        {
            return self.substitution(list, &start);
        }
        // A patch is no script, whatever stands in it.
        let is_patch = words.first().is_some_and(|it| it.text == "apply_patch");
        self.substitute(words.iter().chain(assignments), &start);
        let redirections = command.redirections.iter();
        let opened =
            self.redirect(redirections.filter(|it| !is_patch || it.input().is_none()), &start);
        let words = Vec::from_iter(words.iter().map(|word| word.text.clone()));
        let outer = (!assignments.is_empty()).then(|| self.shell.variables.clone());
        assignments.iter().for_each(|word| self.set_variable(&word.text));
        let mut end = match self.builtin(&words, &before) {
            Some(end) => end,
            None => self.run(words, command.input().or(piped), start.clone()),
        };
        if let Some(outer) = outer {
            self.shell.variables = outer;
        }
        end.ok.iter_mut().for_each(|facts| facts.add(opened.iter().copied()));
        if command.redirections.iter().any(Redirection::may_fail) {
            end = end.meet(&Outcome::failed(start));
        }
        end
    }

    /// `NAME` alone takes that variable away.
    pub(super) fn set_variable(&mut self, word: &str) {
        let (name, variables) = (word.split('=').next(), &mut self.shell.variables);
        variables.retain(|it| it.split('=').next() != name);
        if word.contains('=') && word.len() <= limits::SHELL_VARIABLE_BYTES {
            variables.push(word.to_owned());
            variables.drain(..variables.len().saturating_sub(limits::SHELL_VARIABLES));
        }
    }

    pub(super) fn substitute<'w>(
        &mut self,
        words: impl IntoIterator<Item = &'w Word>,
        start: &State,
    ) {
        let first = self.actions.len();
        for list in words.into_iter().flat_map(|word| &word.substitutions) {
            self.substitution(list, start);
        }
        self.hide_from(first, &HiddenBy::Substitution);
    }

    fn substitution(&mut self, list: &List, start: &State) -> Outcome {
        let inside = start.clone().map(|facts| Facts { errexit: false, ..facts });
        self.subshell(start, |script| script.list(list, Outcome::any(inside)))
    }

    /// Returns the actions that open a file.
    pub(super) fn redirect<'r>(
        &mut self,
        redirections: impl IntoIterator<Item = &'r Redirection>,
        start: &State,
    ) -> Vec<u32> {
        let mut opened = Vec::new();
        for redirection in redirections {
            self.substitute(redirection.word(), start);
            let first = self.actions.len() as u32;
            match &redirection.target {
                Target::Read(word) | Target::Write(word) if is_process(&word.text) => {}
                Target::Read(word) => self.add_file(ActionKind::Read, &word.text, start),
                Target::Write(word) => self.add_file(ActionKind::Write, &word.text, start),
                Target::Descriptor(_) | Target::Text(_) => {}
            }
            opened.extend(first..self.actions.len() as u32);
        }
        opened
    }

    /// Follows the programs in `words`. `input` is the text on their standard input.
    pub(super) fn run(&mut self, words: Vec<String>, input: Option<&str>, start: State) -> Outcome {
        let line = Rc::new(Line { variables: self.shell.variables.clone(), ..Line::new(words) });
        let (folder, mut end) = (self.shell.folder.clone(), Outcome::any(start.clone()));
        self.spend((folder.len() + line.variables.iter().map(String::len).sum::<usize>()) / 16);
        // Up to the first runner that hides what it runs, the programs have one outcome.
        let (mut from, mut hidden_by) = (0, None);
        for (at, program) in line.invocations.iter().enumerate() {
            let first = self.actions.len();
            program.folder().into_iter().for_each(|folder| self.enter(folder));
            // A package's script only shares its name with a program.
            let runner = at.checked_sub(1).map(|at| line.invocations[at].runs());
            if !matches!(runner, Some(Runs::PackageScript | Runs::NamedScript)) {
                self.add_files(program, input, &start);
            }
            let is_last = program.inner.is_empty() || at + 1 == line.invocations.len();
            if is_last || program.hides_outcome() {
                let own = std::mem::replace(&mut from, at + 1)..at + 1;
                self.push(ActionKind::Command(Command { line: Rc::clone(&line), own }), &start);
            }
            let own = first as u32..self.actions.len() as u32;
            match &hidden_by {
                Some(cause) => self.hide_from(first, cause),
                None => end.ok.iter_mut().for_each(|facts| facts.add(own.clone())),
            }
            if program.hides_outcome() {
                hidden_by.get_or_insert_with(|| HiddenBy::Runner(runner_label(program)));
            }
            let Some(script) = program.script(input) else { continue };
            let inner = self.new_shell(program, &script, &start);
            match &hidden_by {
                Some(cause) => self.hide_from(own.end as usize, cause),
                None => {
                    let proven = inner.ok.into_iter().flat_map(|facts| facts.succeeded);
                    end.ok.as_mut().into_iter().zip([proven]).for_each(|(ok, it)| ok.add(it));
                }
            }
        }
        self.shell.folder = folder;
        end
    }

    pub(super) fn add_files(&mut self, program: &Invocation, input: Option<&str>, start: &State) {
        let expanded = if self.is_over_limit { 0 } else { limits::BRACE_OPERANDS };
        let files = touched(program, input, expanded);
        self.spend(files.reads.iter().chain(&files.writes).map(String::len).sum());
        files.reads.iter().for_each(|file| self.add_file(ActionKind::Read, file, start));
        files.writes.iter().for_each(|file| self.add_file(ActionKind::Write, file, start));
    }

    /// Follows a script in a shell of its own, which has none of this one's options.
    fn new_shell(&mut self, shell: &Invocation, script: &str, start: &State) -> Outcome {
        let has_option = |name: &str| {
            shell.runs() == Runs::Shell
                && shell.flags.iter().any(|it| it.is("-o") && it.value.as_deref() == Some(name))
        };
        let errexit = shell.runs() == Runs::Shell && shell.has("-e") || has_option("errexit");
        let pipefail = has_option("pipefail");
        let inside = start.clone().map(|facts| Facts { errexit, pipefail, ..facts });
        let is_windows = ["powershell", "pwsh", "cmd"].contains(&&*shell.program.to_lowercase());
        // There a backslash stands between the parts of a path, and escapes nothing.
        let script = if is_windows { &script.replace('\\', "/") } else { script };
        self.subshell(start, |it| {
            it.shell.ignores_errexit = false;
            it.text(script, Outcome::ok(inside))
        })
    }
}

/// `xargs`, or `docker -d`.
fn runner_label(runner: &Invocation) -> String {
    let flags = runner.row().map_or("", |row| row.hides_with);
    match flags.split_whitespace().find(|flag| runner.has(flag)) {
        Some(flag) => format!("{} {flag}", runner.program),
        None if runner.runs() == Runs::Exec => "find -exec".to_owned(),
        None => runner.program.clone(),
    }
}
