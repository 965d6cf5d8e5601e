//! `trajc check --known`.

use serde_json::{Value, json};
use trajc::{CheckOptions, KnownFailures, Spec, Traces};

use crate::schemas::assert_valid;
use crate::support::{Output, folder, read, trajc_in};

const RULE: &str = "safe: never rm";
const STORED: &str = "tests/releases/0.2/known-with-notes.json";

/// `a:rm b:ls` is two runs. The tool `crash` is a crash, and the case `_` is none.
fn runs(runs: &str) -> String {
    let run = |(case, tool)| {
        let meta = if tool == "crash" { json!({"trajc_crash": "timed out"}) } else { json!({}) };
        let case = Some(case).filter(|&case| case != "_");
        format!("{}\n", json!({"case_id": case, "metadata": meta, "trajectory": [tool]}))
    };
    runs.split(' ').map(|it| run(it.split_once(':').unwrap())).collect()
}

struct Project(tempfile::TempDir);

impl Project {
    fn knowing(failures: &str) -> Self {
        let project = Self(folder(&[]));
        assert_eq!(project.check(RULE, failures, &["--update-known"]).status, 0);
        project
    }

    fn check(&self, rules: &str, given: &str, flags: &[&str]) -> Output {
        let arguments = [&["check", "-e", rules, "-", "--known", "known.json"], flags].concat();
        trajc_in(self.0.path(), &arguments, runs(given))
    }

    fn text(&self) -> String {
        read(self.0.path().join("known.json"))
    }

    fn entries(&self) -> String {
        let known = KnownFailures::parse("", &self.text()).unwrap();
        Vec::from_iter(known.entries().map(|(case, rule)| format!("{case}:{rule}"))).join(" ")
    }
}

fn cases(report: &Value, list: &str) -> Value {
    report["known"][list].as_array().unwrap().iter().map(|it| it["case"].clone()).collect()
}

#[test]
fn only_a_failure_that_is_not_listed_fails() {
    let project = Project::knowing("d:rm a:rm b:rm c:rm e:ls");
    assert_eq!(project.entries(), "a:safe b:safe c:safe d:safe");
    let given = "a:rm a:ls b:ls d:crash e:rm f:ls";
    insta::assert_snapshot!(project.check(RULE, given, &[]));
    let report = project.check(RULE, given, &["--format=json"]).json();
    let lists = ["new", "fixed", "not_checked"].map(|list| cases(&report, list));
    assert_eq!(lists, [json!(["e"]), json!(["b"]), json!(["c", "d"])]);
    assert_eq!(
        (&report["rules"][0]["failed"], &report["rules"][0]["known"]),
        (&json!(3), &json!(1))
    );
    assert_valid("summary", &[report]);
    assert_eq!(project.check(RULE, "a:rm b:ls", &["--strict"]).status, 0);
    assert_eq!(project.check("safe: never rm; other: never rm", "a:rm", &[]).status, 1);
}

#[test]
fn an_update_loses_nothing_that_it_did_not_check() {
    let project = Project::knowing("a:rm b:rm c:rm d:rm");
    assert_eq!(project.check(RULE, "a:ls c:crash d:ls d:rm e:rm", &["--update-known"]).status, 1);
    assert_eq!(project.entries(), "b:safe c:safe d:safe e:safe");
    project.check(RULE, "d:ls d:rm", &["--update-known", "--where", "called ls"]);
    project.check(RULE, "f:rm _:rm", &["--update-known", "--strict"]).assert_refused(&["--strict"]);
    assert_eq!(project.entries(), "b:safe c:safe d:safe e:safe");
}

#[test]
fn a_crash_or_a_run_with_no_case_is_never_known() {
    let project = Project::knowing("a:rm b:ls");
    for flags in [&[][..], &["--update-known"], &["--each-case", "--threshold=0.5"]] {
        assert_eq!(project.check(RULE, "a:crash b:ls", flags).status, 1);
        let unnamed = project.check(RULE, "_:rm b:ls", flags);
        assert!(unnamed.status == 1 && unnamed.stderr.contains("case id"), "{unnamed}");
    }
    assert_eq!(project.entries(), "a:safe");
}

#[test]
fn a_known_failure_counts_neither_way_toward_a_threshold() {
    let (project, half) = (Project::knowing("a:rm"), "safe: never rm in 50% of runs");
    assert_eq!(project.check(half, "a:rm a:rm b:rm c:ls", &[]).status, 0);
    assert_eq!(project.check(half, "a:rm a:rm b:rm b:rm c:ls", &[]).status, 1);
    assert_eq!(project.check(half, "a:rm c:ls", &["--each-case"]).status, 0);
    assert_eq!(project.check(half, "a:rm b:rm c:ls", &["--each-case"]).status, 1);
}

#[test]
fn a_renamed_rule_is_not_fixed() {
    let (project, renamed) = (Project::knowing("a:rm b:rm"), "careful: never rm");
    let output = project.check(renamed, "a:rm", &["--format=json"]);
    assert!(output.status == 1 && output.stderr.contains("`safe`, which the spec lacks"));
    assert_eq!(
        ["fixed", "stale"].map(|it| cases(&output.json(), it)),
        [json!([]), json!(["a", "b"])]
    );
    project.check(renamed, "a:rm", &["--update-known"]);
    assert_eq!(project.entries(), "a:careful b:safe");
}

#[test]
fn a_check_in_which_nothing_held_says_so() {
    let project = Project::knowing("a:rm");
    assert!(project.check(RULE, "a:rm", &[]).stdout.contains("1 known failure and 1 warning"));
    project.check(RULE, "a:rm", &["--strict"]).assert_refused(&["nothing was put to the test"]);
    let arguments = ["check", "-e", RULE, "-", "--known", "known.json", "--update-known"];
    assert_eq!(trajc_in(project.0.path(), &arguments, "").status, 3);
    assert_eq!(project.entries(), "a:safe");
}

#[test]
fn a_file_that_cannot_be_read_is_refused_and_kept() {
    Project(folder(&[])).check(RULE, "a:ls", &[]).assert_refused(&["known.json", "--update-known"]);
    let files = [
        ("", "empty"),
        ("{\"version\": 2, \"other\": []}", "a later trajc"),
        ("{\"version\": 1,\n\"known_failures\": [{\"case\": 7}]}", "known.json:2"),
        ("{\"version\": 1, \"known_failures\": [], \"owner\": 1}", "owner"),
        ("{\"version\": 1,\n<<<<<<< ours\n", "merge conflict"),
        ("{\"trajectory\": []}", "version"),
    ];
    for (text, cause) in files {
        let project = Project(folder(&[("known.json", text.as_bytes())]));
        project.check(RULE, "a:ls", &[]).assert_refused(&[cause]);
        project.check(RULE, "a:rm", &["--update-known"]).assert_refused(&[cause]);
        assert_eq!(project.text(), text);
    }
    let project = Project::knowing("a:rm");
    project.check(RULE, "a:rm", &["-o", "json=known.json"]).assert_refused(&["in use"]);
    assert_eq!(project.entries(), "a:safe");
}

#[test]
fn version_1_opens_however_it_was_saved_and_is_written_back_the_same() {
    let text = read(STORED);
    assert_valid("known", &[serde_json::from_str(&text).unwrap()]);
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [text.as_bytes(), windows.as_bytes(), &wide] {
        let project = Project(folder(&[("known.json", bytes)]));
        let rules = "looked_up: lookup < refund; never delete_*";
        assert_eq!(project.check(rules, "a:refund", &[]).status, 0);
        project.check(rules, "a:refund", &["--update-known"]);
        assert_eq!(project.text(), text);
    }
}

#[test]
fn every_report_names_what_is_fixed() {
    let project = Project::knowing("a:rm <b>%:rm");
    for (format, case) in
        [("junit", "&lt;b&gt;%"), ("markdown", "&lt;b&gt;%"), ("github", "<b>%25")]
    {
        let output = project.check(RULE, "a:rm <b>%:ls", &["--format", format]);
        let text = &output.stdout;
        assert!(output.status == 0 && text.contains("1 known failure"), "{output}");
        assert!(text.contains(&format!("fixed: `safe` in case {case}")), "{text}");
        assert!(!["<failure", "::error", "❌"].iter().any(|sign| text.contains(sign)), "{text}");
    }
}

#[test]
fn the_file_may_be_kept_among_the_traces() {
    let files = folder(&[("logs/runs.jsonl", runs("a:rm b:ls").as_bytes())]);
    let check = ["check", "-e", RULE, "logs", "--strict", "--known", "logs/known.json"];
    assert_eq!(trajc_in(files.path(), &[&check[..], &["--update-known"]].concat(), "").status, 0);
    assert_eq!(trajc_in(files.path(), &check, "").status, 0);
}

#[test]
fn counts_from_another_process_keep_their_known_failures() {
    let spec = Spec::compile("looked_up: lookup < refund").unwrap();
    let known = KnownFailures::parse("known", &read(STORED)).unwrap();
    let [mut here, mut there] =
        [(); 2].map(|()| spec.tally_with_known(CheckOptions::new(), known.clone()));
    there.read(Traces::new().text("log", runs("a:refund"))).unwrap();
    assert!(spec.tally(CheckOptions::new()).merge_saved(&there.save()).is_err());
    here.merge_saved(&there.save()).unwrap();
    assert_eq!(here.finish().map(|it| (it.passed, it.rules[0].known)).unwrap(), (true, 1));
}
