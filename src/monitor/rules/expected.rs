//! `M matches LIST`, `M includes LIST` and `M among LIST`: pairs steps with expected calls.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::field::{Expr, Fields, Root, View};
use crate::json::{Kind, quote};
use crate::monitor::calls::{CallList, Comparing, Pairing, ToolFilter, Wording, spelled_out};
use crate::monitor::interface::{DataRule, Monitor, Nouns, ProverHint};
use crate::monitor::observation::{MatcherId, Observation};
use crate::monitor::reason::{Past, Reason};
use crate::run::Run;
use crate::syntax::ast::Inclusion;
use crate::text::list;

#[derive(Debug)]
pub struct Expected {
    pub of: MatcherId,
    pub tools: Box<dyn ToolFilter>,
    pub inclusion: Inclusion,
    pub list: Expr,
    /// The list, as the spec writes it.
    pub source: String,
    pub in_order: bool,
    pub comparing: Comparing,
    /// A list that is the same for every run is read once.
    pub constant: OnceLock<Arc<CallList>>,
}

impl Expected {
    pub fn calls(&self, run: &Run) -> Arc<CallList> {
        let read = || self.read(self.text(run));
        if self.list.is_fact() { read() } else { Arc::clone(self.constant.get_or_init(read)) }
    }

    /// The list as JSON: what a string holds, or all the values of a `[*]`.
    fn text(&self, run: &Run) -> Option<String> {
        let mut values = Vec::new();
        run.each(&self.list, |value| {
            let is_item = self.list.is_many() && value.kind() == Kind::String;
            values.push(if is_item { quote(&value.text()) } else { value.text().into_owned() });
        });
        let all = (!values.is_empty()).then(|| values.join(","))?;
        Some(if self.list.is_many() { format!("[{all}]") } else { all })
    }

    fn read(&self, text: Option<String>) -> Arc<CallList> {
        Arc::new(CallList::read(text, self.list.is_many(), &*self.tools, &self.comparing))
    }
}

impl DataRule for Expected {
    fn start(self: Arc<Self>) -> Box<dyn Monitor> {
        Box::new(ExpectedMonitor { list: self.read(None), rule: self, state: State::default() })
    }

    fn english(&self, noun: Nouns) -> String {
        let (noun, source) = (noun(self.of), &self.source);
        let pairing = match self.inclusion {
            Inclusion::Matches => {
                format!("every {noun} that {source} expects is made, and no other")
            }
            Inclusion::Includes => format!("every {noun} that {source} expects is made"),
            Inclusion::Among => format!("no {noun} is made beyond those that {source} expects"),
        };
        let comparing = match &self.comparing.by[..] {
            _ if self.comparing.loosely => ", comparing only the arguments that are listed".into(),
            [name, args] if name.is(Root::Name) && args.is(Root::Args) => String::new(),
            by => format!(", comparing calls by {}", list(by, "and")),
        };
        format!("{pairing}{}{comparing}", if self.in_order { ", in the list's order" } else { "" })
    }

    fn remedy(&self, _: &View, _: Nouns) -> Option<String> {
        Some("change this call or do without it".to_owned())
    }

    fn parameters(&self) -> String {
        let Self { inclusion, list, in_order, comparing, .. } = self;
        format!("expected {inclusion:?} {list:?} {in_order} {}", comparing.loosely)
    }

    fn prover_hint(&self) -> ProverHint<'_> {
        ProverHint::Listed(self)
    }

    fn fields(&self) -> &[Expr] {
        &self.comparing.by
    }

    fn fact(&self) -> Option<&Expr> {
        Some(&self.list).filter(|list| list.is_fact())
    }

    /// No step can break `includes`.
    fn subject(&self) -> Option<MatcherId> {
        (self.inclusion != Inclusion::Includes).then_some(self.of)
    }

    fn matchers(&self) -> Vec<MatcherId> {
        vec![self.of]
    }

    fn fits_a_scope(&self) -> bool {
        true
    }

    fn can_fail_at_end(&self) -> bool {
        self.inclusion != Inclusion::Among
    }
}

#[derive(Clone, Debug)]
struct ExpectedMonitor {
    rule: Arc<Expected>,
    list: Arc<CallList>,
    state: State,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct State {
    pairing: Pairing,
    /// For `in order`: the batch that is going on, and how many of its steps are still to come.
    batch: u32,
    steps_left: usize,
    failure: Option<Failure>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Failure {
    /// A step could be given no call.
    Unexpected,
    /// A call was passed over, and its batch has no step left for it.
    TooSoon,
}

impl ExpectedMonitor {
    fn is_complete(&self) -> bool {
        self.state.pairing.first_free >= self.list.calls.len()
    }

    /// Moves on to the step's batch, and to the calls that are left for it.
    fn enter_batch(&mut self, step: &Observation) {
        let (step, State { pairing, batch, steps_left, failure }) =
            (step.view.event, &mut self.state);
        if std::mem::replace(batch, step.batch) != step.batch {
            match self.rule.inclusion {
                // Under `per`, the rest of the last batch went to other groups.
                Inclusion::Matches if pairing.gaps() > 0 => *failure = Some(Failure::TooSoon),
                Inclusion::Matches | Inclusion::Among => pairing.restart(pairing.end),
                Inclusion::Includes => pairing.restart(pairing.first_free),
            }
            *steps_left = step.batch_size as usize;
        }
        *steps_left = steps_left.saturating_sub(1);
    }
}

impl Monitor for ExpectedMonitor {
    fn begin(&mut self, run: &Run) {
        self.list = self.rule.calls(run);
    }

    fn step(&mut self, event: &Observation, _: Option<&mut dyn Monitor>) {
        if !event.is_step() || self.list.unusable.is_some() {
            return;
        }
        if self.rule.in_order {
            self.enter_batch(event);
        }
        let (rule, State { pairing, steps_left, failure, .. }) = (&*self.rule, &mut self.state);
        if failure.is_none() && event.is(rule.of) {
            let fits = self.list.fits(event.view, &rule.comparing);
            let is_paired = pairing.add(fits, &self.list, rule.in_order);
            if !is_paired && rule.inclusion != Inclusion::Includes {
                *failure = Some(Failure::Unexpected);
            }
        }
        if rule.in_order && rule.inclusion == Inclusion::Matches && pairing.gaps() > *steps_left {
            failure.get_or_insert(Failure::TooSoon);
        }
    }

    fn decided(&self) -> Option<bool> {
        let is_final = self.rule.inclusion == Inclusion::Includes && self.finish();
        (is_final || self.state.failure.is_some()).then_some(is_final)
    }

    fn finish(&self) -> bool {
        self.list.unusable.is_none()
            && self.state.failure.is_none()
            && (self.rule.inclusion == Inclusion::Among || self.is_complete())
    }

    fn is_idle(&self) -> bool {
        self.rule.inclusion == Inclusion::Includes && self.list.calls.is_empty()
    }

    fn calls(&self) -> Option<&CallList> {
        Some(&self.list)
    }

    fn evidence(&self, events: &[usize], past: &dyn Past) -> Option<Reason> {
        let Expected { of, source, comparing, in_order, .. } = &*self.rule;
        if let Some(unusable) = self.list.unusable {
            let sentence = format!("{source} {unusable}");
            return Some(Reason::new(sentence.clone(), sentence));
        }
        let (list, pairing) = (&*self.list, &self.state.pairing);
        let wording = Wording { of: *of, source, comparing, list, pairing, events, past };
        match self.state.failure {
            Some(Failure::Unexpected) => Some(wording.unexpected(*events.last()?)),
            Some(Failure::TooSoon) => wording.too_soon(*events.last()?),
            None => wording.missing(*in_order),
        }
    }

    fn remedy(&self, _: Nouns) -> Option<String> {
        let next = self.list.calls.get(self.state.pairing.first_free).map(spelled_out)?;
        match self.state.failure {
            Some(Failure::Unexpected) => None,
            Some(Failure::TooSoon) => Some(format!("call {next} first")),
            None => (!self.finish()).then(|| format!("call {next}")),
        }
    }

    fn fork(&self) -> Box<dyn Monitor> {
        Box::new(self.clone())
    }

    fn save(&self) -> serde_json::Result<Value> {
        serde_json::to_value((&self.list.text, &self.state))
    }

    fn load(&mut self, saved: Value) -> serde_json::Result<()> {
        let (text, state) = serde_json::from_value(saved)?;
        (self.list, self.state) = (self.rule.read(text), state);
        Ok(())
    }

    fn reset(&mut self) {
        self.state = State::default();
    }
}
