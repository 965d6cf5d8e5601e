//! From many verdicts to rates.
//!
//! Threads fill `Counts`, which merge in the order of the input. A [`Tally`] holds them with their
//! spec, and a [`Summary`] is what a finished tally comes to.

mod blind_spots;
mod cases;
mod counts;
mod distribution;
mod example;
mod group_by;
mod groups;
mod inventory;
mod kept;
mod known;
mod models;
mod options;
mod rates;
mod tally;

use serde::{Deserialize, Serialize};

use self::cases::Cases;
use self::cases::Measure;
pub use self::cases::Score;
use self::counts::{Counts, RuleCounts};
pub use self::distribution::Spread;
pub use self::example::{Example, Mark, Row, run_name};
pub use self::group_by::GroupBy;
pub use self::groups::{GroupRule, GroupSummary};
pub use self::inventory::{FEATURES, Inventory};
pub use self::kept::{Entry, Judged, KeptRuns};
pub use self::known::{KnownEntry, KnownFailures, KnownSummary};
pub use self::models::Models;
pub use self::options::CheckOptions;
pub use self::rates::{Rates, Z, wilson};
pub use self::tally::Tally;
use crate::check::Coverage;
use crate::compile::{Program, Rule};
use crate::diagnostic::Span;
use crate::show_command::ShowCommand;
use crate::warning::{Warning, WarningKind};

/// How many runs fared against a spec. It serialises as `trajc check --format json`.
///
/// ```
/// let spec = trajc::Spec::from_file("examples/support/support.traj")?;
/// let summary = spec.check_all(trajc::Traces::new().path("examples/support/runs.jsonl"))?;
/// for rule in summary.rules.iter().filter(|rule| !rule.ok) {
///     println!("{} holds in {:.0}% of runs", rule.rule, 100.0 * rule.rates.rate);
/// }
/// assert!(summary.to_junit().starts_with("<?xml"));
/// # Ok::<(), trajc::Error>(())
/// ```
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct Summary {
    version: u32,
    /// The spec's name.
    pub spec: String,
    /// Whether every rule met its threshold, `warn` rules aside.
    pub passed: bool,
    /// The runs that were checked.
    pub runs: u64,
    /// The cases that they are trials of.
    pub cases: u64,
    /// The runs that did not finish.
    pub crashed: u64,
    /// The runs, lines or files that could not be read and were passed over.
    pub skipped: usize,
    /// The calls that a trajc guard denied.
    #[serde(default)]
    pub denied: u64,
    /// Traces with nothing of an agent in them, which are not among `runs`.
    #[serde(default)]
    pub set_aside: u64,
    /// The runs that a [`Filter`](crate::Filter) left out, which are not among `runs`.
    #[serde(default)]
    pub left_out: u64,
    /// The text of each filter.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<String>,
    /// How the runs stand to the [`KnownFailures`], if the check had any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known: Option<KnownSummary>,
    /// In the spec's order.
    pub rules: Vec<RuleSummary>,
    /// The steps in a run.
    pub steps: Spread,
    /// The runs' own grades, if any has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<GradeSummary>,
    /// What the runs are grouped by, with [`CheckOptions::by`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// By name, with the runs that lack the fact last.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupSummary>,
    /// The groups are of different models, so pass^k and flaky cases are given only for each group.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pools_models: bool,
    /// Why a pass may mean less than it seems to.
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    pub(crate) by_case: Cases,
    #[serde(skip)]
    pub(crate) show: Option<ShowCommand>,
    /// Only with [`CheckOptions::detailed`].
    #[serde(skip)]
    pub(crate) kept: Option<KeptRuns>,
}

/// One rule over all runs. [`Summary`] has an example.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RuleSummary {
    /// Its label, or else its text.
    pub rule: String,
    /// Its text.
    pub text: String,
    /// The file or pack that it is in. It is empty in a summary that release 0.1 stored.
    #[serde(default)]
    pub file: String,
    /// Its line there.
    pub line: usize,
    /// Whether it is a `warn` rule.
    pub warn: bool,
    /// Its `else` text.
    pub advice: Option<String>,
    /// The runs in which it held. With `of_triggered`, only those that triggered it.
    pub passed: u64,
    /// The runs in which it did not.
    pub failed: u64,
    /// Those of `failed` that are [`KnownFailures`], which `ok` and `reasons` leave out.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub known: u64,
    /// The runs that gave it nothing to check.
    pub untriggered: u64,
    failed_but_graded_pass: u64,
    /// The share of runs that have to pass.
    pub threshold: f64,
    /// Whether that share and `rates` leave out the untriggered runs.
    #[serde(default)]
    pub of_triggered: bool,
    /// Whether the threshold is met. A `warn` rule can be `false` in a check that passes.
    pub ok: bool,
    /// How often it held.
    #[serde(flatten)]
    pub rates: Rates,
    /// With [`CheckOptions::each_case`], the cases that miss the threshold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cases_below_threshold: Option<Vec<String>>,
    /// The commonest first, among the earliest failures.
    pub reasons: Vec<Reason>,
    #[serde(skip)]
    pub(crate) examples: Vec<Example>,
    /// The command that shows the run of its first example.
    #[serde(skip)]
    pub(crate) show_first: Option<String>,
    /// For a rule of a pack, the file and line of the `use`.
    #[serde(skip)]
    used_at: Option<(String, usize)>,
}

/// The grades that the runs came with.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GradeSummary {
    /// The runs graded pass.
    pub passed: u64,
    /// The runs graded fail.
    pub failed: u64,
    /// The runs graded pass in which a rule did not hold, `warn` rules aside.
    pub passed_but_broke_a_rule: u64,
    /// How often the grade was a pass.
    #[serde(flatten)]
    pub rates: Rates,
}

/// One way in which a rule failed.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reason {
    /// What went wrong, with no step numbers or values.
    pub reason: String,
    /// The runs in which it did.
    pub runs: u64,
}

impl Summary {
    fn new(all: Counts, program: &Program, coverage: &Coverage, options: &CheckOptions) -> Self {
        let mut of_runs = all.blind_spots.warnings();
        let untested = program.rules.iter().zip(&all.rules);
        let untested =
            untested.filter(|(rule, it)| rule.of_triggered && it.untriggered == all.runs);
        of_runs.extend(untested.map(|(rule, _)| Warning::never_triggered(rule, "run", program)));
        if of_runs.is_empty() && all.rules.iter().all(|rule| rule.untriggered == all.runs) {
            let message = "no run triggered any rule, so nothing was put to the test";
            of_runs.push(Warning::new(WarningKind::NothingChecked, message));
        }
        let mut warnings = Warning::of_spec(program, coverage, &all.unjudged);
        warnings.append(&mut of_runs);
        let (filters, left_out) = (all.selection.filters(), all.selection.left_out);
        Warning::add_new(&mut warnings, all.selection.warnings);
        let Counts { runs, cases, grade, .. } = all;
        let summarise = |(index, (rule, counts)): (usize, (&Rule, RuleCounts))| {
            let (measure, runs) = match rule.of_triggered {
                true => (
                    Measure::Triggered { rule: index, of: program.rules.len() },
                    runs - counts.untriggered,
                ),
                false => (Measure::Rule(index), runs),
            };
            let sources = &program.sources;
            let place = |span: Span| (sources.file(span.file).name.clone(), sources.line(span));
            let ((file, line), editable) = (place(rule.span), sources.outside_packs(rule.span));
            let (total, threshold) = (
                Score { passes: runs - counts.failed, runs },
                rule.threshold.unwrap_or(options.threshold),
            );
            // Both sides are correctly rounded, so 18 of 20 is exactly 0.9.
            let meets = |score: Score| score.rate() >= threshold;
            let below = cases.by_name.iter().filter(|(_, case)| !meets(case.score(measure)));
            let below: Option<Vec<String>> =
                options.each_case.then(|| below.map(|(name, _)| name.to_string()).collect());
            RuleSummary {
                rule: rule.name.clone(),
                text: rule.text.clone(),
                file,
                line,
                used_at: (editable != rule.span).then(|| place(editable)),
                warn: rule.warn,
                advice: rule.advice.clone(),
                passed: total.passes,
                failed: counts.failed,
                known: 0,
                untriggered: counts.untriggered,
                failed_but_graded_pass: counts.graded_pass_but_failed,
                threshold,
                of_triggered: rule.of_triggered,
                ok: meets(total) && below.as_ref().is_none_or(Vec::is_empty),
                rates: Rates::new(total, measure, &cases),
                cases_below_threshold: below,
                reasons: commonest(counts.reasons),
                examples: counts.examples,
                show_first: None,
            }
        };
        let rules: Vec<RuleSummary> =
            program.rules.iter().zip(all.rules).enumerate().map(summarise).collect();
        Self {
            version: 1,
            spec: program.sources.root().name.clone(),
            passed: rules.iter().all(|rule| rule.ok || rule.warn),
            runs,
            cases: runs - cases.repeated().map(|(_, case)| case.runs() - 1).sum::<u64>(),
            crashed: all.crashed,
            skipped: all.skipped,
            denied: all.denied,
            set_aside: all.set_aside,
            left_out,
            filters,
            known: None,
            rules,
            steps: all.steps.spread(),
            // A crash is graded as a failure, which says nothing if no other run has a grade.
            grade: (grade.runs > all.crashed).then(|| GradeSummary {
                passed: grade.passes,
                failed: grade.runs - grade.passes,
                passed_but_broke_a_rule: all.graded_pass_but_broke,
                rates: Rates::new(grade, Measure::Grade, &cases),
            }),
            by: None,
            groups: Vec::new(),
            pools_models: false,
            warnings,
            by_case: cases,
            show: None,
            kept: all.keeper.map(|keeper| keeper.finish(options.redact)),
        }
        .with_groups(all.groups, &all.models, &program.rules, options)
    }

    /// Has the reports print how to read their runs in full. [`ShowCommand`] has an example.
    pub fn with_show_command(mut self, show: Option<ShowCommand>) -> Self {
        for rule in &mut self.rules {
            rule.show_first = show.as_ref().zip(rule.examples.first()).map(|(show, first)| {
                let case = self.by_case.by_name.get(&*first.key);
                first.command(show, case.is_some_and(|case| case.runs() == 1))
            });
        }
        Self { show, ..self }
    }

    pub(crate) fn passed_with_warnings(&self) -> bool {
        self.passed && !self.warnings.is_empty()
    }
}

impl RuleSummary {
    /// The runs that its rate is of.
    pub(crate) fn counted(&self) -> u64 {
        self.passed + self.failed
    }

    /// The failures that are not known ones.
    pub(crate) fn unaccepted(&self) -> u64 {
        self.failed.saturating_sub(self.known)
    }

    pub(crate) fn is_of_pack(&self) -> bool {
        self.used_at.is_some()
    }

    /// The file that it is in, if that is not the spec's own.
    pub(crate) fn other_file(&self, summary: &Summary) -> Option<&str> {
        Some(&*self.file).filter(|file| !file.is_empty() && *file != summary.spec)
    }

    /// `company.traj:3`
    pub(crate) fn place(&self, summary: &Summary) -> String {
        format!("{}:{}", self.other_file(summary).unwrap_or(&summary.spec), self.line)
    }

    /// A file and line that an editor can open, which a pack's are not.
    pub(crate) fn place_on_disk<'s>(&'s self, summary: &'s Summary) -> (&'s str, usize) {
        match &self.used_at {
            Some((file, line)) => (file, *line),
            None => (self.other_file(summary).unwrap_or(&summary.spec), self.line),
        }
    }
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

fn commonest(reasons: Vec<String>) -> Vec<Reason> {
    let mut counts = indexmap::IndexMap::<String, u64>::new();
    reasons.into_iter().for_each(|reason| *counts.entry(reason).or_default() += 1);
    counts.sort_by(|_, a, _, b| b.cmp(a));
    counts.into_iter().map(|(reason, runs)| Reason { reason, runs }).collect()
}
