//! `M.FIELD from SOURCE`: every value must stand in the text of an earlier source.

use std::any::Any;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::field::{Expr, Fields, View};
use crate::json::{Kind, decode_escapes};
use crate::monitor::interface::{DataRule, Monitor, Nouns, ProverHint};
use crate::monitor::nearest::nearest;
use crate::monitor::observation::{MatcherId, Observation};
use crate::monitor::reason::{Past, Reason, shown};
use crate::monitor::texts::Texts;
use crate::monitor::words::stands_in;

#[derive(Debug)]
pub struct Sourced {
    /// The events that use a value.
    pub user: MatcherId,
    pub field: Expr,
    pub source: MatcherId,
}

impl DataRule for Sourced {
    fn start(self: Arc<Self>) -> Box<dyn Monitor> {
        Box::new(SourceMonitor { rule: self, state: State::default() })
    }

    fn english(&self, noun: Nouns) -> String {
        let (user, source) = (noun(self.user), noun(self.source));
        format!("the {} of every {user} appears in an earlier {source}", self.field)
    }

    fn remedy(&self, _: &View, noun: Nouns) -> Option<String> {
        Some(format!("take {} from an earlier {}", self.field, noun(self.source)))
    }

    fn parameters(&self) -> String {
        "from".to_owned()
    }

    fn prover_hint(&self) -> ProverHint<'_> {
        ProverHint::Copied(&self.field)
    }

    fn fields(&self) -> &[Expr] {
        std::slice::from_ref(&self.field)
    }

    fn subject(&self) -> Option<MatcherId> {
        Some(self.user)
    }

    fn matchers(&self) -> Vec<MatcherId> {
        vec![self.user, self.source]
    }

    fn trigger(&self) -> Option<MatcherId> {
        Some(self.user)
    }

    fn reads_outcomes(&self) -> bool {
        true
    }
}

#[derive(Clone, Debug)]
struct SourceMonitor {
    rule: Arc<Sourced>,
    state: State,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct State {
    /// Under `per`, only the group's own steps. The common monitor has the messages and spans.
    sources: Texts,
    /// The first value that no source had.
    unsourced: Option<String>,
}

impl Monitor for SourceMonitor {
    fn step(&mut self, event: &Observation, common: Option<&mut dyn Monitor>) {
        let (rule, State { sources, unsourced }) = (&*self.rule, &mut self.state);
        let is_own = event.is_step() || common.is_none();
        if event.is(rule.user) {
            let mut common = common.and_then(|it| (it as &mut dyn Any).downcast_mut::<Self>());
            event.view.any(&rule.field, &mut |value| {
                let text = value.text();
                let is_sourced = value.kind() == Kind::Null
                    || text.is_empty()
                    || sources.have(&text)
                    || common.as_mut().is_some_and(|common| common.state.sources.have(&text));
                *unsourced = (!is_sourced).then(|| text.into_owned());
                !is_sourced
            });
        }
        if is_own && event.is(rule.source) {
            event.view.event.content.iter().for_each(|content| sources.add(content));
        }
    }

    fn decided(&self) -> Option<bool> {
        self.state.unsourced.as_ref().map(|_| false)
    }

    fn for_new_key(&self) -> Box<dyn Monitor> {
        let state = State { sources: Texts::default(), unsourced: self.state.unsourced.clone() };
        Box::new(Self { rule: Arc::clone(&self.rule), state })
    }

    fn evidence(&self, events: &[usize], past: &dyn Past) -> Option<Reason> {
        let Sourced { field, source, .. } = &*self.rule;
        let (value, (&user, earlier)) = (self.state.unsourced.as_ref()?, events.split_last()?);
        let (label, origin) = (past.label(user), past.matcher_noun(*source));
        let sources = earlier.iter().copied().filter(|&event| past.is(event, *source));
        let missing = match sources.clone().next() {
            None => format!("and there is no earlier {origin} that it could come from"),
            Some(_) => format!("which appears in no earlier {origin}"),
        };
        let mut reason = Reason::new(
            format!("{label} uses {field} {}, {missing}", shown(value)),
            format!("{} with a made-up {field}", past.name(user)),
        );
        reason.excerpts.push((user, format!("{field}: {}", shown(value))));

        let text = |event: usize| {
            let text = past.view(event).event.text().unwrap_or_default();
            decode_escapes(&text).map_or(text, Into::into)
        };
        if let Some((event, similar)) = nearest(value, sources.rev().map(|it| (it, text(it)))) {
            let (similar, label) = (shown(&similar), past.label(event));
            reason.sentence += &format!("; the nearest real value is {similar}, from {label}");
            reason.excerpts.push((event, format!("… {similar} …")));
            reason = reason.noting([event], "has the nearest real value");
        }
        let mut earlier = past.before(user).into_iter();
        if let Some(elsewhere) = earlier.rfind(|&event| stands_in(value, &text(event))) {
            let why = match past.is(elsewhere, *source) {
                true => "is for another key",
                false => "does not count as a source",
            };
            reason.sentence += &format!("; {} has it, but {why}", past.label(elsewhere));
            reason.excerpts.push((elsewhere, format!("… {} …", shown(value))));
            reason = reason.noting([elsewhere], &format!("has the value, but {why}"));
        }
        Some(reason)
    }

    fn prepare_to_fork(&mut self) {
        self.state.sources.prepare_to_fork();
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
