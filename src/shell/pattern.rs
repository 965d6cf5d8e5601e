//! One argument of `sh(…)`, and the commands that it matches.

use super::command::{Command, Line};
use super::invocation::{Flag, Invocation, Operand, Role, program_name};
use super::programs::{Operands, Runs, without_version};
use super::tree::is_assignment;
use crate::limits;

#[derive(Clone, Debug)]
pub struct CommandPattern {
    /// Each `NAME=value` that it starts with.
    variables: Vec<String>,
    words: Vec<String>,
    /// The program, and what it runs: `uv run pytest` has two. Variables alone have none.
    parts: Vec<Invocation>,
}

impl CommandPattern {
    /// The error says why no simple command could ever match `text`.
    pub fn new(text: &str) -> Result<Self, &'static str> {
        let mut words = shlex::split(text).ok_or("a quote in this command is never closed")?;
        let is_operator = |word: &str| {
            word.ends_with(';') || ["|", "||", "&", "&&", ">", ">>", "<"].contains(&word)
        };
        if text.split_whitespace().any(is_operator) {
            return Err("a pattern is one simple command, with no `|`, `&&`, `;` or redirection");
        }
        if words.is_empty() {
            return Err("this command is empty");
        }
        let variables = words.iter().take_while(|word| is_assignment(word)).count();
        let variables = words.drain(..variables).collect();
        let Line { words, invocations: mut parts, .. } = Line::new(words);
        // A package's script is all there in the words of its package manager.
        let is_package =
            |it: &Invocation| matches!(it.runs(), Runs::PackageScript | Runs::NamedScript);
        parts.truncate(parts.iter().position(is_package).map_or(parts.len(), |at| at + 1));
        parts.iter_mut().for_each(keep_required_operands);
        Ok(Self { variables, words, parts })
    }

    /// A command that it matches.
    pub fn example(&self) -> String {
        let variables = self.variables.iter().filter_map(|it| it.split_once('='));
        let variables = variables.map(|(name, value)| {
            format!("{name}={} ", shlex::try_quote(value).unwrap_or_default())
        });
        let words =
            self.words.iter().map(String::as_str).chain(self.words.is_empty().then_some("true"));
        variables.chain(shlex::try_join(words)).collect()
    }

    pub fn matches(&self, command: &Command) -> bool {
        let line = &command.line;
        let is_named = |at: usize| {
            self.parts.iter().take(1).all(|it| is_program(it, program_name(&line.words[at])))
        };
        let starts = |at, invocations: &[Invocation]| {
            self.has_variables(line, at) && self.starts(invocations, fits)
        };
        command
            .own
            .clone()
            .any(|at| starts(line.invocations[at].words.start, &line.invocations[at..]))
            || line.guesses().filter(|range| is_named(range.start)).any(|range| {
                starts(range.start, &Line::new(line.words[range].to_vec()).invocations)
            })
    }

    /// Whether, as an exception to `rule`, it covers `command`: it matches that or a runner of it,
    /// and if it adds operands to the rule's, `all` the exceptions that match name each of the command's.
    pub fn exempts<'p>(
        &self,
        command: &Command,
        rule: Option<&Self>,
        all: impl Iterator<Item = &'p Self> + Clone,
    ) -> bool {
        let invocations = &command.line.invocations;
        // What `xargs` and `find` run gets operands that are not written.
        let is_open = invocations[..command.own.start]
            .iter()
            .any(|it| it.row().is_some_and(|row| row.always_hides));
        let covers = |part: &Invocation, found: &Invocation| {
            let plain = all.clone().filter(|it| it.variables.is_empty() && it.parts.len() == 1);
            let others =
                plain.map(|it| &it.parts[0]).filter(|it| fits(it, found) && has_folder(it, found));
            fits(part, found)
                && has_folder(part, found)
                && (!adds_operands(part, rule) || !is_open && accounts_for(part, others, found))
        };
        (0..command.own.end).any(|at| {
            self.has_variables(&command.line, invocations[at].words.start)
                && self.starts(&invocations[at..], covers)
        })
    }

    fn has_variables(&self, line: &Line, at: usize) -> bool {
        self.variables.iter().all(|wanted| line.has_variable(at, wanted))
    }

    /// Whether its first part accepts the first invocation, and its others later ones.
    fn starts(
        &self,
        invocations: &[Invocation],
        accepts: impl Fn(&Invocation, &Invocation) -> bool,
    ) -> bool {
        let mut inner = invocations[1..].iter();
        self.parts.split_first().is_none_or(|(first, later)| {
            accepts(first, &invocations[0])
                && later.iter().all(|part| inner.any(|found| accepts(part, found)))
        })
    }
}

/// Drops what a later part stands for, and the `run` that a command may leave out.
fn keep_required_operands(part: &mut Invocation) {
    if !part.inner.is_empty() {
        part.operands.retain(|operand| operand.role != Role::Handed);
    }
    if part.runs() == Runs::NamedScript && !part.inner.is_empty() {
        part.operands.retain(|operand| operand.role != Role::Prefix);
    }
}

fn fits(part: &Invocation, found: &Invocation) -> bool {
    // Before an operand, `--` only ends the flags.
    let is_optional =
        |flag: &Flag| flag.name == "--" && part.operands.iter().any(|it| it.is_after_dashes);
    // `./scripts/test` is not the `test` on the PATH. What a runner is given may be either.
    let is_in_project = !part.program_folder.is_empty() && !part.program_folder.starts_with('/');
    let is_on_path = found.program_folder.is_empty() && found.words.start == 0;
    is_program(part, &found.program)
        && !(is_in_project && is_on_path)
        && part.flags.iter().all(|it| is_optional(it) || has_flag(found, it, it.value.as_deref()))
        && has_operands(part, found)
}

/// An exception for `.venv/bin/pytest` is none for any other `pytest`.
fn has_folder(part: &Invocation, found: &Invocation) -> bool {
    let before = found.program_folder.strip_suffix(part.program_folder.trim_start_matches("./"));
    before.is_some_and(|it| it.is_empty() || it.ends_with('/'))
}

/// `pip` is also `pip3`, and `python3` also `python3.12`. A bare `python` is not `python3`, since
/// rules tell those apart.
fn is_program(part: &Invocation, program: &str) -> bool {
    let is_bare_python = part.program == "python" && part.words.len() == 1;
    let is_with_version = |rest: &str| rest.starts_with('.') && without_version(rest).is_empty();
    part.program == program
        || program.strip_prefix(&part.program).is_some_and(is_with_version)
        || !part.rows.is_empty()
            && !is_bare_python
            && part.program.eq_ignore_ascii_case(without_version(program))
}

fn has_flag(found: &Invocation, wanted: &Flag, value: Option<&str>) -> bool {
    let has_value = |at: usize, flag: &Flag, value: &str| match &flag.value {
        Some(own) => is_same(own, value),
        None => {
            let mut same = found.operands.iter().filter(|it| is_same(&it.text, value));
            flag.known.is_none() && same.any(|it| it.after_flag == Some(at))
        }
    };
    let named = found.flags.iter().enumerate().filter(|(_, flag)| flag.is(&wanted.name));
    match value {
        Some(value) => {
            named.take(limits::SHELL_GUESSED_WORDS).any(|(at, flag)| has_value(at, flag, value))
        }
        None => {
            // The `--release` of `cargo run -- --release` is not cargo's.
            let is_own = wanted.known.is_some() && !wanted.is_forwarded;
            let is_passed_on = named.map(|(_, flag)| flag.is_forwarded).min() == Some(true);
            found.has(&wanted.name) && !(is_own && is_passed_on)
        }
    }
}

fn has_operands(part: &Invocation, found: &Invocation) -> bool {
    let is_unordered = part.row().is_some_and(|row| row.operands == Operands::Unordered);
    let mut rest = found.operands.iter();
    part.operands.iter().enumerate().all(|(at, wanted)| {
        let is_wanted = |operand: &Operand| {
            is_same(&operand.text, &wanted.text)
                || found.has_refspecs() && destination(&operand.text) == wanted.text
        };
        let flag = wanted.after_flag.map(|at| &part.flags[at]);
        if flag.is_some_and(|flag| has_flag(found, flag, Some(&wanted.text))) {
            true
        } else if is_unordered {
            found.operands.iter().any(is_wanted)
        } else if is_subcommand(part, at) {
            let may_lead = |it: &Operand| it.role == Role::Prefix || it.after_flag.is_some();
            rest.find(|it| is_wanted(it) || !may_lead(it)).is_some_and(is_wanted)
        } else {
            rest.any(is_wanted)
        }
    })
}

/// The branch that a refspec changes.
fn destination(refspec: &str) -> &str {
    let name = refspec.rsplit_once(':').map_or(refspec.trim_start_matches('+'), |(_, to)| to);
    name.strip_prefix("refs/heads/").unwrap_or(name)
}

/// An unknown program's first operand is taken for one if it is letters and dashes.
fn is_subcommand(part: &Invocation, at: usize) -> bool {
    let Operand { text, role, .. } = &part.operands[at];
    matches!(role, Role::Subcommand | Role::Prefix)
        || part.rows.is_empty() && at == 0 && text.chars().all(|c| c.is_alphabetic() || c == '-')
}

fn adds_operands(part: &Invocation, rule: Option<&CommandPattern>) -> bool {
    let known = rule.into_iter().flat_map(|rule| &rule.parts).flat_map(|it| &it.operands);
    let mut own = part.operands_in(Role::Plain).chain(part.operands_in(Role::Handed));
    own.any(|operand| !known.clone().any(|it| is_same(&it.text, &operand.text)))
}

fn accounts_for<'p>(
    part: &Invocation,
    others: impl Iterator<Item = &'p Invocation>,
    found: &Invocation,
) -> bool {
    let names_handed = part.operands_in(Role::Handed).next().is_some();
    let handed = found.operands_in(Role::Handed).filter(|_| names_handed);
    let values = part.flags.iter().filter_map(|flag| flag.value.as_ref());
    let mut named = Vec::from_iter(part.operands.iter().map(|it| &it.text).chain(values));
    others.for_each(|other| named.extend(other.operands.iter().map(|it| &it.text)));
    found
        .operands_in(Role::Plain)
        .chain(handed)
        .all(|it| named.iter().any(|name| is_same(name, &it.text)))
}

/// `./x` and `x/` are `x`.
fn is_same(one: &str, other: &str) -> bool {
    fn plain(word: &str) -> &str {
        let word = word.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(word);
        word.trim_start_matches("./")
    }
    plain(one) == plain(other)
}

impl PartialEq for CommandPattern {
    fn eq(&self, other: &Self) -> bool {
        (&self.variables, &self.words) == (&other.variables, &other.words)
    }
}

impl Eq for CommandPattern {}

impl std::hash::Hash for CommandPattern {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.words.hash(state);
    }
}
