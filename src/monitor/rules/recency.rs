//! `A < B within 30s`: the latest A must be recent at each B.

use std::any::Any;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::field::{Expr, View};
use crate::monitor::clock::{Clock, Micros, Moment};
use crate::monitor::interface::{DataRule, Monitor, Nouns, ProverHint};
use crate::monitor::observation::{MatcherId, Observation};
use crate::monitor::reason::{Past, Reason};

#[derive(Debug)]
pub struct Recency {
    pub earlier: MatcherId,
    pub later: MatcherId,
    /// The steps in which each `later` command has an `earlier` one before it.
    pub covered: Option<MatcherId>,
    /// `<<`: not in one batch.
    pub separate_batches: bool,
    pub window: Micros,
}

impl DataRule for Recency {
    fn start(self: Arc<Self>) -> Box<dyn Monitor> {
        Box::new(RecencyMonitor { rule: self, state: State::default() })
    }

    fn english(&self, noun: Nouns) -> String {
        let (earlier, later, window) = (noun(self.earlier), noun(self.later), self.window);
        let batch = if self.separate_batches { ", not issued in the same batch" } else { "" };
        format!("every {later} has an earlier {earlier} at most {window} before it{batch}")
    }

    fn remedy(&self, _: &View, noun: Nouns) -> Option<String> {
        Some(format!("make this call at most {} after a new {}", self.window, noun(self.earlier)))
    }

    fn parameters(&self) -> String {
        format!("recent {} {:?}", self.separate_batches, self.window)
    }

    fn prover_hint(&self) -> ProverHint<'_> {
        ProverHint::Timed { window: self.window, times: 1 }
    }

    fn fields(&self) -> &[Expr] {
        &[]
    }

    fn subject(&self) -> Option<MatcherId> {
        Some(self.later)
    }

    fn matchers(&self) -> Vec<MatcherId> {
        [self.earlier, self.later].into_iter().chain(self.covered).collect()
    }

    fn trigger(&self) -> Option<MatcherId> {
        Some(self.later)
    }

    fn is_for_every_group(&self, message: &Observation) -> bool {
        message.is(self.later) || (message.is(self.earlier) && message.time().is_none())
    }

    fn fits_a_scope(&self) -> bool {
        true
    }

    fn reads_time(&self) -> bool {
        true
    }
}

#[derive(Clone, Debug)]
struct RecencyMonitor {
    rule: Arc<Recency>,
    state: State,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct State {
    clock: Clock,
    /// The latest `earlier` that counts.
    latest: Option<Moment>,
    /// For `<<`, the latest one in the batch that is going on.
    in_batch: Option<Moment>,
    batch: u32,
    /// The events before this one have been taken in.
    next_event: usize,
    is_broken: bool,
}

impl State {
    fn catch_up(&mut self, common: &Self) {
        if let Some(message) = common.latest.filter(|it| it.event >= self.next_event) {
            let time = self.clock.now.map_or(message.time, |now| now.max(message.time));
            self.latest = Some(Moment { time, ..message });
        }
        self.clock.catch_up(common.clock);
    }
}

impl Monitor for RecencyMonitor {
    fn step(&mut self, event: &Observation, common: Option<&mut dyn Monitor>) {
        let (rule, state) = (&*self.rule, &mut self.state);
        if let Some(common) = common.and_then(|it| (it as &dyn Any).downcast_ref::<Self>()) {
            state.catch_up(&common.state);
        }
        state.next_event = event.index + 1;
        let batch = event.view.event.batch;
        if event.is_step() && std::mem::replace(&mut state.batch, batch) != batch {
            state.latest = state.latest.max(state.in_batch.take());
        }
        let is_selected = event.is(rule.earlier) || event.is(rule.later);
        let Some(now) = state.clock.advance(event, is_selected) else { return };
        if event.is(rule.later) && !rule.covered.is_some_and(|covered| event.is(covered)) {
            let latest = state.latest.max(state.in_batch.filter(|_| !event.is_step()));
            state.is_broken = latest.is_none_or(|it| now.time.since(it.time) > rule.window);
        }
        if event.is(rule.earlier) && !state.is_broken {
            let waits = rule.separate_batches && event.is_step();
            *(if waits { &mut state.in_batch } else { &mut state.latest }) = Some(now);
        }
    }

    fn decided(&self) -> Option<bool> {
        (self.state.is_broken || self.state.clock.is_missing).then_some(false)
    }

    fn evidence(&self, events: &[usize], past: &dyn Past) -> Option<Reason> {
        let (Recency { earlier, window, .. }, state) = (&*self.rule, &self.state);
        if !state.is_broken {
            return state.clock.evidence(events, past);
        }
        let (&witness, noun) = (events.last()?, past.matcher_noun(*earlier));
        let lack = format!("has no {noun} in the {window} before it");
        let (why, note) = match (state.in_batch, state.latest) {
            (Some(same), _) if past.step(witness).is_some() => {
                (format!("{} is in the same batch", past.label(same.event)), (same, "same batch"))
            }
            (same, latest) => match same.max(latest) {
                Some(latest) => {
                    let (label, age) =
                        (past.label(latest.event), state.clock.now?.since(latest.time));
                    (format!("the latest, {label}, was {age} earlier"), (latest, "too long ago"))
                }
                None => {
                    return Some(Reason::new(
                        format!("{} has no earlier {noun}", past.label(witness)),
                        format!("{} with no earlier {noun}", past.name(witness)),
                    ));
                }
            },
        };
        let sentence = format!("{} {lack}: {why}", past.label(witness));
        let reason = Reason::new(sentence, format!("{} {lack}", past.name(witness)));
        Some(reason.noting([note.0.event], note.1))
    }

    fn fork(&self) -> Box<dyn Monitor> {
        Box::new(self.clone())
    }

    fn save(&self) -> serde_json::Result<Value> {
        serde_json::to_value(self.state)
    }

    fn load(&mut self, saved: Value) -> serde_json::Result<()> {
        serde_json::from_value(saved).map(|state| self.state = state)
    }

    fn reset(&mut self) {
        self.state = State::default();
    }
}
