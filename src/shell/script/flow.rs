//! Lists, pipelines and compound commands.
//!
//! Each is given the outcome of what came before it, which `exit` may pass on.

use super::facts::{Outcome, State, meet};
use super::{HiddenBy, Script};
use crate::limits;
use crate::shell::invocation::program_name;
use crate::shell::tree::{Body, Chain, Command, Link, List, Pipeline, Word};
use crate::text::{printable, shorten};

impl Script {
    pub(super) fn list(&mut self, list: &List, mut last: Outcome) -> Outcome {
        for (at, chain) in list.0.iter().enumerate() {
            let start = last.either();
            if at > 0 {
                self.hide_lost(&last.ok, &start, || {
                    HiddenBy::Sequence(label(&chain.first.commands[0]))
                });
            }
            last = if chain.background {
                let first = self.actions.len();
                self.subshell(&start, |script| script.chain(chain, last));
                self.hide_from(first, &HiddenBy::Background);
                Outcome::ok(start)
            } else {
                self.chain(chain, last)
            };
        }
        last
    }

    fn chain(&mut self, chain: &Chain, before: Outcome) -> Outcome {
        let mut last = self.tested(!chain.rest.is_empty(), |it| it.pipeline(&chain.first, before));
        for (at, (link, pipeline)) in chain.rest.iter().enumerate() {
            let (skipped, before) = match link {
                Link::And => (Outcome::failed(last.failed), Outcome::ok(last.ok)),
                Link::Or => (Outcome::ok(last.ok), Outcome::failed(last.failed)),
            };
            let next = self.conditional(|script| {
                script.tested(at + 1 < chain.rest.len(), |it| it.pipeline(pipeline, before))
            });
            last = skipped.meet(&next);
            self.hide_lost(&next.ok, &last.ok, || HiddenBy::Fallback);
            self.hide_lost(&skipped.ok, &last.ok, || HiddenBy::Or(label(&pipeline.commands[0])));
        }
        last
    }

    fn pipeline(&mut self, pipeline: &Pipeline, before: Outcome) -> Outcome {
        let end = self.tested(pipeline.negated, |script| match &pipeline.commands[..] {
            [command] => script.command(command, before),
            commands => script.pipe(commands, &before.either()),
        });
        if !pipeline.negated {
            return end;
        }
        self.hide_lost(&end.ok, &end.failed, || HiddenBy::Negation);
        Outcome { ok: end.failed, failed: end.ok }
    }

    fn pipe(&mut self, commands: &[Command], start: &State) -> Outcome {
        let mut ok = start.clone();
        for (at, command) in commands.iter().enumerate() {
            let piped = at.checked_sub(1).and_then(|at| commands[at].printed());
            let end =
                self.subshell(start, |it| it.fed(command, piped, Outcome::any(start.clone())));
            match commands.get(at + 1).filter(|_| !start.as_ref().is_some_and(|it| it.pipefail)) {
                Some(next) => self.hide_lost(&end.ok, start, || HiddenBy::Pipe(label(next))),
                None => {
                    ok = ok.zip(end.ok).map(|(mut all, own)| {
                        all.add(own.succeeded);
                        all
                    });
                }
            }
        }
        self.with_errexit(Outcome { ok, failed: start.clone() })
    }

    pub(super) fn command(&mut self, command: &Command, before: Outcome) -> Outcome {
        self.fed(command, None, before)
    }

    /// `piped` is the text that a pipe gives it, if that is known.
    fn fed(&mut self, command: &Command, piped: Option<&str>, before: Outcome) -> Outcome {
        self.is_over_limit |= self.depth > limits::SHELL_NESTING;
        if !self.spend(1) {
            return before;
        }
        self.depth += 1;
        let end = self.body(command, piped, before);
        self.depth -= 1;
        end
    }

    fn body(&mut self, command: &Command, piped: Option<&str>, before: Outcome) -> Outcome {
        let start = before.either();
        if !matches!(command.body, Body::Simple { .. }) {
            let first = self.actions.len();
            self.redirect(&command.redirections, &start);
            self.hide_from(first, &HiddenBy::Unclear);
        }
        let mut end = match &command.body {
            Body::Simple { assignments, words } => {
                let end = self.simple(command, assignments, words, piped, before);
                return self.with_errexit(end);
            }
            Body::Group(list) => self.list(list, before),
            Body::Subshell(list) => {
                let end = self.subshell(&start, |script| script.list(list, before));
                self.with_errexit(end)
            }
            Body::If { branches, otherwise } => {
                self.conditional(|it| it.branches(branches, otherwise, before))
            }
            Body::While { condition, body } => self.repeated(&start, |script| {
                let asked = script.tested(true, |it| it.list(condition, before));
                script.list(body, Outcome::any(asked.either()));
            }),
            Body::For { words, body } => {
                self.substitute(words, &start);
                self.repeated(&start, |it| drop(it.list(body, Outcome::any(start.clone()))))
            }
            Body::Case { subject, arms } => self.case(subject, arms, &start),
            Body::Test(words) => {
                self.substitute(words, &start);
                self.with_errexit(Outcome::any(start.clone()))
            }
            Body::Function { name, body } => {
                self.define(name, body);
                Outcome::ok(start.clone())
            }
        };
        // If a file cannot be opened, nothing runs.
        if command.redirections.iter().any(|it| it.may_fail()) {
            end.failed = meet(&end.failed, &self.with_errexit(Outcome::failed(start)).failed);
        }
        end
    }

    fn branches(
        &mut self,
        branches: &[(List, List)],
        otherwise: &List,
        mut last: Outcome,
    ) -> Outcome {
        let (mut ends, mut conditions) = (Vec::new(), Vec::new());
        for (condition, branch) in branches {
            let asked = self.tested(true, |script| script.list(condition, last));
            ends.push(self.list(branch, Outcome::ok(asked.ok.clone())));
            last = Outcome::failed(asked.failed.clone());
            conditions.extend([asked.ok, asked.failed]);
        }
        ends.push(if otherwise.0.is_empty() {
            Outcome::ok(last.failed)
        } else {
            self.list(otherwise, last)
        });
        let end = ends.iter().fold(Outcome::default(), |all, end| all.meet(end));
        ends.iter().for_each(|it| self.hide_lost(&it.ok, &end.ok, || HiddenBy::Branch));
        conditions.iter().for_each(|it| self.hide_lost(it, &end.ok, || HiddenBy::Condition));
        end
    }

    fn case(&mut self, subject: &Word, arms: &[(Vec<Word>, List)], start: &State) -> Outcome {
        self.substitute([subject], start);
        self.optional(start, &HiddenBy::Branch, |script| {
            for (patterns, arm) in arms {
                script.substitute(patterns, start);
                script.list(arm, Outcome::any(start.clone()));
            }
        })
    }

    fn repeated(&mut self, start: &State, follow: impl FnOnce(&mut Self)) -> Outcome {
        self.optional(start, &HiddenBy::Loop, follow)
    }

    /// Follows something that may run in part or not at all, so that nothing new is certain after it.
    pub(super) fn optional(
        &mut self,
        start: &State,
        cause: &HiddenBy,
        follow: impl FnOnce(&mut Self),
    ) -> Outcome {
        let (first, options_unset) = (self.actions.len(), self.options_unset);
        self.conditional(follow);
        self.hide_from(first, cause);
        let mut end = Outcome::any(start.clone());
        if self.options_unset > options_unset {
            end.each().for_each(|facts| (facts.errexit, facts.pipefail) = (false, false));
        }
        end
    }

    fn conditional<T>(&mut self, follow: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.shell.is_conditional, true);
        let end = follow(self);
        self.shell.is_conditional = outer;
        end
    }

    /// If `is_tested`, something looks at the status, so a failure does not end the script.
    fn tested(&mut self, is_tested: bool, follow: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let outer = self.shell.ignores_errexit;
        self.shell.ignores_errexit |= is_tested;
        let end = follow(self);
        self.shell.ignores_errexit = outer;
        end
    }

    fn with_errexit(&self, mut end: Outcome) -> Outcome {
        end.failed.take_if(|facts| facts.errexit && !self.shell.ignores_errexit);
        end
    }
}

/// The word by which a reader would know `command`.
fn label(command: &Command) -> String {
    let word = match &command.body {
        Body::Simple { assignments, words } => match words.first() {
            Some(word) => program_name(&word.text),
            None => assignments.first().map_or("…", |word| &word.text),
        },
        Body::Group(_) => "{ … }",
        Body::Subshell(_) => "( … )",
        Body::If { .. } => "if",
        Body::While { .. } => "while",
        Body::For { .. } => "for",
        Body::Case { .. } => "case",
        Body::Test(_) => "[[ … ]]",
        Body::Function { name, .. } => name,
    };
    printable(&shorten(word, 30)).to_string()
}
