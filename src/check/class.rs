//! A class of events that no rule can tell apart, with all that the rules need to know of them.

use fixedbitset::FixedBitSet;

use super::unjudged::Gap;
use crate::automaton::Letter;
use crate::compile::MatcherId;
use crate::field::View;
use crate::run::{Event, Status};

#[derive(Debug)]
pub struct Class {
    pub status: Status,
    /// Which of the program's matchers it satisfies.
    pub matched: FixedBitSet,
    /// Its letter in each rule's alphabet.
    pub letters: Vec<Letter>,
    pub moves: Vec<Move>,
    /// The probes that are about such events.
    pub probes: Vec<usize>,
    /// What the rules cannot judge of such events.
    pub gaps: Vec<Gap>,
}

impl Class {
    /// A view of one of its events, with the status that the rules go by.
    pub fn view<'v>(&self, event: &'v Event<'v>) -> View<'v> {
        let mut view = View::new(event);
        view.status = self.status;
        view
    }

    pub fn is(&self, matcher: MatcherId) -> bool {
        self.matched[matcher.0]
    }
}

/// One flat table to step, and the column to step it by.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub table: u32,
    pub column: u32,
}
