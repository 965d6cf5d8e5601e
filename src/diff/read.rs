//! From two sets of traces to their diff.

use std::sync::{Arc, Mutex, PoisonError};

use super::examples::Examples;
use super::gate::Measure;
use super::kept::{Encoded, Stored};
use super::side::{Paths, Repeats, Side, Trial};
use super::{Diff, crashes, left_out};
use crate::check::{Checker, Coverage, Unjudged};
use crate::error::Error;
use crate::input::{Consumer, Traces, lock};
use crate::limits;
use crate::spec::Spec;
use crate::summary::{Example, Judged, KeptRuns, Models, run_name};
use crate::text::shorten;
use crate::trace::{LocatedRun, ReadError};
use crate::warning::Warning;

/// What counts as a regression. [`Diff`] has an example.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DiffOptions {
    spec: Option<Spec>,
    repeats: Repeats,
    redact: bool,
    detailed: bool,
    html_size: Option<usize>,
}

impl DiffOptions {
    /// Grades alone count.
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts it as a regression when a case newly breaks one of these rules.
    pub fn spec(self, spec: &Spec) -> Self {
        Self { spec: Some(spec.clone()), ..self }
    }

    /// Sets what to make of runs with the same case and trial.
    pub fn repeats(self, repeats: Repeats) -> Self {
        Self { repeats, ..self }
    }

    /// Keeps arguments, results and messages out of the diff.
    pub fn redact(self, redact: bool) -> Self {
        Self { redact, ..self }
    }

    /// Keeps what the HTML report shows: each run's failures, and as many whole runs as fit.
    pub fn detailed(self, detailed: bool) -> Self {
        Self { detailed, ..self }
    }

    /// Like [`CheckOptions::html_size`](crate::CheckOptions::html_size).
    pub fn html_size(self, bytes: usize) -> Self {
        Self { html_size: Some(bytes), ..self }
    }
}

/// Compares two sets of runs, case by case. [`Diff`] has an example.
///
/// # Errors
///
/// If a trace cannot be read, a run has no case id, or the sides share no case.
pub fn diff(baseline: Traces, candidate: Traces, options: &DiffOptions) -> Result<Diff, Error> {
    let mut shared = Shared::default();
    let (mut baseline, _) = read(baseline, Role::Baseline, options, &mut shared)?;
    let (mut candidate, checkers) = read(candidate, Role::Candidate, options, &mut shared)?;
    let Shared { paths, examples, stored, mut warnings, of_filters } = shared;
    drop(paths);
    crashes::assign(&mut baseline, &mut candidate);
    [&mut baseline, &mut candidate].into_iter().for_each(|side| side.cases.sort_unstable_keys());
    let rules = options.spec.as_ref().map_or(&[][..], |spec| &spec.program.rules);
    let mut diff = Diff::new(&baseline, &candidate, rules, examples)?;
    if diff.entries.is_empty() && left_out::had_shared_case([&baseline, &candidate]) {
        return Err(Error::NoSharedCaseLeft);
    } else if diff.entries.is_empty() {
        let first = |ids: &[Arc<str>]| shorten(ids.first().map_or("", |id| id), 60).into_owned();
        let (baseline, candidate) = (first(&diff.only_in_baseline), first(&diff.only_in_candidate));
        return Err(Error::NoSharedCase { baseline, candidate });
    }
    diff.warnings.extend(left_out::warning([&baseline, &candidate]));
    diff.warnings.append(&mut warnings);
    diff.spec.clone_from(&options.spec);
    if options.detailed {
        let size = options.html_size.unwrap_or(limits::HTML_BYTES);
        let kept = stored.keep(&diff, [&baseline, &candidate], size)?;
        diff.kept = Some(KeptRuns { redacted: options.redact, ..kept });
    }
    if let Some(Spec { program, .. }) = &options.spec {
        let mut coverage = Coverage::new(program);
        checkers.iter().for_each(|checker| coverage.merge(checker.coverage()));
        diff.warnings.extend(Warning::of_spec(program, &coverage, &candidate.unjudged));
        let runs =
            |rule| candidate.cases.values().map(move |it| it.score(Measure::Rule(rule)).runs);
        let untested =
            rules.iter().enumerate().filter(|&(rule, _)| runs(rule).all(|runs| runs == 0));
        let warning = |(_, rule)| Warning::never_triggered(rule, "run of the candidate", program);
        diff.warnings.extend(untested.map(warning));
    }
    Warning::add_new(&mut diff.warnings, of_filters);
    Ok(diff)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Baseline,
    /// Only its failures are put into words.
    Candidate,
}

/// What the reading of both sides adds to.
#[derive(Default)]
struct Shared {
    paths: Paths,
    examples: Examples,
    stored: Stored,
    warnings: Vec<Warning>,
    of_filters: Vec<Warning>,
}

fn read(
    mut traces: Traces,
    role: Role,
    options: &DiffOptions,
    shared: &mut Shared,
) -> Result<(Side, Vec<Checker>), Error> {
    let unnamed = if role == Role::Baseline { "baseline" } else { "candidate" };
    let name = traces.name().unwrap_or_else(|| unnamed.to_owned());
    let collector =
        Collector { options, role, kept: Mutex::new((Side::new(name, options.repeats), shared)) };
    let scanned = traces.scan(&collector).and_then(|scanned| scanned.with_runs());
    let scanned = scanned.map_err(|error| match (traces.given_name, error) {
        (None, error @ Error::AllLeftOut { .. }) => {
            Error::InSide { name: unnamed.to_owned(), error: Box::new(error) }
        }
        (_, error @ Error::Cancelled) | (None, error) => error,
        (Some(name), error) => Error::InSide { name, error: Box::new(error) },
    })?;
    let (mut side, shared) = collector.kept.into_inner().unwrap_or_else(PoisonError::into_inner);
    (side.skipped, side.set_aside) = (scanned.skipped, scanned.set_aside);
    shared.warnings.extend(side.models.warning(&format!("in the {unnamed}, ")));
    shared.warnings.extend(Warning::of_unread(&scanned.unread));
    shared.of_filters.extend(scanned.selection.warnings);
    Ok((side, scanned.workers.into_iter().flatten().collect()))
}

struct Collector<'c> {
    options: &'c DiffOptions,
    role: Role,
    kept: Mutex<(Side, &'c mut Shared)>,
}

#[derive(Default)]
struct Batch {
    runs: Vec<Result<Checked, Error>>,
    models: Models,
    /// The cases of the runs that a filter left out.
    left_out: Vec<Arc<str>>,
}

/// A run that is ready to be added to its side.
struct Checked {
    case: Arc<str>,
    trial: Trial,
    tools: Vec<String>,
    /// The rules that it breaks, each with its encoded example or with nothing.
    failures: Vec<(usize, Vec<u8>)>,
    denied: u32,
    unjudged: Unjudged,
    encoded: Option<Encoded>,
}

impl Consumer for Collector<'_> {
    type Worker = Option<Checker>;
    type Batch = Batch;
    const GRADES_SUFFICE: bool = true;

    fn worker(&self) -> Self::Worker {
        self.options.spec.as_ref().map(Spec::checker)
    }

    fn batch(&self) -> Self::Batch {
        Batch::default()
    }

    fn add(
        &self,
        checker: &mut Self::Worker,
        batch: &mut Self::Batch,
        found: &LocatedRun,
        file: &str,
    ) -> Result<(), ReadError> {
        let (run, redact) = (&found.run, self.options.redact);
        let (mut failures, mut unjudged) = (Vec::new(), Unjudged::default());
        let mut trial = Trial::new(run);
        if let Some(checker) = checker {
            checker.check_found(found)?;
            unjudged.add(checker, found, file, redact);
            let example = |rule| {
                let witness =
                    (self.role == Role::Candidate).then(|| checker.witness(rule, run))??;
                Some(Examples::encode(&Example::new(&witness, checker, found, file, redact)))
            };
            let rules = checker.program().rules.iter().zip(checker.outcomes()).enumerate();
            let left_out = rules.filter(|(_, (rule, it))| rule.of_triggered && !it.triggered);
            trial.untriggered = left_out.map(|(rule, _)| rule).collect();
            let failed = checker.outcomes().iter().enumerate().filter(|(_, it)| !it.passed);
            failures.extend(failed.map(|(rule, _)| (rule, example(rule).unwrap_or_default())));
        }
        let encode = || Encoded::new(&Judged::new(checker.as_ref(), found, file, redact));
        let case = run.case().ok_or_else(|| Error::NoCaseId(run_name(run, file)));
        batch.models.add(run);
        batch.runs.push(case.map(|case| Checked {
            case: case.into(),
            trial,
            tools: run.steps().map(|step| step.name().to_owned()).collect(),
            failures,
            denied: run.denied,
            unjudged,
            encoded: self.options.detailed.then(encode),
        }));
        Ok(())
    }

    fn leave_out(&self, batch: &mut Batch, found: &LocatedRun) {
        batch.left_out.push(found.run.case().unwrap_or_default().into());
    }

    fn redacts(&self) -> bool {
        self.options.redact
    }

    fn take(&self, batch: Self::Batch) -> Result<bool, Error> {
        let (side, shared) = &mut *lock(&self.kept);
        batch.left_out.into_iter().for_each(|case| *side.left_out.entry(case).or_default() += 1);
        side.models.merge(batch.models);
        for checked in batch.runs {
            let Checked { case, mut trial, tools, failures, denied, unjudged, encoded } = checked?;
            trial.stored = encoded.map_or(Ok(0), |run| shared.stored.add(&run))?;
            let kept = failures.iter().map(|(rule, example)| shared.examples.add(*rule, example));
            trial.failures = kept.collect::<Result<_, _>>()?;
            trial.tools = shared.paths.share(tools);
            side.denied += u64::from(denied);
            side.unjudged.merge(unjudged);
            side.add(case, trial);
        }
        Ok(true)
    }
}
