//! `trajc guard hook` under each coding agent, and while its spec is broken.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Output, folder, json_lines, read, root, trajc_in};

const TESTED: &str = r#"ok sh("pytest") < sh("git commit") since writes "*.py""#;

pub struct Hook(tempfile::TempDir);

impl Hook {
    pub fn new(spec: &str) -> Self {
        Self(folder(&[("rules.traj", spec.as_bytes())]))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: impl ToString) {
        std::fs::write(self.path(name), text.to_string()).unwrap();
    }

    fn run(&self, flags: &[&str], input: &str) -> Output {
        let arguments = [&["guard", "hook", "rules.traj", "--state", "state"], flags];
        trajc_in(self.0.path(), &arguments.concat(), input)
    }

    /// The reply, or `null` for silence.
    #[track_caller]
    fn send(&self, name: &str, mut event: Value) -> Value {
        event["hook_event_name"] = name.into();
        event.as_object_mut().unwrap().entry("session_id").or_insert("s".into());
        let output = self.run(&[], &event.to_string());
        assert_eq!(output.status, 0, "{output}");
        if output.stdout.is_empty() { Value::Null } else { output.json() }
    }

    fn claude(&self, name: &str, id: &str, command: &str) -> Value {
        self.send(name, bash(id, command))
    }

    fn codex(&self, name: &str, id: &str, command: &str) -> Value {
        let mut event = bash(id, command);
        (event["turn_id"], event["transcript_path"]) = ("t".into(), "rollout.jsonl".into());
        if name == "PostToolUse" {
            event["tool_response"] = "Exit code: 0\nOutput:\nall is well".into();
        }
        self.send(name, event)
    }

    /// Proposes a command, or with a `result` ends it.
    fn gemini(&self, command: &str, result: Option<&str>) -> Value {
        let mut event =
            json!({"tool_name": "run_shell_command", "tool_input": {"command": command}});
        let Some(result) = result else { return self.send("BeforeTool", event) };
        event["tool_response"] = json!({"llmContent": result});
        self.send("AfterTool", event)
    }

    /// Each step's status, and the roles of the messages.
    fn statuses(&self) -> String {
        let run = trajc_in(self.0.path(), &["show", "--format", "jsonl", "state"], "").json();
        let events = run["trajectory"].as_array().unwrap().iter();
        let words =
            events.map(|it| it["status"].as_str().or(it["role"].as_str()).unwrap_or("none"));
        Vec::from_iter(words).join(" ")
    }

    /// The calls of a recording that are denied, from 1. Their later events are left out.
    pub fn replay(&self, recording: &Path) -> Vec<usize> {
        let identity = |it: &Value| it.get("tool_use_id").unwrap_or(&it["tool_input"]).clone();
        let (mut calls, mut denied, mut left_out) = (0, Vec::new(), Vec::new());
        for mut event in json_lines(&read(recording.join("hooks.jsonl"))) {
            if let Some(name) =
                event["transcript_path"].as_str().and_then(|it| it.rsplit('/').next())
            {
                event["transcript_path"] = json!(recording.join("log").join(name));
            }
            let name = event["hook_event_name"].as_str().unwrap().to_owned();
            let proposes = matches!(&*name, "PreToolUse" | "BeforeTool");
            if proposes {
                left_out.retain(|it| *it != identity(&event));
            } else if left_out.contains(&identity(&event)) {
                continue;
            }
            let reply = self.send(&name, event.clone());
            assert!(!reply.to_string().contains("cannot run"), "{reply}");
            calls += usize::from(proposes);
            let decision =
                if name == "BeforeTool" { &reply["decision"] } else { permission(&reply) };
            if proposes && decision == "deny" {
                denied.push(calls);
                left_out.push(identity(&event));
            }
        }
        denied
    }
}

fn bash(id: &str, command: &str) -> Value {
    json!({"tool_use_id": id, "tool_name": "Bash", "tool_input": {"command": command}})
}

fn permission(reply: &Value) -> &Value {
    &reply["hookSpecificOutput"]["permissionDecision"]
}

fn response_item(payload: Value) -> String {
    format!("{}\n", json!({"type": "response_item", "payload": payload}))
}

#[test]
fn the_same_session_gets_the_same_answers_in_each_host() {
    for host in ["claude-code", "codex", "gemini-cli"] {
        let hook = Hook::new(&format!("{TESTED}; never sh(\"git push -f\")"));
        assert_eq!(hook.replay(&root().join("tests/hooks").join(host)), [1, 3], "{host}");
        assert_eq!(hook.statuses(), "user error ok ok assistant", "{host}");
        let check = trajc_in(hook.0.path(), &["check", "rules.traj", "state"], "");
        assert!(check.status == 0 && !check.stderr.contains("skipped"), "{check}");
    }
}

#[test]
fn a_codex_command_has_no_status_until_the_rollout_gives_it() {
    let hook = Hook::new(TESTED);
    hook.codex("PreToolUse", "1", "pytest");
    hook.codex("PostToolUse", "1", "pytest");
    let output = |text: &str| {
        response_item(json!({"type": "function_call_output", "call_id": "1", "output": text}))
    };
    let passed = output("Process exited with code 0\nOutput:\n");
    let stale = passed.clone() + &response_item(json!({"type": "function_call", "call_id": "1"}));
    let running = output("Process running with session ID 4\nOutput:\nExit code: 0");
    assert_eq!(permission(&hook.codex("PreToolUse", "2", "git commit")), "deny");
    for rollout in [&stale, &running, &passed[..passed.len() - 3]] {
        hook.write("rollout.jsonl", rollout);
        assert_eq!(permission(&hook.codex("PreToolUse", "2", "git commit")), "deny", "{rollout}");
    }
    hook.write("rollout.jsonl", passed);
    assert_eq!(hook.codex("PreToolUse", "3", "git commit"), Value::Null);
}

#[test]
fn a_codex_command_with_a_long_output_gets_its_status() {
    let hook = Hook::new(TESTED);
    let item = json!({"id": "1", "exit_code": 0, "aggregated_output": "x".repeat(1 << 20)});
    let payload = json!({"type": "item_completed", "item": item});
    hook.codex("PreToolUse", "1", "pytest");
    hook.write("rollout.jsonl", json!({"type": "event_msg", "payload": payload}));
    hook.codex("PostToolUse", "1", "pytest");
    assert_eq!(hook.statuses(), "ok");
}

#[test]
fn a_codex_call_may_be_in_the_rollout_before_its_event_or_have_none() {
    let hook = Hook::new("steps <= 9");
    for id in ["1", "2"] {
        hook.codex("PreToolUse", id, "make");
    }
    let output = |id, text| {
        response_item(json!({"type": "function_call_output", "call_id": id, "output": text}))
    };
    hook.write(
        "rollout.jsonl",
        output("1", "Exit code: 0") + &output("2", "exec command rejected by user"),
    );
    hook.codex("PreToolUse", "3", "make");
    hook.codex("PostToolUse", "1", "make");
    assert_eq!(hook.statuses(), "ok error none");
}

#[test]
fn gemini_s_status_is_in_the_host_s_own_lines() {
    let results = [
        ("Output: Exit Code: 1 is expected\nProcess Group PGID: 7", "ok"),
        ("Output: a\nExit Code: 0\nExit Code: 2\nProcess Group PGID: 7", "error"),
        ("Output: a\nExit Code: 2\n\n<hook_context>A notice.</hook_context>", "error"),
        ("Output: a\nSignal: 9", "error"),
        ("Command moved to background (PID: 7). Output hidden.", "none"),
        ("A model's summary of the output.", "none"),
    ];
    for (result, status) in results {
        let hook = Hook::new(TESTED);
        hook.gemini("pytest", None);
        hook.gemini("pytest", Some(result));
        assert_eq!(hook.statuses(), status, "{result}");
    }
}

#[test]
fn gemini_s_identical_calls_end_oldest_first_and_never_in_a_later_turn() {
    let hook = Hook::new(TESTED);
    for command in ["pytest", "touch a.py", "pytest"] {
        hook.gemini(command, None);
    }
    hook.gemini("pytest", Some("Output: passed"));
    assert_eq!(hook.gemini("git commit", None)["decision"], "deny");
    hook.send("BeforeAgent", json!({"prompt": "Again."}));
    hook.gemini("pytest", None);
    hook.gemini("pytest", Some("Output: passed"));
    assert_eq!(hook.statuses(), "ok none none user ok");
}

#[test]
fn gemini_is_sent_back_and_the_reminder_is_no_prompt() {
    let hook = Hook::new("called test");
    let reply = hook.send("AfterAgent", json!({"prompt_response": "Done."}));
    assert_eq!(reply["decision"], "deny");
    hook.send("BeforeAgent", json!({"prompt": reply["reason"]}));
    assert_eq!(hook.statuses(), "assistant");
}

#[test]
fn a_call_that_claude_code_refused_has_failed() {
    let hook = Hook::new("steps <= 9");
    for id in ["1", "2", "3", "4"] {
        hook.claude("PreToolUse", id, "make");
    }
    let mut started = bash("4", "make");
    started["tool_response"] = json!({"stdout": "", "backgroundTaskId": "b"});
    hook.send("PostToolUse", started);
    hook.claude("PermissionDenied", "1", "make");
    hook.send("PostToolBatch", json!({"tool_calls": [bash("2", "make"), bash("4", "make")]}));
    assert_eq!(hook.statuses(), "error error none none");
    let result =
        json!({"type": "tool_result", "tool_use_id": "3", "is_error": true, "content": "No."});
    hook.write("log.jsonl", json!({"message": {"content": [result]}}));
    hook.send("UserPromptSubmit", json!({"prompt": "Stop.", "transcript_path": "log.jsonl"}));
    assert_eq!(hook.statuses(), "error error error none user");
}

#[test]
fn a_skill_s_command_is_judged() {
    let hook = Hook::new(r#"never sh("rm") else ask; count(Bash) <= 1"#);
    let reply = hook.claude("PreSkillShellCommand", "1", "rm a");
    assert_eq!(reply["hookSpecificOutput"]["hookEventName"], "PreSkillShellCommand");
    assert_eq!(permission(&reply), "deny");
    assert_eq!(hook.claude("PreSkillShellCommand", "2", "ls"), Value::Null);
    assert_eq!(permission(&hook.claude("PreToolUse", "3", "ls")), "deny");
}

#[test]
fn only_claude_code_asks_and_it_goes_on_asking() {
    let hook = Hook::new(r#"never sh("git push") else ask "Push?"; count(Bash) <= 2"#);
    assert_eq!(permission(&hook.codex("PreToolUse", "0", "git push")), "deny");
    assert_eq!(hook.gemini("git push", None)["decision"], "deny");
    for id in ["1", "2"] {
        let reply = hook.claude("PreToolUse", id, "git push");
        assert!(permission(&reply) == "ask" && reply.to_string().contains("Push?"), "{reply}");
        assert_eq!(hook.claude("PostToolUse", id, "git push"), Value::Null);
    }
    assert_eq!(permission(&hook.claude("PreToolUse", "3", "git push")), "deny");
    assert_eq!(hook.statuses(), "ok ok");
}

#[test]
fn an_approved_amount_and_an_open_command_outlast_the_cache() {
    let hook = Hook::new(&format!("{TESTED}; sum(pay.n) <= 5 else ask"));
    let pay = |id: &str, n| json!({"tool_use_id": id, "tool_name": "pay", "tool_input": {"n": n}});
    assert_eq!(permission(&hook.send("PreToolUse", pay("a", 6))), "ask");
    hook.send("PostToolUse", pay("a", 6));
    hook.codex("PostToolUse", "1", "pytest");
    for id in 10..50 {
        let call =
            json!({"tool_use_id": id, "tool_name": "t", "tool_response": "x".repeat(30_000)});
        hook.send("PostToolUse", call);
    }
    assert_eq!(permission(&hook.send("PreToolUse", pay("b", 1))), "ask");
    let output = json!({"type": "function_call_output", "call_id": "1", "output": "Exit code: 0"});
    hook.write("rollout.jsonl", response_item(output));
    assert_eq!(hook.codex("PreToolUse", "2", "git commit"), Value::Null);
}

#[test]
fn an_unknown_event_is_blocked_if_it_proposes_a_call() {
    let hook = Hook::new("never b");
    let event = |name| json!({"hook_event_name": name, "session_id": "s", "tool_name": "a"});
    for (name, flags) in [("PreNewTool", &[][..]), ("PreToolUse", &["--host", "gemini"])] {
        let output = hook.run(flags, &event(name).to_string());
        assert!(output.status == 2 && output.stdout.is_empty(), "{output}");
        assert!(output.stderr.contains(name), "{output}");
    }
    let output = hook.run(&["--fail-open"], &event("PreNewTool").to_string());
    assert!(output.status == 0 && output.json()["systemMessage"].is_string(), "{output}");
    for name in ["PermissionRequest", "PostNewTool"] {
        assert_eq!(hook.send(name, event(name)), Value::Null);
    }
    assert_eq!(hook.run(&["--host", "gemini-cli"], "{").json()["decision"], "deny");
}

#[test]
fn a_broken_spec_gives_way_to_the_last_one_that_compiled() {
    for broken in ["rules.traj", "more.traj"] {
        let hook = Hook::new("use \"more.traj\"\nuse std.git");
        hook.write("more.traj", r#"never sh("rm")"#);
        assert_eq!(hook.claude("PreToolUse", "1", "ls"), Value::Null);
        hook.write(broken, "nevr a");
        let denial = hook.claude("PreToolUse", "2", "rm a");
        let (repair, after) = (hook.gemini("vi", None), hook.gemini("vi", Some("Output: ")));
        assert!(permission(&denial) == "deny" && repair["decision"].is_null());
        assert!(after["hookSpecificOutput"]["additionalContext"].is_string(), "{after}");
        let prompt = hook.send("UserPromptSubmit", json!({"session_id": "new", "prompt": "Hi."}));
        for reply in [denial, repair, after, prompt] {
            assert!(reply["systemMessage"].as_str().unwrap().contains(broken), "{reply}");
        }
        hook.write(broken, "never a");
        assert_eq!(hook.claude("PreToolUse", "3", "rm a"), Value::Null);
    }
}

#[cfg(unix)]
#[test]
fn portable_settings_work_in_another_checkout_and_block_if_the_program_is_gone() {
    let hosts = [
        ("claude-code", "PreToolUse", 30),
        ("codex", "PreToolUse", 30),
        ("gemini-cli", "BeforeTool", 30_000),
    ];
    for (host, name, timeout) in hosts {
        let (here, there) = (Hook::new("never b"), Hook::new("never a"));
        let settings = here.run(&["--host", host, "--print-settings", "--portable"], "").json();
        let entry = &settings["hooks"][name][0]["hooks"][0];
        assert_eq!(entry["timeout"], timeout);
        let event = json!({"hook_event_name": name, "session_id": "s", "tool_name": "a"});
        let run = |path: &Path| {
            let script = format!("echo '{event}' | {}", entry["command"].as_str().unwrap());
            let project =
                ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"].map(|it| (it, there.0.path()));
            let mut shell = std::process::Command::new("/bin/sh");
            shell.args(["-c", &script]).current_dir(there.0.path()).envs(project).env("PATH", path);
            shell.output().unwrap()
        };
        let reply = run(Path::new(env!("CARGO_BIN_EXE_trajc")).parent().unwrap());
        assert!(String::from_utf8_lossy(&reply.stdout).contains("never a"), "{reply:?}");
        assert!(there.path("state/session-s.jsonl").exists());
        assert_eq!(run(there.0.path()).status.code(), Some(2));
    }
    let hook = Hook::new("never a");
    let outside =
        ["guard", "hook", "rules.traj", "--state", "../state", "--print-settings", "--portable"];
    trajc_in(hook.0.path(), &outside, "").assert_refused(&["outside the project"]);
}
