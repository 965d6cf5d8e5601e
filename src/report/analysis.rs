//! What `explain`, `lint` and `compare` print.

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::style::{
    BAD, BOLD, CAUTION, DIM, GOOD, PLAIN, WIDTH, fit, join_lines, paint, paragraph, wrap,
};
use super::{json::pretty, native, notation};
use crate::analysis::{Comparison, Explanation, Finding, FindingKind, Lint, Relation};
use crate::check::Checker;
use crate::compile::Program;
use crate::json::Json;
use crate::run::Run;
use crate::text::{list, plural};

pub type Members = std::collections::BTreeMap<String, Option<Box<RawValue>>>;

/// An example's keys. One that needs facts is no use as a list of events, so it has its own key.
fn example(key: &str, run: Option<&Run>) -> Vec<(String, Json<'static>)> {
    let null = || (key.to_owned(), Json::from_value(()));
    match run {
        Some(run) if notation::facts(run).is_empty() => {
            vec![(key.to_owned(), native::trajectory(run))]
        }
        Some(run) => vec![null(), (format!("{key}_with_facts"), native::record(run))],
        None => vec![null()],
    }
}

/// Numbers go through as text, since a float would round the one that an example turns on.
fn with_examples(fields: Value, examples: [(&str, Option<&Run>); 2]) -> Members {
    let fields = fields.as_object().into_iter().flatten();
    let fields = fields.map(|(key, value)| (key.clone(), Json::from_value(value.clone())));
    let all = fields.chain(examples.into_iter().flat_map(|(key, run)| example(key, run)));
    let raw =
        |(key, json): (String, Json)| (key, RawValue::from_string(json.raw().to_owned()).ok());
    all.map(raw).collect()
}

fn entry(heading: &str, style: anstyle::Style, text: &str) -> Vec<String> {
    headed(heading, style, &wrap(text, WIDTH - 10))
}

fn run_entry(heading: &str, style: anstyle::Style, run: Option<&Run>) -> Vec<String> {
    match run {
        Some(run) => headed(heading, style, &notation::lines(run, WIDTH - 10)),
        None => entry(heading, style, "no example was found"),
    }
}

fn headed(heading: &str, style: anstyle::Style, lines: &[String]) -> Vec<String> {
    let headings = [heading].into_iter().chain(std::iter::repeat(""));
    lines
        .iter()
        .zip(headings)
        .map(|(line, heading)| format!("  {}  {line}", paint(style, &format!("{heading:6}"))))
        .collect()
}

pub fn explanations(explanations: &[Explanation]) -> String {
    let mut lines = Vec::new();
    for explanation in explanations {
        lines.extend((!lines.is_empty()).then(String::new));
        lines.push(paint(BOLD, &fit(explanation.rule(), 2 * WIDTH)));
        lines.extend(paragraph(PLAIN, explanation.english()));
        lines.extend(run_entry("passes", GOOD, explanation.passes()));
        lines.extend(run_entry("fails", BAD, explanation.fails()));
        lines.extend(
            explanation
                .states()
                .into_iter()
                .flat_map(|states| entry("states", DIM, &states.to_string())),
        );
    }
    join_lines(&lines)
}

pub fn explanations_json(explanations: &[Explanation]) -> String {
    #[derive(serde::Serialize)]
    struct Report {
        version: u32,
        rules: Vec<Members>,
    }
    let entry = |it: &Explanation| {
        let fields = json!({"rule": it.rule(), "english": it.english(), "states": it.states()});
        with_examples(fields, [("passes", it.passes()), ("fails", it.fails())])
    };
    pretty(&Report { version: 1, rules: explanations.iter().map(entry).collect() })
}

pub fn findings(lint: &Lint) -> String {
    let (findings, undecided, program) = (lint.findings(), lint.undecided(), &lint.program);
    let mut text: String =
        findings.iter().map(|finding| finding.diagnostic().render(true)).collect();
    let outcome = if findings.is_empty() {
        paint(GOOD, "no fault found")
    } else {
        paint(BAD, &plural(findings.len(), "fault"))
    };
    text += &format!(
        "{}: {outcome} in {}\n",
        paint(BOLD, &program.sources.root().name),
        plural(program.rules.len(), "rule")
    );
    text + &join_lines(&unknown(undecided, "some questions about"))
}

fn unknown(rules: &[String], lead: &str) -> Vec<String> {
    let rules = list(rules.iter().map(|rule| format!("`{}`", fit(rule, 80))), "and");
    let text = format!("unknown: no proof and no example was found for {lead} {rules}");
    wrap(&text, WIDTH)
        .iter()
        .filter(|_| !rules.is_empty())
        .map(|line| paint(CAUTION, line))
        .collect()
}

pub fn findings_json(findings: &[Finding], undecided: &[String]) -> String {
    let finding = |finding: &Finding| {
        let kind = match finding.kind() {
            FindingKind::Contradiction => "contradiction",
            FindingKind::Redundant => "redundant",
            FindingKind::AlwaysTrue => "always_true",
            FindingKind::Uncallable => "uncallable",
            FindingKind::UnknownTool => "unknown_tool",
            FindingKind::UnknownField => "unknown_field",
        };
        let diagnostic = finding.diagnostic();
        json!({"kind": kind, "rules": finding.rules(), "message": diagnostic.message(), "hint": diagnostic.hint(), "file": diagnostic.file(), "line": diagnostic.line()})
    };
    pretty(
        &json!({"version": 1, "findings": findings.iter().map(finding).collect::<Value>(), "unknown": undecided}),
    )
}

fn relation(comparison: &Comparison) -> (&'static str, &'static str) {
    match comparison.relation() {
        Relation::Equivalent => ("equivalent", "both pass the same runs"),
        Relation::Stricter => ("stricter", "it allows less, and nothing new"),
        Relation::Looser => ("looser", "it allows all that the old one did, and more"),
        Relation::Incomparable => ("incomparable", "each allows something that the other does not"),
        Relation::Unknown => ("unknown", "the relation could not be settled"),
    }
}

pub fn comparison(comparison: &Comparison) -> String {
    let [old, new] = &comparison.programs;
    let ((word, meaning), name) =
        (relation(comparison), |program: &Program| program.sources.root().name.clone());
    let style = if comparison.relation() == Relation::Equivalent { GOOD } else { CAUTION };
    let mut lines = vec![format!(
        "{}  {}: {meaning}",
        paint(BOLD, &format!("{} → {}", name(old), name(new))),
        paint(style.bold(), word)
    )];
    for (run, title, other) in [
        (comparison.only_old(), "No longer allowed", new),
        (comparison.only_new(), "Newly allowed", old),
    ] {
        let Some(run) = run else { continue };
        lines.extend([String::new(), paint(BOLD, title)]);
        lines.extend(run_entry("run", DIM, Some(run)));
        let mut checker = Checker::new(other.clone());
        checker.check(run);
        for failure in checker.verdict(run).failures().filter(|failure| !failure.is_warning()) {
            lines.extend(entry("breaks", BAD, &format!("{failure}  ({})", name(other))));
        }
    }
    let thresholds = comparison.thresholds_changed().iter();
    lines.extend(thresholds.flat_map(|rule| {
        [String::new(), format!("The threshold of {} has changed.", paint(BOLD, rule))]
    }));
    lines.extend((!comparison.undecided().is_empty()).then(String::new));
    lines.extend(unknown(comparison.undecided(), "a difference in"));
    join_lines(&lines)
}

pub fn comparison_json(comparison: &Comparison) -> String {
    pretty(&comparison_members(comparison))
}

pub fn comparison_members(comparison: &Comparison) -> Members {
    let fields = json!({
        "version": 1,
        "relation": relation(comparison).0,
        "unknown": comparison.undecided(),
        "thresholds_changed": comparison.thresholds_changed(),
    });
    with_examples(
        fields,
        [("only_old", comparison.only_old()), ("only_new", comparison.only_new())],
    )
}
