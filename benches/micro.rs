//! Microbenchmarks: `cargo bench --bench micro`.

#![allow(clippy::unwrap_used)]

use divan::Bencher;
use divan::counter::{BytesCount, ItemsCount};
use serde_json::json;
use trajc::{Event, Run, Spec, Status};

fn main() {
    divan::main();
}

#[divan::bench(args = [
    "lookup < refund; never delete_customer; steps <= 5; no loop[3]",
    "a -> b within 200",
    "after a: count(b) <= 100",
    "steps <= 1000000",
])]
fn compile(text: &str) -> Spec {
    Spec::compile(text).unwrap()
}

#[divan::bench]
fn compile_only_500_tools(bencher: Bencher) {
    let tools: Vec<String> = (0..500).map(|n| format!("tool_{n}")).collect();
    let text = format!("only {}", tools.join(", "));
    bencher.bench(|| Spec::compile(&text).unwrap());
}

#[divan::bench(sample_count = 10)]
fn refuse_too_many_states() -> trajc::CompileError {
    Spec::compile("path [..., a, any{40}]").unwrap_err()
}

fn fixtures() -> Vec<String> {
    let files = std::fs::read_dir(FIXTURES)
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    files.collect()
}

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

/// Each reader, on its test fixture. The runs are copied out, which `trajc check` does not do.
#[divan::bench(args = fixtures())]
fn read(bencher: Bencher, fixture: &str) {
    let bytes = std::fs::read(format!("{FIXTURES}/{fixture}")).unwrap();
    bencher
        .counter(BytesCount::of_slice(&bytes))
        .bench(|| trajc::read_runs(&bytes[..]).map(Result::unwrap).count());
}

/// A look-up and a refund for each key, and a message now and then.
fn long_run(steps: usize) -> Run<'static> {
    let pair = |n: usize| {
        let id = json!({"id": format!("A-{n}"), "amount": 0.5});
        let message = n.is_multiple_of(10).then(|| Event::user("yes"));
        let lookup = Event::step("lookup").with_args(id.clone()).with_result(id.clone());
        message.into_iter().chain([lookup, Event::step("refund").with_args(id)])
    };
    (0..steps / 2).flat_map(pair).collect()
}

/// Every rule holds, so each is followed to the end. Equal rates at both sizes mean linear time.
#[divan::bench(consts = [20_000, 200_000], sample_count = 10, args = [
    "lookup < refund",
    "never refund(amount > 100)",
    "no loop[3]",
    "no repeat[3]",
    "lookup < refund per id",
    "user < refund since assistant per id",
    "refund.id from lookup",
    "sum(refund.amount) <= 1000000",
    "never refund(not amount * 2 <= last(lookup by id).@result.amount + 1)",
])]
fn step<const STEPS: usize>(bencher: Bencher, rule: &str) {
    let (spec, run) = (Spec::compile(rule).unwrap(), long_run(STEPS));
    bencher.counter(ItemsCount::new(STEPS)).bench(|| assert!(spec.check(&run).passed()));
}

/// One step a second, and every rule holds. Equal rates at both sizes mean linear time.
#[divan::bench(consts = [20_000, 200_000], sample_count = 10, args = [
    "lookup < refund within 5s per id",
    "lookup -> refund | user within 5s per id",
    "sum(refund.amount) <= 1000 within 1h",
])]
fn window<const STEPS: usize>(bencher: Bencher, rule: &str) {
    let time = |second| std::time::UNIX_EPOCH + std::time::Duration::from_secs(second);
    let timed = |(event, second): (&Event<'static>, u64)| event.clone().with_time(time(second));
    let run: Run = long_run(STEPS).events().iter().zip(0..).map(timed).collect();
    let spec = Spec::compile(rule).unwrap();
    bencher.counter(ItemsCount::new(STEPS)).bench(|| assert!(spec.check(&run).passed()));
}

/// 1,000 steps in one batch, against the order of 1,000 expected calls. Under `loosely`, each step
/// fits every call whose keys it has, so that earlier steps have to move.
#[divan::bench(sample_count = 10, args = ["", "in order", "loosely", "in order loosely"])]
fn pair(bencher: Bencher, clauses: &str) {
    let args = |n: usize| -> serde_json::Value {
        (0..10).filter(|bit| n >> bit & 1 == 1).map(|bit| (format!("k{bit}"), json!(1))).collect()
    };
    let list = Vec::from_iter((0..1000).map(|n| json!({"name": "a", "args": args(n)})));
    let mut run = Run::new().with_meta("expected", list);
    run.push_batch((0..1000).rev().map(|n| Event::step("a").with_args(args(n))));
    let spec = Spec::compile(&format!("a matches meta.expected {clauses}")).unwrap();
    bencher.bench(|| assert!(spec.check(&run).passed()));
}

/// Each call is asked about and then recorded. Equal rates at both sizes mean constant time.
#[divan::bench(consts = [1_000, 10_000], sample_count = 10, args = [
    "ok lookup < refund per id",
    "refund.id from ok lookup",
    "never refund(not id == last(ok lookup by id).@result)",
    "no repeat[3] by @name, @result",
    "no loop[3] by @name, @result",
])]
fn guard<const STEPS: usize>(bencher: Bencher, rule: &str) {
    let (spec, run) = (Spec::compile(rule).unwrap(), long_run(STEPS));
    bencher.counter(ItemsCount::new(STEPS)).bench(|| {
        let mut guard = spec.guard();
        for (number, step) in run.steps().enumerate() {
            let call = guard.ask(step.clone()).call().unwrap();
            let result = format!("A-{}", number / 2);
            guard.record(call, |step| step.with_status(Status::Ok).with_result(result));
        }
    });
}
