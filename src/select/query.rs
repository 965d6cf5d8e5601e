//! Picks runs by name, trial and verdict.

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use super::label::Label;
use super::name::{Name, is_spelled};
use crate::check::{Checker, Coverage, Unjudged, Verdict};
use crate::error::Error;
use crate::input::{Consumer, Traces, lock};
use crate::run::Run;
use crate::spec::Spec;
use crate::text::closest;
use crate::trace::{LocatedRun, ReadError};
use crate::warning::{Warning, WarningKind};

/// How many names an error offers.
const NAMES_OFFERED: usize = 5;

/// Which runs to read, and the spec to mark them by.
///
/// ```
/// use trajc::{Layout, RunQuery, Spec, Traces};
///
/// let spec = Spec::compile("looked_up: lookup < refund")?;
/// let query = RunQuery::new().spec(&spec).named("refund_07");
/// let mut text = String::new();
/// Traces::new().path("examples/refund/runs.jsonl").select(
///     &query,
///     |run| run.render(Layout::new().width(80)),
///     |run| std::ops::ControlFlow::Continue(text += &run),
/// )?;
/// assert!(text.contains("✗ looked_up"));
/// # Ok::<(), trajc::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RunQuery {
    pub(super) spec: Option<Spec>,
    /// A run has to fail one of these rules.
    pub(super) failing: Option<Vec<usize>>,
    name: Option<Name>,
    trial: Option<u64>,
}

impl RunQuery {
    /// Every run.
    pub fn new() -> Self {
        Self::default()
    }

    /// Checks each run against `spec`, whether it fails or not.
    pub fn spec(self, spec: &Spec) -> Self {
        Self { spec: Some(spec.clone()), failing: None, ..self }
    }

    /// Keeps the runs that fail `rule` of `spec`, or else any of its rules, `warn` rules included.
    /// A rule goes by its label or its text.
    ///
    /// # Errors
    ///
    /// If the spec has no such rule.
    pub fn failing(self, spec: &Spec, rule: Option<&str>) -> Result<Self, Error> {
        let rules = &spec.program.rules;
        let having = |fits: &dyn Fn(usize, &str) -> bool| {
            let found = (0..rules.len()).filter(|&index| rule.is_none_or(|it| fits(index, it)));
            Some(Vec::from_iter(found)).filter(|found| !found.is_empty())
        };
        let chosen = having(&|index, name| is_spelled(&rules[index].name, name))
            .or_else(|| having(&|index, text| is_spelled(&rules[index].text, text)));
        match (chosen, rule) {
            (None, Some(name)) => {
                let names = rules.iter().map(|rule| &*rule.name);
                let offered = match closest(name, names.clone()) {
                    Some(near) => vec![near.to_owned()],
                    None => names.take(NAMES_OFFERED).map(str::to_owned).collect(),
                };
                Err(Error::NoSuchRule { name: name.to_owned(), offered })
            }
            (chosen, _) => {
                Ok(Self { failing: Some(chosen.unwrap_or_default()), ..self.spec(spec) })
            }
        }
    }

    /// Keeps the runs that a report calls `name`: a case id, perhaps with `, trial 2`, or the
    /// `file:line` or `file:line:column` of a run or of one of its events.
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(Name::new(name)), ..self }
    }

    /// Keeps the runs with this trial number.
    pub fn trial(self, trial: u64) -> Self {
        Self { trial: Some(trial), ..self }
    }

    /// Those that say why a run may wrongly be missing, or unmarked.
    fn warnings(&self, checkers: &[Checker], unjudged: &Unjudged) -> Vec<Warning> {
        let Some(Spec { program, .. }) = &self.spec else { return Vec::new() };
        let is_asked = |name: &str| {
            let rules = self.failing.as_ref();
            rules.is_none_or(|rules| rules.iter().any(|&rule| program.rules[rule].name == name))
        };
        let mut warnings = warnings_of(program, checkers, unjudged);
        // A few runs rightly lack much of what a spec reads.
        let has_all = self.name.is_none() && self.trial.is_none();
        warnings.retain(|it| has_all || it.kind() != WarningKind::NeverSeen);
        warnings.retain(|warning| warning.rule().is_none_or(is_asked));
        warnings
    }
}

pub(super) fn warnings_of<'c>(
    program: &crate::compile::Program,
    checkers: impl IntoIterator<Item = &'c Checker>,
    unjudged: &Unjudged,
) -> Vec<Warning> {
    let mut coverage = Coverage::new(program);
    checkers.into_iter().for_each(|checker| coverage.merge(checker.coverage()));
    Warning::of_spec(program, &coverage, unjudged)
}

/// A run that a [`RunQuery`] picked, which has an example.
pub struct SelectedRun<'r> {
    pub(crate) found: &'r LocatedRun<'r>,
    pub(crate) label: &'r Label,
    /// It has just checked the run.
    pub(crate) checker: Option<&'r Checker>,
    failing: Option<&'r [usize]>,
}

impl<'r> SelectedRun<'r> {
    /// The run itself.
    pub fn run(&self) -> &Run<'r> {
        &self.found.run
    }

    /// The `file:line:column` at which it starts.
    pub fn place(&self) -> &str {
        &self.label.place
    }

    /// How it fared, if the query has a spec.
    pub fn verdict(&self) -> Option<Verdict> {
        self.checker.map(|checker| checker.verdict(self.run()))
    }

    /// The rules that it fails, among those that were asked about.
    pub(crate) fn failed_rules(&self) -> impl Iterator<Item = usize> {
        let outcomes = self.checker.map_or(&[][..], Checker::outcomes);
        let is_asked = |rule: &usize| self.failing.is_none_or(|rules| rules.contains(rule));
        (0..outcomes.len()).filter(|&rule| !outcomes[rule].passed).filter(is_asked)
    }
}

impl std::fmt::Debug for SelectedRun<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SelectedRun").field("place", &self.place()).finish_non_exhaustive()
    }
}

/// What became of one run.
pub(super) enum Picked<T> {
    OtherName,
    OtherTrial,
    Passes { is_triggered: bool },
    Yes(T),
}

impl Traces {
    /// Like [`for_each`](Self::for_each), for the runs of a [`RunQuery`], which has an example.
    /// It returns how many were picked. What a spec could not judge goes to
    /// [`on_warning`](Self::on_warning).
    ///
    /// # Errors
    ///
    /// If a trace cannot be read, or no run has the query's name and trial.
    pub fn select<T: Send>(
        self,
        query: &RunQuery,
        map: impl Fn(&SelectedRun) -> T + Sync,
        mut take: impl FnMut(T) -> ControlFlow<()> + Send,
    ) -> Result<u64, Error> {
        let mut count = 0;
        self.pick(query, map, |_, picked| {
            let Picked::Yes(item) = picked else { return ControlFlow::Continue(()) };
            count += 1;
            take(item)
        })?;
        Ok(count)
    }

    /// `take` hears of every run.
    pub(super) fn pick<T: Send>(
        mut self,
        query: &RunQuery,
        map: impl Fn(&SelectedRun) -> T + Sync,
        mut take: impl FnMut(Label, Picked<T>) -> ControlFlow<()> + Send,
    ) -> Result<(), Error> {
        let (mut is_found, mut cases, mut trials) = (false, Vec::new(), Vec::new());
        let mut is_stopped = false;
        let take = |label: Label, picked| {
            let offer = |names: &mut Vec<String>, name: &String| {
                if names.len() < NAMES_OFFERED && !names.contains(name) {
                    names.push(name.clone());
                }
            };
            match picked {
                Picked::OtherName => offer(&mut cases, &label.case),
                Picked::OtherTrial if label.trial.is_some() => offer(&mut trials, &label.name()),
                Picked::OtherTrial => offer(&mut trials, &label.place),
                Picked::Passes { .. } | Picked::Yes(_) => is_found = true,
            }
            let flow = take(label, picked);
            is_stopped = flow.is_break();
            flow
        };
        let picking = Picking { query, map, taken: Mutex::new((take, Unjudged::default())) };
        let scanned = self.scan(&picking)?.with_runs()?;
        let (_, unjudged) = picking.taken.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.warn_of_left_out(&scanned);
        if !is_found {
            let name = query.name.as_ref().map(|name| name.text.clone());
            let trial = query.trial.filter(|_| !trials.is_empty());
            let offered = if trials.is_empty() { cases } else { trials };
            return Err(Error::NoSuchRun { name, trial, offered });
        }
        if !is_stopped {
            let checkers = Vec::from_iter(scanned.workers.into_iter().flatten());
            self.warn(query.warnings(&checkers, &unjudged));
        }
        Ok(())
    }
}

struct Picking<'s, M, T> {
    query: &'s RunQuery,
    map: M,
    taken: Mutex<(T, Unjudged)>,
}

impl<Item, M, T> Consumer for Picking<'_, M, T>
where
    Item: Send,
    M: Fn(&SelectedRun) -> Item + Sync,
    T: FnMut(Label, Picked<Item>) -> ControlFlow<()> + Send,
{
    type Worker = Option<Checker>;
    type Batch = (Vec<(Label, Picked<Item>)>, Unjudged);

    fn worker(&self) -> Self::Worker {
        self.query.spec.as_ref().map(Spec::checker)
    }

    fn batch(&self) -> Self::Batch {
        Default::default()
    }

    fn add(
        &self,
        checker: &mut Self::Worker,
        (runs, unjudged): &mut Self::Batch,
        found: &LocatedRun,
        file: &str,
    ) -> Result<(), ReadError> {
        let RunQuery { name, trial, failing, .. } = self.query;
        let label = Label::new(found, file);
        let picked = if name.as_ref().is_some_and(|name| !name.fits(found, file)) {
            Picked::OtherName
        } else if trial.is_some() && *trial != found.run.trial {
            Picked::OtherTrial
        } else {
            if let Some(checker) = checker {
                checker.check_found(found)?;
                unjudged.add(checker, found, file, false);
            }
            let (checker, failing) = (checker.as_ref(), failing.as_deref());
            let run = SelectedRun { found, label: &label, checker, failing };
            match checker.zip(failing) {
                Some((checker, rules)) if run.failed_rules().next().is_none() => Picked::Passes {
                    is_triggered: rules.iter().any(|&rule| checker.outcomes()[rule].triggered),
                },
                _ => Picked::Yes((self.map)(&run)),
            }
        };
        runs.push((label, picked));
        Ok(())
    }

    fn take(&self, (runs, unjudged): Self::Batch) -> Result<bool, Error> {
        let (take, total) = &mut *lock(&self.taken);
        total.merge(unjudged);
        Ok(runs.into_iter().try_for_each(|(label, picked)| take(label, picked)).is_continue())
    }
}
