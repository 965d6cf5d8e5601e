//! What a check found, as the library hands it out.

use std::fmt;

use crate::compile::Rule;
use crate::diagnostic::Diagnostic;
use crate::text::printable;

/// How one run fared against a spec. `Display` prints a line for each rule that failed.
///
/// ```
/// use trajc::{Event, Run, Spec};
///
/// let spec = Spec::compile("lookup < refund; warn steps <= 0")?;
/// let verdict = spec.check(&Run::from_iter([Event::step("lookup")]));
/// assert!(verdict.passed());
/// assert!(!verdict.results()[0].triggered());
/// assert_eq!(verdict.failures().next().map(|result| result.rule()), Some("steps <= 0"));
/// # Ok::<(), trajc::CompileError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Verdict {
    results: Vec<RuleResult>,
    warnings: Vec<Diagnostic>,
}

impl Verdict {
    pub(super) fn new(results: Vec<RuleResult>) -> Self {
        Self { results, warnings: Vec::new() }
    }

    pub(super) fn with_warnings(self, warnings: Vec<Diagnostic>) -> Self {
        Self { warnings, ..self }
    }

    /// The tests that could not be judged in this run, so that a pass may mean less than it seems to.
    ///
    /// ```
    /// use trajc::{Event, Run, Spec};
    ///
    /// let refund = Event::step("refund").with_args(serde_json::json!({"amount": "5,000"}));
    /// let verdict = Spec::compile("never refund(amount > 100)")?.check(&Run::from_iter([refund]));
    /// assert!(verdict.passed() && verdict.warnings()[0].message().contains("5,000"));
    /// # Ok::<(), trajc::CompileError>(())
    /// ```
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Whether every rule held, `warn` rules aside. Thresholds are about many runs and play no part.
    pub fn passed(&self) -> bool {
        self.failures().all(RuleResult::is_warning)
    }

    /// A result for each rule, in the spec's order.
    pub fn results(&self) -> &[RuleResult] {
        &self.results
    }

    /// The results of the rules that did not hold, `warn` rules included.
    pub fn failures(&self) -> impl Iterator<Item = &RuleResult> {
        self.results.iter().filter(|result| !result.passed())
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.failures().map(ToString::to_string).collect();
        f.write_str(&if lines.is_empty() {
            "every rule holds".to_owned()
        } else {
            lines.join("\n")
        })
    }
}

/// How one run fared against one rule. [`Verdict`] has an example.
#[derive(Clone, Debug)]
pub struct RuleResult {
    rule: String,
    warn: bool,
    advice: Option<String>,
    triggered: bool,
    witness: Option<Witness>,
}

impl RuleResult {
    pub(crate) fn new(rule: &Rule, triggered: bool, witness: Option<Witness>) -> Self {
        Self {
            rule: rule.name.clone(),
            warn: rule.warn,
            advice: rule.advice.clone(),
            triggered,
            witness,
        }
    }

    /// The rule's label, or else its text.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// Whether the rule held.
    pub fn passed(&self) -> bool {
        self.witness.is_none()
    }

    /// Whether the rule had anything to check. `a < b` has not, in a run with no `b`.
    pub fn triggered(&self) -> bool {
        self.triggered
    }

    /// Whether it is a `warn` rule.
    pub fn is_warning(&self) -> bool {
        self.warn
    }

    /// The rule's `else` text.
    pub fn advice(&self) -> Option<&str> {
        self.advice.as_deref()
    }

    /// Where and why it failed, if it did.
    pub fn witness(&self) -> Option<&Witness> {
        self.witness.as_ref()
    }
}

impl fmt::Display for RuleResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = self.witness().map_or("holds", Witness::reason);
        write!(f, "{}: {}", printable(&self.rule), printable(reason))
    }
}

/// The first event after which no continuation could satisfy a rule, or else the end of the run.
///
/// ```
/// use trajc::{Event, Run, Spec};
///
/// let run = Run::from_iter(["test", "edit", "commit"].map(Event::step));
/// let verdict = Spec::compile("test < commit since edit")?.check(&run);
/// let witness = verdict.results()[0].witness().unwrap();
/// assert_eq!(witness.step(), Some(3));
/// assert_eq!(witness.related()[1].step(), Some(2));
/// assert_eq!(witness.reason(), "step 3 (commit) has no test since step 2 (edit)");
/// # Ok::<(), trajc::CompileError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Witness {
    pub(crate) event: Option<usize>,
    pub(crate) step: Option<usize>,
    pub(crate) key: Option<String>,
    pub(crate) reason: String,
    /// The reason without step numbers or values: alike for alike failures, and safe to publish.
    pub(crate) gist: String,
    pub(crate) related: Vec<Related>,
    /// An event after the witness that is worth a look.
    pub(crate) afterwards: Option<Related>,
    /// What a timeline should show of an event instead of its arguments.
    pub(crate) excerpts: Vec<(usize, String)>,
}

impl Witness {
    pub(crate) fn at_end(reason: &str) -> Self {
        let (gist, reason) = (reason.to_owned(), reason.to_owned());
        let (related, excerpts) = Default::default();
        Self {
            event: None,
            step: None,
            key: None,
            reason,
            gist,
            related,
            afterwards: None,
            excerpts,
        }
    }

    /// The reason, or with `redact` one that has nothing from arguments, results or messages.
    pub(crate) fn told(&self, redact: bool) -> String {
        match (redact, self.step) {
            (false, _) => self.reason.clone(),
            (true, Some(step)) => format!("step {step}: {}", self.gist),
            (true, None) => self.gist.clone(),
        }
    }

    /// Its index in [`Run::events`](crate::Run::events), or `None` for the end of the run.
    pub fn event(&self) -> Option<usize> {
        self.event
    }

    /// Its step number, from 1, if it is a step.
    pub fn step(&self) -> Option<usize> {
        self.step
    }

    /// Under `per`, the value of the group that failed. Several keys are joined by `, `.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// What went wrong, as a sentence for people. Its wording may change.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The reason without step numbers or values: alike for alike failures, and safe to publish.
    pub fn redacted_reason(&self) -> &str {
        &self.gist
    }

    /// The earlier events that explain the failure, in order.
    pub fn related(&self) -> &[Related] {
        &self.related
    }
}

/// An event that helps to explain a [`Witness`], which has an example.
#[derive(Clone, Debug)]
pub struct Related {
    pub(crate) event: usize,
    pub(crate) step: Option<usize>,
    pub(crate) note: String,
}

impl Related {
    /// Its index in [`Run::events`](crate::Run::events).
    pub fn event(&self) -> usize {
        self.event
    }

    /// Its step number, from 1, if it is a step.
    pub fn step(&self) -> Option<usize> {
        self.step
    }

    /// Its part in the failure, in a few words.
    pub fn note(&self) -> &str {
        &self.note
    }
}
