//! What the Python package needs beyond the public API. It is no part of that API.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::check::{Checker, Coverage, Witness};
use crate::cli::diff::{Collector, compare, warnings_about_runs};
use crate::cli::pipeline::lock;
use crate::cli::scan::{self, Consumer, Reading};
use crate::cli::{Error, spec_file};
use crate::diff::Repeats;
use crate::report::{self, style::plain};
use crate::run::Run;
use crate::spec::Spec;
use crate::summary::{Detail, Gate, Summary, Tally};
use crate::trace::{Chunks, Found, ReadError, ReadOptions, Warnings};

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
    Texts(Vec<Vec<u8>>),
}

/// How they are read.
#[derive(Clone, Copy)]
pub struct Manner<'m> {
    pub skip_bad: bool,
    pub attempts: bool,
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
    checker: Checker,
    tally: Tally,
}

impl Part {
    pub fn new(spec: &Spec, each_case: bool) -> Self {
        Self { checker: spec.checker(), tally: empty_tally(spec, each_case) }
    }

    /// Counts the runs in `text`. What cannot be read counts as skipped.
    pub fn add(&mut self, text: &[u8], name: &str) {
        each_run(text, ReadOptions::default(), &mut |found| match found {
            Ok(found) => {
                self.checker.check(&found.run);
                self.tally.add(&self.checker, &found, name);
                self.tally.blind_spots.unread.add(&found, name);
            }
            Err(_) => self.tally.skipped += 1,
        });
    }

    pub fn save(&self) -> Result<String, String> {
        serde_json::to_string(&(&self.tally, self.checker.coverage()))
            .map_err(|error| format!("cannot save the counts: {error}"))
    }
}

/// The sum of some [`Part`]s of one spec.
pub struct Total {
    spec: Spec,
    tally: Tally,
    coverage: Coverage,
    notices: Vec<String>,
}

impl Total {
    pub fn new(spec: &Spec, each_case: bool) -> Self {
        Self {
            spec: spec.clone(),
            tally: empty_tally(spec, each_case),
            coverage: Coverage::new(&spec.program),
            notices: Vec::new(),
        }
    }

    /// Adds what [`Part::save`] gave for the runs that come next.
    pub fn merge(&mut self, saved: &str) -> Result<(), String> {
        let (tally, coverage): (Tally, Coverage) = serde_json::from_str(saved)
            .map_err(|error| format!("cannot read the saved counts: {error}"))?;
        self.tally.skipped += tally.skipped;
        self.tally.merge(tally);
        self.coverage.merge(&coverage);
        Ok(())
    }

    pub fn finish(self, threshold: f64, each_case: bool) -> Result<Report, String> {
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
    let scanned = match traces {
        Traces::Files(paths) => {
            let reading = Reading {
                skip_bad: manner.skip_bad,
                attempts: manner.attempts,
                ..Reading::default()
            };
            scan::scan(paths, reading, &hosted).map_err(describe)?
        }
        Traces::Texts(texts) => scan_texts(texts, &hosted)?,
    };
    let notices = hosted.notices.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok(Read { workers: scanned.workers, skipped: scanned.skipped, unread: scanned.unread, notices })
}

fn scan_texts<C: Consumer>(
    texts: &[Vec<u8>],
    hosted: &Hosted<C>,
) -> Result<scan::Scanned<C::Worker>, String> {
    let (mut worker, mut runs, mut skipped) = (hosted.worker(), 0_u64, 0);
    let mut unread = Warnings::default();
    let options = ReadOptions {
        grades_suffice: C::GRADES_SUFFICE,
        attempts: hosted.manner.attempts,
        ..ReadOptions::default()
    };
    for (index, text) in texts.iter().enumerate() {
        let (name, mut batch, mut errors) = (format!("runs[{index}]"), hosted.batch(), Vec::new());
        each_run(text, options, &mut |found| match found {
            Ok(found) => {
                runs += 1;
                unread.add(&found, &name);
                hosted.add(&mut worker, &mut batch, &found, &name);
            }
            Err(error) => errors.push(error.in_file(&name)),
        });
        for error in errors {
            if !hosted.manner.skip_bad {
                return Err(error);
            }
            skipped += 1;
            if skipped <= scan::MOST_NAMED {
                hosted.warn(&format!("skipped {error}"));
            }
        }
        if !hosted.take(batch).map_err(describe)? {
            break;
        }
    }
    if runs == 0 {
        return Err(NO_RUN.to_owned());
    }
    Ok(scan::Scanned { workers: vec![worker], skipped, unread })
}

fn each_run(text: &[u8], options: ReadOptions, sink: &mut dyn FnMut(Result<Found, ReadError>)) {
    for chunk in Chunks::open(crate::trace::plain(text), options) {
        match chunk {
            Ok(chunk) => chunk.read(sink),
            Err(error) => sink(Err(error)),
        }
    }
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
