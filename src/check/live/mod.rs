//! Follows a run whose calls get their outcomes late, and whose last call may be taken back.
//!
//! 1. A proposed call joins the `log` with no outcome, and each rule's tracker reads it.
//! 2. If it is then a rule's witness, a fork of the tracker from before it is stepped once for
//!    each way in which the call could end (`outcomes`). The rule objects only if all of them fail.
//! 3. A denied call is taken back, and an outcome changes a call that has been read. Either way
//!    a tracker continues from the fork that its `history` kept.
//! 4. What lies before the oldest call that has not ended is *settled*. No rule goes back to it,
//!    and the log keeps less of it.
//!
//! So deciding reads a call and the events since it began, and an objection is worded from the
//! recent events. Only a second outcome for a settled call has the rules read the run again.

mod facts;
mod history;
mod log;
mod outcomes;

use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Serialize};

use self::history::{History, SavedHistory};
use self::log::{Log, SavedLog};
use self::outcomes::is_inevitable;
use super::group::decided;
use super::outcome::Failure;
use super::reasons::{Events, Explainer};
use super::unjudged::{Cause, Count, Gap};
use super::verdict::Witness;
use crate::compile::{EVERY_STEP, Program};
use crate::field::Fields;
use crate::limits;
use crate::run::{Event, Run};

#[derive(Debug)]
pub struct LiveRun {
    log: Log,
    /// For each rule.
    histories: Vec<History>,
    /// For each rule, a fact that it needs from the start and that the run lacks.
    missing_facts: Vec<Option<String>>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedRun {
    log: SavedLog,
    rules: Vec<SavedHistory>,
}

/// How a rule failed, and what could have been done or still can.
pub struct Violation {
    pub witness: Witness,
    pub remedy: Option<String>,
}

impl LiveRun {
    /// `facts` has no events.
    pub fn new(program: Arc<Program>, facts: Run<'static>) -> Self {
        Self::over(Log::new(program, facts))
    }

    fn over(log: Log) -> Self {
        let program = log.program();
        let missing = program.rules.iter().map(|rule| facts::missing(rule, &log.run, program));
        let missing_facts = missing.map(|fact| fact.map(ToString::to_string)).collect();
        let histories = (0..program.rules.len()).map(|rule| History::new(rule, &log)).collect();
        Self { log, histories, missing_facts }
    }

    /// The calls that have not ended, and can still be given an outcome.
    pub fn open_calls(&self) -> impl Iterator<Item = usize> {
        self.log.open_calls()
    }

    /// Whether the event at `index` has not been forgotten, or is a call that has not ended.
    pub fn knows(&self, index: usize) -> bool {
        self.log.steps(index).is_some() || self.log.is_open(index)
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

    /// Gives the step at `index` the outcome that `outcome` has. Returns false if it is too late,
    /// because the rules can no longer go back to that step.
    pub fn complete(&mut self, index: usize, outcome: Event<'static>) -> bool {
        let is_expected = index >= self.log.settled && self.log.is_open(index);
        if !is_expected && !self.log.is_whole() {
            return false;
        }
        if index < self.log.settled {
            self.log.settled = 0;
            self.histories.iter_mut().for_each(|history| history.restart(&self.log));
        }
        if index < self.log.len() && self.log.event(index).is_step() {
            self.log.complete(index, outcome);
            self.rewind(index, History::reads_outcomes);
        }
        true
    }

    fn rewind(&mut self, index: usize, is_affected: fn(&History) -> bool) {
        let affected = self.histories.iter_mut().filter(|history| is_affected(history));
        affected.for_each(|history| history.rewind(index, &self.log));
    }

    /// Settles what no open call can change. Every broken rule must have been dealt with.
    pub fn settle(&mut self) {
        self.settle_from(0);
    }

    /// Also settles the calls that are open before `start`.
    fn settle_from(&mut self, start: usize) {
        self.log.classify();
        let settled = self.log.first_needed(start);
        self.histories.iter_mut().for_each(|history| history.settle(settled, &self.log));
        self.log.settle(settled);
    }

    /// Cuts the events down to a bounded few, for a host that can read the others again. It stops
    /// waiting for the calls that began long ago.
    pub fn forget(&mut self) {
        self.log.drop_unread_results();
        let start = self.log.start_of_latest(limits::CACHED_EVENTS, limits::CACHED_BYTES);
        self.settle_from(start.min(self.log.len().saturating_sub(limits::CACHED_LARGE_EVENTS)));
        self.log.forget();
    }

    /// The fact for want of which a rule cannot judge `call`, if the call may matter to the rule.
    pub fn missing_fact(&self, index: usize, call: usize) -> Option<&str> {
        let (fact, rule) = (self.missing_facts[index].as_deref()?, self.log.rule(index));
        let is_named = |id| id != EVERY_STEP && self.log.class(call).is(id);
        let group = self.histories[index].tracker().group(None);
        let mut leaves = rule.leaves.iter().zip(group.states);
        let matters = rule.alphabet.matchers().any(is_named)
            || facts::may_select(rule, &self.log.event(call).name, self.log.program())
            || rule.data_rules().any(|data| data.subject().is_none_or(|it| it == EVERY_STEP))
            || (rule.per.is_some() && rule.alphabet.matchers().all(|id| id == EVERY_STEP))
            || leaves.any(|(leaf, state)| decided(leaf, state).is_some());
        matters.then_some(fact)
    }

    /// The event that has broken a rule, unless it is a call whose outcome may yet clear it.
    pub fn broken_at(&mut self, rule: usize) -> Option<usize> {
        self.log.classify();
        let event = self.histories[rule].catch_up(&self.log).failure.as_ref()?.event?;
        let is_certain = !self.log.is_in_flight(event)
            || (event >= self.log.settled && self.is_inevitable(rule, event));
        is_certain.then_some(event)
    }

    /// Has a rule skip the call that broke it, if it would have denied that call on what was known
    /// then. A rule that an outcome or a message broke stays broken.
    pub fn leave_out(&mut self, rule: usize, call: usize) -> bool {
        let was_forbidden = !self.histories[rule].is_final
            && call >= self.log.settled
            && self.log.event(call).is_step()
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
        let event = log.event(index);
        let step = log.steps(index).filter(|_| event.is_step());
        let count = |gap: &Gap| Count::of_event(gap, &log.view(event, index), step, log.program());
        let gaps = log.class(index).gaps.iter();
        gaps.filter(|gap| gap.topic.cause != Cause::Unfinished).map(count).collect()
    }

    /// As [`unjudged`](Self::unjudged), less what was so already when the call was proposed.
    pub fn unjudged_outcome(&mut self, call: usize) -> Vec<Count> {
        let mut counts = self.unjudged(call);
        if !counts.is_empty() {
            let (_, proposed) = self.log.proposal(call);
            let known = &self.log.class_with_id(proposed).gaps;
            counts.retain(|count| known.iter().all(|gap| gap.topic != count.topic));
        }
        counts
    }

    pub fn save(&self) -> serde_json::Result<SavedRun> {
        let rules = self.histories.iter().map(History::save).collect::<Result<_, _>>()?;
        Ok(SavedRun { log: self.log.save(), rules })
    }

    /// Goes on from what [`save`](Self::save) gave for the same spec.
    pub fn load(program: Arc<Program>, saved: SavedRun) -> serde_json::Result<Self> {
        if saved.rules.len() != program.rules.len() {
            return Err(Error::custom("it has other rules"));
        }
        let mut log = Log::new(program, Run::new());
        log.load(saved.log)?;
        let mut live = Self::over(log);
        for (rule, saved) in saved.rules.into_iter().enumerate() {
            live.histories[rule] = History::load(saved, rule, &live.log)?;
        }
        Ok(live)
    }

    fn explain(&mut self, rule: usize, failure: &Failure) -> Violation {
        let (log, history, key) = (&self.log, &mut self.histories[rule], failure.key.as_ref());
        let group = history.tracker().group(key);
        let before = match failure.event {
            _ if failure.is_past_limit => None,
            Some(event) if event < log.settled => None,
            Some(event) => Some(history.before_witness(event, log).group(key).states),
            None => Some(group.states.clone()),
        };
        let mut events = log.among(0..log.len());
        // A late outcome may make a witness of an event that is no longer recent.
        if let Some(witness) = failure.event.filter(|&it| log.steps(it).is_some())
            && let Err(place) = events.binary_search(&witness)
        {
            events.insert(place, witness);
        }
        events.retain(|event| history.left_out.binary_search(event).is_err());
        let live = (!log.is_short()).then_some(&group);
        let explainer = Explainer::new(log, rule, failure, events, live);
        let remedy = before.and_then(|states| explainer.remedy(failure, states));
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
                &log.view(log.event(call), call),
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
        let mut then = history.fork_before(first.max(log.settled), log);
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
