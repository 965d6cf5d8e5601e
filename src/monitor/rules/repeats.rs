//! `no repeat[N]`: counts how often each call is made, in the whole run or in a sliding window.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::digest::digest;
use crate::field::{Expr, View};
use crate::monitor::collections::{ForkList, ForkMap};
use crate::monitor::interface::{DataRule, Monitor, Nouns, ProverHint};
use crate::monitor::observation::{MatcherId, Observation};
use crate::monitor::reason::{Past, Reason};
use crate::monitor::sameness::{Sameness, write_identity};
use crate::text::within_steps;

/// A longer identity is remembered by its digest, so that no result has to be.
const LONGEST_IDENTITY: usize = 64;

#[derive(Debug)]
pub struct NoRepeat {
    pub times: u64,
    pub within: Option<u64>,
    pub sameness: Sameness,
}

impl DataRule for NoRepeat {
    fn start(self: Arc<Self>) -> Box<dyn Monitor> {
        Box::new(RepeatMonitor { rule: self, state: State::default(), buffer: String::new() })
    }

    fn english(&self, noun: Nouns) -> String {
        let (times, window) = (self.times, within_steps(self.within));
        format!("no call is made {times} times{window}{}", self.sameness.english(noun))
    }

    fn remedy(&self, _: &View, _: Nouns) -> Option<String> {
        Some("try something else".to_owned())
    }

    fn parameters(&self) -> String {
        format!("repeat {} {:?}", self.times, self.within)
    }

    fn prover_hint(&self) -> ProverHint<'_> {
        ProverHint::Repeated(self.times)
    }

    fn fields(&self) -> &[Expr] {
        &self.sameness.by
    }

    fn except(&self) -> Option<MatcherId> {
        self.sameness.except
    }
}

#[derive(Clone, Debug)]
struct RepeatMonitor {
    rule: Arc<NoRepeat>,
    state: State,
    /// Empty between steps.
    buffer: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct State {
    /// How often each distinct call is in the window, by its identity.
    counts: ForkMap<Box<str>, u64>,
    /// A ring of the calls in the window, as indexes into `counts`.
    window: ForkList<usize>,
    calls: u64,
    is_repeated: bool,
}

impl State {
    /// Returns how often this call is now in the window.
    fn add(&mut self, identity: &str, within: Option<u64>) -> Option<u64> {
        let is_long = identity.len() > LONGEST_IDENTITY;
        let identity = if is_long { digest(identity).into() } else { identity.into() };
        let (call, count) = self.counts.entry(identity, || 0)?;
        *count += 1;
        if let Some(within) = within {
            let left = std::mem::replace(self.window.slot((self.calls % within) as usize)?, call);
            if self.calls >= within {
                let count = self.counts.at_mut(left)?;
                *count = count.saturating_sub(1);
            }
            self.calls += 1;
        }
        self.counts.at(call).map(|(_, count)| *count)
    }
}

impl Monitor for RepeatMonitor {
    fn step(&mut self, event: &Observation, _: Option<&mut dyn Monitor>) {
        let NoRepeat { times, within, sameness } = &*self.rule;
        if sameness.is_call(event) {
            write_identity(event.view, &sameness.by, &mut self.buffer);
            self.state.is_repeated = self.state.add(&self.buffer, *within) >= Some(*times);
            self.buffer.clear();
        }
    }

    fn decided(&self) -> Option<bool> {
        self.state.is_repeated.then_some(false)
    }

    fn evidence(&self, events: &[usize], past: &dyn Past) -> Option<Reason> {
        let NoRepeat { times, within, sameness } = &*self.rule;
        let identity = |event: usize| {
            let mut text = String::new();
            write_identity(&past.view(event), &sameness.by, &mut text);
            text
        };
        let mut calls = sameness.calls(events, past);
        let last = calls.pop().filter(|_| self.state.is_repeated)?;
        let (wanted, window) = (identity(last), within_steps(*within));
        let same = calls.into_iter().rev().filter(|&event| identity(event) == wanted);
        let reason = Reason::new(
            format!("with {}, the same call has been made {times} times{window}", past.label(last)),
            format!("the same {} call {times} times{window}", past.name(last)),
        );
        Some(reason.noting(same.take(*times as usize - 1), "the same call"))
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
        self.state.counts.clear();
        (self.state.calls, self.state.is_repeated) = (0, false);
    }
}
