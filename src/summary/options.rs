//! What a caller can choose about a check of many runs.

use super::GroupBy;
use crate::digest::digest;
use crate::run::Run;

/// What counts as a pass, and what is kept for reports.
///
/// ```
/// let options = trajc::CheckOptions::new().threshold(0.9).each_case(true);
/// let tally = trajc::Spec::compile("lookup < refund")?.tally(options);
/// # Ok::<(), trajc::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct CheckOptions {
    pub(super) threshold: f64,
    pub(super) each_case: bool,
    pub(super) redact: bool,
    pub(super) detailed: bool,
    pub(super) by: Option<GroupBy>,
    pub(super) html_size: usize,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self {
            threshold: 1.0,
            each_case: false,
            redact: false,
            detailed: false,
            by: None,
            html_size: crate::limits::HTML_BYTES,
        }
    }
}

impl CheckOptions {
    /// Every run has to pass every rule that has no threshold of its own.
    pub fn new() -> Self {
        Self::default()
    }

    /// The share of runs, from 0 to 1, that must pass a rule with no `in N% of runs`.
    pub fn threshold(self, threshold: f64) -> Self {
        Self { threshold, ..self }
    }

    /// Requires each threshold of every case, not only of all runs together.
    pub fn each_case(self, each_case: bool) -> Self {
        Self { each_case, ..self }
    }

    /// Keeps arguments, results and messages out of the summary.
    pub fn redact(self, redact: bool) -> Self {
        Self { redact, ..self }
    }

    /// Keeps what the HTML report shows: each run's failures, and as many whole runs as fit.
    pub fn detailed(self, detailed: bool) -> Self {
        Self { detailed, ..self }
    }

    /// Also gives the rates of each group. Whether the check passes still goes by all runs.
    pub fn by(self, by: GroupBy) -> Self {
        Self { by: Some(by), ..self }
    }

    /// The `key` of the group that a run from `file` is in.
    pub(crate) fn group_of(&self, run: &Run, file: &str) -> Option<String> {
        let name = self.by.as_ref()?.group(run, file)?;
        Some(if self.hides_groups() { digest(name) } else { name })
    }

    pub(super) fn hides_groups(&self) -> bool {
        self.redact && self.by.as_ref().is_some_and(|by| !by.is_public())
    }

    /// The bytes that a [`detailed`](Self::detailed) summary may spend on whole runs, once they are
    /// compressed. The default is 40 MB.
    pub fn html_size(self, html_size: usize) -> Self {
        Self { html_size, ..self }
    }
}
