//! The `trajc` command: all terminal and process work. It is no part of the library's API.

mod check;
mod checking;
mod child;
mod compare;
pub(crate) mod diff;
mod explain;
mod fmt;
mod infer;
mod inputs;
mod lint;
mod outputs;
pub(crate) mod pipeline;
mod progress;
mod run;
pub(crate) mod scan;
mod show;
pub(crate) mod spec_file;
mod terminal;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use crate::diagnostic::CompileError;

/// Check what AI agents do on the way to their answers.
#[derive(Parser)]
#[command(name = "trajc", bin_name = "trajc", version, after_help = EXAMPLE)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLE: &str = "Example:\n  trajc check -e 'lookup < refund; steps <= 5' runs.jsonl";

#[derive(Subcommand)]
enum Command {
    Check(check::Arguments),
    Show(show::Arguments),
    Infer(infer::Arguments),
    Diff(diff::Arguments),
    Run(run::Arguments),
    Explain(explain::Arguments),
    Lint(lint::Arguments),
    Compare(compare::Arguments),
    Fmt(fmt::Arguments),
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum TextOrJson {
    #[default]
    Text,
    Json,
}

/// The exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Success = 0,
    Failed = 1,
    Regression = 2,
    Unable = 3,
    /// What a shell reports for Ctrl-C.
    Interrupted = 130,
}

/// Why the job could not be done.
#[derive(Debug)]
pub(crate) enum Error {
    Spec(CompileError),
    Other { message: String, hint: Option<String> },
}

impl Error {
    fn new(message: impl Into<String>) -> Self {
        Self::Other { message: message.into(), hint: None }
    }

    fn hinted(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Other { message: message.into(), hint: Some(hint.into()) }
    }
}

/// Runs the command, and returns its exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let outcome = match Cli::try_parse_from(arguments) {
        Ok(cli) => match cli.command {
            Command::Check(arguments) => check::run(&arguments),
            Command::Diff(arguments) => diff::run(&arguments),
            Command::Fmt(arguments) => fmt::run(&arguments),
            Command::Infer(arguments) => infer::run(&arguments),
            Command::Run(arguments) => run::run(&arguments),
            Command::Explain(arguments) => explain::run(&arguments),
            Command::Lint(arguments) => lint::run(&arguments),
            Command::Compare(arguments) => compare::run(&arguments),
            Command::Show(arguments) => show::run(&arguments),
        },
        Err(usage) => {
            // There is nobody to tell if even this cannot be printed.
            let _ = usage.print();
            // clap's own status, 2, means a regression here.
            Ok(if usage.use_stderr() { Exit::Unable } else { Exit::Success })
        }
    };
    outcome.unwrap_or_else(|error| {
        terminal::report(&error);
        Exit::Unable
    }) as u8
}
