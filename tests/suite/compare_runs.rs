//! `trajc compare` with traces.

use serde_json::{Value, json};

use crate::schemas::assert_valid;
use crate::support::{Output, folder, trajc_in};

const RUNS: &[u8] = br#"{"case_id": "blind", "trajectory": ["refund"]}
{"case_id": "long", "trial": 3, "trajectory": ["lookup", "search", "refund"]}
{"case_id": "both", "trajectory": ["search", "search", "refund"]}
{"case_id": "dead", "metadata": {"trajc_crash": "timed out"}, "trajectory": []}
"#;

fn compare(old: &str, new: &str, flags: &[&str]) -> Output {
    let files = folder(&[("old", old.as_bytes()), ("new", new.as_bytes()), ("runs", RUNS)]);
    trajc_in(files.path(), &[&["compare", "old", "new"], flags].concat(), "")
}

/// The cases that newly fail, and those that newly pass.
fn changes(old: &str, new: &str) -> Value {
    let report = compare(old, new, &["runs", "--format", "json"]).json();
    assert_valid("compare", std::slice::from_ref(&report));
    let cases = |key| report[key].as_array().unwrap().iter().map(|it| it["case"].clone()).collect();
    Value::Array(["newly_failing", "newly_passing"].map(cases).into())
}

#[test]
fn a_run_may_change_in_one_rule_and_still_fail_another() {
    let (old, new) = ("lookup < refund; short: steps <= 2", "lookup < refund; short: steps <= 3");
    insta::assert_snapshot!(compare(old, new, &["runs"]));
    let both = &compare(old, new, &["runs", "--format=json"]).json()["newly_passing"][1];
    assert_eq!(
        (&both["passed_now"], &both["also_fails"]),
        (&json!(false), &json!(["lookup < refund"]))
    );
    assert_eq!(
        (&both["rules"][0]["rule"], &both["rules"][0]["step"]),
        (&json!("short"), &json!(3))
    );
}

#[test]
fn rules_are_followed_through_an_edit() {
    let edits = [
        ("a: lookup < refund", "b: lookup < refund", json!([[], []])),
        ("lookup < refund; steps <= 2", "steps <= 2; lookup < refund", json!([[], []])),
        ("lookup < refund", "lookup | search < refund", json!([[], ["both"]])),
        ("a: lookup < refund", "a: steps <= 2", json!([["long"], ["blind"]])),
        ("called refund", "called refund; steps <= 2", json!([["long", "both"], []])),
        ("called refund; steps <= 2", "called refund", json!([[], ["long", "both"]])),
        ("lookup < refund", "steps <= 2", json!([["long", "both"], ["blind", "both"]])),
        (
            "called refund; warn steps <= 2",
            "called refund; steps <= 2",
            json!([["long", "both"], []]),
        ),
    ];
    for (old, new, expected) in edits {
        assert_eq!(changes(old, new), expected, "{old} → {new}");
    }
}

#[test]
fn the_status_is_still_that_of_the_proof() {
    assert_eq!(compare("a: steps <= 2", "b: steps < 3", &["runs"]).status, 0);
    let unseen = compare("steps <= 8", "steps <= 9", &["runs"]);
    assert!(unseen.status == 1 && unseen.stdout.contains("no rule's verdict changes"), "{unseen}");
}

#[test]
fn passing_blind_draws_a_warning() {
    let output = compare("a: lookup < refund", "a: lookup < refnud", &["runs"]);
    assert!(output.stderr.contains("refnud") && output.stdout.contains("2 newly passing"));
    compare("never a", "never a", &["missing"]).assert_refused(&["missing"]);
    compare("never a", "never a", &["--skip-bad"]).assert_refused(&["no trace"]);
}
