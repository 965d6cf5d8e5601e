//! Deterministic automata over numbered letters. Nothing here knows of traces or specs.

mod budget;
mod counter;
mod dfa;
mod distances;
mod inclusion;
mod machine;
mod minimize;
mod order;
mod scope;
mod sequence;

pub use budget::{Budget, TooBig};
pub use counter::{Bounds, Counter};
pub use dfa::Dfa;
pub use distances::Distances;
pub use machine::Machine;
pub use order::{Precedence, Response};
pub use scope::Scope;
pub use sequence::{Repetition, sequence};

pub type Letter = usize;
pub type LetterSet = fixedbitset::FixedBitSet;
pub type State = u32;

/// Every automaton starts here.
pub const START: State = 0;
