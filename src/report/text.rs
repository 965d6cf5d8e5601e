//! The report for a terminal.

use super::style::{
    BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, WIDTH, fit, join_lines, pad, paint, paragraph, width,
    wrap,
};
use super::wording::{self, Weight};
use super::{known, timeline};
use crate::summary::{Example, RuleSummary, Summary};

const BAR: u64 = 20;
/// A longer name gets a line of its own.
const NAME_COLUMNS: usize = 32;

pub fn render(summary: &Summary) -> String {
    let style = if summary.passed { GOOD } else { BAD };
    let style = if summary.passed_with_warnings() { CAUTION } else { style };
    let verdict = paint(style.bold(), &wording::verdict(summary));
    let mut lines = vec![
        format!("{}  {verdict}  {}", paint(BOLD, &summary.spec), wording::runs(summary)),
        String::new(),
    ];
    let names =
        summary.rules.iter().map(|rule| width(&rule.rule)).filter(|&width| width <= NAME_COLUMNS);
    let shares = summary.rules.iter().map(|rule| width(&share(rule)));
    let columns = [names.max().unwrap_or(0).max(4), shares.max().unwrap_or(0)];
    for rule in &summary.rules {
        lines.extend(rate(rule, summary.runs, columns));
        lines.extend(remarks(rule).into_iter().map(|line| format!("    {line}")));
    }
    let overview = wording::overview(summary);
    let headings = overview.iter().map(|(heading, _)| heading.len()).max().unwrap_or(0);
    lines.push(String::new());
    lines.extend(overview.iter().map(|(heading, text)| format!("  {heading:headings$}  {text}")));
    lines.extend(super::groups::text(summary));
    lines.extend(summary.known.iter().map(|_| String::new()).chain(known::lines(summary)));
    // A run that crashed fails every rule, and one telling is enough.
    let mut told = std::collections::BTreeSet::new();
    let is_news = |rule: &&RuleSummary| {
        rule.examples
            .first()
            .is_some_and(|first| !first.crashed || told.insert(first.place.clone()))
    };
    for rule in summary.rules.iter().filter(|rule| !rule.ok).filter(is_news) {
        let title = if rule.rule == rule.text || rule.is_of_pack() {
            rule.rule.clone()
        } else {
            format!("{}: {}", rule.rule, rule.text)
        };
        let place = paint(DIM, &format!("({})", rule.place(summary)));
        lines.extend([String::new(), format!("{}  {place}", paint(BOLD, &fit(&title, 2 * WIDTH)))]);
        lines.extend(first_failure(rule));
    }
    lines.extend(list_command(summary).into_iter().flat_map(|line| [String::new(), line]));
    join_lines(&lines)
}

fn share(rule: &RuleSummary) -> String {
    if rule.failed == 0 { String::new() } else { wording::rate(&rule.rates) }
}

fn rate(rule: &RuleSummary, runs: u64, [names, shares]: [usize; 2]) -> Vec<String> {
    let (style, verdict) = match (rule.ok, rule.warn) {
        (true, _) if rule.counted() == 0 => (CAUTION, "! no rate".to_owned()),
        (true, _) if rule.failed == 0 => (GOOD, "✓".to_owned()),
        (true, _) if rule.unaccepted() == 0 => (GOOD, format!("✓ {} known", rule.known)),
        (true, _) => (GOOD, format!("✓ needs {}", wording::threshold(rule))),
        (false, true) => (CAUTION, "! warning".to_owned()),
        (false, false) => (BAD, format!("✗ needs {}", wording::threshold(rule))),
    };
    let verdict = if rule.unaccepted() > 0 { known::beside(verdict, rule) } else { verdict };
    // Rounding down keeps one failure in a thousand visible.
    let filled = (rule.passed * BAR / rule.counted().max(1)) as usize;
    let bar = paint(style, &"█".repeat(filled)) + &paint(DIM, &"░".repeat(BAR as usize - filled));
    let digits = runs.to_string().len();
    let count = format!("{:>digits$}/{:<digits$}", rule.passed, rule.counted());
    let share = if shares == 0 { String::new() } else { pad(&share(rule), shares + 2) };
    let figures = format!("{bar}  {count}  {share}{}", paint(style, &verdict));
    if width(&rule.rule) <= names {
        vec![format!("  {}  {figures}", pad(&rule.rule, names))]
    } else {
        vec![
            format!("  {}", fit(&rule.rule, WIDTH - 2)),
            format!("  {}  {figures}", pad("", names)),
        ]
    }
}

fn remarks(rule: &RuleSummary) -> Vec<String> {
    let mut lines = Vec::new();
    for remark in wording::remarks(rule) {
        let style = match remark.weight {
            Weight::Reason => PLAIN,
            Weight::Aside => DIM,
            Weight::Caution => CAUTION,
        };
        let signs = ["└"].into_iter().chain(std::iter::repeat(" "));
        lines.extend(
            wrap(&remark.text, WIDTH - 8)
                .iter()
                .zip(signs)
                .map(|(line, sign)| format!("  {sign} {}", paint(style, line))),
        );
    }
    lines
}

fn first_failure(rule: &RuleSummary) -> Vec<String> {
    let Some(example) = rule.examples.first() else { return Vec::new() };
    let advice = rule.advice.as_deref().filter(|_| !example.crashed);
    [format!("  {}", paint(DIM, &wording::place(rule, example)))]
        .into_iter()
        .chain(witness(example, advice))
        .chain(rule.show_first.iter().map(|it| format!("  {}", command("whole run", it))))
        .collect()
}

/// A command to copy, so it is never cut or wrapped.
pub fn command(purpose: &str, command: &str) -> String {
    paint(DIM, &format!("{purpose}: {command}"))
}

/// How to list the runs that failed, if there are more than the report shows.
pub fn list_command(summary: &Summary) -> Option<String> {
    let has_more = summary.rules.iter().any(|rule| rule.failed > u64::from(!rule.ok));
    Some(command("failing runs", &summary.show.as_ref().filter(|_| has_more)?.of_failures(None)))
}

/// All that there is to say of one rule, for the formats that report each apart.
pub fn story(rule: &RuleSummary) -> Vec<String> {
    [remarks(rule), first_failure(rule)].concat()
}

/// The reason, the timeline and the advice.
pub fn witness(example: &Example, advice: Option<&str>) -> Vec<String> {
    let mut lines = paragraph(PLAIN, &wording::sentence(&example.reason));
    lines.extend(timeline::lines(&example.rows, example.at_end));
    lines.extend(
        advice.into_iter().flat_map(|advice| paragraph(CAUTION, &format!("advice: {advice}"))),
    );
    lines
}
