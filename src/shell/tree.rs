//! A script as a tree, with the parts of each node in the order in which they run.

use std::cell::OnceCell;
use std::rc::Rc;

/// Chains separated by `;`, `&` or line ends.
#[derive(Debug, Default, PartialEq)]
pub struct List(pub Vec<Chain>);

/// `a && b || c`. The two operators bind equally, from the left.
#[derive(Debug, PartialEq)]
pub struct Chain {
    pub first: Pipeline,
    pub rest: Vec<(Link, Pipeline)>,
    /// Whether it ends with `&`.
    pub background: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    And,
    Or,
}

/// `! a | b`.
#[derive(Debug, PartialEq)]
pub struct Pipeline {
    pub negated: bool,
    pub commands: Vec<Command>,
}

#[derive(Debug, PartialEq)]
pub struct Command {
    pub redirections: Vec<Redirection>,
    pub body: Body,
}

#[derive(Debug, PartialEq)]
pub enum Body {
    /// `A=1 program argument`. Either part may be empty.
    Simple { assignments: Vec<Word>, words: Vec<Word> },
    /// `{ …; }`.
    Group(List),
    /// `( … )`.
    Subshell(List),
    /// Each condition with its branch, and then `else`.
    If { branches: Vec<(List, List)>, otherwise: List },
    /// `while` or `until`.
    While { condition: List, body: List },
    /// `for` or `select`.
    For { words: Vec<Word>, body: List },
    /// The arms are patterns, with what they select.
    Case { subject: Word, arms: Vec<(Vec<Word>, List)> },
    /// `[[ … ]]` or `(( … ))`, which start no program.
    Test(Vec<Word>),
    /// A function's definition.
    Function { name: String, body: Box<Command> },
}

#[derive(Debug, Default, PartialEq)]
pub struct Word {
    /// Without its quotes. Variables and substitutions stand as they were written.
    pub text: String,
    /// What its `$(…)`, backticks, `<(…)` and `>(…)` run.
    pub substitutions: Vec<List>,
}

#[derive(Debug, PartialEq)]
pub struct Redirection {
    /// The `2` of `2>log`, or the `{name}` of `{name}>log`.
    pub descriptor: Option<String>,
    pub target: Target,
}

#[derive(Debug, PartialEq)]
pub enum Target {
    /// `< file`.
    Read(Word),
    /// `> file`, and `>>`, `>|`, `<>`, `&>` and `&>>`.
    Write(Word),
    /// `>&2`, `<&-`.
    Descriptor(Word),
    /// A here-document or a here-string. The parser fills it in on reaching the text, which may be
    /// several commands later.
    Text(Rc<OnceCell<Word>>),
}

impl List {
    /// Visits each simple command, after the substitutions that it waits for.
    pub fn each_simple<'t>(&'t self, visit: &mut impl FnMut(&'t [Word], &'t [Redirection])) {
        for chain in &self.0 {
            let pipelines = [&chain.first].into_iter().chain(chain.rest.iter().map(|(_, it)| it));
            pipelines.flat_map(|it| &it.commands).for_each(|it| it.each_simple(visit));
        }
    }
}

impl Command {
    fn each_simple<'t>(&'t self, visit: &mut impl FnMut(&'t [Word], &'t [Redirection])) {
        let redirected = self.redirections.iter().filter_map(Redirection::word);
        let mut lists = Vec::from_iter(substitutions(redirected));
        match &self.body {
            Body::Simple { assignments, words } => {
                lists.splice(..0, substitutions(words.iter().chain(assignments)));
            }
            Body::Group(list) | Body::Subshell(list) => lists.push(list),
            Body::If { branches, otherwise } => {
                lists.extend(branches.iter().flat_map(|(condition, branch)| [condition, branch]));
                lists.push(otherwise);
            }
            Body::While { condition, body } => lists.extend([condition, body]),
            Body::For { words, body } => lists.extend(substitutions(words).chain([body])),
            Body::Case { subject, arms } => {
                lists.extend(&subject.substitutions);
                for (patterns, arm) in arms {
                    lists.extend(substitutions(patterns).chain([arm]));
                }
            }
            Body::Test(words) => lists.extend(substitutions(words)),
            Body::Function { body, .. } => body.each_simple(visit),
        }
        lists.into_iter().for_each(|list| list.each_simple(visit));
        match &self.body {
            Body::Simple { words, .. } if !words.is_empty() => visit(words, &self.redirections),
            _ => {}
        }
    }
}

fn substitutions<'t>(words: impl IntoIterator<Item = &'t Word>) -> impl Iterator<Item = &'t List> {
    words.into_iter().flat_map(|word| &word.substitutions)
}

impl Redirection {
    fn word(&self) -> Option<&Word> {
        match &self.target {
            Target::Read(word) | Target::Write(word) | Target::Descriptor(word) => Some(word),
            Target::Text(text) => text.get(),
        }
    }

    /// The text that it gives a command as standard input.
    pub fn input(&self) -> Option<&str> {
        match (&self.target, self.descriptor.as_deref()) {
            (Target::Text(text), None | Some("0")) => Some(&text.get()?.text),
            _ => None,
        }
    }
}
