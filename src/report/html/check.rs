//! What the page says of a check.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Report, State, page};
use crate::report::groups::{self, Sign};
use crate::report::known;
use crate::report::wording::{self, Weight};
use crate::show_command::ShowCommand;
use crate::summary::{Entry, GroupSummary, KeptRuns, RuleSummary, Summary};

pub fn render(summary: &Summary) -> String {
    let report = Report {
        name: summary.spec.clone(),
        verdict: wording::verdict(summary),
        state: match summary.passed {
            true if summary.passed_with_warnings() => State::Warn,
            true => State::Ok,
            false => State::Bad,
        },
        subtitle: wording::runs(summary),
        warnings: summary.warnings.iter().map(|warning| warning.message.clone()).collect(),
        overview: [wording::overview(summary), known::overview(summary)].concat(),
        rules: summary.rules.iter().map(|it| rule(it, summary)).collect(),
        show: vec![summary.show.as_ref().map(ShowCommand::prefix)],
        partial: summary.kept.is_none(),
        more: json!({"groups": groups(summary), "known": summary.known.is_some()}),
    };
    match &summary.kept {
        Some(runs) => page(&report, runs),
        None => page(&report, &first_failures(summary)),
    }
}

fn rule(rule: &RuleSummary, summary: &Summary) -> Value {
    let state = match () {
        () if rule.counted() == 0 => State::Warn,
        () if rule.ok => State::Ok,
        () if rule.warn => State::Warn,
        () => State::Bad,
    };
    let remarks = wording::remarks(rule).into_iter().map(|remark| {
        let weight = match remark.weight {
            Weight::Reason => "reason",
            Weight::Aside => "aside",
            Weight::Caution => "caution",
        };
        json!([weight, remark.text])
    });
    json!({
        "name": rule.rule,
        "text": rule.text,
        "place": rule.place(summary),
        "elsewhere": rule.other_file(summary).is_some(),
        "warn": rule.warn,
        "ofTriggered": rule.of_triggered,
        "advice": rule.advice,
        "state": state,
        "passed": rule.passed,
        "failed": rule.failed,
        "rate": if rule.counted() == 0 { 0.0 } else { rule.rates.rate },
        "interval": rule.rates.interval,
        "threshold": rule.threshold,
        "figures": wording::rule_rate(rule),
        "needs": known::beside(wording::threshold(rule), rule),
        "remarks": remarks.collect::<Value>(),
    })
}

/// `data.js` has this type, as `Groups`.
fn groups(summary: &Summary) -> Option<Value> {
    let by = summary.by.as_ref()?;
    let shown = groups::shown(summary);
    let rows = groups::rows(summary, &shown).into_iter().map(|row| {
        let cells = row.cells.iter().map(|cell| {
            let state = match cell.sign {
                Sign::None => State::Plain,
                Sign::Meets => State::Ok,
                Sign::Caution => State::Warn,
                Sign::Misses => State::Bad,
            };
            json!([state, cell.text])
        });
        json!({"label": row.label, "isRule": row.is_rule, "cells": cells.collect::<Value>()})
    });
    let numbers: foldhash::HashMap<_, usize> =
        summary.groups.iter().map(|group| &group.key).zip(0..).collect();
    let members = summary.kept.iter().flat_map(|kept| {
        kept.groups.runs.iter().map(|&key| numbers.get(&kept.groups.keys[key as usize]))
    });
    Some(json!({
        "by": by,
        "names": summary.groups.iter().map(GroupSummary::name).collect::<Value>(),
        "members": Vec::from_iter(members),
        "shown": shown.iter().map(|group| group.name()).collect::<Value>(),
        "rows": rows.collect::<Value>(),
        "others": groups::others(summary),
    }))
}

/// All that a summary knows of single runs, if it is not detailed.
fn first_failures(summary: &Summary) -> KeptRuns {
    let mut runs = IndexMap::<_, Entry>::new();
    for (index, rule) in summary.rules.iter().enumerate() {
        for example in &rule.examples {
            let mut entry = Entry::of_example(index, example);
            (runs.entry((&example.key, example.trial)))
                .and_modify(|run| run.failures.append(&mut entry.failures))
                .or_insert(entry);
        }
    }
    let mut kept = KeptRuns::default();
    runs.values().for_each(|entry| kept.listing.push(entry));
    kept
}
