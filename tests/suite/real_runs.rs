//! Tests on public traces, which are other people's and so not in this repository.
//!
//! `TRAJC_TRACES=FOLDER cargo test -- --ignored` runs them.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{json_lines, read, trajc};

pub fn trace(name: &str) -> String {
    let folder = std::env::var_os("TRAJC_TRACES")
        .expect("TRAJC_TRACES must name the folder of public traces");
    PathBuf::from(folder).join(name).to_str().unwrap().to_owned()
}

const AIRLINE: &str = "tau-bench/gpt-4o-airline.json";

#[test]
#[ignore = "needs the public traces"]
fn the_airline_rules_give_the_known_answers() {
    let output = trajc(
        &["check", "tests/conformance/airline.traj", &trace(AIRLINE), "--format", "jsonl"],
        "",
    );
    let answer = |result: &Value| match (&result["passed"], &result["step"]) {
        (Value::Bool(true), _) => json!("pass"),
        (_, Value::Null) => json!("end"),
        (_, step) => step.clone(),
    };
    let answers = |line: &Value| line["results"].as_array().unwrap().iter().map(answer).collect();
    let ours: Vec<Value> = output.lines().iter().map(answers).collect();
    assert_eq!(ours, json_lines(&read("tests/conformance/airline-answers.jsonl")));
    assert_eq!((output.status, output.stderr.as_str()), (1, ""));
}
