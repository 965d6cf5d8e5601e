//! `trajc completions`

use super::{Error, Exit, terminal};

/// Print a script that makes a shell complete trajc's commands and flags.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The shell that will read the script
    shell: clap_complete::Shell,
}

const EXAMPLES: &str = "Examples:
  source <(trajc completions bash)
  trajc completions fish > ~/.config/fish/completions/trajc.fish";

pub fn run(arguments: &Arguments, mut command: clap::Command) -> Result<Exit, Error> {
    // The generator panics if its output is closed, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "trajc", &mut script);
    terminal::print_data(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Success)
}
