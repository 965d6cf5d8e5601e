//! Validates a JSON value and records where each value inside it lies.

use fearless_simd::Level;

use super::diagnose::{SyntaxError, diagnose};
use super::node::Node;
use super::scan::scan;
use super::slot::Slot;

/// The values of one document in the order they start. Reading another reuses the memory.
#[derive(Debug, Default)]
pub struct Tape {
    slots: Vec<Slot>,
}

impl Tape {
    pub(super) fn string(length: usize) -> Self {
        Self { slots: vec![Slot { end: length as u32, size: 1, first: b'"', ..Slot::default() }] }
    }

    /// Reads the value that starts at byte `from` of `text`, and returns where it ends.
    pub fn read(&mut self, text: &str, from: usize) -> Result<usize, Box<SyntaxError>> {
        self.read_valid(text, from).map(Ok).unwrap_or_else(|| {
            self.slots.clear();
            diagnose(text.as_bytes(), from, &mut self.slots)
        })
    }

    /// The same, for a caller that has no use for the cause of a failure.
    pub fn read_valid(&mut self, text: &str, from: usize) -> Option<usize> {
        self.slots.clear();
        scan(Level::new(), text.as_bytes(), from, &mut self.slots)
    }

    /// The value last read from `text`.
    pub fn root<'t, 'a>(&'t self, text: &'a str) -> Node<'t, 'a> {
        Node::new(text, &self.slots)
    }
}
