//! The `trajc` command: flags, the terminal and processes. It uses the library's public API
//! alone, and is no part of it.

mod check;
mod checking;
mod child;
mod compare;
mod completions;
mod diff;
mod ending;
mod explain;
mod fmt;
mod guard;
mod html_size;
mod identity;
mod infer;
mod known;
mod lint;
mod lsp;
mod outputs;
mod progress;
mod reading;
mod run;
mod show;
mod show_command;
mod spec_file;
mod terminal;
mod test;
mod trials;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};

use self::ending::Error;
use self::ending::Exit;

/// Check what AI agents do on the way to their answers.
#[derive(Parser)]
#[command(name = "trajc", bin_name = "trajc", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "Examples:
  trajc check -e 'lookup < refund; steps <= 5' runs.jsonl
  trajc infer logs/ > agent.traj
  trajc check agent.traj new-logs/";

#[derive(Subcommand)]
enum Command {
    Check(check::Arguments),
    Show(show::Arguments),
    Infer(infer::Arguments),
    Diff(diff::Arguments),
    Run(run::Arguments),
    Explain(explain::Arguments),
    Test(test::Arguments),
    Lint(lint::Arguments),
    Compare(compare::Arguments),
    Fmt(fmt::Arguments),
    Guard(guard::Arguments),
    Lsp(lsp::Arguments),
    Completions(completions::Arguments),
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum TextOrJson {
    #[default]
    Text,
    Json,
}

/// Runs the command, and returns its exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let words: Vec<OsString> = arguments.into_iter().collect();
    let outcome = match Cli::try_parse_from(&words) {
        Ok(cli) => match cli.command {
            Command::Check(arguments) => check::run(&arguments),
            Command::Completions(arguments) => completions::run(&arguments, Cli::command()),
            Command::Diff(arguments) => diff::run(&arguments),
            Command::Fmt(arguments) => fmt::run(&arguments),
            Command::Guard(arguments) => guard::run(arguments, &words[0]),
            Command::Infer(arguments) => infer::run(&arguments),
            Command::Run(arguments) => run::run(&arguments),
            Command::Explain(arguments) => explain::run(&arguments),
            Command::Test(arguments) => test::run(&arguments),
            Command::Lint(arguments) => lint::run(&arguments),
            Command::Lsp(arguments) => lsp::run(&arguments),
            Command::Compare(arguments) => compare::run(&arguments),
            Command::Show(arguments) => show::run(&arguments),
        },
        Err(usage) => {
            // There is nobody to tell if even this cannot be printed.
            let _ = usage.print();
            if usage.use_stderr() {
                // clap's own status, 2, means a regression here.
                guard::misused_hook(&words, &usage).unwrap_or(Ok(Exit::Unable))
            } else {
                Ok(Exit::Success)
            }
        }
    };
    outcome.inspect_err(terminal::report).unwrap_or(Exit::Unable).code()
}
