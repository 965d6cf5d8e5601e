//! `trajc test`

use std::path::PathBuf;

use super::{Error, Exit, TextOrJson, spec_file, terminal};

/// Run the `test` lines of specs.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The specs, unless -e is given
    #[arg(value_name = "SPEC", required_unless_present = "rules", conflicts_with = "rules")]
    specs: Vec<PathBuf>,
    /// Rules and tests in place of a spec file
    #[arg(short = 'e', long = "rules", value_name = "RULES")]
    rules: Vec<String>,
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
    if arguments.specs.is_empty() {
        return test(arguments, &[]);
    }
    let exits = arguments
        .specs
        .chunks(1)
        .map(|spec| test(arguments, spec).inspect_err(terminal::report).unwrap_or(Exit::Unable));
    Ok(exits.max_by_key(|exit| exit.code()).unwrap_or(Exit::Unable))
}

fn test(arguments: &Arguments, path: &[PathBuf]) -> Result<Exit, Error> {
    let spec = spec_file::compile(&arguments.rules, path.first()).spec()?;
    let report = spec.test().map_err(Error::Spec)?;
    terminal::warnings(&report.warnings);
    match arguments.format {
        TextOrJson::Text => terminal::print(&report.render(true))?,
        TextOrJson::Json => terminal::print_data(&report.to_json())?,
    };
    let doubts = [
        (spec.warnings().len() + report.warnings.len(), "warning"),
        (report.untested.len(), "untested rule"),
    ];
    match doubts.into_iter().find(|&(count, _)| arguments.strict && count > 0) {
        _ if !report.passed => Ok(Exit::Failed),
        Some((count, noun)) => {
            Err(Error::new(format!("{} under `--strict`", terminal::count(count, noun))))
        }
        None => Ok(Exit::Success),
    }
}
