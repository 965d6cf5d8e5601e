//! Brings a guard up to date from a journal, shows it one more event, and writes that down.

mod cache;

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::journal::Journal;
use super::protocol::{Call, Outcomes, Reply};
use crate::guard::{CallId, Guard, Objection};
use crate::host::messages::{denial, with_heading};
use crate::json::Json;
use crate::run::{Event, EventKind, Status};
use crate::trace::UNFINISHED;
use crate::trace::journal::Entry;

type Text = Cow<'static, str>;

pub struct Session<'s> {
    journal: &'s mut Journal,
    /// `None` while the spec is broken. Events are recorded all the same.
    guard: Option<Guard>,
    /// Nothing is denied, so every call joins the run.
    shadow: bool,
    /// The calls that the guard has not forgotten.
    calls: HashMap<Text, CallId>,
    call_count: usize,
    in_flight: Vec<(Text, Event<'static>)>,
    /// The calls that have returned and not ended, with where their results are in the journal.
    in_background: HashMap<Text, u64>,
    reminders: HashSet<(Text, Text)>,
    /// The user has spoken since the last call.
    is_new_turn: bool,
    /// The working folder of the first call.
    folder: Option<Json<'static>>,
    /// The guard could not take an outcome, since it has forgotten the events after its call.
    is_behind: bool,
}

impl<'s> Session<'s> {
    pub fn new(journal: &'s mut Journal, guard: Option<Guard>, shadow: bool) -> Self {
        let (calls, in_flight, in_background, reminders) = Default::default();
        Self {
            journal,
            guard,
            shadow,
            calls,
            in_flight,
            in_background,
            reminders,
            is_new_turn: false,
            folder: None,
            call_count: 0,
            is_behind: false,
        }
    }

    fn apply(&mut self, entry: Entry<'static>) {
        match &entry {
            Entry::Message(message) => self.is_new_turn |= message.kind == EventKind::User,
            // A debt that was ignored is worth another reminder once the agent is at work again.
            Entry::Call { .. } if std::mem::take(&mut self.is_new_turn) => self.reminders.clear(),
            _ => {}
        }
        match (entry, &mut self.guard) {
            (Entry::Call { id, mut step }, guard) => {
                step.note_folder(&mut self.folder);
                self.call_count += 1;
                self.in_flight.push((id.clone(), step.clone()));
                self.calls
                    .insert(id, guard.as_mut().map_or(CallId(0), |guard| guard.add_past(step)));
            }
            (Entry::Outcome { id, mut step }, guard) => {
                // A hook is told the status of every call that has ended.
                step.unfinished |= step.status == Status::Unset;
                match step.status {
                    Status::Unset => self.in_background.insert(id.clone(), self.journal.last_line),
                    _ => self.in_background.remove(&id),
                };
                if let Some(ended) = self.in_flight.iter().rposition(|(other, _)| *other == id) {
                    self.in_flight.remove(ended);
                }
                if let Some(guard) = guard {
                    let call = self.calls.get(&id);
                    self.is_behind |= !call.is_some_and(|&call| guard.complete(call, step));
                }
            }
            (Entry::Message(message), Some(guard)) => drop(guard.add_past(message)),
            (Entry::Reported { rule }, Some(guard)) => guard.mark_reported(&rule),
            (Entry::Reminded { rule, reason }, _) => drop(self.reminders.insert((rule, reason))),
            _ => {}
        }
    }

    pub fn propose(&mut self, call: &Call, can_ask: bool) -> Reply {
        let mut notices = self.take_unreported();
        let mut step = self.timed(call.step.clone());
        step.note_folder(&mut self.folder);
        let Some(decision) = self.guard.as_mut().map(|guard| guard.ask(step.clone())) else {
            self.note_call("call", call, &[]);
            return Reply::Silence;
        };
        let asks = can_ask && !self.shadow && decision.is_question();
        let questions = if asks { decision.denials().to_vec() } else { Vec::new() };
        // No host tells the answer. The call joins the run, and a refusal comes as its outcome.
        let decision = match &mut self.guard {
            Some(guard) if asks => {
                guard.approve(step, &Vec::from_iter(questions.iter().map(Objection::rule)))
            }
            _ => decision,
        };
        if !decision.allowed() && !self.shadow {
            self.note_call("denied", call, decision.denials());
            notices.splice(..0, decision.denials().iter().cloned());
            return Reply::Deny(denial(&notices));
        }
        self.note_call("call", call, if asks { &questions } else { decision.denials() });
        questions.iter().chain(decision.warnings()).for_each(|it| self.note_told("reported", it));
        notices.extend_from_slice(decision.warnings());
        if asks {
            let objections = [questions, notices].concat();
            return Reply::Ask(with_heading("trajc asks before this call runs.", &objections));
        }
        notice(&notices)
    }

    /// A call that the hook was never asked about has run all the same, and is added.
    pub fn finish(&mut self, call: Call, step: Event<'static>) -> Reply {
        let known = match &call.id {
            Some(id) => {
                let known = self.calls.get_key_value(&**id).map(|(id, _)| id);
                known.or(self.in_background.get_key_value(&**id).map(|(id, _)| id))
            }
            None => {
                self.in_flight.iter().find(|(_, other)| is_same(other, &call.step)).map(|it| &it.0)
            }
        };
        let id = known.cloned().unwrap_or_else(|| {
            let id = self.note_call("call", &call, &[]);
            self.apply(Entry::Call { id: id.clone(), step: self.timed(call.step) });
            id
        });
        let call = self.calls.get(&id).copied();
        self.add_outcome(id, step);
        let mut notices = self.take_unreported();
        if let (Some(guard), Some(call)) = (&mut self.guard, call) {
            guard.review_outcome(call);
            notices.extend(guard.take_unjudged());
        }
        notice(&notices)
    }

    pub fn is_in_flight(&self, id: &str) -> bool {
        self.in_flight.iter().any(|(other, _)| other == id)
    }

    pub fn has_calls_in_flight(&self) -> bool {
        !self.in_flight.is_empty()
    }

    /// Whether the call is in flight, or has returned with no status.
    pub fn is_open(&self, id: &str) -> bool {
        self.is_in_flight(id) || self.in_background.contains_key(id)
    }

    pub fn has_open_calls(&self) -> bool {
        self.has_calls_in_flight() || !self.in_background.is_empty()
    }

    /// Gives open calls their outcomes. They keep any result that they had.
    pub fn finish_late(&mut self, outcomes: Outcomes) {
        for (id, mut step) in outcomes {
            if self.is_open(&id) {
                let line = self.in_background.remove(&*id);
                step.content = line.and_then(|it| self.journal.result_at(it)).or(step.content);
                self.add_outcome(id.into(), step);
            }
        }
    }

    /// Between turns only a sub-agent can have a call in flight. The others end with no status.
    pub fn end_turn(&mut self) {
        let lost = self.in_flight.iter().filter(|(_, call)| call.details().depth == 0);
        self.finish_late(lost.map(|(id, _)| (id.to_string(), Event::step(""))).collect());
    }

    fn add_outcome(&mut self, id: Text, step: Event<'static>) {
        self.journal.note_outcome(&id, &step);
        self.apply(Entry::Outcome { id, step });
    }

    pub fn hear(&mut self, message: Option<Event<'static>>) -> Reply {
        self.add_message(message);
        notice(&self.take_unreported())
    }

    /// Sends the agent back once for each debt.
    pub fn stop(&mut self, last_words: Option<Event<'static>>, was_sent_back: bool) -> Reply {
        self.add_message(last_words);
        let mut notices = self.take_unreported();
        let guard = self.guard.as_mut().filter(|_| !was_sent_back);
        let mut debts = guard.map(Guard::owed).unwrap_or_default();
        let is_new = |debt: &Objection| {
            self.reminders.insert((debt.rule().to_owned().into(), debt.reason().to_owned().into()))
        };
        debts.retain(is_new);
        debts.iter().for_each(|debt| self.note_told("reminded", debt));
        let must_go_on = debts.iter().any(|debt| !debt.is_warning());
        notices.splice(..0, debts);
        if must_go_on { Reply::GoOn(with_heading(UNFINISHED, &notices)) } else { notice(&notices) }
    }

    fn add_message(&mut self, message: Option<Event<'static>>) {
        let Some(message) = message else { return };
        let role = if message.kind == EventKind::User { "user" } else { "assistant" };
        self.journal.note(role, [("text", message.content.clone())]);
        self.apply(Entry::Message(self.timed(message)));
    }

    /// The event with the time that the journal records for it.
    fn timed(&self, mut event: Event<'static>) -> Event<'static> {
        event.details_mut().time = Some(self.journal.now);
        event
    }

    fn take_unreported(&mut self) -> Vec<Objection> {
        let unreported = self.guard.as_mut().map(Guard::take_unreported).unwrap_or_default();
        unreported.iter().for_each(|broken| self.note_told("reported", broken));
        unreported
    }

    fn note_told(&mut self, event: &str, objection: &Objection) {
        // `--shadow` tells the agent nothing.
        if !self.shadow {
            self.journal.note_told(event, objection);
        }
    }

    /// Returns the id that the call is recorded under.
    fn note_call(&mut self, event: &str, call: &Call, objections: &[Objection]) -> Text {
        let id = call.id.clone().unwrap_or_else(|| format!("call-{}", self.call_count + 1));
        self.journal.note_call(event, Some(&id), &call.step, objections);
        id.into()
    }
}

fn is_same(one: &Event, other: &Event) -> bool {
    one.name == other.name && one.args() == other.args()
}

fn notice(objections: &[Objection]) -> Reply {
    if objections.is_empty() {
        return Reply::Silence;
    }
    let heading = match objections.iter().all(Objection::is_unjudged) {
        true => "trajc: a rule could not judge this call, and did not stop it.",
        false => "trajc: this session does not keep to a rule.",
    };
    Reply::Notice(with_heading(heading, objections))
}
