//! `explain`, `lint` and `compare` through the library, and their soundness on random specs.

use trajc::{FindingKind, Relation, Run, Spec, ToolList};

use crate::model::{Event, Generator};
use crate::properties::seeds;
use crate::support::{parse_run, read};

fn spec(text: &str) -> Spec {
    Spec::compile(text).unwrap()
}

fn names(run: Option<&Run>) -> String {
    run.unwrap().events().iter().map(|event| event.name()).collect::<Vec<_>>().join(" ")
}

fn findings(text: &str) -> Vec<(FindingKind, String)> {
    let lint = spec(text).lint();
    lint.findings().iter().map(|finding| (finding.kind(), finding.rules().join("; "))).collect()
}

#[test]
fn state_counts_are_minimal() {
    for (rule, states) in [
        ("a < b", Some(3)),
        ("a -> b", Some(2)),
        ("a -> b within 3", Some(5)),
        ("a < b and never c and steps <= 5", Some(11)),
        ("a -> b within 200", Some(202)),
        ("steps <= 1000000", Some(1_000_002)),
        ("steps >= 1000", Some(1001)),
        ("count(a) != 1000", Some(1002)),
        ("no loop[3]", None),
        (r#"ok sh("a") < sh("b") since writes "*.py""#, Some(3)),
        (r#"writes "*.rs" -> sh("cargo fmt")"#, Some(2)),
        (r#"after sh("a") until sh("b"): never sh("c")"#, Some(3)),
    ] {
        assert_eq!(spec(rule).explain()[0].states(), states, "{rule}");
    }
}

#[test]
fn examples_are_shortest_and_trigger_the_rule() {
    for (rule, passes, fails) in [
        ("a < b", "a b", "b"),
        ("a < b < c", "a b", "b"),
        ("a < b since c", "a b", "b"),
        ("a << b", "a b", "b"),
        ("a -> b within 2", "a b", "a"),
        ("after a: count(b) <= 1", "a", "a b b"),
        ("if called a then last b", "a b", "a"),
        ("path [a, b{2}]", "a b b", ""),
    ] {
        let explanation = &spec(rule).explain()[0];
        assert_eq!(names(explanation.passes()), passes, "{rule}");
        assert_eq!(names(explanation.fails()), fails, "{rule}");
    }
}

#[test]
fn every_real_rule_has_both_examples_and_every_question_an_answer() {
    for path in [
        "tests/conformance/airline.traj",
        "examples/support/support.traj",
        "examples/coding/coding.traj",
        "examples/refund/refund.traj",
    ] {
        let spec = spec(&read(path));
        for (index, explanation) in spec.explain().iter().enumerate() {
            let holds = |run: Option<&Run>| spec.check(run.unwrap()).results()[index].passed();
            assert!(holds(explanation.passes()) && !holds(explanation.fails()), "{path} {index}");
        }
        let lint = spec.lint();
        assert_eq!(lint.undecided(), [""; 0], "{path}");
        // In airline.traj, `no errors` leaves nothing to retry.
        let found: Vec<&[String]> = lint.findings().iter().map(|found| found.rules()).collect();
        assert_eq!(found, [["retried", "clean"]][..usize::from(path.contains("airline"))]);
        assert_eq!(spec.compare(&spec).relation(), Relation::Equivalent, "{path}");
    }
}

#[test]
fn lint_finds_each_kind_of_fault() {
    use FindingKind::{AlwaysTrue, Contradiction, Redundant, Uncallable};
    for (text, kind, rules) in [
        (
            "called c; x -> y; b < c; a < b; never a",
            Contradiction,
            "called c; b < c; a < b; never a",
        ),
        ("called c; b < c; a < b; never a; steps == 0", Contradiction, "called c; steps == 0"),
        ("called a(x > 5); never a(x > 1)", Contradiction, "called a(x > 5); never a(x > 1)"),
        ("called get_user; never get_*", Contradiction, "called get_user; never get_*"),
        ("a < b; b < c; a < c", Redundant, "a < c; a < b; b < c"),
        ("steps <= 9; steps <= 5", Redundant, "steps <= 9; steps <= 5"),
        ("x: no loop[3]; y: no loop[3]", Redundant, "y; x"),
        ("never a; warn never ok a", Redundant, "never ok a; never a"),
        ("cost < 1; cost > 2", Contradiction, "cost < 1; cost > 2"),
        ("steps >= 0", AlwaysTrue, "steps >= 0"),
        ("called a or never a", AlwaysTrue, "called a or never a"),
        ("never a(x > 5, x < 1)", AlwaysTrue, "never a(x > 5, x < 1)"),
        ("a < b; never a", Uncallable, "a < b; never a"),
        ("only a, b; never b", Uncallable, "never b"),
    ] {
        assert_eq!(findings(text), [(kind, rules.to_owned())], "{text}");
    }
}

#[test]
fn lint_leaves_sound_specs_alone() {
    let responses: String = (0..40).map(|n| format!("a{n} -> b{n}\n")).collect();
    for text in [
        "never delete; a < b",
        "called a in 50% of runs; never a in 50% of runs",
        "warn steps <= 5; steps <= 9",
        "no loop[3]; no repeat[3] by @name, @args, @result",
        &responses,
    ] {
        let lint = spec(text).lint();
        assert!(lint.findings().is_empty() && lint.undecided().is_empty(), "{text}: {lint:?}");
    }
}

#[test]
fn compare_gives_each_relation() {
    use Relation::{Equivalent, Incomparable, Looser, Stricter, Unknown};
    for (old, new, relation) in [
        ("a < b < c", "b < c; a < b", Equivalent),
        ("never a | b", "count(a) == 0; not called b", Equivalent),
        (
            "a < b; no loop[3]; b.id from a per id",
            "b.id from a per id; no loop[3]; before b: called a",
            Equivalent,
        ),
        ("a < b", "a < b; warn never c", Equivalent),
        ("a < b; no loop[3]", "ok a < b; no loop[3]", Stricter),
        ("a < b", "a << b", Stricter),
        (
            "a < b; cost <= 0.1; meta.model == \"x\"",
            "a < b; cost <= 0.05; meta.model == \"x\"",
            Stricter,
        ),
        (
            "a < b; tokens < 9 and output ~ /done/",
            "ok a < b; tokens < 9 and output ~ /done/",
            Stricter,
        ),
        ("never a(x > 5)", "never a(x > 1)", Stricter),
        ("a < b in 90% of runs", "a < b", Stricter),
        ("steps <= 5", "steps <= 5000", Looser),
        ("a < b; sum(b.x) <= 5", "a < b", Looser),
        ("a < b", "b < a", Incomparable),
        (
            "error when @result ~ /x/; no errors",
            "error when @result ~ /y/; no errors",
            Incomparable,
        ),
        ("no loop[3]", "no loop[4]", Unknown),
    ] {
        assert_eq!(spec(old).compare(&spec(new)).relation(), relation, "{old} → {new}");
    }
    let comparison = spec("a < b; no loop[3]").compare(&spec("a < b; no loop[4]"));
    assert!(comparison.undecided().contains(&"no loop[4]".to_owned()), "{comparison:?}");
    assert_eq!(comparison.only_new().unwrap().events().len(), 3);
    let comparison = spec("a < b; steps <= 3").compare(&spec("a < b; count(b) <= 1"));
    assert_eq!(names(comparison.only_old()), "a b b");
    assert_eq!(comparison.only_new().unwrap().events().len(), 4);
}

#[test]
fn compare_knows_commands_and_files() {
    use Relation::{Equivalent, Incomparable, Looser, Stricter, Unknown};
    let tested = r#"ok sh("a") < sh("b")"#;
    let fresh = r#"ok sh("a") < sh("b") since writes "*.py""#;
    for (old, new, relation) in [
        (r#"sh("a") < sh("b")"#, tested, Stricter),
        (tested, fresh, Stricter),
        (r#"sh("a") < sh("b") since writes "*.py""#, fresh, Stricter),
        (fresh, r#"ok sh("a", "c") < sh("b") since writes "*.py""#, Looser),
        (fresh, r#"ok sh("a") < sh("b", "c") since writes "*.py" | writes "*.rs""#, Stricter),
        (r#"ok sh("a", "c") < sh("b")"#, r#"ok sh("c") | ok sh("a") < sh("b")"#, Equivalent),
        (r#"sh("a") < sh("b")"#, r#"sh("a") << sh("b")"#, Stricter),
        (r#"sh("a") -> sh("b")"#, r#"sh("a") -> ok sh("b")"#, Stricter),
        (r#"never sh("rm -r")"#, r#"never sh("rm -r" except "rm -r tmp")"#, Looser),
        (r#"never writes ".env""#, r#"never reads ".env""#, Incomparable),
        (r#"never sh(/^git push/)"#, r#"never sh("git pull")"#, Incomparable),
        // One glob is not known to include another.
        (r#"never writes "*.rs""#, r#"never writes "src/*.rs""#, Unknown),
    ] {
        assert_eq!(spec(old).compare(&spec(new)).relation(), relation, "{old} → {new}");
    }
}

#[test]
fn what_is_proved_of_two_order_rules_holds_of_random_scripts() {
    let earlier = [r#"sh("p")"#, r#"ok sh("p")"#, r#"ok sh("p", "q")"#, r#"failed sh("p")"#];
    let later = [r#"< sh("q")"#, r#"< ok sh("q")"#, r#"<< sh("q")"#, r#"< sh("q") | b"#];
    let since = ["", r#" since writes "*.py""#, r#" since writes "*.py" | sh("q")"#];
    let mut proofs = 0;
    for seed in seeds().step_by(10) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut pick = |options: &[&'static str]| options[random.usize(..options.len())];
        let later_one = pick(&later);
        let rules = [later_one, pick(&[later_one, later[0]])]
            .map(|later| format!("{} {later}{}", pick(&earlier), pick(&since)));
        let [old, new] = rules.each_ref().map(|rule| spec(rule));
        let (strict, loose) = match old.compare(&new).relation() {
            Relation::Stricter | Relation::Equivalent => (new, old),
            Relation::Looser => (old, new),
            _ => continue,
        };
        for run in random_runs(&mut Generator::with_commands(seed)) {
            let differs = strict.check(&run).passed() && !loose.check(&run).passed();
            assert!(!differs, "{rules:?}\n{run:?}");
        }
        proofs += 1;
    }
    assert!(proofs > 8, "{proofs}");
}

#[test]
fn many_patterns_still_get_the_plainest_examples() {
    let tests = Vec::from_iter((0..12).map(|n| format!("\"t{n}\""))).join(", ");
    let rule = format!(r#"ok sh({tests}) < sh("git commit", "git push") since writes "**""#);
    let explanation = &spec(&rule).explain()[0];
    let script = |run: Option<&Run>| run.unwrap().events()[0].args().unwrap().to_string();
    assert_eq!(script(explanation.passes()), r#"{"command":"t0 && git commit"}"#);
    assert_eq!(script(explanation.fails()), r#"{"command":"git commit"}"#);
}

#[test]
fn an_example_past_the_budget_is_unknown() {
    let comparison = spec("steps <= 100000").compare(&spec("steps <= 100001"));
    assert_eq!(comparison.relation(), Relation::Unknown);
    assert_eq!(comparison.undecided().len(), 2);
}

#[test]
fn tool_lists_of_each_kind_find_misspellings() {
    let schema =
        r#"{"properties": {"amount": {}, "items": {"items": {"properties": {"sku": {}}}}}}"#;
    for list in [
        format!(
            r#"{{"jsonrpc": "2.0", "result": {{"tools": [{{"name": "refund", "inputSchema": {schema}}}]}}}}"#
        ),
        format!(
            r#"[{{"type": "function", "function": {{"name": "refund", "parameters": {schema}}}}}]"#
        ),
        format!(r#"[{{"type": "function", "name": "refund", "parameters": {schema}}}]"#),
        format!(r#"{{"tools": [{{"name": "refund", "input_schema": {schema}}}]}}"#),
    ] {
        let tools = ToolList::parse(&list).unwrap();
        let hints = |text| -> Vec<String> {
            let findings = spec(text).check_tools(&tools);
            findings.iter().map(|found| found.diagnostic().hint().unwrap().to_owned()).collect()
        };
        assert_eq!(hints("never refnd"), ["did you mean `refund`?"]);
        assert_eq!(hints("sum(refund.amout) < 1"), ["did you mean `amount`?"]);
        assert_eq!(hints("called refund per items[*].skus"), ["did you mean `sku`?"]);
        assert!(hints("never mcp__shop__refund(items[0].sku, @result.x); called re*").is_empty());
    }
    for broken in ["", "[]", "{}", "[{}]"] {
        assert!(ToolList::parse(broken).is_err(), "{broken}");
    }
}

fn random_rules(generator: &mut Generator, seed: u64, count: usize) -> Vec<String> {
    let rule = |index: usize| match (seed / 4 + index as u64) % 7 {
        0 => generator.mixed(1).to_string(),
        1 if seed.is_multiple_of(3) => generator.keyed().to_string(),
        _ => generator.regular(u8::from(seed.is_multiple_of(5))).to_string(),
    };
    (0..count).map(rule).collect()
}

fn random_runs(generator: &mut Generator) -> Vec<Run<'static>> {
    (0..60).map(|_| parse_run(Event::run_json(&generator.run(6)))).collect()
}

#[test]
fn what_is_proved_holds_of_random_runs() {
    let mut proofs = 0;
    // Rules about commands get the seeds that make small ones, since they have many letters.
    let plain = seeds().step_by(5).map(|seed| (seed, Generator::new(seed)));
    let commands = seeds().skip(1).step_by(15).map(|seed| (seed, Generator::with_commands(seed)));
    for (seed, mut generator) in plain.chain(commands) {
        let rules = random_rules(&mut generator, seed, 3);
        let labelled = rules.iter().enumerate().map(|(index, rule)| format!("r{index}: {rule}\n"));
        let (whole, runs) = (spec(&labelled.collect::<String>()), random_runs(&mut generator));
        for finding in whole.lint().findings() {
            for run in &runs {
                let verdict = whole.check(run);
                let holds =
                    |rule: &String| verdict.results()[rule[1..].parse::<usize>().unwrap()].passed();
                let is_true = match (finding.kind(), finding.rules()) {
                    (FindingKind::Contradiction, rules) => !rules.iter().all(holds),
                    (FindingKind::Uncallable, rules) => {
                        let tool = finding.diagnostic().message().split('`').nth(1).unwrap();
                        !rules.iter().all(holds) || run.steps().all(|step| step.name() != tool)
                    }
                    (_, rules) => holds(&rules[0]) || !rules[1..].iter().all(holds),
                };
                assert!(is_true, "seed {seed}: {}\n{run:?}", finding.diagnostic());
            }
            proofs += 1;
        }
        let (old, new) = (spec(&rules[..2].join("\n")), spec(&rules[1..].join("\n")));
        let comparison = old.compare(&new);
        for (ours, theirs, example, ruled_out) in [
            (&old, &new, comparison.only_old(), Relation::Looser),
            (&new, &old, comparison.only_new(), Relation::Stricter),
        ] {
            let differs = |run: &Run| ours.check(run).passed() && !theirs.check(run).passed();
            assert!(example.is_none_or(differs), "seed {seed}: {rules:?}");
            if [ruled_out, Relation::Equivalent].contains(&comparison.relation()) {
                assert!(!runs.iter().any(differs), "seed {seed}: {rules:?}");
                proofs += 1;
            }
        }
    }
    assert!(proofs > 40, "{proofs}");
}

#[test]
fn no_random_run_is_shorter_than_an_example() {
    for seed in seeds().step_by(3) {
        let mut generator = Generator::new(seed);
        let rule = generator.regular(1).to_string();
        let (spec, runs) = (spec(&rule), random_runs(&mut generator));
        let shortest = spec.explain()[0].fails().map_or(usize::MAX, |run| run.events().len());
        for run in runs.iter().filter(|run| !spec.check(run).passed()) {
            assert!(run.events().len() >= shortest, "seed {seed}: {rule}");
        }
    }
}

pub fn random_spec(seed: u64) -> String {
    random_rules(&mut Generator::new(seed), seed, 3).join("\n")
}
