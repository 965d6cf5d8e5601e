//! `sum(M.FIELD) <= N`

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::field::{Expr, Fields, View};
use crate::monitor::interface::{DataRule, Monitor, Nouns, ProverHint};
use crate::monitor::observation::{MatcherId, Observation};
use crate::monitor::reason::{Past, Reason};
use crate::number::Number;
use crate::syntax::ast::Comparison;

#[derive(Debug)]
pub struct Sum {
    pub of: MatcherId,
    pub field: Expr,
    pub operator: Comparison,
    pub bound: Number,
}

impl Sum {
    /// An upper bound is judged at every step, and any other only at the end.
    fn is_upper_bound(&self) -> bool {
        matches!(self.operator, Comparison::Less | Comparison::AtMost)
    }

    /// `at most 500`
    fn requirement(&self) -> String {
        format!("{} {}", self.operator.english(), self.bound)
    }
}

impl DataRule for Sum {
    fn start(self: Arc<Self>) -> Box<dyn Monitor> {
        Box::new(SumMonitor { rule: self, state: State::default() })
    }

    fn english(&self, noun: Nouns) -> String {
        format!("the sum of {} over every {} is {}", self.field, noun(self.of), self.requirement())
    }

    fn remedy(&self, call: &View, _: Nouns) -> Option<String> {
        let has_field = call.any(&self.field, &mut |_| true);
        has_field.then(|| format!("lower {} or do without this call", self.field))
    }

    fn parameters(&self) -> String {
        format!("sum {:?} {}", self.operator, self.bound)
    }

    fn prover_hint(&self) -> ProverHint<'_> {
        ProverHint::Near(&self.field, &self.bound)
    }

    fn fields(&self) -> &[Expr] {
        std::slice::from_ref(&self.field)
    }

    fn subject(&self) -> Option<MatcherId> {
        Some(self.of)
    }

    fn reads_numbers(&self) -> bool {
        true
    }

    fn can_fail_at_end(&self) -> bool {
        !self.is_upper_bound()
    }
}

#[derive(Clone, Debug)]
struct SumMonitor {
    rule: Arc<Sum>,
    state: State,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct State {
    total: Number,
    is_exceeded: bool,
    /// A person has let the total pass the bound, so only a call that adds to it can break the rule.
    #[serde(default)]
    is_approved: bool,
}

impl SumMonitor {
    fn add(&mut self, event: &Observation) {
        let (rule, total) = (&*self.rule, &mut self.state.total);
        if event.is(rule.of) {
            event.view.each(&rule.field, |value| *total += value.number().unwrap_or_default());
        }
    }

    fn meets_bound(&self) -> bool {
        self.rule.operator.accepts(self.state.total.cmp(&self.rule.bound))
    }
}

impl Monitor for SumMonitor {
    fn step(&mut self, event: &Observation, _: Option<&mut dyn Monitor>) {
        self.add(event);
        let is_judged = event.is(self.rule.of) || (event.is_step() && !self.state.is_approved);
        self.state.is_exceeded = self.rule.is_upper_bound() && is_judged && !self.meets_bound();
    }

    fn add_approved(&mut self, call: &Observation) {
        self.add(call);
        self.state.is_approved = self.rule.is_upper_bound();
    }

    fn decided(&self) -> Option<bool> {
        self.state.is_exceeded.then_some(false)
    }

    fn finish(&self) -> bool {
        self.meets_bound() || (self.state.is_approved && !self.state.is_exceeded)
    }

    fn evidence(&self, events: &[usize], past: &dyn Past) -> Option<Reason> {
        let Sum { of, field, .. } = &*self.rule;
        let (total, needed) = (&self.state.total, self.rule.requirement());
        let sentence = match events.last().filter(|_| self.state.is_exceeded) {
            Some(&event) => format!("{} brings the sum of {field} to {total}", past.label(event)),
            None => format!("the sum of {field} over {} is {total}", past.matcher_noun(*of)),
        };
        let reason = Reason::new(
            format!("{sentence}, and it must be {needed}"),
            format!("the total {field} is not {needed}"),
        );
        let adds = |&event: &usize| {
            past.is(event, *of)
                && past.view(event).any(field, &mut |value| value.number().is_some())
        };
        Some(reason.noting(events.iter().copied().filter(adds), "adds to the sum"))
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
