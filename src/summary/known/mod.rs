//! Failures that a check accepts, so that a spec can be adopted before every run passes it.
//!
//! A `Ledger` is filled beside the counts. Once the summary is made, it takes the known failures
//! out of each rule's gate, and leaves the rates as they are.

mod file;
mod ledger;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use self::file::KnownFailures;
pub use self::ledger::Ledger;
use super::{RuleSummary, Score, Summary};
use crate::text::{list, plural, shorten};
use crate::warning::{Warning, WarningKind};

const RULES_NAMED: usize = 5;

/// How the runs stand to a list of [`KnownFailures`], which has an example.
#[derive(Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KnownSummary {
    /// The list's name.
    pub file: String,
    /// The failures that it accepts. A run counts once for each rule.
    pub failures: u64,
    /// What fails and is not listed. Crashes and runs with no case id are not among these.
    pub new: Vec<KnownEntry>,
    /// The entries whose rule holds in every run of their case.
    pub fixed: Vec<KnownEntry>,
    /// The entries that this input cannot settle: their case is not in it or crashed, or it
    /// passed while some runs were left out.
    pub not_checked: Vec<KnownEntry>,
    /// The entries whose rule the spec lacks.
    pub stale: Vec<KnownEntry>,
    /// The entries that an update added.
    pub added: Vec<KnownEntry>,
    /// How many an update removed.
    pub removed: usize,
    /// Those of `fixed` whose rule had nothing to check.
    #[serde(skip)]
    pub(crate) untriggered: BTreeSet<KnownEntry>,
    #[serde(skip)]
    updated: Option<KnownFailures>,
}

/// A case and a rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KnownEntry {
    /// The case's id.
    pub case: String,
    /// The rule's label, or else its text.
    pub rule: String,
}

impl KnownEntry {
    fn new(case: &str, rule: &str) -> Self {
        Self { case: case.to_owned(), rule: rule.to_owned() }
    }
}

impl KnownSummary {
    /// The list to store, after [`Spec::tally_updating_known`](crate::Spec::tally_updating_known).
    pub fn updated(&self) -> Option<&KnownFailures> {
        self.updated.as_ref()
    }
}

impl Ledger {
    /// Decides again whether the check passes.
    pub fn settle(self, mut summary: Summary) -> Summary {
        let mut known = KnownSummary { file: self.known.name.clone(), ..Default::default() };
        self.count_failures(&mut summary.rules, &mut known);
        self.review_entries(&summary, &mut known);
        summary.rules.iter_mut().for_each(|rule| self.decide(rule));
        summary.passed = summary.rules.iter().all(|rule| rule.ok || rule.warn);
        if self.is_updating {
            self.update(&mut known);
        }
        summary.warnings.extend(self.warnings(&summary, &known));
        Summary { known: Some(known), ..summary }
    }

    fn count_failures(&self, rules: &mut [RuleSummary], known: &mut KnownSummary) {
        let mut unlisted = BTreeSet::new();
        for (case, record) in &self.cases {
            for (&index, record) in record.rules.iter().filter(|(_, record)| record.failed > 0) {
                let Some(rule) = rules.get_mut(index) else { continue };
                let is_listed = self.known.contains(case, &rule.rule);
                if is_listed || self.is_updating {
                    rule.known += record.failed;
                    known.failures += record.failed;
                }
                unlisted.extend((!is_listed).then(|| KnownEntry::new(case, &rule.rule)));
            }
        }
        *(if self.is_updating { &mut known.added } else { &mut known.new }) =
            unlisted.into_iter().collect();
    }

    fn review_entries(&self, summary: &Summary, known: &mut KnownSummary) {
        let names = BTreeSet::from_iter(summary.rules.iter().map(|rule| &*rule.rule));
        // A run that was not checked may be the trial that fails.
        let is_whole = summary.skipped == 0 && summary.left_out == 0;
        for (case, rule) in self.known.entries() {
            let (entry, record) = (KnownEntry::new(case, rule), self.cases.get(case));
            let is_named =
                |index: usize| summary.rules.get(index).is_some_and(|it| it.rule == rule);
            let results = record.into_iter().flat_map(|record| &record.rules);
            let mut results = results.filter(|&(&index, _)| is_named(index)).map(|(_, it)| it);
            if !names.contains(rule) {
                known.stale.push(entry);
            } else if results.clone().any(|result| result.failed > 0) {
                continue;
            } else if is_whole && record.is_some_and(|record| !record.crashed) {
                known.untriggered.extend(results.all(|it| !it.triggered).then(|| entry.clone()));
                known.fixed.push(entry);
            } else {
                known.not_checked.push(entry);
            }
        }
    }

    /// A known failure counts neither for nor against the threshold.
    fn decide(&self, rule: &mut RuleSummary) {
        let has_crashed = |case: &str| self.cases.get(case).is_none_or(|record| record.crashed);
        let is_listed = |case: &str| self.is_updating || self.known.contains(case, &rule.rule);
        if let Some(below) = &mut rule.cases_below_threshold {
            below.retain(|case| !is_listed(case) || has_crashed(case));
        }
        let rest = Score { passes: rule.passed, runs: rule.passed + rule.unaccepted() };
        rule.ok = rest.rate() >= rule.threshold
            && rule.cases_below_threshold.as_ref().is_none_or(Vec::is_empty);
    }

    /// An entry is removed only on the evidence of its own case.
    fn update(&self, known: &mut KnownSummary) {
        let mut updated = KnownFailures::clone(&self.known);
        let is_checked = |case: &str| self.cases.get(case).is_some_and(|record| !record.crashed);
        let (gone, kept): (Vec<_>, _) = known.stale.drain(..).partition(|it| is_checked(&it.case));
        (known.removed, known.stale) = (gone.len() + known.fixed.len(), kept);
        for KnownEntry { case, rule } in gone.iter().chain(&known.fixed) {
            updated.cases.get_mut(case).map(|rules| rules.remove(rule));
        }
        for KnownEntry { case, rule } in known.added.iter().cloned() {
            updated.cases.entry(case).or_default().insert(rule, None);
        }
        updated.cases.retain(|_, rules| !rules.is_empty());
        known.updated = Some(updated);
    }

    fn warnings(&self, summary: &Summary, known: &KnownSummary) -> Vec<Warning> {
        let mut warnings = Vec::new();
        let mut gates = summary.rules.iter().filter(|rule| !rule.warn);
        let was_tested = |rule: &RuleSummary| rule.untriggered + rule.known < summary.runs;
        if known.failures > 0 && !gates.any(was_tested) {
            let message = "every run that triggers a rule is a known failure of it, \
                so nothing was put to the test";
            warnings.push(Warning::new(WarningKind::NothingChecked, message));
        }
        let stale = BTreeSet::from_iter(known.stale.iter().map(|entry| &*entry.rule));
        if !stale.is_empty() {
            let names = stale.iter().take(RULES_NAMED).map(|it| format!("`{}`", shorten(it, 80)));
            let names =
                list(names.chain((stale.len() > RULES_NAMED).then(|| "more".into())), "and");
            let message = format!(
                "{} lists {names}, which the spec lacks; if a rule was renamed, rename it there too",
                known.file
            );
            warnings.push(Warning::new(WarningKind::Known, message));
        }
        if self.unnamed > 0 {
            let message = format!(
                "{} cannot be known, for lack of a case id; give each a `case_id`, `task_id` or `id`",
                plural(self.unnamed, "failing run")
            );
            warnings.push(Warning::new(WarningKind::Known, message));
        }
        warnings
    }
}
