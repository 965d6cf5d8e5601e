//! What a log keeps of the events that no rule will read again.
//!
//! An objection is worded from the *recent* events, and for each matcher the last one before those.
//! Long results are dropped, oldest first. A host with a journal also forgets all other events.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Log;
use crate::check::class::Class;
use crate::check::reasons::Events;
use crate::compile::Program;
use crate::limits;
use crate::run::{Event, EventKind, Unread};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Retention {
    /// The first of the recent events.
    recent: usize,
    /// For each matcher, its last event before those.
    last_matches: Vec<Option<usize>>,
    /// The size of each long result that is kept, by its step.
    results: BTreeMap<usize, usize>,
    /// A result has been dropped.
    lacks_results: bool,
    #[serde(skip)]
    result_bytes: usize,
    #[serde(skip)]
    reads_results: bool,
}

impl Retention {
    pub fn new(program: &Program) -> Self {
        Self {
            recent: 0,
            last_matches: vec![None; program.matchers.len()],
            results: BTreeMap::new(),
            lacks_results: false,
            result_bytes: 0,
            reads_results: program.reads_results(),
        }
    }

    pub fn note_result(&mut self, index: usize, event: &Event) {
        let result = event.content.as_ref().filter(|_| event.is_step());
        let bytes = result.map(|it| it.raw().len()).filter(|&it| it > limits::SHORT_RESULT_BYTES);
        self.result_bytes -= self.results.remove(&index).unwrap_or(0);
        self.result_bytes += bytes.unwrap_or(0);
        self.results.extend(bytes.map(|bytes| (index, bytes)));
    }

    pub fn note_class(&mut self, index: usize, class: &Class) {
        if index < self.recent {
            for matcher in class.matched.ones() {
                self.last_matches[matcher] = self.last_matches[matcher].max(Some(index));
            }
        }
    }

    /// In order.
    pub fn for_wording(&self, len: usize) -> impl Iterator<Item = usize> {
        let older = BTreeSet::from_iter(self.last_matches.iter().flatten().copied());
        older.into_iter().chain(self.recent..len)
    }
}

impl Log {
    /// Takes on what a log of the same program saved. Returns whether it fits.
    pub(super) fn restore(&mut self, saved: Retention) -> bool {
        let fits = saved.last_matches.len() == self.retention.last_matches.len();
        let result_bytes = saved.results.values().fold(0_usize, |sum, it| sum.saturating_add(*it));
        self.retention =
            Retention { result_bytes, reads_results: self.retention.reads_results, ..saved };
        if self.retention.lacks_results {
            self.note_dropped_results();
        }
        fits
    }

    /// Whether the rules could read the whole run again.
    pub fn is_whole(&self) -> bool {
        self.entries.len() == self.len()
            && !(self.retention.lacks_results && self.retention.reads_results)
    }

    /// Whether an objection is worded from every event.
    pub fn is_short(&self) -> bool {
        self.retention.recent == 0 && self.is_whole()
    }

    /// The first event that a rule may have to go back to, for a call that is open from `start` on.
    pub fn first_needed(&self, start: usize) -> usize {
        let oldest = self.open.range(start.max(self.settled)..).next();
        let first = oldest.map(|&call| self.first_late(call).unwrap_or(call));
        first.unwrap_or(self.len()).max(start).max(self.settled)
    }

    /// Where the latest events start that are within both limits.
    pub fn start_of_latest(&self, events: usize, mut bytes: usize) -> usize {
        let latest = self.entries.iter().zip(&self.run.events).rev().take(events);
        let fitting = latest.take_while(|(_, event)| {
            bytes = bytes.saturating_sub(event.bytes());
            bytes > 0
        });
        fitting.last().map_or(self.len(), |(entry, _)| entry.index)
    }

    /// Every event must be classified, and no rule may go back before `settled`.
    pub fn settle(&mut self, settled: usize) {
        self.settled = settled;
        self.before_calls = self.before_calls.split_off(&settled);
        self.start_recent_at(self.len().saturating_sub(limits::RECENT_EVENTS));
        self.drop_results(limits::KEPT_RESULT_BYTES);
    }

    fn start_recent_at(&mut self, start: usize) {
        let old = self.retention.recent;
        self.retention.recent = old.max(start);
        for index in old..start {
            if let Some(id) = self.entry(index).and_then(|entry| entry.class) {
                self.retention.note_class(index, self.checker.classifier.class(id));
            }
        }
    }

    pub fn drop_unread_results(&mut self) {
        if !self.retention.reads_results {
            self.drop_results(0);
        }
    }

    fn drop_results(&mut self, kept_bytes: usize) {
        while self.retention.result_bytes > kept_bytes
            && let Some(oldest) = self.retention.results.first_entry()
            && (*oldest.key() < self.settled || !self.retention.reads_results)
        {
            let (index, bytes) = oldest.remove_entry();
            self.retention.result_bytes -= bytes;
            if let Some(place) = self.place(index) {
                let step = &mut self.run.events[place];
                // A failed call's message is mostly its result again.
                if step.details().message == step.content {
                    step.details_mut().message = None;
                }
                step.content = None;
            }
            if !std::mem::replace(&mut self.retention.lacks_results, true) {
                self.note_dropped_results();
            }
        }
    }

    fn note_dropped_results(&mut self) {
        self.run.unread.push(Unread::new(0, "an early result that the guard dropped".to_owned()));
    }

    /// Keeps only the events that a rule may go back to, that word an objection, or that give `output`.
    pub fn forget(&mut self) {
        self.start_recent_at(self.start_of_latest(limits::RECENT_EVENTS, limits::CACHED_BYTES));
        let gives_output =
            |event: &Event| event.kind == EventKind::Assistant && event.details().depth == 0;
        let output =
            self.run.events.iter().rposition(gives_output).map(|at| self.entries[at].index);
        let mut wanted = BTreeSet::from_iter(self.retention.for_wording(self.len()).chain(output));
        wanted.extend(self.settled.min(self.len().saturating_sub(1))..self.len());
        let all =
            std::mem::take(&mut self.entries).into_iter().zip(std::mem::take(&mut self.run.events));
        (self.entries, self.run.events) = all.filter(|(it, _)| wanted.contains(&it.index)).unzip();
        self.retention.results.retain(|index, _| wanted.contains(index));
        self.retention.result_bytes = self.retention.results.values().sum();
    }
}
