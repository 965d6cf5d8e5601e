//! `after A until C: RULE` and `before B since C: RULE`, where RULE has a window or expected calls.
//!
//! `before` has one stretch at a time. Under `after` each A starts one, and all end together. Each
//! such rule is strictest on the longest or on the shortest of them, so only those two are followed.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::field::{Expr, View};
use crate::monitor::calls::CallList;
use crate::monitor::interface::{DataRule, Monitor, Nouns, ProverHint};
use crate::monitor::observation::{MatcherId, Observation};
use crate::monitor::reason::{Past, Reason};
use crate::run::Run;

#[derive(Debug)]
pub struct Scoped {
    pub is_after: bool,
    pub anchor: MatcherId,
    pub limit: Option<MatcherId>,
    pub body: Arc<dyn DataRule>,
}

impl DataRule for Scoped {
    fn start(self: Arc<Self>) -> Box<dyn Monitor> {
        let unused = Arc::clone(&self.body).start();
        Box::new(ScopeMonitor { rule: self, unused, stretches: Vec::new(), failed: None })
    }

    fn english(&self, noun: Nouns) -> String {
        let (side, until) = match self.is_after {
            true => ("after", "and until the next"),
            false => ("before", "and from the latest"),
        };
        let limit = self.limit.map(|limit| format!(" {until} {}", noun(limit))).unwrap_or_default();
        format!("{side} each {}{limit}, {}", noun(self.anchor), self.body.english(noun))
    }

    fn remedy(&self, call: &View, noun: Nouns) -> Option<String> {
        self.body.remedy(call, noun).filter(|_| self.is_after)
    }

    fn parameters(&self) -> String {
        format!("scope {} {} {}", self.is_after, self.limit.is_some(), self.body.parameters())
    }

    fn prover_hint(&self) -> ProverHint<'_> {
        self.body.prover_hint()
    }

    fn fields(&self) -> &[Expr] {
        self.body.fields()
    }

    fn subject(&self) -> Option<MatcherId> {
        self.body.subject()
    }

    fn reads_numbers(&self) -> bool {
        self.body.reads_numbers()
    }

    fn matchers(&self) -> Vec<MatcherId> {
        [self.anchor].into_iter().chain(self.limit).chain(self.body.matchers()).collect()
    }

    fn trigger(&self) -> Option<MatcherId> {
        Some(self.anchor)
    }

    fn fact(&self) -> Option<&Expr> {
        self.body.fact()
    }

    fn reads_time(&self) -> bool {
        self.body.reads_time()
    }

    fn is_for_every_group(&self, message: &Observation) -> bool {
        self.matchers().into_iter().any(|matcher| message.is(matcher))
    }

    fn is_preventable(&self) -> bool {
        !self.is_after || self.body.is_preventable()
    }

    fn reads_outcomes(&self) -> bool {
        self.body.reads_outcomes()
    }

    fn can_fail_at_end(&self) -> bool {
        self.is_after && self.body.can_fail_at_end()
    }
}

#[derive(Clone, Debug)]
struct ScopeMonitor {
    rule: Arc<Scoped>,
    /// A monitor of the body that has seen no event.
    unused: Box<dyn Monitor>,
    /// At most two, the longest first.
    stretches: Vec<Stretch>,
    /// The stretch that broke the rule.
    failed: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Stretch<M = Box<dyn Monitor>> {
    /// The A that it follows, or the C that it starts with.
    edge: Option<usize>,
    /// Its monitor has been shown the events from `start`, and before `end`.
    start: usize,
    end: usize,
    monitor: M,
}

type Saved = (Value, Vec<Stretch<Value>>, Option<usize>);

impl ScopeMonitor {
    fn open(&mut self, edge: Option<usize>, start: usize) {
        self.stretches.push(Stretch { edge, start, end: start, monitor: self.unused.fork() });
    }

    fn show(&mut self, event: &Observation) {
        for stretch in self.stretches.iter_mut().filter(|it| it.monitor.decided().is_none()) {
            stretch.monitor.step(event, None);
            stretch.end = event.index + 1;
        }
    }

    /// The first stretch that fails if it ends here.
    fn unmet(&self) -> Option<usize> {
        self.stretches.iter().position(|stretch| !stretch.monitor.finish())
    }

    fn at_fault(&self) -> Option<&Stretch> {
        self.stretches.get(self.failed.or_else(|| self.unmet().filter(|_| self.rule.is_after))?)
    }

    fn step_after(&mut self, event: &Observation, is_limit: bool) {
        if is_limit {
            self.failed = self.unmet();
            self.stretches.retain(|_| self.failed.is_some());
        } else {
            self.show(event);
            self.failed = self.stretches.iter().position(|it| it.monitor.decided() == Some(false));
        }
        if self.failed.is_none() && event.is(self.rule.anchor) {
            self.stretches.truncate(1);
            self.open(Some(event.index), event.index + 1);
        }
    }

    fn step_before(&mut self, event: &Observation, is_limit: bool) {
        if self.stretches.is_empty() {
            self.open(None, 0);
        }
        self.failed = event.is(self.rule.anchor).then(|| self.unmet()).flatten();
        if self.failed.is_none() {
            if is_limit {
                self.stretches.clear();
                self.open(Some(event.index), event.index);
            }
            self.show(event);
        }
    }
}

impl Monitor for ScopeMonitor {
    fn begin(&mut self, run: &Run) {
        self.unused.begin(run);
    }

    fn step(&mut self, event: &Observation, _: Option<&mut dyn Monitor>) {
        let is_limit = self.rule.limit.is_some_and(|limit| event.is(limit));
        match self.rule.is_after {
            true => self.step_after(event, is_limit),
            false => self.step_before(event, is_limit),
        }
    }

    fn decided(&self) -> Option<bool> {
        self.failed.map(|_| false)
    }

    fn finish(&self) -> bool {
        self.at_fault().is_none()
    }

    fn calls(&self) -> Option<&CallList> {
        self.unused.calls()
    }

    fn evidence(&self, events: &[usize], past: &dyn Past) -> Option<Reason> {
        let Stretch { edge, start, end, monitor } = self.at_fault()?;
        let inside = Vec::from_iter(events.iter().copied().filter(|it| (start..end).contains(&it)));
        let mut reason = monitor.evidence(&inside, past)?;
        let closer = events.last().filter(|&last| self.failed.is_some() && last >= end);
        let place = match (edge, closer) {
            (Some(edge), Some(closer)) => {
                format!("between {} and {}", past.label(*edge), past.label(*closer))
            }
            (Some(edge), None) => format!("after {}", past.label(*edge)),
            (None, closer) => format!("before {}", past.label(*closer?)),
        };
        reason.sentence = format!("{place}, {}", reason.sentence);
        Some(reason.noting(*edge, "starts the stretch"))
    }

    fn remedy(&self, noun: Nouns) -> Option<String> {
        self.at_fault()?.monitor.remedy(noun)
    }

    fn fork(&self) -> Box<dyn Monitor> {
        Box::new(self.clone())
    }

    fn save(&self) -> serde_json::Result<Value> {
        let save = |&Stretch { edge, start, end, ref monitor }: &Stretch| {
            Ok(Stretch { edge, start, end, monitor: monitor.save()? })
        };
        let stretches = self.stretches.iter().map(save).collect::<serde_json::Result<_>>()?;
        serde_json::to_value::<Saved>((self.unused.save()?, stretches, self.failed))
    }

    fn load(&mut self, saved: Value) -> serde_json::Result<()> {
        let (unused, stretches, failed): Saved = serde_json::from_value(saved)?;
        self.unused.load(unused)?;
        let load = |Stretch { edge, start, end, monitor: saved }| {
            let mut monitor = self.unused.fork();
            monitor.load(saved).map(|()| Stretch { edge, start, end, monitor })
        };
        self.stretches = stretches.into_iter().map(load).collect::<Result<_, _>>()?;
        self.failed = failed;
        Ok(())
    }

    fn reset(&mut self) {
        self.stretches.clear();
        self.failed = None;
    }
}
