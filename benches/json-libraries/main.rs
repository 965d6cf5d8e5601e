//! How fast each JSON library validates the lines of the files given, in memory.

use std::time::Instant;

use serde_core::de::IgnoredAny;

type Validator = fn(&str) -> bool;

const LIBRARIES: [(&str, Validator); 3] = [
    ("serde_json", |line| serde_json::from_str::<IgnoredAny>(line).is_ok()),
    ("jiter", |line| jiter::Jiter::new(line.as_bytes()).next_skip().is_ok()),
    ("sonic-rs", |line| sonic_rs::from_str::<IgnoredAny>(line).is_ok()),
];

fn main() -> std::io::Result<()> {
    for path in std::env::args().skip(1) {
        let text = std::fs::read_to_string(&path)?;
        let lines: Vec<&str> = text.lines().collect();
        for (name, is_valid) in LIBRARIES {
            let time = |_| {
                let start = Instant::now();
                assert!(lines.iter().all(|line| is_valid(line)));
                start.elapsed().as_secs_f64()
            };
            let best = (0..7).map(time).fold(f64::INFINITY, f64::min);
            println!("{path}  {name}  {:.2} GB/s", text.len() as f64 / best / 1e9);
        }
    }
    Ok(())
}
