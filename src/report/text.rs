//! The report for a terminal.

use anstyle::Style;

use super::style::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, WIDTH, fit, pad, paint, width, wrap};
use super::{timeline, wording};
use crate::summary::{Example, REASONS_KEPT, RuleSummary, Summary};
use crate::text::plural;

const BAR: u64 = 20;
/// A longer name gets a line of its own.
const NAME_COLUMNS: usize = 36;
const REASONS_SHOWN: usize = 3;

pub fn render(summary: &Summary) -> String {
    let verdict =
        if summary.passed { paint(GOOD.bold(), "PASS") } else { paint(BAD.bold(), "FAIL") };
    let skipped = (summary.skipped > 0)
        .then(|| paint(CAUTION, &format!(", and {} unreadable skipped", summary.skipped)));
    let runs = plural(summary.runs, "run") + &skipped.unwrap_or_default();
    let mut lines =
        vec![format!("{}  {verdict}  {runs}", paint(BOLD, &summary.spec)), String::new()];
    let names =
        summary.rules.iter().map(|rule| width(&rule.rule)).filter(|&width| width <= NAME_COLUMNS);
    let names = names.max().unwrap_or(0).max(4);
    for rule in &summary.rules {
        lines.extend(rate(rule, summary.runs, names));
        for (style, remark) in remarks(rule, summary.runs) {
            let signs = ["└"].into_iter().chain(std::iter::repeat(" "));
            let wrapped = wrap(&remark, WIDTH - 8).into_iter().zip(signs);
            lines.extend(
                wrapped.map(|(line, sign)| format!("      {sign} {}", paint(style, &line))),
            );
        }
    }
    lines.extend([String::new(), format!("  steps  {}", summary.steps)]);
    for rule in summary.rules.iter().filter(|rule| !rule.ok) {
        lines.extend(
            rule.examples
                .first()
                .into_iter()
                .flat_map(|example| failure(rule, example, &summary.spec)),
        );
    }
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

fn rate(rule: &RuleSummary, runs: u64, names: usize) -> Vec<String> {
    let (style, verdict) = match (rule.ok, rule.warn) {
        (true, _) if rule.failed == 0 => (GOOD, "✓".to_owned()),
        (true, _) => (GOOD, format!("✓ {}", wording::needs(rule))),
        (false, true) => (CAUTION, "! warning".to_owned()),
        (false, false) => (BAD, format!("✗ {}", wording::needs(rule))),
    };
    // Rounding down keeps one failure in a thousand visible.
    let filled = (rule.passed * BAR / runs) as usize;
    let bar = paint(style, &"█".repeat(filled)) + &paint(DIM, &"░".repeat(BAR as usize - filled));
    let count = format!("{:>1$}/{runs}", rule.passed, runs.to_string().len());
    let share =
        if rule.failed == 0 { String::new() } else { format!("{}%", wording::percent(rule.rate)) };
    let figures = format!("{bar}  {count}  {share:>5}  {}", paint(style, &verdict));
    if width(&rule.rule) <= names {
        vec![format!("  {}  {figures}", pad(&rule.rule, names))]
    } else {
        vec![
            format!("  {}", fit(&rule.rule, WIDTH - 2)),
            format!("  {}  {figures}", pad("", names)),
        ]
    }
}

fn remarks(rule: &RuleSummary, runs: u64) -> Vec<(Style, String)> {
    let shown =
        if rule.reasons.len() > REASONS_SHOWN + 1 { REASONS_SHOWN } else { rule.reasons.len() };
    let (common, rare) = rule.reasons.split_at(shown);
    let mut remarks: Vec<_> = common
        .iter()
        .map(|reason| (PLAIN, format!("{} ×{}", fit(&reason.reason, 2 * WIDTH), reason.runs)))
        .collect();
    if !rare.is_empty() {
        let runs: u64 = rare.iter().map(|reason| reason.runs).sum();
        remarks.push((DIM, format!("{} ×{runs}", plural(rare.len(), "other reason"))));
    }
    if rule.failed > REASONS_KEPT as u64 {
        remarks.push((
            DIM,
            format!("reasons are counted for the first {REASONS_KEPT} of {} failures", rule.failed),
        ));
    }
    match rule.untriggered {
        0 => {}
        all if all == runs => {
            remarks.push((CAUTION, "never triggered: no run gave it anything to check".to_owned()))
        }
        some => remarks.push((DIM, format!("not triggered in {}", plural(some, "run")))),
    }
    remarks
}

fn failure(rule: &RuleSummary, example: &Example, spec: &str) -> Vec<String> {
    let title = if rule.rule == rule.text {
        rule.rule.clone()
    } else {
        format!("{}: {}", rule.rule, rule.text)
    };
    let fails = if rule.failed > 1 { "first fails" } else { "fails" };
    let place = match wording::case(example) {
        Some(case) => format!("{fails} in {case}  ({})", example.place),
        None => format!("{fails} at {}", example.place),
    };
    let mut lines = vec![
        String::new(),
        format!(
            "{}  {}",
            paint(BOLD, &fit(&title, 2 * WIDTH)),
            paint(DIM, &format!("({spec}:{})", rule.line))
        ),
        format!("  {}", paint(DIM, &place)),
    ];
    lines.extend(witness(example, rule.advice.as_deref()));
    lines
}

/// The reason, the timeline and the advice.
pub fn witness(example: &Example, advice: Option<&str>) -> Vec<String> {
    let prose = |style, text: &str| {
        wrap(text, WIDTH - 2)
            .iter()
            .map(|line| format!("  {}", paint(style, line)))
            .collect::<Vec<_>>()
    };
    let mut lines = prose(PLAIN, &wording::sentence(&example.reason));
    lines.extend(timeline::lines(&example.rows, example.at_end));
    lines
        .extend(advice.into_iter().flat_map(|advice| prose(CAUTION, &format!("advice: {advice}"))));
    lines
}
