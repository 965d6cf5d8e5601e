//! Proposes the usual rules for an agent with a shell. Its tools' names say little of what it does.

use super::candidate::Candidate;
use super::scoring::Scorer;
use crate::error::InferError;
use crate::json::quote;

const TESTS: [&str; 10] = [
    "cargo test",
    "go test",
    "jest",
    "make test",
    "mvn test",
    "npm run test",
    "npm test",
    "pytest",
    "unittest",
    "vitest",
];

/// Each with its spellings.
const DESTRUCTIVE: [&[&str]; 3] =
    [&["git push --force", "git push -f"], &["git reset --hard"], &["rm -rf"]];

/// A tool can have a `command` that is not for a shell. One of these shows that some is.
const EVERYDAY: [&str; 10] =
    ["cat", "cd", "echo", "find", "git", "grep", "ls", "mkdir", "python", "rg"];

pub fn propose<'s>(scorer: &Scorer) -> Result<Vec<Candidate<'s>>, InferError> {
    let commands = || TESTS.into_iter().chain(DESTRUCTIVE.concat()).chain(EVERYDAY);
    let scores = scorer.score(commands().map(|command| format!("never {}", sh(&[command]))))?;
    let used: Vec<&str> = (commands().zip(scores))
        .filter_map(|(command, score)| (score.broken > 0).then_some(command))
        .collect();
    if used.is_empty() {
        return Ok(Vec::new());
    }
    let mut rules = Vec::new();
    let tests: Vec<&str> = TESTS.into_iter().filter(|command| used.contains(command)).collect();
    if !tests.is_empty() {
        // `except` allows `cargo test && git commit`, which is a single step.
        rules.push(format!("{0} < {1} except {0}", sh(&tests), sh(&["git commit"])));
    }
    let is_avoided = |spellings: &&[&str]| !spellings.iter().any(|command| used.contains(command));
    let avoided: Vec<&str> =
        DESTRUCTIVE.into_iter().filter(is_avoided).flatten().copied().collect();
    if !avoided.is_empty() {
        rules.push(format!("never {}", sh(&avoided)));
    }
    Ok(rules.into_iter().map(Candidate::Command).collect())
}

fn sh(commands: &[&str]) -> String {
    format!("sh({})", commands.iter().map(|command| quote(command)).collect::<Vec<_>>().join(", "))
}
