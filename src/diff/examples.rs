//! The candidate's failures in words. Few will be shown, and which is not known until both sides
//! are read, so they wait in a temporary file.

use std::io;
use std::ops::Range;

use crate::error::Error;
use crate::summary::Example;
use crate::trace::Scratch;

#[derive(Debug, Default)]
pub struct Examples(Scratch);

/// A rule that a run breaks, and where its example is kept.
#[derive(Clone, Copy, Debug)]
pub struct BrokenRule {
    rule: u32,
    /// Zero if it has no example.
    length: u32,
    start: u64,
}

impl BrokenRule {
    pub fn without_example(rule: usize) -> Self {
        Self { rule: rule as u32, length: 0, start: 0 }
    }

    pub fn is(self, rule: usize) -> bool {
        self.rule as usize == rule
    }

    pub fn example(self) -> Option<Range<u64>> {
        (self.length > 0).then(|| self.start..self.start + u64::from(self.length))
    }
}

impl Examples {
    /// Any thread can do this part of the work.
    pub fn encode(example: &Example) -> Vec<u8> {
        serde_json::to_vec(example).unwrap_or_default()
    }

    pub fn add(&mut self, rule: usize, encoded: &[u8]) -> Result<BrokenRule, Error> {
        let (start, length) = (self.0.len(), encoded.len() as u32);
        self.0.append(encoded).map_err(failed)?;
        Ok(BrokenRule { start, length, ..BrokenRule::without_example(rule) })
    }

    pub fn get(&mut self, place: Range<u64>) -> Result<Example, Error> {
        let mut encoded = Vec::new();
        self.0.read(place, &mut encoded).map_err(failed)?;
        serde_json::from_slice(&encoded).map_err(|error| failed(error.into()))
    }
}

fn failed(source: io::Error) -> Error {
    Error::Io { action: "keep the candidate's failures", path: None, source }
}
