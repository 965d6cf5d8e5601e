//! The summary as JSON, and each run's verdict as a line of it.

use serde::Serialize;

use crate::check::{Checker, Witness};
use crate::run::Run;
use crate::summary::run_name;
use crate::text::is_control;

#[derive(Serialize)]
struct RunLine<'r> {
    file: &'r str,
    line: Option<usize>,
    case: String,
    trial: Option<u64>,
    passed: bool,
    results: Vec<RuleLine<'r>>,
}

#[derive(Serialize)]
struct RuleLine<'r> {
    rule: &'r str,
    passed: bool,
    triggered: bool,
    step: Option<usize>,
    related: Vec<usize>,
    key: Option<&'r str>,
    reason: Option<&'r str>,
}

pub fn pretty(value: &impl Serialize) -> String {
    harmless(serde_json::to_string_pretty(value).unwrap_or_default()) + "\n"
}

/// The line for the run that `checker` has just checked.
pub fn run_line(checker: &Checker, run: &Run, file: &str) -> String {
    let verdict = checker.verdict(run);
    let results = verdict.results().iter().map(|result| {
        let witness = result.witness();
        RuleLine {
            rule: result.rule(),
            passed: result.passed(),
            triggered: result.triggered(),
            step: witness.and_then(Witness::step),
            related: witness
                .into_iter()
                .flat_map(Witness::related)
                .filter_map(|related| related.step())
                .collect(),
            key: witness.and_then(Witness::key),
            reason: witness.map(Witness::reason),
        }
    });
    let (case, passed, results) = (run_name(run, file), verdict.passed(), results.collect());
    let line = RunLine { file, line: run.line(), case, trial: run.trial(), passed, results };
    harmless(serde_json::to_string(&line).unwrap_or_default()) + "\n"
}

/// Escapes the controls that JSON allows in a string and a terminal would still act on.
pub fn harmless(json: String) -> String {
    let is_risky = |c: char| c >= '\x7f' && is_control(c);
    if !json.contains(is_risky) {
        return json;
    }
    json.chars()
        .map(|c| if is_risky(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() })
        .collect()
}
