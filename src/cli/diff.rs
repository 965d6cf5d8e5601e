//! `trajc diff`

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::checking::Strictness;
use super::outputs::{Outputs, destination};
use super::pipeline::lock;
use super::scan::{self, Consumer};
use super::{Error, Exit, spec_file, terminal};
use crate::check::Checker;
use crate::diagnostic::Diagnostic;
use crate::diff::{Diff, Repeats, Side, Trial, assign_crashes};
use crate::report;
use crate::spec::Spec;
use crate::summary::{Example, Warning, run_name};
use crate::trace::{Found, Warnings};

/// Compare two sets of runs, case by case. A regression is exit status 2.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The runs from before the change: a file, a folder, or `-`
    baseline: PathBuf,
    /// The runs from after it
    candidate: PathBuf,
    /// Count it as a regression when a case newly breaks one of these rules
    #[arg(long)]
    spec: Option<PathBuf>,
    /// Rules in place of --spec
    #[arg(short = 'e', long = "rules", value_name = "RULES", conflicts_with = "spec")]
    rules: Vec<String>,
    /// What to make of runs with the same case and trial
    #[arg(long, value_enum, default_value_t, value_name = "HOW")]
    repeats: Repeats,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Report,
    /// Also write a report to a file; may be repeated
    #[arg(long, short, value_name = "FORMAT=FILE", value_parser = destination::<Report>)]
    output: Vec<(Report, PathBuf)>,
    /// The same as --output json=FILE
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Keep arguments, results and messages out of every report
    #[arg(long)]
    redact: bool,
    #[command(flatten)]
    strictness: Strictness,
    #[command(flatten)]
    reading: scan::Reading,
}

const EXAMPLES: &str = "Examples:\n  trajc diff main.jsonl branch.jsonl\n  \
    trajc diff main/ branch/ --spec refund.traj --json diff.json";

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Report {
    #[default]
    Text,
    Json,
    Markdown,
}

pub struct Collector<'c> {
    spec: Option<&'c Spec>,
    /// Whether failures are put into words, and if so whether redacted.
    examples: Option<bool>,
    side: Mutex<Side>,
}

impl<'c> Collector<'c> {
    pub fn new(spec: Option<&'c Spec>, examples: Option<bool>, repeats: Repeats) -> Self {
        Self { spec, examples, side: Mutex::new(Side { repeats, ..Side::default() }) }
    }

    pub fn finish(self, name: String, skipped: usize, unread: &Warnings) -> Side {
        let unread = unread.messages();
        Side {
            name,
            skipped,
            unread,
            ..self.side.into_inner().unwrap_or_else(PoisonError::into_inner)
        }
    }
}

impl Consumer for Collector<'_> {
    type Worker = Option<Checker>;
    /// A run with no case id is given by its place.
    type Batch = Vec<Result<Trial, String>>;
    const GRADES_SUFFICE: bool = true;

    fn worker(&self) -> Self::Worker {
        self.spec.map(Spec::checker)
    }

    fn batch(&self) -> Self::Batch {
        Vec::new()
    }

    fn add(&self, checker: &mut Self::Worker, batch: &mut Self::Batch, found: &Found, file: &str) {
        let mut trial = Trial::new(&found.run).ok_or_else(|| run_name(&found.run, file));
        if let (Ok(trial), Some(checker)) = (&mut trial, checker) {
            checker.check(&found.run);
            trial.unjudged.add(checker, found, file, self.examples != Some(false));
            let example = |rule| {
                let redact = self.examples?;
                Some(Arc::new(Example::new(
                    &checker.witness(rule, &found.run)?,
                    checker,
                    found,
                    file,
                    redact,
                )))
            };
            let failed =
                checker.outcomes().iter().enumerate().filter(|(_, outcome)| !outcome.passed);
            trial.failures = failed.map(|(rule, _)| (rule, example(rule))).collect();
        }
        batch.push(trial);
    }

    fn set_aside(&self, traces: u64) {
        lock(&self.side).set_aside = traces;
    }

    fn take(&self, batch: Self::Batch) -> Result<bool, Error> {
        let nameless = |place| {
            Error::hinted(
                format!("{place}: this run has no case id to match it by"),
                "give each run a `case_id`, `task_id` or `id`",
            )
        };
        let mut side = lock(&self.side);
        batch
            .into_iter()
            .try_for_each(|trial| trial.map(|trial| side.add(trial)).map_err(nameless))?;
        Ok(true)
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let inputs = [&arguments.baseline, &arguments.candidate].into_iter().chain(&arguments.spec);
    let (mut format, mut files) = (arguments.format, arguments.output.clone());
    match &arguments.json {
        Some(path) if path.as_os_str() == "-" => format = Report::Json,
        path => files.extend(path.clone().map(|path| (Report::Json, path))),
    }
    let outputs = Outputs::create(format, &files, &inputs.cloned().collect::<Vec<_>>())?;
    let has_spec = arguments.spec.is_some() || !arguments.rules.is_empty();
    let spec = has_spec
        .then(|| spec_file::split(&arguments.rules, arguments.spec.as_slice()))
        .transpose()?
        .map(|(spec, _)| spec);

    let read = |path: &PathBuf, examples| {
        let collector = Collector::new(spec.as_ref(), examples, arguments.repeats);
        let scanned = scan::scan(std::slice::from_ref(path), arguments.reading, &collector)?;
        let checkers: Vec<Checker> = scanned.workers.into_iter().flatten().collect();
        Ok::<_, Error>((
            collector.finish(path.display().to_string(), scanned.skipped, &scanned.unread),
            checkers,
        ))
    };
    let (mut baseline, _) = read(&arguments.baseline, None)?;
    let (mut candidate, checkers) = read(&arguments.candidate, Some(arguments.redact))?;
    let unseen = Checker::warnings(&checkers, &candidate.unjudged);
    terminal::diagnose(&unseen);

    let diff = compare(&mut baseline, &mut candidate, spec.as_ref(), &unseen)?;
    warnings_about_runs(&diff).for_each(terminal::warn);
    outputs.write(Report::Json, || report::json::diff(&diff))?;
    outputs.write(Report::Markdown, || report::markdown::diff(&diff))?;
    outputs.write(Report::Text, || report::diff::render(&diff))?;
    arguments.strictness.allow(diff.warnings.len())?;
    Ok(if diff.has_regressed() { Exit::Regression } else { Exit::Success })
}

/// Refuses sides that share no case. `unseen` is what the spec reads that the runs never had.
pub fn compare<'d>(
    baseline: &'d mut Side,
    candidate: &'d mut Side,
    spec: Option<&'d Spec>,
    unseen: &[Diagnostic],
) -> Result<Diff<'d>, Error> {
    assign_crashes(baseline, candidate);
    let unread = [&baseline.unread[..], &candidate.unread].concat();
    let mut diff = Diff::new(baseline, candidate, spec.map_or(&[], |spec| &spec.program.rules));
    if diff.entries.is_empty() {
        let first =
            |ids: &[&str]| crate::text::shorten(ids.first().unwrap_or(&""), 60).into_owned();
        let hint = format!(
            "the baseline has ids such as `{}`, and the candidate `{}`",
            first(&diff.only_in_baseline),
            first(&diff.only_in_candidate)
        );
        return Err(Error::hinted(
            "the two sides have no case in common, so there is nothing to compare",
            hint,
        ));
    }
    diff.warnings.extend(unread.into_iter().map(Warning::about_runs));
    let compiled = spec.map(Spec::warnings).unwrap_or_default();
    diff.warnings.extend(compiled.iter().chain(unseen).map(Warning::about_spec));
    Ok(diff)
}

/// The others point into the spec, and are drawn with its text.
pub fn warnings_about_runs<'d>(diff: &'d Diff) -> impl Iterator<Item = &'d str> {
    diff.warnings.iter().filter(|warning| warning.line.is_none()).map(|warning| &*warning.message)
}
