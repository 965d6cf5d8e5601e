//! Decides one test of an event or of a run.

use std::cmp::Ordering;

use super::unjudged::{Cause, hides_script, misfit, obstacle};
use crate::compile::{Check, Field, Literal, Test};
use crate::field::{Fields, Reached, Value, View};
use crate::json::{Json, Kind, decode_escapes};
use crate::run::Event;
use crate::syntax::ast::Comparison;

/// What a test comes to. The rules go by `holds`, even where there is a cause to doubt it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Answer {
    pub holds: bool,
    pub cause: Option<Cause>,
}

impl Answer {
    pub fn certain(self) -> Option<bool> {
        self.cause.is_none().then_some(self.holds)
    }
}

/// As [`holds`], and says if the test could not be judged. One value that plainly passes settles it.
pub fn judge(test: &Test, subject: &impl Fields) -> Answer {
    let mut answer = Answer::default();
    match test {
        Test::Field(field, check) => {
            subject.walk(field, &mut |reached| {
                let holds = matches!(reached, Reached::Value(value) if passes(check, value));
                let cause = cause(check, field, reached);
                let is_settled = holds && cause.is_none();
                answer.holds |= holds;
                answer.cause = answer.cause.or(cause).filter(|_| !is_settled);
                is_settled
            });
        }
        Test::Shell(pattern) => {
            answer.holds = holds(test, subject);
            let is_unseen = !answer.holds
                && subject
                    .script_origin()
                    .is_some_and(|(tool, args)| hides_script(tool, args, pattern));
            answer.cause = is_unseen.then_some(Cause::UnseenScript);
        }
    }
    answer
}

/// The cause that [`judge`] would give, with no search of a text that is sure to have none.
pub fn doubt(test: &Test, subject: &impl Fields) -> Option<Cause> {
    match test {
        Test::Field(field, Check::Contains(_) | Check::Matches { .. }) if field.is(field.root) => {
            None
        }
        _ => judge(test, subject).cause,
    }
}

/// Why `check` cannot be judged at this place, if it cannot.
pub fn cause(check: &Check, field: &Field, reached: Reached) -> Option<Cause> {
    match reached {
        Reached::Value(value) => misfit(check, field, value).then_some(Cause::WrongType),
        Reached::Obstacle { value, rest } => obstacle(field, value, rest),
    }
}

pub fn holds(test: &Test, subject: &impl Fields) -> bool {
    match test {
        Test::Field(field, check) => subject.any(field, &mut |value| passes(check, value)),
        Test::Shell(pattern) => subject.script().is_some_and(|script| script.runs(pattern)),
    }
}

/// Whether an event on its own, with no `error when`, passes a test.
pub fn passes_test(test: &Test, event: &Event) -> bool {
    holds(test, &View::new(event))
}

/// Whether a field with this value passes a check.
pub fn accepts(check: &Check, value: &Json) -> bool {
    passes(check, Value::Json(value.parse().root()))
}

fn passes(check: &Check, value: Value) -> bool {
    match check {
        Check::Present => value.kind() != Kind::Null && !equals(value, &Literal::Bool(false)),
        Check::Compare(Comparison::Equal, literal) => equals(value, literal),
        Check::Compare(Comparison::NotEqual, literal) => !equals(value, literal),
        Check::Compare(operator, literal) => {
            order(value, literal).is_some_and(|order| operator.accepts(order))
        }
        Check::In(literals) => literals.iter().any(|literal| equals(value, literal)),
        Check::Contains(text) => is_found(value, |it| it.contains(text.as_str())),
        Check::Matches { pattern, negated } => {
            is_found(value, |it| pattern.regex.is_match(it)) != *negated
        }
    }
}

/// Searches a value's text as it stands, and then with its JSON escapes decoded.
fn is_found(value: Value, search: impl Fn(&str) -> bool) -> bool {
    let text = value.text();
    search(&text) || decode_escapes(&text).is_some_and(|decoded| search(&decoded))
}

fn equals(value: Value, literal: &Literal) -> bool {
    match (value, literal) {
        (_, Literal::Null) => value.kind() == Kind::Null,
        (Value::Json(node), Literal::Bool(wanted)) => node.as_bool() == Some(*wanted),
        _ => order(value, literal) == Some(Ordering::Equal),
    }
}

/// Numbers by size, and strings by code point, which suits ISO dates. Nothing else has an order.
fn order(value: Value, literal: &Literal) -> Option<Ordering> {
    match (value.kind(), literal) {
        (_, Literal::Number(number)) => Some(value.number()?.cmp(number)),
        (Kind::String, Literal::String(text)) => Some((*value.text()).cmp(text)),
        (Kind::Number, Literal::String(text)) => {
            Some(value.number()?.cmp(&Value::Text(text).number()?))
        }
        _ => None,
    }
}
