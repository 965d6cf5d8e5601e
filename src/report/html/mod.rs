//! One page that needs no network. The data is embedded, and the script draws a screenful at a time.

use serde_json::{Value, json};

use super::json::harmless;
use super::wording::{self, markup};
use crate::summary::{Case, Example, Mark, Measure, RuleSummary, Summary};
use crate::text::printable;

pub fn render(summary: &Summary) -> String {
    let warnings = summary.warnings.iter().map(|it| ("warning", printable(&it.message).into()));
    let data = json!({
        "spec": printable(&summary.spec),
        "verdict": wording::verdict(summary),
        "state": if summary.passed_with_warnings() { "warn" } else if summary.passed { "ok" } else { "bad" },
        "runs": wording::runs(summary),
        "overview": Vec::from_iter(wording::overview(summary).into_iter().chain(warnings)),
        "rules": summary.rules.iter().enumerate().map(|(index, it)| rule(it, index, summary)).collect::<Value>(),
        "cases": summary.by_case.by_name.iter().map(|(name, record)| case(name, record, summary.rules.len())).collect::<Value>(),
    });
    // With no `<` in it, nothing in the data can end its element.
    let data = harmless(data.to_string()).replace('<', "\\u003c");
    let title = markup(&format!("{}: {}", summary.spec, wording::verdict(summary)));
    let (style, script) = (include_str!("page.css"), include_str!("page.js"));
    format!(include_str!("page.html"), title = title, style = style, data = data, script = script)
}

fn rule(rule: &RuleSummary, index: usize, summary: &Summary) -> Value {
    let measure = Measure::Triggered { rule: index, of: summary.rules.len() };
    let triggered = summary.by_case.by_name.values().map(|case| case.score(measure).runs);
    json!({
        "name": printable(&rule.rule),
        "text": printable(&rule.text),
        "place": printable(&rule.place(summary)),
        "file": rule.other_file(summary).map(printable),
        "triggered": rule.of_triggered.then(|| Vec::from_iter(triggered)),
        "advice": rule.advice.as_deref().map(printable),
        "state": if rule.counted() == 0 { "warn" } else if rule.ok { "ok" } else if rule.warn { "warn" } else { "bad" },
        "passed": rule.passed,
        "failed": rule.failed,
        "rate": if rule.counted() == 0 { 0.0 } else { rule.rates.rate },
        "interval": rule.rates.interval,
        "threshold": rule.threshold,
        "figures": wording::rule_rate(rule),
        "needs": wording::threshold(rule),
        "remarks": wording::remarks(rule).iter().map(|remark| printable(&remark.text).into_owned()).collect::<Value>(),
        "failures": rule.examples.iter().map(failure).collect::<Value>(),
    })
}

/// `[name, runs, graded, graded pass, rule, its failures, rule, its failures, …]`
fn case(name: &str, case: &Case, rules: usize) -> Value {
    let failures =
        (0..rules).map(|rule| [rule as u64, case.runs() - case.score(Measure::Rule(rule)).passes]);
    let grade = case.score(Measure::Grade);
    let numbers = [case.runs(), grade.runs, grade.passes]
        .into_iter()
        .chain(failures.filter(|[_, failed]| *failed > 0).flatten());
    [json!(printable(name))].into_iter().chain(numbers.map(Value::from)).collect()
}

fn failure(example: &Example) -> Value {
    let rows = example.rows.iter().map(|row| {
        let (mark, note) = match &row.mark {
            Mark::Witness => ("witness", ""),
            Mark::Related(note) => ("related", &**note),
            Mark::Context | Mark::Listed(_) => ("context", ""),
        };
        json!([
            mark,
            row.steps_skipped,
            row.step,
            printable(&row.name),
            printable(&row.detail),
            row.error.as_deref().map(printable),
            printable(note)
        ])
    });
    json!({
        "case": printable(&example.key),
        "trial": example.trial,
        "place": printable(&example.place),
        "reason": printable(&wording::sentence(&example.reason)),
        "atEnd": example.at_end,
        "rows": rows.collect::<Value>(),
    })
}
