//! What the page knows of every run, whether or not it has the run whole.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::Judged;
use crate::check::{Checker, Witness};
use crate::run::{EventKind, Run, Status};
use crate::summary::example::case_key;
use crate::summary::{Example, Mark, Row};
use crate::text::shorten;

const DETAIL_CHARACTERS: usize = 200;
const TASK_CHARACTERS: usize = 120;

/// `data.js` has the same type, as `Run`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// The case id, or else the run's place.
    pub case: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trial: Option<u64>,
    /// In a diff, `baseline` or `candidate`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side: Option<String>,
    place: String,
    /// The start of what the agent was asked, since many a case id says nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    task: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    steps: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grade: Option<bool>,
    #[serde(skip_serializing_if = "Not::not")]
    crashed: bool,
    /// The rules that it gave nothing to check.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    untriggered: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<Failure>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    rule: usize,
    reason: String,
    place: String,
    #[serde(default, skip_serializing_if = "Not::not")]
    known: bool,
    /// `None` at the end of the run.
    witness: Option<Brief>,
}

/// One event in a line.
#[derive(Debug, Serialize, Deserialize)]
struct Brief {
    step: Option<usize>,
    name: String,
    detail: String,
}

impl Brief {
    fn new(row: &Row) -> Self {
        let detail = shorten(&row.detail, DETAIL_CHARACTERS).into_owned();
        Self { step: row.step, name: row.name.clone(), detail }
    }
}

impl Entry {
    /// As much as one failure tells of its run.
    pub fn of_example(rule: usize, example: &Example) -> Self {
        let witness = example.rows.iter().find(|row| row.mark == Mark::Witness).map(Brief::new);
        let (reason, place) = (example.reason.clone(), example.place.clone());
        Self {
            case: example.key.clone(),
            trial: example.trial,
            place: place.clone(),
            crashed: example.crashed,
            failures: vec![Failure { rule, reason, place, known: false, witness }],
            ..Self::default()
        }
    }
}

impl Judged<'_> {
    pub fn entry(&self) -> Entry {
        let run = &self.found.run;
        let outcomes = self.checker.map_or(&[][..], Checker::outcomes).iter().enumerate();
        Entry {
            case: case_key(self.found, self.file),
            trial: run.trial,
            side: None,
            place: self.place(None),
            task: if self.redact { None } else { task(run) },
            steps: Some(run.steps().count()),
            grade: run.grade,
            crashed: run.crash().is_some(),
            untriggered: outcomes.filter(|(_, it)| !it.triggered).map(|(rule, _)| rule).collect(),
            failures: self.witnesses.iter().map(|(rule, it)| self.failure(*rule, it)).collect(),
        }
    }

    fn failure(&self, rule: usize, witness: &Witness) -> Failure {
        let brief = |index: usize| {
            let mut row = Row::new(&self.found.run.events[index], witness.step, Status::Unset);
            if let Some((_, excerpt)) = witness.excerpts.iter().find(|(event, _)| *event == index) {
                row.detail.clone_from(excerpt);
            }
            if self.redact {
                row.detail.clear();
            }
            Brief::new(&row)
        };
        Failure {
            rule,
            reason: witness.told(self.redact),
            place: self.place(witness.event),
            known: self.is_known(rule),
            witness: witness.event.map(brief),
        }
    }

    /// Of an event, or else of the run.
    fn place(&self, event: Option<usize>) -> String {
        let run = &self.found.run;
        let offset = event.map_or(run.offset, |event| run.events[event].offset);
        self.found.locator.place(offset as usize, self.file)
    }
}

fn task(run: &Run) -> Option<String> {
    let first_message = || run.events.iter().find(|event| event.kind == EventKind::User)?.text();
    Some(shorten(run.input().or_else(first_message)?.trim(), TASK_CHARACTERS).into_owned())
}
