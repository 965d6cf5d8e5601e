//! `trajc check`

use std::path::PathBuf;

use super::checking::{self, Checking};
use super::{Error, Exit, reading, show_command, spec_file};

/// Check runs against a spec.
#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES)]
pub struct Arguments {
    /// The spec (unless -e is given), then the traces: files, folders, or `-` for standard input
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    checking: checking::Options,
    #[command(flatten)]
    reading: reading::Flags,
}

const USAGE: &str =
    "trajc check [OPTIONS] SPEC TRACE...\n       trajc check [OPTIONS] -e RULES TRACE...";
const EXAMPLES: &str = "Examples:\n  trajc check refund.traj runs.jsonl\n  \
    trajc check refund.traj logs/ -o junit=report.xml -o html=report.html\n  \
    trajc check refund.traj logs/ --where 'called refund' --by meta.model\n  \
    agent | trajc check -e 'lookup < refund' --threshold 0.9 -";

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let (rules, paths) = (&arguments.checking.rules, &arguments.paths);
    let compiled = spec_file::compile(rules, paths.first());
    let outputs = arguments
        .checking
        .outputs(&[&paths[..], &compiled.files, arguments.reading.cases.as_slice()].concat())?;
    let (spec, traces) = (compiled.spec()?, &paths[usize::from(rules.is_empty())..]);
    let mut checking = Checking::new(&spec, &arguments.checking, outputs)?;
    let filters = arguments.reading.filters(Some(&spec))?;
    checking.read(arguments.reading.filtered(&filters, traces, checking.prints())?)?;
    checking.finish(show_command::new(traces, paths.first(), rules, arguments.reading.words()))
}
