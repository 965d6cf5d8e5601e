//! Keeps a bounded, evenly drawn share of the runs.

use std::collections::{BTreeMap, BTreeSet};

use super::error::InferError;
use super::evidence::Evidence;
use crate::json::Json;
use crate::limits;
use crate::run::{Event, Run};

/// The runs that inference will look at, by grade.
#[derive(Debug, Default)]
pub struct Sample {
    passed: Pool,
    failed: Pool,
    ungraded: Pool,
    runs: usize,
    /// From every run, kept or not, so that `tools` is complete.
    tools: BTreeSet<String>,
}

#[derive(Debug, Default)]
struct Pool {
    /// Runs and their sizes, by lot. The highest lots make way.
    kept: BTreeMap<u64, (Run<'static>, usize)>,
    /// The lowest lot that has made way.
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
            // A crash fails every rule, so it tells them apart no better than it teaches one.
            _ if run.crash().is_some() => {}
            Some(true) => self.passed.add(run),
            Some(false) => self.failed.add(run),
            None => self.ungraded.add(run),
        }
    }

    pub(super) fn evidence(&self) -> Result<Evidence<'_>, InferError> {
        let is_graded = self.passed.seen > 0;
        let good = if is_graded { &self.passed } else { &self.ungraded };
        if good.seen == 0 {
            return Err(if self.runs == 0 { InferError::NoRuns } else { InferError::NoGoodRuns });
        }
        if good.runs().all(|run| run.steps().next().is_none()) {
            return Err(InferError::NoSteps);
        }
        Ok(Evidence {
            is_graded,
            unsampled: good.seen + self.failed.seen - good.kept.len() - self.failed.kept.len(),
            ignored: self.runs - good.seen - self.failed.seen,
            ..Evidence::new(good.runs().collect(), self.failed.runs().collect(), &self.tools)
        })
    }
}

impl Pool {
    fn add(&mut self, run: Run) {
        self.seen += 1;
        // Multiples of the golden ratio spread evenly, and fall in step with no period of the input.
        let lot = (self.seen as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        if self.cutoff.is_some_and(|cutoff| lot > cutoff) {
            return;
        }
        let bytes = size(&run);
        self.bytes += bytes;
        self.kept.insert(lot, (run.into_owned(), bytes));
        while self.is_overfull()
            && let Some((lot, (_, bytes))) = self.kept.pop_last()
        {
            self.bytes -= bytes;
            self.cutoff = Some(lot);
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
