//! Keeps a bounded, evenly drawn share of the runs.

use std::collections::{BTreeMap, BTreeSet};

use super::corpus::Corpus;
use crate::error::InferError;
use crate::json::Json;
use crate::limits;
use crate::run::{Event, Run};

/// The runs that inference will look at, by grade.
#[derive(Debug, Default)]
pub struct Sample {
    passed: Reservoir,
    failed: Reservoir,
    ungraded: Reservoir,
    runs: usize,
    /// From every run, kept or not, so that `tools` is complete.
    tools: BTreeSet<String>,
}

#[derive(Debug, Default)]
struct Reservoir {
    /// Runs and their sizes, by a pseudo-random rank. The highest ranks are dropped first.
    kept: BTreeMap<u64, (Run<'static>, usize)>,
    /// The lowest rank that has been dropped.
    cutoff: Option<u64>,
    bytes: usize,
    seen: usize,
}

impl Sample {
    pub fn add(&mut self, run: Run) {
        self.runs += 1;
        for name in run.steps().map(Event::name).filter(|name| name.len() <= limits::INFER_NAME) {
            if self.tools.len() < limits::INFER_TOOLS && !self.tools.contains(name) {
                self.tools.insert(name.to_owned());
            }
        }
        match run.grade {
            // A crashed run fails every rule, so it says nothing about any of them.
            _ if run.crash().is_some() => {}
            Some(true) => self.passed.add(run),
            Some(false) => self.failed.add(run),
            None => self.ungraded.add(run),
        }
    }

    pub(super) fn corpus(&self) -> Result<Corpus<'_>, InferError> {
        let is_graded = self.passed.seen > 0;
        let good = if is_graded { &self.passed } else { &self.ungraded };
        if good.seen == 0 {
            return Err(if self.runs == 0 { InferError::NoRuns } else { InferError::NoGoodRuns });
        }
        if good.runs().all(|run| run.steps().next().is_none()) {
            return Err(InferError::NoSteps);
        }
        Ok(Corpus {
            is_graded,
            unsampled: good.seen + self.failed.seen - good.kept.len() - self.failed.kept.len(),
            ignored: self.runs - good.seen - self.failed.seen,
            ..Corpus::new(good.runs().collect(), self.failed.runs().collect(), &self.tools)
        })
    }
}

impl Reservoir {
    fn add(&mut self, run: Run) {
        self.seen += 1;
        // Multiples of the golden ratio spread evenly, whatever period the input has.
        let rank = (self.seen as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        if self.cutoff.is_some_and(|cutoff| rank > cutoff) {
            return;
        }
        let bytes = size(&run);
        self.bytes += bytes;
        self.kept.insert(rank, (run.into_owned(), bytes));
        while self.is_overfull()
            && let Some((rank, (_, bytes))) = self.kept.pop_last()
        {
            self.bytes -= bytes;
            self.cutoff = Some(rank);
        }
    }

    fn is_overfull(&self) -> bool {
        let runs = self.kept.len();
        runs > limits::INFER_RUNS || (self.bytes > limits::INFER_BYTES && runs > 1)
    }

    fn runs(&self) -> impl Iterator<Item = &Run<'static>> {
        self.kept.values().map(|(run, _)| run)
    }
}

/// Roughly the memory that a run takes.
fn size(run: &Run) -> usize {
    let length = |json: &Option<Json>| json.as_ref().map_or(0, |json| json.raw().len());
    let event = |event: &Event| {
        size_of::<Event>() + event.name.len() + length(&event.args) + length(&event.content)
    };
    let meta: usize = run.meta.iter().map(|(key, value)| key.len() + value.raw().len()).sum();
    run.events.iter().map(event).sum::<usize>() + length(&run.input) + length(&run.output) + meta
}
