//! Finds the cases that a crashed trial stands for.
//!
//! An agent that crashes prints some of its cases or none, and `trajc run` saves a trial with none
//! under [`Run::DEFAULT_CASE`]. Left so, the crash would be a new case, and the real ones would be judged
//! by the trials that survived.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::side::{Side, Trial};
use crate::run::Run;

/// The runs that have each trial number, by case.
type ByNumber<'s> = BTreeMap<u64, BTreeMap<&'s str, &'s Trial>>;

/// Gives each case that is missing from a crashed trial a crashed run.
pub fn assign(baseline: &mut Side, candidate: &mut Side) {
    let is_real = |side: &Side| {
        side.cases.get(Run::DEFAULT_CASE).is_some_and(|trials| trials.crashes() < trials.len())
    };
    let has_default = is_real(baseline) || is_real(candidate);
    let lost = [missing(baseline, candidate), missing(candidate, baseline)];
    for (side, lost) in [baseline, candidate].into_iter().zip(lost) {
        for (case, number, run) in lost {
            if let Some(unnamed) = side.cases.get_mut(Run::DEFAULT_CASE).filter(|_| !has_default) {
                unnamed.remove(number);
            }
            side.add(case, run);
        }
        side.cases.retain(|_, trials| trials.len() > 0);
    }
}

/// The runs that `ours` would have had but for its crashes, with their cases and trial numbers.
fn missing(ours: &Side, theirs: &Side) -> Vec<(Arc<str>, u64, Trial)> {
    if ours.crashes() == 0 {
        return Vec::new();
    }
    let (ours, theirs) = (by_number(ours), by_number(theirs));
    let usual = in_every_trial(&ours).or_else(|| in_every_trial(&theirs)).unwrap_or_default();
    let mut missing = Vec::new();
    for (&number, runs) in ours.iter().filter(|(_, runs)| !has_finished(runs)) {
        let Some(crash) = runs.values().next() else { continue };
        // An agent may choose its case by the trial's number, so the other side knows best.
        let cases = match theirs.get(&number).filter(|runs| has_finished(runs)) {
            Some(runs) => runs.keys().copied().collect(),
            None => usual.clone(),
        };
        let lost = cases.into_iter().filter(|case| !runs.contains_key(case));
        missing.extend(lost.map(|case| (case.into(), number, crash.unstarted())));
    }
    missing
}

fn by_number(side: &Side) -> ByNumber<'_> {
    let mut numbers = ByNumber::new();
    for (case, trials) in &side.cases {
        for (number, run) in trials.last().filter_map(|run| Some((run.number?, run))) {
            numbers.entry(number).or_default().insert(case, run);
        }
    }
    numbers
}

fn has_finished(runs: &BTreeMap<&str, &Trial>) -> bool {
    runs.values().any(|run| !run.crashed)
}

/// The cases that every finished trial has. `None` if none finished.
fn in_every_trial<'s>(numbers: &ByNumber<'s>) -> Option<Vec<&'s str>> {
    let mut finished = numbers.values().filter(|runs| has_finished(runs));
    let mut cases: Vec<&str> = finished.next()?.keys().copied().collect();
    finished.for_each(|runs| cases.retain(|case| runs.contains_key(case)));
    Some(cases)
}
