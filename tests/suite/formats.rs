//! Each trace format, on small fixtures.

use serde_json::{Value, json};

use crate::support::{Output, assert_round_trip, root, trajc};

/// Each format's name for `--from`, what `show` calls it, and its fixtures.
const FIXTURES: &[(&str, &str, &[&str])] = &[
    ("native", "native", &["native.jsonl", "native-steps.jsonl"]),
    ("openai", "OpenAI chat", &["openai.json", "openai-lines.jsonl"]),
    ("responses", "OpenAI Responses", &["responses.json"]),
    ("anthropic", "Anthropic messages", &["anthropic.json", "anthropic-response.json"]),
    ("bedrock", "Bedrock Converse", &["bedrock.json"]),
    ("gemini", "Gemini or ADK", &["gemini.json", "gemini-adk.json"]),
    ("langchain", "LangChain or LangGraph", &["langchain.json"]),
    ("langgraph", "LangGraph stream", &["langgraph.jsonl"]),
    ("vercel", "Vercel AI", &["vercel.json", "vercel-result.json"]),
    ("mastra", "Mastra", &["mastra.json"]),
    ("pydantic-ai", "Pydantic AI", &["pydantic-ai.json"]),
    ("openai-agents-run", "OpenAI Agents run", &["openai-agents-run.json"]),
    ("smolagents", "smolagents", &["smolagents.json"]),
    ("tau-bench", "tau-bench", &["tau-bench.json"]),
    ("tau2-bench", "tau2-bench", &["tau2-bench.json"]),
    ("inspect", "Inspect", &["inspect.json"]),
    ("atif", "ATIF", &["atif.json"]),
    (
        "claude-code",
        "Claude Code or Claude Agent SDK",
        &["claude-code.jsonl", "claude-code-stream.jsonl"],
    ),
    ("codex", "Codex rollout", &["codex.jsonl", "codex-items.jsonl"]),
    ("codex-exec", "codex exec", &["codex-exec.jsonl"]),
    ("gemini-cli", "Gemini CLI", &["gemini-cli.jsonl", "gemini-cli-stream.jsonl"]),
    ("copilot", "GitHub Copilot", &["copilot.jsonl"]),
    ("vscode-chat", "VS Code chat", &["vscode-chat.json", "vscode-chat-log.jsonl"]),
    ("cursor", "Cursor", &["cursor.jsonl", "cursor-stream.jsonl"]),
    ("opencode", "OpenCode", &["opencode.jsonl", "opencode-stream.jsonl"]),
    ("openhands", "OpenHands", &["openhands.json", "openhands-sdk.jsonl"]),
    ("swe-agent", "SWE-agent", &["swe-agent.json"]),
    ("mini-swe-agent", "mini-swe-agent", &["mini-swe-agent-1.json", "mini-swe-agent-2.json"]),
    (
        "otel",
        "OpenTelemetry",
        &[
            "otel-genai.jsonl",
            "otel-mcp.json",
            "otel-openinference.json",
            "otel-vercel.json",
            "otel-claude-code.json",
            "otel-promptfoo.json",
        ],
    ),
    ("langfuse", "Langfuse", &["langfuse.json"]),
    ("langsmith", "LangSmith", &["langsmith.jsonl"]),
    ("mlflow", "MLflow", &["mlflow.json"]),
    ("braintrust", "Braintrust", &["braintrust.json"]),
    ("jaeger", "Jaeger", &["jaeger.json"]),
    ("openai-tracing", "OpenAI Agents tracing", &["openai-tracing.jsonl"]),
];

pub fn fixtures() -> impl Iterator<Item = (&'static str, &'static str, String)> {
    FIXTURES.iter().flat_map(|&(name, title, files)| {
        files.iter().map(move |file| (name, title, format!("tests/fixtures/{file}")))
    })
}

fn native(trace: &str) -> String {
    let output = trajc(&["show", "--format=jsonl", trace], "");
    assert_eq!(output.status, 0, "{trace}: {output}");
    output.stdout
}

fn read_lines(lines: &[Value]) -> Output {
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    trajc(&["show", "--format=jsonl", "-"], text)
}

#[test]
fn every_fixture_is_listed() {
    let files = std::fs::read_dir(root().join("tests/fixtures")).unwrap();
    assert_eq!(files.count(), fixtures().count());
}

#[test]
fn native_form() {
    // An event on each line makes a change easy to read.
    let unfold = |text: String| {
        ["{\"tool\":", "{\"span\":", "{\"role\":"]
            .iter()
            .fold(text, |text, start| text.replace(start, &format!("\n  {start}")))
    };
    for (name, _, files) in FIXTURES {
        let shown = files
            .iter()
            .map(|file| format!("# {file}\n{}", unfold(native(&format!("tests/fixtures/{file}")))));
        insta::assert_snapshot!(*name, shown.collect::<String>());
    }
}

#[test]
fn each_is_detected_and_from_changes_nothing() {
    for (name, title, trace) in fixtures() {
        let overview = trajc(&["show", &trace], "").stdout;
        let detected = overview.lines().find_map(|line| line.strip_prefix("format"));
        assert_eq!(detected.map(str::trim), Some(title), "{trace}");
        let forced = trajc(&["show", "--format=jsonl", "--from", name, &trace], "");
        assert_eq!(forced.stdout, native(&trace), "{trace}: {}", forced.stderr);
    }
}

#[test]
fn each_survives_the_native_format() {
    fixtures().for_each(|(.., trace)| assert_round_trip(&trace));
}

#[test]
fn sh_sees_commands_however_they_are_recorded() {
    for (file, command) in [
        ("responses.json", "make"),
        ("codex-items.jsonl", "rm"),
        ("codex-exec.jsonl", "sleep"),
        ("gemini-cli.jsonl", "make test"),
        ("gemini-cli-stream.jsonl", "make test"),
        ("otel-claude-code.json", "make test"),
    ] {
        let (rule, trace) = (format!("never sh({command:?})"), format!("tests/fixtures/{file}"));
        assert_eq!(trajc(&["check", "-e", &rule, &trace], "").status, 1, "{file}");
    }
}

#[test]
fn what_may_hide_a_call_is_refused() {
    let call = json!({"type": "function_call", "call_id": "c", "name": "refund"});
    let twin = json!({"trajectory_id": "a", "steps": []});
    for (run, word) in [
        (
            json!({"input": [{"role": "user", "content": "Hi"}], "output": [{"type": "novel"}, call]}),
            "`role`",
        ),
        (
            json!({"contents": [{"role": "model", "parts": [{"toolCall": {"id": "c"}}]}]}),
            "`toolCall`",
        ),
        (
            json!({"messages": [{"role": "assistant", "content": [{"type": "novel_tool"}]}]}),
            "novel_tool",
        ),
        (
            json!({"schema_version": "ATIF-v1.7", "steps": [], "subagent_trajectories": [twin, twin]}),
            "`trajectory_id`",
        ),
        (json!({"simulations": [{"task_id": "1", "messages": null, "ticks": []}]}), "`messages`"),
    ] {
        read_lines(&[run]).assert_refused(&["<stdin>:1", word]);
    }
}

#[test]
fn a_codex_item_does_not_complete_one_of_another_thread() {
    let line = |kind: &str, thread: &str| json!({"type": kind, "thread_id": thread, "item": {"id": "i", "type": "web_search"}});
    let runs = read_lines(&[line("item.started", "a"), line("item.completed", "b")]).lines();
    let tools: Vec<_> = runs.iter().map(|run| &run["trajectory"][0]["tool"]).collect();
    assert_eq!(tools, ["web_search", "web_search"]);
}

#[test]
fn a_native_time_is_a_date_or_seconds() {
    let events = [json!("2024-01-01T10:00:00+02:00"), json!(30.5), json!("soon"), json!(1e300)]
        .map(|time| json!({"tool": "a", "time": time}));
    let run = read_lines(&[json!({"trajectory": events})]).json();
    let times = Value::from_iter((0..4).map(|step| run["trajectory"][step]["time"].clone()));
    assert_eq!(times, json!(["2024-01-01T08:00:00Z", "1970-01-01T00:00:30.5Z", null, null]));
}
