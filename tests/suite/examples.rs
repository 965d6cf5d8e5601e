//! The example specs, and the cookbook's comparison table.
//!
//! A run named `ok_…` passes every rule, and one named `breaks_LABEL` fails that rule alone.

use std::collections::BTreeSet;

use trajc::{RuleResult, Spec};

use crate::support::{parse_run, read};

#[track_caller]
fn compile_without_warnings(text: &str) -> Spec {
    let spec = Spec::compile(text).unwrap_or_else(|error| panic!("{error}"));
    let warnings = spec.warnings();
    assert!(warnings.is_empty(), "{}", warnings[0]);
    spec
}

fn assert_runs_do_as_named(example: &str) {
    let spec = compile_without_warnings(&read(format!("examples/{example}/{example}.traj")));
    let (mut broken, mut has_passing_run) = (BTreeSet::new(), false);
    for line in read(format!("examples/{example}/runs.jsonl")).lines() {
        let run = parse_run(line);
        let (case, verdict) = (run.case().unwrap(), spec.check(&run));
        let label = case.strip_prefix("breaks_");
        assert!(label.is_some() || case.starts_with("ok_"), "{case} does not say what to expect");
        let failed: Vec<_> = verdict.failures().map(RuleResult::rule).collect();
        assert_eq!(failed, label.as_slice(), "{case}\n{verdict}");
        broken.extend(label.map(str::to_owned));
        has_passing_run |= label.is_none();
    }
    assert!(has_passing_run);
    assert_eq!(broken, spec.rules().map(str::to_owned).collect(), "each rule needs a failing run");
}

#[test]
fn support_runs_do_as_named() {
    assert_runs_do_as_named("support");
}

#[test]
fn coding_runs_do_as_named() {
    assert_runs_do_as_named("coding");
}

#[test]
fn the_cookbooks_translations_compile() {
    let page = read("docs/cookbook.md");
    let table = page.lines().skip_while(|line| !line.ends_with("| trajc |"));
    let rows: Vec<_> = table.skip(2).take_while(|line| line.starts_with('|')).collect();
    assert!(!rows.is_empty());
    for row in rows {
        // A `|` inside a cell is written `\|`, so it never follows a space.
        let (_, cell) = row.rsplit_once(" | ").unwrap();
        let rules: Vec<_> = cell.split('`').skip(1).step_by(2).collect();
        assert!(!rules.is_empty(), "{row}");
        for rule in rules {
            compile_without_warnings(&rule.replace("\\|", "|"));
        }
    }
}
