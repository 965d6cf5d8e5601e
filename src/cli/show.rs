//! `trajc show`

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use trajc::{Layout, RunQuery, SelectedRun, Spec, Traces};

use super::{Error, Exit, reading, show_command, spec_file, terminal};

/// Show what was read from traces: an overview, the failing runs, or a whole run.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files, folders, or `-` for standard input
    #[arg(value_name = "TRACE", required_unless_present = "failing")]
    paths: Vec<PathBuf>,
    /// Mark where each run breaks these rules
    #[arg(long)]
    spec: Option<PathBuf>,
    /// Rules in place of --spec
    #[arg(short = 'e', long = "rules", value_name = "RULES", conflicts_with = "spec")]
    rules: Vec<String>,
    /// Only the runs that fail this rule, or any rule
    #[arg(long, value_name = "RULE")]
    failing: Option<Option<OsString>>,
    /// Only the runs with this case id, or at this FILE:LINE or FILE:LINE:COLUMN
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    case: Option<String>,
    /// Only the runs with this trial number
    #[arg(long, value_name = "N")]
    trial: Option<u64>,
    /// How much of each run to show [default: list for --failing without --case, else run]
    #[arg(long, value_enum, conflicts_with = "format")]
    view: Option<View>,
    /// Cut no message, argument or result
    #[arg(long)]
    full: bool,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Output,
    #[command(flatten)]
    reading: reading::Flags,
}

const EXAMPLES: &str = "Examples:\n  trajc show logs/\n  \
    trajc show logs/ --spec refund.traj --failing\n  \
    trajc show logs/ --spec refund.traj --case refund_07 --trial 2\n  \
    trajc show spans.json --format jsonl > native.jsonl";

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Output {
    /// An overview, or the runs that are picked
    #[default]
    Text,
    /// Each run in the native format
    Jsonl,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum View {
    /// A line for each failure
    List,
    /// The witnesses and their related events
    Witness,
    /// Every message, argument and result
    Run,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let has_spec = arguments.spec.is_some() || !arguments.rules.is_empty();
    let compile = || spec_file::compile(&arguments.rules, arguments.spec.as_ref()).spec();
    let spec = has_spec.then(compile).transpose()?;
    let (query, paths) = arguments.query(spec.as_ref())?;
    let layout = Layout::new().color(true).full(arguments.full);
    let layout = terminal::width().map_or(layout, |columns| layout.width(columns));
    let view = arguments.view();
    let is_native = arguments.format == Output::Jsonl;
    let prints = is_native || matches!(view, Some(View::Witness | View::Run));
    let filters = arguments.reading.filters(spec.as_ref())?;
    let traces = arguments.reading.filtered(&filters, &paths, prints)?;
    match view {
        _ if is_native => print(traces, &query, |it| it.run().to_json(), terminal::print_data)?,
        Some(View::Witness) => {
            print(traces, &query, |run| run.render_witnesses(layout), terminal::print)?;
        }
        Some(View::Run) => {
            print(traces, &query, |run| run.render(layout), terminal::print)?;
        }
        Some(View::List) => {
            let (spec, flags) = (arguments.spec.as_ref(), arguments.reading.words());
            let show = show_command::new(&paths, spec, &arguments.rules, flags);
            terminal::print(&traces.failures(&query)?.with_show_command(show).render(layout))?;
        }
        None => {
            let inventory = traces.inventory()?;
            terminal::warnings(&inventory.warnings());
            terminal::print(&inventory.render(true))?;
            if has_spec {
                terminal::note("no rule was checked: add `--failing` or `--case`");
            }
        }
    }
    Ok(Exit::Success)
}

impl Arguments {
    /// `None` is the overview.
    fn view(&self) -> Option<View> {
        self.view.or(match (&self.failing, &self.case, self.trial) {
            (None, None, None) => None,
            (Some(_), None, _) => Some(View::List),
            _ => Some(View::Run),
        })
    }

    /// The runs to show, and the traces that they are in.
    fn query(&self, spec: Option<&Spec>) -> Result<(RunQuery, Vec<PathBuf>), Error> {
        let mut query = self.case.iter().fold(RunQuery::new(), |it, name| it.named(name));
        query = self.trial.into_iter().fold(query, RunQuery::trial);
        let mut paths = self.paths.clone();
        if self.failing.is_none() && matches!(self.view, None | Some(View::Run)) {
            return Ok((spec.into_iter().fold(query, RunQuery::spec), paths));
        }
        let spec = spec.ok_or_else(|| {
            let hint = "name one with `--spec`, or give the rules with `-e`";
            Error::hinted("failures are those of a spec, and none was given", hint)
        })?;
        // The word after `--failing` may be the trace. A rule has first claim, if a trace is left.
        if let Some(Some(word)) = &self.failing {
            let is_trace = word == "-" || Path::new(word).exists();
            match query.clone().failing(spec, Some(&word.to_string_lossy())) {
                Ok(query) if !(is_trace && paths.is_empty()) => return Ok((query, paths)),
                Err(error) if !is_trace && !paths.is_empty() => return Err(error.into()),
                Err(error) if !is_trace => {
                    let message = format!("{error}, and there is no such trace");
                    return Err(Error::Other { message, hint: error.hint() });
                }
                _ => paths.insert(0, word.into()),
            }
        }
        Ok((query.failing(spec, None)?, paths))
    }
}

fn print(
    traces: Traces,
    query: &RunQuery,
    render: impl Fn(&SelectedRun) -> String + Sync,
    print: fn(&str) -> Result<bool, Error>,
) -> Result<(), Error> {
    let mut printed = Ok(true);
    let picked = traces.select(query, render, |text| {
        printed = print(&text);
        if matches!(printed, Ok(true)) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    if picked == 0 {
        terminal::note("none of these runs fails");
    }
    printed.map(drop)
}
