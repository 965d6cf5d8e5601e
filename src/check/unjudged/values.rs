//! Which values a test cannot read. One that is absent or `null` is not among them.

use super::Cause;
use crate::compile::{Check, Expr, Root, Segment};
use crate::field::{Problem, Reached, Value};
use crate::json::Kind;
use crate::syntax::ast::Comparison;

impl Cause {
    pub fn of(problem: &Problem) -> Self {
        match problem {
            Problem::NoEarlier(_) => Self::NoEarlier,
            Problem::Missing(_) => Self::MissingOperand,
            Problem::WrongType(_) => Self::WrongType,
            Problem::NotJson(_) => Self::NotJson,
            Problem::DivisionByZero => Self::DivisionByZero,
            Problem::TooLarge => Self::TooLarge,
        }
    }
}

/// Why `check`, whose right side is constant, cannot judge this value of `left`, if it cannot.
pub fn type_mismatch(left: &Expr, value: Value, check: &Check) -> Option<Cause> {
    let is_whole = left.as_whole().is_some_and(Root::is_free_form);
    let constants = check.operands().iter().filter_map(Expr::as_constant).map(Value::from);
    let mut typed = constants.filter(|right| right.kind() != Kind::Null).peekable();
    let operator = match check {
        Check::Present => return value.spells_false().then_some(Cause::WrongType),
        Check::Compare(operator, _) => *operator,
        Check::In(_) => Comparison::Equal,
        _ => return None,
    };
    (typed.peek().is_some() && typed.all(|right| value.is_mismatch(operator, right, is_whole)))
        .then_some(Cause::WrongType)
}

/// Why an expression stopped short of a value, unless it did not or its field is simply absent.
pub fn obstacle(reached: Reached) -> Option<Cause> {
    let (value, field, rest) = match reached {
        Reached::Value(_) => return None,
        Reached::Unknown(problem) => return Some(Cause::of(problem)),
        _ if reached.value()?.kind() == Kind::Null => return None,
        Reached::BadOperand(_) => return Some(Cause::WrongType),
        Reached::Obstacle { value, field, rest } => (value, field, rest),
    };
    let is_root = rest.len() == field.path.len();
    match (value.kind(), rest.first()) {
        (_, Some(next)) if is_root && field.root.is_free_form() => hidden_in(value, next),
        (Kind::String, _) if is_root && field.root == Root::Args => {
            (!value.text().trim().is_empty()).then_some(Cause::NotJson)
        }
        // Some encoders write an empty object as an empty list.
        (Kind::Array, _) if value.text() == "[]" => None,
        _ => Some(Cause::WrongType),
    }
}

/// Whether a free-form value seems to have what `next` looks for, in a form that it cannot enter.
fn hidden_in(value: Value, next: &Segment) -> Option<Cause> {
    let is_hidden = match (value, value.kind(), next) {
        (_, Kind::String, Segment::Key(key)) => has_key(&value.text(), key),
        (_, Kind::String, _) => ["[{", "['", "[\""].iter().any(|it| value.text().starts_with(it)),
        (Value::Json(list), Kind::Array, Segment::Key(key)) => {
            list.items().next().is_some_and(|item| item.member(key).is_some())
        }
        _ => false,
    };
    is_hidden.then_some(if value.kind() == Kind::String {
        Cause::NotJson
    } else {
        Cause::WrongType
    })
}

/// Whether `text` is an object with this key, cut short or written as Python prints one.
pub fn has_key(text: &str, key: &str) -> bool {
    text.trim_start().starts_with('{')
        && text.match_indices(key).any(|(at, _)| {
            let after = text[at + key.len()..].trim_start_matches(['"', '\'', '\\', ' ']);
            text[..at].ends_with(['"', '\'', '{', ' ', ',']) && after.starts_with(':')
        })
}
