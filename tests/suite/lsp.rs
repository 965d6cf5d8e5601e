//! `trajc lsp`, as a client speaks to it. One test has Neovim be that client.

use std::io::BufReader;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use gen_lsp_types::Uri;
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::support::{command, folder, root, trajc};

struct Editor {
    folder: tempfile::TempDir,
    server: Child,
    to: ChildStdin,
    from: BufReader<ChildStdout>,
    heard: Vec<Notification>,
    version: i32,
}

impl Editor {
    fn start(files: &[(&str, &str)], flags: &[&str]) -> Self {
        let folder = folder(&Vec::from_iter(files.iter().map(|(name, it)| (*name, it.as_bytes()))));
        let mut server = command(folder.path());
        server.arg("lsp").args(flags).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = server.spawn().unwrap();
        let (to, from) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
        let from = BufReader::new(from);
        let mut editor = Self { folder, server, to, from, heard: Vec::new(), version: 0 };
        let client = json!({
            "capabilities": {"textDocument": {"hover": {"contentFormat": ["markdown"]}}},
            "workspaceFolders": [{"uri": editor.uri(""), "name": "project"}],
            "processId": null,
            "rootUri": null,
        });
        editor.request("initialize", client).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        Uri::from_file_path(self.folder.path().join(name)).unwrap().into()
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.to).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        Message::from(Request::new(1.into(), method.into(), params)).write(&mut self.to).unwrap();
        loop {
            match Message::read(&mut self.from).unwrap().unwrap() {
                Message::Response(it) => return it.response_result.map_err(|error| error.message),
                Message::Notification(it) => self.heard.push(it),
                Message::Request(it) => panic!("{it:?}"),
            }
        }
    }

    fn next(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.heard.iter().position(|it| is_wanted(&it.params)) {
                return self.heard.remove(at).params;
            }
            match Message::read(&mut self.from).unwrap().unwrap() {
                Message::Notification(it) => self.heard.push(it),
                other => panic!("{other:?}"),
            }
        }
    }

    /// Opens a file, and gives its first diagnostics.
    fn open(&mut self, name: &str, text: &str) -> Value {
        self.version += 1;
        let (uri, version) = (self.uri(name), self.version);
        let file = json!({"uri": uri, "languageId": "traj", "version": version, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": file}));
        self.latest()
    }

    /// The next diagnostics for what was last opened.
    fn latest(&mut self) -> Value {
        let version = self.version;
        self.next(|it| it["version"] == version)["diagnostics"].take()
    }

    /// Opens a text, and asks about the place of its `‸`.
    fn ask(&mut self, method: &str, name: &str, text: &str, more: Value) -> Result<Value, String> {
        let before = text.split_once('‸').unwrap().0;
        let line = before.rsplit('\n').next().unwrap();
        let at =
            json!({"line": before.matches('\n').count(), "character": line.encode_utf16().count()});
        self.open(name, &text.replace('‸', ""));
        let mut params = json!({"textDocument": {"uri": self.uri(name)}, "position": at});
        params["range"] = json!({"start": at, "end": at});
        params.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        self.request(&format!("textDocument/{method}"), params)
    }

    fn complete(&mut self, text: &str) -> Vec<String> {
        let items = self.ask("completion", "a.traj", text, json!({})).unwrap();
        items.as_array().unwrap().iter().map(|it| it["label"].as_str().unwrap().into()).collect()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = (self.server.kill(), self.server.wait());
    }
}

/// `line:from-to`
fn place(range: &Value) -> String {
    format!(
        "{}:{}-{}",
        range["start"]["line"], range["start"]["character"], range["end"]["character"]
    )
}

fn outline(diagnostics: &Value) -> Vec<String> {
    let one = |it: &Value| format!("{} {}", place(&it["range"]), it["code"].as_str().unwrap());
    diagnostics.as_array().unwrap().iter().map(one).collect()
}

fn edits(edits: &Value) -> Vec<String> {
    let one = |it: &Value| format!("{} {}", place(&it["range"]), it["newText"].as_str().unwrap());
    edits.as_array().unwrap().iter().map(one).collect()
}

#[test]
fn each_broken_statement_is_marked_in_units_of_utf16() {
    let mut editor = Editor::start(&[], &[]);
    for end in ["\n", "\r\n", "\r"] {
        let text = ["\u{feff}never \"🦀\"; nevr b", "a < b", "steps <="].join(end);
        let found = outline(&editor.open("a.traj", &text));
        assert_eq!((&*found[0], found.len()), ("0:13-17 unknown-keyword", 2), "{found:?}");
        assert!(found[1].starts_with("2:"), "{found:?}");
    }
    assert_eq!(editor.open("a.traj", "let a = b")[0]["severity"], 3);
    assert_eq!(outline(&editor.open("a.traj", &"#".repeat(2 << 20))), ["0:0-0 limit-exceeded"]);
}

#[test]
fn each_fix_is_an_action() {
    let mut editor = Editor::start(&[], &[]);
    let context = json!({"context": {"diagnostics": []}});
    let actions =
        editor.ask("codeAction", "a.traj", "nevr a\nnever book(a > tot‸al)", context).unwrap();
    let edit = |it: &Value| edits(&it["edit"]["changes"][editor.uri("a.traj")]).concat();
    let offered = Vec::from_iter(actions.as_array().unwrap().iter().map(edit));
    assert_eq!(offered, ["1:15-20 .total", "1:15-20 \"total\""]);
    assert_eq!(actions[0]["title"], "Change to `.total`");
}

#[test]
fn lint_findings_and_failing_tests_follow() {
    let tools = r#"[{"name": "refund", "input_schema": {"properties": {"amount": {}}}}]"#;
    let mut editor = Editor::start(&[("tools.json", tools)], &["--tools", "tools.json"]);
    assert_eq!(editor.open("a.traj", "called refund\nnever refund"), json!([]));
    assert_eq!(editor.latest()[0]["code"], "contradiction");
    editor.open("a.traj", "small: never refund(amout > 9)\ntest small fails refund");
    let found = editor.latest();
    assert_eq!(outline(&found), ["0:20-25 unknown-field", "1:0-23 failed-test"], "{found}");
}

#[test]
fn a_used_file_counts_as_it_is_typed() {
    let files = [("middle.traj", "use \"lib/base.traj\""), ("lib/base.traj", "never a")];
    let mut editor = Editor::start(&files, &[]);
    assert_eq!(editor.open("new.traj", "never b\nuse \"middle.traj\""), json!([]));
    editor.open("lib/base.traj", "never a\nnevr c");
    let (uri, base) = (editor.uri("new.traj"), editor.uri("lib/base.traj"));
    let found =
        &editor.next(|it| it["uri"] == uri && it["diagnostics"] != json!([]))["diagnostics"];
    assert_eq!(outline(found), ["1:4-17 unknown-keyword"]);
    assert!(found[0]["message"].as_str().unwrap().starts_with("in base.traj: "));
    let origin = &found[0]["relatedInformation"][0]["location"];
    assert_eq!((&origin["uri"], &*place(&origin["range"])), (&json!(base), "1:0-4"));

    editor.heard.clear();
    editor.notify("textDocument/didClose", json!({"textDocument": {"uri": base}}));
    assert_eq!(editor.next(|it| it["uri"] == uri)["diagnostics"], json!([]));
}

#[test]
fn a_rule_is_explained_beside_a_broken_one() {
    let mut editor = Editor::start(&[], &[]);
    let text = "never (\nfir‸st_look: lookup < \"```refund\"\nsteps <= ";
    let hover = editor.ask("hover", "a.traj", text, json!({})).unwrap();
    let shown = hover["contents"]["value"].as_str().unwrap();
    assert!(shown.starts_with("````text\nfirst_look\n") && shown.ends_with("\n````"), "{shown}");
    assert!(["has an earlier lookup.", "passes", "fails"].iter().all(|it| shown.contains(it)));
    assert_eq!(place(&hover["range"]), "1:0-32");
    assert_eq!(editor.ask("hover", "a.traj", "never a # wh‸y", json!({})), Ok(Value::Null));
}

#[test]
fn completion_offers_what_can_stand_there() {
    let tools =
        r#"[{"name": "refund", "input_schema": {"properties": {"amount": {}, "order id": {}}}}]"#;
    let run = r#"{"trajectory": [{"tool": "mcp__shop__lookup", "args": {"sku": 1}}], "metadata": {"tier": 1}}"#;
    let files = [("tools.json", tools), ("runs.jsonl", run)];
    let mut editor = Editor::start(&files, &["--tools", "tools.json", "--traces", "runs.jsonl"]);
    while !editor.complete("never ‸").contains(&"mcp__shop__lookup".into()) {}
    for (text, offered, withheld) in [
        ("nev‸", "never let refund cost", "amount per"),
        ("tools user_info, \"any\"\nnever ‸", "user_info \"any\" refund failed sh", "never let"),
        ("let edit = a\nnever e‸\nlet later = b", "edit", "later"),
        ("a < b ‸", "per since else in and", "refund never"),
        ("no ‸", "loop repeat errors", "refund"),
        ("never refund(‸", "amount @result len", "sku refund"),
        ("never refund(\n  amount > 1 and\n  ‸\n)", "amount", "sku refund"),
        ("lookup < refund(amount > ‸)", ".amount last true", "amount .sku"),
        ("never refund(amount > last(lookup(‸", "sku", "amount"),
        ("let both = ok lookup | ref*\nnever both(a‸)", "sku amount", ""),
        ("lookup < refund per ‸", "sku amount", "refund"),
        ("sum(refund.‸", "amount", "sku @result"),
        ("if meta.‸", "tier", "amount"),
        ("never refund(amount > @meta.‸", "tier", "amount"),
        ("never refund(amount > ‸", "@meta", "meta"),
        ("let $most = 5\nnever refund(amount > $‸)", "$most", ""),
        ("never refund(@re‸)", "@result", ""),
        ("test ‸\nshort: steps <= 5", "short", "refund"),
        ("use std.‸", "git secrets", "refund"),
        ("never a # re‸", "", "refund never"),
        ("never a(b == \"re‸\")", "", "refund never"),
    ] {
        let all = editor.complete(text);
        let has = |word: &str| all.iter().any(|it| it == word);
        assert!(offered.split_whitespace().all(has), "{text}: {all:?}");
        assert!(!withheld.split_whitespace().any(has), "{text}: {all:?}");
    }
    assert!(editor.complete("never refund(‸").contains(&"\"order id\"".into()));
}

#[test]
fn no_place_in_a_spec_is_too_odd_to_ask_about() {
    let text = "\u{feff}let é = \"🦀\" | b*\r\nlet $v =\u{a0}1\nwarn x: never é(a.b[?c] > $v, d ~ /e/) per f # g\ntest x fails b {\"a\": 1}\n((";
    let outline = trajc::Outline::new("a", text, &mut trajc::Files::new()).unwrap();
    for offset in 0..text.len() + 2 {
        let spans = outline.complete(offset, None, None).into_iter().map(|it| it.span);
        let spans = spans.chain(outline.explain_at(offset).map(|(span, _)| span));
        assert!(spans.into_iter().all(|span| text.get(span).is_some()), "{offset}");
    }
}

#[test]
fn a_name_leads_to_its_definition() {
    let mut editor = Editor::start(&[("lib.traj", "# Shared\nlet edit = Edit | Write")], &[]);
    for (text, file, range) in [
        ("use \"lib.traj\"\nRead < ed‸it", "lib.traj", "1:4-8"),
        ("use \"li‸b.traj\"", "lib.traj", "0:0-0"),
        ("let $a = 1\nlet $a = 2\nnever b(c > $a‸)\nnever (", "a.traj", "1:4-6"),
        ("test ‸short passes a\nshort: steps <= 5", "a.traj", "1:0-5"),
    ] {
        let found = editor.ask("definition", "a.traj", text, json!({})).unwrap();
        assert_eq!((&found["uri"], &*place(&found["range"])), (&json!(editor.uri(file)), range));
    }
    assert_eq!(editor.ask("definition", "a.traj", "use std.g‸it", json!({})), Ok(Value::Null));
}

#[test]
fn a_rename_reaches_every_spec_that_uses_the_name() {
    let shared = "let ed‸it = Edit | Write\nnever failed edit";
    let files = [
        ("lib/shared.traj", &*shared.replace('‸', "")),
        ("agents/closed.traj", "use \"../lib/shared.traj\"\nRead < edit(edit > 1); never drop"),
        ("other.traj", "never edit\nbroken ("),
    ];
    let mut editor = Editor::start(&files, &[]);
    let mut rename = |name, text, to| editor.ask("rename", name, text, json!({"newName": to}));
    for bad in ["drop", "never", "a b", "a; never b", "a*", ""] {
        assert!(rename("lib/shared.traj", shared, bad).unwrap_err().contains("cannot be its name"));
    }
    let changes = rename("lib/shared.traj", shared, "change").unwrap()["changes"].take();
    let refusal = rename("lib/shared.traj", "let ed‸it = Edit\nnever edit(", "change");
    assert!(refusal.unwrap_err().starts_with("mend the errors in"));
    assert!(rename("a.traj", "never dr‸op", "x").is_err());
    let value = rename("a.traj", "let $a = 1\nnever b(c > $‸a)", "most").unwrap()["changes"].take();
    let label = rename("a.traj", "a‸: never a\ntest a fails a", "b").unwrap()["changes"].take();

    assert_eq!(changes.as_object().unwrap().len(), 2);
    assert_eq!(edits(&changes[editor.uri("lib/shared.traj")]), ["0:4-8 change", "1:13-17 change"]);
    assert_eq!(edits(&changes[editor.uri("agents/closed.traj")]), ["1:7-11 change"]);
    assert_eq!(edits(&value[editor.uri("a.traj")]), ["0:4-6 $most", "1:12-14 $most"]);
    assert_eq!(edits(&label[editor.uri("a.traj")]), ["0:0-1 b", "1:5-6 b"]);
}

#[test]
fn formatting_is_that_of_fmt() {
    let mut editor = Editor::start(&[], &[]);
    let options = json!({"options": {"tabSize": 2, "insertSpaces": true}});
    let mut format = |text| editor.ask("formatting", "a.traj", text, options.clone()).unwrap();
    assert_eq!(edits(&format("a<b‸")), ["0:0-3 a < b\n"]);
    assert_eq!((format("a < b\n‸"), format("a <‸")), (json!([]), Value::Null));
}

#[test]
fn what_it_cannot_do_it_says_and_goes_on() {
    let mut editor = Editor::start(&[], &["--tools", "lost.json", "--traces", "lost.jsonl"]);
    for name in ["lost.json", "lost.jsonl"] {
        editor.next(|it| it["message"].as_str().is_some_and(|message| message.contains(name)));
    }
    assert!(editor.request("textDocument/moniker", json!({})).unwrap_err().contains("moniker"));
    assert!(editor.request("textDocument/hover", json!({})).is_err());
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
    trajc(&["lsp"], "never a\n").assert_refused(&["for an editor to start"]);
}

#[test]
#[ignore = "needs Neovim 0.11 or later"]
fn neovim_works_with_the_manuals_lines() {
    let project = folder(&[(".git/HEAD", b""), ("lib.traj", b"let edit = Edit | Write\n")]);
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_trajc")).parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([programs].into_iter().chain(std::env::split_paths(&path)));
    let mut neovim = Command::new("nvim");
    neovim.args(["--headless", "--clean", "-n", "-l"]).arg(root().join("tests/editors/neovim.lua"));
    neovim
        .arg(root().join("docs/editors.md"))
        .current_dir(project.path())
        .env("PATH", path.unwrap());
    let output = neovim.env("XDG_STATE_HOME", project.path()).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("all done"), "{said}");
}
