//! What agent frameworks save. Their fixtures tell the same story, each in its own format.

use serde_json::{Value, json};

use crate::support::{Output, read, trajc};

const STORY: &str = r#"
    called lookup(id == "A-1", @result == "paid", @batch_size == 2); count(lookup) == 2
    count(failed refund(id == "A-1")) == 1; count(refund) == 1
    user < lookup; count(user) == 1; output == "Neither."; tokens == 30
"#;

fn show(text: impl ToString) -> Output {
    trajc(&["show", "--format=jsonl", "-"], text.to_string())
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn fixture(name: &str) -> Value {
    serde_json::from_str(&read(format!("tests/fixtures/{name}"))).unwrap()
}

#[test]
fn each_fixture_has_the_right_values() {
    let common = r#"called failed lookup(id == "B-2"); meta.model == "small""#;
    for (file, rules) in [
        ("pydantic-ai.json", [common, r#"cost == 0.75; called refund(@message == "Not today.")"#]),
        ("vercel-result.json", [common, "called ok lookup(@duration == 0.25)"]),
        ("mastra.json", [common, r#"called refund(@agent == "billing", @depth == 1)"#]),
        ("langgraph.jsonl", [common, "called refund(@depth == 1); called ask(@depth == 0)"]),
        (
            "openai-agents-run.json",
            ["unset is ok; count(failed lookup) == 1", r#"called refund(@agent == "billing")"#],
        ),
        ("smolagents.json", [r#"called lookup(@result == "unknown")"#, "duration == 3.5"]),
    ] {
        let (spec, trace) = (rules.join("\n") + STORY, format!("tests/fixtures/{file}"));
        let output = trajc(&["check", "--strict", "-e", &spec, &trace], "");
        assert_eq!(output.status, 0, "{file}: {output}");
    }
}

#[test]
fn steps_on_lines_are_cut_into_runs() {
    for file in ["vercel-result.json", "mastra.json", "smolagents.json"] {
        let steps = fixture(file)["steps"].clone();
        let run = show(&steps).json();
        assert_eq!(show(lines(steps.as_array().unwrap()).repeat(2)).lines(), [run.clone(), run]);
    }
}

#[test]
fn states_that_look_like_updates_stay_apart() {
    let state = |id: &str| {
        let reply = json!({"type": "ai", "content": "", "tool_calls": [{"id": id, "name": id}]});
        json!({"final": {"messages": [{"type": "human", "id": id, "content": "Go."}, reply]}})
    };
    let runs = show(lines(&[state("a"), state("b")])).lines();
    assert_eq!(Vec::from_iter(runs.iter().map(|run| &run["trajectory"][1]["tool"])), ["a", "b"]);
}

#[test]
fn vercel_steps_may_be_cut_down_to_their_lists() {
    let call = json!({"toolCallId": "1", "toolName": "pay", "input": {}, "output": 7});
    let run = show(json!({"steps": [{"toolCalls": [call], "toolResults": [call]}]})).json();
    assert_eq!(
        run["trajectory"],
        json!([{"tool": "pay", "args": {}, "result": 7, "status": "ok"}])
    );
}

#[test]
fn calls_that_a_framework_does_not_record_are_reported() {
    let action = |name: &str, arguments: &str, observations: &str| {
        let calls = json!([{"id": "1", "function": {"name": name, "arguments": arguments}}]);
        json!([{"tool_calls": calls, "observations": observations, "action_output": null}])
    };
    let code = "def f(x): return len(x)\n# skip(1)\nprint(f('g(1)'), f\"{refund(2)}\", a.b())";
    let output = json!({"type": "json", "value": {"text": "No.", "subAgentThreadId": "t"}});
    let result =
        json!({"type": "tool-result", "toolCallId": "1", "toolName": "agent-a", "output": output});
    let call = json!({"type": "tool-call", "toolCallId": "1", "toolName": "agent-a", "input": {}});
    let mut resumed = fixture("vercel-result.json");
    let paid = json!({"type": "tool-result", "toolCallId": "0", "toolName": "pay", "output": 1});
    resumed["steps"][0]["response"]["messages"] = json!([{"role": "tool", "content": [paid]}]);
    let edited = json!([
        {"type": "ai", "content": "", "tool_calls": [{"id": "1", "name": "pay", "args": {"sum": 1}}]},
        {"type": "tool", "tool_call_id": "1", "content": "Note. Executed instead: pay with arguments {\"sum\": 9}.\n"},
    ]);
    for (run, what) in [
        (action("python_interpreter", code, ""), "a call of `refund` in code"),
        (
            action("a", "", "Here is the final answer from your managed agent 'a':\nNo."),
            "what the sub-agent `a` did",
        ),
        (
            json!([{"role": "assistant", "content": [call]}, {"role": "tool", "content": [result]}]),
            "what the sub-agent `a` did",
        ),
        (resumed, "the input of `pay`, which is in an earlier result,"),
        (edited, "a reviewer's edit of a call of `pay`"),
    ] {
        assert_eq!(show(run).json()["trajc_unread"], json!([what]));
    }
}

#[test]
fn a_response_gives_its_time_and_model() {
    let (seconds, time) = (1_772_355_600, "2026-03-01T09:00:00Z");
    let call = json!({"id": "1", "function": {"name": "pay", "arguments": "{}"}});
    let item = json!({"type": "function_call", "call_id": "1", "name": "pay", "arguments": "{}"});
    let content = json!({"role": "model", "parts": [{"functionCall": {"name": "pay"}}]});
    let message = json!({"role": "assistant", "tool_calls": [call]});
    let origin = json!({"model": "small", "created_at": time});
    for response in [
        json!({"model": "small", "created": seconds, "choices": [{"message": message}]}),
        json!({"model": "small", "created_at": seconds, "output": [item]}),
        json!({"modelVersion": "small", "createTime": time, "candidates": [{"content": content}]}),
        json!([{"author": "a", "modelVersion": "small", "timestamp": seconds, "content": content}]),
        json!([{"type": "ai", "content": "", "tool_calls": [call], "response_metadata": origin}]),
    ] {
        let run = show(&response).json();
        assert_eq!(run["trajectory"][0]["time"], time, "{response}");
        assert_eq!(run["metadata"]["model"], "small", "{response}");
    }
}

#[test]
fn a_request_gives_its_model() {
    let messages = json!([{"role": "user", "content": [{"text": "Hi"}]}]);
    for key in ["model", "modelId"] {
        let run = show(json!({"request": {key: "small", "messages": messages}})).json();
        assert_eq!(run["metadata"]["model"], "small");
    }
}
