//! `trajc guard mcp` on the wire. The server is `cat`, so a test writes both sides' lines.
//! `tests/mcp/` has a real client and a real server.

#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{command, root, trajc};

struct Proxy(Child, BufReader<ChildStdout>);

impl Proxy {
    fn new(rules: &str) -> Self {
        Self::with(rules, &[])
    }

    fn with(rules: &str, flags: &[&str]) -> Self {
        let mut command = command(root());
        command.args(["guard", "mcp", "-e", rules]).args(flags).args(["--", "cat"]);
        Self::spawn(command)
    }

    fn spawn(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        Self(child, output)
    }

    fn read(&mut self) -> String {
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        line.strip_suffix('\n').unwrap().to_owned()
    }

    fn exchange(&mut self, line: &str) -> String {
        writeln!(self.0.stdin.as_mut().unwrap(), "{line}").unwrap();
        self.read()
    }

    #[track_caller]
    fn passes(&mut self, line: impl ToString) {
        let line = line.to_string();
        let seen = self.exchange(&line);
        assert!(seen == line, "{seen:.500}");
    }

    #[track_caller]
    fn denies(&mut self, request: Value) -> Value {
        let reply: Value = serde_json::from_str(&self.exchange(&request.to_string())).unwrap();
        assert!(reply["id"] == request["id"] && reply["result"]["isError"] == true, "{reply}");
        reply
    }

    /// Closes its input, and returns its standard error.
    fn finish(self) -> String {
        let output = self.0.wait_with_output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    }
}

fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params})
}

fn call(id: impl Into<Value>, tool: &str) -> Value {
    request(id, "tools/call", json!({"name": tool}))
}

fn answer(id: impl Into<Value>, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id.into(), "result": result})
}

#[test]
fn all_but_a_denied_call_passes_byte_for_byte() {
    let mut proxy = Proxy::new(r#"never rm else "Ask first.""#);
    let large =
        request(1, "tools/call", json!({"name": "a", "arguments": {"x": "y".repeat(5 << 20)}}));
    for line in [
        r#"{ "id":1e0 , "method":"tools/list" }"#,
        "not JSON",
        "",
        "[]",
        "{}\r",
        &large.to_string(),
    ] {
        proxy.passes(line);
    }
    let result = &proxy.denies(call("x", "rm"))["result"];
    assert!(result["content"][0]["text"].as_str().unwrap().contains("advice: Ask first."));
    assert!(result["resultType"].is_null());
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28"});
    let reply = proxy.denies(request(2, "tools/call", json!({"name": "rm", "_meta": meta})));
    assert_eq!(reply["result"]["resultType"], "complete");
    for odd in [
        r#"{"id": 3, "method": "tools/call", "params": {"name": "ls", "name": "rm"}}"#,
        r#"{"id": 3, "m\u0065thod": "tools\/call", "params": {"name": "rm"}}"#,
    ] {
        assert!(proxy.exchange(odd).contains("isError"), "{odd}");
    }
    let lenient = r#"{"id": 3, "method": "tools/call", "params": {"name": "rm",}}"#;
    assert!(proxy.exchange(lenient).contains("-32700"));
    assert!(proxy.finish().contains("denied a call: never rm"));
}

#[test]
fn answers_find_their_calls_in_any_order() {
    let mut proxy =
        Proxy::new("ok a < x; failed b < y; failed c(@code == -32602) < z; w.id from a");
    for line in [call(1, "a"), call("1", "b"), call(2, "c"), request(3, "ping", json!({}))] {
        proxy.passes(line);
    }
    proxy.passes(json!({"method": "notifications/cancelled", "params": {"requestId": 1}}));
    proxy.passes(answer("1", json!({"isError": true, "content": []})));
    proxy.passes(call(4, "y"));
    proxy.denies(call(5, "x"));
    proxy.denies(call(6, "z"));
    proxy.passes(json!({"id": 2, "error": {"code": -32602, "message": "no"}}));
    proxy.passes(answer(1, json!({"content": [{"type": "text", "text": "id\nA-1"}]})));
    proxy.passes(call(7, "x"));
    proxy.passes(call(8, "z"));
    proxy.passes(request(9, "tools/call", json!({"name": "w", "arguments": {"id": "A-1"}})));
}

#[test]
fn a_retry_with_the_input_that_was_asked_for_is_the_same_call() {
    let mut proxy = Proxy::new("count(pay) <= 1; ok pay < ship");
    let retry = |id, usd, state| {
        let arguments = json!({"usd": usd});
        request(
            id,
            "tools/call",
            json!({"name": "pay", "arguments": arguments, "requestState": state}),
        )
    };
    proxy.passes(request(1, "tools/call", json!({"name": "pay", "arguments": {"usd": 5}})));
    proxy.passes(answer(1, json!({"resultType": "input_required", "requestState": "s1"})));
    proxy.denies(call(2, "ship"));
    proxy.denies(retry(3, 500, "s1"));
    proxy.denies(retry(4, 5, "other"));
    proxy.passes(retry(5, 5, "s1"));
    proxy.passes(answer(5, json!({"resultType": "complete", "content": []})));
    proxy.denies(retry(6, 5, "s1"));
    proxy.passes(call(7, "ship"));
}

#[test]
fn a_call_that_became_a_task_ends_with_its_task() {
    let done = json!({"content": []});
    for (started, method, ended) in [
        (json!({"task": {"taskId": "t"}}), "tasks/result", done.clone()),
        (json!({"resultType": "task", "taskId": "t"}), "tasks/get", json!({"result": done})),
    ] {
        let mut proxy = Proxy::new("ok a < b");
        proxy.passes(call(1, "a"));
        proxy.passes(answer(1, started));
        proxy.passes(request(2, "tasks/get", json!({"taskId": "t"})));
        proxy.passes(answer(2, json!({"taskId": "t", "status": "working"})));
        proxy.denies(call(3, "b"));
        proxy.passes(request(4, method, json!({"taskId": "t"})));
        proxy.passes(answer(4, ended));
        proxy.passes(call(5, "b"));
    }
}

fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

#[test]
fn a_failed_task_is_a_failed_step_however_the_server_tells_it() {
    let asked =
        |method, result| vec![request(2, method, json!({"taskId": "t"})), answer(2, result)];
    let bare = json!({"taskId": "t", "status": "failed", "statusMessage": "full"});
    let error =
        json!({"taskId": "t", "status": "failed", "error": {"code": -1, "message": "full"}});
    let refused = json!({"isError": true, "content": [{"type": "text", "text": "full"}]});
    for lines in [
        asked("tasks/get", bare.clone()),
        asked("tasks/get", error.clone()),
        asked("tasks/get", json!({"taskId": "t", "status": "completed", "result": refused})),
        asked("tasks/list", json!({"tasks": [{"taskId": "other", "status": "failed"}, bare]})),
        asked("tasks/result", refused.clone()),
        vec![notification("notifications/tasks/status", bare.clone())],
        vec![notification("notifications/tasks", error)],
    ] {
        let mut proxy = Proxy::new(r#"failed a(@message == "full") < b"#);
        proxy.passes(call(1, "a"));
        proxy.passes(answer(1, json!({"task": {"taskId": "t", "status": "working"}})));
        proxy.denies(call(3, "b"));
        lines.into_iter().for_each(|line| proxy.passes(line));
        proxy.passes(call(4, "b"));
    }
    let mut proxy = Proxy::new("no errors");
    proxy.passes(call(1, "a"));
    proxy.passes(answer(1, json!({"task": bare})));
    assert!(proxy.finish().contains("found a rule broken: no errors"));
}

#[test]
fn a_task_ends_once_and_a_cancelled_one_has_no_status() {
    let mut proxy = Proxy::new("failed a(@code == 7) < b; ok c < d; failed c < e; ok f < g");
    for (id, tool) in [(1, "a"), (2, "c"), (3, "f")] {
        proxy.passes(call(id, tool));
        proxy.passes(answer(id, json!({"task": {"taskId": tool}})));
    }
    for (task, status) in [("a", "failed"), ("c", "cancelled")] {
        let state = json!({"taskId": task, "status": status});
        proxy.passes(notification("notifications/tasks/status", state));
    }
    let error = |id| json!({"id": id, "error": {"code": 7, "message": "no"}});
    let fetch = |id, task| request(id, "tasks/result", json!({"taskId": task}));
    let done = answer(5, json!({"content": []}));
    for line in [fetch(4, "a"), error(4), fetch(5, "f"), done, fetch(6, "f"), error(6)] {
        proxy.passes(line);
    }
    proxy.passes(call(7, "b"));
    proxy.denies(call(8, "d"));
    proxy.denies(call(9, "e"));
    proxy.passes(call(10, "g"));
}

#[test]
fn structured_content_may_be_any_value() {
    for (text, structured, test) in [
        (None, json!(["A-1", "B-2"]), r#"@result[1] == "B-2""#),
        (None, json!("A-1"), r#"@result == "A-1""#),
        (None, json!(0), "@result == 0"),
        (None, json!(false), "@result == false"),
        (None, json!(null), "@result == null"),
        (Some("A-1"), json!(null), r#"@result == "A-1""#),
        (Some("A-1"), json!("A-1"), r#"@result == "A-1""#),
        (Some("[ 1, 2 ]"), json!([1, 2]), "@result[1] == 2"),
        (
            Some("two"),
            json!([1, 2]),
            r#"@result.content == "two", @result.structuredContent[1] == 2"#,
        ),
        (Some("{}"), json!(5), "@result.structuredContent == 5"),
        (Some("one"), json!({"n": 1}), r#"@result.content == "one", @result.n == 1"#),
    ] {
        let content = Vec::from_iter(text.map(|text| json!({"type": "text", "text": text})));
        let mut proxy = Proxy::new(&format!("ok a({test}) < b"));
        proxy.passes(call(1, "a"));
        proxy.passes(answer(1, json!({"content": content, "structuredContent": structured})));
        proxy.passes(call(2, "b"));
    }
}

#[test]
fn a_restarted_proxy_goes_on_from_its_journal_which_check_reads() {
    let folder = tempfile::tempdir().unwrap();
    let (state, rules) = (folder.path().to_str().unwrap(), "ok a < b; count(b) <= 1; warn never a");
    let mut proxy = Proxy::with(rules, &["--state", state]);
    proxy.denies(call(1, "b"));
    proxy.passes(call(2, "a"));
    proxy.passes(answer(2, json!({"content": [{"type": "text", "text": "found"}]})));
    proxy.passes(call(3, "c"));
    proxy.0.kill().unwrap();
    proxy.0.wait().unwrap();
    let path = folder.path().join("session-mcp.jsonl");
    let mut journal = std::fs::File::options().append(true).open(&path).unwrap();
    journal.write_all(br#"{"trajc_journal":1,"sess"#).unwrap();

    let mut proxy = Proxy::with(rules, &["--state", state]);
    proxy.passes(call(3, "b"));
    proxy.passes(answer(3, json!({"isError": true, "content": []})));
    assert!(!proxy.finish().contains("never a"));
    Proxy::with(rules, &["--state", state]).denies(call(1, "b"));

    let facts = r#"steps == 3; called ok a(@result == "found"); called c; called failed b"#;
    let checked = trajc(&["check", "-e", facts, "--format", "json", state], "");
    assert!(checked.status == 0 && checked.json()["denied"] == 2, "{checked}");
    for flags in [["--session", "other"], ["--name", "shop"]] {
        Proxy::with(rules, &[&["--state", state], &flags[..]].concat()).denies(call(1, "b"));
    }
    assert!(
        ["other", "mcp-shop"]
            .iter()
            .all(|it| folder.path().join(format!("session-{it}.jsonl")).exists())
    );
}

#[test]
fn a_journal_that_cannot_be_used_keeps_the_server_from_starting() {
    let folder = tempfile::tempdir().unwrap();
    let state = folder.path().to_str().unwrap();
    let start = |flags: &[&str]| {
        trajc(&[&["guard", "mcp", "-e", "never a"], flags, &["--", "echo", "started"]].concat(), "")
    };
    let mut holder = Proxy::with("never a", &["--state", state]);
    holder.passes(call(1, "b"));
    start(&["--state", state]).assert_refused(&["another proxy"]);
    holder.finish();
    std::fs::write(folder.path().join("session-mcp.jsonl"), "not JSON\n").unwrap();
    start(&["--state", state]).assert_refused(&["damaged", "session-mcp.jsonl:1"]);
    assert!(start(&["--session", "one"]).stderr.contains("--state"));
}

#[test]
fn a_call_that_the_journal_cannot_hold_does_not_run() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"trap '' XFSZ; ulimit -f 0; exec "$0" guard mcp -e 'never a' --state . -- cat"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_trajc")]).current_dir(&folder);
    let mut proxy = Proxy::spawn(shell);
    for id in [1, 2] {
        assert!(proxy.denies(call(id, "b")).to_string().contains("its guard cannot run"));
    }
    assert!(proxy.finish().contains("until it is restarted"));
}

#[test]
fn a_list_of_messages_loses_only_its_denied_calls() {
    let mut proxy = Proxy::new("never rm");
    let replies = proxy.exchange(&json!([call(1, "a"), call(2, "rm")]).to_string());
    assert_eq!(serde_json::from_str::<Value>(&replies).unwrap()[0]["id"], 2);
    assert_eq!(proxy.read(), json!([call(1, "a")]).to_string());
}

#[test]
fn rules_that_it_cannot_enforce_are_listed_and_deny_nothing_wrongly() {
    let mut proxy = Proxy::new(
        "user < pay; cost < 1; pay -> ship; count(pay) >= 1; a < b; no loop[3]; steps <= 9; count(ok pay) <= 1000; sum(ok pay.n) < 5; ok a < ok c; ok a < c; no errors; sum(pay.n) < 5; error when @result ~ /x/",
    );
    proxy.passes(call(1, "pay"));
    insta::assert_snapshot!(proxy.finish());
}

#[test]
fn a_rule_about_one_server_needs_this_server_s_name() {
    let proxy = |flags: &[&str]| {
        let arguments = [&["guard", "mcp", "-e", "never mcp__shop__rm"], flags, &["--", "cat"]];
        trajc(&arguments.concat(), format!("{}\n", call(1, "rm")))
    };
    proxy(&[]).assert_refused(&["--name"]);
    assert_eq!(proxy(&["--name", "shop"]).json()["result"]["isError"], true);
    let other = proxy(&["--name", "shp"]);
    assert!(other.json() == call(1, "rm") && other.stderr.contains("`mcp__shp__`"), "{other}");
}

#[test]
fn the_server_s_own_list_shows_misspellings() {
    let mut proxy = Proxy::new("never refnd; never refund(amout > 1); never elsewhere");
    let schema = json!({"properties": {"amount": {}}});
    proxy.passes(request(1, "tools/list", json!({})));
    proxy.passes(answer(1, json!({"tools": [{"name": "refund", "inputSchema": schema}]})));
    let log = proxy.finish();
    assert!(log.contains("mean `refund`") && log.contains("mean `amount`"), "{log}");
    assert!(!log.contains("elsewhere"), "{log}");
}

#[test]
fn it_ends_as_its_server_does() {
    let script = "echo last; echo log >&2; exit 7";
    let mut command = command(root());
    command.args(["guard", "mcp", "-e", "never a", "--", "sh", "-c", script]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let _still_open = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(7), &b"last\n"[..]));
    assert!(output.stderr.starts_with(b"log\n"));

    let missing = trajc(&["guard", "mcp", "-e", "never a", "--", "./no-such-server"], "");
    missing.assert_refused(&["no-such-server"]);
    let broken = trajc(&["guard", "mcp", "-e", "nevr a", "--", "echo", "started"], "");
    assert_eq!((broken.status, &*broken.stdout), (3, ""));
}
