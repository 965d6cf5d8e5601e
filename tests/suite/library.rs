//! The library's API, and corners of the language that the conformance cases leave open.

use serde_json::json;
use trajc::{Event, Run, Spec};

use crate::support::{answer, check, parse_run};

#[track_caller]
fn assert_answer(spec: &str, run: serde_json::Value, expected: impl Into<serde_json::Value>) {
    assert_eq!(answer(&check(spec, run).results()[0]), expected.into());
}

#[test]
fn a_spec_is_shared_between_threads() {
    let spec = Spec::compile("a < b").unwrap();
    let passes = |tool| spec.check(&Run::from_iter([Event::step(tool)])).passed();
    let verdicts = std::thread::scope(|scope| {
        ["a", "b"].map(|tool| scope.spawn(move || passes(tool)).join().unwrap())
    });
    assert_eq!(verdicts, [true, false]);
}

#[test]
fn a_monitor_reports_each_rule_once_and_at_its_witness() {
    let spec = Spec::compile("steps <= 1; no loop[3]; a << b; called z; steps <= 1000").unwrap();
    let mut monitor = spec.monitor();
    let mut push = |tools: &[&'static str]| {
        let broken = monitor.push_batch(tools.iter().copied().map(Event::step));
        broken.iter().map(|result| result.rule().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(push(&["a", "b"]), ["steps <= 1", "a << b"]);
    assert!(push(&["b"]).is_empty());
    assert_eq!(push(&["b"]), ["no loop[3]"]);
    let answers: Vec<_> = monitor.finish().results().iter().map(answer).collect();
    assert_eq!(answers, [json!(2), json!(4), json!(2), json!("end"), json!("pass")]);
}

#[test]
fn statements_go_on_across_lines() {
    let text = "\u{feff}per: a <\r\n  b # why\r\n\r\n  or never c\r\n  else \"x\"\r\nnever d\n | e(\nx,\ny\n)\nelse: never f";
    let spec = Spec::compile(text).unwrap();
    assert_eq!(spec.rules().collect::<Vec<_>>(), ["per", "never d | e( x, y )", "else"]);
}

#[test]
fn a_rule_is_named_by_its_text_without_its_options() {
    let spec =
        Spec::compile("warn a  <  b per id in 90% of runs else \"x\"; warn: never a").unwrap();
    assert_eq!(spec.rules().collect::<Vec<_>>(), ["a < b per id", "warn"]);
}

#[test]
fn witnesses_know_which_globs_can_overlap() {
    assert_answer("steps <= 2 and called get_* and called set_*", json!(["x", "x"]), 1);
    assert_answer("steps <= 2 and called get_* and called *_user", json!(["x", "x"]), 2);
    assert_answer("steps <= 2 and called get_* and called get_user", json!(["x", "x"]), 2);
    assert_answer("never get_* and called get_user", json!(["x"]), 1);
    assert_answer("steps <= 2 and called lookup and called mcp__crm__*", json!(["x", "x"]), 2);
    assert_answer("only é*, *ü", json!(["éa", "mcp__s__aü", "aé"]), 3);
}

#[test]
fn large_counts_are_exact() {
    let steps = |count: usize| json!(vec!["a"; count]);
    assert_answer("steps <= 1000", steps(1000), "pass");
    assert_answer("steps <= 1000", steps(1002), 1001);
    assert_answer("count(a) != 300", steps(300), "end");
    assert_answer("count(a) in 300..400", steps(299), "end");
    assert_answer("no loop[500]", steps(501), 500);
}

#[test]
fn loops_have_blocks_of_up_to_32_calls() {
    let twice =
        |block: usize| json!((0..2 * block).map(|n| format!("t{}", n % block)).collect::<Vec<_>>());
    assert_answer("no loop[2]", twice(32), 64);
    assert_answer("no loop[2]", twice(33), "pass");
    let spec = Spec::compile("no loop[2]").unwrap();
    assert!(
        (0..3).all(|_| spec.check(&parse_run(r#"["a"]"#)).passed()),
        "one run must not echo in the next"
    );
    assert_answer("no loop[2]", json!([{"tool": "a"}, {"tool": "a", "args": {}}]), 2);
}

#[test]
fn conditions_read_what_the_tool_was_given() {
    let call = |args: &str| {
        serde_json::from_str::<serde_json::Value>(&format!(
            r#"[{{"tool": "a", "args": {}}}]"#,
            json!(args)
        ))
        .unwrap()
    };
    assert_answer("never a(x > 1)", call(r#"{"x": 0, "x": 2}"#), 1);
    assert_answer("never a(café == 1)", call(r#"{"caf\u00e9": 1}"#), 1);
    assert_answer("never a(x == \"7\")", call(r#"{"x": 7.0}"#), 1);
    assert_answer("never a(x > 100)", call(r#"{"x": Infinity}"#), 1);
    assert_answer("never a(x)", call(r#"{"x": NaN}"#), "pass");
    assert_answer("never a(day < \"2024-06-01\")", call(r#"{"day": "2024-05-15"}"#), 1);
    assert_answer("never a(@args contains \"rm\")", call("{broken rm"), 1);
}

#[test]
fn triggers() {
    let run = parse_run(json!({"cost": 1, "trajectory": ["a", "x"]}));
    for (rule, triggered) in [
        ("a < b", false),
        ("x < a < b", true),
        ("a << b", false),
        ("b -> a", false),
        ("a -> x", true),
        ("after b: never a", false),
        ("before x: called a", true),
        ("if called b then called c", false),
        ("if cost > 0 then called a", true),
        ("b.id from a", false),
        ("a < b per id", false),
        ("count(b) <= 1 per id", true),
        ("never b", true),
    ] {
        assert_eq!(
            Spec::compile(rule).unwrap().check(&run).results()[0].triggered(),
            triggered,
            "{rule}"
        );
    }
}

/// Long enough that `from` switches from searching to its index, and keys move in cohorts.
#[test]
fn long_runs_get_the_same_answers() {
    let spec = Spec::compile("pay.id from get; get < pay since assistant per id").unwrap();
    let get = |n: usize| {
        Event::step("get")
            .with_args(json!({"id": format!("A-{n}")}))
            .with_result(format!("(1A-{n}0, A-{n})"))
    };
    let pay = |n: usize| Event::step("pay").with_args(json!({"id": format!("A-{n}")}));
    let events = || (1..3000).map(get).chain([Event::user("go")]).chain((1..3000).map(pay));
    assert!(spec.check(&events().collect()).passed());
    let verdict =
        spec.check(&events().chain([Event::assistant("done"), pay(7), pay(3000)]).collect());
    assert_eq!(verdict.results().iter().map(answer).collect::<Vec<_>>(), [6000, 5999]);
    assert_eq!(verdict.results()[1].witness().unwrap().key(), Some("A-7"));
}

#[test]
fn messages_and_spans_can_carry_data_in_every_group() {
    let run = json!([{"span": "db", "duration": 2}, {"tool": "a", "args": {"k": 1}}, {"span": "db", "duration": 2}]);
    assert_answer("sum(span.@duration) <= 4 per k", run.clone(), "pass");
    assert_answer("sum(span.@duration) <= 3 per k", run, "end");
}
