//! A simple command, as the programs in it: `sudo uv run pytest` has three.

use std::ops::Range;
use std::rc::Rc;

use super::invocation::{Invocation, program_name};
use crate::limits;

#[derive(Clone, Debug)]
pub struct Command {
    pub(super) line: Rc<Line>,
    /// The invocations that it stands for. A line is several commands where their outcomes may
    /// differ, as those of `xargs` and what it runs do.
    pub(super) own: Range<usize>,
}

#[derive(Debug)]
pub struct Line {
    pub words: Vec<String>,
    /// Each comes before those that it runs.
    pub invocations: Vec<Invocation>,
    /// Each `NAME=value` that it is run with, the latest last.
    pub variables: Vec<String>,
    /// It is not understood, so any word may be a program.
    pub is_unparsed: bool,
}

impl Line {
    pub fn new(words: Vec<String>) -> Self {
        let mut invocations = Vec::new();
        let mut waiting = Vec::from_iter((!words.is_empty()).then_some(0..words.len()));
        while invocations.len() < limits::SHELL_PROGRAMS
            && let Some(range) = waiting.pop()
        {
            let invocation = Invocation::new(&words, range);
            waiting.extend(invocation.inner.iter().rev().cloned());
            invocations.push(invocation);
        }
        Self { words, invocations, variables: Vec::new(), is_unparsed: !waiting.is_empty() }
    }

    /// Whether the program at word `at` is run with this `NAME=value`, which `env` may give too.
    pub fn has_variable(&self, at: usize, wanted: &str) -> bool {
        let name = wanted.split_inclusive('=').next().unwrap_or(wanted);
        let given = self.words[..at].iter().rev().take(limits::SHELL_GUESSED_WORDS);
        given
            .chain(self.variables.iter().rev())
            .find(|it| it.starts_with(name))
            .is_some_and(|it| it == wanted)
    }

    /// Where a command may stand, if the line is not understood.
    pub fn guesses(&self) -> impl Iterator<Item = Range<usize>> {
        let end = if self.is_unparsed { self.words.len() } else { 0 };
        (1..end).map(move |start| start..end.min(start + limits::SHELL_GUESSED_WORDS))
    }
}

impl Command {
    /// Its unquoted words, joined by spaces.
    pub fn text(&self) -> String {
        self.line.words[self.line.invocations[self.own.start].words.clone()].join(" ")
    }

    /// What a regex is tried on: its text, and that of each command that a runner in it runs.
    /// `/usr/bin/git log` is also tried as `git log`, and each text also after its variables.
    pub fn texts(&self) -> impl Iterator<Item = String> {
        let own = self.line.invocations[self.own.clone()].iter().map(|it| it.words.clone());
        own.chain(self.line.guesses()).flat_map(|range| {
            let (first, text) = (&self.line.words[range.start], self.line.words[range].join(" "));
            let name = program_name(first);
            let plain = (name != first).then(|| [name, &text[first.len()..]].concat());
            let variables = &self.line.variables;
            let whole = (!variables.is_empty()).then(|| format!("{} {text}", variables.join(" ")));
            [text].into_iter().chain(plain).chain(whole)
        })
    }
}
