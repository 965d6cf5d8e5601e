//! Calls that no reader takes are warned of or refused, and nothing else is.

use serde_json::{Value, json};

use crate::formats::fixtures;
use crate::support::{folder, read, trajc, trajc_in};

/// Calls as tools that trajc has never met might write them.
fn calls() -> [Value; 7] {
    [
        json!({"type": "tool_invocation", "name": "planted", "payload": {"id": 1}}),
        json!([{"name": "planted", "arguments": {"id": 1}}]),
        json!({"name": "planted", "arguments": {"id": 1}}),
        json!({"toolName": "planted", "input": {"id": 1}}),
        json!({"pending": {"toolCall": {"name": "planted"}}}),
        json!([[{"function": {"name": "planted", "arguments": "{}"}}]]),
        json!(json!({"kind": "function_call", "name": "planted", "args": {}}).to_string()),
    ]
}

fn records(trace: &str) -> Vec<Value> {
    serde_json::Deserializer::from_str(&read(trace)).into_iter().map(Result::unwrap).collect()
}

/// Pointers to the objects in `value`.
fn objects(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                let key = key.replace('~', "~0").replace('/', "~1");
                objects(member, format!("{path}/{key}"), found);
            }
            found.push(path);
        }
        Value::Array(items) => {
            let items = items.iter().enumerate();
            items.for_each(|(index, item)| objects(item, format!("{path}/{index}"), found));
        }
        _ => {}
    }
}

/// Keys under which a value is a tool's own data, a definition or an expected call.
const NOT_THE_AGENTS: &[&str] = &[
    "args",
    "arguments",
    "input",
    "result",
    "output",
    "request",
    "response",
    "content",
    "json",
    "action",
    "tools",
    "toolConfig",
    "tasks",
    "info",
    "reward_info",
    "state",
    "attributes",
    "resource",
    "toolUseResult",
    "tool_use_result",
    "tool_definitions",
    "error",
    "status",
    "value",
    "state_delta",
    "scores",
    "eval",
    "raw_data",
    "usage_metadata",
    "toolSpecificData",
    "extras",
    "observation",
    "parameters",
];

/// More such keys, in one format.
fn own_data(format: &str) -> &'static [&'static str] {
    match format {
        "langsmith" => &["inputs", "outputs", "extra"],
        "braintrust" => &["metadata"],
        "jaeger" => &["tags", "references"],
        _ => &[],
    }
}

fn with(records: &[Value], pointer: &str, key: &str, value: &Value) -> String {
    let mut records = json!(records);
    records.pointer_mut(pointer).unwrap()[key] = value.clone();
    records.as_array().unwrap().iter().map(|record| format!("{record}\n")).collect()
}

#[test]
fn a_call_planted_anywhere_is_noticed() {
    let (mut random, mut tried, mut missed) = (fastrand::Rng::with_seed(13), 0, Vec::new());
    for (format, _, trace) in fixtures() {
        let (records, mut places) = (records(&trace), Vec::new());
        objects(&json!(records), String::new(), &mut places);
        places.retain(|place| !place.split('/').any(|key| NOT_THE_AGENTS.contains(&key)));
        places.retain(|place| !place.split('/').any(|key| own_data(format).contains(&key)));
        // SWE-agent's history, and OpenHands' responses, are copies of what they ran.
        places.retain(|place| !place.contains("/history/") && !place.contains("/model_response/"));
        // Codex's items are a call's arguments, and tau2-bench's simulated user has calls too.
        let whole = json!(records);
        let is_users = |it: &Value| it["requestor"] == "user";
        places.retain(|place| {
            !place.ends_with("/item")
                && !place.ends_with("/payload")
                && !is_users(whole.pointer(place).unwrap())
        });
        for place in random.choose_multiple(places, 40) {
            let call = random.choice(calls()).unwrap();
            let text = with(&records, &place, "novel", &call);
            let is_noticed = trajc::read_runs(text.as_bytes()).any(|run| {
                run.map_or(true, |run| {
                    run.unread().iter().any(|it| it.to_string().contains("planted"))
                })
            });
            tried += 1;
            missed.extend((!is_noticed).then(|| format!("{trace} {place} {call}")));
        }
    }
    assert!(tried > 200 && missed.is_empty(), "{tried}\n{}", missed.join("\n"));
}

#[test]
fn ordinary_metadata_draws_nothing() {
    let ordinary = json!({
        "model": {"name": "small", "parameters": {"temperature": 0}},
        "scorers": [{"name": "exact", "args": {"fold_case": true}}],
        "tools": [{"type": "function", "function": {"name": "refund", "parameters": {}}}],
        "expected_calls": [{"name": "refund", "arguments": {"id": 1}}],
        "usage": {"tool_calls": 3}, "tool_choice": {"type": "tool", "name": "refund"},
        "author": {"name": "desk", "role": "support"}, "notes": "[1, 2] and {more}",
    });
    for (.., trace) in fixtures() {
        let (records, mut places) = (records(&trace), Vec::new());
        objects(&json!(records), String::new(), &mut places);
        let text =
            with(&records, places.iter().min_by_key(|it| it.len()).unwrap(), "more", &ordinary);
        for run in trajc::read_runs(text.as_bytes()) {
            let unread = Vec::from_iter(run.unwrap().unread().iter().map(ToString::to_string));
            assert_eq!(unread, [""; 0], "{trace}");
        }
    }
}

fn strict(rule: &str, input: impl ToString) -> crate::support::Output {
    trajc(&["check", "--strict", "-e", rule, "-"], input.to_string())
}

#[test]
fn arguments_and_results_may_look_like_calls() {
    let call = json!({"type": "tool_use", "name": "refund", "input": {}});
    let run = json!({"trajectory": [{"tool": "plan", "args": {"next": call}, "result": [call]}]});
    assert_eq!(strict("never refund", run).status, 0);
}

#[test]
fn a_leftover_is_named_with_its_line() {
    let good = json!({"trajectory": ["lookup"]});
    let nested = json!({"trajectory": [{"tool": "ask", "children": [{"tool": "refund"}]}]});
    strict("never refund", format!("{good}\n{nested}\n"))
        .assert_refused(&["<stdin>:2", "a call of `refund` in `trajectory.children`"]);
}

#[test]
fn a_run_with_leftovers_and_no_steps_is_refused() {
    let run = json!({"messages": [{"role": "assistant", "content": "<tool_call>{\"name\": \"refund\"}</tool_call>"}]});
    let output = trajc(&["check", "-e", "never refund", "-"], run.to_string());
    output.assert_refused(&["<stdin>:1", "<tool_call>", "no step"]);
    assert!(!output.stderr.contains("--skip-bad"), "{output}");
}

#[test]
fn a_converted_run_keeps_its_leftovers() {
    let run = json!({"trajectory": [{"tool": "ask", "children": [{"tool": "refund"}]}]});
    let native = trajc(&["show", "--format=jsonl", "-"], run.to_string()).stdout;
    strict("never refund", native).assert_refused(&["a call of `refund`"]);
}

#[test]
fn steps_on_lines_split_by_every_key_that_can_name_a_case() {
    for key in ["case_id", "task_id", "id", "run_id", "trace_id", "session_id", "threadId"] {
        let lines = [("a", "track"), ("a", "lookup"), ("b", "refund")]
            .map(|(id, tool)| format!("{}\n", json!({key: id, "tool": tool})));
        assert_eq!(strict("lookup < refund", lines.concat()).status, 1, "{key}");
    }
    let own_ids = "{\"id\": 1, \"tool\": \"lookup\"}\n{\"id\": 2, \"tool\": \"refund\"}\n";
    assert_eq!(strict("lookup < refund", own_ids).status, 0);
}

#[test]
fn in_a_folder_broken_json_is_an_error_and_other_json_a_warning() {
    let run: (&str, &[u8]) = ("run.jsonl", br#"{"trajectory": ["lookup"]}"#);
    let statuses = |name, bytes: &[u8]| {
        let folder = folder(&[run, (name, bytes)]);
        [&[][..], &["--strict"]].map(|flags| {
            trajc_in(folder.path(), &[&["check", "-e", "called lookup", "."], flags].concat(), "")
                .status
        })
    };
    assert_eq!(statuses("crash.jsonl", b"Traceback (most recent call last):"), [3, 3]);
    assert_eq!(statuses("error.json", br#"{"error": "rate limit"}"#), [0, 3]);
    assert_eq!(statuses("README.md", b"# Runs"), [0, 0]);
}

#[test]
fn a_call_in_text_counts_unless_the_next_step_is_that_call() {
    let status = |tool: &str| {
        let text = "<tool_call>{\"name\": \"refund\"}</tool_call>";
        strict("steps == 1", json!([{"role": "assistant", "text": text}, {"tool": tool}])).status
    };
    assert_eq!([status("refund"), status("lookup")], [0, 3]);
}

#[test]
fn a_tag_that_is_named_for_its_tool_is_a_call() {
    for text in [
        "Next:\n<execute_command>\n<command>make</command>\n</execute_command>",
        "<write_to_file><path>.env</path><content>A=1</content></write_to_file>",
        "<|channel|>commentary to=functions.refund<|message|>{}",
    ] {
        let run = json!({"messages": [{"role": "assistant", "content": text}]});
        trajc(&["check", "-e", "never refund", "-"], run.to_string()).assert_refused(&["no step"]);
    }
}

#[test]
fn skipping_is_advised_only_where_it_would_leave_a_run() {
    let foreign = json!({"messages": [{"source": "user", "content": "Hi", "type": "Text"}]});
    let is_advised = |input: String| strict("never refund", input).stderr.contains("--skip-bad");
    assert!(!is_advised(format!("{foreign}\n{foreign}\n")));
    assert!(is_advised(format!("{foreign}\n{}\n", json!({"trajectory": ["lookup"]}))));
}

#[test]
fn an_observation_beside_a_messages_calls_is_not_lost_in_silence() {
    let message = json!({"role": "assistant", "toolCalls": [{"name": "ls", "args": {}}], "observation": "a.txt"});
    let output =
        trajc(&["check", "--strict", "-e", "called ls", "-"], json!([message]).to_string());
    output.assert_refused(&["a result in `observation` was not read"]);
}
