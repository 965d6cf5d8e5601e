//! Time as the rules with a window read it.

use std::fmt;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::observation::Observation;
use super::reason::{Past, Reason};

/// A length of time, or a moment as the time since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Micros(pub i64);

impl Micros {
    pub fn since(self, earlier: Self) -> Self {
        Self(self.0.saturating_sub(earlier.0))
    }
}

/// `1m 30s`
impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", SignedDuration::from_micros(self.0))
    }
}

/// An event, and what the clock showed at it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment {
    pub event: usize,
    pub time: Micros,
}

/// The latest time so far, among the steps and the events that a rule selects.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Clock {
    pub now: Option<Micros>,
    /// An event that the rule selects had no time, which fails the rule.
    pub is_missing: bool,
}

impl Clock {
    /// Moves to the event's time, unless that is earlier. Returns the moment of a selected event.
    pub fn advance(&mut self, event: &Observation, is_selected: bool) -> Option<Moment> {
        let time = event.time().filter(|_| is_selected || event.is_step());
        self.now = self.now.max(time);
        self.is_missing |= is_selected && time.is_none();
        let time = self.now.filter(|_| is_selected && !self.is_missing)?;
        Some(Moment { event: event.index, time })
    }

    /// Under `per`, takes in the messages that only the common monitor was shown.
    pub fn catch_up(&mut self, common: Self) {
        self.now = self.now.max(common.now);
    }

    /// Why the last of `events` fails the rule, if that is for want of a time.
    pub fn evidence(self, events: &[usize], past: &dyn Past) -> Option<Reason> {
        let &event = events.last().filter(|_| self.is_missing)?;
        Some(Reason::new(
            format!("{} has no time, and the rule needs to know when it was", past.label(event)),
            format!("{} has no time", past.name(event)),
        ))
    }
}
