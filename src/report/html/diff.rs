//! What the page says of a diff.

use serde_json::{Value, json};

use super::{Report, State, page};
use crate::compile::Rule;
use crate::diff::{CaseDiff, CaseStatus, Diff, DiffVerdict, Direction, Overall};
use crate::report::diff::{finding, notes, points, sections, verdict};
use crate::report::wording::percent;
use crate::summary::KeptRuns;
use crate::text::plural;

pub fn render(diff: &Diff) -> String {
    let rules = diff.spec.as_ref().map_or(&[][..], |spec| &spec.program.rules);
    let (before, after) = (&diff.baseline, &diff.candidate);
    let report = Report {
        name: format!("{} → {}", before.name, after.name),
        verdict: verdict(diff),
        state: match diff.verdict() {
            DiffVerdict::Regression => State::Bad,
            DiffVerdict::NoRegression if diff.warnings.is_empty() => State::Ok,
            DiffVerdict::NoRegression | DiffVerdict::Inconclusive => State::Warn,
        },
        subtitle: format!("{} and {}", before.runs, plural(after.runs, "run")),
        warnings: diff.warnings.iter().map(|warning| warning.message.clone()).collect(),
        overview: notes(diff).into_iter().map(|note| ("note", note)).collect(),
        rules: rules.iter().map(rule).collect(),
        show: diff.show.iter().map(|show| Some(show.as_ref()?.prefix())).collect(),
        partial: diff.kept.is_none(),
        more: json!({
            "changes": changes(diff),
            "overall": diff.overall.iter().map(overall).collect::<Value>(),
        }),
    };
    page(&report, diff.kept.as_ref().unwrap_or(&KeptRuns::default()))
}

fn rule(rule: &Rule) -> Value {
    json!({
        "name": rule.name,
        "text": rule.text,
        "warn": rule.warn,
        "ofTriggered": rule.of_triggered,
        "advice": rule.advice,
    })
}

/// The cases, by how they changed.
fn changes(diff: &Diff) -> Value {
    let titles = sections(diff).map(|(status, title, _)| (status, title));
    let shared = titles.into_iter().chain([(CaseStatus::Unchanged, "unchanged")]);
    let shared = shared.map(|(status, title)| {
        let state = match status {
            CaseStatus::Regression => State::Bad,
            CaseStatus::Improvement => State::Ok,
            CaseStatus::PathChangedSameGrade => State::Warn,
            CaseStatus::GradeChanged | CaseStatus::Unchanged => State::Plain,
        };
        let cases = diff.with_status(status).map(case).collect::<Value>();
        json!({"id": status, "title": title, "state": state, "cases": cases})
    });
    let lone = [
        ("only_in_baseline", State::Warn, &diff.only_in_baseline),
        ("only_in_candidate", State::Plain, &diff.only_in_candidate),
    ];
    let lone = lone.map(|(id, state, cases)| {
        let cases = cases.iter().map(|case| json!([case, [], []])).collect::<Value>();
        json!({"id": id, "title": id.replace('_', " "), "state": state, "cases": cases})
    });
    shared.chain(lone).collect()
}

/// `[id, the rules that it now breaks, those that it now keeps]`
fn case(entry: &CaseDiff) -> Value {
    let [broken, fixed] = [&entry.broken_rules, &entry.fixed_rules]
        .map(|changes| Vec::from_iter(changes.iter().map(|change| &*change.rule)));
    json!([entry.case_id, broken, fixed])
}

fn overall(overall: &Overall) -> Value {
    let change = &overall.change;
    let [before, after] = [change.baseline_rate, change.candidate_rate].map(percent);
    let [low, high] = change.interval.map(points);
    json!({
        "name": overall.rule.as_deref().unwrap_or(overall.measure),
        "isRule": overall.rule.is_some(),
        "state": match change.direction {
            Direction::Down => State::Bad,
            Direction::Up => State::Ok,
            Direction::Level if change.too_few_runs => State::Warn,
            Direction::Level => State::Plain,
        },
        "change": change.change,
        "interval": change.interval,
        "rates": format!("{before}% → {after}%"),
    "points": format!("{} ({low} to {high})", points(change.change)),
        "finding": finding(change).1,
    })
}
