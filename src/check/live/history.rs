//! One rule's tracker in a live run, with forks of it at the places that it may have to go back to.
//!
//! A call in flight is read with no outcome. If the rule reads outcomes, a fork from just before
//! that call is kept. When the outcome comes, the tracker continues from the fork, so it reads only
//! the call and what has happened since. A call that never ends costs one fork, and no time.
//!
//! One more fork, from before the latest events, serves to take a denied call back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::log::Log;
use crate::check::outcome::Failure;
use crate::check::tracker::{SavedTracker, Tracker};

#[derive(Debug)]
pub struct History {
    rule: usize,
    reads_outcomes: bool,
    now: Position,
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
    now: Position<SavedTracker>,
    latest: Option<Position<SavedTracker>>,
    before_calls: Vec<Position<SavedTracker>>,
    left_out: Vec<usize>,
}

impl History {
    pub fn new(rule: usize, log: &Log) -> Self {
        let (latest, before_calls, left_out, is_final) = Default::default();
        let reads_outcomes = log.rule(rule).reads_outcomes(log.program());
        let now = Position::start(rule, log);
        Self { rule, reads_outcomes, now, latest, before_calls, left_out, is_final }
    }

    pub fn reads_outcomes(&self) -> bool {
        self.reads_outcomes
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.now.tracker.failure.as_ref()
    }

    /// The tracker once it has read every event, or failed.
    pub fn catch_up(&mut self, log: &Log) -> &Tracker {
        if self.now.can_advance(log.len()) {
            self.latest = Some(self.now.clone());
            let start = self.now.read;
            while self.now.can_advance(log.len()) {
                if self.reads_outcomes && log.is_in_flight(self.now.read) {
                    self.before_calls.insert(self.now.read, self.now.clone());
                }
                self.now.advance(self.rule, &self.left_out, log);
            }
            if self.now.read == start + 1 && !log.is_in_flight(start) && self.failure().is_none() {
                self.drop_fork(log);
            }
        }
        &self.now.tracker
    }

    /// Drops the fork that has tried one complete event, and reads that event without it. With no
    /// fork alive the tracker's collections stay flat, and take much less memory.
    fn drop_fork(&mut self, log: &Log) {
        if let Some(before) = self.latest.take().filter(|_| self.before_calls.is_empty()) {
            self.now = before;
            self.now.advance(self.rule, &self.left_out, log);
        }
    }

    /// Forgets the event at `index` and all after it.
    pub fn rewind(&mut self, index: usize, log: &Log) {
        if self.now.read > index {
            self.now = self.fork_before(index, log);
            self.before_calls.split_off(&self.now.read);
            (self.latest, self.is_final) = (None, false);
        }
    }

    /// The nearest fork that has not read the event at `index`, or else a new tracker.
    pub fn fork_before(&self, index: usize, log: &Log) -> Position {
        let before_call = self.before_calls.range(..=index).next_back().map(|(_, fork)| fork);
        let forks = before_call.into_iter().chain(&self.latest).filter(|fork| fork.read <= index);
        let nearest = forks.max_by_key(|fork| fork.read).cloned();
        nearest.unwrap_or_else(|| Position::start(self.rule, log))
    }

    /// The tracker as it was just before the event at which it failed.
    pub fn before_witness(&mut self, witness: usize, log: &Log) -> &Tracker {
        let mut fork = self.fork_before(witness, log);
        while fork.can_advance(witness) {
            fork.advance(self.rule, &self.left_out, log);
        }
        &self.latest.insert(fork).tracker
    }

    pub fn leave_out(&mut self, call: usize, log: &Log) {
        self.before_witness(call, log);
        self.left_out.insert(self.left_out.partition_point(|&other| other < call), call);
        self.rewind(call, log);
    }

    pub fn save(&self) -> serde_json::Result<SavedHistory> {
        let save = |it: &Position| Ok(Position { tracker: it.tracker.save()?, read: it.read });
        Ok(SavedHistory {
            now: save(&self.now)?,
            latest: self.latest.as_ref().map(save).transpose()?,
            before_calls: self
                .before_calls
                .values()
                .map(save)
                .collect::<serde_json::Result<_>>()?,
            left_out: self.left_out.clone(),
        })
    }

    pub fn load(saved: SavedHistory, rule: usize, log: &Log) -> serde_json::Result<Self> {
        let load = |Position { tracker, read }| {
            Tracker::load(tracker, log.rule(rule)).map(|tracker| Position { tracker, read })
        };
        let by_call = |fork| load(fork).map(|fork| (fork.read, fork));
        Ok(Self {
            now: load(saved.now)?,
            latest: saved.latest.map(load).transpose()?,
            before_calls: saved.before_calls.into_iter().map(by_call).collect::<Result<_, _>>()?,
            left_out: saved.left_out,
            ..Self::new(rule, log)
        })
    }
}

impl Position {
    fn start(rule: usize, log: &Log) -> Self {
        let mut tracker = Tracker::new(log.rule(rule));
        tracker.begin(&log.run);
        Self { tracker, read: 0 }
    }

    pub fn can_advance(&self, end: usize) -> bool {
        self.read < end && self.tracker.failure.is_none()
    }

    pub fn advance(&mut self, rule: usize, left_out: &[usize], log: &Log) {
        if left_out.binary_search(&self.read).is_err() {
            log.show(self.read, rule, &mut self.tracker);
        }
        self.read += 1;
    }
}
