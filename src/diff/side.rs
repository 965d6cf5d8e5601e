//! One side of a diff: what is kept of each run, by case and trial.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::Arc;

use either::Either;
use indexmap::IndexMap;
use indexmap::map::Entry;

use super::examples::BrokenRule;
use super::gate::Measure;
use crate::check::Unjudged;
use crate::run::Run;
use crate::summary::{Models, Score};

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

/// The tools that a run called, in order. A name is shared, and its pointer is one word.
pub type Path = Arc<[Arc<String>]>;

#[derive(Debug, Default)]
pub struct Side {
    pub name: String,
    pub repeats: Repeats,
    pub unjudged: Unjudged,
    pub models: Models,
    /// The runs of each case that a filter left out. Those with no case are under the empty name.
    pub left_out: foldhash::HashMap<Arc<str>, usize>,
    pub cases: IndexMap<Arc<str>, Trials, foldhash::fast::RandomState>,
    pub skipped: usize,
    pub denied: u64,
    /// Traces with nothing of an agent in them.
    pub set_aside: u64,
}

/// Runs that took the same path share one copy of it, on both sides.
#[derive(Default)]
pub struct Paths {
    paths: foldhash::HashSet<Path>,
    names: foldhash::HashSet<Arc<String>>,
}

impl Paths {
    pub fn share(&mut self, tools: Vec<String>) -> Path {
        let name = |name: String| match self.names.get(&name) {
            Some(known) => Arc::clone(known),
            None => shared(&mut self.names, Arc::new(name)),
        };
        let path = tools.into_iter().map(name).collect();
        shared(&mut self.paths, path)
    }
}

/// The copy of `value` that is in `known`, to which it is added if there is none.
pub fn shared<T: Eq + std::hash::Hash + ?Sized>(
    known: &mut foldhash::HashSet<Arc<T>>,
    value: Arc<T>,
) -> Arc<T> {
    known.get(&value).cloned().unwrap_or_else(|| {
        known.insert(Arc::clone(&value));
        value
    })
}

/// The runs of one case. There may be a great many cases, most with one run.
#[derive(Debug)]
pub enum Trials {
    One(Trial),
    Several(Box<Several>),
}

#[derive(Debug, Default)]
pub struct Several {
    /// The last run with each trial number.
    last: BTreeMap<Option<u64>, Trial>,
    /// Earlier runs that count too.
    repeated: Vec<Trial>,
    /// Earlier runs that do not.
    superseded: Vec<Trial>,
}

#[derive(Clone, Debug)]
pub struct Trial {
    pub(super) number: Option<u64>,
    grade: Option<bool>,
    pub(super) crashed: bool,
    pub tools: Path,
    output_hash: Option<NonZeroU64>,
    pub failures: Box<[BrokenRule]>,
    /// The rules whose rates leave it out, since it did not trigger them.
    pub untriggered: Box<[usize]>,
    /// Its number among the runs that are stored for the HTML report.
    pub stored: u32,
}

impl Trial {
    /// It has no tools and no failures yet.
    pub fn new(run: &Run) -> Self {
        let hash = |text: &str| foldhash::quality::FixedState::default().hash_one(text);
        let crashed = run.crash().is_some();
        Self {
            number: run.trial,
            grade: if crashed { Some(false) } else { run.grade },
            crashed,
            tools: Path::default(),
            output_hash: run.output().map(|output| NonZeroU64::MIN | hash(&output)),
            failures: Box::default(),
            untriggered: Box::default(),
            stored: 0,
        }
    }

    /// The same crash, for a case that it kept from starting.
    pub(super) fn unstarted(&self) -> Self {
        Self { tools: Path::default(), output_hash: None, ..self.clone() }
    }

    pub fn has_failed(&self) -> bool {
        self.grade == Some(false) || !self.failures.is_empty()
    }

    fn passed(&self, measure: Measure) -> Option<bool> {
        match measure {
            Measure::Grade => self.grade,
            Measure::Finished => Some(!self.crashed),
            Measure::Rule(rule) if self.untriggered.contains(&rule) => None,
            Measure::Rule(rule) => Some(self.failures.iter().all(|failure| !failure.is(rule))),
        }
    }
}

impl Side {
    pub fn new(name: String, repeats: Repeats) -> Self {
        Self { name, repeats, ..Self::default() }
    }

    pub fn add(&mut self, case: Arc<str>, trial: Trial) {
        match self.cases.entry(case) {
            Entry::Vacant(entry) => drop(entry.insert(Trials::One(trial))),
            Entry::Occupied(entry) => entry.into_mut().change(|trials| {
                let Some(earlier) = trials.last.insert(trial.number, trial) else { return };
                match self.repeats {
                    Repeats::Last => trials.superseded.push(earlier),
                    Repeats::Trials => trials.repeated.push(earlier),
                }
            }),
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
            superseded: self.cases.values().map(|trials| trials.superseded().len()).sum(),
            skipped: self.skipped,
            set_aside: self.set_aside,
            left_out: self.left_out.values().sum(),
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
    pub left_out: usize,
    pub denied: u64,
}

impl Trials {
    fn change(&mut self, change: impl FnOnce(&mut Several)) {
        if let Self::One(only) = self {
            let last = BTreeMap::from([(only.number, only.clone())]);
            *self = Self::Several(Box::new(Several { last, ..Several::default() }));
        }
        if let Self::Several(several) = self {
            change(several);
        }
    }

    /// Takes out the last run with this trial number.
    pub fn remove(&mut self, number: u64) {
        self.change(|trials| drop(trials.last.remove(&Some(number))));
    }

    /// The last run with each trial number.
    pub fn last(&self) -> impl ExactSizeIterator<Item = &Trial> {
        match self {
            Self::One(only) => Either::Left(std::iter::once(only)),
            Self::Several(several) => Either::Right(several.last.values()),
        }
    }

    fn several(&self) -> Option<&Several> {
        if let Self::Several(several) = self { Some(several) } else { None }
    }

    fn repeated(&self) -> &[Trial] {
        self.several().map_or(&[], |several| &several.repeated)
    }

    pub fn superseded(&self) -> &[Trial] {
        self.several().map_or(&[], |several| &several.superseded)
    }

    pub fn counted(&self) -> impl Iterator<Item = &Trial> {
        self.repeated().iter().chain(self.last())
    }

    pub fn len(&self) -> usize {
        self.repeated().len() + self.last().len()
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
            let last = self.several().and_then(|several| several.last.get(&earlier.number));
            last.is_some_and(|last| {
                measures.iter().any(|&it| earlier.passed(it) != last.passed(it))
            })
        };
        self.superseded().iter().filter(differs).count()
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

    /// Where the first example of this rule's failure is kept.
    pub fn example(&self, rule: usize) -> Option<Range<u64>> {
        let failures = self.counted().flat_map(|trial| &trial.failures);
        failures.filter(|failure| failure.is(rule)).find_map(|failure| failure.example())
    }

    pub fn tools(&self) -> Path {
        commonest(self.counted().map(|trial| &trial.tools)).cloned().unwrap_or_default()
    }

    pub fn output(&self) -> Option<NonZeroU64> {
        commonest(self.counted().map(|trial| trial.output_hash)).flatten()
    }
}

/// A tie goes by value, so that the order of the trials does not look like a change.
fn commonest<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::<T, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}
