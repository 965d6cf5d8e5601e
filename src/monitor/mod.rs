//! The data rules: those that no finite automaton can check, because they remember values.
//!
//! Each is one file in `rules/`, with a [`DataRule`] and its [`Monitor`]. The compiler, the checker,
//! the prover and the guard use those two traits, and name no particular rule.

mod calls;
mod clock;
mod collections;
mod interface;
mod nearest;
mod observation;
mod reason;
mod sameness;
mod texts;
mod words;

mod rules {
    pub mod deadlines;
    pub mod expected;
    pub mod loops;
    pub mod rates;
    pub mod recency;
    pub mod repeats;
    pub mod sources;
    pub mod stretches;
    pub mod sums;
}

pub use self::calls::{CallList, Comparing, ToolFilter, Unusable};
pub use self::clock::Micros;
pub use self::collections::{ForkList, ForkMap};
pub use self::interface::{DataRule, Monitor, ProverHint};
pub use self::observation::{MatcherId, Observation};
pub use self::reason::{Past, Reason, shown};
pub use self::rules::deadlines::Deadline;
pub use self::rules::expected::Expected;
pub use self::rules::loops::NoLoop;
pub use self::rules::rates::Rate;
pub use self::rules::recency::Recency;
pub use self::rules::repeats::NoRepeat;
pub use self::rules::sources::Sourced;
pub use self::rules::stretches::Scoped;
pub use self::rules::sums::Sum;
pub use self::sameness::Sameness;
pub use self::words::stands_in;
