//! The runs to learn from, and how much of them it takes to believe a rule.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::limits;
use crate::run::Run;

/// With fewer good runs than this, the spec is a guess and says so.
const ENOUGH_RUNS: usize = 10;
/// "Only once" and "always last" get no slack, so it takes this many cases to believe them.
pub const SUPPORT_FOR_EXACT: usize = 5;
/// How often chance alone may produce a rule.
const SIGNIFICANCE: f64 = 0.05;

/// How many times a run calls each tool that it calls.
pub type Calls<'s> = BTreeMap<&'s str, usize>;

pub struct Corpus<'s> {
    pub good: Vec<&'s Run<'static>>,
    pub failed: Vec<&'s Run<'static>>,
    /// What `tools` will declare.
    pub tools: &'s BTreeSet<String>,
    /// The declared tools that the most runs call.
    pub studied: BTreeSet<&'s str>,
    /// Whether the good runs are graded pass, and not just taken to be good.
    pub is_graded: bool,
    /// The runs that did not fit in the sample.
    pub unsampled: usize,
    /// The runs that did not finish, or have no grade where others passed.
    pub ignored: usize,
}

impl<'s> Corpus<'s> {
    pub fn new(
        good: Vec<&'s Run<'static>>,
        failed: Vec<&'s Run<'static>>,
        tools: &'s BTreeSet<String>,
    ) -> Self {
        let mut callers = Calls::new();
        for tool in good.iter().chain(&failed).flat_map(|run| calls(run).into_keys()) {
            if tools.contains(tool) {
                *callers.entry(tool).or_default() += 1;
            }
        }
        let mut ranked: Vec<_> = callers.into_iter().collect();
        ranked.sort_by_key(|&(_, runs)| Reverse(runs));
        let studied =
            ranked.into_iter().take(limits::INFER_TOOLS_STUDIED).map(|(tool, _)| tool).collect();
        Self { good, failed, tools, studied, is_graded: false, unsampled: 0, ignored: 0 }
    }

    pub fn runs(&self) -> impl Iterator<Item = &'s Run<'static>> {
        self.good.iter().chain(&self.failed).copied()
    }

    pub fn has_few_runs(&self) -> bool {
        self.good.len() < ENOUGH_RUNS
    }

    /// The good runs that must trigger a rule and pass it.
    pub fn least_support(&self) -> usize {
        self.good.len().div_ceil(4).min(3)
    }

    /// A bound above the most that a good run needed. A few runs have seen little of the range.
    pub fn with_slack(&self, most: f64) -> f64 {
        most * if self.has_few_runs() { 2.0 } else { 1.25 }
    }

    /// A bound on a count, from its highest in a good run and its value in each failed run. The
    /// slack stops short of the nearest failed run.
    pub fn cap(&self, most: usize, in_failed: &[usize]) -> usize {
        let loose = self.with_slack(most as f64).ceil() as usize;
        let beyond = in_failed.iter().filter(|&&count| count > most && !self.has_few_runs());
        beyond.map(|count| count - 1).fold(loose, usize::min)
    }
}

pub fn calls<'s>(run: &'s Run) -> Calls<'s> {
    let mut calls = Calls::new();
    run.steps().for_each(|step| *calls.entry(step.name()).or_default() += 1);
    calls
}

/// Whether a pattern with this chance is more than a coincidence, as one of `tried` looked for.
pub fn is_significant(chance: f64, tried: usize) -> bool {
    chance * (tried as f64) < SIGNIFICANCE
}
