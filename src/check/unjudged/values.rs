//! Which values a test cannot read. One that is absent or `null` is not among them.

use super::Cause;
use crate::compile::{Check, Fact, Field, Literal, Root, Segment};
use crate::field::Value;
use crate::json::Kind;
use crate::syntax::ast::Comparison;

/// Whether `value` is of a type that `check` cannot judge.
pub fn misfit(check: &Check, field: &Field, value: Value) -> bool {
    let is_incomparable = |literal| is_incomparable(field, value, literal);
    match check {
        Check::Contains(_) | Check::Matches { .. } => false,
        _ if value.kind() == Kind::Null => false,
        Check::Present => {
            value.kind() == Kind::String && value.text().eq_ignore_ascii_case("false")
        }
        Check::Compare(_, Literal::Null) => false,
        Check::Compare(Comparison::Equal | Comparison::NotEqual, literal) => {
            is_incomparable(literal)
        }
        Check::Compare(_, Literal::String(text)) => match value.kind() {
            Kind::String => false,
            Kind::Number => Value::Text(text).number().is_none(),
            _ => true,
        },
        Check::Compare(..) => value.number().is_none(),
        Check::In(literals) => {
            let mut typed = literals.iter().filter(|literal| **literal != Literal::Null).peekable();
            typed.peek().is_some() && typed.all(is_incomparable)
        }
    }
}

/// Whether the two might mean the same although their types differ. `"auto"` is plainly not 5.
fn is_incomparable(field: &Field, value: Value, literal: &Literal) -> bool {
    let is_whole = is_free_form(field) && field.path.is_empty();
    match (value.kind(), literal) {
        (Kind::Array | Kind::Object, _) => !is_whole,
        (Kind::String, Literal::Number(_))
            if is_whole && value.text().contains(char::is_alphabetic) =>
        {
            false
        }
        (Kind::Bool, Literal::Bool(_)) => false,
        (_, Literal::Bool(_)) | (Kind::Bool, Literal::Number(_)) => true,
        (Kind::Bool, Literal::String(text)) => {
            ["true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word))
        }
        (Kind::String, Literal::Number(_)) => {
            value.number().is_none() && value.text().contains(char::is_numeric)
        }
        _ => false,
    }
}

/// Why a path stopped at `value` with `rest` to go, unless the field is simply absent.
pub fn obstacle(field: &Field, value: Value, rest: &[Segment]) -> Option<Cause> {
    let is_root = rest.len() == field.path.len();
    match (value.kind(), rest.first()) {
        (Kind::Null, _) => None,
        (_, Some(next)) if is_root && is_free_form(field) => hidden_in(value, next),
        (Kind::String, Some(_)) if is_root && field.root == Root::Args => {
            (!value.text().trim().is_empty()).then_some(Cause::NotJson)
        }
        // Some encoders write an empty object as an empty list.
        (Kind::Array, _) if value.text() == "[]" => None,
        _ => Some(Cause::WrongType),
    }
}

/// A result may rightly be prose, or a list, where another is an object.
fn is_free_form(field: &Field) -> bool {
    matches!(field.root, Root::Result | Root::Fact(Fact::Output | Fact::Input))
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
