//! One side of a diff: what is kept of each run, by case and trial.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use crate::run::Run;
use crate::summary::{Example, Measure, Score};

#[derive(Debug, Default)]
pub struct Side {
    pub name: String,
    pub cases: BTreeMap<Box<str>, Trials>,
    /// Runs that a later one with the same case and trial has replaced.
    pub superseded: usize,
    pub skipped: usize,
}

#[derive(Debug, Default)]
pub struct Trials(BTreeMap<Option<u64>, Trial>);

#[derive(Debug)]
pub struct Trial {
    case: Box<str>,
    number: Option<u64>,
    grade: Option<bool>,
    tools: Vec<Box<str>>,
    output_hash: Option<u64>,
    /// The rules that it breaks, and where wanted how.
    pub failures: Vec<(usize, Option<Box<Example>>)>,
}

impl Trial {
    /// `None` if the run has no case id.
    pub fn new(run: &Run) -> Option<Self> {
        let hash = |text: &str| foldhash::quality::FixedState::default().hash_one(text);
        Some(Self {
            case: run.case()?.into(),
            number: run.trial,
            grade: run.grade,
            tools: run.steps().map(|step| step.name().into()).collect(),
            output_hash: run.output().map(|output| hash(&output.text())),
            failures: Vec::new(),
        })
    }
}

impl Side {
    pub fn add(&mut self, mut trial: Trial) {
        let trials = self.cases.entry(std::mem::take(&mut trial.case)).or_default();
        self.superseded += usize::from(trials.0.insert(trial.number, trial).is_some());
    }

    pub fn runs(&self) -> usize {
        self.cases.values().map(Trials::len).sum()
    }
}

impl Trials {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn score(&self, measure: Measure) -> Score {
        let passed = |trial: &Trial| match measure {
            Measure::Grade => trial.grade,
            Measure::Rule(rule) => Some(trial.failures.iter().all(|(failed, _)| *failed != rule)),
        };
        let count = |score: Score, passed: bool| Score {
            passes: score.passes + u64::from(passed),
            runs: score.runs + 1,
        };
        self.0.values().filter_map(passed).fold(Score::default(), count)
    }

    pub fn example(&self, rule: usize) -> Option<&Example> {
        let mut failures = self.0.values().flat_map(|trial| &trial.failures);
        failures.find_map(|(failed, example)| example.as_deref().filter(|_| *failed == rule))
    }

    pub fn tools(&self) -> &[Box<str>] {
        commonest(self.0.values().map(|trial| &trial.tools[..])).unwrap_or_default()
    }

    pub fn output(&self) -> Option<u64> {
        commonest(self.0.values().map(|trial| trial.output_hash)).flatten()
    }
}

/// A tie goes by value, so that the order of the trials does not look like a change.
fn commonest<T: Ord>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::<T, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}
