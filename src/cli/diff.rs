//! `trajc diff`

use std::path::PathBuf;

use trajc::{DiffOptions, Repeats};

use super::checking::Strictness;
use super::html_size::HtmlSize;
use super::outputs::{Outputs, destination};
use super::{Error, Exit, reading, show_command, spec_file, terminal};

/// Compare two sets of runs, case by case. A regression is exit status 2.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The runs from before the change: a file, a folder, or `-`
    baseline: PathBuf,
    /// The runs from after it
    candidate: PathBuf,
    /// Count it as a regression when a case newly breaks one of these rules
    #[arg(long)]
    spec: Option<PathBuf>,
    /// Rules in place of --spec
    #[arg(short = 'e', long = "rules", value_name = "RULES", conflicts_with = "spec")]
    rules: Vec<String>,
    /// What to make of runs with the same case and trial
    #[arg(long, value_enum, default_value_t, value_name = "HOW")]
    repeats: Repeats,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Report,
    /// Also write a report to a file; may be repeated
    #[arg(long, short, value_name = "FORMAT=FILE", value_parser = destination::<Report>)]
    output: Vec<(Report, PathBuf)>,
    /// The same as --output json=FILE
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    html_size: HtmlSize,
    /// Keep arguments, results and messages out of every report
    #[arg(long)]
    redact: bool,
    #[command(flatten)]
    strictness: Strictness,
    #[command(flatten)]
    reading: reading::Flags,
}

const EXAMPLES: &str = "Examples:\n  trajc diff main.jsonl branch.jsonl\n  \
    trajc diff main/ branch/ --spec refund.traj --json diff.json";

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Report {
    #[default]
    Text,
    Json,
    Markdown,
    Html,
}

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let compiled = spec_file::compile(&arguments.rules, arguments.spec.as_ref());
    let inputs = [&arguments.baseline, &arguments.candidate].into_iter().chain(&compiled.files);
    let inputs = inputs.chain(&arguments.reading.cases);
    let (mut format, mut files) = (arguments.format, arguments.output.clone());
    match &arguments.json {
        Some(path) if path.as_os_str() == "-" => format = Report::Json,
        path => files.extend(path.clone().map(|path| (Report::Json, path))),
    }
    let outputs = Outputs::create(format, &files, &inputs.cloned().collect::<Vec<_>>())?;
    let mut options = DiffOptions::new().repeats(arguments.repeats).redact(arguments.redact);
    options = options.detailed(outputs.wants(Report::Html));
    options = arguments.html_size.bytes.into_iter().fold(options, DiffOptions::html_size);
    let has_spec = arguments.spec.is_some() || !arguments.rules.is_empty();
    let spec = has_spec.then(|| compiled.spec()).transpose()?;
    options = spec.iter().fold(options, DiffOptions::spec);
    let filters = arguments.reading.filters(spec.as_ref())?;
    let side = |path| arguments.reading.filtered(&filters, std::slice::from_ref(path), false);
    let diff = trajc::diff(side(&arguments.baseline)?, side(&arguments.candidate)?, &options)?;
    let show = |path| {
        let (spec, flags) = (arguments.spec.as_ref(), arguments.reading.words());
        show_command::new(std::slice::from_ref(path), spec, &arguments.rules, flags)
    };
    let diff = diff.with_show_commands(show(&arguments.baseline), show(&arguments.candidate));
    terminal::warnings(diff.warnings());
    outputs.stream(Report::Json, |out| diff.write_json(out))?;
    outputs.write(Report::Markdown, || diff.to_markdown())?;
    outputs.write(Report::Html, || diff.to_html())?;
    outputs.write(Report::Text, || diff.render(true))?;
    arguments.strictness.allow(diff.warnings().len())?;
    Ok(if diff.passed() { Exit::Success } else { Exit::Regression })
}
