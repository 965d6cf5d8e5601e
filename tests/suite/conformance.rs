//! The cases in `tests/conformance/`, whose answers come from a literal reading of the language.

use trajc::Spec;

use crate::support::{answer, check, json_lines, parse_run, read};

fn cases(file: &str) -> Vec<serde_json::Value> {
    json_lines(&read(format!("tests/conformance/{file}")))
}

#[test]
fn written_cases() {
    assert_answers("cases.jsonl");
}

#[test]
fn commands_and_files() {
    assert_answers("shell.jsonl");
}

#[test]
fn values_time_and_expected_calls() {
    assert_answers("values.jsonl");
}

#[track_caller]
fn assert_answers(file: &str) {
    let mut wrong = Vec::new();
    for case in cases(file) {
        let verdict = check(case["spec"].as_str().unwrap(), &case["run"]);
        if answer(&verdict.results()[0]) != case["answer"] {
            wrong.push(format!("{case}\n  {verdict}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn generated_rules() {
    let runs: Vec<_> = cases("random-runs.jsonl").iter().map(parse_run).collect();
    let mut wrong = Vec::new();
    for case in cases("random-rules.jsonl") {
        let spec = Spec::compile(case["spec"].as_str().unwrap()).unwrap();
        assert_eq!(case["answers"].as_array().unwrap().len(), runs.len());
        for (index, run) in runs.iter().enumerate() {
            let (ours, right) = (answer(&spec.check(run).results()[0]), &case["answers"][index]);
            if ours != *right {
                wrong.push(format!("{} on run {}: {ours}, not {right}", case["spec"], index + 1));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn mistakes() {
    for case in cases("mistakes.jsonl") {
        let error = Spec::compile(case["spec"].as_str().unwrap()).unwrap_err();
        let first = &error.diagnostics()[0];
        let said = format!("{} {}", first.message(), first.hint().unwrap_or_default());
        assert_eq!(first.line(), case["line"], "{error}");
        assert!(said.contains(case["mentions"].as_str().unwrap()), "{case}\n{error}");
    }
}
