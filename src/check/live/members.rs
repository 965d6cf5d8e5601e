//! The events of each group of a rule, so that wording a denial under `per` reads only one group.

use foldhash::HashMap;

use super::log::Log;
use crate::check::keys::{Key, keys_of};
use crate::compile::Per;
use crate::monitor::Observation;

/// It is filled only when asked, so a rule that never objects pays nothing for it.
#[derive(Debug, Default)]
pub struct Members {
    read: usize,
    steps: HashMap<Key, Vec<usize>>,
    /// Messages and spans.
    common: Vec<usize>,
}

impl Members {
    /// Has the event at `index` and all after it read again. What they added stays.
    pub fn rewind(&mut self, index: usize) {
        self.read = self.read.min(index);
    }

    /// The group's events in order, and perhaps some that were in it before they changed.
    pub fn of(&mut self, key: &Key, per: &Per, log: &Log) -> Vec<usize> {
        for (index, event) in log.run.events.iter().enumerate().skip(self.read) {
            if event.is_step() {
                let class = log.checker.class(index);
                let view = class.view(event);
                let keys = keys_of(per, &Observation::new(index, &view, &class.matched));
                for key in keys.unwrap_or_default() {
                    self.steps.entry(key).or_default().push(index);
                }
            } else {
                self.common.push(index);
            }
        }
        self.read = log.len();
        let events = self.steps.get(key).into_iter().flatten().chain(&self.common);
        let mut events = Vec::from_iter(events.copied().filter(|&event| event < log.len()));
        events.sort();
        events.dedup();
        events
    }
}
