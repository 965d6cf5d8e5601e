//! How one call ended, for a hook that reads only the end of a rollout.

use std::borrow::Cow;

use super::events::take_outcome;
use super::output::{self, Outcome};
use crate::json::Node;
use crate::run::{Event, Status};
use crate::trace::logs::{result_text, set_ended, set_exit_code};
use crate::trace::spelling::word;

pub enum Record<'t, 'a> {
    Call,
    /// What the model was given.
    Output(Node<'t, 'a>),
    Event(Node<'t, 'a>),
}

/// The call that a line is about, by id.
pub fn record<'t, 'a>(line: Node<'t, 'a>) -> Option<(Cow<'a, str>, Record<'t, 'a>)> {
    let payload = line.get("payload")?;
    let record = match (word(line.get("type")?), word(payload.get("type")?)) {
        (b"event_msg", b"item_completed") => {
            let item = payload.get("item")?;
            return Some((item.str("id")?, Record::Event(item)));
        }
        (b"event_msg", _) => Record::Event(payload),
        (b"response_item", _) => payload.get("output").map_or(Record::Call, Record::Output),
        _ => return None,
    };
    Some((payload.str("call_id")?, record))
}

pub fn update(step: &mut Event<'static>, record: Record) {
    match record {
        // The id is used again, so what came before is about another call.
        Record::Call => *step = Event::step(""),
        Record::Output(output) if step.status == Status::Unset => {
            step.content = Some(result_text(output).compact());
            read_header(step);
        }
        Record::Output(_) => {}
        Record::Event(event) => {
            let mut ended = step.clone();
            take_outcome(&mut ended, event);
            let result = event.first_of(&["aggregated_output", "stdout", "result"]);
            ended.content = result.map(result_text).or(ended.content);
            *step = ended.into_owned();
        }
    }
}

/// Takes the status from the lines that Codex has put at the start of the step's result.
pub fn read_header(step: &mut Event) {
    match output::outcome(step) {
        Some(Outcome::Exited(code)) => set_exit_code(step, code),
        Some(Outcome::Ended(status)) => set_ended(step, status),
        _ => {}
    }
}
