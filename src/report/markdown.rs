//! Markdown for a job summary or a pull request.
//!
//! Text from a trace goes only inside `<code>` or `<pre>`, where it cannot link, mention or format.

use super::groups::{self, Cell, Row, Sign};
use super::style::{join_lines, plain};
use super::wording::{self, markup};
use super::{diff, known, text};
use crate::diff::Diff;
use crate::summary::{RuleSummary, Summary};
use crate::text::printable;
use crate::warning::Warning;

pub fn check(summary: &Summary) -> String {
    let mut lines = vec![
        format!(
            "## {} {}: {}, {}",
            if summary.passed_with_warnings() { "⚠️" } else { sign(summary.passed) },
            spec_code(&summary.spec),
            wording::verdict(summary),
            wording::runs(summary)
        ),
        String::new(),
        "| | Rule | Passed | Rate (95% interval) | Needs | Not triggered |".to_owned(),
        "|---|---|--:|--:|--:|--:|".to_owned(),
    ];
    lines.extend(summary.rules.iter().map(|rule| row(rule, summary)));
    lines.extend([String::new()].into_iter().chain(
        wording::overview(summary).into_iter().map(|(name, text)| format!("- **{name}:** {text}")),
    ));
    lines.extend(summary.warnings.iter().map(warning));
    lines.extend(group_table(summary));
    lines.extend(summary.known.iter().flat_map(|_| block(&known::lines(summary))));
    for rule in summary.rules.iter().filter(|rule| !rule.ok) {
        lines.extend([String::new(), format!("### {}", title(rule, summary))]);
        lines.extend(block(&text::story(rule)));
    }
    lines.extend(text::list_command(summary).into_iter().flat_map(|line| block(&[line])));
    join_lines(&lines)
}

/// Rules and groups make the rows and the columns, whichever way round is narrower.
fn group_table(summary: &Summary) -> Vec<String> {
    let Some(by) = &summary.by else { return Vec::new() };
    let shown = groups::shown(summary);
    let name = |group: &&crate::summary::GroupSummary| trace_code(group.name());
    let mut table = vec![Vec::from_iter([String::new()].into_iter().chain(shown.iter().map(name)))];
    for Row { label, is_rule, cells } in groups::rows(summary, &shown) {
        let label = if is_rule { spec_code(label).replace('|', "\\|") } else { label.to_owned() };
        let cell = |Cell { text, sign: mark }| match mark {
            Sign::None => text,
            Sign::Caution => format!("⚠️ {text}"),
            _ => format!("{} {text}", sign(mark == Sign::Meets)),
        };
        table.push([label].into_iter().chain(cells.into_iter().map(cell)).collect());
    }
    if table[0].len() > table.len() {
        let column = |at: usize| table.iter().map(|row| row[at].clone()).collect();
        table = (0..table[0].len()).map(column).collect();
    }
    let mut lines = Vec::from_iter(table.iter().map(|row| format!("| {} |", row.join(" | "))));
    lines.insert(1, format!("{}|", "|---".repeat(table[0].len())));
    lines.splice(..0, [String::new(), format!("### By {}", spec_code(by)), String::new()]);
    lines.extend(groups::others(summary).into_iter().flat_map(|note| [String::new(), note]));
    lines
}

fn title(rule: &RuleSummary, summary: &Summary) -> String {
    let place = rule.other_file(summary).map(|_| format!(" ({})", spec_code(&rule.place(summary))));
    spec_code(&rule.rule) + &place.unwrap_or_default()
}

fn warning(warning: &Warning) -> String {
    format!("- ⚠️ {}", trace_code(&warning.message))
}

fn sign(ok: bool) -> &'static str {
    if ok { "✅" } else { "❌" }
}

fn row(rule: &RuleSummary, summary: &Summary) -> String {
    let sign = if rule.warn && !rule.ok || rule.counted() == 0 { "⚠️" } else { sign(rule.ok) };
    let (name, rate) = (title(rule, summary).replace('|', "\\|"), wording::rule_rate(rule));
    format!(
        "| {sign} | {name} | {}/{}{} | {rate} | {} | {} |",
        rule.passed,
        rule.counted(),
        known::of_rule(rule).map(|failures| format!(" ({failures})")).unwrap_or_default(),
        wording::threshold(rule),
        rule.untriggered
    )
}

pub fn diff(diff: &Diff) -> String {
    let names = format!("{} → {}", spec_code(&diff.baseline.name), spec_code(&diff.candidate.name));
    let is_doubtful = !diff.has_regressed() && !diff.warnings.is_empty();
    let sign = if is_doubtful { "⚠️" } else { sign(!diff.has_regressed()) };
    let mut lines = vec![format!("## {sign} {names}: {}", diff::verdict(diff)), String::new()];
    if !diff.warnings.is_empty() {
        lines.extend(diff.warnings.iter().map(warning).chain([String::new()]));
    }
    lines.extend(["| Cases | Status |", "|--:|---|"].map(str::to_owned));
    lines.extend(diff::counts(diff).iter().map(|(count, name, _)| format!("| {count} | {name} |")));
    if !diff.overall.is_empty() {
        lines.extend(
            ["", "| Over all cases | Change (95% interval) | |", "|---|---|---|"]
                .map(str::to_owned),
        );
        for overall in &diff.overall {
            let name = overall
                .rule
                .as_deref()
                .map_or(overall.measure.to_owned(), |rule| spec_code(rule).replace('|', "\\|"));
            lines.push(format!(
                "| {name} | {} | {} |",
                diff::figures(&overall.change).trim(),
                diff::finding(&overall.change).1
            ));
        }
    }
    lines.extend(diff::notes(diff).into_iter().flat_map(|note| [String::new(), note]));
    for (status, title, _) in diff::sections(diff) {
        let in_full = diff::in_full(diff, status);
        for entry in diff.with_status(status).take(in_full) {
            lines.extend([
                String::new(),
                format!("### {title}: {} {}", trace_code(&entry.case_id), diff::grades(entry)),
            ]);
            lines.extend(block(&[diff::details(entry), diff::commands(diff, entry)].concat()));
        }
        lines.extend(naming(
            title,
            &diff
                .with_status(status)
                .skip(in_full)
                .map(|entry| &*entry.case_id)
                .collect::<Vec<_>>(),
        ));
    }
    lines.extend(naming("only in baseline", &diff.only_in_baseline));
    lines.extend(naming("only in candidate", &diff.only_in_candidate));
    join_lines(&lines)
}

fn naming(title: &str, cases: &[impl AsRef<str>]) -> Vec<String> {
    if cases.is_empty() {
        Vec::new()
    } else {
        vec![String::new(), format!("**{title}:** {}", trace_code(&diff::names(cases)))]
    }
}

fn block(lines: &[String]) -> Vec<String> {
    let content = lines.iter().map(|line| markup(&plain(line)));
    [String::new(), "<pre>".to_owned()]
        .into_iter()
        .chain(content)
        .chain(["</pre>".to_owned()])
        .collect()
}

/// A code span, which also reads well unrendered.
fn spec_code(text: &str) -> String {
    if text.contains('`') { trace_code(text) } else { format!("`{}`", printable(text)) }
}

/// Markdown is still read between inline tags, so its punctuation is written as entities.
fn trace_code(text: &str) -> String {
    let text = printable(text);
    let is_inside_word = |at: usize| {
        text[..at].ends_with(char::is_alphanumeric)
            && text[at + 1..].starts_with(char::is_alphanumeric)
    };
    let escape = |(at, c): (usize, char)| match c {
        '_' if is_inside_word(at) => c.to_string(),
        _ if c.is_ascii_punctuation() && !"-,".contains(c) => format!("&#{};", u32::from(c)),
        _ => c.to_string(),
    };
    format!("<code>{}</code>", text.char_indices().map(escape).collect::<String>())
}
