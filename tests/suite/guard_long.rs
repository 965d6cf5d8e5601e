//! A guard that lasts: long runs, saving and loading, histories and `meta`.

use serde_json::{Value, json};
use trajc::{CallId, Event, Guard, Host, LoadError, Run, Spec, Status};

use crate::support::{parse_run, read, root, trajc};

fn call(tool: &'static str, id: impl Into<Value>) -> Event<'static> {
    Event::step(tool).with_args(json!({"id": id.into()}))
}

#[track_caller]
fn succeed(guard: &mut Guard, call: Event, result: impl Into<Value>) -> CallId {
    let decision = guard.ask(call);
    let call = decision.call().unwrap_or_else(|| panic!("{decision:?}"));
    assert!(guard.record(call, |step| step.with_status(Status::Ok).with_result(result)).is_empty());
    call
}

#[test]
fn an_objection_late_in_a_run_is_still_true() {
    // The calls come first, then 150 others, and then the one that is denied or else the end.
    type Case<'c> = (&'c str, &'c [&'c str], Option<&'c str>, &'c str, &'c str);
    let cases: &[Case] = &[
        (
            "a < b since c",
            &["a", "c"],
            Some("b"),
            "step 153 (b) has no a since step 2 (c)",
            "call a first",
        ),
        (
            "count(a) <= 3",
            &["a", "a", "a"],
            Some("a"),
            "step 154 (a) passes the limit of 3",
            "change this",
        ),
        ("steps <= 150", &[], Some("a"), "step 151 (a) passes the limit of 150 steps", "stop here"),
        (
            "sum(a.id) <= 2",
            &["a", "a"],
            Some("a"),
            "step 153 (a) brings the sum of id to 3",
            "lower id",
        ),
        (
            "no repeat[3]",
            &["a", "a"],
            Some("a"),
            "with step 153 (a), the same call has",
            "try something",
        ),
        (
            "first a and never b",
            &["a", "c", "a"],
            Some("b"),
            "step 154 (b) is not allowed",
            "change this",
        ),
        ("a -> b", &["a"], None, "step 1 (a) is not followed by b", "call b"),
        ("count(a) >= 4", &["a", "a"], None, "`count(a) >= 4` does not hold", "call a 2 times"),
        (
            "a -> b per id",
            &["a"],
            None,
            r#"for id "1", step 1 (a) is not"#,
            r#"call b with id "1""#,
        ),
    ];
    for &(rule, early, late, reason, remedy) in cases {
        let mut guard = Spec::compile(rule).unwrap().guard();
        for (tool, id) in early.iter().map(|&it| (it, 1)).chain((2..152).map(|id| ("other", id))) {
            succeed(&mut guard, call(tool, id), "");
        }
        let objection = match late {
            Some(tool) => guard.ask(call(tool, 1)).denials()[0].clone(),
            None => guard.owed().remove(0),
        };
        assert!(objection.reason().starts_with(reason), "{objection}");
        assert!(objection.remedy().unwrap().starts_with(remedy), "{objection}");
    }
}

#[test]
fn a_long_run_keeps_every_step_and_only_the_latest_results() {
    let spec = Spec::compile("no repeat[2] by @result").unwrap();
    let (mut guard, result) = (spec.guard(), |id: usize| format!("{id} {}", "x".repeat(100_000)));
    let calls = Vec::from_iter((0..100).map(|id| succeed(&mut guard, call("get", id), result(id))));
    let kept = Vec::from_iter(guard.run().steps().map(|step| step.text().is_some()));
    assert_eq!(kept, Vec::from_iter((0..100).map(|step| step >= 59)));
    assert!(guard.run().steps().all(|step| step.status() == Status::Ok && step.args().is_some()));
    assert_eq!(guard.run().unread().len(), 1);

    let saved = guard.save();
    assert!(saved.len() < 5 << 20);
    let mut guard = spec.load_guard(&saved).unwrap();
    assert!(guard.record(calls[0], |step| step.with_status(Status::Error)).is_empty());
    assert!(guard.take_unjudged()[0].reason().contains("too late"));
    let again = guard.ask(call("get", 0)).call().unwrap();
    assert_eq!(guard.record(again, |step| step.with_result(result(0))).len(), 1);
}

#[test]
fn a_second_outcome_replaces_the_first() {
    let mut guard = Spec::compile("ok lookup < refund per id").unwrap().guard();
    let first = succeed(&mut guard, call("lookup", 0), "");
    (1..150).for_each(|id| _ = succeed(&mut guard, call("lookup", id), ""));
    guard.record(first, |step| step.with_status(Status::Error));
    assert!(!guard.ask(call("refund", 0)).allowed() && guard.ask(call("refund", 1)).allowed());
}

#[test]
fn what_cannot_be_loaded_says_why() {
    let spec = Spec::compile("ok lookup < refund per id").unwrap();
    let mut guard = spec.guard();
    succeed(&mut guard, call("lookup", 1), "found");
    let (saved, error) = (guard.save(), |bytes: &[u8]| spec.load_guard(bytes).err());
    let other = Spec::compile("ok lookup < ship per id").unwrap();
    assert_eq!(other.load_guard(&saved).err(), Some(LoadError::OtherSpec));
    assert_eq!(error(b"{\"trajc_guard\": 2}\n\xff"), Some(LoadError::LaterVersion(2)));
    for at in 0..saved.len() {
        assert_eq!(error(&saved[..at]), Some(LoadError::Damaged));
        let mut changed = saved.clone();
        changed[at] ^= 1;
        assert!(error(&changed).is_some(), "{at}");
    }
}

/// The file is never written again. If it stops loading, the format needs a new version.
#[test]
fn a_guard_of_version_1_loads() {
    let folder = root().join("tests/releases/0.2");
    let spec = Spec::compile(&read(folder.join("guard.traj"))).unwrap();
    let at = |event: Event<'static>| event.with_time(std::time::UNIX_EPOCH);
    let mut guard = spec.load_guard(read(folder.join("guard.saved")).as_bytes()).unwrap();
    let mut denied = |tool, args: Value| {
        let decision = guard.ask(at(Event::step(tool).with_args(args)));
        Vec::from_iter(decision.denials().iter().map(|it| it.rule().to_owned())).join(" ")
    };
    assert_eq!(denied("poll", json!({"text": "long ".repeat(20)})), "repeats");
    assert_eq!(denied("refund", json!({"id": 2, "usd": 1})), "known");
    assert_eq!(denied("refund", json!({"id": 1, "usd": 6})), "capped");
    assert_eq!(denied("pay", json!({"card": "c-8", "usd": 5})), "sourced budget");
    assert_eq!(denied("ping", json!({"id": 3})), "rate");
    assert_eq!(denied("upgrade", json!({})), "free");
    assert_eq!(denied("pay", json!({"card": "c-7", "usd": 4})), "");
    assert_eq!(guard.in_flight().len(), 2);
    guard.record(guard.in_flight()[0], |step| step.with_status(Status::Ok));
    assert!(guard.ask(at(call("refund", 2))).allowed());
    assert_eq!(guard.owed()[0].remedy(), Some("call ship"));
}

#[test]
fn a_guard_goes_on_from_a_history() {
    let spec = Spec::compile("ok lookup < refund per id; never wipe; count(lookup) <= 2").unwrap();
    let lookup = |id: u8, status| json!({"tool": "lookup", "args": {"id": id}, "status": status});
    let history = parse_run(json!({"trajectory": [lookup(1, "ok"), lookup(2, "error"), "wipe"]}));
    let mut guard = spec.guard_from(&history);
    let asked = [call("refund", 1), call("refund", 2), call("lookup", 3), call("wipe", 0)];
    assert_eq!(asked.map(|it| guard.ask(it).allowed()), [true, false, false, false]);
    assert_eq!(guard.observe(Event::user("Go on."))[0].rule(), "never wipe");
}

#[test]
fn a_rule_about_meta_is_enforced_or_said_not_to_be() {
    let rules = [
        r#"if meta.tier == "free" then never refund"#,
        r#"meta.tier != "free" or lookup < refund per id"#,
        r#"if meta.tier == "free" then only lookup"#,
        r#"never refund(@meta.tier == "free")"#,
    ];
    for rule in rules {
        let spec = Spec::compile(rule).unwrap();
        let refund = |mut guard: Guard| guard.ask(call("refund", 1));
        let (free, gold) =
            (Run::new().with_meta("tier", "free"), Run::new().with_meta("tier", "gold"));
        assert!(!refund(spec.guard_from(&free)).allowed(), "{rule}");
        let allowed = refund(spec.guard_from(&gold));
        assert!(allowed.allowed() && allowed.warnings().is_empty(), "{rule}");
        let warned = refund(spec.guard());
        assert!(spec.guard().ask(call("ping", 1)).warnings().is_empty() || rule.contains("only"));
        assert!(warned.warnings().iter().any(|it| it.reason().contains("meta.tier")), "{rule}");
        assert_eq!([spec.guard(), spec.guard_from(&free)].map(|it| it.unenforced().len()), [1, 0]);
        assert_eq!(spec.unenforced(Host::Proxy).len(), 1, "{rule}");
    }
    let mut guard = Spec::compile("meta.n > 1").unwrap().with_guard_meta("n", 0).guard();
    assert!(guard.ask(call("a", 1)).allowed() && guard.owed().len() == 1);
}

#[test]
fn the_hook_and_the_proxy_take_meta() {
    let (rule, state) = ("if meta.level < 2 then never refund", tempfile::tempdir().unwrap());
    let event = r#"{"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "refund"}"#;
    let request =
        r#"{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "refund"}}"#;
    let hook = ["guard", "hook", "-e", rule, "--state", state.path().to_str().unwrap()];
    for (meta, said) in [("level=1", "denied this call"), ("other=1", "was not given `meta.level`")]
    {
        let output = trajc(&[&hook[..], &["--meta", meta]].concat(), event);
        assert!(output.stdout.contains(said), "{output}");
        if cfg!(unix) {
            let arguments = ["guard", "mcp", "-e", rule, "--meta", meta, "--", "cat"];
            let output = trajc(&arguments, format!("{request}\n"));
            assert!(output.to_string().contains(said), "{output}");
        }
    }
    let settings = trajc(&[&hook[..], &["--meta", "level=1", "--print-settings"]].concat(), "");
    assert!(settings.stdout.contains("--meta=level=1") && settings.stderr.is_empty(), "{settings}");
}

#[test]
fn a_denial_does_not_have_the_run_read_again() {
    let mut guard = Spec::compile("refund.id from ok lookup").unwrap().guard();
    // The first result is dropped, so only what the rule has kept can allow its refund.
    for id in ["A-1", "A-2", "A-3"] {
        let lookup = guard.ask(Event::step("lookup")).call().unwrap();
        let result = json!({"id": id, "page": " ".repeat(3 << 19)});
        guard.record(lookup, |step| step.with_status(Status::Ok).with_result(result));
    }
    let mut allows = |id| guard.ask(Event::step("refund").with_args(json!({"id": id}))).allowed();
    assert_eq!([allows("B-1"), allows("A-1")], [false, true]);
}
