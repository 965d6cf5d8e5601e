//! The events of a live run, with each one's class and the time at which it was complete.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::check::Checker;
use crate::check::class::Class;
use crate::check::classify::ClassId;
use crate::check::earlier::Memory;
use crate::check::tracker::Tracker;
use crate::compile::{Program, Rule};
use crate::field::View;
use crate::monitor::Observation;
use crate::run::{Event, Run};

#[derive(Debug)]
pub struct Log {
    /// Classifies the events. Its own trackers stay idle.
    pub checker: Checker,
    pub run: Run<'static>,
    /// For each event, the steps up to and with it.
    pub step_counts: Vec<usize>,
    timings: Vec<Timing>,
    /// The events whose class is from before their outcome.
    stale: Vec<usize>,
    /// Forks of the memory of `last`, from just before each call in flight.
    before_calls: BTreeMap<usize, Memory>,
}

/// The memory of `last`, with its forks.
#[derive(Serialize, Deserialize)]
pub struct SavedMemory {
    now: Memory,
    before_calls: BTreeMap<usize, Memory>,
}

#[derive(Clone, Copy, Debug)]
struct Timing {
    /// How many events there were when it was complete. `None` while it is in flight.
    completed: Option<usize>,
    /// The first earlier call whose outcome came after this event.
    first_late: Option<usize>,
}

impl Log {
    pub fn new(program: Arc<Program>) -> Self {
        let (run, step_counts, timings, stale, before_calls) = Default::default();
        Self { checker: Checker::new(program), run, step_counts, timings, stale, before_calls }
    }

    pub fn program(&self) -> &Program {
        &self.checker.program
    }

    pub fn rule(&self, index: usize) -> &Rule {
        &self.program().rules[index]
    }

    pub fn len(&self) -> usize {
        self.run.events.len()
    }

    pub fn push(&mut self, event: Event<'static>, is_in_flight: bool) {
        self.step_counts.push(self.step_counts.last().unwrap_or(&0) + usize::from(event.is_step()));
        self.run.push(event);
        let completed = (!is_in_flight).then_some(self.len());
        self.timings.push(Timing { completed, first_late: None });
    }

    pub fn pop(&mut self) {
        self.run.events.pop();
        self.step_counts.pop();
        self.timings.pop();
        self.forget_from(self.len());
    }

    /// Has the event at `index` and all after it classified again.
    fn forget_from(&mut self, mut index: usize) {
        if self.has_memory() && index < self.checker.classes.len() {
            self.before_calls.split_off(&(index + 1));
            let fork = self.before_calls.pop_last();
            (index, self.checker.memory) = fork.unwrap_or_else(|| (0, Memory::new(self.program())));
            self.checker.recalled.truncate(index);
        }
        self.checker.classes.truncate(index);
    }

    fn has_memory(&self) -> bool {
        !self.program().lasts.is_empty()
    }

    /// Returns whether there is a step at `index` to take the outcome.
    pub fn complete(&mut self, index: usize, outcome: Event<'static>) -> bool {
        let Some(step) = self.run.events.get_mut(index).filter(|event| event.is_step()) else {
            return false;
        };
        step.take_outcome(outcome);
        self.timings[index].completed = Some(self.len());
        for later in &mut self.timings[index + 1..] {
            later.first_late = Some(later.first_late.map_or(index, |other| other.min(index)));
        }
        if self.has_memory() {
            // What later events recall may change with it.
            self.forget_from(index);
        } else if index < self.checker.classes.len() {
            self.stale.push(index);
        }
        true
    }

    pub fn is_in_flight(&self, event: usize) -> bool {
        self.timings[event].completed.is_none()
    }

    /// The first earlier call whose outcome came after `event`.
    pub fn first_late(&self, event: usize) -> Option<usize> {
        self.timings[event].first_late
    }

    /// Whether the outcome of `call` came after `event` had begun.
    pub fn ended_after(&self, call: usize, event: usize) -> bool {
        self.timings[call].completed.is_some_and(|length| length > event)
    }

    /// Classifies the events that are new or have changed. A host that loads a whole journal
    /// first has each event classified only once.
    pub fn classify(&mut self) {
        let has_memory = self.has_memory();
        let (checker, events) = (&mut self.checker, &self.run.events);
        for index in self.stale.drain(..) {
            checker.classes[index] = checker.classify(&mut View::new(&events[index]), false);
        }
        for (index, event) in events.iter().enumerate().skip(checker.classes.len()) {
            let mut view = View::new(event);
            let id = checker.classify(&mut view, true);
            checker.classes.push(id);
            if has_memory {
                if self.timings[index].completed.is_none() {
                    self.before_calls.insert(index, checker.memory.clone());
                }
                checker.memory.record(index, &view, checker.classifier.class(id), &checker.program);
                checker.recalled.push(view.recalled);
            }
        }
    }

    /// `event`, which is the one at `index` or its proposal, with what `last` found for it.
    pub fn view<'v>(&self, event: &'v Event<'v>, index: usize) -> View<'v> {
        let mut view = View::new(event);
        view.recalled = self.checker.recalled.get(index).cloned().unwrap_or_default();
        view
    }

    /// A call as it was proposed, with no outcome, and its class then.
    pub fn proposal(&mut self, call: usize) -> (Event<'static>, ClassId) {
        let event = self.run.events[call].clone().without_outcome();
        let mut view = self.view(&event, call);
        let class = self.checker.classify(&mut view, false);
        (event, class)
    }

    pub fn save_memory(&mut self) -> SavedMemory {
        self.classify();
        SavedMemory { now: self.checker.memory.clone(), before_calls: self.before_calls.clone() }
    }

    pub fn load_memory(&mut self, saved: SavedMemory) {
        self.classify();
        (self.checker.memory, self.before_calls) = (saved.now, saved.before_calls);
    }

    /// Steps a rule's tracker by the event at `index`.
    pub fn show(&self, index: usize, rule: usize, tracker: &mut Tracker) {
        self.show_as(&self.run.events[index], self.checker.class(index), index, rule, tracker);
    }

    /// The same, as the event was before it had an outcome.
    pub fn show_proposal(&mut self, index: usize, rule: usize, tracker: &mut Tracker) {
        let (event, class) = self.proposal(index);
        self.show_as(&event, self.checker.classifier.class(class), index, rule, tracker);
    }

    fn show_as(&self, event: &Event, class: &Class, index: usize, rule: usize, to: &mut Tracker) {
        let view = class.view(event);
        let event = Observation::new(index, &view, &class.matched);
        to.step(self.rule(rule), class.letters[rule], &event);
    }
}
