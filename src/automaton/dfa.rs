//! The dense table, how one is found by exploration, and the boolean operations.

use std::hash::Hash;

use indexmap::IndexSet;

use super::minimize::minimize;
use super::{Budget, Letter, START, State, TooBig};
use crate::limits;

/// A complete, minimal automaton. So it has at most one dead state, and entering it is the
/// earliest moment at which failure is certain.
#[derive(Clone, Debug)]
pub struct Dfa {
    letters: usize,
    /// One row of `letters` cells for each state.
    table: Vec<State>,
    accepting: Vec<bool>,
    dead: Option<State>,
    /// The state that accepts whatever follows.
    safe: Option<State>,
}

impl Dfa {
    /// The minimal automaton for a process with states of any type. `step` returns `None` to fail
    /// for good.
    pub(super) fn explore<S: Clone + Eq + Hash>(
        letters: usize,
        budget: &mut Budget,
        start: S,
        mut step: impl FnMut(&S, Letter, &mut Budget) -> Result<Option<S>, TooBig>,
        accepts: impl Fn(&S) -> bool,
    ) -> Result<Self, TooBig> {
        let mut states = IndexSet::<_, foldhash::fast::RandomState>::from_iter([Some(start)]);
        let (mut table, mut accepting) = (Vec::new(), Vec::new());
        while let Some(state) = states.get_index(accepting.len()).cloned() {
            budget.spend(4 * letters)?;
            accepting.push(state.as_ref().is_some_and(&accepts));
            for letter in 0..letters {
                let next = state.as_ref().map_or(Ok(None), |state| step(state, letter, budget))?;
                table.push(states.insert_full(next).0 as State);
            }
            if states.len() > limits::STATES {
                return Err(TooBig::States);
            }
        }
        let (table, accepting) = minimize(letters, &table, &accepting);
        let sink = |answer: bool| {
            let stays = |state: State| {
                table[state as usize * letters..][..letters].iter().all(|&next| next == state)
            };
            (0..accepting.len() as State).find(|&s| accepting[s as usize] == answer && stays(s))
        };
        Ok(Self { letters, dead: sink(false), safe: sink(true), table, accepting })
    }

    pub fn letters(&self) -> usize {
        self.letters
    }

    pub(super) fn table(&self) -> &[State] {
        &self.table
    }

    pub fn states(&self) -> usize {
        self.accepting.len()
    }

    #[inline]
    pub fn next(&self, state: State, letter: Letter) -> State {
        self.table[state as usize * self.letters + letter]
    }

    #[inline]
    pub fn accepts(&self, state: State) -> bool {
        self.accepting[state as usize]
    }

    #[inline]
    pub fn decided(&self, state: State) -> Option<bool> {
        let state = Some(state);
        (state == self.dead || state == self.safe).then(|| state == self.safe)
    }

    pub fn complement(mut self) -> Self {
        self.accepting.iter_mut().for_each(|accepts| *accepts = !*accepts);
        Self { dead: self.safe, safe: self.dead, ..self }
    }

    pub fn intersect(&self, other: &Self, budget: &mut Budget) -> Result<Self, TooBig> {
        let step = |&(left, right): &(State, State), letter, _: &mut Budget| {
            let (left, right) = (self.next(left, letter), other.next(right, letter));
            Ok((Some(left) != self.dead && Some(right) != other.dead).then_some((left, right)))
        };
        let accepts = |&(left, right): &(State, State)| self.accepts(left) && other.accepts(right);
        Self::explore(self.letters, budget, (START, START), step, accepts)
    }

    pub fn unite(self, other: Self, budget: &mut Budget) -> Result<Self, TooBig> {
        Ok(self.complement().intersect(&other.complement(), budget)?.complement())
    }
}
