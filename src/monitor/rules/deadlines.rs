//! `A -> B within 30s`: follows the oldest A that is waiting, whose B serves the others too.

use std::any::Any;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::field::{Expr, View};
use crate::monitor::clock::{Clock, Micros, Moment};
use crate::monitor::collections::ForkList;
use crate::monitor::interface::{DataRule, Monitor, Nouns, ProverHint};
use crate::monitor::observation::{MatcherId, Observation};
use crate::monitor::reason::{Past, Reason};

#[derive(Debug)]
pub struct Deadline {
    pub cause: MatcherId,
    pub effect: MatcherId,
    /// The steps in which an `effect` command comes after every `cause`.
    pub answered: Option<MatcherId>,
    pub window: Micros,
}

impl DataRule for Deadline {
    fn start(self: Arc<Self>) -> Box<dyn Monitor> {
        Box::new(DeadlineMonitor { rule: self, state: State::default() })
    }

    fn english(&self, noun: Nouns) -> String {
        let (cause, effect) = (noun(self.cause), noun(self.effect));
        format!("every {cause} has a later {effect} at most {} after it", self.window)
    }

    fn remedy(&self, _: &View, _: Nouns) -> Option<String> {
        None
    }

    fn parameters(&self) -> String {
        format!("deadline {:?}", self.window)
    }

    fn prover_hint(&self) -> ProverHint<'_> {
        ProverHint::Timed { window: self.window, times: 1 }
    }

    fn fields(&self) -> &[Expr] {
        &[]
    }

    fn subject(&self) -> Option<MatcherId> {
        Some(self.cause)
    }

    fn matchers(&self) -> Vec<MatcherId> {
        [self.cause, self.effect].into_iter().chain(self.answered).collect()
    }

    fn trigger(&self) -> Option<MatcherId> {
        Some(self.cause)
    }

    fn is_for_every_group(&self, message: &Observation) -> bool {
        message.is(self.cause) || (message.is(self.effect) && message.time().is_none())
    }

    fn fits_a_scope(&self) -> bool {
        true
    }

    fn reads_time(&self) -> bool {
        true
    }

    /// Past the deadline any call is the witness, so denials would stop the agent for good.
    fn is_preventable(&self) -> bool {
        false
    }

    fn reads_outcomes(&self) -> bool {
        true
    }

    fn can_fail_at_end(&self) -> bool {
        true
    }
}

#[derive(Clone, Debug)]
struct DeadlineMonitor {
    rule: Arc<Deadline>,
    state: State,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct State {
    clock: Clock,
    waiting: Option<Moment>,
    /// The effects that are messages or spans. Under `per`, each group looks up the one it needs.
    answers: ForkList<Moment>,
    is_overdue: bool,
}

impl DeadlineMonitor {
    fn is_in_time(&self, cause: Moment, time: Micros) -> bool {
        time.since(cause.time) <= self.rule.window
    }

    /// The cause that is waiting still, given the messages that `common` has seen.
    fn waiting(&self, common: &dyn Monitor) -> Option<Moment> {
        let cause = self.state.waiting?;
        let answer = (common as &dyn Any).downcast_ref::<Self>().and_then(|common| {
            let answers = &common.state.answers;
            answers.get(answers.partition_point(|answer| answer.event <= cause.event))
        });
        answer.is_none_or(|answer| !self.is_in_time(cause, answer.time)).then_some(cause)
    }
}

impl Monitor for DeadlineMonitor {
    fn step(&mut self, event: &Observation, common: Option<&mut dyn Monitor>) {
        let Deadline { cause, effect, answered, .. } = *self.rule;
        let common = common.and_then(|it| (it as &dyn Any).downcast_ref::<Self>());
        if let Some(common) = common {
            self.state.waiting = self.waiting(common);
            self.state.clock.catch_up(common.state.clock);
        }
        let moment = self.state.clock.advance(event, event.is(cause) || event.is(effect));
        let is_late = (self.state.waiting.zip(self.state.clock.now))
            .is_some_and(|(cause, now)| !self.is_in_time(cause, now));
        let state = &mut self.state;
        state.is_overdue = is_late && event.is_step();
        let Some(moment) = moment else { return };
        if event.is(effect) {
            state.waiting.take_if(|_| !is_late);
            if !event.is_step() && common.is_none() {
                state.answers.push(moment);
            }
        }
        if event.is(cause) && !answered.is_some_and(|answered| event.is(answered)) {
            state.waiting.get_or_insert(moment);
        }
    }

    fn decided(&self) -> Option<bool> {
        (self.state.is_overdue || self.state.clock.is_missing).then_some(false)
    }

    fn finish(&self) -> bool {
        self.decided().is_none() && self.state.waiting.is_none()
    }

    fn finish_group(&self, common: &dyn Monitor) -> bool {
        self.decided().is_none() && self.waiting(common).is_none()
    }

    fn for_new_key(&self) -> Box<dyn Monitor> {
        let state = State { answers: ForkList::default(), ..self.state };
        Box::new(Self { rule: Arc::clone(&self.rule), state })
    }

    fn evidence(&self, events: &[usize], past: &dyn Past) -> Option<Reason> {
        let (Deadline { effect, window, .. }, state) = (&*self.rule, &self.state);
        if state.clock.is_missing {
            return state.clock.evidence(events, past);
        }
        let cause = state.waiting?;
        let lack = format!("has no {} within {window}", past.matcher_noun(*effect));
        let answer = state.answers.iter().find(|answer| answer.event > cause.event).copied();
        let witness = events.last().zip(state.clock.now).filter(|_| state.is_overdue);
        let late = answer.or(witness.map(|(&event, time)| Moment { event, time }));
        let why = late.map_or("none follows it".to_owned(), |late| {
            format!("{} comes {} after it", past.label(late.event), late.time.since(cause.time))
        });
        let reason = Reason::new(
            format!("{} {lack}: {why}", past.label(cause.event)),
            format!("{} {lack}", past.name(cause.event)),
        );
        let reason = reason.noting([cause.event], "starts the clock");
        Some(reason.noting(answer.map(|answer| answer.event), "too late"))
    }

    fn remedy(&self, noun: Nouns) -> Option<String> {
        let (cause, effect) = (noun(self.rule.cause), noun(self.rule.effect));
        let is_open = self.decided().is_none() && self.state.waiting.is_some();
        is_open.then(|| format!("follow the {cause} with its {effect} now"))
    }

    fn fork(&self) -> Box<dyn Monitor> {
        Box::new(self.clone())
    }

    fn save(&self) -> serde_json::Result<Value> {
        serde_json::to_value(&self.state)
    }

    fn load(&mut self, saved: Value) -> serde_json::Result<()> {
        serde_json::from_value(saved).map(|state| self.state = state)
    }

    fn reset(&mut self) {
        self.state = State::default();
    }
}
