//! Tests on public traces, which are other people's and so not in this repository.
//!
//! `TRAJC_TRACES=FOLDER cargo test -- --ignored` runs them.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{assert_round_trip, json_lines, read, trajc};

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

/// Each sample's name, and for each of its runs the tools and the number of errors.
fn samples() -> serde_json::Map<String, Value> {
    serde_json::from_str(&read(trace("expected.json"))).unwrap()
}

#[test]
#[ignore = "needs the public traces"]
fn every_sample_gives_its_tools_and_errors() {
    let outline = |run: &Value| {
        let steps = || {
            run["trajectory"].as_array().unwrap().iter().filter(|event| event["tool"].is_string())
        };
        let tools: Vec<&Value> = steps().map(|step| &step["tool"]).collect();
        json!({"tools": tools, "errors": steps().filter(|step| step["status"] == "error").count()})
    };
    for (name, expected) in samples() {
        let output = trajc(&["show", "--format", "jsonl", &trace(&name)], "");
        if name.starts_with("other/") && output.status == 3 {
            output.assert_refused(&[&name, "expected"]);
        } else {
            assert_eq!(
                output.lines().iter().map(outline).collect::<Value>(),
                expected,
                "{name}: {}",
                output.stderr
            );
        }
    }
}

#[test]
#[ignore = "needs the public traces"]
fn every_sample_survives_the_native_format() {
    samples()
        .keys()
        .filter(|name| !name.starts_with("other/"))
        .for_each(|name| assert_round_trip(&trace(name)));
}
