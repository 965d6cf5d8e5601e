//! Signs that the calls are somewhere that the reader did not look.

use serde::{Deserialize, Serialize};

use crate::run::Run;
use crate::text::plural;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct BlindSpots {
    any_step: bool,
    /// Where the first run is that has results and no calls, and how many such there are.
    callless: Option<(String, u64)>,
}

impl BlindSpots {
    pub fn add(&mut self, run: &Run, steps: usize, file: &str) {
        self.any_step |= steps > 0;
        if run.stray_results && steps == 0 {
            self.callless
                .get_or_insert_with(|| (format!("{file}:{}", run.line.unwrap_or(1)), 0))
                .1 += 1;
        }
    }

    pub fn merge(&mut self, later: Self) {
        self.any_step |= later.any_step;
        if let Some((place, runs)) = later.callless {
            self.callless.get_or_insert((place, 0)).1 += runs;
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let callless = self.callless.iter().map(|(place, runs)| {
            let runs = plural(*runs, "run");
            format!("{place}: tool results but no calls, in {runs}; calls written in a message's text are not steps")
        });
        let stepless = (!self.any_step)
            .then(|| "no run has a step, so no rule about tools can be put to the test".to_owned());
        callless.chain(stepless).collect()
    }
}
