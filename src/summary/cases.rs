//! Verdicts by case, for the statistics that need to know which runs are trials of one task.

use indexmap::IndexMap;
use indexmap::map::Entry;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::check::Outcome;

/// One run: whether it was graded, whether its grade was a failure, and then each rule's failure.
/// If some rate is of triggered runs, whether each rule was untriggered comes last.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Flags(SmallVec<[u64; 2]>);

/// The flags before the rules'.
const GRADED: usize = 0;
const GRADED_FAIL: usize = 1;
const FIRST_RULE: usize = 2;

impl Flags {
    pub fn new(grade: Option<bool>, outcomes: &[Outcome], columns: usize) -> Self {
        let mut words: SmallVec<[u64; 2]> =
            smallvec::smallvec![0; (FIRST_RULE + columns).div_ceil(64)];
        words[0] =
            u64::from(grade.is_some()) << GRADED | u64::from(grade == Some(false)) << GRADED_FAIL;
        let untriggered = outcomes.iter().map(|outcome| !outcome.triggered);
        let flags = outcomes.iter().map(|outcome| !outcome.passed).chain(untriggered);
        for (bit, flag) in (FIRST_RULE..FIRST_RULE + columns).zip(flags) {
            words[bit / 64] |= u64::from(flag) << (bit % 64);
        }
        Self(words)
    }

    fn get(&self, bit: usize) -> u32 {
        (self.0[bit / 64] >> (bit % 64) & 1) as u32
    }
}

/// Most logs have one run for each case, and that is kept in a few bytes.
#[derive(Debug, Serialize, Deserialize)]
pub enum Case {
    Once(Flags),
    Repeated { runs: u32, counts: Box<[u32]> },
}

/// So many passes in so many runs.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Score {
    pub passes: u64,
    pub runs: u64,
}

impl Score {
    /// With no runs, none has failed.
    pub fn rate(self) -> f64 {
        if self.runs == 0 { 1.0 } else { self.passes as f64 / self.runs as f64 }
    }
}

/// What a rate is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Grade,
    Rule(usize),
    /// One of so many rules, in the runs that trigger it.
    Triggered {
        rule: usize,
        of: usize,
    },
}

impl Case {
    fn count(&self, bit: usize) -> u64 {
        match self {
            Self::Once(flags) => flags.get(bit).into(),
            Self::Repeated { counts, .. } => counts[bit].into(),
        }
    }

    fn add(&mut self, other: &Self, columns: usize) {
        if let Self::Once(first) = self {
            let counts = (0..FIRST_RULE + columns).map(|bit| first.get(bit)).collect();
            *self = Self::Repeated { runs: 1, counts };
        }
        if let Self::Repeated { runs, counts } = self {
            *runs = runs.saturating_add(other.runs() as u32);
            for (bit, count) in counts.iter_mut().enumerate() {
                *count = count.saturating_add(other.count(bit) as u32);
            }
        }
    }

    pub fn runs(&self) -> u64 {
        if let Self::Repeated { runs, .. } = self { (*runs).into() } else { 1 }
    }

    pub fn score(&self, measure: Measure) -> Score {
        let (runs, failures) = match measure {
            Measure::Grade => (self.count(GRADED), self.count(GRADED_FAIL)),
            Measure::Rule(rule) => (self.runs(), self.count(FIRST_RULE + rule)),
            Measure::Triggered { rule, of } => {
                (self.runs() - self.count(FIRST_RULE + of + rule), self.count(FIRST_RULE + rule))
            }
        };
        Score { passes: runs - failures, runs }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Cases {
    pub by_name: IndexMap<Box<str>, Case, foldhash::fast::RandomState>,
    /// The indexes of the cases that have several runs.
    repeated: Vec<usize>,
    /// Some cases came when there was no more room.
    pub overflowed: bool,
}

impl Cases {
    pub fn add(&mut self, name: Box<str>, case: Case, columns: usize, room: usize) {
        if self.by_name.len() >= room && !self.by_name.contains_key(&name) {
            self.overflowed = true;
            return;
        }
        let entry = self.by_name.entry(name);
        let (index, was_repeated) = match entry {
            Entry::Vacant(entry) => (entry.insert_entry(case).index(), false),
            Entry::Occupied(mut entry) => {
                let was_repeated = entry.get().runs() > 1;
                entry.get_mut().add(&case, columns);
                (entry.index(), was_repeated)
            }
        };
        self.repeated.extend((!was_repeated && self.by_name[index].runs() > 1).then_some(index));
    }

    pub fn merge(&mut self, later: Self, columns: usize, room: usize) {
        if self.by_name.is_empty() && !later.by_name.is_empty() {
            *self = later;
            return;
        }
        self.overflowed |= later.overflowed;
        later.by_name.into_iter().for_each(|(name, case)| self.add(name, case, columns, room));
    }

    /// The cases that have several runs, in the order of their second.
    pub fn repeated(&self) -> impl Iterator<Item = (&str, &Case)> {
        self.repeated
            .iter()
            .filter_map(|&index| self.by_name.get_index(index))
            .map(|(name, case)| (&**name, case))
    }
}
