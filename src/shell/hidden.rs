//! Why a script's success may say nothing of one of its commands.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HiddenBy {
    /// A pipe into this program.
    Pipe(String),
}

impl HiddenBy {
    pub fn reason(&self, command: &str) -> String {
        match self {
            Self::Pipe(program) => format!("`| {program}` hides whether {command} passed"),
        }
    }

    /// What an agent can do so that the outcome shows, with no capital and no full stop.
    pub fn remedy(&self, command: &str) -> String {
        match self {
            Self::Pipe(_) => format!("run {command} with no pipe, or after `set -o pipefail`"),
        }
    }
}
