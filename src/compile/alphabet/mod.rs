//! Splits a rule's matchers, which may overlap, into disjoint letters.
//!
//! A letter is a set of matchers that some event satisfies, and no others. Each rule has its own
//! letters, since one alphabet for the whole spec would double with every condition in it.
//!
//! 1. `name_classes` finds which of the rule's name sets one tool name can be in at once.
//! 2. `event_kinds` combines those classes with each kind of event, each status and each answer to
//!    the tests. Different tests count as independent, which may add a letter but never loses one.
//! 3. Events that satisfy the same matchers get one letter.

mod event_kinds;
mod name_classes;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

pub use self::event_kinds::{EventTraits, Ways, event_kinds};
use super::atoms::{Atom, EVERY_STEP, MatcherId};
use super::names::NameSet;
use crate::automaton::{Budget, Letter, LetterSet, TooBig};
use crate::formula::Formula;
use crate::limits;

type Set<T> = IndexSet<T, foldhash::fast::RandomState>;

#[derive(Debug)]
pub struct Alphabet {
    matchers: Set<MatcherId>,
    /// For each letter, which of `matchers` it satisfies.
    signatures: Set<FixedBitSet>,
    /// Whether every letter has a second form, for a step in the same batch as the step before it.
    batched: bool,
}

impl Alphabet {
    /// `written` are a rule's matchers, and `formula` looks one up.
    pub fn new<'f>(
        written: impl Iterator<Item = MatcherId>,
        formula: impl Fn(MatcherId) -> &'f Formula<Atom>,
        name_sets: &IndexSet<NameSet>,
        batched: bool,
        budget: &mut Budget,
    ) -> Result<Self, TooBig> {
        let matchers: Set<MatcherId> = [EVERY_STEP].into_iter().chain(written).collect();
        let formulas: Vec<_> = matchers.iter().copied().map(formula).collect();
        let mut signatures = Set::default();
        event_kinds(&formulas, name_sets, Ways::One, budget, |_, signature| {
            signatures.insert(signature);
            if signatures.len() > limits::LETTERS { Err(TooBig::Letters) } else { Ok(()) }
        })?;
        Ok(Self { matchers, signatures, batched })
    }

    pub fn len(&self) -> usize {
        self.signatures.len() << usize::from(self.batched)
    }

    /// The letter of an event that satisfies just the program's matchers in `matched`.
    pub fn letter(&self, matched: &FixedBitSet) -> Letter {
        let mut signature = FixedBitSet::with_capacity(self.matchers.len());
        self.matchers.iter().enumerate().for_each(|(bit, id)| signature.set(bit, matched[id.0]));
        let letter = self.signatures.get_index_of(&signature);
        debug_assert!(letter.is_some(), "the alphabet must cover every event");
        letter.unwrap_or(0)
    }

    /// The form of `letter` for a step that is in the batch of the step before it.
    #[inline]
    pub fn same_batch_letter(&self, letter: Letter) -> Letter {
        if self.batched { letter + self.signatures.len() } else { letter }
    }

    /// Whether events with this letter satisfy any of the rule's matchers.
    pub fn is_relevant(&self, letter: Letter) -> bool {
        !self.signatures[letter].is_clear()
    }

    pub fn matchers(&self) -> impl Iterator<Item = MatcherId> {
        self.matchers.iter().copied()
    }

    pub fn letters_of(&self, matcher: MatcherId) -> LetterSet {
        let mut letters = LetterSet::with_capacity(self.len());
        if let Some(bit) = self.matchers.get_index_of(&matcher) {
            let has = |&letter: &Letter| self.signatures[letter % self.signatures.len()][bit];
            letters.extend((0..self.len()).filter(has));
        }
        letters
    }

    /// The letter of `matcher` that satisfies the fewest others.
    pub fn plainest_letter(&self, matcher: MatcherId) -> Option<Letter> {
        let bit = self.matchers.get_index_of(&matcher)?;
        let letters = (0..self.signatures.len()).filter(|&letter| self.signatures[letter][bit]);
        letters.min_by_key(|&letter| self.signatures[letter].count_ones(..))
    }

    /// The letters of the steps that open a batch.
    pub fn batch_starts(&self) -> LetterSet {
        let mut letters = self.letters_of(EVERY_STEP);
        letters.remove_range(self.signatures.len()..);
        letters
    }
}
