//! `trajc test`

use trajc::Spec;

use super::spec_file::Sources;
use super::{Error, Exit, TextOrJson, terminal};

/// Run the `test` lines of specs.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    sources: Sources,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    /// Exit with 3 on a warning, or a rule with no failing test
    #[arg(long)]
    strict: bool,
}

const EXAMPLES: &str = "Examples:\n  trajc test specs/*.traj\n  \
    trajc test -e 'looked_up: lookup < refund; test looked_up fails refund, lookup at 1'";

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    arguments.sources.each(|spec| test(spec, arguments))
}

fn test(spec: &Spec, arguments: &Arguments) -> Result<Exit, Error> {
    let report = spec.test().map_err(Error::Spec)?;
    terminal::warnings(&report.warnings);
    match arguments.format {
        TextOrJson::Text => terminal::print(&report.render(true))?,
        TextOrJson::Json => terminal::print_data(&report.to_json())?,
    };
    let gaps = [
        (spec.warnings().len() + report.warnings.len(), "warning"),
        (report.untested.len(), "untested rule"),
    ];
    match gaps.into_iter().find(|&(count, _)| arguments.strict && count > 0) {
        _ if !report.passed => Ok(Exit::Failed),
        Some((count, noun)) => {
            Err(Error::new(format!("{} under `--strict`", terminal::count(count, noun))))
        }
        None => Ok(Exit::Success),
    }
}
