//! The tests behind `sh`, `writes` and `reads`, which are asked of each action of a step.

use super::predicate::Pattern;
use crate::action::{Action, ActionKind, FileGlob};
use crate::shell::{Command, CommandPattern};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ActionTest {
    pub target: Target,
    /// The commands that it leaves out.
    pub except: Vec<CommandTest>,
    /// Only a command whose outcome is the step's will do.
    pub must_show: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Command(CommandTest),
    Write(FileTest),
    Read(FileTest),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileTest {
    pub glob: FileGlob,
    /// As the spec has it.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CommandTest {
    Words(CommandPattern),
    Regex(Pattern),
}

impl ActionTest {
    pub fn new(target: Target) -> Self {
        Self { target, except: Vec::new(), must_show: false }
    }

    pub fn accepts(&self, action: &Action) -> bool {
        !(self.must_show && action.hidden_by.is_some()) && self.selects(action)
    }

    /// As [`accepts`](Self::accepts), whether the outcome shows or not.
    pub fn selects(&self, action: &Action) -> bool {
        match (&self.target, &action.kind) {
            (Target::Command(test), ActionKind::Command(command)) => {
                test.matches(command)
                    && !self.except.iter().any(|it| it.exempts(command, test, &self.except))
            }
            (Target::Write(file), ActionKind::Write(path))
            | (Target::Read(file), ActionKind::Read(path)) => file.glob.matches(path),
            _ => false,
        }
    }
}

impl CommandTest {
    pub fn matches(&self, command: &Command) -> bool {
        match self {
            Self::Words(pattern) => pattern.matches(command),
            Self::Regex(pattern) => command.texts().any(|text| pattern.regex.is_match(&text)),
        }
    }

    fn words(&self) -> Option<&CommandPattern> {
        if let Self::Words(pattern) = self { Some(pattern) } else { None }
    }

    fn exempts(&self, command: &Command, rule: &Self, all: &[Self]) -> bool {
        match self {
            Self::Words(pattern) => {
                pattern.exempts(command, rule.words(), all.iter().filter_map(Self::words))
            }
            Self::Regex(_) => self.matches(command),
        }
    }
}
