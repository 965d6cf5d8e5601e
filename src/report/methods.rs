//! Each report, as a method of what it reports on.
//!
//! `render` gives the text that the command prints, with ANSI colours if `color` is set. In every
//! report, text from a trace stays text.

use std::io::Write;

use serde::{Serialize, Serializer};

use super::transcript::Extent;
use super::{
    Layout, analysis, changes, diff, failures, github, html, inventory, json, junit, markdown,
    native, style, test_results, text, timeline, transcript,
};
use crate::analysis::{Comparison, Explanation, Lint};
use crate::diff::Diff;
use crate::error::Error;
use crate::input::Traces;
use crate::run::Run;
use crate::select::{Failures, RunComparison, SelectedRun};
use crate::spec::Spec;
use crate::summary::{Example, Inventory, Summary, Tally, run_name};
use crate::testing::TestReport;
use crate::trace::LocatedRun;

fn styled(text: String, color: bool) -> String {
    if color { text } else { style::plain(&text) }
}

impl Summary {
    /// The report of `trajc check`, with ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        styled(text::render(self), color)
    }

    /// The JSON report, indented and safe to print.
    pub fn to_json(&self) -> String {
        json::pretty(self)
    }

    /// JUnit XML, with a test for each rule.
    pub fn to_junit(&self) -> String {
        junit::render(self)
    }

    /// Annotations for GitHub Actions.
    pub fn to_github(&self) -> String {
        github::render(self)
    }

    /// Markdown, for a job summary or a comment.
    pub fn to_markdown(&self) -> String {
        markdown::check(self)
    }

    /// One page that needs no network. It has every run with
    /// [`CheckOptions::detailed`](crate::CheckOptions::detailed), and otherwise only each rule's
    /// first failure.
    pub fn to_html(&self) -> String {
        html::check(self)
    }
}

impl Spec {
    /// The events around the witness of the rule at this index, as [`Summary::render`] draws them.
    /// It is `None` if the rule holds for `run`.
    pub fn render_failure(&self, run: &Run, rule: usize, color: bool) -> Option<String> {
        let mut checker = self.checker();
        checker.check(run).get(rule).filter(|outcome| !outcome.passed)?;
        let (witness, found) = (checker.witness(rule, run)?, LocatedRun::built(run.clone()));
        let Example { rows, at_end, .. } = Example::new(&witness, &checker, &found, "", false);
        Some(styled(style::join_lines(&timeline::lines(&rows, at_end)), color))
    }
}

impl Tally {
    /// Like [`read`](Self::read), and writes each run's verdict to `lines` as a line of JSON.
    ///
    /// # Errors
    ///
    /// If a trace cannot be read, or `lines` cannot be written.
    pub fn read_with_lines(
        &mut self,
        traces: Traces,
        mut lines: impl Write + Send,
    ) -> Result<(), Error> {
        self.read_logging(traces, Some((json::run_line, &mut lines)))
    }
}

impl Diff {
    /// The report of `trajc diff`, with ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        styled(diff::render(self), color)
    }

    /// The JSON report, indented and safe to print.
    pub fn to_json(&self) -> String {
        json::pretty(self)
    }

    /// Writes [`to_json`](Self::to_json) without holding all of it.
    ///
    /// # Errors
    ///
    /// If `out` cannot be written.
    pub fn write_json(&self, out: impl Write) -> std::io::Result<()> {
        json::write_pretty(self, out)
    }

    /// Markdown, for a job summary or a comment.
    pub fn to_markdown(&self) -> String {
        markdown::diff(self)
    }

    /// One page that needs no network. It has the runs only with
    /// [`DiffOptions::detailed`](crate::DiffOptions::detailed).
    pub fn to_html(&self) -> String {
        html::diff(self)
    }
}

impl TestReport {
    /// The report of `trajc test`, with ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        styled(test_results::render(self), color)
    }

    /// The JSON report, indented and safe to print.
    pub fn to_json(&self) -> String {
        json::pretty(self)
    }
}

impl Inventory {
    /// The overview of `trajc show`, with ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        styled(inventory::render(self), color)
    }
}

impl Run<'_> {
    /// What reports call it: its case id, or else its line in `file`.
    pub fn name(&self, file: &str) -> String {
        run_name(self, file)
    }

    /// Its timeline as a run of `file`, with ANSI colours if `color` is set.
    pub fn render(&self, file: &str, color: bool) -> String {
        styled(inventory::timeline(self, file), color)
    }

    /// One line in the native format, with its line end. Every number keeps all its digits.
    pub fn to_json(&self) -> String {
        native::line(self)
    }
}

/// In the native format. A number that is no 64-bit integer becomes the nearest float.
impl Serialize for Run<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        native::record(self).serialize(serializer)
    }
}

impl SelectedRun<'_> {
    /// The whole run, with each witness and its related events marked.
    pub fn render(&self, layout: Layout) -> String {
        styled(transcript::render(self, Extent::Whole, layout), layout.color)
    }

    /// Only its witnesses and their related events.
    pub fn render_witnesses(&self, layout: Layout) -> String {
        styled(transcript::render(self, Extent::Marked, layout), layout.color)
    }
}

impl Failures {
    /// The list of `trajc show --failing`.
    pub fn render(&self, layout: Layout) -> String {
        styled(failures::render(self, layout), layout.color)
    }
}

impl RunComparison {
    /// The report of `trajc compare` with traces, with ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        styled(changes::render(self), color)
    }

    /// The JSON report, indented and safe to print.
    pub fn to_json(&self) -> String {
        changes::to_json(self)
    }
}

impl Explanation {
    /// The report of `trajc explain`, with ANSI colours if `color` is set.
    pub fn render_all(explanations: &[Self], color: bool) -> String {
        styled(analysis::explanations(explanations), color)
    }

    /// The JSON report, indented and safe to print.
    pub fn all_to_json(explanations: &[Self]) -> String {
        analysis::explanations_json(explanations)
    }
}

impl Lint {
    /// The report of `trajc lint`, with ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        styled(analysis::findings(self), color)
    }

    /// The JSON report, indented and safe to print.
    pub fn to_json(&self) -> String {
        analysis::findings_json(self.findings(), self.undecided())
    }
}

impl Comparison {
    /// The report of `trajc compare`, with ANSI colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        styled(analysis::comparison(self), color)
    }

    /// The JSON report, indented and safe to print.
    pub fn to_json(&self) -> String {
        analysis::comparison_json(self)
    }
}
