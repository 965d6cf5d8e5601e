//! `trajc explain`, `lint` and `compare`.

use serde_json::{Value, json};

use crate::analysis::random_spec;
use crate::properties::seeds;
use crate::support::{check, folder, trajc, trajc_in};

/// Each rule's verdict when the example is read back as a native trace.
fn replay(spec: &str, report: &Value, key: &str) -> Option<Vec<bool>> {
    let events = report[key].is_array().then(|| json!({"trajectory": report[key]}));
    let verdict = check(spec, events.or(report.get(format!("{key}_with_facts")).cloned())?);
    Some(verdict.results().iter().map(|result| result.passed()).collect())
}

#[test]
fn printed_examples_replay_with_the_verdict_claimed() {
    let mut replayed = 0;
    for seed in seeds().step_by(13) {
        let (old, new) = (random_spec(seed), random_spec(seed + 4));
        let explained = trajc(&["explain", "-e", &old, "--format", "json"], "").json();
        for (index, rule) in explained["rules"].as_array().unwrap().iter().enumerate() {
            for (key, claimed) in [("passes", true), ("fails", false)] {
                let Some(verdicts) = replay(&old, rule, key) else { continue };
                assert_eq!(verdicts[index], claimed, "{rule}");
                replayed += 1;
            }
        }
        let files = folder(&[("old", old.as_bytes()), ("new", new.as_bytes())]);
        let compared =
            trajc_in(files.path(), &["compare", "old", "new", "--format", "json"], "").json();
        for (key, ours, theirs) in [("only_old", &old, &new), ("only_new", &new, &old)] {
            let Some(verdicts) = replay(ours, &compared, key) else { continue };
            assert!(!verdicts.contains(&false), "{old}\n{new}\n{compared}");
            assert!(replay(theirs, &compared, key).unwrap().contains(&false), "{compared}");
            replayed += 1;
        }
    }
    assert!(replayed > 150, "{replayed}");
}

#[test]
fn every_kind_of_rule_in_english() {
    let rules = r#"
        a << b since c; failed a -> ok a within 3 in 90% of runs; warn only a, get_*
        path [a, b?, c+, ...]; before b since c: called a; count(a) in 2..3 or not last b
        if called a(x ~ /^id-\d{3}$/) then first sh("git push -f"); a < b per id | key, repo
        no repeat[2] within 3 by @name except a; sum(a.x) >= 2.5; b.id from a | user
        cost <= 0.05; output contains "done"; surfaced errors"#;
    insta::assert_snapshot!(trajc(&["explain", "-e", rules], ""));
}

#[test]
fn diagrams_name_their_edges_and_keep_text_as_text() {
    let rules = r#"ok a < b; a -> b within 1; never "x\"];<b>"; no loop[2]"#;
    let drawn = ["dot", "mermaid"]
        .map(|format| trajc(&["explain", "-e", rules, "--format", format], "").to_string());
    insta::assert_snapshot!(drawn.join("\n\n"));
}

#[test]
fn lint_reports_its_findings_as_data() {
    let output =
        trajc(&["lint", "-e", "a < b; never a; steps >= 0; x < y; x < y", "--format", "json"], "");
    let kinds: Vec<Value> = output.json()["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| found["kind"].clone())
        .collect();
    assert_eq!(
        (output.status, json!(kinds)),
        (1, json!(["uncallable", "always_true", "redundant"]))
    );
    assert_eq!(trajc(&["lint", "-e", "a < b"], "").status, 0);
    trajc(&["lint", "-e", "a <"], "").assert_refused(&["expected"]);
}

#[test]
fn a_tool_list_stops_a_check_that_would_see_nothing() {
    let files = folder(&[("tools.json", br#"[{"name": "refund"}]"#), ("bad.json", b"{")]);
    let run = |arguments: &[&str]| trajc_in(files.path(), arguments, r#"["refund"]"#);
    run(&["check", "-e", "never refnd", "--tools", "tools.json", "-"])
        .assert_refused(&["did you mean `refund`?"]);
    assert_eq!(run(&["check", "-e", "called refund", "--tools", "tools.json", "-"]).status, 0);
    assert_eq!(run(&["lint", "-e", "never refnd", "--tools", "tools.json"]).status, 1);
    run(&["lint", "-e", "never a", "--tools", "bad.json"]).assert_refused(&["bad.json", "line 1"]);
}

#[test]
fn compare_succeeds_only_on_a_proof_of_equivalence() {
    let files = folder(&[
        ("a", b"a < b; no loop[3]"),
        ("b", b"no loop[3]\na<b"),
        ("c", b"a < b; no loop[4]"),
        ("d", b"never b; no loop[3]"),
    ]);
    let outputs = ["b", "c", "d"].map(|new| trajc_in(files.path(), &["compare", "a", new], ""));
    assert_eq!(outputs.each_ref().map(|output| output.status), [0, 1, 1]);
    insta::assert_snapshot!(outputs.map(|output| output.stdout).join("\n"));
}
