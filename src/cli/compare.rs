//! `trajc compare`

use std::path::PathBuf;

use trajc::Relation;

use super::{Error, Exit, TextOrJson, spec_file, terminal};

/// Say whether an edit to a spec changed what it allows.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  trajc compare <(git show main:rules.traj) rules.traj")]
pub struct Arguments {
    /// The spec before the edit
    old: PathBuf,
    /// The spec after it
    new: PathBuf,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let (old, new) = (spec_file::load(&arguments.old)?, spec_file::load(&arguments.new)?);
    let comparison = old.compare(&new);
    match arguments.format {
        TextOrJson::Text => terminal::print(&comparison.render(true))?,
        TextOrJson::Json => terminal::print_data(&comparison.to_json())?,
    };
    // What is not known to be equivalent must not pass a review as if it were.
    Ok(if comparison.relation() == Relation::Equivalent { Exit::Success } else { Exit::Failed })
}
