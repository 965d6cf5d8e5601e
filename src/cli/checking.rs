//! Checks runs and reports on them, for both `check` and `run`.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use super::outputs::{Outputs, destination};
use super::pipeline::lock;
use super::scan::Consumer;
use super::{Error, Exit, spec_file, terminal};
use crate::check::Checker;
use crate::report;
use crate::spec::Spec;
use crate::summary::{Detail, Gate, Summary, Tally};
use crate::text::plural;
use crate::trace::{Found, Warnings};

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
    /// What to print
    #[arg(long, value_enum, default_value_t)]
    format: Report,
    /// Also write a report to a file; may be repeated
    #[arg(long, short, value_name = "FORMAT=FILE", value_parser = destination::<Report>)]
    output: Vec<(Report, PathBuf)>,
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
            return Err(Error::new(format!("{} under `--strict`", plural(warnings, "warning"))));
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
        let inputs: Vec<PathBuf> = inputs.iter().chain(&self.tools).cloned().collect();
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
    spec: &'c Spec,
    options: &'c Options,
    outputs: Outputs<Report>,
    total: Mutex<Tally>,
}

impl<'c> Checking<'c> {
    pub fn new(
        spec: &'c Spec,
        options: &'c Options,
        outputs: Outputs<Report>,
    ) -> Result<Self, Error> {
        let rules = spec.program.rules.len();
        let findings = spec_file::check_tools(spec, options.tools.as_deref())?;
        if !findings.is_empty() {
            terminal::diagnose(
                &findings.iter().map(|finding| finding.diagnostic().clone()).collect::<Vec<_>>(),
            );
            return Err(Error::new("the spec does not fit the tool list"));
        }
        let is_html = outputs.wants(Report::Html);
        let examples = if is_html { report::html::examples_for_each(rules) } else { 1 };
        let detail =
            Detail { examples, every_case: is_html || options.each_case, redact: options.redact };
        Ok(Self { spec, options, outputs, total: Mutex::new(Tally::new(rules, detail)) })
    }

    pub fn finish(
        self,
        checkers: &[Checker],
        skipped: usize,
        unread: Warnings,
    ) -> Result<Exit, Error> {
        let mut tally = self.total.into_inner().unwrap_or_else(PoisonError::into_inner);
        tally.skipped = skipped;
        tally.blind_spots.unread.merge(unread);
        let unseen = Checker::warnings(checkers, &tally.unjudged);
        let gate = Gate { threshold: self.options.threshold, each_case: self.options.each_case };
        let summary = Summary::new(tally, &self.spec.program, &unseen, gate);
        terminal::diagnose(&unseen);
        summary.warnings_about_runs().for_each(terminal::warn);
        self.outputs.write(Report::Json, || report::json::pretty(&summary))?;
        self.outputs.write(Report::Junit, || report::junit::render(&summary))?;
        self.outputs.write(Report::Github, || report::github::render(&summary))?;
        self.outputs.write(Report::Markdown, || report::markdown::check(&summary))?;
        self.outputs.write(Report::Html, || report::html::render(&summary))?;
        self.outputs.write(Report::Text, || report::text::render(&summary))?;
        self.options.strictness.allow(summary.warnings.len())?;
        Ok(if summary.passed { Exit::Success } else { Exit::Failed })
    }
}

impl Consumer for Checking<'_> {
    type Worker = Checker;
    type Batch = (Tally, String);

    fn worker(&self) -> Checker {
        self.spec.checker()
    }

    fn batch(&self) -> Self::Batch {
        (lock(&self.total).sequel(), String::new())
    }

    fn add(
        &self,
        checker: &mut Checker,
        (tally, lines): &mut Self::Batch,
        found: &Found,
        file: &str,
    ) {
        checker.check(&found.run);
        tally.add(checker, found, file);
        if self.outputs.wants(Report::Jsonl) {
            *lines += &report::json::run_line(checker, &found.run, file, self.options.redact);
        }
    }

    /// Goes on when nobody is reading any more, so that the exit status is still true.
    fn take(&self, (tally, lines): Self::Batch) -> Result<bool, Error> {
        lock(&self.total).merge(tally);
        self.outputs.write(Report::Jsonl, || lines).map(|()| true)
    }

    fn set_aside(&self, traces: u64) {
        lock(&self.total).set_aside = traces;
        if self.outputs.prints(Report::Jsonl) {
            terminal::note_set_aside(traces);
        }
    }

    fn prints(&self) -> bool {
        self.outputs.prints(Report::Jsonl)
    }
}
