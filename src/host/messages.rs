//! What an agent is told.

use crate::guard::Objection;
use crate::trace::DENIAL;

/// What the agent reads in place of a denied call's result.
pub fn denial(objections: &[Objection]) -> String {
    let text = with_heading(DENIAL, objections);
    match objections.iter().all(Objection::is_question) {
        true => format!("{text}\nThe call needs the user's approval, which it did not get."),
        false => text,
    }
}

pub fn with_heading(heading: &str, objections: &[Objection]) -> String {
    objections.iter().fold(heading.to_owned(), |text, objection| format!("{text}\n{objection}"))
}
