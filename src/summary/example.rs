//! One failure with the events around it, copied out of the run so that a report can show it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::check::{Checker, Witness};
use crate::run::{Event, EventKind, Run, Status};
use crate::show_command::ShowCommand;
use crate::text::shorten;
use crate::trace::LocatedRun;

/// Steps shown on each side of the witness.
const CONTEXT: usize = 2;
const MOST_RELATED_SHOWN: usize = 9;
const DETAIL_CHARACTERS: usize = 300;

#[derive(Debug, Serialize, Deserialize)]
pub struct Example {
    /// The case id if `has_case`, and otherwise where the run starts.
    pub key: String,
    pub has_case: bool,
    pub crashed: bool,
    pub trial: Option<u64>,
    /// `file:line:column` of the witness, or of the run if it failed at its end.
    pub place: String,
    pub reason: String,
    pub rows: Vec<Row>,
    /// The witness is the end of the run.
    pub at_end: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Row {
    /// The steps between the row above and this one.
    pub steps_skipped: usize,
    pub step: Option<usize>,
    pub name: String,
    /// The arguments, or a message's text.
    pub detail: String,
    /// What a failed step said.
    pub error: Option<String>,
    pub mark: Mark,
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    Context,
    Related(String),
    Witness,
    /// One of all the events, with what there is to say about it.
    Listed(String),
}

/// A run's case id, or else its file and line.
pub fn run_name(run: &Run, file: &str) -> String {
    run.case().map_or_else(|| format!("{file}:{}", run.line.unwrap_or(1)), str::to_owned)
}

/// What tells a run's case from others: its id, or else the run's exact place.
pub fn case_key(found: &LocatedRun, file: &str) -> String {
    found
        .run
        .case()
        .map_or_else(|| found.locator.place(found.run.offset as usize, file), str::to_owned)
}

impl Example {
    /// The witness's step number.
    pub fn step(&self) -> Option<usize> {
        self.rows.iter().find(|row| row.mark == Mark::Witness)?.step
    }

    /// Shows its run. `is_alone` says that no other run has its case.
    pub fn command(&self, show: &ShowCommand, is_alone: bool) -> String {
        match self.has_case && (is_alone || self.trial.is_some()) {
            true => show.of_run(&self.key, self.trial),
            false => show.of_run(&self.place, None),
        }
    }

    pub fn new(
        witness: &Witness,
        checker: &Checker,
        found: &LocatedRun,
        file: &str,
        redact: bool,
    ) -> Self {
        let run = &found.run;
        let (mut rows, mut steps_shown) = (Vec::new(), 0);
        for (index, mark) in marks(witness, run) {
            let (step, steps_before) = (
                run.step_number(index),
                run.events[..index].iter().filter(|event| event.is_step()).count(),
            );
            let mut row = Row::new(&run.events[index], step, checker.status(index));
            if let Some((_, excerpt)) = witness.excerpts.iter().find(|(event, _)| *event == index) {
                row.detail.clone_from(excerpt);
            }
            if redact {
                row.detail.clear();
                row.error.iter_mut().for_each(String::clear);
            }
            rows.push(Row { steps_skipped: steps_before - steps_shown, mark, ..row });
            steps_shown = step.unwrap_or(steps_before);
        }
        let offset = witness.event.map_or(run.offset, |event| run.events[event].offset);
        Self {
            key: case_key(found, file),
            has_case: run.case.is_some(),
            crashed: run.crash().is_some(),
            trial: run.trial,
            place: found.locator.place(offset as usize, file),
            reason: witness.told(redact),
            rows,
            at_end: witness.event.is_none(),
        }
    }
}

/// The events to show, by index.
fn marks(witness: &Witness, run: &Run) -> BTreeMap<usize, Mark> {
    let at = witness.event.unwrap_or(run.events.len());
    let is_step = |&index: &usize| run.events[index].is_step();
    let before = (0..at).rev().filter(is_step).take(CONTEXT);
    let after = (at + 1..run.events.len()).filter(is_step).take(CONTEXT - 1);
    let related = witness.related.iter().rev().take(MOST_RELATED_SHOWN).chain(&witness.afterwards);
    let mut marks: BTreeMap<usize, Mark> =
        before.chain(after).map(|index| (index, Mark::Context)).collect();
    marks.extend(related.map(|related| (related.event, Mark::Related(related.note.clone()))));
    marks.extend(witness.event.map(|event| (event, Mark::Witness)));
    marks
}

impl Row {
    /// A row for each event of a run.
    pub fn all(run: &Run) -> Vec<Self> {
        let (mut steps, mut batch) = (0, 0);
        let row = |event: &Event| {
            steps += usize::from(event.is_step());
            let joins =
                event.is_step() && std::mem::replace(&mut batch, event.batch) == event.batch;
            let agent = event
                .details()
                .agent
                .as_ref()
                .map(|agent| agent.text())
                .unwrap_or("a sub-agent".into());
            let notes = [
                joins.then(|| "same batch".to_owned()),
                (event.details().depth > 0).then(|| format!("in {agent}")),
            ];
            let mark = Mark::Listed(notes.into_iter().flatten().collect::<Vec<_>>().join(", "));
            Self { mark, ..Self::new(event, event.is_step().then_some(steps), event.status) }
        };
        run.events.iter().map(row).collect()
    }

    pub(super) fn new(event: &Event, step: Option<usize>, status: Status) -> Self {
        let brief = |text: &str| {
            let text = shorten(text, DETAIL_CHARACTERS);
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let args =
            event.args.as_ref().map(|args| brief(&args.parse_through_string().root().text()));
        let text = || event.text().map(|text| brief(&text)).unwrap_or_default();
        let (name, detail) = match event.kind {
            EventKind::Step => (
                shorten(&event.name, 80).into_owned(),
                args.filter(|args| args != "{}").unwrap_or_default(),
            ),
            EventKind::Span => ("span".to_owned(), brief(&event.name)),
            EventKind::User => ("user".to_owned(), text()),
            EventKind::Assistant => ("assistant".to_owned(), text()),
        };
        let message =
            || event.details().message.as_ref().map_or_else(text, |message| brief(&message.text()));
        let error = (status == Status::Error).then(message);
        Self { steps_skipped: 0, step, name, detail, error, mark: Mark::Context }
    }
}
