//! JUnit XML, with a test for each rule.

use std::collections::BTreeSet;

use super::style::{join_lines, plain};
use super::wording::{self, markup};
use super::{known, text};
use crate::summary::{RuleSummary, Summary};

pub fn render(summary: &Summary) -> String {
    let failures = summary.rules.iter().filter(|rule| !rule.ok && !rule.warn).count();
    let counts = format!(r#"tests="{}" failures="{failures}" errors="0""#, summary.rules.len());
    let mut lines = vec![
        r#"<?xml version="1.0" encoding="UTF-8"?>"#.to_owned(),
        format!(r#"<testsuites name="trajc" {counts}>"#),
        format!(r#"  <testsuite name="{}" {counts}>"#, markup(&summary.spec)),
    ];
    let property =
        |name: &str, value: &str| format!(r#"<property name="{name}" value="{value}"/>"#);
    let properties = [
        summary.passed_with_warnings().then(|| property("verdict", &wording::verdict(summary))),
        summary.known.as_ref().map(|known| property("known", &known.failures.to_string())),
        (summary.set_aside > 0).then(|| property("set_aside", &summary.set_aside.to_string())),
        (summary.left_out > 0).then(|| property("left_out", &summary.left_out.to_string())),
    ];
    let properties: String = properties.into_iter().flatten().collect();
    if !properties.is_empty() {
        lines.push(format!("    <properties>{properties}</properties>"));
    }
    let mut names = BTreeSet::new();
    for rule in &summary.rules {
        // GitLab keeps only one of the tests that share a name.
        let name = markup(&rule.rule);
        let mut candidates =
            [name.clone()].into_iter().chain((2..).map(|count| format!("{name} ({count})")));
        lines.extend(test(
            rule,
            &candidates.find(|name| names.insert(name.clone())).unwrap_or_default(),
            summary,
        ));
    }
    if summary.known.is_some() {
        let known = Vec::from_iter(known::lines(summary).iter().map(|line| markup(&plain(line))));
        lines.push(format!("    <system-out>{}</system-out>", known.join("\n")));
    }
    if !summary.warnings.is_empty() {
        let warnings = Vec::from_iter(summary.warnings.iter().map(|it| markup(&it.message)));
        lines.push(format!("    <system-err>{}</system-err>", warnings.join("\n")));
    }
    lines.extend(["  </testsuite>", "</testsuites>"].map(str::to_owned));
    join_lines(&lines)
}

fn test(rule: &RuleSummary, name: &str, summary: &Summary) -> [String; 3] {
    let class = markup(rule.other_file(summary).unwrap_or(&summary.spec));
    let (file, line) = rule.place_on_disk(summary);
    let (file, outcome) = (markup(file), markup(&wording::outcome(rule)));
    let story: Vec<String> = text::story(rule).iter().map(|line| markup(&plain(line))).collect();
    let body = [outcome.clone()].into_iter().chain(story).collect::<Vec<_>>().join("\n");
    let content = match rule.ok || rule.warn {
        true => format!("      <system-out>{body}</system-out>"),
        false => format!(r#"      <failure type="rule" message="{outcome}">{body}</failure>"#),
    };
    let opening =
        format!(r#"    <testcase classname="{class}" name="{name}" file="{file}" line="{line}">"#);
    [opening, content, "    </testcase>".to_owned()]
}
