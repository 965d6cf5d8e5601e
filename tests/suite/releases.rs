//! What users stored with a release opens in every later one.
//!
//! Each numbered folder in `tests/releases/` was written by that release, and each in its
//! `programs/` was written against it. Add folders, and never edit one.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::schemas::assert_valid;
use crate::support::{folder, json_lines, read, root, trajc_in};

#[path = "../releases/programs/0.1/program.rs"]
mod program_0_1;

#[test]
fn a_program_for_0_1_runs() {
    program_0_1::main().unwrap();
}

fn releases() -> Vec<PathBuf> {
    let entries = root().join("tests/releases").read_dir().unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let releases = Vec::from_iter(paths.filter(|path| !path.ends_with("programs")));
    assert!(!releases.is_empty());
    releases
}

/// Asserts that `now` has all that `then` had. It may have more keys and warnings, and other wording.
fn assert_keeps(now: &Value, then: &Value, at: &str) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => then.iter().for_each(|(key, value)| {
            assert_keeps(now.get(key).expect(key), value, &format!("{at}.{key}"));
        }),
        (Value::Array(now), Value::Array(then)) if at == "summary.warnings" => {
            assert!(now.len() >= then.len(), "{at}");
            now.iter().zip(then).for_each(|(now, then)| assert_keeps(now, then, at));
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_keeps(now, then, at));
        }
        (Value::Number(now), Value::Number(then)) => {
            assert!((now.as_f64().unwrap() - then.as_f64().unwrap()).abs() < 1e-9, "{at}");
        }
        (Value::String(_), Value::String(_))
            if at.ends_with(".reason") || at == "summary.warnings.message" => {}
        _ => assert_eq!(now, then, "{at}"),
    }
}

#[test]
fn a_stored_spec_and_trace_give_the_stored_summary() {
    for release in releases() {
        let stored: Value = serde_json::from_str(&read(release.join("summary.json"))).unwrap();
        let arguments = ["check", "spec.traj", "trace.jsonl", "--format", "json"];
        assert_keeps(&trajc_in(&release, &arguments, "").json(), &stored, "summary");
        assert_valid("summary", &[stored]);
    }
}

#[test]
fn a_stored_trace_and_journal_open_whole() {
    for release in releases() {
        for (file, runs) in [("trace.jsonl", "trace.jsonl"), ("journal.jsonl", "journal-run.jsonl")]
        {
            let now = trajc_in(&release, &["show", "--format", "jsonl", file], "").lines();
            assert_keeps(&json!(now), &json!(json_lines(&read(release.join(runs)))), file);
        }
        assert_valid("journal", &json_lines(&read(release.join("journal.jsonl"))));
    }
}

#[test]
fn a_hook_takes_up_a_stored_journal() {
    for release in releases() {
        let journal = read(release.join("journal.jsonl"));
        let state = folder(&[("session-stored.jsonl", journal.as_bytes())]);
        let rules = r#"ok sh("cargo test") < commit; count(Edit) <= 1"#;
        let arguments = ["guard", "hook", "-e", rules, "--state", "."];
        let is_allowed = |tool| {
            let event =
                json!({"hook_event_name": "PreToolUse", "session_id": "stored", "tool_name": tool});
            trajc_in(state.path(), &arguments, event.to_string()).stdout.is_empty()
        };
        assert_eq!([is_allowed("commit"), is_allowed("Edit")], [true, false]);
    }
}

#[test]
fn stored_known_failures_and_tests_still_hold() {
    let release = root().join("tests/releases/0.2");
    let arguments = ["check", "spec.traj", "trace.jsonl", "--known", "known.json", "--format=json"];
    let report = trajc_in(&release, &arguments, "").json();
    assert_eq!((&report["passed"], &report["known"]["fixed"]), (&json!(true), &json!([])));
    assert_ne!(report["known"]["failures"], 0);
    assert_eq!(trajc_in(&release, &["test", "spec.traj"], "").status, 0);
}
