//! `trajc diff`, through the binary.

use serde_json::{Value, json};

use crate::support::{Output, folder, trajc_in};

pub fn run(case: &str, grade: impl Into<Value>, tools: &str) -> String {
    format!(
        "{}\n",
        json!({"case_id": case, "grade": grade.into(), "trajectory": tools.split_whitespace().collect::<Vec<_>>()})
    )
}

/// For each case, so many passes in `trials` runs. A run that fails also skips its lookup.
pub fn trials(passes: &[usize], trials: usize) -> String {
    let run = |case: usize, trial: usize| {
        let steps =
            if trial < passes[case] { json!(["lookup", "refund"]) } else { json!(["refund"]) };
        format!(
            "{}\n",
            json!({"case_id": format!("c{case:02}"), "trial": trial, "grade": trial < passes[case], "trajectory": steps})
        )
    };
    (0..passes.len()).flat_map(|case| (0..trials).map(move |trial| run(case, trial))).collect()
}

pub fn diff(baseline: &str, candidate: &str, flags: &[&str]) -> Output {
    let folder = folder(&[("old.jsonl", baseline.as_bytes()), ("new.jsonl", candidate.as_bytes())]);
    trajc_in(folder.path(), &[&["diff", "old.jsonl", "new.jsonl"], flags].concat(), "")
}

fn statuses(output: &Output) -> Vec<Value> {
    output.json()["case_diffs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["status"].clone())
        .collect()
}

fn every_kind_of_change() -> [String; 2] {
    let baseline = [
        run("worse", "pass", "a"),
        run("better", "pass", "superseded"),
        run("better", "fail", "a"),
        run("rerouted", "pass", "a b c d lookup e refund"),
        run("same", "pass", "a"),
        run("ungraded", "pass", "a"),
        run("removed", "pass", "a"),
    ];
    let candidate = [
        run("worse", "fail", "a"),
        run("better", "pass", "a b"),
        run("rerouted", "pass", "a b c d e refund lookup"),
        run("same", "pass", "a"),
        run("ungraded", (), "a"),
        run("added", "fail", "a"),
    ];
    [baseline.concat(), candidate.concat()]
}

#[test]
fn the_reports() {
    let [baseline, candidate] = every_kind_of_change();
    insta::assert_snapshot!("text", diff(&baseline, &candidate, &[]));
    insta::assert_snapshot!(
        "markdown",
        diff(&baseline, &candidate, &["--format=markdown", "-e", "lookup < refund"])
    );
}

#[test]
fn the_json_file() {
    let [baseline, candidate] = every_kind_of_change();
    let folder = folder(&[("a", baseline.as_bytes()), ("b", candidate.as_bytes())]);
    assert_eq!(
        trajc_in(folder.path(), &["diff", "a", "b", "--json", "out/diff.json"], "").status,
        2
    );
    let json: Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("out/diff.json")).unwrap())
            .unwrap();
    let improvement = json!({"case_id": "better", "status": "improvement", "grade_changed": true,
        "baseline_grade": "fail", "candidate_grade": "pass", "sequence_changed": true,
        "baseline_tool_sequence": ["a"], "candidate_tool_sequence": ["a", "b"], "output_changed": false});
    assert_eq!(json["improvements"], json!([improvement]));
    let ids = |key: &str| {
        json[key]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["case_id"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(ids("case_diffs"), ["better", "rerouted", "same", "ungraded", "worse"]);
    assert_eq!([ids("regressions"), ids("path_changed_same_grade")], [["worse"], ["rerouted"]]);
    assert_eq!(
        [&json["only_in_baseline"], &json["only_in_candidate"]],
        [&json!(["removed"]), &json!(["added"])]
    );
    assert_eq!(json["case_diffs"][3]["status"], "grade_changed");
}

#[test]
fn a_newly_broken_rule_is_a_regression_with_its_witness() {
    let (good, bad) = (run("x", "pass", "lookup refund"), run("x", "pass", "refund lookup"));
    let status = |baseline, candidate, rule| diff(baseline, candidate, &["-e", rule]).status;
    assert_eq!(diff(&good, &bad, &[]).status, 0);
    assert_eq!(
        [
            status(&bad, &bad, "lookup < refund"),
            status(&bad, &good, "lookup < refund"),
            status(&good, &bad, "warn lookup < refund")
        ],
        [0; 3]
    );
    let output = diff(&good, &bad, &["-e", "lookup < refund", "--format=json"]);
    let broken = json!([{"rule": "lookup < refund", "step": 1, "reason": "step 1 (refund) has no earlier lookup"}]);
    assert_eq!((output.status, &output.json()["regressions"][0]["broken_rules"]), (2, &broken));
}

#[test]
fn nothing_to_compare_is_no_pass() {
    let one = run("x", "pass", "a");
    diff("", &one, &[]).assert_refused(&["old.jsonl", "empty"]);
    diff(&one, "\n", &[]).assert_refused(&["new.jsonl", "empty"]);
    diff(&one, &run("y", "pass", "a"), &[]).assert_refused(&["no case in common"]);
    diff(&one, &format!("{one}[\"a\"]"), &[]).assert_refused(&["new.jsonl:2", "no case id"]);
    assert!(diff(&run("x", (), "a"), &run("x", (), "b"), &[]).stderr.contains("no case is graded"));
}

#[test]
fn one_case_that_collapses_is_a_regression_and_one_that_wobbles_is_not() {
    let (baseline, candidate) = (trials(&[10, 9, 0, 5], 10), trials(&[1, 7, 10, 5], 10));
    let output = diff(&baseline, &candidate, &["--format=json"]);
    assert_eq!(
        (output.status, statuses(&output)),
        (2, ["regression", "grade_changed", "improvement", "unchanged"].map(Value::from).into())
    );
    let entry = &output.json()["regressions"][0];
    assert_eq!(
        [&entry["baseline_rate"], &entry["candidate_rate"], &entry["candidate_tool_sequence"]],
        [&json!(1.0), &json!(0.1), &json!(["refund"])]
    );
    insta::assert_snapshot!(diff(&baseline, &candidate, &["-e", "lookup < refund"]));
}

#[test]
fn a_small_drop_in_every_case_fails_the_gate() {
    let output = diff(&trials(&[2; 12], 2), &trials(&[1; 12], 2), &["--format=json"]);
    assert_eq!(
        (output.status, &output.json()["regressions"], &output.json()["overall"][0]["direction"]),
        (2, &json!([]), &json!("down"))
    );
}

#[test]
fn too_few_runs_are_said_to_be() {
    let output = diff(&trials(&[2], 2), &trials(&[0], 2), &[]);
    assert!(output.status == 0 && output.stdout.contains("too few runs to tell"), "{output}");
    assert!(
        diff(&trials(&[9; 40], 10), &trials(&[9; 40], 10), &[]).stdout.contains("within noise")
    );
}

#[test]
fn rules_on_runs_with_no_steps_draw_a_warning() {
    let files = folder(&[("t", br#"{"case_id": "c", "trajectory": []}"#)]);
    let output = trajc_in(files.path(), &["diff", "t", "t", "-e", "never a"], "");
    assert!(output.stderr.contains("have no steps"), "{output}");
}

#[test]
fn a_candidate_that_lacks_cases_draws_a_warning_and_fails_a_strict_diff() {
    let run =
        |case| format!("{}\n", json!({"case_id": case, "grade": "pass", "trajectory": ["a"]}));
    let files = folder(&[("all", (run("c") + &run("d")).as_bytes()), ("one", run("c").as_bytes())]);
    let diff = |arguments: &[&str]| trajc_in(files.path(), &[&["diff"], arguments].concat(), "");
    let output = diff(&["all", "one"]);
    assert!(
        output.status == 0 && output.stderr.contains("lacks 1 of the baseline's 2"),
        "{output}"
    );
    diff(&["all", "one", "--strict"]).assert_refused(&["--strict"]);
    assert_eq!(diff(&["one", "all", "--strict"]).status, 0);
}
