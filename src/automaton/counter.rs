//! Counting, where the state is the count and a large bound costs nothing.

use super::{Budget, Dfa, Letter, LetterSet, START, State, TooBig};

/// The counts that are allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bounds {
    /// `from` is allowed, and `until` is the first count above it that is not.
    Range {
        from: u64,
        until: Option<u64>,
    },
    Except(u64),
}

impl Bounds {
    pub fn allow(self, count: u64) -> bool {
        match self {
            Self::Range { from, until } => from <= count && until.is_none_or(|until| count < until),
            Self::Except(banned) => count != banned,
        }
    }

    /// The count from which all higher ones are alike.
    pub fn ceiling(self) -> u64 {
        match self {
            Self::Range { from, until } => until.unwrap_or(from),
            Self::Except(banned) => banned.saturating_add(1),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Counter {
    pub counted: LetterSet,
    pub bounds: Bounds,
}

impl Counter {
    #[inline]
    pub fn next(&self, state: State, letter: Letter) -> State {
        let counts = self.counted[letter] && u64::from(state) < self.bounds.ceiling();
        state.saturating_add(counts.into())
    }

    pub fn accepts(&self, state: State) -> bool {
        self.bounds.allow(state.into())
    }

    pub fn decided(&self, state: State) -> Option<bool> {
        (u64::from(state) >= self.bounds.ceiling()).then(|| self.accepts(state))
    }

    pub fn to_table(&self, budget: &mut Budget) -> Result<Dfa, TooBig> {
        let step = |&state: &State, letter, _: &mut Budget| Ok(Some(self.next(state, letter)));
        Dfa::explore(self.counted.len(), budget, START, step, |&state| self.accepts(state))
    }
}
