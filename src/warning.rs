//! Why a result may mean less than it seems to.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::check::{Cause, Coverage, Place, Unjudged};
use crate::compile::{Program, Rule};
use crate::diagnostic::{Code, Diagnostic, Fault};
use crate::text::{printable, shorten};
use crate::trace::UnreadList;

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WarningKind {
    /// The spec compiles, and is probably not what was meant.
    Spec,
    /// The spec reads a tool, a field or a status that no run has.
    NeverSeen,
    /// A test could not be judged at some step.
    Unjudged,
    /// A call, or a file that may hold some, was not read.
    Unread,
    /// A broken run or a folder's other file was passed over.
    Skipped,
    /// Traces with nothing of an agent in them were not taken for runs.
    SetAside,
    /// A filter left out runs, and the result has no count of them.
    LeftOut,
    /// No rule or gate was put to the test.
    NothingChecked,
    /// A diff has no grades to go by, and no spec.
    NoGrades,
    /// A diff has too few trials to tell a drop from noise.
    TooFewTrials,
    /// A later run with the same case and trial replaced one that came out otherwise.
    Superseded,
    /// One side of a diff lacks cases or grades that the other has.
    Unmatched,
    /// Runs by different models count as one agent's.
    MixedModels,
    /// A list of known failures has a rule that the spec lacks, or cannot list some run.
    Known,
    /// A guard cannot enforce a rule.
    Unenforced,
    /// A guard denied a call, or found a rule broken.
    Objection,
    /// It was stored by a release that gave it no kind, or one that is unknown here.
    #[default]
    #[serde(other)]
    Other,
}

/// Why a result may mean less than it seems to. `Display` is safe to print.
///
/// ```
/// use trajc::{Spec, Traces, WarningKind};
///
/// let traces = Traces::new().text("run", r#"[{"tool": "refund", "args": {"amount": "5,000"}}]"#);
/// let summary = Spec::compile("never refund(amount > 100)")?.check_all(traces)?;
/// assert!(summary.passed && summary.warnings[0].kind() == WarningKind::Unjudged);
/// # Ok::<(), trajc::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Warning {
    #[serde(default)]
    kind: WarningKind,
    pub(crate) message: String,
    /// That of `line`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) file: Option<String>,
    pub(crate) line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unjudged: Option<UnjudgedTests>,
    #[serde(skip)]
    diagnostic: Option<Diagnostic>,
    #[serde(skip)]
    rule: Option<String>,
}

/// What one rule could not judge, for one cause.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct UnjudgedTests {
    rule: String,
    kind: Cause,
    count: u64,
    first: Place,
}

impl Warning {
    /// What it is about.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// One sentence for people, with the trace's text in it as it is. Its wording may change.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The rule that could not be judged or enforced, by its label or else its text.
    pub fn rule(&self) -> Option<&str> {
        self.rule.as_deref().or(self.unjudged.as_ref().map(|tests| &*tests.rule))
    }

    /// The place in the spec, if it is about one.
    pub fn diagnostic(&self) -> Option<&Diagnostic> {
        self.diagnostic.as_ref()
    }

    pub(crate) fn new(kind: WarningKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            file: None,
            line: None,
            unjudged: None,
            diagnostic: None,
            rule: None,
        }
    }

    pub(crate) fn of(self, rule: &str) -> Self {
        Self { rule: Some(rule.to_owned()), ..self }
    }

    /// A spec and its filter share definitions, and may find the same fault in one.
    pub(crate) fn add_new(all: &mut Vec<Self>, more: Vec<Self>) {
        for warning in more {
            if all.iter().all(|known| known.message != warning.message) {
                all.push(warning);
            }
        }
    }

    pub(crate) fn in_spec(kind: WarningKind, diagnostic: Diagnostic) -> Self {
        let plain = Self::new(kind, diagnostic.message());
        let (file, line) = (Some(diagnostic.file().to_owned()), Some(diagnostic.line()));
        Self { file, line, diagnostic: Some(diagnostic), ..plain }
    }

    /// For a rule whose rate is of triggered runs, where `runs` has none.
    pub(crate) fn never_triggered(rule: &Rule, runs: &str, program: &Program) -> Self {
        let message =
            format!("no {runs} triggered `{}`, so it has no rate", shorten(&rule.name, 80));
        let fault =
            Fault::new(Code::NeverTriggered, message, rule.span, "nothing put this to the test")
                .hint("check the names in it, or add a case that triggers it");
        Self::in_spec(WarningKind::NothingChecked, fault.warning(&program.sources)).of(&rule.name)
    }

    pub(crate) fn of_unread(unread: &UnreadList) -> impl Iterator<Item = Self> + use<> {
        unread.messages().into_iter().map(|message| Self::new(WarningKind::Unread, message))
    }

    /// All that points into the spec, once runs have been checked against it.
    pub(crate) fn of_spec(
        program: &Program,
        coverage: &Coverage,
        unjudged: &Unjudged,
    ) -> Vec<Self> {
        let of_kind = |kind| move |diagnostic| Self::in_spec(kind, diagnostic);
        let compiled = program.diagnostics().into_iter().map(of_kind(WarningKind::Spec));
        let unseen = coverage.warnings(program, unjudged).into_iter();
        let counted = unjudged.told(program).zip(unjudged.warnings(program));
        let counted = counted.map(|(count, diagnostic)| Self {
            unjudged: Some(UnjudgedTests {
                rule: program.rules[count.topic.rule].name.clone(),
                kind: count.topic.cause,
                count: count.times,
                first: count.first.clone(),
            }),
            ..Self::in_spec(WarningKind::Unjudged, diagnostic)
        });
        compiled.chain(unseen.map(of_kind(WarningKind::NeverSeen))).chain(counted).collect()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.message))
    }
}
