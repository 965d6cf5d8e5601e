//! All that the rules need to know of an event.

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
    /// For an event that has not happened, and that one rule's tracker is to be shown.
    pub fn supposed(matched: FixedBitSet) -> Self {
        let (status, letters, moves, probes, gaps) = Default::default();
        Self { status, matched, letters, moves, probes, gaps }
    }

    pub fn is(&self, matcher: MatcherId) -> bool {
        self.matched[matcher.0]
    }
}

/// One lane to step, and the column of its table to step it by.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub lane: u32,
    pub column: u32,
}

/// The event in hand.
pub struct Seen<'s> {
    /// The run so far, in which it has this index.
    pub events: &'s [Event<'s>],
    pub index: usize,
    pub view: &'s View<'s>,
    pub class: &'s Class,
    /// It is a call that could still end in any way.
    pub is_outcome_open: bool,
}
