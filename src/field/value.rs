//! One value of an expression, and how two compare.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::expr::Constant;
use crate::json::{Json, Kind, Node, quote};
use crate::number::Number;

#[derive(Clone, Copy)]
pub enum Value<'v> {
    Json(Node<'v, 'v>),
    Text(&'v str),
    Count(usize),
    Number(&'v Number),
    Bool(bool),
    Null,
}

impl<'v> From<&'v Constant> for Value<'v> {
    fn from(constant: &'v Constant) -> Self {
        match constant {
            Constant::String(text) => Self::Text(text),
            Constant::Number(number) => Self::Number(number),
            Constant::Bool(value) => Self::Bool(*value),
            Constant::Null => Self::Null,
        }
    }
}

impl<'v> Value<'v> {
    pub fn kind(self) -> Kind {
        match self {
            Self::Json(node) => node.kind(),
            Self::Text(_) => Kind::String,
            Self::Count(_) | Self::Number(_) => Kind::Number,
            Self::Bool(_) => Kind::Bool,
            Self::Null => Kind::Null,
        }
    }

    /// A string's decoded text, or any other value as compact JSON.
    pub fn text(self) -> Cow<'v, str> {
        match self {
            Self::Json(node) => node.text(),
            Self::Text(text) => text.into(),
            Self::Count(count) => count.to_string().into(),
            Self::Number(number) => number.to_string().into(),
            Self::Bool(value) => value.to_string().into(),
            Self::Null => "null".into(),
        }
    }

    /// A number, or a string that spells one.
    pub fn number(self) -> Option<Number> {
        match self {
            Self::Json(node) => node.as_number(),
            Self::Text(text) => Number::parse(text.trim()),
            Self::Count(count) => Some((count as i64).into()),
            Self::Number(number) => Some(number.clone()),
            Self::Bool(_) | Self::Null => None,
        }
    }

    /// Text that is the same for equal values and for no others.
    pub fn write_canonical(self, out: &mut String) {
        match self {
            Self::Json(node) => node.write_canonical(out),
            Self::Text(text) => out.push_str(&quote(text)),
            Self::Number(number) => Json::number(number).parse().root().write_canonical(out),
            Self::Count(_) | Self::Bool(_) | Self::Null => out.push_str(&self.text()),
        }
    }

    pub fn length(self) -> Option<usize> {
        match (self, self.kind()) {
            (_, Kind::String) => Some(self.text().chars().count()),
            (Self::Json(node), Kind::Array | Kind::Object) => Some(node.children().count()),
            _ => None,
        }
    }

    pub fn as_bool(self) -> Option<bool> {
        match self {
            Self::Json(node) => node.as_bool(),
            Self::Bool(value) => Some(value),
            _ => None,
        }
    }

    pub fn equals(self, other: Value) -> bool {
        match other.kind() {
            Kind::Null => self.kind() == Kind::Null,
            Kind::Bool => self.as_bool() == other.as_bool(),
            _ => self.order(other) == Some(Ordering::Equal),
        }
    }

    /// Numbers by size, and strings by code point, which suits ISO dates. A string that meets a
    /// number is read as one. Nothing else has an order.
    pub fn order(self, other: Value) -> Option<Ordering> {
        match (self.kind(), other.kind(), other) {
            // The usual case, which needs no copy of the constant.
            (_, _, Value::Number(number)) => Some(self.number()?.cmp(number)),
            (Kind::String, Kind::String, _) => Some(self.text().cmp(&other.text())),
            _ => Some(self.number()?.cmp(&other.number()?)),
        }
    }
}
