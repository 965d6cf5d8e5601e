//! Checks runs and reports on them, for both `check` and `run`.

use std::io::{self, Write};
use std::path::PathBuf;

use trajc::{CheckOptions, Finding, ShowCommand, Spec, Tally, ToolList, Traces};

use super::html_size::HtmlSize;
use super::known::KnownFlags;
use super::outputs::{Outputs, destination};
use super::{Error, Exit, terminal};

#[derive(clap::Args)]
pub struct Options {
    /// Rules to check, in place of a spec file
    #[arg(short = 'e', long = "rules", value_name = "RULES")]
    pub rules: Vec<String>,
    /// An MCP, OpenAI or Anthropic list of tools; a name or argument that it lacks is an error
    #[arg(long, value_name = "FILE")]
    pub tools: Option<PathBuf>,
    /// The share of runs that must pass a rule with no `in N% of runs` of its own
    #[arg(long, default_value = "1", value_parser = share, value_name = "SHARE")]
    threshold: f64,
    /// Require each threshold of every case, not only of all runs together
    #[arg(long)]
    each_case: bool,
    /// Also give the rates for each value of a fact, such as `meta.model`, or for each `file`
    #[arg(long, value_name = "FACT")]
    by: Option<String>,
    #[command(flatten)]
    known: KnownFlags,
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Report,
    /// Also write a report to a file; may be repeated
    #[arg(long, short, value_name = "FORMAT=FILE", value_parser = destination::<Report>)]
    output: Vec<(Report, PathBuf)>,
    #[command(flatten)]
    html_size: HtmlSize,
    /// Keep arguments, results and messages out of every report
    #[arg(long)]
    pub redact: bool,
    #[command(flatten)]
    strictness: Strictness,
}

#[derive(clap::Args)]
pub struct Strictness {
    /// Exit with 3 on a warning that something went unchecked
    #[arg(long)]
    strict: bool,
}

impl Strictness {
    pub fn allow(&self, warnings: usize) -> Result<(), Error> {
        if self.strict && warnings > 0 {
            return Err(Error::new(format!(
                "{} under `--strict`",
                terminal::count(warnings, "warning")
            )));
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Report {
    #[default]
    Text,
    Json,
    Jsonl,
    Junit,
    Github,
    Markdown,
    Html,
}

impl Options {
    /// No report may overwrite one of `inputs`.
    pub fn outputs(&self, inputs: &[PathBuf]) -> Result<Outputs<Report>, Error> {
        let inputs: Vec<PathBuf> =
            inputs.iter().chain(&self.tools).chain(&self.known.known).cloned().collect();
        Outputs::create(self.format, &self.output, &inputs)
    }
}

fn share(text: &str) -> Result<f64, String> {
    let share = text
        .strip_suffix('%')
        .map_or_else(|| text.parse(), |percent| format!("{percent}e-2").parse());
    share
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or_else(|| "expected a share from 0 to 1, such as 0.9".to_owned())
}

pub struct Checking<'c> {
    options: &'c Options,
    outputs: Outputs<Report>,
    pub tally: Tally,
}

impl<'c> Checking<'c> {
    pub fn new(spec: &Spec, options: &'c Options, outputs: Outputs<Report>) -> Result<Self, Error> {
        if let Some(path) = &options.tools {
            let findings = spec.check_tools(&ToolList::from_file(path)?);
            if !findings.is_empty() {
                terminal::diagnose(findings.iter().map(Finding::diagnostic));
                return Err(Error::new("the spec does not fit the tool list"));
            }
        }
        let settings = (CheckOptions::new().threshold(options.threshold))
            .each_case(options.each_case)
            .redact(options.redact)
            .detailed(outputs.wants(Report::Html));
        let by = options.by.as_deref().map(str::parse).transpose()?;
        let settings = by.into_iter().fold(settings, CheckOptions::by);
        let settings = options.html_size.bytes.into_iter().fold(settings, CheckOptions::html_size);
        Ok(Self { options, outputs, tally: options.known.tally(spec, settings)? })
    }

    /// Whether [`read`](Self::read) prints.
    pub fn prints(&self) -> bool {
        self.outputs.prints(Report::Jsonl)
    }

    pub fn read(&mut self, traces: Traces) -> Result<(), Error> {
        let traces = self.options.known.apart_from(traces);
        match self.outputs.wants(Report::Jsonl) {
            true => self.tally.read_with_lines(traces, Lines(&self.outputs))?,
            false => self.tally.read(traces)?,
        }
        Ok(())
    }

    pub fn finish(self, show: Option<ShowCommand>) -> Result<Exit, Error> {
        let (outputs, summary) = (self.outputs, self.tally.finish()?.with_show_command(show));
        if outputs.prints(Report::Jsonl) && summary.set_aside > 0 {
            let traces = terminal::count(summary.set_aside as usize, "trace");
            terminal::note(&format!("{traces} with no agent set aside"));
        }
        if outputs.prints(Report::Jsonl) && summary.left_out > 0 {
            let runs = terminal::count(summary.left_out as usize, "run");
            terminal::note(&format!("{runs} left out by the filter"));
        }
        terminal::warnings(&summary.warnings);
        if self.options.known.updates() {
            // Neither the file nor a report of its update may come of a check that is refused.
            self.options.strictness.allow(summary.warnings.len())?;
            self.options.known.save(&summary)?;
        }
        outputs.write(Report::Json, || summary.to_json())?;
        outputs.write(Report::Junit, || summary.to_junit())?;
        outputs.write(Report::Github, || summary.to_github())?;
        outputs.write(Report::Markdown, || summary.to_markdown())?;
        outputs.write(Report::Html, || summary.to_html())?;
        outputs.write(Report::Text, || summary.render(true))?;
        self.options.strictness.allow(summary.warnings.len())?;
        Ok(if summary.passed { Exit::Success } else { Exit::Failed })
    }
}

/// Goes on when nobody is reading any more, so that the exit status is still true.
struct Lines<'o>(&'o Outputs<Report>);

impl Write for Lines<'_> {
    fn write(&mut self, lines: &[u8]) -> io::Result<usize> {
        let written = self.0.write(Report::Jsonl, || String::from_utf8_lossy(lines).into_owned());
        written.map(|()| lines.len()).map_err(|error| io::Error::other(error.to_string()))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
