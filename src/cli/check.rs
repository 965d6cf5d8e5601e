//! `trajc check`

use std::path::PathBuf;
use std::sync::Mutex;

use super::pipeline::lock;
use super::scan::{self, Consumer};
use super::{Error, Exit, spec_file, terminal};
use crate::check::Checker;
use crate::report;
use crate::spec::Spec;
use crate::summary::{Gate, Summary, Tally};
use crate::trace::Found;

/// Check runs against a spec.
#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES)]
pub struct Arguments {
    /// The spec (unless -e is given), then the traces: files, folders, or `-` for standard input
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
    #[command(flatten)]
    reading: scan::Options,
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

struct Check<'c> {
    spec: &'c Spec,
    format: Output,
    total: Mutex<Tally>,
}

impl Consumer for Check<'_> {
    type Worker = Checker;
    type Batch = (Tally, String);

    fn worker(&self) -> Checker {
        self.spec.checker()
    }

    fn batch(&self) -> Self::Batch {
        (Tally::with_appetite(lock(&self.total).appetite()), String::new())
    }

    fn add(
        &self,
        checker: &mut Checker,
        (tally, lines): &mut Self::Batch,
        found: &Found,
        file: &str,
    ) {
        checker.check(&found.run);
        tally.add(checker, found, file);
        if self.prints() {
            *lines += &report::json::run_line(checker, &found.run, file);
        }
    }

    /// Goes on when nobody is reading any more, so that the exit status is still true.
    fn take(&self, (tally, lines): Self::Batch) -> Result<bool, Error> {
        lock(&self.total).merge(tally);
        terminal::print_data(&lines).map(|_| true)
    }

    fn prints(&self) -> bool {
        self.format == Output::Jsonl
    }
}

pub fn run(mut arguments: Arguments) -> Result<Exit, Error> {
    let spec = spec_file::take(&arguments.rules, &mut arguments.paths)?;
    let check = Check {
        spec: &spec,
        format: arguments.format,
        total: Mutex::new(Tally::new(spec.program.rules.len(), 1)),
    };
    let scanned = scan::scan(&arguments.paths, arguments.reading, &check)?;
    let mut tally = check.total.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner);
    tally.skipped = scanned.skipped;

    let mut coverage = spec.checker().coverage().clone();
    scanned.workers.iter().for_each(|checker| coverage.merge(checker.coverage()));
    terminal::diagnose(&coverage.warnings(&spec.program));
    tally.blind_spots.warnings().iter().for_each(|warning| terminal::warn(warning));
    let summary = Summary::new(tally, &spec.program, Gate { threshold: arguments.threshold });
    match arguments.format {
        Output::Text => terminal::print(&report::text::render(&summary))?,
        Output::Json => terminal::print_data(&report::json::pretty(&summary))?,
        Output::Jsonl => true,
    };
    Ok(if summary.passed { Exit::Success } else { Exit::Failed })
}
