//! Which states of an automaton ask at least as much as which others.

use fixedbitset::FixedBitSet;

use super::minimize::Predecessors;
use super::{Budget, Dfa, State, TooBig};

/// The general relation has a bit for each pair of states, so larger automata go without it.
const LARGEST: usize = 2048;

pub enum Inclusion {
    /// The states ask more and more as their numbers rise, or less and less. Counting is like this.
    Chain {
        rising: bool,
    },
    /// The pairs `(p, q)` where some word is accepted from `p` and not from `q`.
    Escapes {
        states: usize,
        pairs: FixedBitSet,
    },
    Unknown,
}

/// Whether the order of the states is kept by every letter, and `accepts` changes only as `rising` says.
fn is_chain(dfa: &Dfa, rising: bool) -> bool {
    (1..dfa.states() as State).all(|high| {
        let (strict, lax) = if rising { (high, high - 1) } else { (high - 1, high) };
        let is_kept =
            (0..dfa.letters()).all(|letter| dfa.next(high - 1, letter) <= dfa.next(high, letter));
        is_kept && (dfa.accepts(lax) || !dfa.accepts(strict))
    })
}

impl Inclusion {
    pub fn new(dfa: &Dfa, budget: &mut Budget) -> Result<Self, TooBig> {
        let (states, letters) = (dfa.states(), dfa.letters());
        if let Some(rising) = [true, false].into_iter().find(|&rising| is_chain(dfa, rising)) {
            return Ok(Self::Chain { rising });
        }
        if states > LARGEST {
            return Ok(Self::Unknown);
        }
        budget.spend(states * states * letters / 2)?;
        let all = || 0..states as State;
        let predecessors = Predecessors::new(letters, dfa.table());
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
        Ok(Self::Escapes { states, pairs: escapes })
    }

    /// Whether every word accepted from `strict` is known to be accepted from `lax`.
    pub fn implies(&self, strict: State, lax: State) -> bool {
        match self {
            Self::Chain { rising: true } => strict >= lax,
            Self::Chain { rising: false } => strict <= lax,
            Self::Escapes { states, pairs } => !pairs[strict as usize * states + lax as usize],
            Self::Unknown => strict == lax,
        }
    }
}
