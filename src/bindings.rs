//! What the Python package needs beyond the public API. It is no part of that API.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::check::{Checker, Coverage, Witness};
use crate::cli::diff::{Collector, compare, warnings_about_runs};
use crate::cli::inputs::Input;
use crate::cli::pipeline::lock;
use crate::cli::scan::{self, Consumer, Reading};
use crate::cli::{Error, spec_file};
use crate::diff::Repeats;
use crate::report::{self, style::plain};
use crate::run::Run;
use crate::spec::Spec;
use crate::summary::{Detail, Gate, Summary, Tally};
use crate::trace::{Chunks, Found, ReadOptions, RunBy, Serial, Warnings};

const NO_RUN: &str = "no run could be read, so there is nothing to check";

/// A summary or a diff.
pub struct Report {
    pub json: String,
    pub text: String,
    pub warnings: Vec<String>,
}

/// Where runs come from.
pub enum Traces {
    Files(Vec<PathBuf>),
    /// Each is read as a file of its own.
    Texts(Vec<Arc<[u8]>>),
}

/// How they are read.
#[derive(Clone, Copy)]
pub struct Manner<'m> {
    pub skip_bad: bool,
    pub attempts: bool,
    pub by_conversation: bool,
    /// Asked now and then, from any thread. After a yes, the result is of no use.
    pub is_interrupted: &'m (dyn Fn() -> bool + Sync),
}

pub fn read_spec(path: &Path) -> Result<String, String> {
    spec_file::read(path).map_err(|error| match error {
        // The hints are about the command line.
        Error::Other { message, .. } => message,
        Error::Spec(error) => error.to_string(),
    })
}

/// A coding agent's log followed by its sub-agents' files, if it has any.
pub fn with_sub_agents(path: &Path) -> Result<Option<Vec<u8>>, String> {
    crate::cli::joining::whole_text(path)
}

/// Each rule's `in N% of runs`.
pub fn thresholds(spec: &Spec) -> Vec<Option<f64>> {
    spec.program.rules.iter().map(|rule| rule.threshold).collect()
}

pub fn native(run: &Run) -> String {
    report::native::line(run)
}

pub fn gist(witness: &Witness) -> &str {
    &witness.gist
}

pub fn printable(text: &str) -> String {
    crate::text::printable(text).into_owned()
}

/// `trajc check`
pub fn check(
    spec: &Spec,
    traces: &Traces,
    manner: Manner,
    threshold: f64,
    each_case: bool,
) -> Result<Report, String> {
    let total = Total::new(spec, each_case);
    let counting = Counting { spec, tally: Mutex::new(total.tally) };
    let read = read(traces, manner, &counting)?;
    let tally = counting.tally.into_inner().unwrap_or_else(PoisonError::into_inner);
    let mut total = Total { tally, notices: read.notices, ..total };
    total.tally.skipped = read.skipped;
    total.tally.blind_spots.unread = read.unread;
    read.workers.iter().for_each(|checker| total.coverage.merge(checker.coverage()));
    total.finish(threshold, each_case)
}

/// `trajc diff`
pub fn diff(
    sides: [&Traces; 2],
    spec: Option<&Spec>,
    manner: Manner,
    repeats: &str,
) -> Result<Report, String> {
    let repeats = <Repeats as clap::ValueEnum>::from_str(repeats, false)?;
    let mut warnings = Vec::new();
    let mut collect = |traces, name: &str, examples| {
        let collector = Collector::new(spec, examples, repeats);
        let read = read(traces, manner, &collector).map_err(|cause| format!("{name}: {cause}"))?;
        warnings.extend(read.notices);
        let checkers: Vec<Checker> = read.workers.into_iter().flatten().collect();
        Ok::<_, String>((collector.finish(name.to_owned(), read.skipped, &read.unread), checkers))
    };
    let (mut baseline, _) = collect(sides[0], "baseline", None)?;
    let (mut candidate, checkers) = collect(sides[1], "candidate", Some(false))?;
    let unseen = Checker::warnings(&checkers, &candidate.unjudged);
    let diff = compare(&mut baseline, &mut candidate, spec, &unseen).map_err(describe)?;
    warnings.extend(unseen.iter().map(ToString::to_string));
    warnings.extend(warnings_about_runs(&diff).map(in_python_terms));
    let text = plain(&report::diff::render(&diff)).to_string();
    Ok(Report { json: report::json::diff(&diff), text, warnings })
}

/// Counts some runs in one process, for a [`Total`] in another.
pub struct Part {
    /// For the runs, and for the traces that are runs only if no part has any others.
    counts: [(Tally, Checker); 2],
}

impl Part {
    pub fn new(spec: &Spec, each_case: bool) -> Self {
        Self { counts: [(); 2].map(|()| (empty_tally(spec, each_case), spec.checker())) }
    }

    /// Counts the runs in `text`. What cannot be read counts as skipped.
    pub fn add(&mut self, text: &[u8], name: &str) {
        let options = ReadOptions::default();
        let mut serial = Serial::new(Chunks::open(crate::trace::plain(text), options), options);
        while serial.read_next(&mut |found| match found {
            Ok(found) => {
                let (tally, checker) = &mut self.counts[usize::from(found.run.has_no_agent)];
                checker.check(&found.run);
                tally.add(checker, &found, name);
                tally.blind_spots.unread.add(&found, name);
            }
            Err(_) => self.counts[0].0.skipped += 1,
        }) {}
        self.counts[0].0.set_aside += serial.set_aside;
    }

    pub fn save(&self) -> Result<String, String> {
        let counts = self.counts.each_ref().map(|(tally, checker)| (tally, checker.coverage()));
        serde_json::to_string(&counts).map_err(|error| format!("cannot save the counts: {error}"))
    }
}

/// The sum of some [`Part`]s of one spec.
pub struct Total {
    spec: Spec,
    tally: Tally,
    coverage: Coverage,
    /// The same for the traces with no agent.
    aside: (Tally, Coverage),
    notices: Vec<String>,
}

impl Total {
    pub fn new(spec: &Spec, each_case: bool) -> Self {
        let empty = || (empty_tally(spec, each_case), Coverage::new(&spec.program));
        let (tally, coverage) = empty();
        Self { spec: spec.clone(), tally, coverage, aside: empty(), notices: Vec::new() }
    }

    /// Adds what [`Part::save`] gave for the runs that come next.
    pub fn merge(&mut self, saved: &str) -> Result<(), String> {
        let [(tally, coverage), aside]: [(Tally, Coverage); 2] = serde_json::from_str(saved)
            .map_err(|error| format!("cannot read the saved counts: {error}"))?;
        self.tally.skipped += tally.skipped;
        self.tally.set_aside += tally.set_aside;
        self.tally.merge(tally);
        self.coverage.merge(&coverage);
        self.aside.0.merge(aside.0);
        self.aside.1.merge(&aside.1);
        Ok(())
    }

    pub fn finish(mut self, threshold: f64, each_case: bool) -> Result<Report, String> {
        if self.tally.runs == 0 {
            self.aside.0.skipped = self.tally.skipped;
            (self.tally, self.coverage) = self.aside;
        } else {
            self.tally.set_aside += self.aside.0.runs;
        }
        if self.tally.runs == 0 {
            return Err(NO_RUN.to_owned());
        }
        let (program, mut warnings) = (&self.spec.program, self.notices);
        let unseen = self.coverage.warnings(program, &self.tally.unjudged);
        let summary = Summary::new(self.tally, program, &unseen, Gate { threshold, each_case });
        warnings.extend(unseen.iter().map(ToString::to_string));
        warnings.extend(summary.warnings_about_runs().map(printable));
        let text = plain(&report::text::render(&summary)).to_string();
        Ok(Report { json: report::json::pretty(&summary), text, warnings })
    }
}

fn empty_tally(spec: &Spec, every_case: bool) -> Tally {
    Tally::new(spec.rules().len(), Detail { examples: 1, every_case, redact: false })
}

struct Counting<'c> {
    spec: &'c Spec,
    tally: Mutex<Tally>,
}

impl Consumer for Counting<'_> {
    type Worker = Checker;
    type Batch = Tally;

    fn worker(&self) -> Checker {
        self.spec.checker()
    }

    fn batch(&self) -> Tally {
        lock(&self.tally).sequel()
    }

    fn add(&self, checker: &mut Checker, tally: &mut Tally, found: &Found, file: &str) {
        checker.check(&found.run);
        tally.add(checker, found, file);
    }

    fn take(&self, tally: Tally) -> Result<bool, Error> {
        lock(&self.tally).merge(tally);
        Ok(true)
    }

    fn set_aside(&self, traces: u64) {
        lock(&self.tally).set_aside = traces;
    }
}

/// A consumer inside another program: it keeps its warnings, and can be interrupted.
struct Hosted<'h, C> {
    inner: &'h C,
    manner: Manner<'h>,
    notices: Mutex<Vec<String>>,
}

impl<C: Consumer> Consumer for Hosted<'_, C> {
    type Worker = C::Worker;
    type Batch = C::Batch;
    const GRADES_SUFFICE: bool = C::GRADES_SUFFICE;

    fn worker(&self) -> C::Worker {
        self.inner.worker()
    }

    fn batch(&self) -> C::Batch {
        self.inner.batch()
    }

    fn add(&self, worker: &mut C::Worker, batch: &mut C::Batch, found: &Found, file: &str) {
        self.inner.add(worker, batch, found, file);
    }

    fn take(&self, batch: C::Batch) -> Result<bool, Error> {
        Ok(self.inner.take(batch)? && !(self.manner.is_interrupted)())
    }

    fn set_aside(&self, traces: u64) {
        self.inner.set_aside(traces);
    }

    fn prints(&self) -> bool {
        true
    }

    fn warn(&self, message: &str) {
        lock(&self.notices).push(printable(message));
    }
}

struct Read<W> {
    workers: Vec<W>,
    skipped: usize,
    unread: Warnings,
    notices: Vec<String>,
}

fn read<C: Consumer>(
    traces: &Traces,
    manner: Manner,
    consumer: &C,
) -> Result<Read<C::Worker>, String> {
    let hosted = Hosted { inner: consumer, manner, notices: Mutex::default() };
    let run_by = if manner.by_conversation { RunBy::Conversation } else { RunBy::Trace };
    let Manner { skip_bad, attempts, .. } = manner;
    let reading = Reading { skip_bad, attempts, run_by, ..Reading::default() };
    let scanned = match traces {
        Traces::Files(paths) => scan::scan(paths, reading, &hosted),
        Traces::Texts(texts) => {
            let input = |(index, text)| Input::in_memory(format!("runs[{index}]"), text);
            let inputs = Vec::from_iter(texts.iter().cloned().enumerate().map(input));
            scan::scan_inputs(inputs, Vec::new(), reading, &hosted)
        }
    };
    let scanned = scanned.map_err(describe)?;
    let notices = hosted.notices.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok(Read { workers: scanned.workers, skipped: scanned.skipped, unread: scanned.unread, notices })
}

fn describe(error: Error) -> String {
    in_python_terms(&error.to_string())
}

fn in_python_terms(advice: &str) -> String {
    advice
        .replace("`--skip-bad`", "`skip_bad=True`")
        .replace("`--spec`", "a spec")
        .replace("`--repeats trials`", "`repeats=\"trials\"`")
}
