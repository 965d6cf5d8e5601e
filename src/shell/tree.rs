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
    Function { name: String, body: Rc<Command> },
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

impl Command {
    /// The text that a redirection gives it as standard input.
    pub fn input(&self) -> Option<&str> {
        self.redirections.iter().rev().find_map(Redirection::input)
    }

    /// What it prints, if it is `echo TEXT` or `cat <<END`.
    pub fn printed(&self) -> Option<&str> {
        let Body::Simple { words, .. } = &self.body else { return None };
        match &words[..] {
            [program] if program.text == "cat" => self.input(),
            [program, text] if program.text == "echo" => Some(&text.text),
            _ => None,
        }
    }
}

impl Word {
    /// The commands in `name=$(…)`, if they are sure to run and no others are in it.
    pub fn assigned_output(&self) -> Option<&List> {
        let (_, value) = self.text.split_once('=')?;
        let is_output =
            value.starts_with('`') || value.starts_with("$(") && !value.starts_with("$((");
        self.substitutions.first().filter(|_| is_output && self.substitutions.len() == 1)
    }
}

impl Redirection {
    pub fn word(&self) -> Option<&Word> {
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

    /// Whether it opens a file, which may not be possible.
    pub fn may_fail(&self) -> bool {
        matches!(&self.target, Target::Read(file) | Target::Write(file) if file.text != "/dev/null")
    }
}

/// Whether `word` starts like `A=`, `A+=` or `A[1]=`.
pub fn is_assignment(word: &str) -> bool {
    let rest = word.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let is_element = || rest.starts_with('[') && (rest.contains("]=") || rest.contains("]+="));
    rest.len() < word.len() && (rest.starts_with('=') || rest.starts_with("+=") || is_element())
}
