//! Results as the JSON that the TypeScript interfaces describe.

use serde_json::{Value, json};
use trajc::{
    Diagnostic, Explanation, Objection, RuleResult, Run, Verdict, Warning, WarningKind, Witness,
    printable,
};

pub fn diagnostic(diagnostic: &Diagnostic) -> Value {
    let mut record = json!(diagnostic);
    record["rendered"] = diagnostic.to_string().trim_end().into();
    record
}

pub fn warning(warning: &Warning) -> Value {
    let advice = match warning.kind() {
        WarningKind::MixedModels if warning.rule().is_none() => {
            "; `where` keeps one, and a check with `by: \"meta.model\"` shows each"
        }
        WarningKind::Superseded => "; `repeats: \"trials\"` counts them all",
        WarningKind::NoGrades => "; give rules with `spec`",
        _ => "",
    };
    let mut record = match warning.diagnostic() {
        Some(diagnostic) => warning_at(warning.kind(), diagnostic),
        None => plain_warning(warning.kind(), &format!("{}{advice}", warning.message())),
    };
    (record["message"], record["rule"]) = (warning.message().into(), warning.rule().into());
    record
}

pub fn plain_warning(kind: WarningKind, message: &str) -> Value {
    let rendered = format!("warning: {}", printable(message));
    json!({"kind": kind, "message": message, "rule": null, "diagnostic": null, "rendered": rendered})
}

fn warning_at(kind: WarningKind, place: &Diagnostic) -> Value {
    let (mut record, place) = (plain_warning(kind, place.message()), diagnostic(place));
    record["rendered"] = place["rendered"].clone();
    record["diagnostic"] = place;
    record
}

pub fn spec_warnings(diagnostics: &[Diagnostic]) -> String {
    Value::from_iter(diagnostics.iter().map(|it| warning_at(WarningKind::Spec, it))).to_string()
}

pub fn unread(run: &Run) -> impl Iterator<Item = Value> {
    run.unread().iter().map(|unread| plain_warning(WarningKind::Unread, &unread.to_string()))
}

pub fn verdict(verdict: &Verdict, run: &Run, file: &str) -> Value {
    let unjudged = verdict.warnings().iter().map(|it| warning_at(WarningKind::Unjudged, it));
    let crash = run.crash().map(|why| {
        let message = format!("the run crashed, so its verdict says little: {why}");
        plain_warning(WarningKind::NothingChecked, &message)
    });
    json!({
        "version": 1,
        "file": file,
        "line": run.line(),
        "case": run.name(file),
        "trial": run.trial(),
        "passed": verdict.passed(),
        "results": Value::from_iter(verdict.results().iter().map(rule_result)),
        "warnings": Value::from_iter(unread(run).chain(crash).chain(unjudged)),
        "text": verdict.to_string(),
    })
}

fn rule_result(result: &RuleResult) -> Value {
    let witness = result.witness();
    let related = witness.into_iter().flat_map(Witness::related);
    json!({
        "rule": result.rule(),
        "passed": result.passed(),
        "triggered": result.triggered(),
        "step": witness.and_then(Witness::step),
        "related": Value::from_iter(related.filter_map(|related| related.step())),
        "key": witness.and_then(Witness::key),
        "reason": witness.map(Witness::reason),
        "warn": result.is_warning(),
        "advice": result.advice(),
    })
}

pub fn explanation(explanation: &Explanation) -> Value {
    let alone = std::slice::from_ref(explanation);
    json!({
        "json": Explanation::all_to_json(alone),
        "text": Explanation::render_all(alone, false).trim_end(),
        "dot": explanation.dot(),
        "mermaid": explanation.mermaid(),
    })
}

pub fn objections(objections: &[Objection]) -> Value {
    Value::from_iter(objections.iter().map(|objection| {
        json!({
            "rule": objection.rule(),
            "reason": objection.reason(),
            "advice": objection.advice(),
            "remedy": objection.remedy(),
            "warn": objection.is_warning(),
            "unjudged": objection.is_unjudged(),
            "question": objection.is_question(),
            "text": objection.to_string(),
        })
    }))
}

pub fn report(json: String, render: impl Fn(bool) -> String) -> Value {
    json!({"json": json, "text": render(false), "color": render(true)})
}
