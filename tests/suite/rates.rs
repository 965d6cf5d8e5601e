//! The statistics of `trajc check`.

use serde_json::{Value, json};

use crate::support::{Output, trajc};

/// A run for each letter of each case: `y` looks up first and `n` does not; a capital is graded pass.
fn check(cases: &[&str], flags: &[&str]) -> Output {
    let run = |case: usize, (trial, letter): (usize, char)| {
        let steps = if letter.eq_ignore_ascii_case(&'y') {
            json!(["lookup", "refund"])
        } else {
            json!(["refund"])
        };
        format!(
            "{}\n",
            json!({"case_id": format!("c{case}"), "trial": trial, "grade": letter.is_uppercase(), "trajectory": steps})
        )
    };
    let trace: String = cases
        .iter()
        .enumerate()
        .flat_map(|(case, runs)| runs.chars().enumerate().map(move |it| run(case, it)))
        .collect();
    trajc(&[&["check", "-e", "lookup < refund", "-"], flags].concat(), trace)
}

fn summary(cases: &[&str]) -> Value {
    check(cases, &["--format=json"]).json()
}

pub fn rounded(numbers: &Value) -> Vec<f64> {
    numbers
        .as_array()
        .unwrap()
        .iter()
        .map(|number| (number.as_f64().unwrap() * 1000.0).round() / 1000.0)
        .collect()
}

#[test]
fn single_runs_get_wilsons_interval() {
    let rule = &summary(&[["y"; 16].as_slice(), &["n"; 4]].concat())["rules"][0];
    assert_eq!((rounded(&rule["interval"]), &rule["pass_k"]), (vec![0.584, 0.919], &json!([])));
}

#[test]
fn trials_that_always_agree_count_as_one_run() {
    let interval = |yes: &str, no: &str| {
        rounded(&summary(&[[yes; 16].as_slice(), &[no; 4]].concat())["rules"][0]["interval"])
    };
    assert_eq!(interval("yyyyy", "nnnnn"), interval("y", "n"));
    assert_eq!(interval("yyyyy", "yyyyy"), [0.839, 1.0]);
}

#[test]
fn the_trials_of_a_lone_case_are_the_sample() {
    assert_eq!(
        rounded(&summary(&["yyyyyyyyyyyyyyyynnnn"])["rules"][0]["interval"]),
        [0.584, 0.919]
    );
}

#[test]
fn pass_k_flaky_cases_and_grades() {
    let summary = summary(&["YYY", "YNn", "nnn"]);
    let (rule, grade) = (&summary["rules"][0], &summary["grade"]);
    assert_eq!(rounded(&rule["pass_k"]), [0.444, 0.333, 0.333]);
    assert_eq!(rounded(&rule["pass_at_k"]), [0.444, 0.556, 0.667]);
    assert_eq!(rounded(&grade["pass_k"]), [0.556, 0.444, 0.333]);
    assert_eq!((&rule["flaky_cases"], &summary["cases"]), (&json!(["c1"]), &json!(3)));
    assert_eq!((&grade["passed"], &grade["passed_but_broke_a_rule"]), (&json!(5), &json!(1)));
}

#[test]
fn each_case_needs_the_threshold_of_every_case() {
    let cases = ["YYYY", "YYYY", "YYNn", "yyyn"];
    assert_eq!(check(&cases, &["--threshold=0.75"]).status, 0);
    assert_eq!(check(&cases, &["--threshold=0.5", "--each-case"]).status, 0);
    insta::assert_snapshot!(check(&cases, &["--threshold=0.75", "--each-case"]));
}

#[test]
fn output_is_the_same_for_any_number_of_jobs() {
    let run = |n: usize| {
        format!(
            "{}\n",
            json!({"case_id": n % 700, "steps": [format!("t{}", n % 13), format!("t{}", n % 7)], "input": "x".repeat(300)})
        )
    };
    let trace: String = (0..5000).map(run).collect();
    for format in ["text", "json", "jsonl", "html"] {
        let output = |jobs| {
            trajc(
                &[
                    "check",
                    "-e",
                    "t1 < t2 | t3 | t4; never t5(x)",
                    "--format",
                    format,
                    "-j",
                    jobs,
                    "-",
                ],
                &trace,
            )
            .to_string()
        };
        assert!(output("1") == output("5"), "{format}");
    }
}
