//! GitHub Actions annotations. GitHub shows ten of a kind, so there is one for each rule, not run.

use super::style::plain;
use super::{known, text, wording};
use crate::summary::{RuleSummary, Summary};
use crate::text::{plural, printable, shorten};
use crate::warning::Warning;

pub fn render(summary: &Summary) -> String {
    let annotations =
        summary.rules.iter().filter(|rule| !rule.ok).map(|rule| annotation(rule, summary));
    let (verdict, runs) = (wording::verdict(summary), plural(summary.runs, "run"));
    let aside = (summary.set_aside > 0)
        .then(|| format!("trajc: {}\n", wording::set_aside(summary.set_aside)));
    annotations
        .chain(summary.warnings.iter().map(|it| warning(it, summary)))
        .chain(known_failures(summary))
        .chain(aside)
        .chain(wording::left_out(summary).map(|runs| format!("trajc: {runs}\n")))
        .chain([format!("trajc: {verdict}, {runs} checked against {}\n", printable(&summary.spec))])
        .collect()
}

fn warning(warning: &Warning, summary: &Summary) -> String {
    let line = warning.line.map(|line| format!(",line={line}")).unwrap_or_default();
    format!(
        "::warning file={}{line}::{}\n",
        file(warning.file.as_ref().unwrap_or(&summary.spec)),
        data(&warning.message)
    )
}

fn known_failures(summary: &Summary) -> Option<String> {
    let file = file(&summary.known.as_ref()?.file);
    let lines = Vec::from_iter(known::lines(summary).iter().map(|line| data(&plain(line))));
    Some(format!("::notice file={file},title=Known failures::{}\n", lines.join("%0A")))
}

fn file(name: &str) -> String {
    property(name.trim_start_matches("./"))
}

fn annotation(rule: &RuleSummary, summary: &Summary) -> String {
    let level = if rule.warn { "warning" } else { "error" };
    let (name, line) = rule.place_on_disk(summary);
    let (file, title) = (file(name), property(&shorten(&rule.rule, 200)));
    let story = text::story(rule).into_iter().map(|line| plain(&line));
    let message = [wording::outcome(rule)]
        .into_iter()
        .chain(story)
        .map(|line| data(&line))
        .collect::<Vec<_>>()
        .join("%0A");
    format!("::{level} file={file},line={line},title={title}::{message}\n")
}

fn data(line: &str) -> String {
    printable(line).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
