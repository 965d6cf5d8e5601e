//! One side of a diff: what is kept of each run, by case and trial.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use super::gate::Measure;
use crate::check::Unjudged;
use crate::run::Run;
use crate::summary::{Example, Score};

/// What to make of runs with the same case and trial.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Repeats {
    /// The last one counts, as in a log that is appended to
    #[default]
    Last,
    /// Each is a trial of its own
    Trials,
}

/// The tools that a run called, in order.
pub type Path = Arc<[Box<str>]>;

#[derive(Debug, Default)]
pub struct Side {
    pub name: String,
    pub repeats: Repeats,
    pub unjudged: Unjudged,
    pub cases: BTreeMap<Arc<str>, Trials>,
    pub skipped: usize,
    pub denied: u64,
    /// Runs that took the same path share one copy of it.
    paths: foldhash::HashSet<Path>,
    /// Traces with nothing of an agent in them.
    pub set_aside: u64,
}

#[derive(Debug, Default)]
pub struct Trials {
    /// The last run with each trial number.
    pub(super) last: BTreeMap<Option<u64>, Trial>,
    /// Earlier runs that count too.
    repeated: Vec<Trial>,
    /// Earlier runs that do not.
    superseded: Vec<Trial>,
}

#[derive(Clone, Debug)]
pub struct Trial {
    case: Arc<str>,
    denied: u32,
    number: Option<u64>,
    /// Moves to the side when the trial is added.
    pub unjudged: Unjudged,
    grade: Option<bool>,
    pub(super) crashed: bool,
    tools: Path,
    output_hash: Option<u64>,
    /// The rules that it breaks, and where wanted how.
    pub failures: Vec<(usize, Option<Arc<Example>>)>,
}

impl Trial {
    /// `None` if the run has no case id.
    pub fn new(run: &Run) -> Option<Self> {
        let hash = |text: &str| foldhash::quality::FixedState::default().hash_one(text);
        let crashed = run.crash().is_some();
        Some(Self {
            case: run.case()?.into(),
            number: run.trial,
            grade: if crashed { Some(false) } else { run.grade },
            crashed,
            denied: run.denied,
            unjudged: Unjudged::default(),
            tools: run.steps().map(|step| step.name().into()).collect(),
            output_hash: run.output().map(|output| hash(&output)),
            failures: Vec::new(),
        })
    }

    /// The same crash, for a case that it kept from starting.
    pub(super) fn unstarted(&self, case: &str) -> Self {
        Self { case: case.into(), tools: Path::default(), output_hash: None, ..self.clone() }
    }

    fn passed(&self, measure: Measure) -> Option<bool> {
        match measure {
            Measure::Grade => self.grade,
            Measure::Finished => Some(!self.crashed),
            Measure::Rule(rule) => Some(self.failures.iter().all(|(failed, _)| *failed != rule)),
        }
    }
}

impl Side {
    pub fn new(name: String, repeats: Repeats) -> Self {
        Self { name, repeats, ..Self::default() }
    }

    pub fn add(&mut self, mut trial: Trial) {
        match self.paths.get(&trial.tools) {
            Some(path) => trial.tools = Arc::clone(path),
            None => drop(self.paths.insert(Arc::clone(&trial.tools))),
        }
        self.denied += u64::from(trial.denied);
        self.unjudged.merge(std::mem::take(&mut trial.unjudged));
        let trials = self.cases.entry(std::mem::take(&mut trial.case)).or_default();
        let Some(earlier) = trials.last.insert(trial.number, trial) else { return };
        match self.repeats {
            Repeats::Last => trials.superseded.push(Trial { tools: Path::default(), ..earlier }),
            Repeats::Trials => trials.repeated.push(earlier),
        }
    }

    pub fn crashes(&self) -> usize {
        self.cases.values().map(Trials::crashes).sum()
    }

    pub fn totals(&self) -> Totals {
        Totals {
            name: self.name.clone(),
            runs: self.cases.values().map(Trials::len).sum(),
            crashes: self.crashes(),
            superseded: self.cases.values().map(|trials| trials.superseded.len()).sum(),
            skipped: self.skipped,
            set_aside: self.set_aside,
            denied: self.denied,
        }
    }
}

/// What a report says of one side as a whole.
#[derive(Debug)]
pub struct Totals {
    pub name: String,
    pub runs: usize,
    pub crashes: usize,
    /// Runs that a later one with the same case and trial has replaced.
    pub superseded: usize,
    pub skipped: usize,
    pub set_aside: u64,
    pub denied: u64,
}

impl Trials {
    fn counted(&self) -> impl Iterator<Item = &Trial> {
        self.repeated.iter().chain(self.last.values())
    }

    pub fn len(&self) -> usize {
        self.repeated.len() + self.last.len()
    }

    pub fn crashes(&self) -> usize {
        self.counted().filter(|trial| trial.crashed).count()
    }

    pub fn has_steps(&self) -> bool {
        self.counted().any(|trial| !trial.tools.is_empty())
    }

    /// Whether any run has a grade of its own, and not just that of a crash.
    pub fn is_graded(&self) -> bool {
        self.crashes() + self.ungraded() < self.len()
    }

    /// Runs that finished and have no grade.
    pub fn ungraded(&self) -> usize {
        self.counted().filter(|trial| trial.grade.is_none()).count()
    }

    /// Superseded runs that came out otherwise than the run that replaced them.
    pub fn overruled(&self, measures: &[Measure]) -> usize {
        let differs = |earlier: &&Trial| {
            let last = self.last.get(&earlier.number);
            last.is_some_and(|last| {
                measures.iter().any(|&it| earlier.passed(it) != last.passed(it))
            })
        };
        self.superseded.iter().filter(differs).count()
    }

    /// Whether each run passed, where it has the measure.
    pub fn outcomes(&self, measure: Measure) -> impl Iterator<Item = Option<bool>> {
        self.counted().map(move |trial| trial.passed(measure))
    }

    pub fn score(&self, measure: Measure) -> Score {
        let count = |score: Score, passed: bool| Score {
            passes: score.passes + u64::from(passed),
            runs: score.runs + 1,
        };
        self.outcomes(measure).flatten().fold(Score::default(), count)
    }

    pub fn example(&self, rule: usize) -> Option<Arc<Example>> {
        let mut failures = self.counted().flat_map(|trial| &trial.failures);
        failures.find_map(|(failed, example)| example.clone().filter(|_| *failed == rule))
    }

    pub fn tools(&self) -> Path {
        commonest(self.counted().map(|trial| &trial.tools)).cloned().unwrap_or_default()
    }

    pub fn output(&self) -> Option<u64> {
        commonest(self.counted().map(|trial| trial.output_hash)).flatten()
    }
}

/// A tie goes by value, so that the order of the trials does not look like a change.
fn commonest<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::<T, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}
