//! Checks a log, and then an agent's calls as they happen: `cargo run --example embed`.

use trajc::{Event, Spec, Status};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let spec = Spec::compile(include_str!("refund/refund.traj"))?;

    for run in trajc::read_runs(include_str!("refund/runs.jsonl").as_bytes()) {
        let run = run?;
        for failure in spec.check(&run).failures() {
            println!("{}  {failure}", run.case().unwrap_or("?"));
        }
    }

    let mut monitor = spec.monitor();
    for (tool, status) in [("lookup", Status::Error), ("refund", Status::Ok)] {
        for failure in monitor.push(Event::step(tool).with_status(status)) {
            println!("live       {failure}");
        }
    }
    Ok(())
}
