//! The real runs that an edit to a spec judges differently.

use std::sync::{Mutex, PoisonError};

use serde::Serialize;

use super::label::{Label, NameCounts};
use super::pairing::{Pair, pair};
use super::query::warnings_of;
use crate::analysis::{Comparison, Relation};
use crate::check::{Checker, Unjudged};
use crate::error::Error;
use crate::input::{Consumer, Traces, lock};
use crate::limits;
use crate::show_command::ShowCommand;
use crate::spec::Spec;
use crate::summary::Example;
use crate::trace::{LocatedRun, ReadError};
use crate::warning::{Warning, WarningKind};

const OLD: usize = 0;
const NEW: usize = 1;

/// A [`Comparison`] of two specs, with the runs on which they differ in some rule.
///
/// ```
/// use trajc::{Spec, Traces};
///
/// let old = Spec::compile("short: steps <= 2; never refund")?;
/// let new = Spec::compile("short: steps <= 1; never refund")?;
/// let traces = Traces::new().text("log", r#"{"case_id": "a", "trajectory": ["lookup", "refund"]}"#);
/// let compared = old.compare_on(&new, traces)?;
/// let run = &compared.newly_failing()[0];
/// assert!(run.rules().eq(["short"]) && !run.passed_before());
/// # Ok::<(), trajc::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct RunComparison {
    pub(crate) comparison: Comparison,
    pub(crate) pairs: Vec<Pair>,
    pub(crate) runs: u64,
    pub(crate) crashed: u64,
    pub(crate) skipped: usize,
    newly_failing: Vec<ChangedRun>,
    newly_passing: Vec<ChangedRun>,
    warnings: Vec<Warning>,
    /// With the old spec and with the new.
    pub(crate) show: [Option<ShowCommand>; 2],
}

/// A run that newly fails some rules, or newly passes some. [`RunComparison`] has an example.
#[derive(Debug, Serialize)]
pub struct ChangedRun {
    #[serde(flatten)]
    pub(crate) label: Label,
    passed_before: bool,
    passed_now: bool,
    pub(crate) rules: Vec<ChangedRule>,
    /// The other rules of the new spec that it fails, `warn` rules aside.
    pub(crate) also_fails: Vec<String>,
}

/// The witness is under the spec that the run does worse by.
#[derive(Debug, Serialize)]
pub struct ChangedRule {
    /// The new name, unless the rule was removed.
    pub rule: String,
    old_rule: Option<String>,
    new_rule: Option<String>,
    pub warn: bool,
    step: Option<usize>,
    pub reason: String,
    place: String,
    #[serde(skip)]
    pub pair: Pair,
    /// Only for a run that is shown in full.
    #[serde(skip)]
    pub example: Option<Box<Example>>,
}

impl ChangedRun {
    /// Its case id, or else its file and line.
    pub fn case(&self) -> &str {
        &self.label.case
    }

    /// Which attempt at its case it is.
    pub fn trial(&self) -> Option<u64> {
        self.label.trial
    }

    /// The rules that changed for it.
    pub fn rules(&self) -> impl Iterator<Item = &str> {
        self.rules.iter().map(|rule| &*rule.rule)
    }

    /// Whether it passed the old spec as a whole.
    pub fn passed_before(&self) -> bool {
        self.passed_before
    }

    /// Whether it passes the new spec as a whole.
    pub fn passed_now(&self) -> bool {
        self.passed_now
    }
}

impl RunComparison {
    /// How the specs stand to each other, over all possible runs.
    pub fn comparison(&self) -> &Comparison {
        &self.comparison
    }

    /// Whether the specs are proved equivalent, and each run here passes both or neither.
    pub fn is_equivalent(&self) -> bool {
        let mut changed = self.newly_failing.iter().chain(&self.newly_passing);
        self.comparison.relation() == Relation::Equivalent
            && changed.all(|run| run.passed_before == run.passed_now)
    }

    /// The runs that fail a rule that they passed, that only warned, or that is new.
    pub fn newly_failing(&self) -> &[ChangedRun] {
        &self.newly_failing
    }

    /// The runs that failed a rule that they now pass, that now only warns, or that is gone.
    pub fn newly_passing(&self) -> &[ChangedRun] {
        &self.newly_passing
    }

    /// Why the new spec may pass runs that it should not.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Has the report print how to read a run in full, marked by the old spec or the new.
    pub fn with_show_commands(self, old: Option<ShowCommand>, new: Option<ShowCommand>) -> Self {
        Self { show: [old, new], ..self }
    }
}

impl Spec {
    /// Like [`compare`](Self::compare), and checks `traces` against both specs. [`RunComparison`]
    /// has an example.
    ///
    /// # Errors
    ///
    /// If a trace cannot be read, or there is no run.
    pub fn compare_on(&self, new: &Self, mut traces: Traces) -> Result<RunComparison, Error> {
        let pairs = pair(&self.program.rules, &new.program.rules);
        let comparing = Comparing { specs: [self, new], pairs, total: Mutex::default() };
        let scanned = traces.scan(&comparing)?.with_runs()?;
        traces.warn_of_left_out(&scanned);
        let Comparing { pairs, total, .. } = comparing;
        let (mut found, names) = total.into_inner().unwrap_or_else(PoisonError::into_inner);
        found.worse_by.iter_mut().flatten().for_each(|run| names.mark(&mut run.label));
        let checkers = scanned.workers.iter().map(|checkers| &checkers[NEW]);
        let mut warnings = warnings_of(&new.program, checkers, &found.unjudged);
        if !found.is_triggered {
            let message = "no run that finished triggered any rule, so nothing was put to the test";
            warnings.push(Warning::new(WarningKind::NothingChecked, message));
        }
        let [newly_passing, newly_failing] = found.worse_by;
        Ok(RunComparison {
            comparison: self.compare(new),
            pairs,
            runs: scanned.runs,
            crashed: found.crashed,
            skipped: scanned.skipped,
            newly_failing,
            newly_passing,
            warnings,
            show: [None, None],
        })
    }
}

#[derive(Default)]
struct Found {
    /// The runs that do worse by the old spec in some rule, and by the new.
    worse_by: [Vec<ChangedRun>; 2],
    labels: Vec<Label>,
    crashed: u64,
    is_triggered: bool,
    unjudged: Unjudged,
}

struct Comparing<'s> {
    specs: [&'s Spec; 2],
    pairs: Vec<Pair>,
    total: Mutex<(Found, NameCounts)>,
}

#[derive(PartialEq, PartialOrd)]
enum Outcome {
    Passes,
    Warns,
    Fails,
}

/// A rule that a spec lacks is one that every run passes.
fn outcome(checker: &Checker, rule: Option<usize>) -> Outcome {
    match rule.filter(|&rule| !checker.outcomes()[rule].passed) {
        None => Outcome::Passes,
        Some(rule) if checker.program().rules[rule].warn => Outcome::Warns,
        Some(_) => Outcome::Fails,
    }
}

impl Comparing<'_> {
    fn name(&self, pair: Pair, side: usize) -> Option<String> {
        Some(self.specs[side].program.rules[pair[side]?].name.clone())
    }

    /// The run, if it does worse by the spec on this `side` in some rule.
    fn changed(
        &self,
        side: usize,
        checkers: &[Checker; 2],
        found: &LocatedRun,
        file: &str,
    ) -> Option<ChangedRun> {
        let outcome = |pair: &Pair, side: usize| outcome(&checkers[side], pair[side]);
        let is_worse = |pair: &&Pair| outcome(pair, side) > outcome(pair, 1 - side);
        let changed = |&pair: &Pair| {
            let witness = checkers[side].witness(pair[side]?, &found.run)?;
            let example = Example::new(&witness, &checkers[side], found, file, false);
            Some(ChangedRule {
                rule: self.name(pair, NEW).or_else(|| self.name(pair, OLD))?,
                old_rule: self.name(pair, OLD),
                new_rule: self.name(pair, NEW),
                warn: outcome(&pair, side) == Outcome::Warns,
                step: witness.step,
                reason: witness.reason,
                place: example.place.clone(),
                pair,
                example: Some(Box::new(example)),
            })
        };
        let rules = Vec::from_iter(self.pairs.iter().filter(is_worse).filter_map(changed));
        let failed = |side| self.pairs.iter().filter(move |it| outcome(it, side) == Outcome::Fails);
        let others = failed(NEW).filter(|pair| !is_worse(pair));
        (!rules.is_empty()).then(|| ChangedRun {
            label: Label::new(found, file),
            passed_before: failed(OLD).next().is_none(),
            passed_now: failed(NEW).next().is_none(),
            rules,
            also_fails: others.filter_map(|&pair| self.name(pair, NEW)).collect(),
        })
    }
}

impl Consumer for Comparing<'_> {
    type Worker = [Checker; 2];
    type Batch = Found;

    fn worker(&self) -> Self::Worker {
        self.specs.map(Spec::checker)
    }

    fn batch(&self) -> Found {
        Found::default()
    }

    fn add(
        &self,
        checkers: &mut Self::Worker,
        batch: &mut Found,
        found: &LocatedRun,
        file: &str,
    ) -> Result<(), ReadError> {
        checkers.iter_mut().try_for_each(|checker| checker.check_found(found))?;
        batch.labels.push(Label::new(found, file));
        // It fails every rule of any spec, which says nothing about the edit.
        if found.run.crash().is_some() {
            batch.crashed += 1;
            return Ok(());
        }
        batch.is_triggered |= checkers.iter().flat_map(Checker::outcomes).any(|it| it.triggered);
        batch.unjudged.add(&checkers[NEW], found, file, false);
        for side in [OLD, NEW] {
            batch.worse_by[side].extend(self.changed(side, checkers, found, file));
        }
        Ok(())
    }

    fn take(&self, batch: Found) -> Result<bool, Error> {
        let (total, names) = &mut *lock(&self.total);
        batch.labels.iter().for_each(|label| names.add(label));
        total.crashed += batch.crashed;
        total.is_triggered |= batch.is_triggered;
        total.unjudged.merge(batch.unjudged);
        for (all, runs) in total.worse_by.iter_mut().zip(batch.worse_by) {
            for mut run in runs {
                if all.len() >= limits::CASES_IN_FULL {
                    run.rules.iter_mut().for_each(|rule| rule.example = None);
                }
                all.push(run);
            }
        }
        Ok(true)
    }
}
