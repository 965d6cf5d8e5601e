//! Every failing run, with its reasons.

use std::ops::ControlFlow;

use super::label::{Label, NameCounts};
use super::query::{Picked, RunQuery, SelectedRun};
use crate::error::Error;
use crate::input::Traces;
use crate::show_command::ShowCommand;

/// The runs that fail, in the order of the input.
///
/// ```
/// use trajc::{RunQuery, Spec, Traces};
///
/// let spec = Spec::compile("looked_up: lookup < refund; steps <= 5")?;
/// let query = RunQuery::new().failing(&spec, Some("looked_up"))?;
/// let failures = Traces::new().path("examples/refund/runs.jsonl").failures(&query)?;
/// assert_eq!(failures.runs()[0].case(), "refund_07");
/// # Ok::<(), trajc::Error>(())
/// ```
#[derive(Debug, Default)]
#[must_use]
pub struct Failures {
    pub(crate) runs: Vec<FailingRun>,
    pub(crate) checked: u64,
    pub(crate) untriggered: u64,
    /// The rule that was asked about, if it was one.
    pub(crate) rule: Option<String>,
    pub(crate) show: Option<ShowCommand>,
}

/// One of the [`Failures`].
#[derive(Debug)]
pub struct FailingRun {
    pub(crate) label: Label,
    pub(crate) crashed: bool,
    reasons: Vec<(String, String)>,
}

impl Failures {
    /// The runs that fail.
    pub fn runs(&self) -> &[FailingRun] {
        &self.runs
    }

    /// Has the list print how to read a run in full.
    pub fn with_show_command(self, show: Option<ShowCommand>) -> Self {
        Self { show, ..self }
    }
}

impl FailingRun {
    /// Its case id, or else its file and line.
    pub fn case(&self) -> &str {
        &self.label.case
    }

    /// Which attempt at its case it is.
    pub fn trial(&self) -> Option<u64> {
        self.label.trial
    }

    /// The `file:line:column` at which it starts.
    pub fn place(&self) -> &str {
        &self.label.place
    }

    /// Each rule that it fails, and why.
    pub fn reasons(&self) -> impl Iterator<Item = (&str, &str)> {
        self.reasons.iter().map(|(rule, reason)| (&**rule, &**reason))
    }
}

impl Traces {
    /// Lists the runs of a [`RunQuery`] that fail its spec. [`Failures`] has an example.
    ///
    /// # Errors
    ///
    /// As for [`select`](Self::select).
    pub fn failures(self, query: &RunQuery) -> Result<Failures, Error> {
        let reasons = |run: &SelectedRun| {
            let reason = |rule| {
                let checker = run.checker?;
                let name = checker.program().rules.get::<usize>(rule)?.name.clone();
                Some((name, checker.witness(rule, run.run())?.reason))
            };
            (run.run().crash().is_some(), Vec::from_iter(run.failed_rules().filter_map(reason)))
        };
        let (mut failures, mut names) = (Failures::default(), NameCounts::default());
        self.pick(query, reasons, |label, picked| {
            names.add(&label);
            failures.checked += u64::from(matches!(picked, Picked::Passes { .. } | Picked::Yes(_)));
            match picked {
                Picked::Passes { is_triggered: false } => failures.untriggered += 1,
                Picked::Yes((crashed, reasons)) if !reasons.is_empty() => {
                    failures.runs.push(FailingRun { label, crashed, reasons });
                }
                _ => {}
            }
            ControlFlow::Continue(())
        })?;
        failures.runs.iter_mut().for_each(|run| names.mark(&mut run.label));
        if let (Some(spec), Some(&[rule])) = (&query.spec, query.failing.as_deref()) {
            failures.rule = Some(spec.program.rules[rule].name.clone());
        }
        Ok(failures)
    }
}
