//! `count(M) <= 5 within 1h` and `sum(M.FIELD) <= 500 within 1h`: a total over a sliding window.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::field::{Expr, Fields, View};
use crate::monitor::clock::{Clock, Micros, Moment};
use crate::monitor::collections::ForkList;
use crate::monitor::interface::{DataRule, Monitor, Nouns, ProverHint};
use crate::monitor::observation::{MatcherId, Observation};
use crate::monitor::reason::{Past, Reason};
use crate::number::Number;
use crate::syntax::ast::Comparison;

const SECOND: i64 = 1_000_000;

#[derive(Debug)]
pub struct Rate {
    pub of: MatcherId,
    /// What is added up. With none, each event counts as 1.
    pub field: Option<Expr>,
    /// `<` or `<=`.
    pub operator: Comparison,
    pub bound: Number,
    pub window: Micros,
}

impl Rate {
    pub fn allows(&self, total: &Number) -> bool {
        self.operator.accepts(total.cmp(&self.bound))
    }

    /// `at most 500`
    fn requirement(&self) -> String {
        format!("{} {}", self.operator.english(), self.bound)
    }

    /// `the count of transfer`, `the sum of amount`
    fn quantity(&self, noun: Nouns) -> String {
        match &self.field {
            Some(field) => format!("the sum of {field}"),
            None => format!("the count of {}", noun(self.of)),
        }
    }

    fn amount(&self, view: &View) -> Number {
        let Some(field) = &self.field else { return 1.into() };
        let mut amount = Number::default();
        view.each(field, |value| amount += value.number().unwrap_or_default());
        amount
    }
}

impl DataRule for Rate {
    fn start(self: Arc<Self>) -> Box<dyn Monitor> {
        Box::new(RateMonitor { rule: self, state: State::default() })
    }

    fn english(&self, noun: Nouns) -> String {
        let over = self.field.as_ref().map(|_| format!(" over every {}", noun(self.of)));
        let (quantity, over) = (self.quantity(noun), over.unwrap_or_default());
        format!("in any {}, {quantity}{over} is {}", self.window, self.requirement())
    }

    fn remedy(&self, _: &View, _: Nouns) -> Option<String> {
        let lower = self.field.as_ref().map(|field| format!("lower {field} or "));
        Some(format!("{}do without this call, since no wait is enough", lower.unwrap_or_default()))
    }

    fn parameters(&self) -> String {
        format!("rate {:?} {} {:?}", self.operator, self.bound, self.window)
    }

    fn prover_hint(&self) -> ProverHint<'_> {
        match &self.field {
            Some(field) => ProverHint::Near(field, &self.bound),
            None => {
                let is_allowed = self.operator == Comparison::AtMost;
                let times = self.bound.to_f64() as u64 + u64::from(is_allowed);
                ProverHint::Timed { window: self.window, times }
            }
        }
    }

    fn fields(&self) -> &[Expr] {
        self.field.as_slice()
    }

    fn subject(&self) -> Option<MatcherId> {
        Some(self.of)
    }

    fn reads_numbers(&self) -> bool {
        true
    }

    fn fits_a_scope(&self) -> bool {
        true
    }

    fn reads_time(&self) -> bool {
        true
    }
}

#[derive(Clone, Debug)]
struct RateMonitor {
    rule: Arc<Rate>,
    state: State,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct State {
    clock: Clock,
    /// Each selected event with its amount. Those from `oldest` on are in the window.
    entries: ForkList<(Moment, Number)>,
    oldest: usize,
    total: Number,
    is_exceeded: bool,
}

impl State {
    fn window(&self) -> impl Iterator<Item = &(Moment, Number)> {
        (self.oldest..self.entries.len()).filter_map(|index| self.entries.get(index))
    }
}

fn negated(amount: &Number) -> Number {
    amount.clone() * (-1).into()
}

impl Monitor for RateMonitor {
    fn step(&mut self, event: &Observation, _: Option<&mut dyn Monitor>) {
        let (rule, state) = (&*self.rule, &mut self.state);
        let Some(now) = state.clock.advance(event, event.is(rule.of)) else { return };
        while let Some((then, amount)) = state.entries.get(state.oldest)
            && now.time.since(then.time) > rule.window
        {
            state.total += negated(amount);
            state.oldest += 1;
        }
        if state.oldest > state.entries.len() / 2 {
            let mut window = ForkList::default();
            state.window().for_each(|entry| window.push(entry.clone()));
            (state.entries, state.oldest) = (window, 0);
        }
        let amount = rule.amount(event.view);
        state.total += amount.clone();
        state.entries.push((now, amount));
        state.is_exceeded = !rule.allows(&state.total);
    }

    fn decided(&self) -> Option<bool> {
        (self.state.is_exceeded || self.state.clock.is_missing).then_some(false)
    }

    fn evidence(&self, events: &[usize], past: &dyn Past) -> Option<Reason> {
        let (rule, state) = (&*self.rule, &self.state);
        if !state.is_exceeded {
            return state.clock.evidence(events, past);
        }
        let (quantity, needed) = (rule.quantity(&|it| past.matcher_noun(it)), rule.requirement());
        let (label, window, total) = (past.label(*events.last()?), rule.window, &state.total);
        let reason = Reason::new(
            format!(
                "{label} brings {quantity} to {total} within {window}, and it must be {needed}"
            ),
            format!("{quantity} within {window} is not {needed}"),
        );
        Some(reason.noting(state.window().map(|(then, _)| then.event), "in the same window"))
    }

    /// The wait after which enough of the window has passed, in whole seconds.
    fn remedy(&self, _: Nouns) -> Option<String> {
        let (rule, state) = (&*self.rule, &self.state);
        let (now, mut total) =
            (state.clock.now.filter(|_| state.is_exceeded)?, state.total.clone());
        let mut earlier = state.window().take(state.entries.len().checked_sub(state.oldest + 1)?);
        let (last_to_pass, _) = earlier.find(|(_, amount)| {
            total += negated(amount);
            rule.allows(&total)
        })?;
        // The window's ends are included, so waiting just as long is too little.
        let seconds = rule.window.since(now.since(last_to_pass.time)).0 / SECOND + 1;
        let lower = rule.field.as_ref().map(|field| format!(", or lower {field}"));
        Some(format!(
            "wait {}{}",
            Micros(seconds.saturating_mul(SECOND)),
            lower.unwrap_or_default()
        ))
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
