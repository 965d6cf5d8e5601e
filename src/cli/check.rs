//! `trajc check`

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Mutex;

use super::pipeline::{self, lock};
use super::{Error, Exit, inputs, spec_file, terminal};
use crate::check::Checker;
use crate::report;
use crate::summary::{Gate, Summary, Tally};
use crate::text::plural;

/// Check runs against a spec.
#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES)]
pub struct Arguments {
    /// The spec (unless -e is given), then the traces; `-` is standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Rules to check, in place of a spec file
    #[arg(short = 'e', long = "rules", value_name = "RULES")]
    rules: Vec<String>,
    /// The share of runs that must pass a rule with no `in N% of runs` of its own
    #[arg(long, default_value = "1", value_parser = share, value_name = "SHARE")]
    threshold: f64,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Output,
}

const USAGE: &str =
    "trajc check [OPTIONS] SPEC TRACE...\n       trajc check [OPTIONS] -e RULES TRACE...";
const EXAMPLES: &str = "Examples:\n  trajc check refund.traj runs.jsonl\n  \
    agent | trajc check -e 'lookup < refund' --threshold 0.9 -";

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Output {
    /// A report for people
    #[default]
    Text,
    /// The summary
    Json,
    /// A line for each run
    Jsonl,
}

fn share(text: &str) -> Result<f64, String> {
    let share = text
        .strip_suffix('%')
        .map_or_else(|| text.parse(), |percent| format!("{percent}e-2").parse());
    share
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or_else(|| "expected a share from 0 to 1, such as 0.9".to_owned())
}

pub fn run(mut arguments: Arguments) -> Result<Exit, Error> {
    let spec = spec_file::take(&arguments.rules, &mut arguments.paths)?;
    if arguments.paths.is_empty() {
        return Err(Error::hinted("no trace was given", "name a file, or `-` for standard input"));
    }
    let total = Mutex::new(Tally::new(spec.program.rules.len(), 1));
    let work = |checker: &mut Checker, (input, chunk): inputs::Piece| {
        let (mut tally, mut lines, mut error) =
            (Tally::with_appetite(lock(&total).appetite()), String::new(), None);
        match chunk {
            Ok(chunk) => chunk.read(&mut |found| match found {
                Ok(found) if error.is_none() => {
                    checker.check(&found.run);
                    tally.add(checker, &found, &input.name);
                    if arguments.format == Output::Jsonl {
                        lines += &report::json::run_line(checker, &found.run, &input.name);
                    }
                }
                found => error = error.take().or(found.err()),
            }),
            Err(failure) => error = Some(failure),
        }
        (tally, lines, error.map(|error| Error::new(error.in_file(&input.name))))
    };
    let mut failure = None;
    let checkers = pipeline::run(
        1,
        inputs::pieces(arguments.paths),
        || spec.checker(),
        work,
        |(tally, lines, error)| {
            lock(&total).merge(tally);
            failure = terminal::print_data(&lines).err().or(error);
            if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        },
    );
    failure.map_or(Ok(()), Err)?;

    let tally = std::mem::replace(&mut *lock(&total), Tally::new(0, 0));
    if tally.runs == 0 {
        return Err(Error::new("the input has no runs, so there is nothing to check"));
    }
    let mut coverage = spec.checker().coverage().clone();
    checkers.iter().for_each(|checker| coverage.merge(checker.coverage()));
    terminal::diagnose(&coverage.warnings(&spec.program));
    if let Some((place, runs)) = &tally.callless {
        terminal::warn(&format!(
            "{} with tool results but no calls, the first at {place}",
            plural(*runs, "run")
        ));
    }
    let summary = Summary::new(tally, &spec.program, Gate { threshold: arguments.threshold });
    if summary.steps.max == 0 {
        terminal::warn("no run has a step, so no rule about tools was put to the test");
    }
    match arguments.format {
        Output::Text => terminal::print(&report::text::render(&summary))?,
        Output::Json => drop(terminal::print_data(&report::json::pretty(&summary))?),
        Output::Jsonl => {}
    }
    Ok(if summary.passed { Exit::Success } else { Exit::Failed })
}
