//! Signs that the calls are somewhere that the reader did not look.

use serde::{Deserialize, Serialize};

use crate::trace::UnreadList;
use crate::warning::{Warning, WarningKind};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct BlindSpots {
    any_step: bool,
    /// The calls and files that were not read.
    pub unread: UnreadList,
}

impl BlindSpots {
    pub fn add(&mut self, steps: usize) {
        self.any_step |= steps > 0;
    }

    pub fn merge(&mut self, later: Self) {
        self.any_step |= later.any_step;
        self.unread.merge(later.unread);
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let message = "no run has a step, so no rule about tools can be put to the test";
        let stepless = (!self.any_step).then(|| Warning::new(WarningKind::NothingChecked, message));
        Warning::of_unread(&self.unread).chain(stepless).collect()
    }
}
