//! Follows a run whose calls get their outcomes late, and whose last call may be taken back.

mod history;
mod outcomes;

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use self::history::Watch;
use self::outcomes::possible_matches;
use super::class::{Class, Seen};
use super::keys::is_settled;
use super::unjudged::{Cause, Count, Gap};
use super::{Checker, Failure, Witness, reasons};
use crate::compile::Program;
use crate::field::{Fields, View};
use crate::run::{Event, Run};

/// Groups of one rule whose debts are listed. Each takes a look over the whole run.
const MOST_DEBTS: usize = 20;

#[derive(Debug)]
pub struct Live {
    /// Classifies the events. Its own trackers stay idle.
    checker: Checker,
    run: Run<'static>,
    /// For each event, how many events there were when it was complete. `None` while in flight.
    completed: Vec<Option<usize>>,
    /// The events whose class predates their outcome.
    stale: Vec<usize>,
    /// For each rule.
    watches: Vec<Watch>,
    reads_outcomes: Vec<bool>,
}

/// How a rule failed, and what could have been done or still can.
pub struct Breach {
    pub witness: Witness,
    pub remedy: Option<String>,
}

impl Live {
    pub fn new(program: Arc<Program>) -> Self {
        let rules = program.rules.iter();
        let reads_outcomes = rules.clone().map(|rule| rule.reads_outcomes(&program)).collect();
        let watches = rules.enumerate().map(|(index, rule)| Watch::new(index, rule)).collect();
        let (run, completed, stale) = Default::default();
        Self { checker: Checker::new(program), run, completed, stale, watches, reads_outcomes }
    }

    pub fn run(&self) -> &Run<'static> {
        &self.run
    }

    /// Adds an event, and returns its index. No rule is stepped until one is asked about.
    pub fn push(&mut self, event: Event<'static>, is_in_flight: bool) -> usize {
        self.run.push(event);
        self.completed.push((!is_in_flight).then_some(self.run.events.len()));
        self.run.events.len() - 1
    }

    /// Takes the last event back.
    pub fn pop(&mut self) {
        self.run.events.pop();
        self.completed.pop();
        let length = self.run.events.len();
        self.checker.classes.truncate(length);
        self.watches.iter_mut().for_each(|watch| watch.rewind(length));
    }

    /// Gives the step at `index` the outcome that `outcome` has.
    pub fn complete(&mut self, index: usize, outcome: Event<'static>) {
        let length = self.run.events.len();
        let Some(step) = self.run.events.get_mut(index).filter(|event| event.is_step()) else {
            return;
        };
        step.take_outcome(outcome);
        self.completed[index] = Some(length);
        if index < self.checker.classes.len() {
            self.stale.push(index);
        }
        let watches = self.watches.iter_mut().zip(&self.reads_outcomes);
        watches.filter(|(_, reads)| **reads).for_each(|(watch, _)| watch.rewind(index));
    }

    /// The event that has broken a rule, unless it is a call whose outcome may yet clear it.
    pub fn broken_at(&mut self, rule: usize) -> Option<usize> {
        self.classify();
        let tracker = self.watches[rule].after(&self.run.events, &self.checker);
        let event = tracker.failure.as_ref()?.event?;
        (self.completed[event].is_some() || self.is_inevitable(rule, event)).then_some(event)
    }

    /// Leaves the call that broke a rule out of that rule's view, if the rule would have denied it
    /// on what was known then. A rule that an outcome or a message broke stays broken.
    pub fn excuse(&mut self, rule: usize, call: usize) -> bool {
        let is_excused = self.run.events[call].is_step()
            && self.is_inevitable(rule, call)
            && self.was_foreseeable(rule, call);
        if is_excused {
            self.watches[rule].excuse(call);
        }
        is_excused
    }

    /// Explains a rule for which [`broken_at`](Self::broken_at) has just named an event.
    pub fn breach(&self, rule: usize) -> Option<Breach> {
        Some(self.explain(rule, self.watches[rule].failure()?))
    }

    /// Why a rule that is not broken would fail if the run ended now: once, or for each open group.
    /// A rule about a fact that the run lacks is not judged.
    pub fn debts(&mut self, index: usize) -> Vec<Breach> {
        self.classify();
        let program = &*self.checker.program;
        let rule = &program.rules[index];
        let mut tracker = self.watches[index].after(&self.run.events, &self.checker).clone();
        let is_known = |fact| self.run.any(fact, &mut |_| true);
        if tracker.failure.is_some() || !rule.facts(program).all(is_known) {
            return Vec::new();
        }
        let failures = tracker.failures_at_end(rule, &self.run, program).take(MOST_DEBTS);
        failures.map(|failure| self.explain(index, &failure)).collect()
    }

    /// What the rules cannot judge of an event. A call in flight is not expected to have a status.
    pub fn unjudged(&mut self, event: usize) -> Vec<Count> {
        self.classify();
        let Some(&class) = self.checker.classes.get(event) else { return Vec::new() };
        let gaps = self.checker.classifier.class(class).gaps.iter();
        let count = |gap: &Gap| Count::new(gap, Some(event), &self.run, &self.checker.program);
        gaps.filter(|gap| gap.topic.cause != Cause::Unfinished).map(count).collect()
    }

    /// As [`unjudged`](Self::unjudged), less what was so already when the call was proposed.
    pub fn unjudged_outcome(&mut self, call: usize) -> Vec<Count> {
        let mut counts = self.unjudged(call);
        if !counts.is_empty() {
            let proposed = self.checker.classify(&self.run.events[call].clone().without_outcome());
            let known = &self.checker.classifier.class(proposed).gaps;
            counts.retain(|count| known.iter().all(|gap| gap.topic != count.topic));
        }
        counts
    }

    fn explain(&self, rule: usize, failure: &Failure) -> Breach {
        let excused = &self.watches[rule].excused;
        let (witness, remedy) = reasons::advise(&self.checker, rule, &self.run, failure, excused);
        Breach { witness, remedy }
    }

    fn classify(&mut self) {
        let (checker, events) = (&mut self.checker, &self.run.events);
        for index in self.stale.drain(..) {
            checker.classes[index] = checker.classify(&events[index]);
        }
        for event in &events[checker.classes.len()..] {
            let class = checker.classify(event);
            checker.classes.push(class);
        }
    }

    /// Whether `call`, the rule's witness, would be so whatever its outcome.
    fn is_inevitable(&mut self, index: usize, call: usize) -> bool {
        let (program, events) = (&*self.checker.program, &self.run.events);
        let rule = &program.rules[index];
        let before = self.watches[index].before_witness(&events[..call], &self.checker);
        let is_witness = |matched: FixedBitSet| {
            let (letter, class) = (rule.alphabet.letter(&matched), &Class::supposed(matched));
            let (view, mut tracker) = (&View::new(&events[call]), before.clone());
            tracker.step(
                rule,
                letter,
                &Seen { events, index: call, view, class, is_outcome_open: true },
            );
            tracker.failure.is_some_and(|failure| failure.event == Some(call))
        };
        let view = View::new(&events[call]);
        !self.reads_outcomes[index]
            || rule.per.as_ref().is_none_or(|per| is_settled(per, &view))
                && possible_matches(rule, &view, program)
                    .is_some_and(|all| all.into_iter().all(is_witness))
    }

    /// Whether `call` was the rule's witness even before the outcomes that came after it was made.
    fn was_foreseeable(&self, rule: usize, call: usize) -> bool {
        let is_late = |index: usize| self.completed[index].is_some_and(|length| length > call);
        if !self.reads_outcomes[rule] || !(0..call).any(is_late) {
            return true;
        }
        let mut then = Self::new(Arc::clone(&self.checker.program));
        then.watches[rule].excused.clone_from(&self.watches[rule].excused);
        for (index, event) in self.run.events[..=call].iter().cloned().enumerate() {
            let is_open = is_late(index);
            then.push(if is_open { event.without_outcome() } else { event }, is_open);
        }
        then.broken_at(rule) == Some(call)
    }
}
