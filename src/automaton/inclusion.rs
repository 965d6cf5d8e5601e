//! Which states of an automaton ask at least as much as which others.

use fixedbitset::FixedBitSet;

use super::minimize::Predecessors;
use super::{Budget, Dfa, State, TooBig};

/// The relation has a bit for each pair of states, so larger automata go without it.
const LARGEST: usize = 2048;

pub struct Inclusion {
    states: usize,
    /// The pairs `(p, q)` where some word is accepted from `p` and not from `q`.
    escapes: Option<FixedBitSet>,
}

impl Inclusion {
    pub fn new(dfa: &Dfa, budget: &mut Budget) -> Result<Self, TooBig> {
        let (states, letters) = (dfa.states(), dfa.letters());
        if states > LARGEST {
            return Ok(Self { states, escapes: None });
        }
        budget.spend(states * states * letters / 2)?;
        let all = || 0..states as State;
        let table: Vec<State> =
            all().flat_map(|state| (0..letters).map(move |l| dfa.next(state, l))).collect();
        let predecessors = Predecessors::new(letters, &table);
        let mut escapes = FixedBitSet::with_capacity(states * states);
        let mut is_new = |&(p, q): &(State, State)| !escapes.put(p as usize * states + q as usize);
        let mut pending = Vec::new();
        for p in all().filter(|&p| dfa.accepts(p)) {
            pending.extend(all().filter(|&q| !dfa.accepts(q)).map(|q| (p, q)).filter(&mut is_new));
        }
        while let Some((p, q)) = pending.pop() {
            for letter in 0..letters {
                for &p in predecessors.of(p, letter) {
                    let pairs = predecessors.of(q, letter).iter().map(|&q| (p, q));
                    pending.extend(pairs.filter(&mut is_new));
                }
            }
        }
        Ok(Self { states, escapes: Some(escapes) })
    }

    /// Whether every word accepted from `strict` is known to be accepted from `lax`.
    pub fn implies(&self, strict: State, lax: State) -> bool {
        let pair = strict as usize * self.states + lax as usize;
        self.escapes.as_ref().map_or(strict == lax, |escapes| !escapes[pair])
    }
}
