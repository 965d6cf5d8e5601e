//! Input that is too long for one chunk, or for the memory of a spool, is read as short input is.

use serde_json::{Value, json};

use crate::support::{Output, folder, trajc, trajc_in};

const RULE: &str = "lookup < refund";

/// Every seventh run is in the wrong order.
fn tools(run: usize) -> [&'static str; 3] {
    if run % 7 == 3 { ["search", "refund", "lookup"] } else { ["search", "lookup", "refund"] }
}

/// Each run's first step, then each one's second, and so on.
fn interleaved(runs: usize, piece: impl Fn(usize, usize) -> Value) -> Vec<String> {
    let places = (0..3).flat_map(|step| (0..runs).map(move |run| (run, step)));
    places.map(|(run, step)| piece(run, step).to_string()).collect()
}

fn span(run: usize, step: usize, padding: usize) -> Value {
    let (name, start) = (tools(run)[step], 1_700_000_000_000 + step * 1000);
    json!({"traceId": format!("r{run}"), "spanId": format!("s{step}"), "name": name,
        "startTime": start, "endTime": start + 500, "attributes": {
            "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name,
            "gen_ai.conversation.id": format!("c{}", run / 2), "note": "x".repeat(padding)}})
}

fn step(run: usize, step: usize) -> Value {
    json!({"run_id": format!("r{run}"), "tool": tools(run)[step], "result": "x".repeat(2000)})
}

fn messages(run: usize) -> Value {
    let call = |name| {
        let call = json!({"id": name, "type": "function", "function": name, "name": name, "arguments": {}});
        json!({"role": "assistant", "content": "], {\"a\\".repeat(300), "tool_calls": [call]})
    };
    json!(tools(run).map(call))
}

fn check(more: &[&str], input: impl AsRef<[u8]>) -> Output {
    trajc(&[&["check", "-e", RULE, "--format", "jsonl", "-"], more].concat(), input)
}

/// Each run comes once, in order, with its own witness.
#[track_caller]
fn assert_exact(output: &Output, runs: usize) {
    assert_eq!(output.status, 1, "{}", output.stderr);
    let found = output.lines().into_iter();
    let found = found.map(|line| json!([line["case"], line["results"][0]["step"]]));
    let right = (0..runs).map(|run| json!([format!("r{run}"), (run % 7 == 3).then_some(2)]));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(right));
}

#[test]
fn spans_past_a_spools_memory_are_joined_from_a_pipe_or_many_files() {
    let spans = interleaved(300, |run, step| span(run, step, 20_000));
    let piped = check(&["--jobs", "1"], spans.join("\n"));
    assert_exact(&piped, 300);
    assert_eq!(piped.lines()[299]["line"], 300);

    let files = Vec::from_iter(spans.chunks(70).map(|spans| spans.join("\n")));
    let names = Vec::from_iter((0..files.len()).map(|file| format!("spans-{file:02}.jsonl")));
    let files = names.iter().zip(&files).map(|(name, text)| (&**name, text.as_bytes()));
    let rotated = folder(&Vec::from_iter(files));
    let run = |more: &[&str]| {
        let arguments = ["check", "-e", RULE, "--format", "jsonl", "--jobs", "8", "."];
        trajc_in(rotated.path(), &[&arguments, more].concat(), "")
    };
    assert_exact(&run(&[]), 300);
    let cases = run(&["--run-by", "conversation"]).lines().into_iter().map(|it| it["case"].clone());
    assert!(cases.eq((0..150).map(|conversation| json!(format!("c{conversation}")))));
}

#[test]
fn one_document_of_spans_is_cut_in_its_lists() {
    let spans = interleaved(200, |run, step| span(run, step, 2000));
    let scopes = spans.chunks(250).map(|spans| format!(r#"{{"spans": [{}]}}"#, spans.join(",")));
    let scopes = Vec::from_iter(scopes).join(",");
    let request =
        format!(r#"{{"resourceSpans": [{{"scopeSpans": [{scopes}], "resource": {{}}}}]}}"#);
    assert_exact(&check(&[], request), 200);
    assert_exact(&check(&[], format!("[{}]", spans.join(",\n"))), 200);
}

#[test]
fn steps_on_lines_are_joined_within_their_file() {
    let text = interleaved(200, step).join("\n");
    assert_exact(&check(&["--jobs", "4"], &text), 200);
    let runs = Vec::from_iter(trajc::read_runs(text.as_bytes()).map(Result::unwrap));
    assert!(runs.len() == 200 && runs.iter().all(|run| run.steps().count() == 3));

    let files = folder(&[("a.jsonl", text.as_bytes()), ("b.jsonl", text.as_bytes())]);
    let both = trajc_in(files.path(), &["check", "-e", "steps <= 3", "--format", "jsonl", "."], "");
    assert_eq!((both.status, both.lines().len()), (0, 400));
}

#[test]
fn a_broken_line_far_into_a_file_of_steps_is_named() {
    let mut lines = interleaved(200, step);
    lines.insert(500, r#"{"run_id": "r1", "tool": }"#.to_owned());
    check(&[], lines.join("\n")).assert_refused(&[":501:", "not valid JSON"]);
    assert_exact(&check(&["--skip-bad"], lines.join("\n")), 200);
}

#[test]
fn one_document_with_many_runs_is_cut_between_them() {
    let sample =
        |run| json!({"id": format!("r{run}"), "epoch": 1, "scores": {}, "messages": messages(run)});
    let simulation = |run| json!({"task_id": format!("r{run}"), "messages": messages(run)});
    let inspect = json!({"eval": {}, "samples": Vec::from_iter((0..200).map(sample)), "z": [1]});
    let tau2 = json!({"simulations": Vec::from_iter((0..200).map(simulation)), "tasks": []});
    for document in [inspect, tau2] {
        let text = format!("{document:#}");
        let output = check(&[], &text);
        assert_exact(&output, 200);
        let last_start = text.lines().enumerate().filter(|(_, line)| *line == "    {").last();
        assert_eq!(output.lines()[199]["line"], last_start.unwrap().0 + 1);
        assert_exact(&check(&[], document.to_string()), 200);
        check(&[], &text[..text.len() - 100]).assert_refused(&["cut off"]);
    }
}

#[test]
fn too_many_keys_are_refused_and_never_pass() {
    let list = Vec::from_iter(0..1500);
    let run =
        json!({"trajectory": ["b", {"tool": "a", "args": {"x": list, "y": list}}]}).to_string();
    let rule = "count(a) <= 1 per x[*], y[*]";
    trajc(&["check", "-e", rule, "-"], &run).assert_refused(&[":1:", "more keys than the limit"]);
    let verdict = crate::support::check(rule, &run);
    let witness = verdict.results()[0].witness().unwrap();
    assert!(witness.step() == Some(2) && witness.reason().contains("limit"));
}

#[test]
fn long_keys_count_as_several_over_all_steps_and_rules() {
    // Each step has 900 keys, and each of those counts as 782.
    let step = |step: usize| {
        let long = Vec::from_iter((0..30).map(|item| format!("{item}{}", "x".repeat(200_000))));
        json!({"tool": "a", "args": {"x": long, "y": Vec::from_iter(step * 30..step * 30 + 30)}})
    };
    let run = json!({"trajectory": [step(0), step(1)]});
    let passes = |spec: &str| crate::support::check(spec, &run).passed();
    assert!(passes("count(a) <= 1 per x[*], y[*]"));
    assert!(!passes("count(a) <= 1 per x[*], y[*]; count(a) <= 2 per x[*], y[*]"));
}

#[test]
fn a_long_diff_has_every_reason_and_the_first_examples() {
    let side = |tools: [&str; 2]| {
        let line =
            |case| format!("{}\n", json!({"case_id": format!("c{case:03}"), "trajectory": tools}));
        (0..500).rev().map(line).collect::<String>()
    };
    let (before, after) = (side(["lookup", "refund"]), side(["refund", "##[lookup"]));
    let files = folder(&[("a.jsonl", before.as_bytes()), ("b.jsonl", after.as_bytes())]);
    let arguments = ["diff", "a.jsonl", "b.jsonl", "-e", RULE, "--json", "diff.json"];
    let output = trajc_in(files.path(), &arguments, "");
    assert_eq!((output.status, output.stdout.matches("(b.jsonl:").count()), (2, 20));
    assert!(output.stdout.contains("(b.jsonl:500:"), "{output}");

    let text = crate::support::read(files.path().join("diff.json"));
    let report: Value = serde_json::from_str(&text).unwrap();
    let cases = report["regressions"].as_array().unwrap();
    assert!(cases.len() == 500 && cases[0]["case_id"] == "c000" && !text.contains("##["));
    assert!(cases.iter().all(|case| case["broken_rules"] == cases[0]["broken_rules"]));
    assert_eq!(cases[499]["broken_rules"][0]["step"], 1);
}

#[cfg(unix)]
#[test]
fn an_agents_long_output_is_checked_and_saved() {
    let line = |run| json!({"case_id": format!("r{run}"), "trajectory": tools(run), "output": "x".repeat(100_000)});
    let text = (0..50).map(|run| format!("{}\n", line(run))).collect::<String>();
    let files = folder(&[("printed", text.as_bytes())]);
    let arguments = ["run", "-e", RULE, "-n1", "--format", "jsonl", "--save", "saved.jsonl"];
    assert_exact(
        &trajc_in(files.path(), &[&arguments[..], &["--", "cat", "printed"]].concat(), ""),
        50,
    );
    assert_exact(&check(&[], crate::support::read(files.path().join("saved.jsonl"))), 50);
}
