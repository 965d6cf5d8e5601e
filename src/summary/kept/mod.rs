//! What the HTML report keeps of single runs: an entry for each, and as many whole as fit.

mod entry;
mod listing;
mod packed;
mod selection;
mod transcript;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

pub use self::entry::Entry;
pub use self::listing::Listing;
use self::selection::Selection;
use super::known::Ledger;
use crate::check::{Checker, Witness};
use crate::trace::LocatedRun;

/// A run that has been checked, with each failure in words.
pub struct Judged<'j> {
    found: &'j LocatedRun<'j>,
    file: &'j str,
    /// A diff may have no spec.
    checker: Option<&'j Checker>,
    /// By rule.
    witnesses: Vec<(usize, Witness)>,
    known: Option<&'j Ledger>,
    redact: bool,
}

impl<'j> Judged<'j> {
    /// `checker` has just checked the run.
    pub fn new(
        checker: Option<&'j Checker>,
        found: &'j LocatedRun<'j>,
        file: &'j str,
        redact: bool,
    ) -> Self {
        let outcomes = checker.map_or(&[][..], Checker::outcomes).iter().enumerate();
        let witness = |rule| Some((rule, checker?.witness(rule, &found.run)?));
        let failed = outcomes.filter(|(_, outcome)| !outcome.passed);
        let witnesses = failed.filter_map(|(rule, _)| witness(rule)).collect();
        Self { found, file, checker, witnesses, known: None, redact }
    }

    pub(super) fn with_known(self, known: Option<&'j Ledger>) -> Self {
        Self { known, ..self }
    }

    /// Whether its failure of this rule is a known one.
    fn is_known(&self, rule: usize) -> bool {
        self.known.zip(self.checker).is_some_and(|(known, checker)| {
            known.accepts(&self.found.run, &checker.program().rules[rule].name)
        })
    }
}

/// The runs of a finished check or diff, as the page gets them.
#[derive(Debug, Default)]
pub struct KeptRuns {
    pub listing: Listing,
    /// Packed transcripts, each with its run's place in the listing.
    pub whole: Vec<(u64, String)>,
    /// The bytes that those may take.
    pub size: usize,
    pub redacted: bool,
    pub groups: Membership,
}

/// The group of each run. It is not in the entries, since a redacted page must not have the keys.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Membership {
    pub keys: IndexSet<Option<String>>,
    /// For each run, its key's index.
    pub runs: Vec<u32>,
}

impl Membership {
    fn merge(&mut self, later: Self) {
        let ours = Vec::from_iter(later.keys.into_iter().map(|key| self.keys.insert_full(key).0));
        self.runs.extend(later.runs.into_iter().map(|key| ours[key as usize] as u32));
    }
}

/// Gathers the runs of a check. Like counts, these merge in the order of the input.
#[derive(Debug, Serialize, Deserialize)]
pub struct Keeper {
    listing: Listing,
    selection: Selection,
    groups: Membership,
}

impl Keeper {
    pub fn new(rules: usize, size: usize) -> Self {
        Self::with(Selection::new(rules, size))
    }

    fn with(selection: Selection) -> Self {
        Self { listing: Listing::default(), selection, groups: Membership::default() }
    }

    pub fn next_batch(&self) -> Self {
        Self::with(self.selection.next_batch())
    }

    pub fn add(&mut self, judged: &Judged, group: Option<String>) {
        self.listing.push(&judged.entry());
        self.groups.runs.push(self.groups.keys.insert_full(group).0 as u32);
        let broken = judged.witnesses.iter().map(|(rule, _)| *rule);
        let new = broken.filter(|&rule| !judged.is_known(rule));
        let has_failed = judged.found.run.grade == Some(false) || !judged.witnesses.is_empty();
        self.selection.add(new, has_failed, || judged.transcript());
    }

    pub fn merge(&mut self, later: Self) {
        self.listing.merge(later.listing);
        self.selection.merge(later.selection);
        self.groups.merge(later.groups);
    }

    pub fn finish(self, redacted: bool) -> KeptRuns {
        let Self { listing, selection, groups } = self;
        KeptRuns { listing, size: selection.size, whole: selection.finish(), redacted, groups }
    }
}
