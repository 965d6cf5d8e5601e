//! The two order rules. Each is built directly, from the little that it has to remember.

use super::{Budget, Dfa, Letter, LetterSet, TooBig};

/// Every `guarded` letter has an `enabling` one before it, with no `resetting` one between.
pub struct Precedence<'l> {
    pub enabling: &'l LetterSet,
    pub guarded: &'l LetterSet,
    pub resetting: Option<&'l LetterSet>,
    /// The letters that nothing can enable.
    pub fatal: &'l LetterSet,
    /// If given: the steps, and those of them that start a batch. A step then enables only the
    /// batches after its own.
    pub batches: Option<(&'l LetterSet, &'l LetterSet)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Permit {
    None,
    FromNextBatch,
    Granted,
}

impl Precedence<'_> {
    pub fn build(&self, budget: &mut Budget) -> Result<Dfa, TooBig> {
        let step = |&permit: &Permit, letter, _: &mut Budget| Ok(self.step(permit, letter));
        Dfa::explore(self.guarded.len(), budget, Permit::None, step, |_| true)
    }

    fn step(&self, mut permit: Permit, letter: Letter) -> Option<Permit> {
        let (in_batch, starts_batch) =
            self.batches.map_or((false, false), |(steps, starts)| (steps[letter], starts[letter]));
        if permit == Permit::FromNextBatch && starts_batch {
            permit = Permit::Granted;
        }
        let needed = if in_batch { Permit::Granted } else { Permit::FromNextBatch };
        if self.fatal[letter] || (self.guarded[letter] && permit < needed) {
            return None;
        }
        if self.resetting.is_some_and(|resetting| resetting[letter]) {
            permit = Permit::None;
        }
        if self.enabling[letter] {
            permit = permit.max(if in_batch { Permit::FromNextBatch } else { Permit::Granted });
        }
        Some(permit)
    }
}

/// Every `cause` has an `effect` after it.
pub struct Response<'l> {
    pub cause: &'l LetterSet,
    pub effect: &'l LetterSet,
    /// If given: how many steps the effect may take, and which letters are steps.
    pub deadline: Option<(u64, &'l LetterSet)>,
}

impl Response<'_> {
    /// The state is the steps left to the oldest waiting cause: its effect serves the others too.
    pub fn build(&self, budget: &mut Budget) -> Result<Dfa, TooBig> {
        let step = |&waiting: &Option<u64>, letter: Letter, _: &mut Budget| {
            let waiting = match (waiting.filter(|_| !self.effect[letter]), self.deadline) {
                (Some(1), Some((_, steps))) if steps[letter] => return Ok(None),
                (Some(left), Some((_, steps))) if steps[letter] => Some(left - 1),
                (waiting, _) => waiting,
            };
            let allowed = self.deadline.map_or(0, |(steps, _)| steps);
            Ok(Some(waiting.or(self.cause[letter].then_some(allowed))))
        };
        Dfa::explore(self.cause.len(), budget, None, step, Option::is_none)
    }
}
