//! One event as a monitor is shown it.

use fixedbitset::FixedBitSet;

use super::clock::Micros;
use crate::field::View;

/// An index into a program's matchers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MatcherId(pub usize);

pub struct Observation<'o, 'v> {
    /// Its place among the run's events.
    pub index: usize,
    pub view: &'o View<'v>,
    /// The matchers that it satisfies.
    pub matched: &'o FixedBitSet,
    /// It is a call that could still end in any way.
    pub is_outcome_open: bool,
}

impl<'o, 'v> Observation<'o, 'v> {
    pub fn new(index: usize, view: &'o View<'v>, matched: &'o FixedBitSet) -> Self {
        Self { index, view, matched, is_outcome_open: false }
    }

    pub fn is(&self, matcher: MatcherId) -> bool {
        self.matched[matcher.0]
    }

    pub fn time(&self) -> Option<Micros> {
        self.view.event.details().time.map(|time| Micros(time.as_microsecond()))
    }

    pub fn is_step(&self) -> bool {
        self.view.event.is_step()
    }
}
