//! `trajc lint`

use std::path::PathBuf;

use super::spec_file::{self, Source};
use super::{Error, Exit, TextOrJson, terminal};
use crate::report;

/// Find rules that contradict each other, add nothing or check nothing.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  trajc lint refund.traj\n  trajc lint refund.traj --tools tools.json"
)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// An MCP, OpenAI or Anthropic list of tools, to find misspelt names and arguments
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let spec = arguments.source.compile()?;
    let mut findings = spec_file::check_tools(&spec, arguments.tools.as_deref())?;
    let lint = spec.lint();
    findings.extend_from_slice(lint.findings());
    match arguments.format {
        TextOrJson::Text => {
            terminal::print(&report::analysis::findings(&findings, lint.undecided(), &spec))?
        }
        TextOrJson::Json => {
            terminal::print_data(&report::analysis::findings_json(&findings, lint.undecided()))?
        }
    };
    Ok(if findings.is_empty() { Exit::Success } else { Exit::Failed })
}
