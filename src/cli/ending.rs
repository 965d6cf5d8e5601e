//! How a command ends: with a status, or with an error.

use std::fmt;

use trajc::{CompileError, printable};

pub const SPEC_FIRST: &str = "the spec comes first, then the traces: `trajc check rules.traj runs.jsonl`; `trajc diff` compares runs";

/// The exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success,
    Failed,
    Regression,
    Unable,
    Interrupted,
    /// What a hook tells any coding agent, to block a call.
    Blocked,
    /// That of the server behind a proxy.
    Inherited(u8),
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failed => 1,
            Self::Regression | Self::Blocked => 2,
            Self::Unable => 3,
            // What a shell reports for Ctrl-C.
            Self::Interrupted => 130,
            Self::Inherited(code) => code,
        }
    }
}

/// Why the job could not be done.
#[derive(Debug)]
pub enum Error {
    Spec(CompileError),
    Other { message: String, hint: Option<String> },
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self::Other { message: message.into(), hint: None }
    }

    pub fn hinted(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Other { message: message.into(), hint: Some(hint.into()) }
    }
}

impl From<trajc::Error> for Error {
    fn from(error: trajc::Error) -> Self {
        use trajc::{Error as Cause, InferError};
        let flag = match error {
            Cause::Compile(error) | Cause::Infer(InferError::Rules(error)) => {
                return Self::Spec(error);
            }
            Cause::Trace(ref error) if error.is_skippable() => {
                Some("`--skip-bad` passes over what cannot be read")
            }
            Cause::SpecIsJson(_) => Some(SPEC_FIRST),
            Cause::Infer(_) => Some("`trajc show` tells what was read from the traces"),
            Cause::UnnamedServer(_) => {
                Some("add `--name NAME`, with the name that the client gives it")
            }
            _ => None,
        };
        Self::Other { message: error.to_string(), hint: error.hint().or(flag.map(str::to_owned)) }
    }
}

/// For a reader that is not a terminal.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Spec(error) => error.fmt(f),
            Self::Other { message, hint } => {
                f.write_str(&printable(message))?;
                hint.iter().try_for_each(|hint| write!(f, "; {}", printable(hint)))
            }
        }
    }
}
