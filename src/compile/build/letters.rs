//! The letters that a part's automaton reads.
//!
//! They are the rule's own. The body of a scope that cuts steps has one more copy of them for each
//! portion of a step that it may be shown.

use crate::automaton::LetterSet;
use crate::compile::alphabet::Alphabet;
use crate::compile::atoms::MatcherId;
use crate::compile::in_step::{Piece, Portion, Role};

#[derive(Clone)]
pub struct Letters<'l> {
    alphabet: &'l Alphabet,
    /// The portions of each scope around the part, outermost first, and whether it is an `after`.
    scopes: Vec<(&'l [Portion], bool)>,
}

impl<'l> Letters<'l> {
    pub fn new(alphabet: &'l Alphabet) -> Self {
        Self { alphabet, scopes: Vec::new() }
    }

    pub fn inside(&self, portions: &'l [Portion], is_after: bool) -> Self {
        let mut inside = self.clone();
        inside.scopes.extend((!portions.is_empty()).then_some((portions, is_after)));
        inside
    }

    pub fn are_whole_steps(&self) -> bool {
        self.scopes.is_empty()
    }

    pub fn len(&self) -> usize {
        let copies = self.scopes.iter().map(|(portions, _)| 1 + portions.len());
        copies.fold(self.alphabet.len(), usize::saturating_mul)
    }

    /// The letters of a matcher that reads whole steps only. With no matcher there are none.
    pub fn of(&self, matcher: impl Into<Option<MatcherId>>) -> LetterSet {
        self.widen(self.whole(matcher.into()), None)
    }

    pub fn batch_starts(&self) -> LetterSet {
        self.widen(self.alphabet.batch_starts(), None)
    }

    /// The letters in which `matcher` has `role`. Of whole steps, those that are not `excused`.
    pub fn role(&self, matcher: MatcherId, role: Role, excused: Option<MatcherId>) -> LetterSet {
        let mut whole = self.whole(Some(matcher));
        whole.difference_with(&self.whole(excused));
        self.widen(whole, Some((matcher, role)))
    }

    /// The letters that have a reset and then `later`. Of whole steps, those of `stale`.
    pub fn stale(&self, later: MatcherId, stale: Option<MatcherId>) -> LetterSet {
        self.widen(self.whole(stale), Some((later, Role::Stale)))
    }

    fn whole(&self, matcher: Option<MatcherId>) -> LetterSet {
        let none = || LetterSet::with_capacity(self.alphabet.len());
        matcher.map_or_else(none, |matcher| self.alphabet.letters_of(matcher))
    }

    fn widen(&self, mut letters: LetterSet, key: Option<(MatcherId, Role)>) -> LetterSet {
        for (depth, &(portions, is_after)) in self.scopes.iter().enumerate() {
            let outer = Self { alphabet: self.alphabet, scopes: self.scopes[..depth].to_vec() };
            let whole = letters.clone();
            for portion in portions {
                let own = portion.roles.iter().find(|(other, _)| Some(*other) == key);
                let shown = match own {
                    Some(&(_, matcher)) => outer.of(matcher),
                    // `before` takes in the step of its limit.
                    None if !is_after && portion.piece == Piece::Tail => whole.clone(),
                    None => LetterSet::new(),
                };
                let offset = letters.len();
                letters.grow(offset + whole.len());
                letters.extend(shown.ones().map(|letter| letter + offset));
            }
        }
        letters
    }
}
