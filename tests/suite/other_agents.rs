//! The odd shapes in the logs of Gemini CLI and the other coding agents and harnesses.

use serde_json::{Value, json};

use crate::support::{folder, trajc_in};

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
