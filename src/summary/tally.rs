//! Checks many runs against one spec, and keeps the counts.

use std::hash::BuildHasher;
use std::io::Write;
use std::sync::{Mutex, PoisonError};

use super::counts::{Counts, Detail};
use super::known::{KnownFailures, Ledger};
use super::{CheckOptions, Summary};
use crate::check::{Checker, Coverage};
use crate::error::Error;
use crate::input::{Consumer, Traces, lock};
use crate::run::Run;
use crate::spec::Spec;
use crate::trace::{LocatedRun, ReadError};

/// Counts of one spec's verdicts. They add up, across threads or processes, to a [`Summary`].
///
/// ```
/// use trajc::{CheckOptions, Event, Run, Spec};
///
/// let spec = Spec::compile("lookup < refund in 50% of runs")?;
/// let [mut here, mut there] = [(); 2].map(|()| spec.tally(CheckOptions::new()));
/// here.add(&Run::from_iter(["lookup", "refund"].map(Event::step)));
/// there.add(&Run::from_iter([Event::step("refund")]));
/// here.merge_saved(&there.save())?;
///
/// let summary = here.finish()?;
/// assert!(summary.passed && summary.rules[0].rates.rate == 0.5);
/// # Ok::<(), trajc::Error>(())
/// ```
#[derive(Debug)]
pub struct Tally {
    spec: Spec,
    options: CheckOptions,
    counts: Counts,
    /// Of the traces with no agent in them, which count as runs only if there are no others.
    agentless: Counts,
    /// Of the tallies that were merged in. Each checker has its own.
    coverage: Coverage,
    checkers: Vec<Checker>,
}

/// Words the verdict that a checker has just reached, as a line of text.
type Line = fn(&Checker, &Run, &str, bool) -> String;
type Log<'l> = (Line, &'l mut (dyn Write + Send));

impl Spec {
    /// Checks every run in `traces`. [`Summary`] has an example, and [`tally`](Self::tally) takes
    /// options.
    ///
    /// # Errors
    ///
    /// If a trace cannot be read, or there is no run.
    pub fn check_all(&self, traces: Traces) -> Result<Summary, Error> {
        let mut tally = self.tally(CheckOptions::new());
        tally.read(traces)?;
        tally.finish()
    }

    /// Starts to count verdicts. [`Tally`] has an example.
    pub fn tally(&self, options: CheckOptions) -> Tally {
        let (rules, detail) =
            (self.program.rules.len(), Detail::new(&options, &self.program.rules));
        Tally {
            spec: self.clone(),
            options,
            counts: Counts::new(rules, detail),
            coverage: Coverage::new(&self.program),
            agentless: Counts::new(rules, detail),
            checkers: Vec::new(),
        }
    }

    /// Like [`tally`](Self::tally), for a check that fails only on what `known` does not list.
    /// [`KnownFailures`] has an example.
    pub fn tally_with_known(&self, options: CheckOptions, known: KnownFailures) -> Tally {
        self.tally_with_ledger(options, Ledger::new(known.into(), false))
    }

    /// Like [`tally_with_known`](Self::tally_with_known), and accepts every failure that can be
    /// listed. [`KnownSummary::updated`](crate::KnownSummary::updated) is then the new list.
    pub fn tally_updating_known(&self, options: CheckOptions, known: KnownFailures) -> Tally {
        self.tally_with_ledger(options, Ledger::new(known.into(), true))
    }

    fn tally_with_ledger(&self, options: CheckOptions, ledger: Ledger) -> Tally {
        let mut tally = self.tally(options);
        (tally.agentless.known, tally.counts.known) = (Some(ledger.next_batch()), Some(ledger));
        tally
    }
}

impl Tally {
    /// Checks one run and counts it.
    pub fn add(&mut self, run: &Run) {
        let mut checker = self.checkers.pop().unwrap_or_else(|| self.spec.checker());
        let (found, name) =
            (LocatedRun::built(run.clone()), format!("<run {}>", self.counts.runs + 1));
        let mut counts = self.counts.next_batch();
        checker.check(run);
        counts.add(&checker, &found, &name, &self.options);
        counts.blind_spots.unread.add(&found, &name);
        self.counts.merge(counts);
        self.checkers.push(checker);
    }

    /// Counts lines or runs that the caller could not read.
    pub fn add_skipped(&mut self, count: usize) {
        self.counts.skipped += count;
    }

    /// Checks every run in `traces` and counts it.
    ///
    /// # Errors
    ///
    /// If a trace cannot be read. None of the runs is then counted.
    pub fn read(&mut self, traces: Traces) -> Result<(), Error> {
        self.read_logging(traces, None)
    }

    pub(crate) fn read_logging(
        &mut self,
        mut traces: Traces,
        log: Option<Log>,
    ) -> Result<(), Error> {
        let (line, out) = log.unzip();
        let counting = Counting {
            idle: Mutex::new(&mut self.checkers),
            spec: &self.spec,
            options: &self.options,
            line,
            total: Mutex::new((self.counts.next_batch(), out)),
        };
        let mut scanned = traces.scan(&counting)?;
        let (counts, _) = counting.total.into_inner().unwrap_or_else(PoisonError::into_inner);
        (if scanned.has_no_agent { &mut self.agentless } else { &mut self.counts }).merge(counts);
        self.checkers.append(&mut scanned.workers);
        self.counts.skipped += scanned.skipped;
        self.counts.set_aside += scanned.set_aside;
        self.counts.selection.merge(scanned.selection);
        self.counts.blind_spots.unread.merge(scanned.unread);
        Ok(())
    }

    /// Adds the counts of runs that come after this tally's.
    ///
    /// # Errors
    ///
    /// If they are of another spec, or have other options.
    pub fn merge(&mut self, later: Self) -> Result<(), Error> {
        self.merge_parts((
            later.fingerprint(),
            later.whole_coverage(),
            later.counts,
            later.agentless,
        ))
    }

    /// The counts as text, for [`merge_saved`](Self::merge_saved) in another process of the same
    /// release. It is not a format for keeping.
    pub fn save(&self) -> String {
        let parts = (self.fingerprint(), self.whole_coverage(), &self.counts, &self.agentless);
        serde_json::to_string(&parts).unwrap_or_default()
    }

    /// Like [`merge`](Self::merge), for what [`save`](Self::save) gave.
    ///
    /// # Errors
    ///
    /// As for [`merge`](Self::merge), and if another release saved them.
    pub fn merge_saved(&mut self, saved: &str) -> Result<(), Error> {
        self.merge_parts(serde_json::from_str(saved).map_err(|_| Error::ForeignCounts)?)
    }

    fn merge_parts(&mut self, parts: (u64, Coverage, Counts, Counts)) -> Result<(), Error> {
        let (fingerprint, coverage, counts, agentless) = parts;
        if fingerprint != self.fingerprint() {
            return Err(Error::ForeignCounts);
        }
        self.counts.merge(counts);
        self.agentless.merge(agentless);
        self.coverage.merge(&coverage);
        Ok(())
    }

    fn fingerprint(&self) -> u64 {
        let texts = Vec::from_iter(self.spec.program.sources.files().map(|(_, file)| &file.text));
        let identity = (env!("CARGO_PKG_VERSION"), texts, format!("{:?}", self.options));
        let known = self.counts.known.as_ref().map(Ledger::identity);
        foldhash::quality::FixedState::default().hash_one((identity, known))
    }

    fn whole_coverage(&self) -> Coverage {
        let mut coverage = self.coverage.clone();
        self.checkers.iter().for_each(|checker| coverage.merge(checker.coverage()));
        coverage
    }

    /// Works out the rates, and whether each rule meets its threshold.
    ///
    /// # Errors
    ///
    /// If no run was counted: that is never a pass. Also if there are too many groups.
    pub fn finish(mut self) -> Result<Summary, Error> {
        let coverage = self.whole_coverage();
        match (self.counts.runs, self.agentless.runs) {
            (0, 0) => return Err(self.counts.selection.no_runs()),
            (0, _) => self.counts.merge(self.agentless),
            (_, traces) => self.counts.set_aside += traces,
        }
        within_limit(&self.counts, &self.options)?;
        let ledger = self.counts.known.take();
        let summary = Summary::new(self.counts, &self.spec.program, &coverage, &self.options);
        Ok(ledger.into_iter().fold(summary, |summary, ledger| ledger.settle(summary)))
    }
}

fn within_limit(counts: &Counts, options: &CheckOptions) -> Result<(), Error> {
    let by = options.by.as_ref().filter(|_| counts.groups.is_past_limit);
    by.map_or(Ok(()), |by| Err(Error::TooManyGroups(by.to_string())))
}

struct Counting<'c, 'l> {
    idle: Mutex<&'c mut Vec<Checker>>,
    spec: &'c Spec,
    options: &'c CheckOptions,
    line: Option<Line>,
    total: Mutex<(Counts, Option<&'l mut (dyn Write + Send)>)>,
}

impl Consumer for Counting<'_, '_> {
    type Worker = Checker;
    type Batch = (Counts, String);

    fn worker(&self) -> Checker {
        lock(&self.idle).pop().unwrap_or_else(|| self.spec.checker())
    }

    fn batch(&self) -> Self::Batch {
        (lock(&self.total).0.next_batch(), String::new())
    }

    fn add(
        &self,
        checker: &mut Checker,
        batch: &mut Self::Batch,
        found: &LocatedRun,
        file: &str,
    ) -> Result<(), ReadError> {
        checker.check_found(found)?;
        batch.0.add(checker, found, file, self.options);
        batch.1.extend(self.line.map(|line| line(checker, &found.run, file, self.options.redact)));
        Ok(())
    }

    fn redacts(&self) -> bool {
        self.options.redact
    }

    fn take(&self, (counts, lines): Self::Batch) -> Result<bool, Error> {
        let (total, log) = &mut *lock(&self.total);
        total.merge(counts);
        within_limit(total, self.options)?;
        let failed = |source| Error::Io { action: "write the verdicts", path: None, source };
        log.iter_mut().try_for_each(|log| log.write_all(lines.as_bytes())).map_err(failed)?;
        Ok(true)
    }
}
