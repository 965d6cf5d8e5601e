//! What a reader left behind.

use std::fmt;

use crate::text::printable;

/// Something in a trace that looks like a call or a result, and is no part of any step.
///
/// ```
/// let trace = r#"{"trajectory": [{"tool": "delegate", "children": [{"tool": "delete"}]}]}"#;
/// let run = trajc::read_runs(trace.as_bytes()).next().unwrap()?;
/// assert_eq!(run.unread()[0].to_string(), "line 1: a call of `delete` in `trajectory.children` was not read");
/// # Ok::<(), trajc::ReadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Unread {
    /// Where it stands in the text that it was read from.
    pub(crate) offset: u32,
    pub(crate) line: usize,
    pub(crate) what: String,
}

impl Unread {
    pub(crate) fn new(offset: usize, what: String) -> Self {
        Self { offset: offset as u32, line: 0, what }
    }

    /// Its line in the trace, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// What was seen. It has names and keys, and none of the trace's values.
    pub fn what(&self) -> &str {
        &self.what
    }
}

impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {} was not read", self.line, printable(&self.what))
    }
}
