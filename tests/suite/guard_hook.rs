//! `trajc guard hook`, given the events that Claude Code sends.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::schemas::assert_valid;
use crate::support::{Output, folder, json_lines, read, trajc_in};

struct Host {
    folder: tempfile::TempDir,
    flags: Vec<&'static str>,
}

impl Host {
    fn new(spec: &str, flags: &[&'static str]) -> Self {
        Self { folder: folder(&[("rules.traj", spec.as_bytes())]), flags: flags.to_vec() }
    }

    fn trajc(&self, arguments: &[&str], input: &str) -> Output {
        trajc_in(self.folder.path(), arguments, input)
    }

    /// The reply, or `null` for silence.
    #[track_caller]
    fn send_text(&self, input: &str) -> Value {
        let arguments = [&["guard", "hook", "rules.traj", "--state", "state"], &self.flags[..]];
        let output = self.trajc(&arguments.concat(), input);
        assert_eq!(output.status, 0, "{output}");
        if output.stdout.is_empty() { Value::Null } else { output.json() }
    }

    #[track_caller]
    fn send(&self, event: &str, mut input: Value) -> Value {
        input["hook_event_name"] = event.into();
        input.as_object_mut().unwrap().entry("session_id").or_insert("s".into());
        self.send_text(&input.to_string())
    }

    #[track_caller]
    fn ask(&self, id: &str, tool: &str, args: Value) -> Value {
        self.send("PreToolUse", json!({"tool_use_id": id, "tool_name": tool, "tool_input": args}))
    }

    fn end(&self, event: &str, id: &str, tool: &str, mut more: Value) -> Value {
        (more["tool_use_id"], more["tool_name"]) = (id.into(), tool.into());
        self.send(event, more)
    }

    fn journal(&self) -> PathBuf {
        self.folder.path().join("state/session-s.jsonl")
    }

    fn steps(&self) -> Value {
        let mut run = self.trajc(&["show", "--format", "jsonl", "state"], "").json();
        for event in run["trajectory"].as_array_mut().unwrap() {
            assert!(event.as_object_mut().unwrap().remove("time").is_some());
        }
        run["trajectory"].take()
    }
}

#[track_caller]
fn denial(reply: &Value) -> &str {
    let output = &reply["hookSpecificOutput"];
    assert!(
        output["hookEventName"] == "PreToolUse" && output["permissionDecision"] == "deny",
        "{reply}"
    );
    output["permissionDecisionReason"].as_str().unwrap()
}

#[test]
fn a_session_is_guarded_and_its_journal_is_a_trace() {
    let rules =
        r#"ok sh("cargo test") < sh("git commit") since Edit else "Commits must be green.""#;
    let host = Host::new(rules, &[]);
    let bash = |id, command: &str| host.ask(id, "Bash", json!({"command": command}));
    assert_eq!(host.send("UserPromptSubmit", json!({"prompt": "Fix it."})), Value::Null);
    host.send("UserPromptSubmit", json!({"prompt": "<task-notification>done"}));
    assert_eq!(bash("1", "cargo test"), Value::Null);
    let failure = json!({"error": "Exit code 101\nfailed", "duration_ms": 1500});
    assert_eq!(host.end("PostToolUseFailure", "1", "Bash", failure), Value::Null);
    assert_eq!(
        denial(&bash("2", "git add . && git commit")).lines().collect::<Vec<_>>()[2..],
        ["  advice: Commits must be green.", "  remedy: run `cargo test` successfully first"]
    );
    bash("3", "cargo test");
    host.end("PostToolUse", "3", "Bash", json!({"tool_response": {"stdout": "ok", "stderr": ""}}));
    assert_eq!(bash("4", "git commit"), Value::Null);
    assert_eq!(host.send("Stop", json!({"last_assistant_message": "Done."})), Value::Null);
    assert_eq!(host.send("SessionStart", json!({})), Value::Null);

    let (test, error) = (json!({"command": "cargo test"}), "Exit code 101\nfailed");
    assert_eq!(
        host.steps(),
        json!([
            {"role": "user", "text": "Fix it."},
            {"tool": "Bash", "args": test, "result": error, "status": "error", "code": 101, "message": error, "duration": 1.5},
            {"tool": "Bash", "args": test, "result": "ok", "status": "ok"},
            {"tool": "Bash", "args": {"command": "git commit"}, "unfinished": true},
            {"role": "assistant", "text": "Done."},
        ])
    );
    assert_eq!(host.trajc(&["check", "rules.traj", "state"], "").status, 0);
    assert_valid("journal", &json_lines(&read(host.journal())));
}

#[test]
fn an_earlier_script_means_what_it_meant_when_it_was_judged() {
    let scripts = [
        ("sudo bash -c 'cargo  test'", true),
        ("cargo test )(", true),
        ("echo 'cargo test'", false),
    ];
    for (script, runs_the_tests) in scripts {
        let host = Host::new(r#"sh("cargo test") < commit"#, &[]);
        host.ask("1", "Bash", json!({"command": script}));
        assert_eq!(host.ask("2", "commit", json!({})).is_null(), runs_the_tests, "{script}");
    }
}

#[test]
fn a_result_is_the_text_that_the_model_reads_and_loses_nothing() {
    let text = json!({"type": "text", "text": "a"});
    let resource = json!({"type": "resource", "resource": {"uri": "u:1", "text": "b"}});
    let data = json!({"content": [{"id": 1}], "stdout": "a"});
    let cases = [
        ("t", json!("a"), json!("a")),
        ("Read", json!({"file": {"content": "a"}}), json!("a")),
        ("t", json!([text, resource]), json!("a\nu:1\nb")),
        ("t", json!({"content": [text], "structuredContent": {"result": "a"}}), json!("a")),
        (
            "t",
            json!({"content": [text], "structuredContent": {"id": 1}}),
            json!({"content": "a", "id": 1}),
        ),
        ("t", data.clone(), data),
    ];
    for (tool, response, result) in cases {
        let host = Host::new("steps <= 9", &[]);
        let more = json!({"tool_response": response, "agent_id": "x1", "agent_type": "Explore"});
        host.end("PostToolUse", "1", tool, more);
        let step =
            json!({"tool": tool, "result": result, "status": "ok", "agent": "Explore", "depth": 1});
        assert_eq!(host.steps(), json!([step]));
    }
}

#[test]
fn a_command_in_the_background_has_not_succeeded() {
    let host = Host::new("ok Bash < commit", &[]);
    host.end("PostToolUse", "1", "Bash", json!({"tool_input": {"run_in_background": true}}));
    denial(&host.ask("2", "commit", json!({})));
}

#[test]
fn a_command_that_timed_out_has_the_status_that_it_ends_with() {
    for (ending, status) in [("completed", "ok"), ("failed", "error")] {
        let host = Host::new("ok Bash < commit", &[]);
        let response = json!({"stdout": "so far", "backgroundTaskId": "b"});
        host.end("PostToolUse", "1", "Bash", json!({"tool_response": response}));
        denial(&host.ask("2", "commit", json!({})));
        let notice = format!("<tool-use-id>1</tool-use-id><status>{ending}</status>");
        let prompt = format!("<task-notification>{notice}</task-notification>");
        host.send("UserPromptSubmit", json!({"prompt": prompt}));
        assert_eq!(host.ask("3", "commit", json!({})).is_null(), status == "ok");
        let step = &host.steps()[0];
        assert!(step["status"] == status && step["result"] == "so far", "{step}");
    }
}

#[test]
fn paths_start_at_the_folder_of_the_first_call() {
    let host = Host::new(r#"never writes "src/*.rs""#, &[]);
    let touch = |cwd| {
        let args = json!({"command": "touch a.rs"});
        host.send("PreToolUse", json!({"cwd": cwd, "tool_name": "Bash", "tool_input": args}))
    };
    assert_eq!(touch("/repo"), Value::Null);
    denial(&touch("/repo/src"));
    assert_eq!(host.steps()[0]["cwd"], "/repo");
}

#[test]
fn a_prompt_is_what_follows_the_editor_s_context() {
    let host = Host::new("steps <= 9", &[]);
    let context = "<ide_opened_file>a.rs</ide_opened_file>\n<ide_selection>yes</ide_selection>\n";
    for typed in ["No, stop.", ""] {
        host.send("UserPromptSubmit", json!({"prompt": format!("{context}{typed}")}));
    }
    assert_eq!(host.steps(), json!([{"role": "user", "text": "No, stop."}]));
}

#[test]
fn a_forbidden_call_that_overlapped_another_does_not_switch_its_rule_off() {
    let mut host = Host::new("ok Read < Edit per file", &["--shadow"]);
    host.ask("1", "Read", json!({"file": "c"}));
    host.ask("2", "Edit", json!({"file": "a"}));
    host.end("PostToolUse", "1", "Read", json!({}));
    host.flags.clear();
    denial(&host.ask("3", "Edit", json!({"file": "b"})));
}

#[test]
fn calls_without_ids_are_paired_by_name_and_arguments() {
    let host = Host::new("steps <= 9", &[]);
    for (event, n) in [("PreToolUse", 1), ("PreToolUse", 2), ("PostToolUseFailure", 2)] {
        host.send(event, json!({"tool_name": "t", "tool_input": {"n": n}}));
    }
    let ended = json!({"tool": "t", "args": {"n": 2}, "status": "error"});
    assert_eq!(host.steps(), json!([{"tool": "t", "args": {"n": 1}, "unfinished": true}, ended]));
}

#[test]
fn a_stop_is_blocked_once_for_each_debt() {
    let host = Host::new("Edit -> test", &[]);
    let stop = |active: bool| host.send("Stop", json!({"stop_hook_active": active}));
    host.ask("1", "Edit", json!({}));
    assert_eq!(stop(true), Value::Null);
    let reply = stop(false);
    assert_eq!(reply["decision"], "block");
    assert!(reply["reason"].as_str().unwrap().ends_with("remedy: call test"), "{reply}");
    assert_eq!(stop(false), Value::Null);
    host.send("UserPromptSubmit", json!({"prompt": "Go on."}));
    assert_eq!(stop(false), Value::Null);
    host.ask("4", "Edit", json!({}));
    assert_eq!(stop(false)["decision"], "block");
    host.ask("2", "test", json!({}));
    host.ask("3", "Edit", json!({}));
    assert_eq!(stop(false)["decision"], "block");
}

#[test]
fn warnings_and_late_breaks_are_told_once_and_decide_nothing() {
    let host = Host::new("warn never a; no errors", &[]);
    let fail = |id| host.end("PostToolUseFailure", id, "a", json!({"error": "no"}));
    for (reply, rule) in [(host.ask("1", "a", json!({})), "never a"), (fail("1"), "no errors")] {
        let output = &reply["hookSpecificOutput"];
        assert!(output["additionalContext"].as_str().unwrap().contains(rule), "{reply}");
        assert!(output["permissionDecision"].is_null() && reply["decision"].is_null());
    }
    assert_eq!((host.ask("2", "a", json!({})), fail("2")), (Value::Null, Value::Null));
}

#[test]
fn of_forty_simultaneous_calls_five_are_allowed() {
    let host = &Host::new("count(pay) <= 5", &[]);
    let allowed = std::thread::scope(|scope| {
        let ask = |id: u32| scope.spawn(move || host.ask(&id.to_string(), "pay", json!({})));
        let calls = Vec::from_iter((0..40).map(ask));
        calls.into_iter().map(|call| call.join().unwrap()).filter(Value::is_null).count()
    });
    assert_eq!((allowed, host.steps().as_array().unwrap().len()), (5, 5));
}

#[test]
fn a_kill_in_mid_write_loses_no_earlier_event() {
    let host = Host::new("count(pay) <= 2", &[]);
    host.ask("1", "pay", json!({}));
    let first = read(host.journal()).len();
    host.ask("2", "pay", json!({"to": "Zoë"}));
    let whole = read(host.journal()).into_bytes();
    for cut in [first + 1, first + 9, first + 60, whole.len() - 5, whole.len() - 2, whole.len() - 1]
    {
        std::fs::write(host.journal(), &whole[..cut]).unwrap();
        let kept = if cut == whole.len() - 1 { 2 } else { 1 };
        assert_eq!(host.steps().as_array().unwrap().len(), kept, "{cut}");
        assert_eq!(host.ask("3", "pay", json!({})).is_null(), kept == 1, "{cut}");
        denial(&host.ask("4", "pay", json!({})));
        assert_eq!(json_lines(&read(host.journal())).len(), kept + 2);
    }
}

#[test]
fn a_guard_that_cannot_run_denies_calls_but_never_a_prompt() {
    let newer = "{\"trajc_journal\":2,\"event\":\"call\"}\n";
    let faults = [
        ("rules.traj", "nevr a", "never"),
        ("rules.traj", "", "no rule"),
        ("state", "a file", "cannot use the journal"),
        ("state/session-s.jsonl", "garbage", "session-s.jsonl:1"),
        ("state/session-s.jsonl", newer, "upgrade trajc"),
    ];
    for (file, text, cause) in faults {
        for flags in [&[][..], &["--fail-open"], &["--shadow"]] {
            let files = [("rules.traj", &b"never b"[..]), (file, text.as_bytes())];
            let host = Host { folder: folder(&files), flags: flags.to_vec() };
            let reply = host.ask("1", "a", json!({}));
            assert!(
                if flags.is_empty() { denial(&reply).contains(cause) } else { reply.is_null() },
                "{reply}"
            );
            for event in ["UserPromptSubmit", "Stop"] {
                let reply = host.send(event, json!({"prompt": "hi"}));
                assert!(reply["decision"].is_null());
                assert!(reply["systemMessage"].as_str().unwrap().contains(cause), "{reply}");
            }
            assert_eq!(read(host.folder.path().join(file)), text);
        }
    }
}

#[test]
fn bad_input_and_bad_flags_deny() {
    let host = Host::new("never b", &[]);
    let deep = format!("{}{}", "[".repeat(300), "]".repeat(300));
    let call = format!(
        r#"{{"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "a", "tool_input": {deep}}}"#
    );
    for input in [
        "",
        "{",
        r#"["Stop"]"#,
        "{}",
        r#"{"hook_event_name": "PreToolUse", "session_id": "s"}"#,
        &call,
    ] {
        denial(&host.send_text(input));
    }
    let host = Host::new("never b", &["--shadoe"]);
    assert!(denial(&host.ask("1", "a", json!({}))).contains("--shadoe"));
    assert!(host.send("UserPromptSubmit", json!({"prompt": "hi"}))["decision"].is_null());
}

#[test]
fn shadow_records_what_it_would_deny_and_enforcing_can_follow() {
    let mut host = Host::new("never rm; called test", &["--shadow"]);
    for id in ["1", "2"] {
        assert_eq!(host.ask(id, "rm", json!({})), Value::Null);
    }
    assert_eq!(host.send("Stop", json!({})), Value::Null);
    let lines = json_lines(&read(host.journal()));
    assert_eq!(lines.iter().filter(|line| line["objections"][0]["rule"] == "never rm").count(), 2);
    assert_eq!(host.trajc(&["check", "rules.traj", "state"], "").status, 1);
    host.flags.clear();
    assert!(denial(&host.ask("3", "rm", json!({}))).contains("step 3 (rm)"));
}

#[test]
fn each_session_has_a_private_file_whatever_its_id() {
    let host = Host::new("count(a) <= 1", &[]);
    let long = "x".repeat(5000);
    let ids = ["../../up", "/root", "", ".", "a", "A", "%41", "é\0\n", &long, &format!("{long}y")];
    for id in ids {
        let reply = host.send("PreToolUse", json!({"session_id": id, "tool_name": "a"}));
        assert_eq!(reply, Value::Null, "{id}");
    }
    let state = host.folder.path().join("state");
    let files = Vec::from_iter(state.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    let is_journal = |path: &&PathBuf| path.extension().is_some_and(|it| it == "jsonl");
    assert_eq!(files.iter().filter(is_journal).count(), ids.len());
    #[cfg(unix)]
    for path in files.iter().chain([&state]) {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0);
    }
}

#[cfg(unix)]
#[test]
fn the_printed_settings_work_from_any_folder() {
    let host = Host::new("never a; cost < 1; never failed span", &[]);
    let arguments = ["guard", "hook", "rules.traj", "--state", "it's here", "--print-settings"];
    let output = host.trajc(&arguments, "");
    assert_eq!(output.stderr.matches("a hook cannot enforce").count(), 2, "{output}");
    let hooks = &output.json()["hooks"];
    assert_eq!(hooks.as_object().unwrap().len(), 8);
    let command = hooks["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let event = r#"{"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "a"}"#;
    let mut shell = std::process::Command::new("sh");
    let reply = shell.args(["-c", &format!("echo '{event}' | {command}")]).output().unwrap();
    assert!(denial(&serde_json::from_slice(&reply.stdout).unwrap()).contains("never a"));
    assert!(host.folder.path().join("it's here/session-s.jsonl").exists());
}
