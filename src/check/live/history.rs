//! One rule's tracker in a live run, with forks of it at the places that it may have to go back to.
//!
//! A call in flight is read with no outcome. If the rule reads outcomes, a fork from just before
//! that call is kept. When the outcome comes, the tracker continues from the fork, so it reads only
//! the call and what has happened since. A call that never ends costs one fork, and no time.
//!
//! One more fork, from before the latest events, serves to take a denied call back. And one, the
//! *base*, is from before all that is not settled. Only that one is saved: the others come back
//! when the events since are read again.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::facts;
use super::log::Log;
use crate::check::outcome::Failure;
use crate::check::reasons::Events;
use crate::check::tracker::{SavedTracker, Tracker};

#[derive(Debug)]
pub struct History {
    rule: usize,
    reads_outcomes: bool,
    now: Position,
    /// `None` while `now` has read nothing that is not settled.
    base: Option<Position>,
    latest: Option<Position>,
    /// By the index of the call.
    before_calls: BTreeMap<usize, Position>,
    /// The calls that ran although the rule forbade them, in order. The tracker skips them.
    pub left_out: Vec<usize>,
    /// The witness was found to be no forbidden call, so the rule stays broken.
    pub is_final: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Position<T = Tracker> {
    pub tracker: T,
    /// How many events it has been shown.
    pub read: usize,
}

#[derive(Serialize, Deserialize)]
pub struct SavedHistory {
    base: Position<SavedTracker>,
    left_out: Vec<usize>,
}

impl History {
    pub fn new(rule: usize, log: &Log) -> Self {
        let (base, latest, before_calls, left_out, is_final) = Default::default();
        let reads_outcomes = log.rule(rule).reads_outcomes(log.program());
        let now = Position::start(rule, log);
        Self { rule, reads_outcomes, now, base, latest, before_calls, left_out, is_final }
    }

    pub fn reads_outcomes(&self) -> bool {
        self.reads_outcomes
    }

    pub fn tracker(&self) -> &Tracker {
        &self.now.tracker
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.now.tracker.failure.as_ref()
    }

    /// The tracker once it has read every event, or failed.
    pub fn catch_up(&mut self, log: &Log) -> &Tracker {
        if self.now.can_advance(log.len()) {
            self.now.tracker.common().prepare_to_fork();
            self.base.get_or_insert_with(|| self.now.clone());
            self.latest = Some(self.now.clone());
            while self.now.can_advance(log.len()) {
                if self.reads_outcomes && log.is_open(self.now.read) {
                    self.before_calls.insert(self.now.read, self.now.clone());
                }
                self.now.advance(self.rule, &self.left_out, log);
            }
        }
        &self.now.tracker
    }

    /// Gives up going back before the event `settled`.
    pub fn settle(&mut self, settled: usize, log: &Log) {
        if settled == log.len() {
            if let Some(base) = &self.base {
                // The last events are read again with no fork alive, so that the tracker's
                // collections stay flat, and take much less memory.
                // After a denial there are none, and no fork is from before the base.
                self.now = self.fork_before(settled.saturating_sub(1).max(base.read), log);
                (self.base, self.latest, self.before_calls) = Default::default();
            }
            self.now.advance_to(settled, self.rule, &self.left_out, log);
        } else if self.base.as_ref().unwrap_or(&self.now).can_advance(settled) {
            self.catch_up(log);
            let mut base = self.fork_before(settled, log);
            base.advance_to(settled, self.rule, &self.left_out, log);
            self.before_calls = self.before_calls.split_off(&settled);
            self.latest.take_if(|latest| latest.read < settled);
            self.base = Some(base);
        }
    }

    /// Goes back to the first event, for an outcome of a call that was settled.
    pub fn restart(&mut self, log: &Log) {
        *self = Self { left_out: std::mem::take(&mut self.left_out), ..Self::new(self.rule, log) };
    }

    /// Forgets the event at `index` and all after it.
    pub fn rewind(&mut self, index: usize, log: &Log) {
        if self.now.read > index {
            self.now = self.fork_before(index, log);
            self.before_calls.split_off(&self.now.read);
            (self.latest, self.is_final) = (None, false);
        }
    }

    /// The nearest fork that has not read the event at `index`, which is not settled.
    pub fn fork_before(&self, index: usize, log: &Log) -> Position {
        let before_call = self.before_calls.range(..=index).next_back().map(|(_, fork)| fork);
        let forks =
            before_call.into_iter().chain(&self.latest).chain(&self.base).chain([&self.now]);
        let nearest = forks.filter(|fork| fork.read <= index).max_by_key(|fork| fork.read);
        debug_assert!(nearest.is_some(), "settled events may be gone, and are not read again");
        nearest.cloned().unwrap_or_else(|| Position::start(self.rule, log))
    }

    /// The tracker as it was just before the event at which it failed.
    pub fn before_witness(&mut self, witness: usize, log: &Log) -> &Tracker {
        let mut fork = self.fork_before(witness, log);
        fork.advance_to(witness, self.rule, &self.left_out, log);
        &self.latest.insert(fork).tracker
    }

    pub fn leave_out(&mut self, call: usize, log: &Log) {
        self.before_witness(call, log);
        self.left_out.insert(self.left_out.partition_point(|&other| other < call), call);
        self.rewind(call, log);
    }

    pub fn save(&self) -> serde_json::Result<SavedHistory> {
        let Position { tracker, read } = self.base.as_ref().unwrap_or(&self.now);
        let base = Position { tracker: tracker.save()?, read: *read };
        Ok(SavedHistory { base, left_out: self.left_out.clone() })
    }

    pub fn load(saved: SavedHistory, rule: usize, log: &Log) -> serde_json::Result<Self> {
        let SavedHistory { base: Position { tracker, read }, left_out } = saved;
        let now = Position { tracker: Tracker::load(tracker, log.rule(rule))?, read };
        Ok(Self { now, left_out, ..Self::new(rule, log) })
    }
}

impl Position {
    fn start(rule: usize, log: &Log) -> Self {
        let mut tracker = Tracker::new(log.rule(rule));
        tracker.begin(&log.run);
        facts::decide(tracker.common(), log.rule(rule), &log.run, log.program());
        Self { tracker, read: 0 }
    }

    pub fn can_advance(&self, end: usize) -> bool {
        self.read < end && self.tracker.failure.is_none()
    }

    fn advance_to(&mut self, end: usize, rule: usize, left_out: &[usize], log: &Log) {
        while self.can_advance(end) {
            self.advance(rule, left_out, log);
        }
    }

    pub fn advance(&mut self, rule: usize, left_out: &[usize], log: &Log) {
        if left_out.binary_search(&self.read).is_err() {
            log.show(self.read, rule, &mut self.tracker);
        } else if log.rule(rule).asks {
            log.show_approved(self.read, rule, &mut self.tracker);
        }
        self.read += 1;
    }
}
