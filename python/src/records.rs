//! Results as plain data. Each becomes a dict.

use pyo3::prelude::*;
use trajc::bindings::{self, Report};
use trajc::{RuleResult, Run, Verdict, Witness};

#[derive(IntoPyObject)]
pub struct ReportRecord {
    json: String,
    text: String,
    warnings: Vec<String>,
}

impl From<Report> for ReportRecord {
    fn from(Report { json, text, warnings }: Report) -> Self {
        Self { json, text, warnings }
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
            gist: witness.map(bindings::gist).map(str::to_owned),
            advice: result.advice().map(str::to_owned),
        }
    }
}
