//! `unset is ok`, and how it stands to `error when` and to calls that never ended.

use serde_json::json;
use trajc::{Event, Relation, Spec};

use crate::support::check;

#[test]
fn error_when_and_a_recorded_status_win() {
    let rules = "unset is ok; error when @result ~ /^E/; path [ok a, failed b, failed c]";
    let run = json!([{"tool": "a", "result": "fine"}, {"tool": "b", "result": "E"}, {"tool": "c", "ok": false}]);
    assert!(check(rules, run).passed());
}

#[test]
fn a_call_that_never_ended_is_not_ok() {
    let call = json!({"id": "1", "type": "function", "function": {"name": "a", "arguments": "{}"}});
    let verdict =
        check("unset is ok; called ok a", json!([{"role": "assistant", "tool_calls": [call]}]));
    assert!(!verdict.passed());
    assert!(verdict.warnings()[0].message().contains("no end"));
}

#[test]
fn a_guard_waits_for_the_end() {
    let mut guard = Spec::compile("unset is ok; ok a < b").unwrap().guard();
    let call = guard.ask(Event::step("a")).call().unwrap();
    assert!(!guard.ask(Event::step("b")).allowed());
    assert!(guard.record(call, |step| step).is_empty());
    assert!(guard.ask(Event::step("b")).allowed());
}

#[test]
fn the_prover_knows_it() {
    let [plain, lenient] =
        ["ok a < b", "unset is ok; ok a < b"].map(|it| Spec::compile(it).unwrap());
    assert_eq!(plain.compare(&lenient).relation(), Relation::Looser);
    let spec = Spec::compile("unset is ok; only ok a | failed a | (any except a)").unwrap();
    assert!(!spec.check(spec.explain()[0].fails().unwrap()).passed());
}

#[test]
fn its_words_are_still_names() {
    assert!(check("unset: unset < is", json!(["unset", "is"])).passed());
    assert_eq!(trajc::format("unset  is ok\nno errors").unwrap(), "unset is ok\nno errors\n");
}
