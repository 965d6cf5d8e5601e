//! An automaton applied to the stretch after, or before, each occurrence of a letter.

use super::inclusion::Inclusion;
use super::{Budget, Dfa, Letter, LetterSet, START, State, TooBig};

pub struct Scope<'l> {
    pub anchor: &'l LetterSet,
    /// The letters that cut a stretch short.
    pub limit: &'l LetterSet,
    /// The letters in which a whole stretch lies, and those whose every anchor has such a stretch.
    pub inner: &'l LetterSet,
    pub only_inner: &'l LetterSet,
    /// A stretch may begin or end inside a letter. The body then has further letters for those
    /// portions, and these are the offsets from a letter to them.
    pub heads: Vec<usize>,
    pub inners: Vec<usize>,
    pub tails: Vec<usize>,
}

/// The states that the portions of `letter` lead to. With no portions, nothing is read.
fn read<'r>(
    body: &'r Dfa,
    state: State,
    letter: Letter,
    offsets: &'r [usize],
) -> impl Iterator<Item = State> + 'r {
    let moved = offsets.iter().map(move |offset| body.next(state, letter + offset));
    moved.chain(offsets.is_empty().then_some(state))
}

impl Scope<'_> {
    /// Whether the stretch that has come to `state` may end in `letter`.
    fn may_end(&self, body: &Dfa, state: State, letter: Letter) -> bool {
        read(body, state, letter, &self.heads).all(|state| body.accepts(state))
    }

    fn fails_inside(&self, body: &Dfa, letter: Letter) -> bool {
        self.inner[letter] && !read(body, START, letter, &self.inners).all(|it| body.accepts(it))
    }

    fn has_outer_anchor(&self, letter: Letter) -> bool {
        self.anchor[letter] && !self.only_inner[letter]
    }

    /// Each anchor starts a copy of `body`, and all copies must accept. A copy that another
    /// implies is dropped; without that, `after a: count(b) <= 100` would pass through 2^100 sets.
    pub fn after(&self, body: &Dfa, budget: &mut Budget) -> Result<Dfa, TooBig> {
        let inclusion = Inclusion::new(body, budget)?;
        let all_accept = |copies: &Vec<State>| copies.iter().all(|&copy| body.accepts(copy));
        let step = |copies: &Vec<State>, letter: Letter, budget: &mut Budget| {
            budget.spend(copies.len() * copies.len().div_ceil(8))?;
            let may_end = |&copy: &State| self.may_end(body, copy, letter);
            if self.fails_inside(body, letter)
                || (self.limit[letter] && !copies.iter().all(may_end))
            {
                return Ok(None);
            }
            let going_on = if self.limit[letter] { &[][..] } else { copies };
            let moved = going_on.iter().map(|&copy| body.next(copy, letter));
            let started = read(body, START, letter, &self.tails);
            let mut strictest = Vec::new();
            for copy in moved.chain(started.filter(|_| self.has_outer_anchor(letter))) {
                match body.decided(copy) {
                    Some(false) => return Ok(None),
                    None if !strictest.iter().any(|&other| inclusion.implies(other, copy)) => {
                        strictest.retain(|&other| !inclusion.implies(copy, other));
                        strictest.push(copy);
                    }
                    _ => {}
                }
            }
            strictest.sort_unstable();
            Ok(Some(strictest))
        };
        Dfa::explore(self.anchor.len(), budget, Vec::new(), step, all_accept)
    }

    /// One copy of `body` runs from the latest limit, and must accept whenever an anchor comes.
    pub fn before(&self, body: &Dfa, budget: &mut Budget) -> Result<Dfa, TooBig> {
        let step = |&state: &State, letter: Letter, _: &mut Budget| {
            let fails = self.fails_inside(body, letter)
                || (self.has_outer_anchor(letter) && !self.may_end(body, state, letter));
            Ok((!fails).then(|| match self.limit[letter] {
                true => body.next(START, letter + self.tails.first().unwrap_or(&0)),
                false => body.next(state, letter),
            }))
        };
        Dfa::explore(self.anchor.len(), budget, START, step, |_| true)
    }
}
