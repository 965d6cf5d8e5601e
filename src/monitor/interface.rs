//! What a data rule and its monitor have to provide.
//!
//! A monitor is started once for a rule, or under `per` once for each key. It is stepped by each
//! event that the rule concerns, until it is decided or the run ends.
//!
//! It copies what it needs from an event, and never looks back at the run. So a guard can fork it
//! to try a call, and a host can save it. Whatever grows with the run goes in a
//! [`ForkMap`](super::ForkMap) or a [`ForkList`](super::ForkList), so that a fork copies none of it.
//!
//! Wording is kept apart from stepping, because most failures are only counted. To word one, the
//! checker steps a new monitor up to the failure and asks for its evidence. Late in a live run it
//! asks the monitor that failed, and hands it only some of the events.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use serde_json::Value;

use super::calls::CallList;
use super::clock::Micros;
use super::observation::{MatcherId, Observation};
use super::reason::{Past, Reason};
use super::rules::expected::Expected;
use crate::field::{Expr, View};
use crate::number::Number;
use crate::run::Run;

/// What a sentence calls one event of a matcher.
pub type Nouns<'n> = &'n dyn Fn(MatcherId) -> String;

/// A compiled data rule.
pub trait DataRule: Debug + Send + Sync {
    fn start(self: Arc<Self>) -> Box<dyn Monitor>;

    /// What it requires, as a clause.
    fn english(&self, noun: Nouns) -> String;

    /// What an agent can do about a call that would break it.
    fn remedy(&self, call: &View, noun: Nouns) -> Option<String>;

    /// Its keyword and numbers. Rules are equal if these, their fields and their matchers are.
    fn parameters(&self) -> String;

    fn prover_hint(&self) -> ProverHint<'_>;

    /// The fields that it reads from each event that it judges.
    fn fields(&self) -> &[Expr];

    /// The events that it judges, or `None` for every step. A value that cannot be read from a
    /// subject draws a warning.
    fn subject(&self) -> Option<MatcherId> {
        None
    }

    /// Whether a value that is no number counts as unreadable.
    fn reads_numbers(&self) -> bool {
        false
    }

    /// The matchers whose events its monitor is shown, besides every step.
    fn matchers(&self) -> Vec<MatcherId> {
        Vec::from_iter(self.subject())
    }

    /// The steps that it leaves out. Unlike those of `matchers`, they form no group under `per`.
    fn except(&self) -> Option<MatcherId> {
        None
    }

    /// The events without which it has nothing to check.
    fn trigger(&self) -> Option<MatcherId> {
        None
    }

    /// The fact that its monitor reads as a run begins.
    fn fact(&self) -> Option<&Expr> {
        None
    }

    fn reads_time(&self) -> bool {
        false
    }

    /// Whether it can stand in `after` and `before`, which `rules/stretches.rs` describes.
    fn fits_a_scope(&self) -> bool {
        false
    }

    /// Under `per`, whether each group's own monitor has to be shown this message or span.
    fn is_for_every_group(&self, message: &Observation) -> bool {
        self.subject().is_some_and(|subject| message.is(subject))
    }

    /// Whether a guard can keep it from being broken, by denying a call.
    fn is_preventable(&self) -> bool {
        !self.judges_outcome()
    }

    /// Whether a call's own outcome can decide if that call breaks it. A guard lets such a call run.
    fn judges_outcome(&self) -> bool {
        self.fields().iter().any(Expr::is_outcome)
    }

    /// Whether a guard has to step its monitor again when a call gets its outcome.
    fn reads_outcomes(&self) -> bool {
        self.judges_outcome()
    }

    /// Whether a run that no event has broken can fail it at the end.
    fn can_fail_at_end(&self) -> bool {
        false
    }
}

/// How the prover can build a run that breaks a data rule.
pub enum ProverHint<'r> {
    /// Give the field values around this number.
    Near(&'r Expr, &'r Number),
    /// Give the field a value that an earlier result has, or lacks.
    Copied(&'r Expr),
    /// Make one call this many times.
    Repeated(u64),
    /// Make one call this many times at once, or just past the window.
    Timed { window: Micros, times: u64 },
    /// Make the calls that are expected, or others.
    Listed(&'r Expected),
}

/// Follows one data rule through one run, or through one group of it.
pub trait Monitor: Any + Debug + Send + Sync {
    /// Called before a run's first event.
    fn begin(&mut self, _run: &Run) {}

    /// Under `per`, `common` is the monitor of the messages and spans, which belong to every group.
    /// A group's own monitor is shown one of those only if it is [for every group](DataRule::is_for_every_group).
    fn step(&mut self, event: &Observation, common: Option<&mut dyn Monitor>);

    /// In place of `step`, for a call that breaks the rule and that a person has approved. It must
    /// not decide the monitor.
    fn add_approved(&mut self, _call: &Observation) {}

    /// The answer, if no later event can change it. From then on it is not stepped.
    fn decided(&self) -> Option<bool>;

    /// The answer if the run ends here.
    fn finish(&self) -> bool {
        self.decided() != Some(false)
    }

    /// The same for a group's monitor, which was not shown all that `common` was.
    fn finish_group(&self, _common: &dyn Monitor) -> bool {
        self.finish()
    }

    /// Whether the run's facts leave it nothing to check.
    fn is_idle(&self) -> bool {
        false
    }

    /// The expected calls that it goes by.
    fn calls(&self) -> Option<&CallList> {
        None
    }

    /// What an agent can do about the last event if that broke the rule, or else about what is
    /// owed. It outranks the rule's own remedy.
    fn remedy(&self, _noun: Nouns) -> Option<String> {
        None
    }

    /// Does the work that it has put off, which each fork would otherwise repeat.
    fn prepare_to_fork(&mut self) {}

    /// An independent copy, at a cost that does not grow with the run.
    fn fork(&self) -> Box<dyn Monitor>;

    /// Asked of the common monitor: the monitor for a key that appears now.
    fn for_new_key(&self) -> Box<dyn Monitor> {
        self.fork()
    }

    /// Why it fails. It was stepped by `events`, and if it is decided, the last one decided it.
    fn evidence(&self, events: &[usize], past: &dyn Past) -> Option<Reason>;

    fn save(&self) -> serde_json::Result<Value>;

    /// Takes on the state that a monitor of the same rule saved.
    fn load(&mut self, saved: Value) -> serde_json::Result<()>;

    /// Starts a new run, keeping its buffers.
    fn reset(&mut self);
}

impl Clone for Box<dyn Monitor> {
    fn clone(&self) -> Self {
        self.fork()
    }
}
