//! The time to beat: reads a file of JSON Lines on one thread, and only validates each line.

use std::io::{BufRead, BufReader};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: baseline FILE")?;
    let mut reader = BufReader::with_capacity(256 << 10, std::fs::File::open(path)?);
    let (mut line, mut lines) = (Vec::new(), 0_u64);
    while reader.read_until(b'\n', &mut line)? > 0 {
        serde_json::from_slice::<serde::de::IgnoredAny>(&line)?;
        lines += 1;
        line.clear();
    }
    println!("{lines}");
    Ok(())
}
