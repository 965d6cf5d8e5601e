//! Finds how a trace with no status for errors spells them.

use std::fmt;

use super::corpus::Corpus;
use super::scoring::Scorer;
use crate::error::InferError;
use crate::run::Status;

/// The usual ways for a tool to say in its result that it failed.
const CONDITIONS: [&str; 5] = [
    r"@result ~ /^(error|exception|traceback)\b/i",
    "len(@result.error) > 0",
    r#"@result.status == "error""#,
    "@result.success == false",
    "@result.ok == false",
];

pub struct ErrorLine {
    condition: &'static str,
    /// The runs in which it makes a step an error.
    pub runs: usize,
}

impl fmt::Display for ErrorLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error when {}", self.condition)
    }
}

pub fn find(corpus: &Corpus) -> Result<Vec<ErrorLine>, InferError> {
    if corpus.runs().any(|run| run.steps().any(|step| step.status == Status::Error)) {
        return Ok(Vec::new());
    }
    let probes =
        CONDITIONS.map(|condition| format!(r#"never any(@status == "unset", {condition})"#));
    let scores = Scorer::new(corpus).score(probes)?;
    let lines = (CONDITIONS.into_iter().zip(scores))
        .map(|(condition, score)| ErrorLine { condition, runs: score.broken + score.catches() });
    Ok(lines.filter(|line| line.runs > 0).collect())
}
