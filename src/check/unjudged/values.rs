//! Which values a test cannot read. One that is absent or `null` is not among them.

use super::Cause;
use crate::compile::{Check, Expr, Fact, Root, Segment};
use crate::field::{Fields, Reached, Value};
use crate::json::Kind;
use crate::syntax::ast::Comparison;

/// Why `check` cannot judge this value of `left`, if it cannot.
pub fn type_mismatch(
    left: &Expr,
    value: Value,
    check: &Check,
    subject: &impl Fields,
) -> Option<Cause> {
    let is_whole = left.as_whole().is_some_and(is_free_form);
    let is_misfit = match check {
        Check::Contains(_) | Check::Matches { .. } => false,
        _ if value.kind() == Kind::Null => false,
        Check::Present => {
            value.kind() == Kind::String && value.text().eq_ignore_ascii_case("false")
        }
        Check::Compare(operator, right) => subject.any(right, &mut |right| match operator {
            _ if right.kind() == Kind::Null => false,
            Comparison::Equal | Comparison::NotEqual => is_incomparable(value, right, is_whole),
            _ => is_unordered(value, right),
        }),
        Check::In(items) => {
            let mut has_misfit = false;
            let mut fits = |item: Value| {
                let is_typed = item.kind() != Kind::Null;
                has_misfit |= is_typed;
                is_typed && !is_incomparable(value, item, is_whole)
            };
            !items.iter().any(|item| subject.any(item, &mut fits)) && has_misfit
        }
    };
    let on_the_right = || check.operands().iter().find_map(|right| first_obstacle(right, subject));
    is_misfit.then_some(Cause::WrongType).or_else(on_the_right)
}

fn first_obstacle(expr: &Expr, subject: &impl Fields) -> Option<Cause> {
    let mut cause = None;
    if expr.as_constant().is_none() {
        subject.evaluate(expr, &mut |reached| {
            cause = obstacle(reached);
            cause.is_some()
        });
    }
    cause
}

fn is_unordered(left: Value, right: Value) -> bool {
    match (left.kind(), right.kind()) {
        (Kind::String, Kind::String) | (Kind::Number, Kind::Number) => false,
        // Nothing passes `x < true`, whatever the trace has, so the trace is not at fault.
        _ if matches!(right, Value::Bool(_)) => left.number().is_none(),
        _ => left.order(right).is_none(),
    }
}

/// Whether the two might mean the same although their types differ. `"auto"` is plainly not 5.
/// With `is_whole`, the left is all of a free-form field.
fn is_incomparable(left: Value, right: Value, is_whole: bool) -> bool {
    match (left.kind(), right.kind()) {
        (_, Kind::Array | Kind::Object) => true,
        (Kind::Array | Kind::Object, _) => !is_whole,
        (Kind::String, Kind::Number) if is_whole && left.text().contains(char::is_alphabetic) => {
            false
        }
        (Kind::Bool, Kind::Bool) => false,
        (_, Kind::Bool) | (Kind::Bool, Kind::Number) => true,
        (Kind::Bool, Kind::String) => {
            ["true", "false"].iter().any(|word| right.text().eq_ignore_ascii_case(word))
        }
        (Kind::String, Kind::Number) => {
            left.number().is_none() && left.text().contains(char::is_numeric)
        }
        _ => false,
    }
}

/// Why an expression stopped short of a value, unless it did not or its field is simply absent.
pub fn obstacle(reached: Reached) -> Option<Cause> {
    let (value, field, rest) = match reached {
        Reached::Value(_) => return None,
        _ if reached.value().kind() == Kind::Null => return None,
        Reached::BadOperand(_) => return Some(Cause::WrongType),
        Reached::Obstacle { value, field, rest } => (value, field, rest),
    };
    let is_root = rest.len() == field.path.len();
    match (value.kind(), rest.first()) {
        (_, Some(next)) if is_root && is_free_form(field.root) => hidden_in(value, next),
        (Kind::String, _) if is_root && field.root == Root::Args => {
            (!value.text().trim().is_empty()).then_some(Cause::NotJson)
        }
        // Some encoders write an empty object as an empty list.
        (Kind::Array, _) if value.text() == "[]" => None,
        _ => Some(Cause::WrongType),
    }
}

/// A result may rightly be prose, or a list, where another is an object.
fn is_free_form(root: Root) -> bool {
    matches!(root, Root::Result | Root::Fact(Fact::Output | Fact::Input))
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
