//! A call that our own guard denied is no step, and one that prints a denial is.

use serde_json::{Value, json};

use crate::coding_logs::{call, function, header, lines, outline, outline_of, output, result};
use crate::support::trajc;

const DENIAL: &str =
    "trajc denied this call, so it did not run.\nr: step 1 (refund) is not allowed";

fn claude(tool: &str, input: Value, text: &str, is_error: bool) -> Vec<Value> {
    let mut answer = result(2, "a", text);
    answer["message"]["content"][0]["is_error"] = is_error.into();
    vec![call(1, "a", tool, input), answer]
}

fn codex(tool: &str, text: &str) -> Vec<Value> {
    vec![header(0, "p", None), function(1, "c", tool, json!({})), output(2, "c", text)]
}

fn openai(tool: &str, args: Value, text: &str) -> Vec<Value> {
    let call = json!({"id": "a", "function": {"name": tool, "arguments": args.to_string()}});
    vec![json!({"messages": [{"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "a", "content": text}]})]
}

fn denied() -> Vec<Vec<Value>> {
    let envelope = json!({"content": [{"type": "text", "text": DENIAL}], "isError": true});
    let blocked = format!("Command blocked by PreToolUse hook: {DENIAL}");
    vec![
        claude("refund", json!({}), &format!("PreToolUse:refund hook error: {DENIAL}"), true),
        claude(
            "refund",
            json!({}),
            "trajc denied this call because its guard cannot run. Tell the user:",
            true,
        ),
        codex("refund", &format!("{blocked}. Command: x")),
        codex("refund", &format!("Script failed\nOutput:\n\nScript error:\n{blocked}")),
        openai("refund", json!({}), DENIAL),
        openai("refund", json!({}), &envelope.to_string()),
        vec![json!({"trajectory": [{"tool": "refund", "error": DENIAL}]})],
        vec![
            json!({"trajc_journal": 1, "session": "s", "event": "denied", "id": "a", "tool": "refund"}),
        ],
    ]
}

#[test]
fn a_denied_call_is_counted_and_is_no_step() {
    for input in denied() {
        let report =
            trajc(&["check", "-e", "never refund", "--format", "json", "-"], lines(&input));
        assert_eq!((report.status, &report.json()["denied"]), (0, &json!(1)), "{input:?}");
    }
}

#[test]
fn attempts_are_failed_steps() {
    for input in denied() {
        assert_eq!(outline_of(&["--attempts", "-"], &lines(&input)), ["refund:error"], "{input:?}");
    }
}

#[test]
fn every_report_counts_them() {
    let check = |format| vec!["check", "-e", "never refund", "--format", format, "-"];
    for arguments in [check("text"), check("markdown"), check("html"), vec!["show", "-"]] {
        let report = trajc(&arguments, lines(&denied()[0]));
        assert!(report.stdout.contains("1 call that a trajc guard did not let run"), "{report}");
    }
}

#[test]
fn a_call_that_prints_a_denial_is_a_step() {
    let cat = || json!({"command": "cat log"});
    let item = json!({"type": "command_execution", "command": "cat log; exit 2",
        "aggregated_output": DENIAL, "exit_code": 2, "status": "failed"});
    for input in [
        claude("Bash", cat(), DENIAL, false),
        claude("Bash", cat(), &format!("Exit code 1\n{DENIAL}"), true),
        claude("Bash", json!({"command": format!("echo '{DENIAL}'; false")}), DENIAL, true),
        codex("exec_command", &format!("Process exited with code 1\nOutput:\n{DENIAL}")),
        vec![json!({"type": "item.completed", "item": item})],
        openai("bash", cat(), DENIAL),
        openai("read_file", json!({"path": "log"}), DENIAL),
        openai("refund", json!({}), &format!("log:3: {DENIAL}")),
    ] {
        assert_ne!(outline(&input), [""], "{input:?}");
    }
}

#[test]
fn a_batch_shrinks_by_its_denied_calls() {
    let run = json!({"trajectory": [{"tool": "a", "batch": 1}, {"tool": "b", "batch": 1, "error": DENIAL}]});
    let status = |flags: &[&str]| {
        let arguments = [&["check", "-e", "never any(@batch_size > 1)", "-"], flags].concat();
        trajc(&arguments, run.to_string()).status
    };
    assert_eq!((status(&[]), status(&["--attempts"])), (0, 1));
}
