//! The limits on building an automaton.

use crate::limits;

/// Which limit a construction ran into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TooBig {
    States,
    Letters,
    Work,
}

/// The work that may still be spent, so that no spec takes long to compile or to refuse.
#[derive(Debug)]
pub struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(limits::COMPILE_WORK)
    }
}

impl Budget {
    pub fn new(work: usize) -> Self {
        Self(work)
    }

    pub fn left(&self) -> usize {
        self.0
    }

    pub fn spend(&mut self, work: usize) -> Result<(), TooBig> {
        let left = self.0.checked_sub(work);
        self.0 = left.unwrap_or(0);
        left.map(drop).ok_or(TooBig::Work)
    }
}
