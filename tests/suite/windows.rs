//! Windows of time: against the literal model, in words, and in a guard.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use trajc::{Event, EventKind, Guard, Spec, Status};

use crate::model::{Timed, WindowRule};
use crate::properties::seeds;
use crate::support::{check, folder, parse_run, trajc, trajc_in};

fn at(tool: &str, seconds: u64) -> Event<'_> {
    Event::step(tool).with_time(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))
}

fn guard(rules: &str) -> Guard {
    Spec::compile(rules).unwrap().guard()
}

fn run(steps: &[(&str, u32)]) -> Value {
    steps.iter().map(|(tool, time)| json!({"tool": tool, "time": time, "args": {"x": 6}})).collect()
}

#[test]
fn agree_with_the_model() {
    let (mut failures, mut checks) = (0, 0);
    for seed in seeds() {
        let mut random = fastrand::Rng::with_seed(seed);
        let rule = WindowRule::random(&mut random);
        let spec = Spec::compile(&rule.to_string()).unwrap();
        for _ in 0..12 {
            let events = rule.random_run(&mut random);
            let json = Timed::run_json(&events);
            let verdict = spec.check(&parse_run(&json));
            let witness = verdict.results()[0].witness();
            let ours = witness.map(|witness| witness.event().unwrap_or(events.len()));
            assert_eq!(ours, rule.witness(&events), "seed {seed}: {rule}\n{json}\n{verdict}");
            assert!(
                !witness.is_some_and(|it| it.reason().contains('`')),
                "{rule}\n{json}\n{verdict}"
            );
            (failures, checks) = (failures + usize::from(ours.is_some()), checks + 1);
        }
    }
    assert!((checks / 5..checks * 4 / 5).contains(&failures), "{failures} of {checks} fail");
}

#[test]
fn a_guard_that_is_saved_and_loaded_goes_on_as_before() {
    for seed in seeds() {
        let mut random = fastrand::Rng::with_seed(seed);
        let rule = WindowRule::random(&mut random);
        let run = parse_run(Timed::run_json(&rule.random_run(&mut random)));
        if run.to_json().matches("\"time\"").count() < run.events().len() {
            continue;
        }
        let answers = |saves: bool| {
            let spec = Spec::compile(&rule.to_string()).unwrap();
            let (mut guard, mut answers) = (spec.guard(), Vec::new());
            for event in run.events().iter().cloned() {
                answers.push(match event.kind() {
                    EventKind::Step => format!("{:?}", guard.ask(event)),
                    _ => format!("{:?}", guard.observe(event)),
                });
                if saves {
                    guard = spec.load_guard(&guard.save()).unwrap();
                }
            }
            (answers, format!("{:?}", guard.owed()))
        };
        assert_eq!(answers(true), answers(false), "seed {seed}: {rule}");
    }
}

#[test]
fn reasons_give_the_times() {
    let steps = run(&[("a", 0), ("a", 5), ("b", 95)]);
    for (rule, reason) in [
        (
            "a < b within 30s",
            "step 3 (b) has no a in the 30s before it: the latest, step 2 (a), was 1m 30s earlier",
        ),
        ("a -> b within 1m", "step 1 (a) has no b within 1m: step 3 (b) comes 1m 35s after it"),
        ("b -> a within 1m", "step 3 (b) has no a within 1m: none follows it"),
        (
            "count(a) < 2 within 5s",
            "step 2 (a) brings the count of a to 2 within 5s, and it must be less than 2",
        ),
        (
            "sum(a.x) <= 10 within 1h",
            "step 2 (a) brings the sum of x to 12 within 1h, and it must be at most 10",
        ),
        (
            "before b: count(a) <= 1 within 1h",
            "before step 3 (b), step 2 (a) brings the count of a to 2 within 1h, and it must be at most 1",
        ),
    ] {
        assert_eq!(check(rule, &steps).to_string(), format!("{rule}: {reason}"));
    }
    let untimed = check("a < b within 1s", json!([{"tool": "a", "time": "noon"}])).to_string();
    assert!(untimed.ends_with("step 1 (a) has no time, and the rule needs to know when it was"));
}

#[test]
fn runs_with_no_times_draw_a_warning() {
    let output = trajc(&["check", "-e", "not a < b within 1s", "--strict", "-"], r#"["a", "b"]"#);
    output.assert_refused(&["no `b` in these runs has `@time`"]);
}

#[test]
fn since_and_the_order_inside_a_step_still_count() {
    let rule = "a < b since c within 30s";
    assert!(check(rule, run(&[("c", 0), ("a", 1), ("b", 31)])).passed());
    assert!(!check(rule, run(&[("a", 0), ("c", 1), ("b", 2)])).passed());
    assert!(!check(rule, run(&[("c", 0), ("a", 1), ("b", 32)])).passed());
    let script = |text: &str| json!([{"tool": "Bash", "time": 0, "args": {"command": text}}]);
    for rule in
        [r#"ok sh("make") < sh("git push") within 1m"#, r#"sh("make") -> sh("git push") within 1m"#]
    {
        assert!(check(rule, script("make && git push")).passed(), "{rule}");
        assert!(!check(rule, script("git push && make")).passed(), "{rule}");
    }
}

#[test]
fn mistakes_are_compile_errors() {
    for rule in [
        "count(a) >= 1 within 1h",
        "count(a) in 1..2 within 1h",
        "count(a) < 0 within 1h",
        "a < b < c within 1s",
        "no repeat[2] within 1m",
        "a < b within -1s",
        "a < b within 3",
    ] {
        assert_eq!(
            Spec::compile(rule).unwrap_err().diagnostics()[0].code(),
            "invalid-window",
            "{rule}"
        );
    }
    let error = Spec::compile("a < b within 3").unwrap_err();
    assert_eq!(
        error.diagnostics()[0].fix().unwrap().apply("a < b within 3").unwrap(),
        "a < b within 3s"
    );
    assert!(Spec::compile("after a: not b < c within 1s").is_err());
}

#[test]
fn a_denial_says_how_long_to_wait() {
    let mut guard = guard("count(pay) <= 2 within 1m");
    assert!(guard.ask(at("pay", 0)).allowed() && guard.ask(at("pay", 10)).allowed());
    assert_eq!(guard.ask(at("pay", 20)).denials()[0].remedy(), Some("wait 41s"));
    assert!(!guard.ask(at("pay", 60)).allowed() && guard.ask(at("pay", 61)).allowed());
}

#[test]
fn a_guard_uses_its_clock_unless_it_is_told_the_time() {
    let mut guard = guard("quote < trade within 1h");
    assert!(guard.ask(at("quote", 0)).allowed() && !guard.ask(Event::step("trade")).allowed());
    assert!(guard.ask(Event::step("quote")).allowed() && guard.ask(Event::step("trade")).allowed());
}

#[test]
fn a_missed_deadline_is_reported_and_denies_nothing() {
    let mut guard = guard("open -> close within 1m");
    assert!(guard.ask(at("open", 0)).allowed() && guard.owed()[0].remedy().is_some());
    let late = guard.ask(at("close", 61)).call().unwrap();
    assert_eq!(guard.record(late, |step| step.with_status(Status::Ok)).len(), 1);
    assert!(guard.ask(at("other", 62)).allowed());
}

#[test]
fn a_hook_goes_by_the_times_in_its_journal() {
    let old = json!({"trajc_journal": 1, "session": "s", "time": "2020-01-01T00:00:00.000Z", "event": "call", "id": "0", "tool": "pay"});
    let journal = format!("{old}\n");
    let folder = folder(&[
        ("r.traj", b"count(pay) <= 1 within 1h"),
        ("state/session-s.jsonl", journal.as_bytes()),
    ]);
    let ask = |id: &str| {
        let input = json!({"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "pay", "tool_input": {}, "tool_use_id": id});
        trajc_in(folder.path(), &["guard", "hook", "r.traj", "--state", "state"], input.to_string())
    };
    assert_eq!(ask("1").to_string(), "[exit status 0]");
    assert!(ask("2").stdout.contains("remedy: wait "));
    assert_eq!(trajc_in(folder.path(), &["check", "r.traj", "state"], "").status, 0);
}

#[test]
fn examples_have_times() {
    for rule in [
        "a < b within 30s",
        "a -> b within 1m",
        "count(a) <= 2 within 1h",
        "sum(a.x) <= 5 within 1h",
    ] {
        let spec = Spec::compile(rule).unwrap();
        let explanation = &spec.explain()[0];
        assert!(spec.check(explanation.passes().unwrap()).passed());
        assert!(
            !spec.check(explanation.fails().unwrap()).to_string().contains("no time"),
            "{rule}"
        );
    }
    let [short, long] =
        ["a < b within 30s", "a < b within 1m"].map(|it| Spec::compile(it).unwrap());
    assert_ne!(short.compare(&long).relation(), trajc::Relation::Equivalent);
}
