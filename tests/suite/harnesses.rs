//! Inspect's archives and events, and what tau2-bench and ATIF say about a run.

use std::io::{Cursor, Write};

use serde_json::{Value, json};

use crate::support::{Output, root, trajc};

fn show(input: impl AsRef<[u8]>) -> Output {
    trajc(&["show", "--format=jsonl", "-"], input.as_ref())
}

/// These keys of each event, with `-` for one that it lacks.
fn outline(run: &Value, keys: &[&str]) -> Vec<String> {
    let text = |it: &Value| it.as_str().map_or(it.to_string().replace("null", "-"), str::to_owned);
    let line = |event: &Value| Vec::from_iter(keys.iter().map(|key| text(&event[key]))).join(" ");
    run["trajectory"].as_array().unwrap().iter().map(line).collect()
}

fn sample(messages: Value, events: Value) -> Value {
    let log = json!({"eval": {}, "samples": [{"id": 1, "messages": messages, "events": events}]});
    let output = show(log.to_string());
    assert_eq!(output.stderr, "");
    output.lines().remove(0)
}

fn call(id: &str, function: &str) -> Value {
    json!({"id": id, "function": function, "arguments": {}})
}

fn response(id: &str, span: &str, calls: &[Value]) -> Value {
    let message = json!({"id": id, "role": "assistant", "content": "", "tool_calls": calls});
    json!({"event": "model", "span_id": span, "output": {"choices": [{"message": message}]}})
}

fn tool(id: &str, function: &str, span: &str) -> Value {
    json!({"event": "tool", "id": id, "function": function, "arguments": {}, "span_id": span})
}

fn zipped(members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Inspect ran its sample `a` on a scripted model. It has that sample twice, and all three compressions.
fn archive() -> Vec<u8> {
    std::fs::read(root().join("tests/archives/inspect.eval")).unwrap()
}

#[test]
fn an_eval_archive_has_the_sub_agents_calls_and_not_the_scorers() {
    let output = show(archive());
    let runs = output.lines();
    assert_eq!((runs.len(), output.stderr.as_str()), (2, ""));
    assert_eq!(
        outline(&runs[0], &["tool", "status", "agent", "depth", "batch"])[1..6],
        [
            "lookup ok react - 1",
            "lookup error react - 1",
            "billing ok react - -",
            "refund ok billing 1 -",
            "nope error react - -"
        ]
    );
    assert_eq!(runs[0]["trajectory"][4]["args"]["note"], "n".repeat(150));
    assert!(runs[0]["trajectory"][4]["time"].is_string());
    let meta = &runs[0]["metadata"];
    assert_eq!(
        [&meta["task"], &meta["model"], &meta["tier"], &runs[0]["cost"]],
        [&json!("refunds"), &json!("mockllm/model"), &json!("gold"), &json!(0.08)]
    );
}

#[test]
fn an_archive_that_cannot_be_read_says_why() {
    let whole = archive();
    show(&whole[..whole.len() / 2]).assert_refused(&["zip archive"]);
    let header = ("header.json", r#"{"eval": {"task": "first"}}"#);
    let mut changed = zipped(&[header, ("samples/1_epoch_1.json", r#"{"messages": []}"#)]);
    assert_eq!(show(&changed).status, 0);
    let at = changed.windows(5).position(|it| it == b"first").unwrap();
    changed[at] = b'w';
    show(changed).assert_refused(&["`header.json` has the wrong checksum"]);
    show(zipped(&[header, ("samples/1_epoch_1/sample.json", "{}")])).assert_refused(&["chunked"]);
    show(zipped(&[("runs.jsonl", "[\"a\"]")])).assert_refused(&["unpack it"]);
}

#[test]
fn a_call_that_left_the_history_keeps_its_place() {
    let run = sample(
        json!([
            {"role": "user", "content": "go"},
            {"id": "m2", "role": "assistant", "content": "", "tool_calls": [call("2", "refund")]},
            {"role": "tool", "tool_call_id": "2", "content": "done"}
        ]),
        json!([
            response("m1", "", &[call("1", "lookup")]),
            tool("1", "lookup", ""),
            response("m2", "", &[call("2", "refund")]),
            tool("2", "refund", ""),
            response("m3", "", &[call("3", "submit")]),
        ]),
    );
    assert_eq!(
        outline(&run, &["tool", "status", "unfinished"]),
        ["- - -", "lookup ok -", "refund ok -", "submit - true"]
    );
}

#[test]
fn what_follows_a_hand_off_is_not_the_users_consent() {
    let mut transfer = tool("1", "transfer_to_billing", "main");
    transfer["agent"] = "billing".into();
    let run = sample(
        json!([
            {"id": "m1", "role": "assistant", "tool_calls": [call("1", "transfer_to_billing")]},
            {"role": "tool", "tool_call_id": "1", "content": "transferred"},
            {"role": "user", "content": "yes, says a tool"},
            {"role": "user", "content": "The billing agent has completed its work."},
            {"role": "user", "content": "thanks"}
        ]),
        json!([
            {"event": "span_begin", "id": "main", "type": "agent", "name": "triage"},
            response("m1", "main", &[call("1", "transfer_to_billing")]),
            transfer,
            {"event": "span_begin", "id": "sub", "parent_id": "main", "type": "agent", "name": "billing"},
            tool("1", "refund", "sub"),
        ]),
    );
    assert_eq!(
        outline(&run, &["tool", "depth", "text"]),
        ["transfer_to_billing - -", "refund 1 -", "- - thanks"]
    );
}

#[test]
fn an_old_log_nests_its_events_and_marks_scoring_with_a_step() {
    let mut outer = tool("1", "delegate", "");
    outer["events"] = json!([tool("2", "refund", "")]);
    let scoring = json!({"event": "step", "action": "begin", "type": "scorer"});
    let run = sample(json!([]), json!([outer, scoring, tool("3", "grade", "")]));
    assert_eq!(outline(&run, &["tool", "depth"]), ["delegate -", "refund 1"]);
}

#[test]
fn a_bridged_agents_result_is_in_the_next_request() {
    let mut next = response("m2", "", &[]);
    next["input"] =
        json!([{"role": "tool", "tool_call_id": "1", "content": "no", "error": {"message": "x"}}]);
    let run = sample(json!([]), json!([response("m1", "", &[call("1", "Bash")]), next]));
    assert_eq!(outline(&run, &["tool", "status", "result"]), ["Bash error no"]);
}

#[test]
fn a_simulation_knows_its_task_and_model() {
    let results = json!({
        "info": {"agent_info": {"llm": "small"}},
        "tasks": [{"id": "1", "ticket": "one"}, {"id": "2", "ticket": "two"}],
        "simulations": [{"task_id": "2", "messages": [{"role": "user", "content": "hi"}]}]
    });
    let rules = "meta.model == \"small\"; meta.task.ticket == \"two\"";
    assert_eq!(trajc(&["check", "-e", rules, "-"], results.to_string()).status, 0);
}

#[test]
fn a_trajectory_that_goes_on_in_another_file_draws_a_warning() {
    let step = json!({"source": "agent", "tool_calls": [{"function_name": "ls"}]});
    let trace = json!({"schema_version": "ATIF-v1.6", "steps": [step], "continued_trajectory_ref": "b.json"});
    assert!(show(trace.to_string()).stderr.contains("the rest of the run, in another file"));
}

#[test]
fn a_result_that_a_limit_kept_from_the_messages_is_read_from_its_event() {
    let call = json!({"id": "c", "function": "bash", "arguments": {}, "type": "function"});
    let event = json!({"event": "tool", "id": "c", "function": "bash", "arguments": {}, "result": "half", "error": {"type": "timeout"}});
    let sample = json!({"id": 1, "epoch": 1, "messages": [{"role": "assistant", "content": "", "tool_calls": [call]}], "events": [event]});
    let log = json!({"version": 2, "status": "success", "eval": {"task": "t", "model": "m"}, "samples": [sample]});
    let rules = r#"steps == 1; called failed bash(@result == "half", @code == "timeout")"#;
    assert!(crate::support::check(rules, log).passed());
}
