use serde_json::{Value, json};

use super::{ActionKind, Event, actions, assert_all};
use crate::action::FileGlob;
use crate::json::Json;
use crate::run::Run;

/// `<read` and `>written`, in order.
fn files(step: &Event) -> String {
    let files = actions(step).into_iter().filter_map(|action| match action.kind {
        ActionKind::Read(path) => Some(format!("<{path}")),
        ActionKind::Write(path) => Some(format!(">{path}")),
        ActionKind::Command(_) => None,
    });
    Vec::from_iter(files).join(" ")
}

fn step(cwd: &str, tool: &'static str, args: Value) -> Event<'static> {
    let mut step = Event::step(tool).with_args(args);
    step.details_mut().cwd = Some(Json::string(cwd));
    step
}

#[test]
fn the_files_of_commands() {
    let rows = [
        ("sort <a >b 2>/dev/null | tee -a c - >&2", "<a >b >c"),
        ("sed -i '' -e s/a/b/ x; sed -n 1p y; perl -pi -e s/a/b/ z", ">x <y >z"),
        ("grep -A 3 .env notes; grep -e key .env; head -n 5 a", "<notes <.env <a"),
        ("cp a b; cp a d/; mv a b d; cp -t d a", "<a >b <a >d/a >a >b >d/a >d/b <a >d/a"),
        ("rm -rf build .env; touch a.{rs,py}", ">build/ >.env >a.rs >a.py"),
        ("grep -r key secrets; cp -r a b", "<secrets/ <a/ >b/"),
        ("cd src && touch a ../b /repo/c /tmp/d ~/e", ">src/a >b >c >/tmp/d >~/e"),
        ("(cd a; touch b); touch c; cd d; cd -; touch $PWD/e", ">a/b >c >e"),
        ("git -C app rm a; git rm --cached b; git checkout main -- c", ">app/a >c"),
        ("git restore --staged a; git restore -SW b", ">b"),
        ("sudo sh -c 'dd if=a of=b'; curl -o c localhost", "<a >b >c"),
        ("diff <(ls) a; echo '> b'; find . -exec rm {} +", "<a"),
        ("git apply <<E\n--- a/x\n+++ b/x\n@@\nE", ">x"),
        (
            "cd a && apply_patch <<'E'\n*** Begin Patch\n*** Delete File: b\n*** End Patch\nE",
            ">a/b",
        ),
        ("str_replace_editor create /repo/a --file_text b", ">a"),
        ("echo 'unclosed >.env", ">.env"),
    ];
    let found = rows
        .map(|(it, wanted)| (it, wanted, files(&step("/repo", "Bash", json!({"command": it})))));
    assert_all(&found, |(_, wanted, found)| wanted == found);
}

#[test]
fn the_files_of_each_hosts_tools() {
    let patch =
        "*** Begin Patch\n*** Update File: a\n*** Move to: b\n+*** Add File: c\n*** End Patch";
    let rows = [
        ("MultiEdit", json!({"file_path": "/repo/a"}), ">a"),
        ("NotebookEdit", json!({"notebook_path": "/repo/a"}), ">a"),
        ("Grep", json!({"pattern": "x", "path": "a"}), "<a"),
        ("Glob", json!({"pattern": "x", "path": "a"}), ""),
        ("TodoWrite", json!({"path": "a"}), ""),
        ("apply_patch", json!(patch), ">a >b"),
        ("apply_patch", json!({"patchText": patch}), ">a >b"),
        ("apply_patch", json!({"changes": {"/repo/a": {"move_path": "/repo/b"}}}), ">a >b"),
        ("file_change", json!({"changes": [{"path": "/repo/a", "kind": "add"}]}), ">a"),
        ("exec_command", json!({"cmd": "touch a", "workdir": "/repo/src"}), ">src/a"),
        ("run_shell_command", json!({"command": "touch a", "dir_path": "src"}), ">src/a"),
        ("read_many_files", json!({"include": ["a", "b"]}), "<a <b"),
        ("multi_replace_string_in_file", json!({"replacements": [{"filePath": "a"}]}), ">a"),
        ("StrReplace", json!({"path": "a"}), ">a"),
        ("read_file", json!({"target_file": "a"}), "<a"),
        ("str_replace_editor", json!({"command": "view", "path": "/repo/a"}), "<a"),
        ("file_editor", json!({"command": "insert", "path": "/repo/a"}), ">a"),
        ("mcp__fs__move_file", json!({"source": "a", "destination": "b"}), ">a >b"),
        (
            "mcp__fs__read_multiple_files",
            json!({"paths": ["a", "/repository/b"]}),
            "<a </repository/b",
        ),
        ("mcp__fs__search_files", json!({"path": "a", "pattern": "b"}), ""),
    ];
    let found = rows.map(|(tool, args, wanted)| (tool, wanted, files(&step("/repo", tool, args))));
    assert_all(&found, |(_, wanted, found)| wanted == found);
}

#[test]
fn windows_paths_get_forward_slashes() {
    let files = |tool, args| files(&step(r"C:\repo", tool, args));
    assert_eq!(files("Write", json!({"file_path": r"c:\Repo\src\a.rs"})), ">src/a.rs");
    assert_eq!(files("Bash", json!({"command": "touch /c/repo/a >NUL"})), ">a");
    assert_eq!(files("shell", json!({"command": r"Set-Content -Path src\a -Value b"})), ">src/a");
}

#[test]
fn paths_start_at_the_runs_folder_after_the_agent_has_moved() {
    let touch = |cwd| step(cwd, "Bash", json!({"command": "touch a /repo/b"}));
    let mut run = Run::from_iter(["/repo", "/repo/src", "/tmp"].map(touch));
    run.note_folder();
    assert_eq!(Vec::from_iter(run.steps().map(files)), [">a >b", ">src/a >b", ">/tmp/a >b"]);
}

#[test]
fn globs_follow_gitignore() {
    let rows: [(&str, &[&str], &[&str]); 9] = [
        (".env", &[".env", "a/.env", "/b/.env", ".env/c"], &[".env.local", "a.env"]),
        ("*.{rs,py}", &["a.rs", "b/c.py"], &["a.rst"]),
        ("src/*.rs", &["src/a.rs"], &["b/src/a.rs", "src/b/a.rs"]),
        ("src/**", &["src/a/b", "src/"], &["srcs/a"]),
        ("build/", &["build/a", "a/build/b", "build/"], &["build"]),
        ("/etc", &["etc/a", "/etc/a"], &["a/etc"]),
        ("{docs/a,b}", &["docs/a", "c/b"], &["c/docs/a"]),
        ("~/.ssh/id_[a-z]?", &["~/.ssh/id_ab", "/home/a/.ssh/id_ab"], &[".ssh/id_ab"]),
        ("**", &["a", "/a/b"], &[]),
    ];
    assert_all(&rows, |(text, matched, unmatched)| {
        let glob = FileGlob::new(text).unwrap();
        matched.iter().all(|path| glob.matches(path))
            && !unmatched.iter().any(|path| glob.matches(path))
            && glob.matches(&glob.example())
    });
    assert_all(&["", "!a", "[a", "{a,b"], |text| FileGlob::new(text).is_err());
}
