//! Follows a run whose calls get their outcomes late, and whose last call may be taken back.
//!
//! 1. A proposed call joins the `log` with no outcome, and each rule's tracker reads it.
//! 2. If it is then a rule's witness, a fork of the tracker from before it is stepped once for
//!    each way in which the call could end (`outcomes`). The rule objects only if all of them fail.
//! 3. A denied call is taken back, and an outcome changes a call that has been read. Either way
//!    a tracker continues from the fork that its `history` kept.
//!
//! So deciding reads a call and the events since it began. The log keeps the older events for the
//! host to ask for, to word an objection, and for when no fork is early enough: after a second
//! outcome for one call, or when a late outcome has broken a rule.

mod history;
mod log;
mod members;
mod outcomes;

use std::sync::Arc;

use self::history::{History, SavedHistory};
use self::log::{Log, SavedMemory};
use self::members::Members;
use self::outcomes::is_inevitable;
use super::outcome::Failure;
use super::reasons::Explainer;
use super::unjudged::{Cause, Count, Gap};
use super::verdict::Witness;
use crate::compile::Program;
use crate::field::Fields;
use crate::limits;
use crate::run::{Event, Run};

#[derive(Debug)]
pub struct LiveRun {
    log: Log,
    /// For each rule.
    histories: Vec<History>,
    members: Vec<Members>,
}

/// How a rule failed, and what could have been done or still can.
pub struct Violation {
    pub witness: Witness,
    pub remedy: Option<String>,
}

impl LiveRun {
    pub fn new(program: Arc<Program>) -> Self {
        let (rules, log) = (0..program.rules.len(), Log::new(program));
        let histories = rules.clone().map(|rule| History::new(rule, &log)).collect();
        Self { log, histories, members: rules.map(|_| Members::default()).collect() }
    }

    pub fn run(&self) -> &Run<'static> {
        &self.log.run
    }

    /// Adds an event, and returns its index. No rule is stepped until one is asked about.
    pub fn push(&mut self, event: Event<'static>, is_in_flight: bool) -> usize {
        self.log.push(event, is_in_flight);
        self.log.len() - 1
    }

    /// Takes the last event back.
    pub fn pop(&mut self) {
        self.log.pop();
        self.rewind(self.log.len(), |_| true);
    }

    /// Gives the step at `index` the outcome that `outcome` has.
    pub fn complete(&mut self, index: usize, outcome: Event<'static>) {
        if self.log.complete(index, outcome) {
            self.rewind(index, History::reads_outcomes);
        }
    }

    fn rewind(&mut self, index: usize, is_affected: fn(&History) -> bool) {
        for (history, members) in self.histories.iter_mut().zip(&mut self.members) {
            if is_affected(history) {
                history.rewind(index, &self.log);
                members.rewind(index);
            }
        }
    }

    /// The event that has broken a rule, unless it is a call whose outcome may yet clear it.
    pub fn broken_at(&mut self, rule: usize) -> Option<usize> {
        self.log.classify();
        let event = self.histories[rule].catch_up(&self.log).failure.as_ref()?.event?;
        (!self.log.is_in_flight(event) || self.is_inevitable(rule, event)).then_some(event)
    }

    /// Has a rule skip the call that broke it, if it would have denied that call on what was known
    /// then. A rule that an outcome or a message broke stays broken.
    pub fn leave_out(&mut self, rule: usize, call: usize) -> bool {
        let was_forbidden = !self.histories[rule].is_final
            && self.log.run.events[call].is_step()
            && self.was_foreseeable(rule, call)
            && self.is_inevitable(rule, call);
        self.histories[rule].is_final = !was_forbidden;
        if was_forbidden {
            self.histories[rule].leave_out(call, &self.log);
        }
        was_forbidden
    }

    /// Explains a rule for which [`broken_at`](Self::broken_at) has just named an event.
    pub fn violation(&mut self, rule: usize) -> Option<Violation> {
        let failure = self.histories[rule].failure()?.clone();
        Some(self.explain(rule, &failure))
    }

    /// Why a rule that is not broken would fail if the run ended now: once, or for each open group.
    /// A rule about a fact that the run lacks is not judged.
    pub fn owed(&mut self, index: usize) -> Vec<Violation> {
        self.log.classify();
        let (program, rule, run) = (self.log.program(), self.log.rule(index), &self.log.run);
        let tracker = self.histories[index].catch_up(&self.log);
        let is_known = |fact| run.any(fact, &mut |_| true);
        if tracker.failure.is_some() || !rule.facts(program).all(is_known) {
            return Vec::new();
        }
        let failures =
            Vec::from_iter(tracker.failures_at_end(rule, run, program).take(limits::OWED_GROUPS));
        failures.iter().map(|failure| self.explain(index, failure)).collect()
    }

    /// What the rules cannot judge of an event. A call in flight is not expected to have a status.
    pub fn unjudged(&mut self, index: usize) -> Vec<Count> {
        self.log.classify();
        let log = &self.log;
        let Some(event) = log.run.events.get(index) else { return Vec::new() };
        let step = event.is_step().then_some(log.step_counts[index]);
        let count = |gap: &Gap| Count::of_event(gap, &log.view(event, index), step, log.program());
        let gaps = log.checker.class(index).gaps.iter();
        gaps.filter(|gap| gap.topic.cause != Cause::Unfinished).map(count).collect()
    }

    /// As [`unjudged`](Self::unjudged), less what was so already when the call was proposed.
    pub fn unjudged_outcome(&mut self, call: usize) -> Vec<Count> {
        let mut counts = self.unjudged(call);
        if !counts.is_empty() {
            let (_, proposed) = self.log.proposal(call);
            let known = &self.log.checker.classifier.class(proposed).gaps;
            counts.retain(|count| known.iter().all(|gap| gap.topic != count.topic));
        }
        counts
    }

    /// Every rule's state and the memory of `last`, with their forks.
    pub fn save(&mut self) -> serde_json::Result<(Vec<SavedHistory>, SavedMemory)> {
        let histories = self.histories.iter().map(History::save).collect::<Result<_, _>>()?;
        Ok((histories, self.log.save_memory()))
    }

    /// Takes on what [`save`](Self::save) gave for the same spec and events.
    pub fn load(
        &mut self,
        (saved, memory): (Vec<SavedHistory>, SavedMemory),
    ) -> serde_json::Result<()> {
        self.log.load_memory(memory);
        for (rule, (history, saved)) in self.histories.iter_mut().zip(saved).enumerate() {
            *history = History::load(saved, rule, &self.log)?;
        }
        Ok(())
    }

    fn explain(&mut self, rule: usize, failure: &Failure) -> Violation {
        let log = &self.log;
        let mut events = match failure.key.as_ref().zip(log.rule(rule).per.as_ref()) {
            Some((key, per)) => self.members[rule].of(key, per, log),
            None => Vec::from_iter(0..log.len()),
        };
        events.retain(|event| self.histories[rule].left_out.binary_search(event).is_err());
        let explainer =
            Explainer::new(&log.checker, rule, &log.run, &log.step_counts, failure, events);
        let remedy = if failure.is_past_limit { None } else { explainer.remedy(failure) };
        Violation { witness: explainer.witness(failure), remedy }
    }

    /// Whether `call`, the rule's witness, would be so whatever its outcome.
    fn is_inevitable(&mut self, rule: usize, call: usize) -> bool {
        let (history, log) = (&mut self.histories[rule], &self.log);
        !history.reads_outcomes() || {
            let before = history.before_witness(call, log);
            is_inevitable(
                log.rule(rule),
                before,
                &log.view(&log.run.events[call], call),
                call,
                log.program(),
            )
        }
    }

    /// Whether `call` was the rule's witness even before the outcomes that came after it was made.
    fn was_foreseeable(&mut self, rule: usize, call: usize) -> bool {
        let (history, log) = (&self.histories[rule], &mut self.log);
        let Some(first) = log.first_late(call).filter(|_| history.reads_outcomes()) else {
            return true;
        };
        let mut then = history.fork_before(first, log);
        let mut before = None;
        while then.can_advance(call + 1) {
            before = (then.read == call).then(|| then.tracker.clone());
            let is_read = history.left_out.binary_search(&then.read).is_err();
            if is_read && log.ended_after(then.read, call) {
                log.show_proposal(then.read, rule, &mut then.tracker);
                then.read += 1;
            } else {
                then.advance(rule, &history.left_out, log);
            }
        }
        let was_witness = then.tracker.failure.is_some_and(|failure| failure.event == Some(call));
        let Some(before) = before.filter(|_| was_witness) else { return false };
        let (proposal, _) = log.proposal(call);
        log.is_in_flight(call)
            || is_inevitable(
                log.rule(rule),
                &before,
                &log.view(&proposal, call),
                call,
                log.program(),
            )
    }
}
