//! From many verdicts to rates.
//!
//! A [`Tally`] counts, and two tallies merge, so any number of threads share one code path. A
//! [`Summary`] is what a finished tally comes to.

mod blind_spots;
mod cases;
mod distribution;
mod example;
mod inventory;
mod rates;
mod tally;

use serde::Serialize;

use self::cases::Cases;
pub use self::cases::{Case, Measure, Score};
use self::distribution::Spread;
pub use self::example::{Example, Mark, Row, run_name};
pub use self::inventory::{FEATURES, Inventory};
pub use self::rates::{Rates, Z, wilson};
use self::tally::RuleTally;
pub use self::tally::{Detail, Tally, reasons_for_each};
use crate::check::{Cause, Place};
use crate::compile::{Program, Rule};
use crate::diagnostic::Diagnostic;

/// What the command line says about passing.
#[derive(Clone, Copy, Debug)]
pub struct Gate {
    /// For the rules that have no threshold of their own.
    pub threshold: f64,
    pub each_case: bool,
}

/// Its fields are the keys of `check --format json`.
#[derive(Debug, Serialize)]
pub struct Summary {
    version: u32,
    pub spec: String,
    pub passed: bool,
    pub runs: u64,
    pub cases: u64,
    pub crashed: u64,
    /// What `--skip-bad` passed over.
    pub skipped: usize,
    /// The calls that a trajc guard denied.
    pub denied: u64,
    /// Traces with nothing of an agent in them, which are not among `runs`.
    pub set_aside: u64,
    pub rules: Vec<RuleSummary>,
    pub steps: Spread,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<GradeSummary>,
    /// Why a rule may have passed blind.
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    pub by_case: Cases,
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
    failed_but_graded_pass: u64,
    pub threshold: f64,
    /// Whether the threshold is met. A `warn` rule can be `false` in a check that passes.
    pub ok: bool,
    #[serde(flatten)]
    pub rates: Rates,
    /// With `--each-case`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cases_below_threshold: Option<Vec<String>>,
    /// The commonest first, among the earliest failures.
    pub reasons: Vec<Reason>,
    #[serde(skip)]
    pub examples: Vec<Example>,
}

#[derive(Debug, Serialize)]
pub struct GradeSummary {
    pub passed: u64,
    pub failed: u64,
    pub passed_but_broke_a_rule: u64,
    #[serde(flatten)]
    pub rates: Rates,
}

#[derive(Debug, Serialize)]
pub struct Reason {
    pub reason: String,
    pub runs: u64,
}

#[derive(Debug, Serialize)]
pub struct Warning {
    pub message: String,
    /// In the spec. A warning about the runs alone has none.
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unjudged: Option<UnjudgedSummary>,
}

/// What one rule could not judge, for one cause.
#[derive(Debug, Serialize)]
struct UnjudgedSummary {
    rule: String,
    kind: Cause,
    count: u64,
    first: Place,
}

impl Warning {
    pub fn about_runs(message: String) -> Self {
        Self { message, line: None, unjudged: None }
    }

    pub fn about_spec(diagnostic: &Diagnostic) -> Self {
        Self { line: Some(diagnostic.line()), ..Self::about_runs(diagnostic.message().to_owned()) }
    }
}

impl Summary {
    /// `unseen` is what the spec reads that the runs never had. It ends with a warning for each of
    /// the tally's unjudged counts.
    pub fn new(tally: Tally, program: &Program, unseen: &[Diagnostic], gate: Gate) -> Self {
        let compiled = program.diagnostics();
        let counted = tally.unjudged.counts().iter().map(|count| UnjudgedSummary {
            rule: program.rules[count.topic.rule].name.clone(),
            kind: count.topic.cause,
            count: count.times,
            first: count.first.clone(),
        });
        let mut of_spec: Vec<Warning> =
            (compiled.iter().chain(unseen)).map(Warning::about_spec).collect();
        for (warning, counted) in of_spec.iter_mut().rev().zip(counted.rev()) {
            warning.unjudged = Some(counted);
        }
        let mut of_runs = tally.blind_spots.warnings();
        if of_runs.is_empty() && tally.rules.iter().all(|rule| rule.untriggered == tally.runs) {
            of_runs.push("no run triggered any rule, so nothing was put to the test".to_owned());
        }
        let of_runs = of_runs.into_iter().map(Warning::about_runs);
        let warnings = of_spec.into_iter().chain(of_runs).collect();
        let Tally { runs, cases, grade, .. } = tally;
        let summarise = |(index, (rule, counts)): (usize, (&Rule, RuleTally))| {
            let (total, threshold) = (
                Score { passes: runs - counts.failed, runs },
                rule.threshold.unwrap_or(gate.threshold),
            );
            // Both sides are correctly rounded, so 18 of 20 is exactly 0.9.
            let meets = |score: Score| score.rate() >= threshold;
            let below =
                cases.by_name.iter().filter(|(_, case)| !meets(case.score(Measure::Rule(index))));
            let below: Option<Vec<String>> =
                gate.each_case.then(|| below.map(|(name, _)| name.to_string()).collect());
            RuleSummary {
                rule: rule.name.clone(),
                text: rule.text.clone(),
                line: program.sources.line(rule.span),
                warn: rule.warn,
                advice: rule.advice.clone(),
                passed: total.passes,
                failed: counts.failed,
                untriggered: counts.untriggered,
                failed_but_graded_pass: counts.graded_pass_but_failed,
                threshold,
                ok: meets(total) && below.as_ref().is_none_or(Vec::is_empty),
                rates: Rates::new(total, Measure::Rule(index), &cases),
                cases_below_threshold: below,
                reasons: commonest(counts.gists),
                examples: counts.examples,
            }
        };
        let rules: Vec<RuleSummary> =
            program.rules.iter().zip(tally.rules).enumerate().map(summarise).collect();
        Self {
            version: 1,
            spec: program.sources.root().name.clone(),
            passed: rules.iter().all(|rule| rule.ok || rule.warn),
            runs,
            cases: runs - cases.repeated().map(|(_, case)| case.runs() - 1).sum::<u64>(),
            crashed: tally.crashed,
            skipped: tally.skipped,
            denied: tally.denied,
            set_aside: tally.set_aside,
            rules,
            steps: tally.steps.spread(),
            // A crash is graded as a failure, which says nothing if no other run has a grade.
            grade: (grade.runs > tally.crashed).then(|| GradeSummary {
                passed: grade.passes,
                failed: grade.runs - grade.passes,
                passed_but_broke_a_rule: tally.graded_pass_but_broke,
                rates: Rates::new(grade, Measure::Grade, &cases),
            }),
            warnings,
            by_case: cases,
        }
    }

    pub fn passed_with_warnings(&self) -> bool {
        self.passed && !self.warnings.is_empty()
    }

    /// The warnings that have no place in the spec, and so no diagnostic.
    pub fn warnings_about_runs(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().filter(|warning| warning.line.is_none()).map(|it| &*it.message)
    }
}

fn commonest(gists: Vec<String>) -> Vec<Reason> {
    let mut counts = indexmap::IndexMap::<String, u64>::new();
    gists.into_iter().for_each(|gist| *counts.entry(gist).or_default() += 1);
    counts.sort_by(|_, a, _, b| b.cmp(a));
    counts.into_iter().map(|(reason, runs)| Reason { reason, runs }).collect()
}
