//! Tests that could not be judged: which are counted, which are not, and where they are told.

use serde_json::{Value, json};
use trajc::{Event, Objection, Spec, Status};

use crate::schemas::assert_valid;
use crate::support::{check, folder, trajc, trajc_in};

fn call(tool: &str, args: Value) -> Value {
    json!({"tool": tool, "args": args, "status": "ok"})
}

fn ended(tool: &str, result: Value) -> Value {
    json!({"tool": tool, "result": result})
}

/// What `check` could not judge in these runs.
fn unjudged(rules: &str, runs: &[Value], flags: &[&str]) -> Vec<Value> {
    let lines: String = runs.iter().map(|run| format!("{run}\n")).collect();
    let arguments = [&["check", "-e", rules, "--format", "json", "-"], flags].concat();
    let summary = trajc(&arguments, lines).json();
    assert_valid("summary", std::slice::from_ref(&summary));
    let warnings = summary["warnings"].as_array().unwrap();
    warnings.iter().filter_map(|warning| warning.get("unjudged").cloned()).collect()
}

fn run(steps: &[Value]) -> Value {
    json!({"trajectory": steps})
}

#[test]
fn each_cause_is_counted_beside_a_sound_run() {
    let sound = run(&[call("pay", json!({"n": 1, "id": 1, "to": ["a"], "command": "ls"}))]);
    let pay = |args| call("pay", args);
    for (rules, step, kind) in [
        ("never pay(n > 9)", pay(json!({"n": "1,200"})), "wrong_type"),
        ("never pay(n == 1200)", pay(json!({"n": "1,200"})), "wrong_type"),
        ("never pay(rush == true)", pay(json!({"rush": "true"})), "wrong_type"),
        ("never pay(not signed)", pay(json!({"signed": "false"})), "wrong_type"),
        (r#"never pay(cc in ["x", "y"])"#, pay(json!({"cc": ["x"]})), "wrong_type"),
        (r#"never pay(to[*] == "x")"#, pay(json!({"to": "x"})), "wrong_type"),
        ("never pay(cc.id == 1)", pay(json!({"cc": [{"id": 1}]})), "wrong_type"),
        ("never pay(len(m) > 1)", pay(json!({"m": 12})), "wrong_type"),
        ("never pay(n > 9, n < 99)", pay(json!("n=50")), "not_json"),
        ("never pay(@result.n > 9)", ended("pay", json!("{'n': 50}")), "not_json"),
        ("sum(pay.n) < 9", pay(json!({"n": "$50"})), "wrong_type"),
        ("pay.to[*] from user", pay(json!({"to": "x"})), "wrong_type"),
        ("count(pay) <= 1 per id", pay(json!("{\"id\": 1")), "not_json"),
        (r#"never sh("rm")"#, call("ops_shell", json!("cd a\nrm b")), "unseen_script"),
        (r#"never sh("rm")"#, call("x", json!("{'cmd': 'rm b'}")), "unseen_script"),
        (r#"never sh("rm")"#, call("x", json!("rm b")), "unseen_script"),
        (
            r#"never writes "src/**""#,
            call("Edit", json!({"file_path": "/r/src/a"})),
            "unknown_folder",
        ),
        (r#"never sh("rm")"#, call("ops_cmd", json!({"script": "rm b"})), "unseen_script"),
        (r#"never sh("rm")"#, call("x", json!({"cmd": ["cd a", "rm b"]})), "unseen_script"),
        ("no errors", ended("pay", json!("?")), "no_status"),
        (
            "error when @result.bad; no errors",
            json!({"tool": "pay", "result": {"bad": 1}, "ok": true}),
            "error_when_overruled",
        ),
        (
            "error when @result.n > 0; no errors",
            ended("pay", json!({"n": "x"})),
            "error_when_unjudged",
        ),
        ("count(pay) <= 1", call("PAY", json!({})), "near_name"),
        ("never wire_money", call("functions.wireMoney", json!({})), "near_name"),
        ("never drop_*", call("db/DropTable", json!({})), "near_name"),
        (r#"never "bank.wire""#, call("wire", json!({})), "near_name"),
    ] {
        let found = unjudged(rules, &[sound.clone(), run(&[step.clone(), step])], &[]);
        let found = Vec::from_iter(
            found.iter().map(|it| json!([it["kind"], it["count"], it["first"]["line"]])),
        );
        assert_eq!(found, [json!([kind, 2, 2])], "{rules}");
    }
}

#[test]
fn what_is_absent_known_or_cannot_matter_is_not_counted() {
    let pay = |args| call("pay", args);
    for (rules, step) in [
        ("never pay(n > 9); sum(pay.n) < 9; count(pay) < 2 per n", pay(json!({}))),
        ("never pay(n.m > 9 or n > 9 or len(n) > 1)", pay(json!({"n": null}))),
        ("never pay(n > 9)", pay(json!(""))),
        ("never pay(n > 9)", call("quote", json!({"n": "1,200"}))),
        (r#"never pay(n > 9, unit == "USD")"#, pay(json!({"n": "1,200", "unit": "EUR"}))),
        ("never pay(n[*] > 9)", pay(json!({"n": ["1,200", 10]}))),
        ("never pay(n == 5)", pay(json!({"n": "auto"}))),
        ("never pay(@result.n > 9)", ended("pay", json!("Error: no n: try later"))),
        (
            "count(pay) < 2 per id | @result.id",
            json!({"tool": "pay", "args": "?", "result": {"id": 1}}),
        ),
        (r#"never sh("rm")"#, call("search", json!("how to use rm"))),
        (r#"never writes "src/**""#, call("Edit", json!({"file_path": "/r/docs/a"}))),
        (r#"never sh("rm")"#, call("KillShell", json!({"shell_id": "1"}))),
        ("ok quote < pay", ended("quote", json!("?"))),
        ("if called pay then no errors", ended("quote", json!("?"))),
        ("called pay except failed pay", ended("pay", json!("?"))),
        (r#"never any(@status == "unset")"#, ended("pay", json!("?"))),
        ("unset is ok; no errors", ended("pay", json!("?"))),
        ("error when not @result.done; no errors", pay(json!({}))),
        ("never drop_*", call("dropdown", json!({}))),
        ("never get_user; called get_*", call("get_users", json!({}))),
        ("never pay; called Pay", call("Pay", json!({}))),
        (r#"tools pay, "x.pay"; never pay"#, call("x.pay", json!({}))),
        ("never mcp__a__pay", call("mcp__b__pay", json!({}))),
    ] {
        let verdict = check(rules, run(&[step]));
        assert!(verdict.warnings().is_empty(), "{}", verdict.warnings()[0]);
    }
}

#[test]
fn a_fact_counts_where_the_rule_depends_on_it() {
    let runs = [json!({"metadata": {"n": "1,200"}, "trajectory": ["a"]})];
    let found = unjudged("if meta.n > 9 then never a; meta.n > 9 or called a", &runs, &[]);
    let first =
        json!({"file": "<stdin>", "line": 1, "step": null, "tool": null, "value": "\"1,200\""});
    let rule = "if meta.n > 9 then never a";
    assert_eq!(found, [json!({"rule": rule, "kind": "wrong_type", "count": 1, "first": first})]);
}

#[test]
fn the_count_and_the_example_do_not_depend_on_jobs() {
    let amount = |n: usize| if n % 1000 == 700 { json!(format!("{n},5")) } else { json!(1) };
    let runs = Vec::from_iter(
        (0..9000).map(|n| run(&[call("pay", json!({"n": amount(n), "pad": "x".repeat(200)}))])),
    );
    let found = unjudged("never pay(n > 9)", &runs, &["--jobs", "1"]);
    assert_eq!((&found[0]["count"], &found[0]["first"]["line"]), (&json!(9), &json!(701)));
    assert_eq!(found, unjudged("never pay(n > 9)", &runs, &["--jobs", "4"]));
}

#[test]
fn every_report_is_written_says_so_and_can_be_redacted() {
    let trace = run(&[call("pay", json!({"n": "7secret"}))]).to_string();
    for format in ["text", "markdown", "html", "junit", "github"] {
        let arguments =
            ["check", "-e", "never pay(n > 9)", "--strict", "--redact", "--format", format, "-"];
        let output = trajc(&arguments, &trace);
        output.assert_refused(&["could not judge 1 step", "--strict"]);
        assert!(output.stdout.contains("PASS with 1 warning"), "{output}");
        assert!(!output.to_string().contains("7secret"), "{output}");
    }
}

#[test]
fn diff_counts_the_candidates() {
    let side = |n: Value| {
        json!({"case_id": "c", "trajectory": [call("pay", json!({"n": n}))]}).to_string()
    };
    let (old, new) = (side(json!(1)), side(json!("1,200")));
    let files = folder(&[("old.jsonl", old.as_bytes()), ("new.jsonl", new.as_bytes())]);
    let arguments = ["diff", "old.jsonl", "new.jsonl", "-e", "never pay(n > 9)", "--strict"];
    trajc_in(files.path(), &arguments, "")
        .assert_refused(&["could not judge 1 step", "new.jsonl:1"]);
}

#[test]
fn a_guard_tells_of_each_once_and_still_guards() {
    let mut guard = Spec::compile("never pay(n > 9); no errors").unwrap().guard();
    let pay = |n: Value| Event::step("pay").with_args(json!({"n": n}));
    let rules = |all: &[Objection]| {
        assert!(all.iter().all(|it| it.is_unjudged() && it.is_warning()));
        Vec::from_iter(all.iter().map(|it| it.rule().to_owned()))
    };
    let decision = guard.ask(pay(json!("1,200")));
    assert_eq!(rules(decision.warnings()), ["never pay(n > 9)"]);
    assert!(guard.record(decision.call().unwrap(), |it| it).is_empty());
    assert_eq!(rules(&guard.take_unjudged()), ["no errors"]);
    let decision = guard.ask(pay(json!(1)));
    assert!(decision.warnings().is_empty());
    assert!(guard.record(decision.call().unwrap(), |it| it.with_status(Status::Ok)).is_empty());
    assert!(guard.take_unjudged().is_empty());
    assert!(!guard.ask(pay(json!(10))).allowed());
}

#[test]
fn a_hook_tells_the_user_and_decides_nothing() {
    let state = folder(&[]);
    let event = json!({"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "pay", "tool_input": {"n": "1,200"}});
    let arguments = ["guard", "hook", "-e", "never pay(n > 9)", "--state", "."];
    let reply = trajc_in(state.path(), &arguments, event.to_string()).json();
    assert!(reply["systemMessage"].as_str().unwrap().contains("could not be judged"), "{reply}");
    assert!(reply["hookSpecificOutput"].get("permissionDecision").is_none());
}
