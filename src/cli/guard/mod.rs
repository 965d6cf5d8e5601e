//! `trajc guard`

mod claude;
mod gaps;
mod hook;
mod journal;
mod mcp;
mod proxy;
mod results;
mod session;

use std::ffi::OsStr;

pub use self::hook::misused as misused_hook;
use super::{Error, Exit};
use crate::guard::Objection;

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

/// What the agent reads in place of a denied call's result.
fn denial(objections: &[Objection]) -> String {
    told(crate::trace::DENIAL, objections)
}

fn told(heading: &str, objections: &[Objection]) -> String {
    objections.iter().fold(heading.to_owned(), |text, objection| format!("{text}\n{objection}"))
}
