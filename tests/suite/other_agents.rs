//! The odd shapes in the logs of Gemini CLI and the other coding agents and harnesses.

use serde_json::{Value, json};

use crate::support::{folder, read, trajc, trajc_in};

fn lines(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// Each step as `tool status`, with `@agent` and `@depth` if it is a sub-agent's.
fn steps(run: &Value) -> Vec<String> {
    let steps = run["trajectory"].as_array().unwrap().iter().filter(|it| it["tool"].is_string());
    let describe = |step: &Value| {
        let unset = if step["unfinished"] == true { "unfinished" } else { "unset" };
        let status = step["status"].as_str().filter(|&it| it != "unset").unwrap_or(unset);
        let agent = step.get("depth").map(|depth| format!(" {} {depth}", step["agent"]));
        format!("{} {status}{}", step["tool"], agent.unwrap_or_default()).replace('"', "")
    };
    steps.map(describe).collect()
}

#[test]
fn gemini_cli_finds_its_sub_agents_or_warns() {
    let header = |id, kind| json!({"sessionId": id, "projectHash": "p", "kind": kind});
    let reply = |second: u8, call: Value| {
        let time = format!("2026-03-01T10:00:0{second}Z");
        json!({"id": time, "timestamp": time, "type": "gemini", "content": "", "toolCalls": [call]})
    };
    let start = json!({"id": "a", "name": "invoke_agent", "args": {"agent_name": "tester"},
        "status": "success", "agentId": "kid"});
    let main = lines(&[
        header("s", "main"),
        reply(1, start),
        reply(3, json!({"id": "b", "name": "glob", "status": "executing"})),
    ]);
    let kid = lines(&[
        header("kid", "subagent"),
        json!({"id": "u", "timestamp": "2026-03-01T10:00:02Z", "type": "user", "content": "yes"}),
        reply(2, json!({"id": "a", "name": "replace", "status": "error"})),
    ]);
    let both = folder(&[("session-1.jsonl", main.as_bytes()), ("s/kid.jsonl", kid.as_bytes())]);
    for input in ["session-1.jsonl", "."] {
        let output = trajc_in(both.path(), &["show", "--format=jsonl", input], "");
        let expected = ["invoke_agent ok", "replace error tester 1", "glob unfinished"];
        assert_eq!(steps(&output.json()), expected);
        assert!(output.stderr.is_empty() && !output.stdout.contains("yes"), "{output}");
    }
    let alone = trajc_in(both.path(), &["show", "--format=jsonl", "-"], main);
    assert!(alone.stderr.contains("sub-agent that `invoke_agent` started"), "{alone}");
}

/// Each fixture's steps, and what the person said.
const RIGHT: &[(&str, &str, &str)] = &[
    (
        "copilot.jsonl",
        "bash error, view error, task ok, bash ok builder 1, read_bash ok builder 1, bash unfinished",
        TASK,
    ),
    (
        "vscode-chat.json",
        "run_in_terminal error, read_file unset, runSubagent unset, run_in_terminal ok builder 1",
        TASK,
    ),
    (
        "vscode-chat-log.jsonl",
        "run_in_terminal ok, create_file error, edit unset",
        "Test it. Rename it.",
    ),
    ("cursor.jsonl", "Shell unfinished, Read unfinished", TASK),
    (
        "cursor-stream.jsonl",
        "shell error, lookup ok, task ok, shell ok builder 1, shell unfinished",
        TASK,
    ),
    ("opencode.jsonl", "bash error, read error, task ok, bash ok builder 1, bash unfinished", TASK),
    ("opencode-stream.jsonl", "bash error", ""),
    (
        "openhands.json",
        "execute_bash error, str_replace_editor error, execute_bash error, \
         delegate_to_browsing_agent unset, browse ok BrowsingAgent 1, execute_bash unfinished",
        TASK,
    ),
    (
        "openhands-sdk.jsonl",
        "terminal error, lint error, task ok, terminal ok builder 1, finish ok",
        TASK,
    ),
    ("swe-agent.json", "bash unset, edit unset, make error", TASK),
    ("mini-swe-agent-1.json", "bash error, bash error", TASK),
    ("mini-swe-agent-2.json", "bash error, bash ok, bash ok", TASK),
];
const TASK: &str = "Fix the build.";

#[test]
fn coding_agents_have_the_right_steps_and_sh_sees_their_commands() {
    for &(file, expected, said) in RIGHT {
        let path = format!("tests/fixtures/{file}");
        let output = trajc(&["show", "--format=jsonl", &path], "");
        let run = output.json();
        assert_eq!((&*steps(&run).join(", "), &*output.stderr), (expected, ""), "{file}");
        let users = run["trajectory"].as_array().unwrap().iter().filter(|it| it["role"] == "user");
        assert_eq!(Vec::from_iter(users.map(|it| it["text"].as_str().unwrap())).join(" "), said);
        let status = |rule| trajc(&["check", "-e", rule, &path], "").status;
        assert_eq!(
            (status("never sh(\"make test\")"), status("never sh(\"rm\")")),
            (1, 0),
            "{file}"
        );
    }
}

#[test]
fn a_sub_agent_that_is_not_there_draws_a_warning() {
    let first = |file: &str, count| {
        let text = read(format!("tests/fixtures/{file}"));
        text.lines().take(count).map(|line| format!("{line}\n")).collect::<String>()
    };
    let task = json!({"role": "assistant", "message": {"content": [
        {"type": "tool_use", "name": "Task", "input": {"prompt": "Build it."}}]}});
    for text in [
        first("opencode.jsonl", 1),
        first("openhands-sdk.jsonl", 10),
        first("copilot.jsonl", 8),
        lines(&[task]),
    ] {
        let output = trajc(&["show", "--format=jsonl", "-"], text);
        assert!(output.stderr.contains("the log of a sub-agent"), "{output}");
    }
}

#[test]
fn the_files_of_an_openhands_conversation_are_one_run() {
    let text = read("tests/fixtures/openhands-sdk.jsonl");
    let name = |number: usize| match number.checked_sub(10) {
        None => format!("c/events/event-{number:05}-ab.json"),
        Some(number) => format!("c/subagents/k/events/event-{number:05}-cd.json"),
    };
    let names = Vec::from_iter((0..text.lines().count()).map(name));
    let files = names.iter().map(String::as_str).zip(text.lines().map(str::as_bytes));
    let saved = folder(&Vec::from_iter(files.chain([("c/base_state.json", &b"{}"[..])])));
    let whole = trajc(&["show", "--format=jsonl", "-"], &text).json();
    for input in [".", "c/events", &names[0]] {
        let output = trajc_in(saved.path(), &["show", "--format=jsonl", input], "");
        assert_eq!((output.json(), &*output.stderr), (whole.clone(), ""), "{input}");
    }
}

#[test]
fn copilot_counts_neither_echoes_of_a_call_nor_a_persons_command() {
    let event = |kind: &str, data: Value| json!({"type": kind, "data": data});
    let call = json!({"toolCallId": "a", "toolName": "bash", "arguments": {"command": "make"}});
    let own = json!({"toolCallId": "b", "toolName": "local_shell", "arguments": {"command": "ls"}});
    let running = json!({"content": "<command started in background with shellId: 4>"});
    let text = lines(&[
        event("session.start", json!({"sessionId": "s"})),
        event("tool.user_requested", own.clone()),
        event("tool.execution_start", own),
        event("hook.start", json!({"input": {"toolName": "bash", "toolArgs": {}}})),
        event("tool.execution_start", call.clone()),
        event("permission.requested", json!({"permissionRequest": call})),
        event(
            "tool.execution_complete",
            json!({"toolCallId": "a", "success": true, "result": running}),
        ),
        event("system.notification", json!({"kind": {"shellId": "4", "exitCode": 1}})),
    ]);
    let output = trajc(&["show", "--format=jsonl", "-"], text);
    assert_eq!((&*steps(&output.json()).join(", "), &*output.stderr), ("bash error", ""));
}

#[test]
fn cursors_sdk_has_each_call_once() {
    let call = |status: &str, result: Value| {
        json!({"type": "tool_call", "agent_id": "s", "run_id": "r", "call_id": "a", "name": "shell",
            "status": status, "args": {"command": "make"}, "result": result})
    };
    let ended = json!({"status": "success", "value": {"exitCode": 2, "stdout": ""}});
    let text = lines(&[call("running", Value::Null), call("completed", ended)]);
    assert_eq!(steps(&trajc(&["show", "--format=jsonl", "-"], text).json()), ["shell error"]);
}

#[test]
fn a_failed_command_is_seen_however_its_code_and_its_type_are_spelt() {
    for (kind, code) in [("tool", json!(2.0)), ("Tool", json!("2"))] {
        let state = json!({"status": "completed", "input": {}, "metadata": {"exit": code}});
        let part = json!({"type": kind, "callID": "a", "tool": "bash", "state": state});
        let line = json!({"type": "tool_use", "sessionID": "s", "part": part});
        assert!(crate::support::check("called failed bash(@code == 2)", line).passed(), "{kind}");
    }
}
