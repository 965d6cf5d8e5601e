//! The proxy's guard, with the journal of what it decides and the warnings for the person.

use std::collections::BTreeMap;
use std::path::Path;

use crate::error::Error;
use crate::guard::{CallId, Guard, Objection};
use crate::host::hook::Journal;
use crate::host::messages::denial;
use crate::run::Event;
use crate::trace::CANNOT_RUN;
use crate::trace::journal::Entry;
use crate::warning::{Warning, WarningKind};

#[derive(Debug)]
pub struct Judge {
    guard: Guard,
    journal: Option<Journal>,
    /// Why the journal could not be written. It may end in half a line, so nothing more is added.
    failure: Option<String>,
    pub warnings: Vec<Warning>,
}

impl Judge {
    pub fn new(guard: Guard, warnings: Vec<Warning>) -> Self {
        Self { guard, journal: None, failure: None, warnings }
    }

    /// Goes on from a session's journal, and keeps it from now on.
    pub fn resume(&mut self, folder: &Path, session: &str) -> Result<(), Error> {
        let mut journal = Journal::open_for_long(folder, session)?;
        let mut calls = BTreeMap::new();
        while let Some(entry) = journal.next_entry()? {
            match entry {
                Entry::Call { id, step } => drop(calls.insert(id, self.guard.add_past(step))),
                Entry::Outcome { id, step } => {
                    if let Some(call) = calls.remove(&id) {
                        self.guard.complete(call, step);
                        self.guard.review();
                    }
                }
                Entry::Reported { rule } => self.guard.mark_reported(&rule),
                Entry::Message(_) | Entry::Reminded { .. } | Entry::Denied(_) => {}
            }
        }
        // The calls that were in flight went with the last proxy's server.
        for (id, call) in calls {
            let lost = Event::step("").without_outcome();
            journal.note_outcome(&id, &lost);
            self.guard.complete(call, lost);
        }
        self.journal = Some(journal);
        let broken = self.guard.take_unreported();
        self.report("trajc found a rule broken", &broken);
        self.journal.as_mut().map_or(Ok(()), Journal::save)
    }

    /// The error is what the agent reads in place of the call's result.
    pub fn ask(&mut self, mut step: Event) -> Result<CallId, String> {
        self.check_journal()?;
        if let Some(journal) = &mut self.journal {
            journal.read_clock();
            step.details_mut().time = Some(journal.now);
        }
        let decision = self.guard.ask(step.clone());
        if let Some(journal) = &mut self.journal {
            let (event, id) = (if decision.allowed() { "call" } else { "denied" }, decision.call());
            journal.note_call(event, id.map(journal_id).as_deref(), &step, decision.denials());
        }
        self.log("trajc denied a call", decision.denials());
        self.report("trajc let a call through", decision.warnings());
        self.save();
        let call = decision.call().ok_or_else(|| denial(decision.denials()))?;
        self.check_journal().map(|()| call)
    }

    pub fn record(&mut self, call: CallId, outcome: Event<'static>) {
        if let Some(journal) = &mut self.journal {
            journal.read_clock();
            journal.note_outcome(&journal_id(call), &outcome);
        }
        let broken = self.guard.record(call, |_| outcome);
        self.report("trajc found a rule broken", &broken);
        let unjudged = self.guard.take_unjudged();
        self.log("trajc could not apply a rule", &unjudged);
        self.save();
    }

    pub fn warn_of_debts(&mut self) {
        let owed = self.guard.owed();
        self.log("trajc found an obligation still open", &owed);
    }

    /// A call that the journal lacks would be forgotten by the next proxy, so it does not run.
    fn check_journal(&self) -> Result<(), String> {
        self.failure.as_ref().map_or(Ok(()), |it| Err(format!("{CANNOT_RUN} Tell the user:\n{it}")))
    }

    fn save(&mut self) {
        if let Some(Err(error)) = self.journal.as_mut().map(Journal::save) {
            let message = format!("trajc denies every call until it is restarted: {error}");
            self.warnings.push(Warning::new(WarningKind::Objection, message));
            (self.journal, self.failure) = (None, Some(error.to_string()));
        }
    }

    /// For what the person is told once in a session.
    fn report(&mut self, what: &str, objections: &[Objection]) {
        self.log(what, objections);
        if let Some(journal) = &mut self.journal {
            objections.iter().for_each(|objection| journal.note_told("reported", objection));
        }
    }

    fn log(&mut self, what: &str, objections: &[Objection]) {
        self.warnings.extend(objections.iter().map(|it| {
            let message = format!("{what}: {}: {}", it.rule(), it.reason());
            Warning::new(WarningKind::Objection, message).of(it.rule())
        }));
    }
}

/// A client numbers its requests afresh after a restart, while the guard's numbers go on.
fn journal_id(call: CallId) -> String {
    format!("call-{}", call.0 + 1)
}
