//! `RULE else ask`

use serde_json::json;
use trajc::{Event, Host, Objection, Spec, Status};

use crate::support::{check, folder, read, trajc, trajc_in};

#[test]
fn a_check_only_warns_and_ask_is_still_a_tool() {
    for spec in ["never ask else ask", "x: never ask per id\n  else ask \"Sure?\""] {
        let verdict = check(spec, json!({"trajectory": [{"tool": "ask", "args": {"id": 1}}]}));
        let result = &verdict.results()[0];
        assert!(verdict.passed() && !result.passed() && result.is_warning(), "{spec}");
    }
    for spec in ["never a else", "never a else ask b", r#"never a else "Sure?" ask"#] {
        assert!(Spec::compile(spec).is_err(), "{spec}");
    }
}

#[test]
fn it_is_formatted_and_explained() {
    let files = folder(&[("a.traj", b"never a   else  ask\"Sure?\"\nnever b else   ask\n")]);
    trajc_in(files.path(), &["fmt", "a.traj"], "");
    assert_eq!(read(files.path().join("a.traj")), "never a else ask \"Sure?\"\nnever b else ask\n");
    let output = trajc_in(files.path(), &["explain", "a.traj"], "");
    assert_eq!(output.stdout.matches("A guard asks").count(), 2, "{output}");
}

#[test]
fn an_approved_call_joins_the_run_and_the_rule_goes_on_asking() {
    let call = || Event::step("pay").with_args(json!({"id": 1}));
    for rule in ["never pay", "ok lookup < pay per id", "count(pay) <= 0", "sum(pay.id) <= 0"] {
        let spec = format!("{rule} else ask; count(pay) <= 3; ok pay < ship");
        let mut guard = Spec::compile(&spec).unwrap().guard();
        for _ in 0..3 {
            let asked = guard.ask(call());
            assert!(asked.is_question() && !asked.allowed() && asked.call().is_none(), "{rule}");
            let rules = Vec::from_iter(asked.denials().iter().map(Objection::rule));
            let approved = guard.approve(call(), &rules).call().unwrap();
            assert!(guard.record(approved, |step| step.with_status(Status::Ok)).is_empty());
        }
        assert!(guard.ask(Event::step("ship")).allowed() && !guard.ask(call()).is_question());
        assert!(!guard.approve(call(), &[rule, "count(pay) <= 3"]).allowed());
    }
}

#[test]
fn an_approved_amount_counts_toward_its_sum() {
    let pay = |n: u32| Event::step("pay").with_args(json!({"id": 1, "n": n}));
    for per in ["", "per id"] {
        let spec = Spec::compile(&format!("cap: sum(pay.n) <= 500 {per} else ask")).unwrap();
        let mut guard = spec.guard();
        assert!(guard.ask(pay(400)).allowed() && guard.ask(pay(200)).is_question());
        let call = guard.approve(pay(200), &["cap"]).call().unwrap();
        assert!(guard.record(call, |step| step.with_status(Status::Ok)).is_empty());
        for _ in 0..300 {
            let call = guard.ask(Event::step("lookup").with_args(json!({"id": 1}))).call().unwrap();
            assert!(guard.record(call, |step| step.with_status(Status::Ok)).is_empty());
        }
        let decision = guard.ask(pay(50));
        assert!(decision.is_question() && decision.denials()[0].reason().contains("650"));
        assert!(guard.owed().is_empty());
    }
}

#[test]
fn an_approval_covers_only_the_rules_that_asked() {
    let spec = Spec::compile("a: never pay else ask; b: after close: never pay else ask").unwrap();
    let mut guard = spec.guard();
    assert_eq!(guard.ask(Event::step("pay")).denials().len(), 1);
    assert!(guard.ask(Event::step("close")).allowed());
    let decision = guard.approve(Event::step("pay"), &["a"]);
    assert!(decision.is_question() && decision.denials()[0].rule() == "b");
}

#[cfg(unix)]
#[test]
fn the_proxy_denies_and_says_why() {
    let rule = r#"never pay else ask "Sure?""#;
    assert_eq!(Spec::compile(rule).unwrap().unenforced(Host::Proxy).len(), 1);
    let call =
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "pay"}});
    let reply = trajc(&["guard", "mcp", "-e", rule, "--", "cat"], format!("{call}\n")).json();
    let text = reply["result"]["content"][0]["text"].as_str().unwrap();
    assert!(text.contains("question: Sure?") && text.contains("the user's approval"), "{text}");
}
