//! `trajc lint`

use std::path::PathBuf;

use trajc::{Spec, ToolList};

use super::spec_file::Sources;
use super::{Error, Exit, TextOrJson, terminal};

/// Find rules that contradict each other, add nothing or check nothing.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  trajc lint refund.traj\n  trajc lint refund.traj --tools tools.json"
)]
pub struct Arguments {
    #[command(flatten)]
    sources: Sources,
    /// An MCP, OpenAI or Anthropic list of tools, to find misspelt names and arguments
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    arguments.sources.each(|spec| lint(spec, arguments))
}

fn lint(spec: &Spec, arguments: &Arguments) -> Result<Exit, Error> {
    let lint = match &arguments.tools {
        Some(path) => spec.lint_with(&ToolList::from_file(path)?),
        None => spec.lint(),
    };
    match arguments.format {
        TextOrJson::Text => terminal::print(&lint.render(true))?,
        TextOrJson::Json => terminal::print_data(&lint.to_json())?,
    };
    Ok(if lint.findings().is_empty() { Exit::Success } else { Exit::Failed })
}
