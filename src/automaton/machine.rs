//! One face for both kinds of automaton.

use super::{Budget, Counter, Dfa, Letter, START, State, TooBig};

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
