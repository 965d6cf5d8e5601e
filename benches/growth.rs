//! `growth RULES CALLS` prints the seconds that a guard takes over a run. benches/guards.py has
//! the same run for the other hosts.

use std::error::Error;
use std::time::Instant;

use serde_json::json;
use trajc::{Event, Spec, Status};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, rules, calls] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: growth RULES CALLS".into());
    };
    let (mut guard, start) = (Spec::compile(rules)?.guard(), Instant::now());
    for number in 0..calls.parse::<u64>()? {
        let order = number / 3;
        let (tool, id) = match number % 3 {
            0 => ("lookup", format!("A-{order}")),
            1 => ("refund", format!("A-{order}")),
            _ => ("refund", format!("B-{order}")),
        };
        let step = Event::step(tool).with_args(json!({"id": id, "usd": 1 + number % 3}));
        if let Some(call) = guard.ask(step).call() {
            let result =
                json!({"id": id, "total": 2, "call": number, "text": "some text ".repeat(20)});
            guard.record(call, |step| step.with_status(Status::Ok).with_result(result));
        }
    }
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}
