//! `trajc run`, with shell scripts for agents.

#![cfg(unix)]

use std::path::Path;
use std::time::Duration;

use serde_json::json;

use crate::support::{Output, command, folder, json_lines, trajc_in};

fn run(folder: &Path, flags: &[&str], script: &str) -> Output {
    trajc_in(
        folder,
        &[&["run", "-e", "lookup < refund"], flags, &["--", "sh", "-c", script]].concat(),
        "",
    )
}

/// Waits for something that another process is about to do.
fn eventually(mut happened: impl FnMut() -> bool) -> bool {
    (0..6000).any(|_| {
        happened() || {
            std::thread::sleep(Duration::from_millis(10));
            false
        }
    })
}

/// Whether the process named in the file has ended. One that nobody has reaped yet has.
fn has_ended(pid_file: &Path) -> bool {
    let pid = std::fs::read_to_string(pid_file).unwrap();
    let state = std::process::Command::new("ps")
        .args(["-o", "stat=", "-p", pid.trim()])
        .output()
        .unwrap()
        .stdout;
    matches!(state.trim_ascii().first(), None | Some(b'Z'))
}

const FLAKY: &str =
    r#"if [ "$TRAJC_TRIAL" -lt 2 ]; then echo '["refund"]'; else echo '["lookup", "refund"]'; fi"#;

#[test]
fn it_reports_as_check_does_on_what_it_saved() {
    let folder = folder(&[("runs.jsonl", &[b'x'; 9000])]);
    let flags = ["--format=json", "--threshold=0.9"];
    let ran = run(
        folder.path(),
        &[&flags[..], &["-n", "20", "--jobs", "4", "--save", "runs.jsonl"]].concat(),
        FLAKY,
    );
    let checked = trajc_in(
        folder.path(),
        &[&["check", "-e", "lookup < refund", "runs.jsonl"], &flags[..]].concat(),
        "",
    );
    assert_eq!((ran.status, &ran.json()["rules"][0]["passed"]), (0, &json!(18)));
    assert_eq!(ran.stdout, checked.stdout);
    assert_eq!(run(folder.path(), &["-n", "19", "--threshold=0.9"], FLAKY).status, 1);
}

#[test]
fn crashes_and_unreadable_output_are_failed_runs() {
    let script = r#"case $TRAJC_TRIAL in
        0) echo '["lookup"]'; echo 'KeyError: id' >&2; exit 7;;
        1) echo 'Hello'; echo '::error no trace' >&2;;
        2) ;;
        *) echo '["lookup"]';;
    esac"#;
    let folder = folder(&[]);
    insta::assert_snapshot!(run(folder.path(), &["-n", "4", "--save", "runs.jsonl"], script));
    let checked =
        trajc_in(folder.path(), &["check", "-e", "never x", "runs.jsonl", "--format=json"], "")
            .json();
    assert_eq!([&checked["crashed"], &checked["rules"][0]["failed"]], [3, 3]);
}

#[test]
fn a_run_that_cannot_be_saved_is_a_failed_run() {
    // The second is within the limit on nesting until a run is put around it.
    let deep = format!(r#"{{"tool":"a","args":{}{}}}"#, "[".repeat(127), "]".repeat(127));
    for trace in [r#"["", "lookup"]"#, &deep] {
        let script = format!(r#"[ $TRAJC_TRIAL = 0 ] && echo '{trace}' || echo '["lookup"]'"#);
        for trials in [1, 2] {
            let flags = ["--format=json", "-n", &trials.to_string()];
            let output = run(folder(&[]).path(), &flags, &script);
            assert_eq!(output.status, 1, "{output}");
            assert_eq!([&output.json()["runs"], &output.json()["crashed"]], [trials, 1]);
            assert!(output.stderr.contains("does not fit the native format"), "{output}");
        }
    }
}

#[test]
fn a_time_out_ends_the_agent_and_its_children() {
    let folder = folder(&[]);
    let output = run(
        folder.path(),
        &["-n", "1", "--timeout", "1s"],
        "trap '' TERM; echo stuck >&2; sleep 600 & echo $! >pid; wait",
    );
    assert!(
        output.status == 1
            && output.stderr.contains("timed out")
            && output.stderr.contains("stuck"),
        "{output}"
    );
    assert!(eventually(|| has_ended(&folder.path().join("pid"))));
}

#[test]
fn a_process_left_behind_does_not_hold_up_the_trial() {
    assert_eq!(run(folder(&[]).path(), &["-n", "1"], "sleep 600 & echo '[\"lookup\"]'").status, 0);
}

#[test]
fn ctrl_c_ends_the_children_and_keeps_what_was_saved() {
    let folder = folder(&[]);
    let script = r#"if [ "$TRAJC_TRIAL" = 2 ]; then sleep 600 & echo $! >new; mv new pid; wait; fi; echo '["a"]'"#;
    let mut trajc = command(folder.path());
    trajc
        .args(["run", "-e", "never b", "--save", "runs.jsonl", "--", "sh", "-c", script])
        .stderr(std::process::Stdio::null());
    let mut trajc = trajc.spawn().unwrap();
    assert!(eventually(|| folder.path().join("pid").exists()));
    std::process::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", trajc.id())])
        .status()
        .unwrap();
    assert_eq!(trajc.wait().unwrap().code(), Some(130));
    assert!(eventually(|| has_ended(&folder.path().join("pid"))));
    assert_eq!(
        json_lines(&std::fs::read_to_string(folder.path().join("runs.jsonl")).unwrap()).len(),
        2
    );
}

#[test]
fn a_command_that_cannot_start_is_refused_and_earlier_runs_stay() {
    let folder = folder(&[("runs.jsonl", b"earlier")]);
    trajc_in(
        folder.path(),
        &["run", "-e", "never a", "--save", "runs.jsonl", "--", "./missing"],
        "",
    )
    .assert_refused(&["./missing"]);
    assert_eq!(std::fs::read(folder.path().join("runs.jsonl")).unwrap(), b"earlier");
}
