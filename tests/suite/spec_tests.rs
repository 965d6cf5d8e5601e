//! `test` statements, and `trajc test`.

use trajc::{Explanation, Spec};

use crate::model::Statement;
use crate::properties::generators;
use crate::schemas::assert_valid;
use crate::support::{folder, json_lines, read, trajc, trajc_in};

/// The runs that `explain` prints for a spec's only rule, as tests of it.
fn explained(rule: &str) -> String {
    let spec = format!("it: {rule}\n");
    let text = Explanation::render_all(&Spec::compile(&spec).unwrap().explain(), false);
    let lines = text.lines().skip_while(|line| !line.starts_with("  passes  "));
    let lines = lines.filter(|line| {
        !["  states  ", "no example was found", "--format json"].iter().any(|it| line.contains(it))
    });
    let start = |line: &str| if line.starts_with("   ") { "" } else { "test it" };
    spec + &String::from_iter(lines.map(|line| format!("{}{line}\n", start(line))))
}

/// Returns how many runs there were.
fn assert_examples_read_back(rule: &str) -> usize {
    let text = explained(rule);
    if !text.contains("\ntest it") {
        return 0;
    }
    let formatted = trajc::format(&text).unwrap_or_else(|error| panic!("{error}"));
    let reports = [&text, &formatted].map(|text| Spec::compile(text).unwrap().test().unwrap());
    assert!(reports.iter().all(|report| report.passed), "{text}{}", reports[0].render(false));
    reports[0].tests.len()
}

#[test]
fn what_explain_prints_of_random_rules_reads_back() {
    let rules = generators().step_by(2).map(|(seed, mut generator)| match seed % 3 {
        0 => Statement { rule: generator.regular(2), per: false },
        1 => Statement { rule: generator.mixed(2), per: false },
        _ => generator.keyed(),
    });
    let runs: usize = rules.map(|rule| assert_examples_read_back(&rule.to_string())).sum();
    assert!(runs > 300, "{runs}");
}

#[test]
fn what_explain_prints_of_the_conformance_rules_reads_back() {
    let cases = ["cases", "values"].map(|name| format!("tests/conformance/{name}.jsonl"));
    let cases = cases.iter().filter(|path| std::path::Path::new(path).exists());
    let cases = cases.flat_map(|path| json_lines(&read(path)));
    let rules = cases.map(|case| case["spec"].as_str().unwrap().to_owned());
    let rules: std::collections::BTreeSet<String> = rules.collect();
    let is_plain = |rule: &&String| {
        Spec::compile(&format!("it: {rule}")).is_ok_and(|spec| spec.rules().len() == 1)
    };
    let runs: usize = rules.iter().filter(is_plain).map(|it| assert_examples_read_back(it)).sum();
    assert!(runs > 150, "{runs}");
}

#[test]
fn odd_names_values_and_facts_read_back() {
    for rule in [
        r#"called "user" and called "a.b/c d" and called unfinished(@args == "x") and called at"#,
        r#"path [a, run, "no", "404", "x*", x3, "in", "then"]"#,
        r#"called a(x == "; # , ] ::b ##[c \u007f\u2028\n \" ", y == -0.000000001)"#,
        r#"called failed a(@code == 5, @message == "m", @duration > 1ms, @type == "t", @cwd == "/w")"#,
        r#"called ok a(@result.n > 100000000000000000000000000000, @agent == "b", @depth == 2)"#,
        r#"called span(@name == "plan") and called user(@text == "é") and called assistant(@depth == 1)"#,
        r#"cost > 1 and tokens > 5 and duration > 2 and grade == "pass" and case == "c" and input == "i""#,
        r#"meta.a.b[1] == "x" and output contains "done" and a << b and count(a) >= 300"#,
        "steps >= 30 and no repeat[2]",
        "a < b within 30s",
        "count(a) <= 2 within 1h",
    ] {
        assert_eq!(assert_examples_read_back(rule), 2, "{}", explained(rule));
    }
}

#[test]
fn a_written_run_has_all_that_it_says() {
    let run = r#"user "Hi" time=5, ok a {"n": [1.5e-7, 2E+3]} result=1e3 time="2026-01-01T00:00:00Z",
        failed b "text" (same batch) x2, unfinished sh("ls"); cost 0.5; output "Bye"; meta {"k": 1}"#;
    for rule in [
        r#"called user(@text == "Hi") and called ok a(n[1] == 2000, @result == 1000)"#,
        r#"count(failed b(@args == "text", @batch_size == 3)) == 2"#,
        r#"last sh("ls")(@batch_size == 1) and cost == 0.5 and output == "Bye" and meta.k == 1"#,
    ] {
        let text = trajc::format(&format!("it: {rule}\ntest it passes {run}; steps <= 9")).unwrap();
        let report = Spec::compile(&text).unwrap().test().unwrap();
        assert!(report.passed && report.untested.len() == 2, "{}", report.render(false));
    }
}

#[test]
fn the_new_words_are_still_names() {
    let text = "test < use; use -> std; test except fails < passes; test: never at | triggered";
    assert_eq!(Spec::compile(text).unwrap().rules().len(), 4);
    assert_eq!(trajc::format("test except fails(x)<a").unwrap(), "test except fails(x) < a\n");
}

const FAILING: &[(&str, &[u8])] = &[
    (
        "specs/a.traj",
        br#"looked_up: lookup < refund
cap: never refund(amount > 100)
closed: open -> close
steps <= 5
test looked_up passes lookup, refund
test looked_up passes greet, refund, lookup
test looked_up fails lookup, refund
test looked_up fails lookup, refnd
test looked_up fails greet, refund at 1
test looked_up passes in "runs.jsonl"
test cap passes refund {"amount": "5,000"}
test closed fails open at end
test "steps <= 5" fails a x6 at 6
"#,
    ),
    ("specs/runs.jsonl", b"[\"lookup\"]\n[\"refund\"]\n[\"refund\"]\n"),
    ("good.traj", b"a: never a; b: never b; test a fails a"),
];

#[cfg(unix)]
#[test]
fn failures_are_shown_with_their_witnesses() {
    let folder = folder(FAILING);
    let run = |arguments: &[&str]| trajc_in(folder.path(), arguments, "");
    insta::assert_snapshot!(run(&["test", "specs/a.traj", "good.traj"]).to_string());
    assert_valid("test", &[run(&["test", "specs/a.traj", "--format", "json"]).json()]);
    assert_eq!(run(&["test", "good.traj"]).status, 0);
    run(&["test", "good.traj", "--strict"]).assert_refused(&["1 untested rule"]);
    run(&["test", "good.traj", "gone.traj"]).assert_refused(&["gone.traj"]);
}

#[test]
fn what_tests_nothing_is_an_error_only_for_test() {
    let specs = [
        "never a",
        "use std.loops; never a",
        "looked_up: a < b; test lookedup passes a; test other fails b",
        "use std.loops; test stuck passes a",
        r#"r: never a; test r passes in "gone.jsonl""#,
        r#"r: never a; test r passes b {id: 1}; test r passes b reslt=1; test r passes b id=1"#,
        r#"r: never a; test r passes b (same batch); test r passes ok user; test r passes b*"#,
        r#"r: never a; test r passes b time="noon"; test r fails a at 0; test r passes b; cost "1""#,
        "r: never a; test r passes b ×4000000000",
    ];
    let shown = specs.map(|spec| {
        assert_eq!(trajc(&["check", "-e", spec, "-"], r#"["c"]"#).status, 0, "{spec}");
        trajc(&["test", "-e", spec], "").to_string() + "\n"
    });
    insta::assert_snapshot!(shown.concat());
    let text_only = Spec::compile(r#"r: never a; test r passes in "examples/refund/runs.jsonl""#);
    assert_eq!(text_only.unwrap().test().unwrap_err().diagnostics()[0].code(), "unreadable-file");
}

#[test]
fn slips_have_fixes() {
    for (text, fixed) in [
        ("test r pass a", "test r passes a"),
        ("test r: fails a", "test r fails a"),
        ("tset r fails a", "test r fails a"),
        ("test r fails b a at 2", "test r fails b, a at 2"),
        ("test r fails in bad/runs.jsonl at 2", r#"test r fails in "bad/runs.jsonl" at 2"#),
        ("test before commit", "test < commit"),
        ("test after lint", "lint < test"),
        ("use company.traj", r#"use "company.traj""#),
        ("use std::git", "use std.git"),
        ("a < b in 90% of triggered", "a < b in 90% of triggered runs"),
        ("a < b in 90% of trigered runs", "a < b in 90% of triggered runs"),
    ] {
        let error = Spec::compile(text).unwrap_err();
        let fix = error.diagnostics()[0].fix().and_then(|fix| fix.apply(text));
        assert_eq!(fix.as_deref(), Some(fixed), "{error}");
    }
    let deep = format!("r: never a; test r passes a {}", "[".repeat(100_000));
    assert_eq!(Spec::compile(&deep).unwrap_err().diagnostics()[0].code(), "limit-exceeded");
}
