//! `trajc show`

use std::ops::ControlFlow;
use std::path::PathBuf;

use trajc::{Run, Traces};

use super::{Error, Exit, reading, terminal};

/// Show what was read from traces: their format, tools and fields.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files, folders, or `-` for standard input
    #[arg(value_name = "TRACE", required = true)]
    paths: Vec<PathBuf>,
    /// List the events of the runs with this case id
    #[arg(long, value_name = "ID")]
    case: Option<String>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Output,
    #[command(flatten)]
    reading: reading::Flags,
}

const EXAMPLES: &str = "Examples:\n  trajc show logs/\n  trajc show runs.jsonl --case refund_07\n  \
    trajc show spans.json --format jsonl > native.jsonl";

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Output {
    /// An overview, or with --case a timeline
    #[default]
    Text,
    /// Each run in the native format
    Jsonl,
}

/// How many case ids are offered when none fits.
const NAMES_OFFERED: usize = 5;

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let lists_runs = arguments.case.is_some() || arguments.format == Output::Jsonl;
    let traces = arguments.reading.traces(&arguments.paths, lists_runs)?;
    if lists_runs {
        list_runs(traces, arguments)?;
    } else {
        let inventory = traces.inventory()?;
        terminal::warnings(&inventory.warnings());
        terminal::print(&inventory.render(true))?;
    }
    Ok(Exit::Success)
}

enum Listed {
    Text(String),
    OtherCase(String),
}

fn list_runs(traces: Traces, Arguments { case, format, .. }: &Arguments) -> Result<(), Error> {
    let list = |run: &Run, file: &str| match (case, format) {
        (Some(case), _) if *case != run.name(file) => Listed::OtherCase(run.name(file)),
        (_, Output::Text) => Listed::Text(run.render(file, true)),
        (_, Output::Jsonl) => Listed::Text(run.to_json()),
    };
    let print = if *format == Output::Text { terminal::print } else { terminal::print_data };
    let (mut printed, mut others) = (None, Vec::new());
    traces.for_each(list, |listed| {
        match listed {
            Listed::Text(text) => printed = Some(print(&text)),
            Listed::OtherCase(name) if others.len() < NAMES_OFFERED && !others.contains(&name) => {
                others.push(name);
            }
            Listed::OtherCase(_) => {}
        }
        match printed {
            None | Some(Ok(true)) => ControlFlow::Continue(()),
            Some(_) => ControlFlow::Break(()),
        }
    })?;
    printed.map(|outcome| outcome.map(drop)).unwrap_or_else(|| {
        let message = format!("no run has the case id `{}`", case.as_deref().unwrap_or_default());
        Err(Error::hinted(message, format!("the first are `{}`", others.join("`, `"))))
    })
}
