//! A class of events that no rule can tell apart, with all that the rules need to know of them.

use fixedbitset::FixedBitSet;

use super::unjudged::Gap;
use crate::automaton::Letter;
use crate::compile::{MatcherId, Program};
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
    /// For an event of which nothing is known. No rule is stepped by it.
    pub fn blank(program: &Program) -> Self {
        let (status, moves, probes, gaps) = Default::default();
        let matched = FixedBitSet::with_capacity(program.matchers.len());
        Self { status, matched, letters: vec![0; program.rules.len()], moves, probes, gaps }
    }

    /// Enough of a class to step trackers by. `None` if the program has no such matchers.
    pub fn matching(status: Status, matchers: &[usize], program: &Program) -> Option<Self> {
        let mut class = Self { status, ..Self::blank(program) };
        for &matcher in matchers {
            (matcher < program.matchers.len()).then(|| class.matched.insert(matcher))?;
        }
        let letters = program.rules.iter().map(|rule| rule.alphabet.letter(&class.matched));
        Some(Self { letters: letters.collect(), ..class })
    }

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
