//! The library's guard: examples, and its agreement with `check` on seeded random calls.

use fastrand::Rng;
use serde_json::{Value, json};
use trajc::{CallId, Event, EventKind, Guard, Objection, Run, Spec, Status};

use crate::model::{self, CallsCase, Generator, Statement, Test, Timed, WindowRule};
use crate::properties::{generators, seeds};
use crate::support::parse_run;

fn guard(rules: &str) -> Guard {
    Spec::compile(rules).unwrap().guard()
}

/// `tool` or `tool {"json": "arguments"}`
fn step(text: &str) -> Event<'static> {
    let (tool, args) = text.split_once(' ').unwrap_or((text, "{}"));
    Event::step(tool.to_owned()).with_args(serde_json::from_str::<Value>(args).unwrap())
}

#[track_caller]
fn allow(guard: &mut Guard, call: &str) -> CallId {
    let decision = guard.ask(step(call));
    decision.call().unwrap_or_else(|| panic!("{decision:?}"))
}

#[track_caller]
fn deny(guard: &mut Guard, call: &str) -> Objection {
    let steps = guard.run().events().len();
    let decision = guard.ask(step(call));
    assert!(!decision.allowed() && guard.run().events().len() == steps, "{decision:?}");
    decision.denials()[0].clone()
}

fn end(guard: &mut Guard, call: CallId, status: Status) -> Vec<Objection> {
    guard.record(call, |step| step.with_status(status))
}

#[test]
fn a_denial_says_what_would_make_the_call_acceptable() {
    let bash = |command: &str| format!("Bash {}", json!({"command": command}));
    let (test, commit) = (bash("cargo test"), bash("git commit"));
    let cases: &[(&str, &[&str], &str)] = &[
        (
            "lookup < refund per id",
            &[r#"lookup {"id": "A-2"}"#, r#"refund {"id": "A-1"}"#],
            r#"call lookup with id "A-1" first"#,
        ),
        ("lookup < refund per id", &["refund"], "say which id this call is for"),
        (
            "let seen = ok read | ok step_in; seen < edit",
            &["edit"],
            "call read or step_in successfully first",
        ),
        ("ok a(x > 1) < b", &["b"], "make a call that counts as a successful a where x > 1 first"),
        ("any except a < b", &["b"], "make a call that counts as a step other than a first"),
        ("a < b and b < c", &["c"], "call a and then call b first"),
        ("path [a{3}, b]", &["b"], "call a 3 times first"),
        ("path [any, b, ...] and first not_b | c", &["not_b", "c"], "call b first"),
        ("open -> close within 2", &["open", "x", "y"], "call close first"),
        ("user(@text ~ /yes/) < pay", &["pay"], "wait for a user message matching /yes/ first"),
        ("assistant < pay", &["pay"], "send an assistant message first"),
        (
            r#"ok sh("cargo test") < sh("git commit") since Edit"#,
            &[&test, "Edit", &commit],
            "run `cargo test` successfully first",
        ),
        ("count(pay) <= 1", &["pay", "pay"], "change this call or do without it"),
        ("steps <= 1", &["a", "b"], "stop here, since no further call is allowed"),
        ("failed a < b", &["b"], "change this call or do without it"),
        ("no loop[2]", &["a", "a"], "try something else"),
        (
            "sum(pay.usd) <= 10",
            &[r#"pay {"usd": 6}"#, r#"pay {"usd": 5}"#],
            "lower usd or do without this call",
        ),
        (
            "pay.card from user | profile",
            &[r#"pay {"card": "c1"}"#],
            "take card from an earlier user message or profile",
        ),
    ];
    for (rule, calls, remedy) in cases {
        let (mut guard, (last, earlier)) = (guard(rule), calls.split_last().unwrap());
        for call in earlier {
            let call = allow(&mut guard, call);
            assert!(end(&mut guard, call, Status::Ok).is_empty());
        }
        assert_eq!(deny(&mut guard, last).remedy(), Some(*remedy), "{rule}");
    }
}

#[test]
fn a_call_in_flight_has_no_status_but_counts() {
    let mut guard = guard("ok lookup < refund; count(lookup) <= 2");
    let (first, second) = (allow(&mut guard, "lookup"), allow(&mut guard, "lookup"));
    assert_eq!(deny(&mut guard, "lookup").rule(), "count(lookup) <= 2");
    let remedy = "wait for step 2 (lookup) to end, or call lookup successfully first";
    assert_eq!(deny(&mut guard, "refund").remedy(), Some(remedy));
    end(&mut guard, second, Status::Error);
    deny(&mut guard, "refund");
    end(&mut guard, first, Status::Ok);
    allow(&mut guard, "refund");
}

#[test]
fn an_outcome_on_a_proposed_call_is_ignored() {
    let mut guard = guard("ok lookup < refund");
    assert!(guard.ask(Event::step("lookup").with_status(Status::Ok)).allowed());
    deny(&mut guard, "refund");
}

#[test]
fn a_result_that_comes_late_is_a_source_and_sets_the_status() {
    let mut guard = guard("error when @result ~ /^Error/; pay.card from ok profile");
    let (bad, good) = (allow(&mut guard, "profile"), allow(&mut guard, "profile"));
    deny(&mut guard, r#"pay {"card": "c1"}"#);
    guard.record(good, |step| step.with_result("cards: c1"));
    guard.record(bad, |step| step.with_result("Error: no c2"));
    allow(&mut guard, r#"pay {"card": "c1"}"#);
    deny(&mut guard, r#"pay {"card": "c2"}"#);
}

#[test]
fn a_call_that_some_outcome_would_clear_is_allowed() {
    for rule in [
        "only ok any",
        "only a(@result ~ /fine/)",
        "only a(@duration < 1s, @code == 0)",
        "no repeat[2] by @name, @result",
        "ok create < a per @result.id",
    ] {
        let mut guard = guard(rule);
        for _ in 0..2 {
            let decision = guard.ask(step("a"));
            assert!(decision.allowed() && decision.warnings().is_empty(), "{rule}");
        }
        assert!(guard.observe(Event::user("hi")).is_empty(), "{rule}");
    }
    deny(&mut guard("only ok a"), "b");
    deny(&mut guard("never b and no repeat[2] by @result"), "b");
    deny(&mut guard("create < a per id | @result.id"), r#"a {"id": 1}"#);
}

#[test]
fn a_rule_that_an_outcome_broke_is_reported_once_and_blocks_nothing() {
    let mut guard = guard("failed a -> b within 1; no errors");
    let (first, second) = (allow(&mut guard, "a"), allow(&mut guard, "c"));
    assert_eq!(end(&mut guard, first, Status::Error).len(), 2);
    assert!(end(&mut guard, second, Status::Error).is_empty());
    allow(&mut guard, "c");
    assert!(guard.owed().is_empty());
}

#[test]
fn a_forbidden_call_that_ran_anyway_does_not_switch_its_rule_off() {
    let mut guard = guard("ok lookup < refund per id");
    let broken = guard.observe(step(r#"refund {"id": 1}"#));
    assert_eq!((broken.len(), broken[0].remedy()), (1, None));
    assert!(deny(&mut guard, r#"refund {"id": 2}"#).reason().contains("step 2 (refund)"));
    assert!(guard.observe(step(r#"refund {"id": 3}"#)).is_empty());
    guard.observe(step(r#"lookup {"id": 1}"#).with_status(Status::Ok));
    allow(&mut guard, r#"refund {"id": 1}"#);
}

#[test]
fn a_rule_goes_on_guarding_as_if_the_forbidden_calls_had_been_denied() {
    for (seed, mut generator) in generators() {
        let rule = statement(&mut generator, seed).to_string();
        let (mut strict, mut lax) = (guard(&rule), guard(&rule));
        for event in parse_run(model::Event::run_json(&generator.run(16))).steps() {
            let (call, also) = (strict.ask(event.clone()).call(), lax.ask(event.clone()).call());
            assert_eq!(call.is_some(), also.is_some(), "seed {seed}: {rule}");
            match call.zip(also) {
                Some((call, also)) => {
                    strict.record(call, |_| event.clone());
                    lax.record(also, |_| event.clone());
                }
                None => drop(lax.observe(event.clone())),
            }
        }
    }
}

#[test]
fn warn_rules_and_thresholds_only_warn() {
    let mut guard = guard("warn never a; never a in 99% of runs; never b in 100% of runs");
    let decision = guard.ask(step("a"));
    assert!(decision.allowed() && decision.warnings().len() == 2);
    assert!(end(&mut guard, decision.call().unwrap(), Status::Ok).is_empty());
    deny(&mut guard, "b");
}

#[test]
fn what_is_owed_can_be_paid() {
    let mut guard = guard(r#"open -> close per id; cost < 1; output contains "done"; called open"#);
    let remedies = |guard: &mut Guard| {
        Vec::from_iter(guard.owed().iter().map(|debt| debt.remedy().unwrap_or("-").to_owned()))
    };
    assert_eq!(remedies(&mut guard), ["call open"]);
    allow(&mut guard, r#"open {"id": 7}"#);
    guard.observe(Event::assistant("working"));
    assert_eq!(remedies(&mut guard), [r#"call close with id "7""#, "-"]);
    allow(&mut guard, r#"open {"id": 8}"#);
    assert_eq!(remedies(&mut guard).len(), 3);
    allow(&mut guard, r#"close {"id": 7}"#);
    allow(&mut guard, r#"close {"id": 8}"#);
    guard.observe(Event::assistant("done"));
    assert!(guard.owed().is_empty());
}

fn statement(generator: &mut Generator, seed: u64) -> Statement {
    match seed % 3 {
        0 => Statement { rule: generator.regular(2), per: false },
        1 => Statement { rule: generator.mixed(1), per: false },
        _ => generator.keyed(),
    }
}

/// Most conditions become a computed test, which often reads an earlier event.
fn with_values(statement: &Statement, seed: u64) -> String {
    let text = statement.to_string();
    if seed % 16 == 2 { text } else { model::Test::new(seed).put_in(&text) }
}

/// A rule and a run for each kind of rule. A few of the runs are long.
fn cases() -> Vec<(u64, String, Run<'static>)> {
    let mut cases = Vec::new();
    for (seed, mut generator) in generators() {
        let rule = statement(&mut generator, seed).to_string();
        let events = generator.run(if seed % 40 == 0 { 300 } else { 16 });
        cases.push((seed, rule, model::Event::run_json(&events)));
    }
    for seed in seeds().take(seeds().count() / 2) {
        let (mut random, mut generator) = (Rng::with_seed(seed), Generator::new(4 * seed + 2));
        let window = WindowRule::random(&mut random);
        cases.push((seed, window.to_string(), Timed::run_json(&window.random_run(&mut random))));
        let calls = CallsCase::random(&mut random);
        cases.push((seed, calls.rule("meta.want"), calls.run_json()));
        let mut rules = std::iter::repeat_with(|| generator.regular(1));
        let rule = rules.find(|rule| rule.to_string().contains("(x > 1)")).unwrap();
        let rule = Test::new(seed).put_in(&Statement { rule, per: seed % 2 == 0 }.to_string());
        cases.push((seed, rule, model::Event::run_json(&generator.run(16))));
    }
    cases.into_iter().map(|(seed, rule, run)| (seed, rule, parse_run(run))).collect()
}

/// A run with the `meta` of `run`, and no events.
fn facts(run: &Run) -> Run<'static> {
    run.meta("want").into_iter().fold(Run::new(), |facts, list| facts.with_meta("want", list))
}

/// Outcomes arrive late and out of order, or never. The guard is saved and loaded along the way.
#[test]
fn a_call_is_denied_exactly_when_check_would_fail_it_whatever_its_outcome() {
    let (mut denied, mut asked) = (0, 0);
    for (seed, rule, run) in cases() {
        let (spec, mut random) = (Spec::compile(&rule).unwrap(), Rng::with_seed(seed));
        let times = run.to_json().matches("\"time\"").count();
        if (1..run.events().len()).contains(&times) {
            continue;
        }
        // No denial can meet a deadline.
        let has_deadline = times > 0 && rule.contains("->");
        let (mut guard, mut in_flight, mut reports) =
            (spec.guard_from(&facts(&run)), Vec::new(), 0);
        for event in run.events() {
            if random.usize(..run.events().len()) < 2 {
                guard = spec.load_guard(&guard.save()).unwrap();
            }
            if event.kind() != EventKind::Step {
                reports += guard.observe(event.clone()).len();
                continue;
            }
            let before = guard.run().clone();
            let call = match event.args().filter(|_| times == 0) {
                Some(args) => step(&format!("{} {args}", event.name())),
                None => event.clone(),
            };
            let is_witness = |status| {
                let mut run = before.clone();
                run.push(call.clone().with_status(status));
                let witness = spec.check(&run).results()[0].witness().and_then(|it| it.event());
                witness == Some(before.events().len())
            };
            let is_doomed = [Status::Unset, Status::Ok, Status::Error].into_iter().all(is_witness);
            let decision = guard.ask(call.clone());
            let agrees = decision.allowed() != is_doomed || (has_deadline && is_doomed);
            assert!(agrees, "seed {seed}: {rule}\n{}\n{call:?}", before.to_json());
            (denied, asked) = (denied + usize::from(is_doomed), asked + 1);
            in_flight.extend(decision.call().map(|call| (call, event.clone())));
            while !in_flight.is_empty() && (has_deadline || random.bool()) {
                let (call, ended) = in_flight.swap_remove(random.usize(..in_flight.len()));
                reports += guard.record(call, |_| ended).len();
            }
        }
        assert!(reports <= 1, "seed {seed}: {rule}");
        let verdict = spec.check(guard.run());
        let at_end = verdict.results()[0].witness().filter(|witness| witness.event().is_none());
        if !rule.contains("cost") {
            let (owed, is_short) = (guard.owed(), guard.run().events().len() <= 100);
            let reasons = [owed.first().map(Objection::reason), at_end.map(|it| it.reason())];
            let [ours, checked] = reasons.map(|it| it.map(|reason| is_short.then_some(reason)));
            assert_eq!(ours, checked, "seed {seed}: {rule}");
        }
    }
    assert!((asked / 20..asked * 4 / 5).contains(&denied), "{denied} of {asked} are denied");
}

/// Some calls run without being asked about, and outcomes arrive late and out of order.
#[test]
fn a_guard_that_is_saved_and_loaded_goes_on_as_before() {
    let mut loads = 0;
    for (seed, mut generator) in generators() {
        let rule = with_values(&statement(&mut generator, seed), seed);
        let run = parse_run(model::Event::run_json(&generator.run(24)));
        let spec = Spec::compile(&rule).unwrap();
        let mut answers = |saves: bool| {
            let (mut guard, mut random) = (spec.guard(), Rng::with_seed(seed));
            let (mut in_flight, mut answers) = (Vec::new(), Vec::new());
            for event in run.events() {
                if event.kind() != EventKind::Step || random.u8(..8) == 0 {
                    answers.push(format!("{:?}", guard.observe(event.clone())));
                } else {
                    let decision = guard.ask(event.clone());
                    in_flight.extend(decision.call().map(|call| (call, event.clone())));
                    answers.push(format!("{decision:?}"));
                }
                if random.u8(..4) == 0 && saves {
                    guard = spec.load_guard(&guard.save()).unwrap();
                    loads += 1;
                }
                while !in_flight.is_empty() && random.bool() {
                    let (call, ended) = in_flight.swap_remove(random.usize(..in_flight.len()));
                    answers.push(format!("{:?}", guard.record(call, |_| ended)));
                }
            }
            (answers, format!("{:?}", guard.owed()))
        };
        assert_eq!(answers(true), answers(false), "seed {seed}: {rule}");
    }
    assert!(loads > seeds().count(), "{loads}");
}

/// Enough look-ups of old values to have the sources indexed, with a call that never ends.
#[test]
fn a_long_run_keeps_its_sources_through_forks_and_a_load() {
    let spec = Spec::compile("pay.card from ok profile").unwrap();
    let mut guard = spec.guard();
    let pay = |card: usize| format!(r#"pay {{"card": "card-{card}"}}"#);
    let slow = allow(&mut guard, "profile");
    for card in 0..200 {
        let profile = allow(&mut guard, "profile");
        guard.record(profile, |step| {
            step.with_status(Status::Ok).with_result(format!("card-{card}"))
        });
    }
    for card in 0..200 {
        let call = allow(&mut guard, &pay(card));
        end(&mut guard, call, Status::Ok);
        if card == 150 {
            guard = spec.load_guard(&guard.save()).unwrap();
        }
    }
    deny(&mut guard, &pay(200));
    guard.record(slow, |step| step.with_status(Status::Ok).with_result("card-200"));
    allow(&mut guard, &pay(200));
}

#[test]
fn allowed_calls_never_break_a_rule_that_reads_no_outcomes() {
    let mut tried = 0;
    for (seed, mut generator) in generators() {
        let rules: Vec<String> = (0..3)
            .map(|kind| with_values(&statement(&mut generator, kind), seed))
            .filter(|rule| !["ok ", "failed ", "@result"].iter().any(|word| rule.contains(word)))
            .collect();
        let Ok(spec) = Spec::compile(&rules.join("\n")) else { continue };
        let mut guard = spec.guard();
        for event in parse_run(model::Event::run_json(&generator.run(16))).steps() {
            let call = guard.ask(event.clone()).call();
            assert!(call.is_none_or(|call| guard.record(call, |_| event.clone()).is_empty()));
        }
        for result in spec.check(guard.run()).failures() {
            assert_eq!(result.witness().unwrap().event(), None, "seed {seed}: {result}");
        }
        tried += rules.len();
    }
    assert!(tried > seeds().count(), "{tried}");
}
