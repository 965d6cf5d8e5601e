//! Deterministic automata over numbered letters. Nothing here knows of traces or specs.

mod counter;
mod dfa;
mod distances;
mod inclusion;
mod minimize;
mod order;
mod scope;
mod sequence;

pub use counter::{Bounds, Counter};
pub use dfa::Dfa;
pub use distances::Distances;
pub use order::{Precedence, Response};
pub use scope::Scope;
pub use sequence::{Repetition, sequence};

use crate::limits;

pub type Letter = usize;
pub type LetterSet = fixedbitset::FixedBitSet;
pub type State = u32;

/// Every automaton starts here.
pub const START: State = 0;

/// Which limit a construction ran into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooBig {
    States,
    Letters,
    Work,
}

/// The work that may still be spent, so that no spec takes long to compile or to refuse.
#[derive(Debug)]
pub struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(limits::COMPILE_WORK)
    }
}

impl Budget {
    pub fn new(work: usize) -> Self {
        Self(work)
    }

    pub fn left(&self) -> usize {
        self.0
    }

    pub fn spend(&mut self, work: usize) -> Result<(), TooBig> {
        let left = self.0.checked_sub(work);
        self.0 = left.unwrap_or(0);
        left.map(drop).ok_or(TooBig::Work)
    }
}

/// An automaton as a table, or as a number where a table would only count.
#[derive(Debug)]
pub enum Machine {
    Table(Dfa),
    Counter(Counter),
}

impl Machine {
    #[inline]
    pub fn next(&self, state: State, letter: Letter) -> State {
        match self {
            Self::Table(dfa) => dfa.next(state, letter),
            Self::Counter(counter) => counter.next(state, letter),
        }
    }

    #[inline]
    pub fn accepts(&self, state: State) -> bool {
        match self {
            Self::Table(dfa) => dfa.accepts(state),
            Self::Counter(counter) => counter.accepts(state),
        }
    }

    /// The answer, if no continuation can change it.
    #[inline]
    pub fn decided(&self, state: State) -> Option<bool> {
        match self {
            Self::Table(dfa) => dfa.decided(state),
            Self::Counter(counter) => counter.decided(state),
        }
    }

    pub fn run(&self, letters: impl IntoIterator<Item = Letter>) -> State {
        letters.into_iter().fold(START, |state, letter| self.next(state, letter))
    }

    pub fn to_table(&self, budget: &mut Budget) -> Result<Dfa, TooBig> {
        match self {
            Self::Table(dfa) => Ok(dfa.clone()),
            Self::Counter(counter) => counter.to_table(budget),
        }
    }
}
