//! Claude Code's and Codex's logs: sub-agents, copies, tasks that go on, and who speaks.

use serde_json::{Value, json};

use crate::support::trajc;

pub fn lines(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

pub fn with(mut line: Value, more: Value) -> Value {
    line.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    line
}

fn time(second: u32) -> String {
    format!("2026-01-01T00:00:{second:02}Z")
}

pub fn line(kind: &str, second: u32, content: Value) -> Value {
    json!({"type": kind, "sessionId": "s", "uuid": format!("u{second}"), "timestamp": time(second),
        "message": {"role": kind, "id": format!("m{second}"), "content": content}})
}

pub fn call(second: u32, id: &str, tool: &str, input: Value) -> Value {
    line("assistant", second, json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]))
}

pub fn result(second: u32, id: &str, text: &str) -> Value {
    line("user", second, json!([{"type": "tool_result", "tool_use_id": id, "content": text}]))
}

pub fn of_agent(id: &str, line: Value) -> Value {
    with(line, json!({"isSidechain": true, "agentId": id}))
}

fn rollout_line(second: u32, kind: &str, payload: Value) -> Value {
    json!({"timestamp": time(second), "type": kind, "payload": payload})
}

pub fn header(second: u32, id: &str, parent: Option<&str>) -> Value {
    let spawn = |parent| json!({"parent_thread_id": parent, "agent_role": "worker"});
    let source = parent.map_or(json!("cli"), |it| json!({"subagent": {"thread_spawn": spawn(it)}}));
    rollout_line(second, "session_meta", json!({"id": id, "source": source}))
}

pub fn function(second: u32, id: &str, name: &str, args: Value) -> Value {
    let call = json!({"type": "function_call", "call_id": id, "name": name, "arguments": args.to_string()});
    rollout_line(second, "response_item", call)
}

pub fn output(second: u32, id: &str, text: &str) -> Value {
    let output = json!({"type": "function_call_output", "call_id": id, "output": text});
    rollout_line(second, "response_item", output)
}

fn prompt(second: u32, text: &str) -> Value {
    let content = json!([{"type": "input_text", "text": text}]);
    let message = json!({"type": "message", "role": "user", "content": content});
    rollout_line(second, "response_item", message)
}

/// Each run's events as `tool:status@agent/depth`, or `role:text`.
pub fn outline_of(arguments: &[&str], input: &str) -> Vec<String> {
    let shown = trajc(&[&["show", "--format", "jsonl"], arguments].concat(), input);
    assert_eq!(shown.status, 0, "{shown}");
    let event = |event: &Value| {
        let part = |sign: &str, key: &str| match &event[key] {
            Value::Null => String::new(),
            Value::String(text) => format!("{sign}{text}"),
            other => format!("{sign}{other}"),
        };
        let keys = [
            ("", "tool"),
            ("", "role"),
            (":", "status"),
            (":", "text"),
            ("@", "agent"),
            ("/", "depth"),
        ];
        keys.map(|(sign, key)| part(sign, key)).concat()
    };
    let run = |run: &Value| Vec::from_iter(run["trajectory"].as_array().unwrap().iter().map(event));
    shown.lines().iter().map(|it| run(it).join(" ")).collect()
}

pub fn outline(input: &[Value]) -> Vec<String> {
    outline_of(&["-"], &lines(input))
}

pub fn delegating_session() -> Vec<Value> {
    vec![
        line("user", 0, json!("go")),
        call(1, "a", "Agent", json!({"subagent_type": "fixer", "prompt": "fix"})),
        with(result(20, "a", "done"), json!({"toolUseResult": {"agentId": "x"}})),
        call(21, "b", "Bash", json!({"command": "git commit"})),
    ]
}

pub fn fixer() -> Vec<Value> {
    let own = [line("user", 2, json!("fix")), call(3, "e", "Edit", json!({})), result(4, "e", "")];
    own.map(|line| of_agent("x", line)).into()
}

pub const DELEGATED: &str = "user:go Agent:ok Edit:ok@fixer/1 Bash";

#[test]
fn a_sub_agents_lines_join_in_either_order_with_or_without_times() {
    for mut input in
        [[delegating_session(), fixer()].concat(), [fixer(), delegating_session()].concat()]
    {
        assert_eq!(outline(&input), [DELEGATED]);
        input.iter_mut().for_each(|line| line["timestamp"] = Value::Null);
        assert_eq!(outline(&input), [DELEGATED]);
    }
    assert_eq!(outline(&fixer()), ["Edit:ok@x/1"]);
}

#[test]
fn progress_lines_and_the_agents_own_file_count_once() {
    let relay = |inner: &Value| {
        json!({"type": "progress", "sessionId": "s", "parentToolUseID": "a",
            "data": {"type": "agent_progress", "agentId": "x", "message": inner}})
    };
    let mut session = delegating_session();
    session.splice(2..2, fixer().iter().map(relay));
    assert_eq!(outline(&session), [DELEGATED]);
    assert_eq!(outline(&[session.clone(), fixer()].concat()), [DELEGATED]);
    assert_eq!(outline(&[fixer()[..2].to_vec(), session].concat()), [DELEGATED]);
}

#[test]
fn nested_and_parallel_agents_are_in_time_order() {
    let more = [
        of_agent("y", line("user", 6, json!("look"))),
        of_agent("y", call(7, "e", "Grep", json!({}))),
        of_agent("y", call(22, "f", "Write", json!({}))),
        of_agent("x", call(5, "n", "Agent", json!({"subagent_type": "scout", "prompt": "look"}))),
        of_agent("x", call(8, "r", "Read", json!({}))),
    ];
    assert_eq!(
        outline(&[delegating_session(), fixer(), more.into()].concat()),
        [
            "user:go Agent:ok Edit:ok@fixer/1 Agent@fixer/1 Grep@scout/2 Read@fixer/1 Bash Write@scout/2"
        ]
    );
}

#[test]
fn sessions_in_a_row_are_runs_unless_one_resumes_the_other() {
    let second = |parent: Value| {
        let start =
            json!({"type": "attachment", "sessionId": "t", "uuid": "v", "parentUuid": parent});
        let edit =
            with(call(2, "b", "Edit", json!({})), json!({"sessionId": "t", "parentUuid": "v"}));
        outline(&[call(1, "a", "Read", json!({})), start, edit])
    };
    assert_eq!(second(Value::Null), ["Read", "Edit"]);
    assert_eq!(second(json!("elsewhere")), ["Read", "Edit"]);
    assert_eq!(second(json!("u1")), ["Read Edit"]);
}

#[test]
fn a_record_written_again_counts_once_and_a_reused_id_twice() {
    let again = |line: &Value| with(line.clone(), json!({"uuid": null}));
    let (first, answer) = (call(1, "a", "Bash", json!({"command": "ls"})), result(2, "a", "x"));
    let partial = again(&call(1, "a", "Bash", json!({})));
    let reused = call(3, "a", "Bash", json!({"command": "ls"}));
    let input = [partial, first.clone(), again(&first), answer.clone(), again(&answer), reused];
    assert_eq!(outline(&input), ["Bash:ok Bash"]);
    assert_eq!(trajc(&["check", "-e", "count(sh(\"ls\")) == 2", "-"], lines(&input)).status, 0);

    let (call, answer) = (function(1, "c", "f", json!({})), output(2, "c", "Exit code: 0"));
    let rollout = [header(0, "p", None), call.clone(), call.clone(), answer.clone(), answer, call];
    assert_eq!(outline(&rollout), ["f:ok f"]);
    assert_eq!(outline(&[rollout.clone(), rollout].concat()), ["f:ok f"]);

    let item = json!({"type": "item.completed", "item": {"id": "i", "type": "web_search"}});
    let turn = json!({"type": "turn.started"});
    assert_eq!(
        outline(&[turn.clone(), item.clone(), item.clone(), turn, item]),
        ["web_search web_search"]
    );
}

#[test]
fn a_background_command_has_no_status_until_it_ends() {
    let after = |more: &[Value]| {
        let start = call(1, "a", "Bash", json!({"command": "make"}));
        let started =
            result(2, "a", "Command running in background with ID: b1. Output is elsewhere.");
        outline(&[&[start, started], more].concat()).remove(0)
    };
    let notice = |task: &str, status: &str| {
        format!(
            "<task-notification>\n<task-id>{task}</task-id>\n<status>{status}</status>\n</task-notification>"
        )
    };
    assert_eq!(after(&[]), "Bash");
    assert_eq!(after(&[line("user", 3, json!(notice("b1", "completed")))]), "Bash:ok");
    assert_eq!(after(&[line("user", 3, json!(notice("b2", "completed")))]), "Bash");
    let queued =
        json!({"type": "queue-operation", "sessionId": "s", "content": notice("b1", "killed")});
    assert_eq!(after(&[queued]), "Bash:error");
    let system = json!({"type": "system", "subtype": "task_notification", "session_id": "s",
        "task_id": "b1", "status": "failed"});
    assert_eq!(after(&[system]), "Bash:error");
    let poll = |text| [call(3, "p", "BashOutput", json!({"bash_id": "b1"})), result(4, "p", text)];
    assert_eq!(
        after(&poll("<status>completed</status><exit_code>3</exit_code>")),
        "Bash:error BashOutput:ok"
    );
    assert_eq!(after(&poll("<stdout><status>completed</status></stdout>")), "Bash BashOutput:ok");
    let printed = [call(3, "c", "Read", json!({})), result(4, "c", &notice("b1", "completed"))];
    assert_eq!(after(&printed), "Bash Read:ok");

    let interrupted = with(result(2, "a", ""), json!({"toolUseResult": {"interrupted": true}}));
    assert_eq!(outline(&[call(1, "a", "Bash", json!({})), interrupted]), ["Bash"]);
}

#[test]
fn a_codex_process_or_script_gets_the_status_that_it_ends_with() {
    let after = |start: &str, more: &[Value]| {
        let begun =
            [header(0, "p", None), function(1, "c", "run", json!({})), output(2, "c", start)];
        outline(&[&begun, more].concat()).remove(0)
    };
    let running = "Process running with session ID 7\nOutput:\nExit code: 0";
    let poll = |id: u32, text| {
        [function(3, "w", "write_stdin", json!({"session_id": id})), output(4, "w", text)]
    };
    assert_eq!(after(running, &[]), "run");
    assert_eq!(after(running, &poll(7, running)), "run write_stdin");
    assert_eq!(
        after(running, &poll(7, "Process exited with code 1")),
        "run:error write_stdin:error"
    );
    assert_eq!(after(running, &poll(8, "Process exited with code 0")), "run write_stdin:ok");
    assert_eq!(after(running, &poll(7, "write_stdin failed: closed")), "run write_stdin:error");
    let item = json!({"type": "item_completed", "item": {"type": "CommandExecution", "id": "c", "exit_code": 0}});
    assert_eq!(after(running, &[rollout_line(3, "event_msg", item)]), "run:ok");
    let wait =
        [function(3, "w", "wait", json!({"cell_id": "2"})), output(4, "w", "Script failed\n")];
    assert_eq!(after("Script running with cell ID 2\n", &wait), "run:error wait:error");
    assert_eq!(after("apply_patch verification failed: no such file", &[]), "run:error");
}

#[test]
fn only_a_person_is_the_user() {
    let said = |more: Value| outline(&[with(line("user", 0, json!("yes")), more)]).remove(0);
    assert_eq!(said(json!({"origin": {"kind": "human"}})), "user:yes");
    for mark in [
        json!({"origin": {"kind": "peer"}}),
        json!({"turnOrigin": "scheduled"}),
        json!({"isMeta": true}),
    ] {
        assert_eq!(said(mark), "");
    }
    for text in ["Stop hook feedback:\nyes", "<teammate-message teammate_id=\"a\">yes"] {
        assert_eq!(outline(&[line("user", 0, json!(text))]), [""]);
    }
    let queued = |more| {
        let attachment = with(json!({"type": "queued_command", "prompt": "stop"}), more);
        outline(&[json!({"type": "attachment", "sessionId": "s", "attachment": attachment})])
            .remove(0)
    };
    assert_eq!(queued(json!({"commandMode": "prompt"})), "user:stop");
    assert_eq!(queued(json!({"prompt": [{"type": "text", "text": "wait"}]})), "user:wait");
    assert_eq!(queued(json!({"origin": {"kind": "channel"}})), "");
    assert_eq!(queued(json!({"commandMode": "task-notification"})), "");

    let mut hooked = prompt(2, "yes");
    hooked["payload"]["internal_chat_message_metadata_passthrough"] =
        json!({"content_item_kinds": ["hooks.additional_context"]});
    let rollout =
        [header(0, "p", None), prompt(1, "go"), hooked, prompt(3, "<hook_prompt id=\"1\">yes")];
    assert_eq!(outline(&rollout), ["user:go"]);
}

#[test]
fn codex_children_join_and_a_forked_history_counts_once() {
    let tokens = |second, total: u32| {
        rollout_line(
            second,
            "event_msg",
            json!({"info": {"total_token_usage": {"total_tokens": total}}}),
        )
    };
    let history = |at| {
        vec![
            prompt(at, "go"),
            function(at, "r", "read", json!({})),
            output(at, "r", ""),
            tokens(at, 100),
        ]
    };
    let rest = vec![
        function(2, "s", "spawn_agent", json!({})),
        output(3, "s", r#"{"agent_id": "c"}"#),
        function(9, "z", "commit", json!({})),
    ];
    let parent = [vec![header(0, "p", None)], history(1), rest].concat();
    let own = vec![prompt(4, "yes"), function(5, "e", "edit", json!({})), tokens(5, 130)];
    let child = [vec![header(3, "c", Some("p")), header(3, "p", None)], history(3), own].concat();
    let grandchild = vec![header(6, "g", Some("c")), function(7, "r", "read", json!({}))];
    for files in [[&parent, &child, &grandchild], [&grandchild, &child, &parent]] {
        let input = files.map(Vec::clone).concat();
        assert_eq!(
            outline(&input),
            ["user:go read spawn_agent edit@worker/1 read@worker/2 commit"]
        );
        assert_eq!(trajc(&["check", "-e", "tokens == 130", "-"], lines(&input)).status, 0);
    }
    assert_eq!(outline(&[parent, grandchild].concat()).len(), 2);
}

#[test]
fn threads_that_claim_each_other_are_still_read() {
    let thread = |id, parent| [header(0, id, Some(parent)), function(1, id, id, json!({}))];
    assert_eq!(outline(&[thread("a", "b"), thread("b", "a")].concat()), ["a@worker/1 b@worker/2"]);
}

#[test]
fn a_command_that_has_not_ended_is_not_ok_even_if_unset_is() {
    let started = result(2, "a", "Command running in background with ID: b1.");
    let running = output(2, "c", "Process running with session ID 7\nOutput:\n");
    for input in [
        vec![call(1, "a", "Bash", json!({})), started],
        vec![header(0, "p", None), function(1, "c", "Bash", json!({})), running],
    ] {
        let report = trajc(&["check", "-e", "unset is ok; called ok Bash", "-"], lines(&input));
        assert_eq!(report.status, 1, "{report}");
    }
}

#[test]
fn a_scripts_call_is_a_step_or_draws_a_warning() {
    let check = |source: &str| {
        let script =
            json!({"type": "custom_tool_call", "call_id": "c", "name": "exec", "input": source});
        let item =
            json!({"type": "CommandExecution", "id": "x", "command": ["ls"], "exit_code": 0});
        let input = [
            header(0, "p", None),
            rollout_line(1, "response_item", script),
            rollout_line(2, "event_msg", json!({"type": "item_completed", "item": item})),
            output(3, "c", "Script completed\nOutput:\n"),
        ];
        trajc(&["check", "--strict", "-e", "never sh(\"rm\")", "-"], lines(&input))
    };
    let recorded = "await tools.exec_command({cmd: 'ls', note: 'itertools.chain(a)'})";
    let report = check(recorded);
    assert_eq!((report.status, &*report.stderr), (0, ""));
    check(&format!("{recorded}\ntools.mcp__shop__refund({{}})"))
        .assert_refused(&["<stdin>:2", "a call of `refund` in a script"]);
}

#[test]
fn a_slash_commands_arguments_are_a_prompt() {
    let is_prompt = |text: &str| {
        let session = lines(&[line("user", 0, json!(text)), call(1, "a", "Read", json!({}))]);
        crate::support::check("called user(@text ~ /tidy/)", session).passed()
    };
    let (name, message) =
        ("<command-name>/tidy</command-name>", "<command-message>tidy</command-message>");
    assert!(is_prompt(&format!("{message}\n{name}\n<command-args>the logs</command-args>")));
    assert!(!is_prompt(&format!("{message}\n{name}\n<command-args></command-args>")));
    assert!(!is_prompt(&format!("{name}\n{message}\n<command-args>on</command-args>")));
}

#[test]
fn a_background_command_that_is_stopped_has_failed() {
    for (tool, id, has_failed) in
        [("KillShell", "b1", true), ("TaskStop", "b1", true), ("KillBash", "b2", false)]
    {
        let session = lines(&[
            call(0, "a", "Bash", json!({"command": "sleep 99", "run_in_background": true})),
            result(1, "a", "Command running in background with ID: b1"),
            call(2, "b", tool, json!({"shell_id": id})),
            result(3, "b", "Stopped."),
        ]);
        assert_eq!(
            crate::support::check("called failed Bash", session).passed(),
            has_failed,
            "{tool}"
        );
    }
}
