//! From many verdicts to rates.
//!
//! A [`Tally`] counts, and two tallies merge, so any number of threads share one code path. A
//! [`Summary`] is what a finished tally comes to.

mod blind_spots;
mod distribution;
mod example;
mod inventory;
mod tally;

use serde::Serialize;

use self::distribution::Spread;
pub use self::example::{Example, Mark, Row, run_name};
pub use self::inventory::{FEATURES, Inventory};
pub use self::tally::{REASONS_KEPT, Tally};
use crate::compile::Program;

/// What the command line says about passing.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    /// For the rules that have no threshold of their own.
    pub threshold: f64,
}

/// Its fields are the keys of `check --format json`.
#[derive(Debug, Serialize)]
pub struct Summary {
    version: u32,
    pub spec: String,
    pub passed: bool,
    pub runs: u64,
    /// What `--skip-bad` passed over.
    pub skipped: usize,
    pub rules: Vec<RuleSummary>,
    pub steps: Spread,
}

#[derive(Debug, Serialize)]
pub struct RuleSummary {
    pub rule: String,
    pub text: String,
    pub line: usize,
    pub warn: bool,
    pub advice: Option<String>,
    pub passed: u64,
    pub failed: u64,
    pub untriggered: u64,
    pub rate: f64,
    pub threshold: f64,
    /// Whether the rate meets the threshold. A `warn` rule can be `false` in a check that passes.
    pub ok: bool,
    /// The commonest first, among the first [`REASONS_KEPT`] failures.
    pub reasons: Vec<Reason>,
    #[serde(skip)]
    pub examples: Vec<Example>,
}

#[derive(Debug, Serialize)]
pub struct Reason {
    pub reason: String,
    pub runs: u64,
}

impl Summary {
    pub fn new(tally: Tally, program: &Program, gate: Gate) -> Self {
        let runs = tally.runs;
        let summarise = |(rule, counts): (&crate::compile::Rule, tally::RuleTally)| {
            let (passed, threshold) =
                (runs - counts.failed, rule.threshold.unwrap_or(gate.threshold));
            // Both sides are correctly rounded, so 18 of 20 is exactly 0.9.
            let rate = passed as f64 / runs as f64;
            RuleSummary {
                rule: rule.name.clone(),
                text: rule.text.clone(),
                line: program.source.line(rule.span.start),
                warn: rule.warn,
                advice: rule.advice.clone(),
                passed,
                failed: counts.failed,
                untriggered: counts.untriggered,
                rate,
                threshold,
                ok: rate >= threshold,
                reasons: commonest(counts.gists),
                examples: counts.examples,
            }
        };
        let rules: Vec<RuleSummary> =
            program.rules.iter().zip(tally.rules).map(summarise).collect();
        let passed = rules.iter().all(|rule| rule.ok || rule.warn);
        Self {
            version: 1,
            spec: program.source.name.clone(),
            passed,
            runs,
            skipped: tally.skipped,
            rules,
            steps: tally.steps.spread(),
        }
    }
}

fn commonest(gists: Vec<String>) -> Vec<Reason> {
    let mut counts = indexmap::IndexMap::<String, u64>::new();
    gists.into_iter().for_each(|gist| *counts.entry(gist).or_default() += 1);
    counts.sort_by(|_, a, _, b| b.cmp(a));
    counts.into_iter().map(|(reason, runs)| Reason { reason, runs }).collect()
}
