//! Why there is no spec.

use std::fmt;

use crate::diagnostic::CompileError;

/// Why [`infer`](crate::infer()) has no spec to give.
#[derive(Debug)]
#[non_exhaustive]
pub enum InferError {
    /// There was no run.
    NoRuns,
    /// Every run was graded fail, or did not finish.
    NoGoodRuns,
    /// None of the runs that went well has a step.
    NoSteps,
    /// The rules that the runs suggest pass a limit of the compiler.
    Rules(CompileError),
}

impl fmt::Display for InferError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let why = match self {
            Self::NoRuns => "there is no run",
            Self::NoGoodRuns => "every run is graded fail or did not finish",
            Self::NoSteps => "no run that went well has a step",
            Self::Rules(error) => return write!(f, "the inferred rules do not compile: {error}"),
        };
        write!(f, "{why}, so there is nothing to learn from")
    }
}

impl std::error::Error for InferError {}
