//! `matches`, `includes` and `among`, and `--cases`.

use serde_json::{Value, json};
use trajc::{Event, Spec, Verdict};

use crate::model::CallsCase;
use crate::properties::seeds;
use crate::support::{Output, check, folder, parse_run, trajc, trajc_in};

fn with_list(rule: &str, steps: Value, list: Value) -> Verdict {
    check(rule, json!({"trajectory": steps, "metadata": {"want": list}}))
}

fn reason(verdict: &Verdict) -> &str {
    verdict.results()[0].witness().unwrap().reason()
}

#[test]
fn agree_with_the_model() {
    let (mut failures, count) = (0, seeds().end * 5);
    for seed in 0..count {
        let case = CallsCase::random(&mut fastrand::Rng::with_seed(seed));
        let (rule, json) = (case.rule("meta.want"), case.run_json());
        let (verdict, length) = (check(&rule, &json), json["trajectory"].as_array().unwrap().len());
        let witness = verdict.results()[0].witness();
        let ours = witness.map(|witness| witness.event().unwrap_or(length));
        assert_eq!(ours, case.witness(), "seed {seed}: {rule}\n{json}\n{verdict}");
        let is_vague = |reason: &str| reason.contains('`') || reason.ends_with(' ');
        assert!(!witness.is_some_and(|it| is_vague(it.reason())), "{json}\n{verdict}");
        if seed % 5 == 0 {
            let spec = format!("let $want = {}; {}", case.list_json(), case.rule("$want"));
            let verdict = check(&spec, &json);
            let witness = verdict.results()[0].witness();
            assert_eq!(witness.map(|it| it.event().unwrap_or(length)), ours, "{spec}\n{json}");
        }
        failures += u64::from(ours.is_some());
    }
    assert!((count / 5..count * 4 / 5).contains(&failures), "{failures} of {count} fail");
}

#[test]
fn a_reason_shows_where_the_arguments_differ() {
    let steps =
        json!([{"tool": "pay", "args": {"to": "Ann", "cards": [{"sum": 55}], "rush": true}}]);
    let list = json!(["look", {"name": "pay", "args": {"to": "Bo", "cards": [{"sum": 5}]}}]);
    let verdict = with_list("pay matches meta.want", steps.clone(), list.clone());
    assert_eq!(
        reason(&verdict),
        "step 1 (pay) differs from the nearest expected call (item 2 of meta.want): \
         cards[0].sum is 55, expected 5; to is \"Ann\", expected \"Bo\"; rush is true, expected none"
    );
    let run = json!({"trajectory": steps, "metadata": {"want": list}}).to_string();
    for rule in ["pay matches meta.want", "pay includes meta.want"] {
        let output = trajc(&["check", "-e", rule, "--redact", "-"], &run).to_string();
        assert!(output.contains("in cards, to and rush"), "{output}");
        assert!(!output.contains("Ann") && !output.contains("Bo"), "{output}");
    }
}

#[test]
fn each_way_to_fail_has_its_reason() {
    let failed = json!([{"tool": "a", "status": "error"}]);
    for (rule, steps, list, words) in [
        ("any among meta.want", json!(["a", "a"]), json!(["a"]), "step 2 (a) is one call too many"),
        (
            "any among meta.want",
            json!(["c"]),
            json!(["a", "b"]),
            "meta.want lists no c, only a and b",
        ),
        (
            "any matches meta.want in order",
            json!(["b"]),
            json!(["a", "b"]),
            "a (item 1 of meta.want) has to come first",
        ),
        (
            "any among meta.want in order",
            json!(["b", "a"]),
            json!(["a", "b"]),
            "has to come before step 1 (b)",
        ),
        (
            "ok a includes meta.want",
            failed,
            json!(["a"]),
            "step 1 (a) is the same call, but failed",
        ),
        ("a among meta.other", json!([]), json!([]), "meta.other is missing"),
        ("a among meta.want", json!([]), json!({"name": "a"}), "meta.want is not a list of calls"),
        (
            "a among meta.want",
            json!([]),
            json!(["b", {"action": "a"}]),
            "has an item, number 2, that is neither",
        ),
    ] {
        let verdict = with_list(rule, steps, list);
        assert!(reason(&verdict).contains(words), "{verdict}");
    }
}

#[test]
fn lists_and_items_have_several_spellings() {
    let step = |x: u8| json!([{"tool": "a", "args": {"x": x}}]);
    for (path, list) in [
        ("", json!([{"type": "function", "function": {"name": "a", "arguments": "{\"x\": 1}"}}])),
        ("", json!([{"type": "tool_use", "id": "7", "name": "a", "input": {"x": 1.0}}])),
        ("", json!(r#"[{"tool_name": "a", "parameters": {"x": 1}}]"#)),
        ("[*].calls", json!([{"calls": []}, {"calls": [{"name": "a", "kwargs": {"x": 1}}]}])),
    ] {
        let passes =
            |x| with_list(&format!("a matches meta.want{path}"), step(x), list.clone()).passed();
        assert!(passes(1) && !passes(2), "{list}");
    }
}

#[test]
fn what_is_passed_over_draws_a_warning() {
    for (rule, list, words) in [
        ("refund includes meta.want", json!(["functions.refund"]), "close to a name in the rule"),
        (
            "a includes meta.want",
            json!([{"name": "a", "with": {"x": 1}}]),
            "has `with`, and no arguments",
        ),
        ("not a includes meta.want", json!([7]), "the expected calls cannot be read"),
    ] {
        let verdict = with_list(rule, json!(["a"]), list);
        assert!(verdict.passed() && verdict.warnings()[0].message().contains(words), "{rule}");
    }
    let run =
        |list: Value| format!("{}\n", json!({"trajectory": ["a"], "metadata": {"want": list}}));
    let strict =
        |runs: String| trajc(&["check", "-e", "pay among meta.want", "--strict", "-"], runs);
    strict(run(json!(["book"]))).assert_refused(&["selects none of the calls", "`book`"]);
    assert_eq!(strict(run(json!(["book"])) + &run(json!(["pay"]))).status, 0);
}

#[test]
fn groups_and_stretches_are_paired_apart() {
    let step = |tool: &str, id: u8| json!({"tool": tool, "args": {"id": id}});
    let passes = |rule, steps| with_list(rule, steps, json!(["a", "b"])).passed();
    let rule = "any matches meta.want in order per id";
    assert!(passes(rule, json!([step("a", 1), step("a", 2), step("b", 2), step("b", 1)])));
    assert!(!passes(rule, json!([step("a", 1), step("b", 2), step("a", 2), step("b", 1)])));
    let rule = "before go since edit: any includes meta.want";
    assert!(passes(rule, json!(["edit", "b", "a", "go"])));
    assert!(!passes(rule, json!(["b", "edit", "a", "go"])));
    let rule = "after edit: any includes meta.want";
    assert!(passes(rule, json!(["edit", "edit", "b", "a"])));
    assert!(!passes(rule, json!(["edit", "b", "edit", "a"])));
}

#[test]
fn a_guard_that_lacks_the_list_says_so() {
    let spec = Spec::compile("a matches meta.want").unwrap();
    assert!(spec.unenforced(trajc::Host::Hook)[0].message().contains("meta.want"));
    let mut guard = spec.guard();
    assert!(guard.ask(Event::step("a")).allowed() && guard.owed().is_empty());
}

#[test]
fn a_guard_keeps_to_a_list_in_the_spec() {
    let spec = r#"let $plan = ["a", {"name": "b", "args": {"x": 1}}]; any matches $plan in order"#;
    let spec = Spec::compile(spec).unwrap();
    let (mut guard, b) = (spec.guard(), Event::step("b").with_args(json!({"x": 1})));
    assert_eq!(guard.ask(b.clone()).denials()[0].remedy(), Some("call a first"));
    assert!(guard.ask(Event::step("a")).allowed());
    guard = spec.load_guard(&guard.save()).unwrap();
    assert_eq!(guard.owed()[0].remedy(), Some(r#"call b {"x":1}"#));
    assert!(
        !guard.ask(Event::step("a")).allowed() && guard.ask(b).allowed() && guard.owed().is_empty()
    );
}

#[test]
fn a_list_in_the_spec_is_checked_as_it_compiles() {
    for list in ["7", "[7]", "{\"name\": \"a\"}", "calls", "last(b).calls"] {
        let error = Spec::compile(&format!("let $want = {list}; a matches $want")).unwrap_err();
        assert_eq!(error.diagnostics()[0].code(), "wrong-type", "{list}");
    }
    let spec = Spec::compile(r#"let $want = ["b"]; a includes $want"#).unwrap();
    assert_eq!(spec.warnings()[0].message(), "this selects none of the calls in `$want`");
}

#[test]
fn an_example_has_a_list() {
    let spec = Spec::compile("ok book_* matches meta.want").unwrap();
    let example = spec.explain()[0].passes().unwrap().to_json();
    assert!(spec.check(&parse_run(&example)).passed(), "{example}");
    assert!(spec.explain()[0].fails().unwrap().meta("want").is_some());
    assert!(spec.lint().findings().is_empty());
}

const RUNS: &str =
    "{\"case_id\": \"7\", \"trajectory\": [\"a\"]}\n{\"case_id\": \"x\", \"trajectory\": []}\n";
const CASES: &str =
    "{\"id\": 7, \"want\": [\"a\"]}\n{\"case_id\": \"x\", \"metadata\": {\"want\": []}}\n";

fn with_cases(cases: &str, command: &[&str], rest: &[&str]) -> Output {
    let folder =
        folder(&[("in/runs.jsonl", RUNS.as_bytes()), ("in/cases.jsonl", cases.as_bytes())]);
    let flags = ["-e", "a matches meta.want", "--cases", "in/cases.jsonl"];
    let output = trajc_in(folder.path(), &[command, &flags, rest].concat(), "");
    assert_eq!(std::fs::read_to_string(folder.path().join("in/cases.jsonl")).unwrap(), cases);
    output
}

#[test]
fn cases_are_joined_by_id() {
    let by_id = r#"{"7": {"want": ["a"]}, "x": {"want": []}}"#;
    for cases in [CASES, by_id, &format!("[{}]", CASES.trim().replace('\n', ","))] {
        let output = with_cases(cases, &["check"], &["in", "--strict"]);
        assert_eq!(output.status, 0, "{output}");
    }
    assert_eq!(with_cases(CASES, &["diff"], &["in", "in"]).status, 0);
    #[cfg(unix)]
    assert_eq!(with_cases(CASES, &["run"], &["-n", "1", "--", "cat", "in/runs.jsonl"]).status, 0);
}

#[test]
fn faults_in_the_cases_have_a_place() {
    let output = with_cases("{\"id\": 7, \"want\": [\"a\"]}", &["check"], &["in/runs.jsonl"]);
    let lack = "in/runs.jsonl:2:1: in/cases.jsonl has no record for case `x`";
    assert!(output.status == 1 && output.stderr.contains(lack), "{output}");
    for (cases, words) in [
        (
            "{\"id\": 7}\n\n{\"id\": \"7\"}",
            "cases.jsonl:3:1: case `7` has a record already, on line 1",
        ),
        ("{\"id\": 7}\n{\"want\": []}", "cases.jsonl:2:1: expected a record with a `case_id`"),
        ("{\"id\": 7}\n{\"id\": ", "cases.jsonl:2:"),
        ("[]", "cases.jsonl: it has no case"),
    ] {
        with_cases(cases, &["check"], &["in/runs.jsonl"]).assert_refused(&[words]);
    }
}

#[test]
fn no_output_overwrites_the_cases() {
    let (runs, report) = ("in/runs.jsonl", "json=in/cases.jsonl");
    with_cases(CASES, &["check"], &[runs, "-o", report]).assert_refused(&["cases.jsonl"]);
    with_cases(CASES, &["diff"], &[runs, runs, "-o", report]).assert_refused(&["cases.jsonl"]);
    with_cases(CASES, &["run"], &["-o", report, "--", "true"]).assert_refused(&["cases.jsonl"]);
    with_cases(CASES, &["run"], &["--save", "in/cases.jsonl", "--", "true"])
        .assert_refused(&["cases.jsonl"]);
}
