//! A summary or a diff, kept so that each of its reports is written only when it is asked for.

use serde_json::Value;
use trajc::{Diff, DiffOptions, Repeats, Summary};
use wasm_bindgen::prelude::*;

use crate::failure::Failure;
use crate::records;
use crate::spec::Spec;
use crate::traces::Traces;

#[wasm_bindgen]
pub struct Report {
    subject: Subject,
    warnings: Vec<Value>,
}

enum Subject {
    Summary(Box<Summary>),
    Diff(Box<Diff>),
}

#[wasm_bindgen]
impl Report {
    pub fn warnings(&self) -> String {
        Value::from(&self.warnings[..]).to_string()
    }

    pub fn write(&self, format: &str) -> Result<String, JsError> {
        Ok(match (&self.subject, format) {
            (Subject::Summary(summary), "text" | "color") => summary.render(format == "color"),
            (Subject::Summary(summary), "json") => summary.to_json(),
            (Subject::Summary(summary), "markdown") => summary.to_markdown(),
            (Subject::Summary(summary), "html") => summary.to_html(),
            (Subject::Summary(summary), "junit") => summary.to_junit(),
            (Subject::Summary(summary), "github") => summary.to_github(),
            (Subject::Diff(diff), "text" | "color") => diff.render(format == "color"),
            (Subject::Diff(diff), "json") => diff.to_json(),
            (Subject::Diff(diff), "markdown") => diff.to_markdown(),
            (Subject::Diff(diff), "html") => diff.to_html(),
            _ => return Err(JsError::new(&format!("it has no report in {format}"))),
        })
    }
}

impl Report {
    /// `warnings` are those that reading gave beside the summary.
    pub fn of_summary(summary: Summary, mut warnings: Vec<Value>) -> Self {
        warnings.extend(summary.warnings.iter().map(records::warning));
        Self { subject: Subject::Summary(Box::new(summary)), warnings }
    }
}

#[wasm_bindgen]
pub fn diff(
    baseline: &mut Traces,
    candidate: &mut Traces,
    spec: Option<Spec>,
    repeats_are_trials: bool,
    redact: bool,
    detailed: bool,
) -> Result<Report, Failure> {
    let repeats = if repeats_are_trials { Repeats::Trials } else { Repeats::Last };
    let options = DiffOptions::new().repeats(repeats).redact(redact).detailed(detailed);
    let options = spec.iter().fold(options, |options, spec| options.spec(spec.compiled()));
    let sides = (baseline.take().named("baseline"), candidate.take().named("candidate"));
    let outcome = trajc::diff(sides.0, sides.1, &options);
    let mut warnings = [baseline.warnings(), candidate.warnings()].concat();
    let diff = outcome.map_err(|error| Failure::reading(&error, warnings.clone(), true))?;
    warnings.extend(diff.warnings().iter().map(records::warning));
    Ok(Report { subject: Subject::Diff(Box::new(diff)), warnings })
}
