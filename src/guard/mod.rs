//! Judges each call before it runs.
//!
//! `check::live` follows the rules. This module decides what to do about a broken one: deny the
//! call, warn of it, or report it once.

mod decision;
mod saved;

use std::sync::Arc;

pub use self::decision::{CallId, Decision, Objection};
pub use self::saved::LoadError;
use crate::check::{Count, LiveRun};
use crate::compile::{Program, Rule};
use crate::run::{Event, EventKind, Run};

/// Stops a bad call before it runs, by the rules that [`Spec::check`](crate::Spec::check) applies
/// afterwards. One guard follows one run.
///
/// ```
/// use trajc::{Event, Spec, Status};
///
/// let mut guard = Spec::compile("ok lookup < refund per id; refund -> notify")?.guard();
/// let step = |tool| Event::step(tool).with_args(serde_json::json!({"id": "A-1"}));
///
/// let decision = guard.ask(step("refund"));
/// let remedy = decision.denials()[0].remedy();
/// assert_eq!(remedy, Some(r#"call lookup with id "A-1" successfully first"#));
///
/// let lookup = guard.ask(step("lookup")).call().unwrap();
/// guard.record(lookup, |step| step.with_status(Status::Ok));
/// assert!(guard.ask(step("refund")).allowed());
/// assert_eq!(guard.owed()[0].remedy(), Some("call notify"));
/// # Ok::<(), trajc::CompileError>(())
/// ```
#[derive(Debug)]
pub struct Guard {
    program: Arc<Program>,
    live: LiveRun,
    /// The rules that it follows, by index.
    rules: Vec<usize>,
    reported: Vec<bool>,
    /// The rules that were found broken and have yet to be reported.
    unreported: Vec<Objection>,
    unjudged: Vec<Objection>,
    reads_time: bool,
}

impl Guard {
    /// `facts` has no events.
    pub(crate) fn new(program: &Arc<Program>, facts: Run<'static>) -> Self {
        Self::following(program, LiveRun::new(Arc::clone(program), facts))
    }

    fn following(program: &Arc<Program>, live: LiveRun) -> Self {
        Self {
            live,
            rules: (0..program.rules.len()).collect(),
            reported: vec![false; program.rules.len()],
            unreported: Vec::new(),
            unjudged: Vec::new(),
            reads_time: program.reads_time(),
            program: Arc::clone(program),
        }
    }

    /// Denies a call if, whatever its outcome, it would be the witness of a rule. An allowed call
    /// joins the run, with no status until it is [recorded](Self::record). A denied one does not.
    ///
    /// If the spec reads times, an event that has [none](Event::with_time) gets the system clock's.
    pub fn ask(&mut self, call: Event) -> Decision {
        self.approve(call, &[])
    }

    /// Like [`ask`](Self::ask), for a call that a person has approved in spite of the `else ask`
    /// rules named in `rules`. Those go on asking about later calls. Any other rule may still
    /// object, since the run may have gone on meanwhile.
    ///
    /// ```
    /// use trajc::{Event, Objection, Spec};
    ///
    /// let mut guard = Spec::compile(r#"never deploy else ask "Deploy now?""#)?.guard();
    /// let decision = guard.ask(Event::step("deploy"));
    /// assert!(!decision.allowed() && decision.is_question());
    /// let rules = Vec::from_iter(decision.denials().iter().map(Objection::rule));
    /// assert!(guard.approve(Event::step("deploy"), &rules).allowed());
    /// assert!(guard.ask(Event::step("deploy")).is_question());
    /// # Ok::<(), trajc::CompileError>(())
    /// ```
    pub fn approve(&mut self, call: Event, rules: &[&str]) -> Decision {
        self.review();
        let index = self.live.push(self.timed(call.without_outcome()), true);
        let (mut denials, mut warnings) = (Vec::new(), Vec::new());
        for &rule in &self.rules {
            if self.live.broken_at(rule) == Some(index)
                && let Some(violation) = self.live.violation(rule)
            {
                let objection = Objection::new(&self.program.rules[rule], rule, violation);
                if objection.is_warning() { &mut warnings } else { &mut denials }.push(objection);
            }
        }
        let is_approved = |it: &mut Objection| it.is_question() && rules.contains(&it.rule());
        let approved = Vec::from_iter(denials.extract_if(.., is_approved));
        if denials.is_empty() {
            warnings.iter().chain(&approved).for_each(|told| self.reported[told.index] = true);
            let counts = self.live.unjudged(index);
            warnings.extend(self.objections(&counts));
            warnings.extend(self.for_missing_facts(index));
        } else {
            self.live.pop();
        }
        Decision { call: denials.is_empty().then_some(CallId(index)), denials, warnings }
    }

    /// Records how one of this guard's calls ended, and returns the rules that are newly broken.
    /// Calls may end in any order.
    ///
    /// `outcome` is handed a blank step, and sets its status, result, code, message and duration.
    pub fn record<'e>(
        &mut self,
        call: CallId,
        outcome: impl FnOnce(Event<'e>) -> Event<'e>,
    ) -> Vec<Objection> {
        if self.complete(call, outcome(Event::step("")).into_owned()) {
            self.review_outcome(call);
        } else {
            self.note_lost_outcome();
        }
        self.take_unreported()
    }

    /// Adds what has happened without being asked about, such as a message, and returns the rules
    /// that are newly broken.
    pub fn observe(&mut self, event: Event) -> Vec<Objection> {
        let index = self.live.push(self.timed(event), false);
        let counts = self.live.unjudged(index);
        self.unjudged.extend(self.objections(&counts));
        self.take_unreported()
    }

    /// The rules that could not judge what was recorded or observed since this was last called. Those
    /// that cannot judge a proposed call are among its decision's [warnings](Decision::warnings).
    ///
    /// ```
    /// let mut guard = trajc::Spec::compile("no errors")?.guard();
    /// let call = guard.ask(trajc::Event::step("pay")).call().unwrap();
    /// assert!(guard.record(call, |step| step.with_result("declined")).is_empty());
    /// assert_eq!(guard.take_unjudged()[0].rule(), "no errors");
    /// # Ok::<(), trajc::CompileError>(())
    /// ```
    pub fn take_unjudged(&mut self) -> Vec<Objection> {
        std::mem::take(&mut self.unjudged)
    }

    /// The rules that are not broken, but would fail if the run ended now: under `per`, once for each
    /// of up to 20 groups. Those about a fact that a guard does not know, such as `cost`, are left out.
    pub fn owed(&mut self) -> Vec<Objection> {
        self.review();
        let mut owed = Vec::new();
        for &rule in &self.rules {
            let violations = self.live.owed(rule).into_iter();
            owed.extend(violations.map(|it| Objection::new(&self.program.rules[rule], rule, it)));
        }
        owed
    }

    /// The calls that it has allowed and whose end it has not been told, oldest first.
    pub fn in_flight(&self) -> Vec<CallId> {
        self.live.open_calls().map(CallId).collect()
    }

    /// The run so far. Of the results that are longer than 256 bytes, only the latest 4 MB are kept.
    /// Once one has been dropped, the run says so in [`Run::unread`].
    pub fn run(&self) -> &Run<'static> {
        self.live.run()
    }

    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    /// Takes in what happened before it started. No call of that is in flight.
    pub(crate) fn add_history(&mut self, events: &[Event]) {
        for event in events {
            self.live.push(event.clone().into_owned(), false);
            self.review();
        }
    }

    /// Gives up the rules about events that the host never shows, which would deny sound calls.
    pub(crate) fn without_rules_on(mut self, kinds: &[EventKind]) -> Self {
        let reads = |rule: &Rule| kinds.iter().any(|&kind| rule.reads(kind, &self.program));
        self.rules.retain(|&rule| !reads(&self.program.rules[rule]));
        self
    }

    /// Adds an event without judging it. A step is in flight.
    pub(crate) fn add_past(&mut self, event: Event<'static>) -> CallId {
        let is_in_flight = event.is_step();
        CallId(self.live.push(event, is_in_flight))
    }

    /// Returns false if the rules can no longer go back to the call.
    pub(crate) fn complete(&mut self, call: CallId, outcome: Event<'static>) -> bool {
        self.live.complete(call.0, outcome)
    }

    /// Keeps only a bounded few events, for a host that can read the others again.
    pub(crate) fn forget(&mut self) {
        self.review();
        self.live.forget();
    }

    /// Whether the call has not been forgotten, or has not ended.
    pub(crate) fn knows(&self, call: CallId) -> bool {
        self.live.knows(call.0)
    }

    pub(crate) fn mark_reported(&mut self, name: &str) {
        let rules = self.program.rules.iter().zip(&mut self.reported);
        rules.for_each(|(rule, reported)| *reported |= rule.name == name);
        self.unreported.retain(|broken| broken.rule() != name);
    }

    /// The rules that are broken and were not reported before.
    pub(crate) fn take_unreported(&mut self) -> Vec<Objection> {
        self.review();
        std::mem::take(&mut self.unreported)
    }

    /// Notes the rules that could not judge how a completed call ended.
    pub(crate) fn review_outcome(&mut self, call: CallId) {
        let counts = self.live.unjudged_outcome(call.0);
        self.unjudged.extend(self.objections(&counts));
    }

    fn timed(&self, mut event: Event) -> Event<'static> {
        // There the standard library has no clock, and panics when it is asked.
        let has_clock = cfg!(not(all(target_family = "wasm", target_os = "unknown")));
        if has_clock && self.reads_time && event.details().time.is_none() {
            event = event.with_time(std::time::SystemTime::now());
        }
        event.into_owned()
    }

    fn objections(&self, counts: &[Count]) -> Vec<Objection> {
        let followed = counts.iter().filter(|count| self.rules.contains(&count.topic.rule));
        followed.map(|count| self.cannot_judge(count.topic.rule, &count.sentence())).collect()
    }

    fn cannot_judge(&self, rule: usize, reason: &str) -> Objection {
        Objection::unjudged(&self.program.rules[rule], rule, reason)
    }

    fn for_missing_facts(&self, call: usize) -> impl Iterator<Item = Objection> {
        self.rules.iter().filter_map(move |&rule| {
            let fact = self.live.missing_fact(rule, call)?;
            let reason =
                format!("the guard was not given `{fact}`, so it cannot enforce this rule");
            Some(self.cannot_judge(rule, &reason))
        })
    }

    fn note_lost_outcome(&mut self) {
        let reason = "a second outcome for one call came too late, so the first stands";
        for &rule in &self.rules {
            if self.program.rules[rule].reads_outcomes(&self.program) {
                self.unjudged.push(self.cannot_judge(rule, reason));
            }
        }
    }

    /// Notes each rule that has been broken. One that a forbidden call broke goes on without that call.
    pub(crate) fn review(&mut self) {
        for &index in &self.rules {
            let rule = &self.program.rules[index];
            while let Some(event) = self.live.broken_at(index) {
                if !std::mem::replace(&mut self.reported[index], true) {
                    let violation = self.live.violation(index);
                    let broken =
                        violation.map(|it| Objection::broken(rule, index, &it.witness.reason));
                    self.unreported.extend(broken);
                }
                if !rule.stops_calls() || !self.live.leave_out(index, event) {
                    break;
                }
            }
        }
        self.live.settle();
    }
}
