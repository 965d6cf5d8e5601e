//! Decides one test of an event or of a run.

use std::cmp::Ordering;

use super::view::{Fields, Value, View};
use crate::compile::{Check, Literal, Test};
use crate::json::{Json, Kind};
use crate::run::Event;
use crate::syntax::ast::Comparison;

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
        Check::Contains(text) => value.text().contains(text.as_str()),
        Check::Matches { pattern, negated } => pattern.regex.is_match(&*value.text()) != *negated,
    }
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
