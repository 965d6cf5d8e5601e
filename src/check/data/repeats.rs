//! Counts how often each call is made, in the whole run or in a sliding window.

use std::collections::VecDeque;

use super::calls::Calls;
use crate::compile::Field;
use crate::field::View;

#[derive(Clone, Debug, Default)]
pub struct Repeats {
    calls: Calls,
    /// By call number.
    counts: Vec<u64>,
    window: VecDeque<usize>,
}

impl Repeats {
    pub fn reset(&mut self) {
        self.calls.reset();
        self.counts.clear();
        self.window.clear();
    }

    /// How often this call has now been made.
    pub fn observe(&mut self, view: &View, by: &[Field], within: Option<u64>) -> u64 {
        let call = self.calls.number(view, by);
        self.counts.resize(self.counts.len().max(call + 1), 0);
        self.counts[call] += 1;
        if let Some(within) = within {
            self.window.push_back(call);
            if self.window.len() as u64 > within
                && let Some(expired) = self.window.pop_front()
            {
                self.counts[expired] -= 1;
            }
        }
        self.counts[call]
    }
}
