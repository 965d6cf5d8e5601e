//! Files as people really save them, and files that are not what they should be.

use std::io::Write;

use serde_json::json;

use crate::support::{Output, folder, trajc, trajc_in};

const CLEAN: &str = concat!(
    r#"{"case_id":"é1","grade":"pass","trajectory":[{"tool":"lookup","args":{"id":1},"result":"x","status":"ok"}]}"#,
    "\n",
    r#"{"case_id":"2","grade":"fail","trajectory":[{"tool":"refund","args":{"id":null},"status":"error"}]}"#,
    "\n",
);

fn native(input: impl AsRef<[u8]>) -> Output {
    trajc(&["show", "--format", "jsonl", "-"], input)
}

#[track_caller]
fn assert_reads_as(input: impl AsRef<[u8]>, clean: &str) {
    let output = native(input);
    assert!(output.stdout == clean && output.status == 0, "{:.2000}", output.to_string());
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Each way of laying out and encoding JSON Lines.
fn savings(lines: &str) -> Vec<Vec<u8>> {
    let values =
        || lines.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let (head, tail) = lines.split_at(lines.find('\n').unwrap() + 1);
    let zstd = |text: &str| zstd::encode_all(text.as_bytes(), 1).unwrap();
    vec![
        format!("\u{feff}{head}\u{feff}{tail}").into(),
        lines.replace('\n', "\r\n").into(),
        format!("\n{}", lines.replace('\n', "\n \n\n")).into(),
        lines.trim_end().into(),
        utf16(&lines.replace('\n', "\r\n"), u16::to_le_bytes),
        utf16(lines, u16::to_be_bytes),
        values().map(|value| format!("{value:#}\n")).collect::<String>().into(),
        format!("{:#}", values().collect::<serde_json::Value>()).into(),
        values().collect::<serde_json::Value>().to_string().into(),
        lines.replace("null", "NaN").into(),
        [gzip(head.as_bytes()), gzip(tail.as_bytes())].concat(),
        [zstd(head), zstd(tail)].concat(),
        gzip(&utf16(lines, u16::to_le_bytes)),
    ]
}

#[test]
fn layouts_and_encodings() {
    savings(CLEAN).iter().for_each(|saved| assert_reads_as(saved, CLEAN));
}

#[test]
fn layouts_and_encodings_of_input_that_takes_several_chunks() {
    let long_run = format!("{{\"input\":\"{}\",\"trajectory\":[]}}\n", "é\\n".repeat(150_000));
    let long = [CLEAN.repeat(1500), long_run, CLEAN.repeat(100)].concat();
    savings(&long).iter().for_each(|saved| assert_reads_as(saved, &long));
}

#[test]
fn other_key_names_and_letter_case() {
    let without_metadata = |text: String| {
        text.replace(r#""metadata":{"id":"é1"},"#, "").replace(r#""metadata":{"task_id":2},"#, "")
    };
    for changes in [
        &[("trajectory", "steps"), ("tool", "name"), ("args", "arguments"), ("result", "output")][..],
        &[("trajectory", "tool_calls"), ("\"tool\"", "\"tool_name\""), ("args", "input")],
        &[("trajectory", "events"), ("\"ok\"", "\"Success\""), ("\"error\"", "\"FAILED\"")],
        &[
            ("trajectory", "Calls"),
            ("tool", "ToolName"),
            ("case_id", "caseId"),
            ("status", "Status"),
        ],
        &[("\"status\":\"ok\"", "\"ok\":true"), ("\"status\":\"error\"", "\"is_error\":true")],
        &[("\"pass\"", "\"PASS\""), ("\"fail\"", "false")],
        &[("\"pass\"", "1"), ("\"fail\"", "\"Failed\"")],
        &[("\"case_id\":\"é1\"", "\"id\":\"é1\""), ("\"case_id\":\"2\"", "\"task_id\":2")],
    ] {
        let saved =
            changes.iter().fold(CLEAN.to_owned(), |text, (old, new)| text.replace(old, new));
        assert_eq!(without_metadata(native(&saved).stdout), CLEAN, "{saved}");
    }
}

#[test]
fn statuses_and_grades() {
    let run = json!({"reward": 0.5, "steps": [
        {"name": "a", "status": 503}, {"name": "b", "status": 1}, {"name": "c", "status": 0},
        {"name": "d", "error": "boom"}, {"name": "e", "error": ""}, {"name": "f", "status": "ok", "is_error": true},
    ]});
    let steps = json!([
        {"tool": "a", "status": "error", "code": 503}, {"tool": "b", "status": "ok", "code": 1}, {"tool": "c", "code": 0},
        {"tool": "d", "status": "error", "message": "boom"}, {"tool": "e"}, {"tool": "f", "status": "error"},
    ]);
    assert_eq!(
        native(run.to_string()).json(),
        json!({"grade": "fail", "metadata": {"reward": 0.5}, "trajectory": steps})
    );
}

#[test]
fn one_step_per_line_with_runs_interleaved() {
    let line = |run: &str, trial: u8, tool: &str| {
        format!("{}\n", json!({"case_id": run, "trial": trial, "name": tool}))
    };
    let lines =
        [line("x", 0, "a"), line("y", 0, "b"), line("x", 1, "c"), line("x", 0, "d")].concat();
    for copies in [1, 3000] {
        let runs = native(lines.repeat(copies)).lines();
        let outline: Vec<_> = runs
            .iter()
            .map(|run| {
                json!([run["case_id"], run["trial"], run["trajectory"].as_array().unwrap().len()])
            })
            .collect();
        assert_eq!(
            outline,
            [json!(["x", 0, 2 * copies]), json!(["y", 0, copies]), json!(["x", 1, copies])]
        );
    }
}

#[test]
fn half_a_surrogate_pair_and_infinity() {
    let cut = r#"{"trajectory":[{"tool":"a","args":[-Infinity],"result":"cut \ud83d"}]}"#;
    let mended =
        "{\"trajectory\":[{\"tool\":\"a\",\"args\":[-1e9999],\"result\":\"cut \u{fffd}\"}]}\n";
    assert_reads_as(cut, mended);
    assert_reads_as(format!("[{}]", vec![cut; 9000].join(",")), &mended.repeat(9000));
}

#[test]
fn specs_with_a_byte_order_mark_crlf_or_utf16() {
    let text = "# Rules\r\nlookup <\r\n  refund\r\n";
    for spec in [format!("\u{feff}{text}").into_bytes(), utf16(text, u16::to_le_bytes)] {
        let folder = folder(&[("a.traj", &spec)]);
        let summary =
            trajc_in(folder.path(), &["check", "a.traj", "-", "--format=json"], CLEAN).json();
        assert_eq!(
            (&summary["rules"][0]["rule"], &summary["rules"][0]["failed"]),
            (&json!("lookup < refund"), &json!(1))
        );
    }
}

#[test]
fn what_is_not_a_trace_is_refused_with_its_cause() {
    native("tool,status\nlookup,ok\n").assert_refused(&["<stdin>:1", "CSV"]);
    native("lookup < refund\n").assert_refused(&["looks like a spec"]);
    native(r#"{"name": "app", "version": "1.0.0"}"#).assert_refused(&["not a trace", "`version`"]);
    native(r#"[{"name": "Ada", "age": 36}]"#).assert_refused(&["not a trace", "`age`"]);
    native(r#"[{"name": "a", "description": "A tool", "parameters": {}}]"#)
        .assert_refused(&["not a trace"]);
    native("[1, 2]").assert_refused(&["not a trace", "the number 1"]);
    native("{}").assert_refused(&["empty object"]);
    native("{'trajectory': []}").assert_refused(&["double quotes"]);
    native(b"[\"a\"]\n[\"caf\xe9\"]").assert_refused(&[":2:", "UTF-8"]);
    native(r#"{"resourceSpans": []}"#).assert_refused(&["no runs"]);
    native(&gzip(CLEAN.as_bytes())[..40]).assert_refused(&["cut off"]);
}

#[test]
fn a_cut_off_end_is_refused_at_its_line() {
    for copies in [1, 2000] {
        let lines = CLEAN.repeat(copies);
        let array = format!("[{}", lines.trim_end().replace('\n', ",\n"));
        for text in [&lines[..lines.len() - 9], &array[..array.len() - 9], &array] {
            native(text).assert_refused(&[&format!("<stdin>:{}:", 2 * copies), "cut off"]);
        }
    }
}

#[test]
fn a_spec_and_a_trace_in_the_wrong_order() {
    trajc(&["check", "examples/refund/runs.jsonl", "examples/refund/refund.traj"], "")
        .assert_refused(&["is JSON", "spec comes first"]);
    trajc(&["check", "examples", "examples/refund/refund.traj"], "")
        .assert_refused(&["spec comes first"]);
    let folder =
        folder(&[("run.traj", br#"{"environment": "x", "trajectory": [{"action": "ls"}]}"#)]);
    trajc_in(folder.path(), &["check", "run.traj", "-"], CLEAN)
        .assert_refused(&["is JSON", "SWE-agent"]);
}

#[test]
fn folders_are_read_in_order_and_other_files_are_named() {
    let folder = folder(&[
        ("logs/b.json", br#"["b"]"#),
        ("logs/a/z.jsonl.gz", &gzip(br#"["z"]"#)),
        ("logs/c.txt", br#"["c"]"#),
        ("logs/README.md", b"[a link](x)"),
        ("logs/package.json", br#"{"name": "app", "version": "1"}"#),
        ("logs/.git/x.json", br#"["hidden"]"#),
    ]);
    let output = trajc_in(folder.path(), &["show", "--format=jsonl", "logs"], "");
    let tools: Vec<_> =
        output.lines().iter().map(|run| run["trajectory"][0]["tool"].clone()).collect();
    assert_eq!((output.status, tools), (0, vec![json!("z"), json!("b"), json!("c")]));
    assert!(
        ["README.md", "package.json", ".git"].iter().all(|name| output.stderr.contains(name)),
        "{output}"
    );
}

#[test]
fn a_folder_with_no_trace_or_a_broken_one_is_refused() {
    let show = |files: &[(&str, &[u8])]| trajc_in(folder(files).path(), &["show", "."], "");
    show(&[]).assert_refused(&["folder is empty"]);
    show(&[("notes.txt", b"hello")]).assert_refused(&["notes.txt", "no run"]);
    show(&[("a.json", b"[\"a\"]"), ("b.json", b"{\"trajectory\": [")])
        .assert_refused(&["b.json:1", "cut off"]);
    show(&[("a.json", b"[\"a\"]"), ("b.jsonl", b"")]).assert_refused(&["b.jsonl", "empty"]);
}

#[test]
fn skip_bad_counts_and_lists_what_it_passes_over() {
    let trace =
        format!("starting up\n{CLEAN}{{\"trajectory\": [\n{{\"trajectory\": [7]}}\n{CLEAN}");
    let output = trajc(&["check", "-e", "never x", "--skip-bad", "--format=json", "-"], trace);
    assert_eq!(
        (output.status, &output.json()["runs"], &output.json()["skipped"]),
        (0, &json!(4), &json!(3))
    );
    assert!([":1:", ":4:", ":5:"].iter().all(|line| output.stderr.contains(line)), "{output}");
    trajc(&["check", "-e", "never x", "--skip-bad", "-"], "{\"trajectory\": 1}")
        .assert_refused(&["no run"]);
    trajc(&["check", "-e", "never x", "--skip-bad", "-", "missing.json"], CLEAN)
        .assert_refused(&["missing.json"]);
}

/// The runs, the failures of `never rm`, and what was skipped.
fn counts_with_skip_bad(trace: &[u8]) -> serde_json::Value {
    let report =
        trajc(&["check", "-e", "never rm", "--skip-bad", "--format=json", "-"], trace).json();
    json!([report["runs"], report["rules"][0]["failed"], report["skipped"]])
}

#[test]
fn a_bad_item_in_a_long_array_costs_no_other() {
    let too_deep = format!(r#"{{"trajectory":[],"x":{}{}}}"#, "[".repeat(150), "]".repeat(150));
    let not_text = b"{\"trajectory\":[\"caf\xe9 \\\"]},\",\"a\"],\"id\":1}";
    let others = r#",{"trajectory":["rm"]}"#.repeat(20_000);
    for bad in [too_deep.as_bytes(), not_text] {
        let array = [br#"[{"trajectory":["a"]},"#, bad, others.as_bytes(), b"]"].concat();
        assert_eq!(counts_with_skip_bad(&array), json!([20_001, 20_000, 1]));
    }
}

#[test]
fn a_long_trace_with_a_log_line_before_each_run_is_read_to_its_end() {
    let run = |tool| format!("working\n{{\"trajectory\":[\"{tool}\"]}}\n");
    let trace = run("a").repeat(20_000) + &run("rm");
    for start in ["", "{\"level\":1}\n{\"level\":2}\n"] {
        let counts = counts_with_skip_bad(format!("{start}{trace}").as_bytes());
        assert_eq!([&counts[0], &counts[1]], [20_001, 1]);
    }
}

#[test]
fn from_overrules_detection() {
    let step = r#"{"name": "deploy", "version": 3}"#;
    assert_eq!(
        trajc(&["show", "--format=jsonl", "--from", "native", "-"], step).json(),
        json!({"trajectory": [{"tool": "deploy"}]})
    );
    for format in ["openai", "atif", "claude-code", "codex", "codex-exec", "otel", "inspect"] {
        trajc(&["show", "--from", format, "-"], CLEAN).assert_refused(&["<stdin>"]);
    }
    trajc(&["show", "--from", "codex", "-"], r#"{"type": "note"}"#).assert_refused(&["no runs"]);
}

#[test]
fn a_request_and_its_response_in_one_record() {
    let reply = json!({"role": "assistant", "tool_calls": [{"function": {"name": "refund"}}]});
    let record = json!({"request": {"messages": [{"role": "user", "content": "Hi"}]}, "response": {"choices": [{"message": reply}]}});
    assert_eq!(
        native(record.to_string()).json()["trajectory"],
        json!([{"role": "user", "text": "Hi"}, {"tool": "refund", "unfinished": true}])
    );
}
