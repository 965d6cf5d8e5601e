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

const ANY_WRITE: &str = r#"writes "**""#;
const SECRETS: &str = r#"writes ".env""#;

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
        rules.push(tests_before_commit(&tests, scorer)?);
    }
    let is_avoided = |spellings: &&[&str]| !spellings.iter().any(|command| used.contains(command));
    let avoided: Vec<&str> =
        DESTRUCTIVE.into_iter().filter(is_avoided).flatten().copied().collect();
    if !avoided.is_empty() {
        rules.push(format!("never {}", sh(&avoided)));
    }
    let files = scorer.score([ANY_WRITE, SECRETS].map(|files| format!("never {files}")))?;
    if matches!(&files[..], [any, secrets] if any.broken > 0 && secrets.broken == 0) {
        rules.push(format!("never {SECRETS}"));
    }
    Ok(rules.into_iter().map(Candidate::Command).collect())
}

/// The strictest form that no good run breaks, or else the loosest.
fn tests_before_commit(tests: &[&str], scorer: &Scorer) -> Result<String, InferError> {
    let plain = format!("{} < {}", sh(tests), sh(&["git commit"]));
    let fresh = format!("{plain} since {ANY_WRITE}");
    let forms = [format!("ok {fresh}"), format!("ok {plain}"), fresh];
    let scores = scorer.score(forms.clone())?;
    let kept = forms.into_iter().zip(scores).find(|(_, score)| score.broken == 0);
    Ok(kept.map_or(plain, |(form, _)| form))
}

fn sh(commands: &[&str]) -> String {
    format!("sh({})", commands.iter().map(|command| quote(command)).collect::<Vec<_>>().join(", "))
}
