//! `trajc check`, through the binary.

use serde_json::json;

use crate::support::{command, root, trajc};

const REFUNDS: [&str; 3] = ["check", "examples/refund/refund.traj", "examples/refund/runs.jsonl"];

/// `passing` runs that look up, then others that refund blind, to make `runs`.
fn runs(passing: usize, runs: usize) -> String {
    (0..runs)
        .map(|run| if run < passing { "[\"lookup\", \"refund\"]\n" } else { "[\"refund\"]\n" })
        .collect()
}

#[test]
fn the_text_report() {
    insta::assert_snapshot!(trajc(&REFUNDS, ""));
}

#[test]
fn the_json_summary() {
    insta::assert_snapshot!(trajc(
        &["check", "-e", "lookup < refund; warn steps <= 1", "--format=json", "-"],
        runs(3, 4)
    ));
}

#[test]
fn a_json_line_for_each_run() {
    let trace = "\n{\"case_id\": 7, \"trial\": 1, \"trajectory\": [\"test\", \"edit\", \"commit\"]}\n[\"x\"]";
    let output =
        trajc(&["check", "-e", "test < commit since edit", "--format", "jsonl", "-"], trace);
    let failed = json!({"rule": "test < commit since edit", "passed": false, "triggered": true, "step": 3,
        "related": [1, 2], "key": null, "reason": "step 3 (commit) has no test since step 2 (edit)"});
    let first = json!({"version": 1, "file": "<stdin>", "line": 2, "case": "7", "trial": 1, "passed": false, "results": [failed]});
    assert_eq!((output.status, &output.lines()[0]), (1, &first));
    assert_eq!(
        (&output.lines()[1]["case"], &output.lines()[1]["passed"]),
        (&json!("<stdin>:3"), &json!(true))
    );
}

#[test]
fn thresholds_are_met_exactly() {
    let status = |rule: &str, threshold: &str, passing| {
        trajc(&["check", "-e", rule, "--threshold", threshold, "-"], runs(passing, 20)).status
    };
    assert_eq!(
        [status("lookup < refund", "0.9", 18), status("lookup < refund", "0.9", 17)],
        [0, 1]
    );
    assert_eq!(
        [
            status("lookup < refund in 55% of runs", "1", 11),
            status("lookup < refund in 55% of runs", "0", 10)
        ],
        [0, 1]
    );
    assert_eq!(status("warn lookup < refund", "1", 0), 0);
}

#[test]
fn what_cannot_be_checked_is_status_3() {
    let check = |trace: &str| trajc(&["check", "-e", "never a", "-"], trace);
    check("").assert_refused(&["<stdin>", "empty"]);
    check("[]").assert_refused(&["empty"]);
    check("[\"a\"]\n{\"trajectory\": [\"a\"\n[\"b\"]").assert_refused(&["<stdin>:2:", "cut off"]);
    check("[\"a\"]\n{\"trajectory\": [{\"args\": {}}]}")
        .assert_refused(&["<stdin>:2:17", "`args`"]);
    check("{\"trajectory\": [{\"tool\": \"a\", \"status\": \"meh\"}]}")
        .assert_refused(&[":1:", "meh"]);
    trajc(&["check", "-e", "never a", "missing.jsonl"], "").assert_refused(&["missing.jsonl"]);
    trajc(&["check", "-e", "nevr a", "-"], "").assert_refused(&["never"]);
    trajc(&["check", "-e", "never a"], "").assert_refused(&["no trace"]);
    trajc(&["check", "-e", "never a", "--threshold", "90", "-"], "").assert_refused(&["0 to 1"]);
    trajc(&["chekc"], "").assert_refused(&["check"]);
}

#[test]
fn rules_that_cannot_see_anything_draw_warnings() {
    let rules = "never Refund\nnever refund(amout > 100)\nok lookup < refund\nno errors\ncost < 1\n\
        never refund(note > 5)\nnever delete_customer(force)\nnever search";
    let trace = json!([{"tool": "lookup"}, {"tool": "web.search"}, {"tool": "refund", "args": {"amount": 5, "note": "$7"}}]);
    insta::assert_snapshot!(
        trajc(&["check", "-e", rules, "-e", "never lokup", "-"], trace.to_string()).stderr
    );
}

#[test]
fn a_misspelt_tool_draws_a_warning() {
    for (rule, tool) in [
        ("never Refund", "refund"),
        ("never refnd", "mcp__shop__refund"),
        ("never Get_*", "get_user"),
    ] {
        let output = trajc(&["check", "-e", rule, "-"], json!([tool]).to_string());
        assert!(output.stderr.contains("did you mean"), "{output}");
    }
}

#[test]
fn sound_rules_draw_none() {
    assert_eq!(trajc(&REFUNDS, "").stderr, "");
}

#[test]
fn runs_with_no_steps_draw_a_warning() {
    let output = trajc(
        &["check", "-e", "never a", "-"],
        r#"{"messages": [{"role": "user", "content": "?"}]}"#,
    );
    assert!(output.stderr.contains("no run has a step"), "{output}");
}

#[test]
fn colour_is_for_terminals() {
    let coloured = |variable: &str| {
        let output = command(root()).args(REFUNDS).env(variable, "1").output().unwrap();
        output.stdout.contains(&0x1b)
    };
    assert_eq!(["CLICOLOR_FORCE", "NO_COLOR", "UNRELATED"].map(coloured), [true, false, false]);
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_true_status() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        command(root()).args(REFUNDS).args(["--format", "jsonl"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b""[..]));
}
