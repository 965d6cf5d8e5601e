//! `trajc compare`

use std::path::PathBuf;

use trajc::Relation;

use super::{Error, Exit, TextOrJson, reading, show_command, spec_file, terminal};

/// Say whether an edit to a spec changed what it allows.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The spec before the edit
    old: PathBuf,
    /// The spec after it
    new: PathBuf,
    /// Also list the runs in these whose verdict changes
    #[arg(value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    reading: reading::Flags,
}

const EXAMPLES: &str = "Examples:\n  trajc compare <(git show main:rules.traj) rules.traj\n  \
    trajc compare old.traj new.traj logs/";

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let (old, new) = (spec_file::load(&arguments.old)?, spec_file::load(&arguments.new)?);
    let flags = arguments.reading.words();
    // A reading flag with no trace is a mistake, which reading reports.
    let is_equivalent = if arguments.traces.is_empty() && flags == Some(Vec::new()) {
        let comparison = old.compare(&new);
        match arguments.format {
            TextOrJson::Text => terminal::print(&comparison.render(true))?,
            TextOrJson::Json => terminal::print_data(&comparison.to_json())?,
        };
        comparison.relation() == Relation::Equivalent
    } else {
        let show = |spec| show_command::new(&arguments.traces, Some(spec), &[], flags.clone());
        let filters = arguments.reading.filters(Some(&new))?;
        let traces = arguments.reading.filtered(&filters, &arguments.traces, false)?;
        let compared = (old.compare_on(&new, traces)?)
            .with_show_commands(show(&arguments.old), show(&arguments.new));
        terminal::warnings(compared.warnings());
        match arguments.format {
            TextOrJson::Text => terminal::print(&compared.render(true))?,
            TextOrJson::Json => terminal::print_data(&compared.to_json())?,
        };
        compared.is_equivalent()
    };
    // What is not known to be equivalent must not pass a review as if it were.
    Ok(if is_equivalent { Exit::Success } else { Exit::Failed })
}
