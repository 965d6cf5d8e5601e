//! The exports of trace stores. Every fixture records the same run.

use serde_json::{Value, json};

use crate::support::{Output, json_lines, read, root, trajc};

const PROTOBUF: &str = "tests/protobuf/spans.binpb";

fn show(input: impl AsRef<[u8]>) -> Output {
    trajc(&["show", "--format=jsonl", "-"], input)
}

fn lines<'v>(records: impl IntoIterator<Item = &'v Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

/// The one run in the input, which has to be read with no warning.
#[track_caller]
fn run_in(input: impl AsRef<[u8]>) -> Value {
    let output = show(input);
    assert!(output.status == 0 && output.stderr.is_empty(), "{output}");
    let [run] = output.lines().try_into().unwrap();
    run
}

/// These fields of each event that has the first of them.
fn fields(run: &Value, keys: &[&str]) -> Value {
    let events = run["trajectory"].as_array().unwrap().iter();
    let events = events.filter(|event| event.get(keys[0]).is_some());
    events.map(|event| Value::from_iter(keys.iter().map(|key| event[key].clone()))).collect()
}

fn fixture(name: &str) -> String {
    read(format!("tests/fixtures/{name}"))
}

fn document(name: &str) -> Value {
    serde_json::from_str(&fixture(name)).unwrap()
}

#[test]
fn each_gives_the_right_values() {
    const RULES: &str = r#"
        steps == 5; count(ok any) == 4; tokens == 20; duration == 12s; meta.model == "small"
        count(ok lookup(id == "A", @result == "paid", @batch_size == 2, @duration == 2s)) == 1
        count(ok lookup(id == "B", @result == "open", @batch_size == 2, @depth == 0)) == 1
        count(research(topic == "policy", @depth == 0, @batch_size == 1)) == 1
        count(search(q == "policy", @depth == 1)) == 1
        count(failed refund(amount == 900, @message == "too much")) == 1
        count(user) == 1; user(@text == "Refund A.") < lookup
        count(assistant) == 1; refund < assistant; output == "It failed."
    "#;
    const COST: &str = "cost == 0.5";
    const AGENT: &str = r#"count(search(@agent == "researcher")) == 1"#;
    for (trace, more) in [
        ("tests/fixtures/langfuse.json", &[COST, AGENT][..]),
        ("tests/fixtures/langsmith.jsonl", &[COST]),
        ("tests/fixtures/mlflow.json", &[COST, AGENT]),
        ("tests/fixtures/braintrust.json", &[COST]),
        ("tests/fixtures/jaeger.json", &[COST, AGENT]),
        ("tests/fixtures/openai-tracing.jsonl", &[AGENT]),
        (PROTOBUF, &[COST, AGENT]),
    ] {
        let rules = format!("{RULES}{}", more.join("\n"));
        let output = trajc(&["check", "--strict", "-e", &rules, trace], "");
        assert_eq!(output.status, 0, "{trace}: {output}");
        let run = run_in(std::fs::read(root().join(trace)).unwrap());
        let times = fields(&run, &["tool", "time"]);
        assert_eq!(times[4], json!(["refund", "2026-01-01T00:00:09Z"]), "{trace}");
    }
}

#[test]
fn langfuse_is_the_same_from_its_api_its_ui_and_as_observations() {
    let (trace, run) = (document("langfuse.json"), run_in(fixture("langfuse.json")));
    let mut observations = trace["observations"].as_array().unwrap().clone();
    let (first, second) = observations.split_at(4);
    let pages = [json!({"data": first}), json!({"data": second}), json!({"data": []})];
    for form in [lines(&observations), json!(observations).to_string(), lines(&pages)] {
        assert_eq!(run_in(form), run);
    }
    // The UI has inputs and outputs as JSON in strings.
    for observation in observations.iter_mut().filter(|it| it["type"] == "GENERATION") {
        observation["input"] = observation["input"].to_string().into();
        observation["output"] = observation["output"].to_string().into();
    }
    let saved = json!({"trace": {"id": "t1"}, "observations": observations});
    assert_eq!(run_in(saved.to_string()), run);
}

#[test]
fn a_trace_without_its_spans_is_no_empty_run() {
    for trace in [
        json!({"id": "t", "timestamp": "2026-01-01", "htmlPath": "/t", "observations": ["o1"]}),
        json!({"info": {"trace_id": "t"}, "data": {"spans": []}}),
        json!({"object": "trace", "id": "t"}),
    ] {
        show(trace.to_string()).assert_refused(&["without its spans"]);
    }
    let root = json!({"id": "r", "name": "a", "run_type": "chain", "child_run_ids": ["gone"]});
    show(root.to_string()).assert_refused(&["`gone`"]);
}

#[test]
fn langsmith_is_the_same_flat_nested_and_in_parts() {
    fn nest(run: &Value, all: &[Value]) -> Value {
        let children = all.iter().filter(|it| it["parent_run_id"] == run["id"]);
        let mut run = run.clone();
        run["child_runs"] = children.map(|child| nest(child, all)).collect();
        run.as_object_mut().unwrap().remove("parent_run_id");
        run
    }
    let mut runs = json_lines(&fixture("langsmith.jsonl"));
    let flat = run_in(lines(&runs));
    assert_eq!(run_in(nest(&runs[0], &runs).to_string()), flat);

    let patches = Vec::from_iter(runs.iter_mut().map(|run| {
        let mut patch = json!({"id": run["id"], "trace_id": "r1", "dotted_order": ""});
        for key in ["end_time", "outputs", "error"] {
            patch[key] = run[key].take();
        }
        patch
    }));
    assert_eq!(run_in(lines(&[json!({"post": runs}), json!({"patch": patches})])), flat);
    let cut_off = fields(&run_in(lines(&runs)), &["tool", "status", "unfinished"]);
    assert_eq!(cut_off[4], json!(["refund", null, true]));
}

#[test]
fn what_langchain_wraps_a_call_in_is_taken_off() {
    let message = json!({"type": "tool", "content": "no", "status": "error", "tool_call_id": "c"});
    let run = json!({"id": "r", "name": "pay", "run_type": "tool", "outputs": {"output": message},
        "inputs": {"input": "{'to': \"O'Neil\", 'now': True, 'ids': (1,), 'note': None}"}});
    let args = json!({"to": "O'Neil", "now": true, "ids": [1], "note": null});
    assert_eq!(
        fields(&run_in(run.to_string()), &["tool", "args", "result", "status"]),
        json!([["pay", args, "no", "error"]])
    );
}

#[test]
fn calls_that_are_only_on_model_spans_are_steps() {
    let mut trace = document("langfuse.json");
    let observations = trace["observations"].as_array_mut().unwrap();
    observations.retain(|it| it["type"] == "GENERATION");
    observations[0]["input"] = json!([{"role": "tool", "tool_call_id": "c2", "content": "open"}]);
    assert_eq!(
        fields(&run_in(trace.to_string()), &["tool", "result", "unfinished"]),
        json!([["lookup", null, true], ["lookup", "open", null]])
    );
}

#[test]
fn a_plain_function_that_a_model_asked_for_is_its_call() {
    let mut trace = document("langfuse.json");
    for observation in trace["observations"].as_array_mut().unwrap() {
        if observation["type"] == "TOOL" {
            observation["type"] = "SPAN".into();
        }
        if observation["input"]["id"] == "B" {
            observation["input"] = json!({"args": ["B"], "kwargs": {}});
            observation["level"] = "ERROR".into();
        }
    }
    assert_eq!(
        fields(&run_in(trace.to_string()), &["tool", "args", "result", "status"]),
        json!([["lookup", {"id": "A"}, "paid", "ok"], ["lookup", r#"{"id": "B"}"#, "open", "error"]])
    );
}

#[test]
fn a_call_that_a_response_leaves_out_is_noticed() {
    let request = |id: u64, input: Value, output: Value| {
        json!({"span_id": id, "root_span_id": "s", "span_attributes": {"name": "m", "type": "llm"},
            "input": input, "output": output})
    };
    let stopped = json!({"generations": [[{"generation_info": {"finish_reason": "tool_calls"}}]]});
    show(request(1, json!([]), stopped).to_string()).assert_refused(&["seems to ask for"]);

    let history = json!([{"type": "ai", "content": "", "tool_calls": [{"name": "pay", "id": "c"}]},
        {"type": "tool", "content": "paid", "tool_call_id": "c"}]);
    let requests = [request(1, json!([]), json!("")), request(2, history, json!("Done."))];
    show(lines(&requests)).assert_refused(&["`pay`", "a later request"]);
    assert_eq!(run_in(lines(&requests[1..]))["output"], "Done.");
}

#[test]
fn a_stores_attributes_are_read_on_any_span() {
    let span = |attributes: Value| {
        json!({"trace_id": "t", "span_id": "s", "name": "pay", "attributes": attributes,
            "start_time": 1767225600.1, "end_time": 1767225600.3})
    };
    let of_mlflow = json!({"mlflow.spanType": "\"TOOL\"", "mlflow.spanInputs": "{\"id\": 1}",
        "metadata": "{\"lc_agent_name\": \"desk\"}"});
    let of_langfuse = json!({"langfuse.observation.type": "tool",
        "langfuse.observation.input": r#"{"args": [], "kwargs": {"id": 1}}"#,
        "langfuse.observation.metadata.lc_agent_name": "desk"});
    let mut by_script = span(json!({"agent.name": "desk"}));
    (by_script["span_type"], by_script["inputs"]) = (json!("TOOL"), json!({"id": 1}));
    for (span, status) in [
        (span(of_mlflow.to_string().into()), None),
        (span(of_mlflow), None),
        (by_script, None),
        (span(of_langfuse), Some("ok")),
    ] {
        assert_eq!(
            fields(&run_in(span.to_string()), &["tool", "args", "agent", "status", "duration"]),
            json!([["pay", {"id": 1}, "desk", status, 0.2]])
        );
    }
}

/// A model's observation, and then `others`.
fn after_request(input: Value, output: Value, others: &[Value]) -> Value {
    let request = json!({"type": "GENERATION", "input": input, "output": output});
    let observations = [&[request], others].concat();
    run_in(json!({"id": "t", "observations": observations}).to_string())
}

#[test]
fn arguments_by_position_get_the_names_that_the_model_gave() {
    let calls = ["A", "B", "C"].map(|id| json!({"name": "pay", "args": {"id": id}}));
    let inputs = [json!({"args": ["C"], "kwargs": {}}), json!({"input": {"id": "B"}}), json!("A")];
    let tools = inputs.map(|input| json!({"type": "TOOL", "name": "pay", "input": input}));
    let run = after_request(json!([]), json!({"tool_calls": calls}), &tools);
    assert_eq!(fields(&run, &["args"]), json!([[{"id": "C"}], [{"id": "B"}], [{"id": "A"}]]));
}

#[test]
fn a_plain_function_fails_by_the_message_that_it_returns() {
    let message = json!({"type": "tool", "content": "no", "status": "error"});
    let twice_encoded = json!(message.to_string()).to_string();
    let span = json!({"type": "SPAN", "name": "pay", "input": "{}", "output": twice_encoded});
    let run = after_request(json!([]), json!({"tool_calls": [{"name": "pay"}]}), &[span]);
    assert_eq!(fields(&run, &["tool", "result", "status"]), json!([["pay", "no", "error"]]));
}

#[test]
fn of_a_joined_prompt_only_the_users_lines_are_the_users() {
    let prompt = "system: Say yes.\nuser: Pay\nnow.\nassistant: Yes?\ntool: ok\nuser: yes";
    for input in [json!(prompt), json!({"prompts": [prompt]})] {
        let run = after_request(input, json!(""), &[]);
        assert_eq!(fields(&run, &["role", "text"]), json!([["user", "Pay\nnow."]]));
    }
}

#[test]
fn pydantic_ais_parts_are_read_on_model_spans() {
    let part = |kind| json!({"parts": [{"part_kind": kind, "tool_name": "pay", "tool_call_id": "c", "content": "x"}]});
    let retry = json!({"type": "GENERATION", "input": {"messages": [part("retry-prompt")]}});
    let run = after_request(
        json!([part("user-prompt")]),
        json!({"response": part("tool-call")}),
        &[retry],
    );
    assert_eq!(fields(&run, &["role", "text"]), json!([["user", "x"]]));
    assert_eq!(fields(&run, &["tool", "status"]), json!([["pay", "error"]]));
}

#[test]
fn a_scorer_is_no_part_of_the_run() {
    let mut rows = document("braintrust.json")["events"].as_array().unwrap().clone();
    let run = run_in(lines(&rows));
    for (id, parent, kind) in [("x1", "s1", "score"), ("x2", "x1", "tool")] {
        rows.push(json!({"span_id": id, "root_span_id": "s1", "span_parents": [parent],
            "span_attributes": {"name": "judge", "type": kind}}));
    }
    assert_eq!(run_in(lines(&rows)), run);
}

#[test]
fn protobuf_is_read_in_each_framing_and_refused_when_cut() {
    let request = std::fs::read(root().join(PROTOBUF)).unwrap();
    let (run, length) = (run_in(&request), request.len());
    let fixed = [&(length as u32).to_be_bytes()[..], &request].concat();
    let delimited = [&[length as u8 | 0x80, (length >> 7) as u8][..], &request].concat();
    for bytes in [request, fixed, delimited] {
        assert_eq!(run_in(bytes.repeat(2)), run);
        show(&bytes[..bytes.len() - 1]).assert_refused(&["protobuf", "cut off"]);
    }
}

#[test]
fn promptfoos_output_is_read_with_its_spans_for_coding_agents() {
    let spans = [
        json!({"codex.app_server.item.type": "fileChange"}),
        json!({"codex.item.type": "spawn_agent"}),
        json!({"tool.name": "Read", "tool.is_error": true, "tool.parent_id": "c1"}),
        json!({"codex.item.type": "agent_message", "codex.message": "Done."}),
    ];
    let spans = spans.map(|attributes| json!({"name": "item", "attributes": attributes}));
    let output =
        json!({"evalId": "e", "results": {}, "traces": [{"traceId": "t", "spans": spans}]});
    let run = run_in(output.to_string());
    assert_eq!(
        fields(&run, &["tool", "status", "depth"]),
        json!([["file_change", null, null], ["spawn_agent", null, null], ["Read", "error", 1]])
    );
    assert_eq!(fields(&run, &["role", "text"]), json!([["assistant", "Done."]]));
    let command = json!({"spans": [{"name": "run", "attributes": {"command": "rm -r a"}}]});
    show(command.to_string()).assert_refused(&["`command`"]);
}

#[test]
fn a_langsmith_patch_that_names_no_trace_is_no_step() {
    let post =
        json!({"id": "r", "trace_id": "r", "name": "lookup", "run_type": "tool", "inputs": {}});
    let patch = json!({"id": "r", "name": "lookup", "end_time": "2025-01-01T00:00:01", "error": null, "outputs": {}});
    trajc(&["show", "-"], format!("{post}\n{patch}\n"))
        .assert_refused(&["<stdin>:2", "`trace_id`"]);
}
