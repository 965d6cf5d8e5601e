//! `trajc guard`

mod hook;
mod hook_command;
mod meta;
mod proxy;
mod spec_copy;

use std::ffi::OsStr;

pub use self::hook::misused as misused_hook;
use super::{Error, Exit};

/// Stop a call that breaks a rule, before it runs.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "Examples:\n  trajc guard hook agent.traj --print-settings\n  \
                        trajc guard mcp agent.traj -- python server.py";

#[derive(clap::Subcommand)]
enum Command {
    Hook(hook::Arguments),
    Mcp(proxy::Arguments),
}

/// `program` is the name that this command was started by.
pub fn run(arguments: Arguments, program: &OsStr) -> Result<Exit, Error> {
    match arguments.command {
        Command::Hook(arguments) => hook::run(arguments, program),
        Command::Mcp(arguments) => proxy::run(&arguments),
    }
}
