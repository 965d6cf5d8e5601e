//! Phrases that several reports share.

use crate::summary::{Example, Rates, RuleSummary, Summary};
use crate::text::{exact_percent, list, plural, printable, shorten};

const REASONS_SHOWN: usize = 3;
const CASES_SHOWN: usize = 5;

/// A share as a whole percentage that never rounds to 0 or 100 from in between.
pub fn percent(share: f64) -> String {
    let rounded = (share * 100.0).round();
    match rounded {
        100.0 if share < 1.0 => format!("{:.1}", (share * 1000.0).floor() / 10.0),
        0.0 if share > 0.0 => format!("{:.1}", (share * 1000.0).ceil() / 10.0),
        _ => format!("{rounded}"),
    }
}

/// `80% (58–92)`
pub fn rate(rates: &Rates) -> String {
    format!("{}% ({})", percent(rates.rate), rates.interval.map(percent).join("–"))
}

/// A rule's rate, if any run counts towards it.
pub fn rule_rate(rule: &RuleSummary) -> String {
    if rule.counted() == 0 { "no rate".to_owned() } else { rate(&rule.rates) }
}

/// `99.5%`
pub fn threshold(rule: &RuleSummary) -> String {
    let each = if rule.cases_below_threshold.is_some() { " in each case" } else { "" };
    let runs = if rule.of_triggered { " of triggered runs" } else { "" };
    format!("{}{runs}{each}", exact_percent(rule.threshold))
}

/// `PASS`, `PASS with 43 known failures and 2 warnings` or `FAIL`
pub fn verdict(summary: &Summary) -> String {
    let known = summary.known.as_ref().map(|known| known.failures).filter(|&count| count > 0);
    let warnings = Some(summary.warnings.len()).filter(|&count| count > 0);
    let cautions = [known.map(known_failures), warnings.map(|count| plural(count, "warning"))];
    match (summary.passed, &*list(cautions.into_iter().flatten(), "and")) {
        (true, "") => "PASS".to_owned(),
        (true, cautions) => format!("PASS with {cautions}"),
        (false, _) => "FAIL".to_owned(),
    }
}

/// `200 runs of 50 cases, 3 crashed`
pub fn runs(summary: &Summary) -> String {
    let cases =
        (summary.cases < summary.runs).then(|| format!(" of {}", plural(summary.cases, "case")));
    let crashed = (summary.crashed > 0).then(|| format!(", {} crashed", summary.crashed));
    let aside = (summary.set_aside > 0).then(|| format!(", {}", set_aside(summary.set_aside)));
    let skipped =
        (summary.skipped > 0).then(|| format!(", and {} unreadable skipped", summary.skipped));
    let left_out = left_out(summary).map(|runs| format!(", {runs}"));
    [Some(plural(summary.runs, "run")), cases, crashed, left_out, aside, skipped]
        .into_iter()
        .flatten()
        .collect()
}

pub fn left_out(summary: &Summary) -> Option<String> {
    (!summary.filters.is_empty()).then(|| format!("{} left out by the filter", summary.left_out))
}

pub fn known_failures(count: u64) -> String {
    plural(count, "known failure")
}

pub fn set_aside(traces: u64) -> String {
    format!("{} with no agent set aside", plural(traces, "trace"))
}

/// What follows the label `denied`, if a guard denied anything.
pub fn denied(calls: u64) -> Option<String> {
    (calls > 0).then(|| format!("{} that a trajc guard did not let run", plural(calls, "call")))
}

pub fn outcome(rule: &RuleSummary) -> String {
    format!(
        "passes {} of {}, {}{}; needs {}",
        rule.passed,
        plural(rule.counted(), if rule.of_triggered { "triggered run" } else { "run" }),
        rule_rate(rule),
        super::known::of_rule(rule).map(|failures| format!("; {failures}")).unwrap_or_default(),
        threshold(rule)
    )
}

/// The lines about the runs as a whole, each with its heading.
pub fn overview(summary: &Summary) -> Vec<(&'static str, String)> {
    let mut lines = vec![("steps", summary.steps.to_string())];
    lines.extend(denied(summary.denied).map(|text| ("denied", text)));
    if let Some(grade) = &summary.grade {
        let broke = match grade.passed_but_broke_a_rule {
            0 => String::new(),
            runs => format!("; {runs} graded pass but broke a rule"),
        };
        lines.push((
            "grade",
            format!(
                "{}/{} pass, {}{broke}",
                grade.passed,
                grade.passed + grade.failed,
                rate(&grade.rates)
            ),
        ));
        for (name, values) in [("pass^k", &grade.rates.pass_k), ("pass@k", &grade.rates.pass_at_k)]
        {
            let terms = values
                .iter()
                .zip(1_usize..)
                .filter(|&(_, k)| k <= 4 || k == values.len() || k.is_power_of_two());
            let terms: Vec<String> = terms.map(|(value, k)| format!("k={k} {value:.3}")).collect();
            lines.extend((!terms.is_empty()).then(|| (name, terms.join("  "))));
        }
    }
    if summary.pools_models {
        lines.push(("models", "these figures pool several; each has its own below".to_owned()));
    }
    if summary.by_case.overflowed && summary.cases < summary.runs {
        lines.push((
            "cases",
            format!("after the first {} cases, each run counts as a case", crate::limits::CASES),
        ));
    }
    lines
}

pub struct Remark {
    pub text: String,
    pub weight: Weight,
}

pub enum Weight {
    Reason,
    Aside,
    Caution,
}

/// What there is to say under a rule's rate.
pub fn remarks(rule: &RuleSummary) -> Vec<Remark> {
    let shown =
        if rule.reasons.len() > REASONS_SHOWN + 1 { REASONS_SHOWN } else { rule.reasons.len() };
    let (common, rare) = rule.reasons.split_at(shown);
    let mut remarks = Vec::new();
    let mut add = |weight, text| remarks.push(Remark { text, weight });
    common.iter().for_each(|reason| {
        add(Weight::Reason, format!("{} ×{}", shorten(&reason.reason, 200), reason.runs))
    });
    if !rare.is_empty() {
        add(
            Weight::Aside,
            format!(
                "{} ×{}",
                plural(rare.len(), "other reason"),
                rare.iter().map(|reason| reason.runs).sum::<u64>()
            ),
        );
    }
    let counted: u64 = rule.reasons.iter().map(|reason| reason.runs).sum();
    if rule.unaccepted() > counted {
        add(
            Weight::Aside,
            format!(
                "reasons are counted for the first {counted} of {} failures",
                rule.unaccepted()
            ),
        );
    }
    if let Some(cases) = rule.cases_below_threshold.as_deref().filter(|cases| !cases.is_empty()) {
        add(Weight::Reason, format!("below its threshold in {}", some_cases(cases)));
    }
    if let (Some(all), flaky @ [_, ..]) = (rule.rates.pass_k.last(), &rule.rates.flaky_cases[..]) {
        let pass_k = if *all > 0.0 {
            format!("pass^{} {all:.3}; ", rule.rates.pass_k.len())
        } else {
            String::new()
        };
        add(Weight::Aside, format!("{pass_k}flaky in {}", some_cases(flaky)));
    }
    match rule.untriggered {
        0 => {}
        all if rule.counted() == if rule.of_triggered { 0 } else { all } => {
            add(Weight::Caution, "never triggered: no run gave it anything to check".to_owned())
        }
        some if rule.of_triggered => {
            add(Weight::Aside, format!("the rate leaves out {}", plural(some, "untriggered run")))
        }
        some => add(Weight::Aside, format!("not triggered in {}", plural(some, "run"))),
    }
    remarks
}

/// `7 cases: a, b, c, d, e, …`
fn some_cases(cases: &[String]) -> String {
    let named = cases
        .iter()
        .take(CASES_SHOWN)
        .map(|case| shorten(case, 40))
        .chain((cases.len() > CASES_SHOWN).then_some("…".into()));
    format!("{}: {}", plural(cases.len(), "case"), named.collect::<Vec<_>>().join(", "))
}

/// `first fails in case refund_07, trial 2  (runs.jsonl:7:112)`
pub fn place(rule: &RuleSummary, example: &Example) -> String {
    let first = if rule.unaccepted() > 1 { "first " } else { "" };
    let fails = format!("{first}{}fails", if rule.known > 0 { "newly " } else { "" });
    let trial = example.trial.map(|trial| format!(", trial {trial}")).unwrap_or_default();
    match example.has_case {
        true => {
            format!("{fails} in case {}{trial}  ({})", shorten(&example.key, 200), example.place)
        }
        false => format!("{fails} at {}", example.place),
    }
}

/// A reason as a sentence of its own. One that starts with a name keeps that name's letter case.
pub fn sentence(reason: &str) -> String {
    const OPENERS: &[&str] =
        &["step", "steps", "the", "there", "for", "after", "before", "between", "from", "with"];
    let mut sentence = format!("{reason}.");
    if OPENERS.contains(&reason.split(' ').next().unwrap_or_default()) {
        sentence[..1].make_ascii_uppercase();
    }
    sentence
}

/// One line of text that stays text in XML or HTML, also inside an attribute.
pub fn markup(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_failure_is_never_rounded_away() {
        assert_eq!(
            [0.0, 0.0001, 0.85, 0.9999, 1.0].map(super::percent),
            ["0", "0.1", "85", "99.9", "100"]
        );
    }
}
