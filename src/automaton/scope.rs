//! An automaton applied to the stretch after, or before, each occurrence of a letter.

use super::inclusion::Inclusion;
use super::{Budget, Dfa, Letter, LetterSet, START, State, TooBig};

pub struct Scope<'l> {
    pub anchor: &'l LetterSet,
    /// The letters that cut a stretch short.
    pub limit: Option<&'l LetterSet>,
}

impl Scope<'_> {
    fn is_limit(&self, letter: Letter) -> bool {
        self.limit.is_some_and(|limit| limit[letter])
    }

    /// Each anchor starts a copy of `body`, and all copies must accept. A copy that another
    /// implies is dropped; without that, `after a: count(b) <= 100` would pass through 2^100 sets.
    pub fn after(&self, body: &Dfa, budget: &mut Budget) -> Result<Dfa, TooBig> {
        let inclusion = Inclusion::new(body, budget)?;
        let all_accept = |copies: &Vec<State>| copies.iter().all(|&copy| body.accepts(copy));
        let step = |copies: &Vec<State>, letter: Letter, budget: &mut Budget| {
            budget.spend(copies.len() * copies.len().div_ceil(8))?;
            if self.is_limit(letter) && !all_accept(copies) {
                return Ok(None);
            }
            let going_on = if self.is_limit(letter) { &[][..] } else { copies };
            let moved = going_on.iter().map(|&copy| body.next(copy, letter));
            let mut strictest = Vec::new();
            for copy in moved.chain(self.anchor[letter].then_some(START)) {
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
        Dfa::explore(body.letters(), budget, Vec::new(), step, all_accept)
    }

    /// One copy of `body` runs from the latest limit, and must accept whenever an anchor comes.
    pub fn before(&self, body: &Dfa, budget: &mut Budget) -> Result<Dfa, TooBig> {
        let step = |&state: &State, letter: Letter, _: &mut Budget| {
            let from = if self.is_limit(letter) { START } else { state };
            Ok((!self.anchor[letter] || body.accepts(state)).then(|| body.next(from, letter)))
        };
        Dfa::explore(body.letters(), budget, START, step, |_| true)
    }
}
