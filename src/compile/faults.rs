//! The errors and warnings that the stages have found so far.

use crate::diagnostic::Fault;
use crate::limits;

pub struct Faults {
    pub errors: Vec<Fault>,
    pub warnings: Vec<Fault>,
}

impl Faults {
    /// A statement's result if it has one. Its error is recorded, and later stages skip it.
    pub fn record<T>(&mut self, result: Result<T, Fault>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    /// Whether there are as many errors as will be shown, so that a stage can stop.
    pub fn is_full(&self) -> bool {
        self.errors.len() >= limits::DIAGNOSTICS
    }
}
