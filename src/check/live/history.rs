//! One rule's view of a live run.
//!
//! A tracker cannot step backwards. After a change to what it has read, it starts again from a
//! checkpoint.

use crate::check::class::Seen;
use crate::check::tracker::Tracker;
use crate::check::{Checker, Failure};
use crate::compile::Rule;
use crate::field::View;
use crate::run::Event;

#[derive(Debug)]
pub struct Watch {
    rule: usize,
    now: Position,
    /// Never past `now`.
    checkpoint: Position,
    /// The calls that ran although the rule forbade them, in order. Without them it still guards.
    pub excused: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Position {
    tracker: Tracker,
    /// How many events the tracker has been shown.
    read: usize,
}

impl Watch {
    pub fn new(index: usize, rule: &Rule) -> Self {
        let start = Position { tracker: Tracker::new(rule), read: 0 };
        Self { rule: index, now: start.clone(), checkpoint: start, excused: Vec::new() }
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.now.tracker.failure.as_ref()
    }

    /// Forgets the event at `index` and all after it.
    pub fn rewind(&mut self, index: usize) {
        if self.checkpoint.read > index {
            self.checkpoint.tracker.reset();
            self.checkpoint.read = 0;
        }
        if self.now.read > index {
            self.now = self.checkpoint.clone();
        }
    }

    pub fn excuse(&mut self, call: usize) {
        self.excused.insert(self.excused.partition_point(|&other| other < call), call);
        self.rewind(call);
    }

    /// The tracker once it has read `events`, or failed.
    pub fn after(&mut self, events: &[Event], checker: &Checker) -> &Tracker {
        self.now.advance(self.rule, events, &self.excused, checker);
        &self.now.tracker
    }

    /// The tracker as it was before its witness, which follows `events`.
    pub fn before_witness(&mut self, events: &[Event], checker: &Checker) -> &Tracker {
        self.checkpoint.advance(self.rule, events, &self.excused, checker);
        &self.checkpoint.tracker
    }
}

impl Position {
    fn advance(&mut self, rule: usize, events: &[Event], excused: &[usize], checker: &Checker) {
        while self.read < events.len() && self.tracker.failure.is_none() {
            let index = self.read;
            self.read += 1;
            if excused.binary_search(&index).is_err() {
                let (class, mut view) = (checker.class(index), View::new(&events[index]));
                view.status = class.status;
                let seen = Seen { events, index, view: &view, class, is_outcome_open: false };
                self.tracker.step(&checker.program.rules[rule], class.letters[rule], &seen);
            }
        }
    }
}
