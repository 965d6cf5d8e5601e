//! What a list calls a run, and whether that is enough to tell it from the others.

use std::hash::BuildHasher;

use serde::Serialize;

use crate::show_command::ShowCommand;
use crate::summary::run_name;
use crate::trace::LocatedRun;

#[derive(Clone, Debug, Serialize)]
pub struct Label {
    /// Its case id, or else its file and line.
    pub case: String,
    pub trial: Option<u64>,
    /// `file:line:column` of its start.
    pub place: String,
    pub grade: Option<&'static str>,
    /// Another run has the same case and trial, so only the place names this one.
    #[serde(skip)]
    pub is_shared: bool,
}

impl Label {
    pub fn new(found: &LocatedRun, file: &str) -> Self {
        Self {
            case: run_name(&found.run, file),
            trial: found.run.trial,
            place: found.locator.place(found.run.offset as usize, file),
            grade: found.run.grade_word(),
            is_shared: false,
        }
    }

    /// `refund_07, trial 2`
    pub fn name(&self) -> String {
        let trial = self.trial.map(|trial| format!(", trial {trial}"));
        format!("{}{}", self.case, trial.unwrap_or_default())
    }

    pub fn command(&self, show: &ShowCommand) -> String {
        match self.is_shared {
            true => show.of_run(&self.place, None),
            false => show.of_run(&self.case, self.trial),
        }
    }
}

/// How many runs each name would show. It keeps hashes, since a collision only costs a longer name.
#[derive(Default)]
pub struct NameCounts(foldhash::HashMap<u64, u8>);

impl NameCounts {
    fn key(case: &str, trial: Option<u64>) -> u64 {
        foldhash::quality::FixedState::default().hash_one((case, trial))
    }

    pub fn add(&mut self, label: &Label) {
        // A case id alone shows all its trials.
        for trial in [None].into_iter().chain(label.trial.map(Some)) {
            let count = self.0.entry(Self::key(&label.case, trial)).or_default();
            *count = count.saturating_add(1);
        }
    }

    pub fn mark(&self, label: &mut Label) {
        label.is_shared = self.0.get(&Self::key(&label.case, label.trial)) > Some(&1);
    }
}
