//! What became of the cases that are listed or that fail.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::KnownFailures;
use crate::check::Checker;
use crate::run::Run;

#[derive(Debug, Serialize, Deserialize)]
pub struct Ledger {
    /// A tally that takes in saved counts has its own.
    #[serde(skip)]
    pub(super) known: Arc<KnownFailures>,
    /// Every failure that can be listed will be.
    pub(super) is_updating: bool,
    pub(super) cases: BTreeMap<String, CaseRecord>,
    /// The runs that fail a rule, and have no case id to be listed by.
    pub(super) unnamed: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct CaseRecord {
    pub crashed: bool,
    /// By the index of each rule that a finished run fails, or that is listed.
    pub rules: BTreeMap<usize, RuleRecord>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct RuleRecord {
    pub failed: u64,
    pub triggered: bool,
}

impl Ledger {
    pub fn new(known: Arc<KnownFailures>, is_updating: bool) -> Self {
        Self { known, is_updating, cases: BTreeMap::new(), unnamed: 0 }
    }

    pub fn next_batch(&self) -> Self {
        Self::new(Arc::clone(&self.known), self.is_updating)
    }

    /// What has to be the same in two ledgers that are merged.
    pub fn identity(&self) -> (bool, Vec<(&str, &str)>) {
        (self.is_updating, self.known.entries().collect())
    }

    /// Whether a failure of this rule in this run is a known one. A crash never is, since the
    /// rule was not checked.
    pub fn accepts(&self, run: &Run, rule: &str) -> bool {
        let case = run.case().filter(|_| run.crash().is_none());
        case.is_some_and(|case| self.is_updating || self.known.contains(case, rule))
    }

    /// Notes the run that `checker` has just checked.
    pub fn add(&mut self, checker: &Checker, run: &Run) {
        let (outcomes, crashed) = (checker.outcomes(), run.crash().is_some());
        let fails = !crashed && outcomes.iter().any(|outcome| !outcome.passed);
        let Some(case) = run.case() else {
            self.unnamed += u64::from(fails);
            return;
        };
        let listed = self.known.cases.get(case);
        if !fails && !crashed && listed.is_none() {
            return;
        }
        let record = self.cases.entry(case.to_owned()).or_default();
        record.crashed |= crashed;
        let results = checker.program().rules.iter().zip(outcomes).enumerate();
        for (index, (rule, outcome)) in results.filter(|_| !crashed) {
            if !outcome.passed || listed.is_some_and(|rules| rules.contains_key(&rule.name)) {
                let failed = u64::from(!outcome.passed);
                record.add(index, RuleRecord { failed, triggered: outcome.triggered });
            }
        }
    }

    pub fn merge(&mut self, later: Self) {
        self.unnamed += later.unnamed;
        for (case, theirs) in later.cases {
            let ours = self.cases.entry(case).or_default();
            ours.crashed |= theirs.crashed;
            theirs.rules.into_iter().for_each(|(rule, record)| ours.add(rule, record));
        }
    }
}

impl CaseRecord {
    fn add(&mut self, rule: usize, theirs: RuleRecord) {
        let ours = self.rules.entry(rule).or_default();
        ours.failed += theirs.failed;
        ours.triggered |= theirs.triggered;
    }
}
