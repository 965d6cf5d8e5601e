//! How many letters each state is from a wanted answer.

use std::collections::VecDeque;

use super::minimize::Predecessors;
use super::{Bounds, Budget, Machine, State, TooBig};

pub enum Distances {
    Table(Vec<Option<u64>>),
    Counting { bounds: Bounds, accept: bool },
}

impl Distances {
    pub fn new(machine: &Machine, accept: bool, budget: &mut Budget) -> Result<Self, TooBig> {
        let dfa = match machine {
            Machine::Table(dfa) => dfa,
            Machine::Counter(counter) => {
                return Ok(Self::Counting { bounds: counter.bounds, accept });
            }
        };
        budget.spend(dfa.states() * dfa.letters())?;
        let predecessors = Predecessors::new(dfa.letters(), dfa.table());
        let mut distances: Vec<_> = (0..dfa.states() as State)
            .map(|state| (dfa.accepts(state) == accept).then_some(0))
            .collect();
        let mut queue: VecDeque<State> = (0..dfa.states() as State)
            .filter(|&state| distances[state as usize].is_some())
            .collect();
        while let Some(state) = queue.pop_front() {
            for &source in (0..dfa.letters()).flat_map(|letter| predecessors.of(state, letter)) {
                if distances[source as usize].is_none() {
                    distances[source as usize] =
                        distances[state as usize].map(|distance| distance + 1);
                    queue.push_back(source);
                }
            }
        }
        Ok(Self::Table(distances))
    }

    /// `None` if no word leads there.
    pub fn from(&self, state: State) -> Option<u64> {
        let (bounds, accept, count) = match *self {
            Self::Table(ref distances) => return distances[state as usize],
            Self::Counting { bounds, accept } => (bounds, accept, u64::from(state)),
        };
        let (Bounds::Range { from: edge, .. } | Bounds::Except(edge)) = bounds;
        let targets = [count, edge, bounds.ceiling()]
            .into_iter()
            .filter(|&target| bounds.allow(target) == accept);
        targets.filter_map(|target| target.checked_sub(count)).min()
    }
}
