//! What reports say of a list of known failures.

use std::collections::BTreeMap;

use anstyle::Style;

use super::style::{BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, WIDTH, fit, paint, paragraph};
use super::{diff, wording};
use crate::summary::{KnownEntry, KnownSummary, RuleSummary, Summary};

/// `43 known, 2 new`, if any of a rule's failures is known.
pub fn of_rule(rule: &RuleSummary) -> Option<String> {
    match (rule.known, rule.unaccepted()) {
        (0, _) => None,
        (known, 0) => Some(format!("{known} known")),
        (known, new) => Some(format!("{known} known, {new} new")),
    }
}

/// `text`, and then [`of_rule`].
pub fn beside(text: String, rule: &RuleSummary) -> String {
    of_rule(rule).into_iter().fold(text, |text, known| format!("{text}; {known}"))
}

/// The file's name and what became of its entries. It is empty if the check had no such file.
pub fn lines(summary: &Summary) -> Vec<String> {
    let Some(known) = &summary.known else { return Vec::new() };
    let mut lines = vec![format!("{}  {}", paint(BOLD, &known.file), outcome(known))];
    for (title, style, cases) in entries(known) {
        lines.extend(paragraph(style, &format!("{title}: {cases}")));
    }
    if !known.fixed.is_empty() && known.updated().is_none() {
        lines.extend(paragraph(
            DIM,
            "Until the file is updated, what is fixed may fail again unseen.",
        ));
    }
    lines
}

/// The same as plain text, each line with its heading.
pub fn overview(summary: &Summary) -> Vec<(&'static str, String)> {
    let Some(known) = &summary.known else { return Vec::new() };
    let entries = entries(known).into_iter().map(|(title, _, cases)| (title, cases));
    [("known", format!("{}: {}", known.file, outcome(known)))].into_iter().chain(entries).collect()
}

fn outcome(known: &KnownSummary) -> String {
    match known.updated() {
        Some(_) => format!("updated: {} added, {} removed", known.added.len(), known.removed),
        None => wording::known_failures(known.failures),
    }
}

/// For each thing that can become of an entry, each rule with its cases.
fn entries(known: &KnownSummary) -> Vec<(&'static str, Style, String)> {
    let (untriggered, fixed) = known.fixed.iter().partition(|it| known.untriggered.contains(it));
    let lists: [(&str, Style, Vec<&KnownEntry>); 6] = [
        ("new", BAD, known.new.iter().collect()),
        ("added", PLAIN, known.added.iter().collect()),
        ("fixed", GOOD, fixed),
        ("fixed, but not triggered", CAUTION, untriggered),
        ("not checked here", DIM, known.not_checked.iter().collect()),
        ("no such rule", CAUTION, known.stale.iter().collect()),
    ];
    let mut lines = Vec::new();
    for (title, style, entries) in lists {
        let mut by_rule = BTreeMap::<&str, Vec<&str>>::new();
        entries.iter().for_each(|it| by_rule.entry(&it.rule).or_default().push(&it.case));
        for (rule, mut cases) in by_rule {
            cases.sort_by_key(|case| case.parse::<u64>().ok());
            let (rule, noun) = (fit(rule, WIDTH), if cases.len() == 1 { "case" } else { "cases" });
            lines.push((title, style, format!("`{rule}` in {noun} {}", diff::names(&cases))));
        }
    }
    lines
}
