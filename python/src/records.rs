//! Results as plain data. Each becomes a dict.

use pyo3::prelude::*;
use trajc::{
    Comparison, Explanation, Lint, RuleResult, Run, Summary, TestReport, Verdict, Witness,
};

use crate::errors::warning_texts;

#[derive(IntoPyObject)]
pub struct ReportRecord {
    json: String,
    text: String,
    warnings: Vec<String>,
}

impl ReportRecord {
    pub fn new(json: String, text: String, warnings: Vec<String>) -> Self {
        Self { json, text, warnings }
    }

    /// Puts `earlier` warnings before its own.
    pub fn after(self, earlier: Vec<String>) -> Self {
        Self { warnings: [earlier, self.warnings].concat(), ..self }
    }
}

impl From<Summary> for ReportRecord {
    fn from(summary: Summary) -> Self {
        Self::new(summary.to_json(), summary.render(false), warning_texts(&summary.warnings))
    }
}

impl From<TestReport> for ReportRecord {
    fn from(report: TestReport) -> Self {
        Self::new(report.to_json(), report.render(false), warning_texts(&report.warnings))
    }
}

impl From<Lint> for ReportRecord {
    fn from(lint: Lint) -> Self {
        Self::new(lint.to_json(), lint.render(false), Vec::new())
    }
}

#[derive(IntoPyObject)]
pub struct VerdictRecord {
    case: Option<String>,
    trial: Option<u64>,
    passed: bool,
    results: Vec<ResultRecord>,
    unread: Vec<String>,
    warnings: Vec<String>,
}

impl VerdictRecord {
    pub fn new(verdict: &Verdict, run: &Run) -> Self {
        Self {
            case: run.case().map(str::to_owned),
            trial: run.trial(),
            passed: verdict.passed(),
            results: verdict.results().iter().map(ResultRecord::from).collect(),
            unread: run.unread().iter().map(ToString::to_string).collect(),
            warnings: verdict.warnings().iter().map(ToString::to_string).collect(),
        }
    }
}

#[derive(IntoPyObject)]
pub struct ResultRecord {
    rule: String,
    passed: bool,
    triggered: bool,
    warn: bool,
    step: Option<usize>,
    related: Vec<usize>,
    key: Option<String>,
    reason: Option<String>,
    gist: Option<String>,
    advice: Option<String>,
}

impl From<&RuleResult> for ResultRecord {
    fn from(result: &RuleResult) -> Self {
        let witness = result.witness();
        let related = witness.into_iter().flat_map(Witness::related);
        Self {
            rule: result.rule().to_owned(),
            passed: result.passed(),
            triggered: result.triggered(),
            warn: result.is_warning(),
            step: witness.and_then(Witness::step),
            related: related.filter_map(|related| related.step()).collect(),
            key: witness.and_then(Witness::key).map(str::to_owned),
            reason: witness.map(Witness::reason).map(str::to_owned),
            gist: witness.map(Witness::redacted_reason).map(str::to_owned),
            advice: result.advice().map(str::to_owned),
        }
    }
}

/// Its runs are native JSON.
#[derive(IntoPyObject)]
pub struct ExplanationRecord {
    rule: String,
    english: String,
    states: Option<u64>,
    passes: Option<String>,
    fails: Option<String>,
    dot: Option<String>,
    mermaid: Option<String>,
    text: String,
}

impl From<&Explanation> for ExplanationRecord {
    fn from(explanation: &Explanation) -> Self {
        Self {
            rule: explanation.rule().to_owned(),
            english: explanation.english().to_owned(),
            states: explanation.states(),
            passes: explanation.passes().map(Run::to_json),
            fails: explanation.fails().map(Run::to_json),
            dot: explanation.dot(),
            mermaid: explanation.mermaid(),
            text: Explanation::render_all(std::slice::from_ref(explanation), false),
        }
    }
}

/// Its runs are native JSON.
#[derive(IntoPyObject)]
pub struct ComparisonRecord {
    json: String,
    text: String,
    only_old: Option<String>,
    only_new: Option<String>,
}

impl From<Comparison> for ComparisonRecord {
    fn from(comparison: Comparison) -> Self {
        Self {
            json: comparison.to_json(),
            text: comparison.render(false),
            only_old: comparison.only_old().map(Run::to_json),
            only_new: comparison.only_new().map(Run::to_json),
        }
    }
}
