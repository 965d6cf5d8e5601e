//! What a guard answers.

use std::fmt;

use crate::check::{Violation, Witness};
use crate::compile::Rule;
use crate::text::printable;

/// A call that a [`Guard`](crate::Guard) has allowed. It means nothing to any other guard, but
/// for one that was [loaded](crate::Spec::load_guard) from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallId(pub(crate) usize);

impl CallId {
    /// Its index among the events of the guard's [run](crate::Guard::run). Store this to know the
    /// call again once the guard has been saved and loaded.
    pub fn index(self) -> usize {
        self.0
    }

    /// The call that has this [`index`](Self::index).
    pub fn from_index(index: usize) -> Self {
        Self(index)
    }
}

/// Whether a call may run. [`Guard`](crate::Guard) has an example.
#[derive(Clone, Debug)]
#[must_use]
pub struct Decision {
    pub(super) call: Option<CallId>,
    pub(super) denials: Vec<Objection>,
    pub(super) warnings: Vec<Objection>,
}

impl Decision {
    /// Whether the call may run.
    pub fn allowed(&self) -> bool {
        self.call.is_some()
    }

    /// If it may, what to [record](crate::Guard::record) its outcome under.
    pub fn call(&self) -> Option<CallId> {
        self.call
    }

    /// Whether only `else ask` rules forbid it, so that a person may [approve](crate::Guard::approve)
    /// it. Until then it is denied like any other call.
    pub fn is_question(&self) -> bool {
        !self.allowed() && self.denials.iter().all(Objection::is_question)
    }

    /// The rules that forbid it.
    pub fn denials(&self) -> &[Objection] {
        &self.denials
    }

    /// The rules that it breaks but that only warn, and those that [could not judge](Objection::is_unjudged) it.
    pub fn warnings(&self) -> &[Objection] {
        &self.warnings
    }
}

/// Why one rule objects to a call or a run. `Display` prints all of it, for an agent to read.
///
/// ```
/// let spec = trajc::Spec::compile(r#"lookup < refund else "Check the order.""#)?;
/// let decision = spec.guard().ask(trajc::Event::step("refund"));
/// assert_eq!(
///     decision.denials()[0].to_string(),
///     "lookup < refund: step 1 (refund) has no earlier lookup\n  \
///      advice: Check the order.\n  \
///      remedy: call lookup first"
/// );
/// # Ok::<(), trajc::CompileError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Objection {
    pub(super) index: usize,
    rule: String,
    reason: String,
    advice: Option<String>,
    remedy: Option<String>,
    is_warning: bool,
    is_unjudged: bool,
    is_question: bool,
}

impl Objection {
    pub(super) fn new(rule: &Rule, index: usize, violation: Violation) -> Self {
        Self {
            index,
            rule: rule.name.clone(),
            reason: violation.witness.reason,
            advice: rule.advice.clone(),
            remedy: violation.remedy,
            is_warning: !rule.stops_calls(),
            is_unjudged: false,
            is_question: rule.asks,
        }
    }

    /// For a witness that has already happened, and so has no remedy.
    pub(super) fn broken(rule: &Rule, index: usize, reason: &str) -> Self {
        Self::new(rule, index, Violation { witness: Witness::at_end(reason), remedy: None })
    }

    pub(super) fn unjudged(rule: &Rule, index: usize, reason: &str) -> Self {
        Self {
            index,
            rule: rule.name.clone(),
            reason: reason.to_owned(),
            advice: None,
            remedy: None,
            is_warning: true,
            is_unjudged: true,
            is_question: false,
        }
    }

    /// The rule's label, or else its text.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// What is wrong, as a sentence. Its wording may change.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The rule's `else` text.
    pub fn advice(&self) -> Option<&str> {
        self.advice.as_deref()
    }

    /// What would make the call acceptable, or pay what is owed. Its wording may change.
    pub fn remedy(&self) -> Option<&str> {
        self.remedy.as_deref()
    }

    /// Whether the rule could not judge an event, as opposed to being broken. That only warns.
    ///
    /// ```
    /// let mut guard = trajc::Spec::compile("never refund")?.guard();
    /// let decision = guard.ask(trajc::Event::step("functions.refund"));
    /// assert!(decision.allowed() && decision.warnings()[0].is_unjudged());
    /// # Ok::<(), trajc::CompileError>(())
    /// ```
    pub fn is_unjudged(&self) -> bool {
        self.is_unjudged
    }

    /// Whether the rule ends in `else ask`. Its [advice](Self::advice) is then the question.
    pub fn is_question(&self) -> bool {
        self.is_question
    }

    /// Whether it only warns: it is [unjudged](Self::is_unjudged), a `warn` rule, or one with a
    /// threshold under 100%.
    pub fn is_warning(&self) -> bool {
        self.is_warning
    }
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", printable(&self.rule), printable(&self.reason))?;
        let advice = if self.is_question { "question" } else { "advice" };
        for (label, text) in [(advice, &self.advice), ("remedy", &self.remedy)] {
            text.iter().try_for_each(|text| write!(f, "\n  {label}: {}", printable(text)))?;
        }
        Ok(())
    }
}
