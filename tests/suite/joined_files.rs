//! A conversation that is spread over several files is one run.

use serde_json::json;

use crate::coding_logs::{
    DELEGATED, call, delegating_session, fixer, function, header, lines, outline_of, output, with,
};
use crate::support::{folder, trajc, trajc_in};

const SUB_AGENT: &str = "s/subagents/agent-x.jsonl";

fn project(sub_agent: &str) -> tempfile::TempDir {
    folder(&[
        ("s.jsonl", lines(&delegating_session()).as_bytes()),
        (sub_agent, lines(&fixer()).trim_end().as_bytes()),
        ("s/subagents/agent-x.meta.json", br#"{"agentType": "fixer"}"#),
    ])
}

fn outline(folder: &tempfile::TempDir, names: &[&str]) -> Vec<String> {
    let paths = Vec::from_iter(names.iter().map(|it| folder.path().join(it).display().to_string()));
    outline_of(&Vec::from_iter(paths.iter().map(String::as_str)), "")
}

#[test]
fn a_sub_agents_file_joins_once_however_the_files_are_named() {
    for file in [SUB_AGENT, "s/subagents/workflows/w/agent-x.jsonl", "agent-x.jsonl"] {
        let project = project(file);
        for names in [&["."][..], &["s.jsonl"], &[file, "s.jsonl"], &["s", "s.jsonl", file, "."]] {
            assert_eq!(outline(&project, names), [DELEGATED], "{file} {names:?}");
        }
        assert_eq!(outline(&project, &[file]), ["Edit:ok@x/1"]);
    }
}

#[test]
fn a_witness_names_the_file_that_it_is_in() {
    let project = project(SUB_AGENT);
    let check = |rule| trajc_in(project.path(), &["check", "--strict", "-e", rule, "s.jsonl"], "");
    for (rule, place) in
        [("never Edit", "s/subagents/agent-x.jsonl:2:"), ("never Bash", "s.jsonl:4:")]
    {
        let report = check(rule);
        assert!(report.status == 1 && report.stdout.contains(place), "{report}");
    }
    let whole = trajc_in(project.path(), &["check", "--strict", "-e", "Edit < Bash", "."], "");
    assert_eq!((whole.status, &*whole.stderr), (0, ""));
}

#[test]
fn half_a_surrogate_pair_in_a_sub_agents_file_alone_is_mended() {
    let cut = lines(&fixer()).replacen('{', r#"{"note": "cut \ud83d", "#, 1);
    let session = lines(&delegating_session());
    let project = folder(&[("s.jsonl", session.as_bytes()), (SUB_AGENT, cut.as_bytes())]);
    assert_eq!(outline(&project, &["s.jsonl"]), [DELEGATED]);
}

#[test]
fn a_bad_line_in_a_sub_agents_file_is_named() {
    let broken = lines(&fixer()) + "{\"type\": oops}\n";
    let session = lines(&delegating_session());
    let project = folder(&[("s.jsonl", session.as_bytes()), (SUB_AGENT, broken.as_bytes())]);
    trajc_in(project.path(), &["show", "s.jsonl"], "").assert_refused(&["agent-x.jsonl:4:"]);
}

#[test]
fn main_sessions_never_merge_and_each_keeps_its_own_sub_agents() {
    let (session, sub_agent) = (lines(&delegating_session()), lines(&fixer()));
    let resumed =
        with(call(30, "r", "Read", json!({})), json!({"sessionId": "t", "parentUuid": "u21"}));
    let project = folder(&[
        ("a/agent-x.jsonl", sub_agent.as_bytes()),
        ("a/s.jsonl", session.as_bytes()),
        ("a/t.jsonl", resumed.to_string().as_bytes()),
        ("b/agent-x.jsonl", sub_agent.replace("Edit", "Write").as_bytes()),
        ("b/s.jsonl", session.as_bytes()),
    ]);
    assert_eq!(outline(&project, &["."]), [DELEGATED, "Read", &DELEGATED.replace("Edit", "Write")]);
}

#[test]
fn codex_children_are_found_under_later_days() {
    let thread =
        |at, id, parent| lines(&[header(at, id, parent), function(at + 1, id, id, json!({}))]);
    let sessions = folder(&[
        ("2026/01/31/rollout-p.jsonl", thread(0, "p", None).as_bytes()),
        ("2026/01/31/rollout-q.jsonl", thread(0, "q", None).as_bytes()),
        ("2026/02/01/rollout-c.jsonl", thread(2, "c", Some("p")).as_bytes()),
        ("2026/02/01/rollout-g.jsonl", thread(4, "g", Some("c")).as_bytes()),
        ("2026/02/01/rollout-o.jsonl", thread(4, "o", Some("gone")).as_bytes()),
    ]);
    let whole = "p c@worker/1 g@worker/2";
    assert_eq!(outline(&sessions, &["2026/01/31/rollout-p.jsonl"]), [whole]);
    assert_eq!(outline(&sessions, &["."]), [whole, "q", "o@worker/1"]);
}

#[test]
fn a_sub_agent_that_is_nowhere_draws_a_warning() {
    let item = json!({"id": "i", "type": "collab_tool_call", "tool": "spawn_agent", "status": "completed"});
    let spawn = function(1, "s", "spawn_agent", json!({}));
    let check = |input: &[_]| trajc(&["check", "--strict", "-e", "steps < 9", "-"], lines(input));
    for input in [
        delegating_session(),
        vec![header(0, "p", None), spawn, output(2, "s", r#"{"agent_id": "c"}"#)],
        vec![json!({"type": "turn.started"}), json!({"type": "item.completed", "item": item})],
    ] {
        check(&input).assert_refused(&["<stdin>:2", "sub-agent"]);
    }
    let mut idle = delegating_session();
    idle[2]["toolUseResult"]["totalToolUseCount"] = 0.into();
    assert_eq!(check(&idle).status, 0);
}
