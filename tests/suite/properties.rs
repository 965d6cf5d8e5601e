//! The compiler against the literal model, on seeded random rules and runs.
//!
//! `TRAJC_SEEDS=20000 cargo test --release properties` tries more.

use trajc::Spec;

use crate::model::{Event, Generator, Statement, Test, witness};
use crate::support::parse_run;

const RUNS_PER_RULE: usize = 8;

pub fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("TRAJC_SEEDS").map_or(400, |count| count.parse().unwrap())
}

/// Those that make rules about tools, and then a third as many that make rules about commands.
pub fn generators() -> impl Iterator<Item = (u64, Generator)> {
    let of_commands = (0..seeds().end / 3).map(|seed| (seed, Generator::with_commands(seed)));
    seeds().map(|seed| (seed, Generator::new(seed))).chain(of_commands)
}

fn agrees_with_the_model(longest_run: usize, make: impl Fn(&mut Generator) -> Statement) {
    let (mut failures, mut checks) = (0, 0);
    for seed in seeds() {
        let mut generator = Generator::new(seed);
        let statement = make(&mut generator);
        let spec = Spec::compile(&statement.to_string()).unwrap();
        for _ in 0..RUNS_PER_RULE {
            let events = generator.run(longest_run);
            let json = Event::run_json(&events);
            let verdict = spec.check(&parse_run(&json));
            let ours = verdict.results()[0]
                .witness()
                .map(|witness| witness.event().unwrap_or(events.len()));
            // A short search can only give up too early, so a longer one settles a disagreement.
            let agrees =
                [2, 4, 6, 9].into_iter().any(|reach| witness(&statement, &events, reach) == ours);
            assert!(agrees, "seed {seed}: {statement}\n{json}\n{ours:?}: {verdict}");
            if let Some(witness) = verdict.results()[0].witness() {
                assert!(
                    !witness.reason().is_empty() && !witness.reason().contains("state"),
                    "{statement}"
                );
                failures += 1;
            }
            checks += 1;
        }
    }
    assert!((checks / 5..checks * 4 / 5).contains(&failures), "{failures} of {checks} fail");
}

#[test]
fn regular_rules() {
    agrees_with_the_model(7, |generator| Statement { rule: generator.regular(2), per: false });
}

#[test]
fn data_rules_and_facts() {
    agrees_with_the_model(14, |generator| Statement { rule: generator.mixed(2), per: false });
}

#[test]
fn keyed_rules() {
    agrees_with_the_model(12, Generator::keyed);
}

#[test]
fn commands_and_files() {
    let (mut failures, mut checks, mut late) = (0, 0, 0);
    for seed in seeds() {
        let mut generator = Generator::with_commands(seed);
        let statement =
            Statement { rule: generator.regular(1 + u8::from(seed % 5 == 0)), per: false };
        let spec = Spec::compile(&statement.to_string()).unwrap();
        if spec.warnings().iter().any(|warning| warning.code() == "whole-steps") {
            continue;
        }
        for _ in 0..RUNS_PER_RULE {
            let events = generator.run(4);
            let json = Event::run_json(&events);
            let verdict = spec.check(&parse_run(&json));
            let ours = verdict.results()[0].witness().map(|it| it.event().unwrap_or(events.len()));
            let context = format!("seed {seed}: {statement}\n{json}\n{verdict}");
            assert_eq!(ours.is_some(), witness(&statement, &events, 0).is_some(), "{context}");
            if !(1..4).any(|reach| witness(&statement, &events, reach) == ours) {
                // The model's search is short, and the compiler may reckon with a step that cannot exist.
                assert!(witness(&statement, &events, 3) < ours, "{context}");
                late += 1;
            }
            (failures, checks) = (failures + usize::from(ours.is_some()), checks + 1);
        }
    }
    assert!((checks / 5..checks * 4 / 5).contains(&failures), "{failures} of {checks} fail");
    assert!(late * 100 < failures, "{late} of {failures} witnesses are late");
}

#[test]
fn computed_tests_and_earlier_events() {
    let (mut failures, mut checks) = (0, 0);
    for seed in seeds() {
        // These seeds make rules with conditions.
        let (mut generator, test) = (Generator::new(4 * seed + 2), Test::new(seed));
        let mut rules = std::iter::repeat_with(|| generator.regular(1));
        let rule = rules.find(|rule| rule.to_string().contains("(x > 1)")).unwrap();
        let statement = Statement { rule, per: seed % 2 == 0 };
        let text = test.put_in(&statement.to_string());
        let spec = Spec::compile(&text).unwrap();
        for _ in 0..RUNS_PER_RULE {
            let events = generator.run(8);
            let json = Event::run_json(&events);
            let verdict = spec.check(&parse_run(&json));
            let ours = verdict.results()[0].witness().map(|it| it.event().unwrap_or(events.len()));
            let marked = test.as_x(&events, statement.per);
            let agrees = |reach| witness(&statement, &marked, reach) == ours;
            assert!([2, 4, 6, 9].into_iter().any(agrees), "seed {seed}: {text}\n{json}\n{verdict}");
            (failures, checks) = (failures + usize::from(ours.is_some()), checks + 1);
        }
    }
    assert!((checks / 5..checks * 4 / 5).contains(&failures), "{failures} of {checks} fail");
}

#[test]
fn unset_is_ok() {
    // These seeds make rules about status.
    for seed in seeds().filter(|seed| seed % 4 == 1) {
        let mut generator = Generator::new(seed);
        let statement = Statement { rule: generator.regular(1), per: false };
        let spec = Spec::compile(&format!("unset is ok; {statement}")).unwrap();
        for _ in 0..RUNS_PER_RULE {
            let events = generator.run(7);
            let verdict = spec.check(&parse_run(Event::run_json(&events)));
            let ours = verdict.results()[0].witness().map(|it| it.event().unwrap_or(events.len()));
            let events = Vec::from_iter(events.into_iter().map(Event::with_unset_as_ok));
            let agrees = |reach| witness(&statement, &events, reach) == ours;
            assert!([2, 4, 6, 9].into_iter().any(agrees), "seed {seed}: {statement}");
        }
    }
}

#[test]
fn rules_in_one_spec_do_not_disturb_each_other() {
    for seed in seeds().step_by(10) {
        let mut generator = Generator::new(seed);
        let mut rules: Vec<String> = (0..6).map(|_| generator.regular(1).to_string()).collect();
        rules.extend([generator.mixed(1).to_string(), generator.keyed().to_string()]);
        let together = Spec::compile(&rules.join("\n")).unwrap();
        let apart: Vec<Spec> = rules.iter().map(|rule| Spec::compile(rule).unwrap()).collect();
        for _ in 0..RUNS_PER_RULE {
            let run = parse_run(Event::run_json(&generator.run(10)));
            for (result, alone) in together.check(&run).results().iter().zip(&apart) {
                assert_eq!(format!("{result:?}"), format!("{:?}", alone.check(&run).results()[0]));
            }
        }
    }
}
