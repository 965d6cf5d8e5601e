//! OpenTelemetry spans: copies, failures, calls with no span, and the bounds of a run.

use serde_json::{Value, json};

use crate::support::{Output, folder, trajc, trajc_in};

/// A span that starts at second `id`, and lasts half of one.
fn span(id: u64, name: &str, attributes: Value) -> Value {
    let start = 1_700_000_000_000 + id * 1000;
    json!({"traceId": "t", "spanId": id.to_string(), "name": name, "startTime": start,
        "endTime": start + 500, "attributes": attributes})
}

fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}

fn below(parent: u64, span: Value) -> Value {
    with(span, json!({"parentSpanId": parent.to_string()}))
}

fn in_trace(trace: &str, span: Value) -> Value {
    with(span, json!({"traceId": trace}))
}

fn tool(id: u64, name: &str, more: Value) -> Value {
    let own = json!({"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name});
    span(id, name, with(own, more))
}

fn agent(id: u64, name: &str) -> Value {
    span(id, name, json!({"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": name}))
}

fn chat(id: u64, input: &[Value], output: &[Value]) -> Value {
    let output = json!([{"role": "assistant", "parts": output}]);
    let attributes = json!({"gen_ai.operation.name": "chat",
        "gen_ai.input.messages": json!(input).to_string(),
        "gen_ai.output.messages": output.to_string()});
    span(id, "chat", attributes)
}

fn text(text: &str) -> Value {
    json!({"type": "text", "content": text})
}

fn call(id: &str, name: &str) -> Value {
    json!({"type": "tool_call", "id": id, "name": name, "arguments": {}})
}

fn message(role: &str, part: Value) -> Value {
    json!({"role": role, "parts": [part]})
}

fn reply(id: &str, result: &str) -> Value {
    message("tool", json!({"type": "tool_call_response", "id": id, "response": result}))
}

fn lines(spans: &[Value]) -> String {
    spans.iter().map(|span| format!("{span}\n")).collect()
}

/// The steps and messages of each run, in a few words.
fn outlines(output: &Output) -> Vec<String> {
    assert_eq!(output.status, 0, "{output}");
    let brief = |event: &Value| {
        let part = |sign, key: &str| event[key].as_str().map(|it| format!("{sign}{it}"));
        let start = part("", "tool").or_else(|| part("", "role"))?;
        let rest = [part(":", "text"), part("=", "result"), part("/", "status")];
        Some(start + &rest.into_iter().flatten().collect::<String>())
    };
    let events = |run: &Value| -> Vec<String> {
        run["trajectory"].as_array().unwrap().iter().filter_map(brief).collect()
    };
    output.lines().iter().map(|run| events(run).join(" ")).collect()
}

#[track_caller]
fn outline(spans: &[Value]) -> String {
    let output = trajc(&["show", "--format=jsonl", "-"], lines(spans));
    assert_eq!(output.stderr, "");
    outlines(&output).join(" | ")
}

fn check(rules: &str, spans: &[Value]) -> Output {
    trajc(&["check", "--strict", "-e", rules, "-"], lines(spans))
}

#[test]
fn a_span_that_is_sent_again_counts_once_as_its_finished_copy() {
    let ended = with(tool(1, "pay", json!({})), json!({"statusCode": 2}));
    let started = with(tool(1, "pay", json!({})), json!({"endTime": null}));
    assert_eq!(outline(&[started.clone(), ended.clone(), ended, started]), "pay/error");
}

#[test]
fn spans_around_one_mcp_call_are_one_step() {
    let mcp = |id| span(id, "tools/call pay", json!({"mcp.method.name": "tools/call"}));
    let failed = with(below(2, mcp(3)), json!({"statusCode": 2}));
    for outer in ["pay", "mcp__bank__pay", "bank.pay", "bank_pay"] {
        let spans = [tool(1, outer, json!({})), below(1, mcp(2)), failed.clone()];
        assert_eq!(outline(&spans), format!("{outer}/error"));
    }
    assert_eq!(outline(&[tool(1, "repay", json!({})), below(1, mcp(2))]), "repay pay");
    assert_eq!(
        outline(&[tool(1, "pay", json!({})), below(1, mcp(2)), below(1, mcp(3))]),
        "pay pay"
    );
}

#[test]
fn a_recorded_failure_is_a_failure() {
    let typed = [tool(1, "pay", json!({"error.type": "timeout"}))];
    assert_eq!(outline(&typed), "pay/error");
    assert_eq!(check("never pay(@code == \"timeout\")", &typed).status, 1);

    let events =
        json!({"events": [{"name": "exception", "attributes": {"exception.message": "no"}}]});
    let raised = with(tool(1, "pay", json!({})), events);
    assert_eq!(
        check("never failed pay(@message == \"no\")", std::slice::from_ref(&raised)).status,
        1
    );
    assert_eq!(outline(&[with(raised, json!({"statusCode": 1}))]), "pay/ok");

    let result = |flag| tool(1, "pay", json!({"gen_ai.tool.call.result": {"isError": flag}}));
    assert_eq!(outline(&[with(result(true), json!({"statusCode": 1}))]), "pay/error");
    assert_eq!(outline(&[result(false)]), "pay");
}

#[test]
fn a_parent_agent_is_not_the_user() {
    let asked = |id, words| chat(id, &[message("user", text(words))], &[]);
    let (boss, clerk) = (agent(1, "boss"), below(1, agent(3, "clerk")));
    let spans =
        [boss.clone(), below(1, asked(2, "late?")), clerk.clone(), below(3, asked(4, "yes"))];
    assert_eq!(outline(&spans), "user:late?");
    assert_eq!(outline(&[boss, clerk, below(3, asked(4, "yes"))]), "");
    // A platform's span around the agent's own is not another agent.
    let wrapped =
        [agent(1, "helm-agent"), below(1, agent(2, "helm_agent")), below(2, asked(3, "hi"))];
    assert_eq!(outline(&wrapped), "user:hi");
}

#[test]
fn a_hosted_tool_is_a_step_and_the_text_beside_it_is_read() {
    let output = [
        json!({"type": "server_tool_call", "id": "c", "name": "python", "server_tool_call": {}}),
        json!({"type": "server_tool_call_response", "id": "c", "server_tool_call_response": "42"}),
        text("42."),
    ];
    assert_eq!(
        outline(&[chat(1, &[], &output), tool(2, "pay", json!({}))]),
        "python=42 assistant:42. pay"
    );
}

#[test]
fn calls_on_model_spans_are_steps_in_every_spelling() {
    let openai = json!({"role": "assistant", "tool_calls": [
        {"id": "c", "type": "function", "function": {"name": "wipe", "arguments": "{\"n\": 1}"}}]});
    let gemini = json!({"content": {"role": "model", "parts": [{"function_call": {"name": "wipe", "args": {"n": 1}}}]}});
    let bedrock = json!([{"toolUse": {"toolUseId": "c", "name": "wipe", "input": {"n": 1}}}]);
    let choice =
        |attributes| json!({"events": [{"name": "gen_ai.choice", "attributes": attributes}]});
    let mut spans: Vec<Value> = [
        json!({"gen_ai.output.messages": [{"role": "assistant", "parts": [{"type": "tool_call", "name": "wipe", "arguments": {"n": 1}}]}]}),
        json!({"llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "wipe",
            "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": "{\"n\": 1}"}),
        json!({"gen_ai.completion.0.tool_calls.0.name": "wipe", "gen_ai.completion.0.tool_calls.0.arguments": "{\"n\": 1}"}),
        json!({"gen_ai.completion.0.function_call.name": "wipe", "gen_ai.completion.0.function_call.arguments": "{\"n\": 1}"}),
        json!({"ai.response.toolCalls": json!([{"toolCallId": "c", "toolName": "wipe", "input": "{\"n\": 1}"}]).to_string()}),
        json!({"gcp.vertex.agent.llm_response": gemini.to_string()}),
        json!({"openinference.span.kind": "LLM", "output.value": json!({"choices": [{"message": openai}]}).to_string()}),
        json!({"events": json!([{"event.name": "gen_ai.choice", "index": 0, "message": openai}]).to_string()}),
    ]
    .map(|attributes| span(1, "model", attributes))
    .into();
    for attributes in [
        json!({"message": bedrock.to_string()}),
        json!({"gen_ai.event.content": json!({"index": 0, "message": openai}).to_string()}),
    ] {
        spans.push(with(span(1, "model", json!({})), choice(attributes)));
    }
    for span in spans {
        assert_eq!(
            check("count(wipe(n == 1)) == 1; steps == 1", std::slice::from_ref(&span)).status,
            0,
            "{span}"
        );
    }
}

#[test]
fn results_come_from_later_requests_even_if_ids_repeat() {
    let asked = message("assistant", call("0", "get"));
    let history = [asked.clone(), reply("0", "a"), asked.clone(), reply("0", "b"), asked];
    let turn = |id: u64| chat(id, &history[..(2 * id as usize - 2).min(4)], &[call("0", "get")]);
    assert_eq!(outline(&[turn(1), turn(2), turn(3)]), "get=a get=b get");
}

#[test]
fn a_call_that_several_model_spans_list_counts_once() {
    let model = |id| chat(id, &[], &[call("c", "pay")]);
    assert_eq!(outline(&[model(1), below(1, model(2))]), "pay");
    assert_eq!(outline(&[model(1), with(model(1), json!({"spanId": "twin"}))]), "pay");

    let choices = [message("assistant", call("a", "pay")), message("assistant", call("b", "pay"))];
    let attributes = json!({"gen_ai.request.choice.count": 2, "gen_ai.output.messages": choices});
    assert_eq!(outline(&[span(1, "chat", attributes)]), "pay");
}

#[test]
fn a_call_that_may_be_missing_is_a_warning() {
    let known = tool(9, "get", json!({}));
    for (suspect, word) in [
        (chat(1, &[], &[call("a", "get"), call("b", "wipe")]), "`wipe`"),
        (chat(1, &[], &[call("a", "get"), call("b", "get")]), "`get`"),
        (chat(1, &[], &[json!({"type": "novel_tool"})]), "`novel_tool`"),
        (span(1, "wipe", json!({"acme.span.kind": "TOOL"})), "`acme.span.kind`"),
        (span(1, "wipe", json!({"acme.toolName": "wipe"})), "`acme.toolName`"),
        (span(1, "tool.wipe", json!({})), "`tool.wipe`"),
    ] {
        check("count(get) == 1", &[known.clone(), suspect]).assert_refused(&["<stdin>:2", word]);
    }
    let unrecorded =
        json!({"gen_ai.operation.name": "chat", "gen_ai.response.finish_reasons": ["tool_calls"]});
    check("steps <= 1", &[span(1, "chat", unrecorded)]).assert_refused(&["finish_reasons"]);

    for harmless in [
        chat(
            1,
            &[],
            &[call("a", "get"), call("b", "transfer_to_billing"), call("c", "final_result")],
        ),
        span(1, "GET /tool", json!({})),
        span(1, "tools/list", json!({"mcp.method.name": "tools/list", "tool_call_count": 3})),
    ] {
        let output = check("count(get) == 1", &[known.clone(), harmless]);
        assert_eq!(output.status, 0, "{output}");
    }
}

#[test]
fn promptfoos_commands_and_arguments_are_read() {
    let command = json!({"codex.item.type": "command_execution", "codex.command": "rm -rf a", "codex.exit_code": 1});
    assert_eq!(check("never failed sh(\"rm -rf\")", &[span(1, "exec rm", command)]).status, 1);
    for key in ["arguments", "gen_ai.tool.call.args", "ai.toolCall.arguments"] {
        let spans = [span(1, "t", json!({"tool.name": "pay", key: "{\"n\": 9}"}))];
        assert_eq!(check("never pay(n > 5)", &spans).status, 1, "{key}");
    }
}

#[test]
fn traces_with_no_agent_are_counted_aside_unless_there_are_no_others() {
    let health = ["a", "b"].map(|trace| in_trace(trace, span(1, "GET /health", json!({}))));
    let (health, run) = (lines(&health), lines(&[tool(1, "pay", json!({}))]));
    let files = folder(&[("1.jsonl", health.as_bytes()), ("2.jsonl", run.as_bytes())]);
    let trajc = |arguments: &[&str]| trajc_in(files.path(), arguments, "");

    let rule = "never pay in 50% of runs";
    let report = trajc(&["check", "-e", rule, "--format=json", "."]).json();
    assert_eq!(
        json!([report["passed"], report["runs"], report["set_aside"]]),
        json!([false, 1, 2])
    );
    let check = |format| trajc(&["check", "-e", rule, "--format", format, "."]);
    let reports = ["text", "markdown", "github", "html"].map(check);
    for output in reports.into_iter().chain([trajc(&["show", "."]), trajc(&["diff", ".", "."])]) {
        assert!(output.stdout.contains("2 traces with no agent"), "{output}");
    }
    assert_eq!(check("jsonl").stderr, "note: 2 traces with no agent set aside\n");
    assert!(check("junit").stdout.contains(r#"<property name="set_aside" value="2"/>"#));
    assert_eq!(trajc(&["diff", "--format=json", ".", "."]).json()["set_aside_in_candidate"], 2);
    let alone = trajc(&["check", "-e", "never span", "--format=json", "1.jsonl"]).json();
    assert_eq!(json!([alone["passed"], alone["runs"], alone["set_aside"]]), json!([false, 2, 0]));
}

#[test]
fn a_trace_in_rotated_files_is_one_run_whatever_the_threads() {
    let file = |id, name| {
        let traces = (0..40).map(|trace| in_trace(&format!("t{trace}"), tool(id, name, json!({}))));
        lines(&traces.collect::<Vec<_>>())
    };
    let (first, second) = (file(1, "pay"), format!("\n\n{}", file(2, "pay")));
    let files = folder(&[("a.jsonl", first.as_bytes()), ("b.jsonl", second.as_bytes())]);
    let check = |jobs, format| {
        let arguments = [
            "check",
            "-e",
            "count(pay) <= 1",
            "-j",
            jobs,
            "--format",
            format,
            "a.jsonl",
            "b.jsonl",
        ];
        trajc_in(files.path(), &arguments, "")
    };
    let output = check("1", "text");
    assert!(output.status == 1 && output.stdout.contains("b.jsonl:3"), "{output}");
    assert_eq!(check("1", "jsonl").lines().len(), 40);
    assert_eq!(check("1", "jsonl").stdout, check("7", "jsonl").stdout);
}

#[test]
fn a_broken_span_is_named_in_its_own_file() {
    let good = lines(&[tool(1, "pay", json!({}))]);
    let bad = format!("\n{}", with(tool(2, "pay", json!({})), json!({"startTime": "soon"})));
    let files = folder(&[("a.jsonl", good.as_bytes()), ("b.jsonl", bad.as_bytes())]);
    trajc_in(files.path(), &["show", "a.jsonl", "b.jsonl"], "")
        .assert_refused(&["b.jsonl:2:", "a time"]);
}

#[test]
fn spans_with_no_trace_id_stay_with_their_file() {
    let spans = [1, 2].map(|id| with(tool(id, "pay", json!({})), json!({"traceId": null})));
    let text = lines(&spans);
    let files = folder(&[("a.jsonl", text.as_bytes()), ("b.jsonl", text.as_bytes())]);
    let output = trajc_in(files.path(), &["show", "--format=jsonl", "."], "");
    assert_eq!(outlines(&output), ["pay pay", "pay pay"]);
}

#[test]
fn a_conversation_joins_its_traces_in_time_order_with_history_once() {
    let turn = |trace, key: &str, mut span: Value| {
        span["attributes"][key] = json!("c1");
        in_trace(trace, span)
    };
    let (yes, sure) = (message("user", text("yes")), message("assistant", text("sure?")));
    let history = [yes.clone(), sure, yes.clone()];
    let spans = [
        turn("b", "session.id", chat(2, &history, &[text("really?")])),
        in_trace("other", tool(1, "get", json!({}))),
        turn("a", "gen_ai.conversation.id", chat(1, &history[..1], &[text("sure?")])),
        turn("c", "session.id", chat(3, &[yes], &[])),
        in_trace("c", tool(4, "pay", json!({}))),
    ];
    let show = |by| trajc(&["show", "--format=jsonl", "--run-by", by, "-"], lines(&spans));
    let joined = show("conversation");
    let whole = "user:yes assistant:sure? user:yes assistant:really? user:yes pay";
    assert_eq!(outlines(&joined), [whole, "get"]);
    assert_eq!(joined.lines()[0]["case_id"], "c1");
    assert_eq!(show("trace").lines().len(), 4);
}

#[test]
fn dates_with_any_offset_are_in_the_order_of_their_instants() {
    let dates = [
        ("c", "2025-03-01T05:00:00.5-0500"),
        ("b", "2025-03-01 10:00:00.25"),
        ("d", "2025-03-01T10:00:01Z"),
        ("a", "2025-03-01T12:00:00+02:00"),
    ];
    let spans = dates.iter().zip(1..).map(|((name, date), id)| {
        with(tool(id, name, json!({})), json!({"startTime": date, "endTime": date}))
    });
    let text = spans.map(|span| format!("{span}\n")).collect::<String>();
    let run = trajc::read_runs(text.as_bytes()).next().unwrap().unwrap();
    let verdict = trajc::Spec::compile("steps == 4; a < b < c < d").unwrap().check(&run);
    assert!(verdict.passed(), "{verdict}");
}
