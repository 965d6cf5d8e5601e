//! `trajc infer`

use std::path::PathBuf;

use super::{Error, Exit, reading, terminal};

/// Write a first spec from the runs that went well.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files, folders, or `-` for standard input
    #[arg(value_name = "TRACE", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: reading::Flags,
}

const EXAMPLES: &str =
    "Example:\n  trajc infer logs/ > agent.traj\n  trajc check agent.traj new-runs.jsonl";

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    terminal::print_data(&arguments.reading.traces(&arguments.paths, false)?.infer()?)?;
    Ok(Exit::Success)
}
