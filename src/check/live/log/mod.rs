//! The events of a live run, with each one's class and the time at which it was complete.
//!
//! An event is known by its index in the run, which stays the same when earlier ones are forgotten.

mod retention;
mod saved;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::retention::Retention;
pub use self::saved::SavedLog;
use crate::check::Checker;
use crate::check::class::Class;
use crate::check::classify::ClassId;
use crate::check::earlier::Memory;
use crate::check::reasons::Events;
use crate::check::tracker::Tracker;
use crate::compile::{Program, Rule};
use crate::field::{Recalled, View};
use crate::monitor::Observation;
use crate::run::{Event, Run};

#[derive(Debug)]
pub struct Log {
    /// Classifies the events. Its own trackers stay idle.
    checker: Checker,
    /// The facts, and the events that are kept.
    pub run: Run<'static>,
    /// One for each of those events. The last event is always among them.
    entries: Vec<Entry>,
    /// The calls that are in flight, or that have returned and not ended.
    open: BTreeSet<usize>,
    /// No rule goes back to an event before this one.
    pub settled: usize,
    /// The events from this one on have no class yet.
    classified: usize,
    /// The events whose class is from before their outcome.
    stale: Vec<usize>,
    memory: Memory,
    /// Forks of the memory of `last`, from just before each open call.
    before_calls: BTreeMap<usize, Memory>,
    retention: Retention,
    /// What stands for a forgotten event.
    blank: (Event<'static>, Class),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    index: usize,
    /// The steps up to and with it.
    steps: usize,
    /// How many events there were when it was complete. `None` while it is in flight.
    completed: Option<usize>,
    /// The first earlier call whose outcome came after this event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    first_late: Option<usize>,
    /// What `last` found for it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    recalled: Recalled,
    #[serde(skip)]
    class: Option<ClassId>,
}

impl Log {
    /// `facts` has no events.
    pub fn new(program: Arc<Program>, facts: Run<'static>) -> Self {
        let (entries, open, stale, before_calls) = Default::default();
        Self {
            run: facts,
            entries,
            open,
            settled: 0,
            classified: 0,
            stale,
            memory: Memory::new(&program),
            before_calls,
            retention: Retention::new(&program),
            blank: (Event::step(""), Class::blank(&program)),
            checker: Checker::new(program),
        }
    }

    pub fn rule(&self, index: usize) -> &Rule {
        &self.program().rules[index]
    }

    /// Where an event is among those that are kept. The latest have no gaps between them.
    fn place(&self, index: usize) -> Option<usize> {
        let guess = (self.entries.len() + index).checked_sub(self.len());
        let is_right = |&at: &usize| self.entries.get(at).is_some_and(|it| it.index == index);
        guess
            .filter(is_right)
            .or_else(|| self.entries.binary_search_by_key(&index, |it| it.index).ok())
    }

    fn entry(&self, index: usize) -> Option<&Entry> {
        self.entries.get(self.place(index)?)
    }

    pub fn push(&mut self, mut event: Event<'static>, is_in_flight: bool) {
        let index = self.len();
        let steps = self.entries.last().map_or(0, |it| it.steps) + usize::from(event.is_step());
        let completed = (!is_in_flight).then_some(index + 1);
        let (first_late, recalled, class) = Default::default();
        self.entries.push(Entry { index, steps, completed, first_late, recalled, class });
        self.open.extend(is_in_flight.then_some(index));
        self.retention.note_result(index, &event);
        stand_alone(&mut event, index);
        self.run.events.push(event);
    }

    pub fn pop(&mut self) {
        self.run.events.pop();
        self.entries.pop();
        self.open.remove(&self.len());
        self.classify_again_from(self.len());
    }

    fn classify_again_from(&mut self, mut index: usize) {
        if self.has_memory() && index < self.classified {
            self.before_calls.split_off(&(index + 1));
            let fork = self.before_calls.pop_last();
            (index, self.memory) = fork.unwrap_or_else(|| (0, Memory::new(self.program())));
        }
        self.classified = self.classified.min(index);
    }

    fn has_memory(&self) -> bool {
        !self.program().lasts.is_empty()
    }

    /// Gives the step at `index` its outcome. The rules must be able to go back to it.
    pub fn complete(&mut self, index: usize, outcome: Event<'static>) {
        let Some(place) = self.place(index) else { return };
        if !outcome.unfinished {
            self.open.remove(&index);
        }
        self.run.events[place].take_outcome(outcome);
        self.retention.note_result(index, &self.run.events[place]);
        self.entries[place].completed = Some(self.len());
        for later in &mut self.entries[place + 1..] {
            later.first_late = Some(later.first_late.map_or(index, |other| other.min(index)));
        }
        if self.has_memory() {
            // What later events recall may change with it.
            self.classify_again_from(index);
        } else if index < self.classified {
            self.stale.push(index);
        }
    }

    pub fn is_open(&self, event: usize) -> bool {
        self.open.contains(&event)
    }

    pub fn open_calls(&self) -> impl Iterator<Item = usize> {
        self.open.range(self.settled..).copied()
    }

    pub fn is_in_flight(&self, event: usize) -> bool {
        self.is_open(event) && self.entry(event).is_none_or(|it| it.completed.is_none())
    }

    /// The first earlier call whose outcome came after `event`.
    pub fn first_late(&self, event: usize) -> Option<usize> {
        self.entry(event)?.first_late
    }

    /// Whether the outcome of `call` came after `event` had begun.
    pub fn ended_after(&self, call: usize, event: usize) -> bool {
        self.entry(call).and_then(|it| it.completed).is_some_and(|length| length > event)
    }

    /// Classifies the events that are new or have changed.
    pub fn classify(&mut self) {
        for index in std::mem::take(&mut self.stale) {
            self.classify_one(index, false);
        }
        for index in self.classified..self.len() {
            self.classify_one(index, self.has_memory());
        }
        self.classified = self.len();
    }

    /// With `remembers`, the event follows those that the memory has taken in.
    fn classify_one(&mut self, index: usize, remembers: bool) {
        let Some(place) = self.place(index) else { return };
        let mut view = View::in_run(&self.run.events[place], &self.run);
        let id = self.checker.classify(&mut view, remembers.then_some(&self.memory));
        let class = self.checker.classifier.class(id);
        if remembers {
            if self.open.contains(&index) {
                self.before_calls.insert(index, self.memory.clone());
            }
            self.memory.record(index, &view, class, &self.checker.program);
            self.entries[place].recalled = view.recalled;
        }
        self.entries[place].class = Some(id);
        self.retention.note_class(index, class);
    }

    /// `event`, which is the one at `index` or its proposal, with what `last` found for it.
    pub fn view<'v>(&'v self, event: &'v Event<'v>, index: usize) -> View<'v> {
        let mut view = View::in_run(event, &self.run);
        view.recalled = self.entry(index).map(|it| it.recalled.clone()).unwrap_or_default();
        view
    }

    /// A call as it was proposed, with no outcome, and its class then.
    pub fn proposal(&mut self, call: usize) -> (Event<'static>, ClassId) {
        let event = self.event(call).clone().into_owned().without_outcome();
        let mut view = View::in_run(&event, &self.run);
        view.recalled = self.entry(call).map(|it| it.recalled.clone()).unwrap_or_default();
        let class = self.checker.classify(&mut view, None);
        (event, class)
    }

    pub fn class_with_id(&self, id: ClassId) -> &Class {
        self.checker.classifier.class(id)
    }

    /// Steps a rule's tracker by the event at `index`.
    pub fn show(&self, index: usize, rule: usize, tracker: &mut Tracker) {
        self.show_as(self.event(index), self.class(index), index, rule, tracker);
    }

    /// The same, as the event was before it had an outcome.
    pub fn show_proposal(&mut self, index: usize, rule: usize, tracker: &mut Tracker) {
        let (event, class) = self.proposal(index);
        self.show_as(&event, self.class_with_id(class), index, rule, tracker);
    }

    /// For a call that the rule has asked about, and leaves out.
    pub fn show_approved(&self, index: usize, rule: usize, tracker: &mut Tracker) {
        let view = self.view(self.event(index), index);
        let call = Observation::new(index, &view, &self.class(index).matched);
        tracker.add_approved(self.rule(rule), &call);
    }

    fn show_as(&self, event: &Event, class: &Class, index: usize, rule: usize, to: &mut Tracker) {
        let mut view = self.view(event, index);
        view.status = class.status;
        let event = Observation::new(index, &view, &class.matched);
        to.step(self.rule(rule), class.letters[rule], &event);
    }
}

/// A guard sees no batches.
fn stand_alone(event: &mut Event, index: usize) {
    (event.batch, event.batch_size) = ((index as u32).wrapping_add(1), u32::from(event.is_step()));
}

impl Events for Log {
    fn program(&self) -> &Program {
        &self.checker.program
    }

    fn run(&self) -> &Run<'_> {
        &self.run
    }

    fn len(&self) -> usize {
        self.entries.last().map_or(0, |last| last.index + 1)
    }

    fn among(&self, range: Range<usize>) -> Vec<usize> {
        self.retention.for_wording(self.len()).filter(|event| range.contains(event)).collect()
    }

    fn event(&self, index: usize) -> &Event<'_> {
        self.place(index).map_or(&self.blank.0, |place| &self.run.events[place])
    }

    fn class(&self, index: usize) -> &Class {
        self.entry(index).and_then(|it| it.class).map_or(&self.blank.1, |id| self.class_with_id(id))
    }

    fn steps(&self, index: usize) -> Option<usize> {
        Some(self.entry(index)?.steps)
    }

    fn recalled_view(&self, index: usize) -> View<'_> {
        let mut view = self.view(self.event(index), index);
        view.status = self.class(index).status;
        view
    }
}
