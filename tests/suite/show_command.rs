//! `trajc show`, through the binary.

use crate::support::{assert_round_trip, trajc};

const RUNS: &str = "examples/support/runs.jsonl";

#[test]
fn the_overview() {
    insta::assert_snapshot!(trajc(&["show", RUNS], ""));
}

#[test]
fn one_case() {
    insta::assert_snapshot!(trajc(
        &["show", "examples/refund/runs.jsonl", "--case", "refund_11"],
        ""
    ));
    trajc(&["show", "examples/refund/runs.jsonl", "--case", "11"], "")
        .assert_refused(&["`11`", "refund_01"]);
}

#[test]
fn the_examples_survive_the_native_format() {
    [RUNS, "examples/coding/runs.jsonl", "examples/refund/runs.jsonl"]
        .into_iter()
        .for_each(assert_round_trip);
}

#[test]
fn a_trace_cannot_act_on_the_terminal() {
    let trace = r#"{"case_id": "\u001b[2J", "output": "\u009b", "trajectory": [{"tool": "\u001b]0;x\u0007\n::error", "args": {"\u001b[1m": "\u202e"}}]}"#;
    for arguments in
        [&["show", "-"][..], &["show", "-", "--case", "\x1b[2J"], &["show", "-", "--format=jsonl"]]
    {
        let output = trajc(arguments, trace).stdout;
        assert!(
            output.contains("[1m")
                && !output.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}'])
                && !output.contains("\n::"),
            "{output:?}"
        );
    }
}
