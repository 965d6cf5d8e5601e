//! The reports for CI, and what they do with text that is trying to be more than text.

use serde_json::json;

use crate::support::{folder, read, root, trajc, trajc_in};

const FORMATS: [&str; 7] = ["text", "json", "jsonl", "junit", "github", "markdown", "html"];
pub const HOSTILE: &str = "</script></pre><img src=x onerror=alert(1)>]]>&\u{1b}[2J\u{9b}\0\u{ffff}\r\n::error::x ::error::y ##[error]z |`[a](b)%0A";
pub const HOSTILE_RULES: &str =
    "lookup < any per id; any.id from user; no errors; output == 1; no errors";

/// Two trials that have `text` wherever text can be.
pub fn runs_full_of(text: &str, name: &str) -> String {
    let step = json!({"tool": name, "args": {"id": text, name: 1}, "result": text, "error": text});
    let run = |trial, steps| json!({"case_id": name, "trial": trial, "output": text, "grade": "fail", "trajectory": steps});
    format!(
        "{}\n{}\n",
        run(0, json!([{"role": "user", "text": format!("x{text}x")}, step])),
        run(1, json!([]))
    )
}

fn refunds(format: &str) -> String {
    let rules = "ok lookup < refund else \"Look it up, 100%.\"\nnever delete_customer | drop\nwarn steps <= 5";
    trajc(&["check", "-e", rules, "examples/refund/runs.jsonl", "--format", format], "").to_string()
}

#[test]
fn snapshots() {
    for format in ["junit", "github", "markdown"] {
        insta::assert_snapshot!(format, refunds(format));
    }
}

#[test]
fn a_hostile_trace_stays_text_in_every_report() {
    let trace = runs_full_of(HOSTILE, HOSTILE);
    let checks = FORMATS.map(|format| {
        (format, trajc(&["check", "-e", HOSTILE_RULES, "--format", format, "-"], &trace))
    });
    let baseline =
        json!({"case_id": HOSTILE, "grade": "pass", "trajectory": ["lookup"]}).to_string();
    let candidate = trace.lines().next().unwrap();
    let diffs = ["text", "json", "markdown", "html"].map(|format| {
        (
            format,
            crate::diff_command::diff(
                &baseline,
                candidate,
                &["-e", HOSTILE_RULES, "--format", format],
            ),
        )
    });
    for (format, output) in checks.into_iter().chain(diffs) {
        let text = output.stdout + &output.stderr;
        assert!(
            text.contains("onerror")
                && !text.contains(['\x1b', '\u{9b}', '\0', '\r', '\u{ffff}'])
                && !text.contains("##["),
            "{format}: {text}"
        );
        let commands: Vec<&str> =
            text.lines().filter(|line| line.trim_start().starts_with("::")).collect();
        assert_eq!(commands.len(), if format == "github" { 5 } else { 0 }, "{format}: {text}");
        assert!(commands.iter().all(|line| line.starts_with("::error file=<rules>,line=1,title=")));
        assert!(
            !["junit", "markdown", "html"].contains(&format) || !text.contains("<img"),
            "{format}: {text}"
        );
    }
}

#[test]
fn junit_is_valid_with_distinct_names() {
    let output = trajc(
        &["check", "-e", HOSTILE_RULES, "--format=junit", "-"],
        runs_full_of(HOSTILE, HOSTILE),
    );
    let document = roxmltree::Document::parse(&output.stdout).unwrap();
    let names = document
        .descendants()
        .filter(|node| node.has_tag_name("testcase"))
        .map(|test| test.attribute("name").unwrap());
    assert_eq!(
        names.collect::<Vec<_>>(),
        ["lookup < any per id", "any.id from user", "no errors", "output == 1", "no errors (2)"]
    );
}

#[test]
fn redaction_keeps_values_out_of_every_report() {
    let trace = runs_full_of("SECRET", "pay");
    for format in FORMATS {
        let report = |flags: &[&str]| {
            trajc(
                &[&["check", "-e", HOSTILE_RULES, "--format", format, "-"], flags].concat(),
                &trace,
            )
            .to_string()
        };
        assert!(
            !report(&["--redact"]).contains("SECRET") && report(&["--redact"]).contains("pay"),
            "{format}"
        );
        assert_eq!(report(&[]).contains("SECRET"), format != "json", "{format}");
    }
    let output = crate::diff_command::diff(
        &json!({"case_id": "pay", "trajectory": []}).to_string(),
        trace.lines().next().unwrap(),
        &["-e", HOSTILE_RULES, "--redact"],
    );
    assert!(output.stdout.contains("now breaks") && !output.stdout.contains("SECRET"), "{output}");
}

#[test]
fn one_check_prints_text_and_writes_the_rest_to_files() {
    let (folder, trace) = (folder(&[]), root().join("examples/refund/runs.jsonl"));
    let check = ["check", "-e", "ok lookup < refund", trace.to_str().unwrap()];
    let files = FORMATS.map(|format| format!("--output={format}=out/{format}"));
    let output =
        trajc_in(folder.path(), &[&check[..], &files.each_ref().map(String::as_str)].concat(), "");
    assert_eq!((output.status, output.stdout), (1, trajc(&check, "").stdout));
    for format in FORMATS {
        let written = std::fs::read_to_string(folder.path().join("out").join(format)).unwrap();
        assert_eq!(written, trajc(&[&check[..], &["--format", format]].concat(), "").stdout);
    }
}

#[test]
fn a_report_never_overwrites_the_input() {
    let folder = folder(&[("runs.jsonl", b"[\"a\"]"), ("logs/a.jsonl", b"[\"a\"]")]);
    trajc_in(
        folder.path(),
        &["check", "-e", "never a", "runs.jsonl", "-o", "jsonl=./runs.jsonl"],
        "",
    )
    .assert_refused(&["overwritten"]);
    trajc_in(folder.path(), &["check", "-e", "never a", "logs", "-o", "jsonl=logs/a.jsonl"], "")
        .assert_refused(&["logs"]);
    trajc_in(folder.path(), &["check", "-e", "never a", "runs.jsonl", "-o", "report.xml"], "")
        .assert_refused(&["FORMAT=FILE"]);
    assert!(
        ["runs.jsonl", "logs/a.jsonl"]
            .iter()
            .all(|name| std::fs::read(folder.path().join(name)).unwrap() == b"[\"a\"]")
    );
}

#[test]
fn a_broken_spec_leaves_no_earlier_report_behind() {
    let commands: [&[&str]; 3] = [&["check", "t"], &["diff", "t", "t"], &["run", "--", "true"]];
    for command in commands {
        let files = folder(&[("t", b"[\"a\"]"), ("old.md", b"PASS")]);
        let flags = ["-e", "nevr a", "-o", "markdown=old.md"];
        let output = trajc_in(files.path(), &[&command[..1], &flags, &command[1..]].concat(), "");
        output.assert_refused(&["never"]);
        assert_eq!(read(files.path().join("old.md")), "", "{command:?}");
    }
}

#[test]
fn a_warning_reaches_every_report_and_fails_a_strict_check() {
    let check = |rules, flag: &str| trajc(&["check", "-e", rules, flag, "-"], r#"["refund"]"#);
    for format in ["json", "junit", "github", "markdown", "html"] {
        let output = check("never refnd", &format!("--format={format}"));
        assert!(output.status == 0 && output.stdout.contains("no step matches"), "{output}");
    }
    for rules in ["never refnd", "never errors", "a < b"] {
        check(rules, "--strict").assert_refused(&["1 warning under `--strict`"]);
    }
    assert_eq!(check("called refund", "--strict").status, 0);
}
