//! One value of an expression, and how two compare.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::expr::Constant;
use crate::fraction::Fraction;
use crate::json::{Json, Kind, Node, quote};
use crate::number::Number;
use crate::text::shorten;

/// The characters that a sentence shows of one value.
const SHOWN_CHARACTERS: usize = 100;

#[derive(Clone, Copy)]
pub enum Value<'v> {
    Json(Node<'v, 'v>),
    /// The distinct values of a `set`, as a list in a fixed order.
    Set(Node<'v, 'v>),
    Text(&'v str),
    Count(usize),
    Number(&'v Number),
    Fraction(&'v Fraction),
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
            Self::Json(node) | Self::Set(node) => node.kind(),
            Self::Text(_) => Kind::String,
            Self::Count(_) | Self::Number(_) | Self::Fraction(_) => Kind::Number,
            Self::Bool(_) => Kind::Bool,
            Self::Null => Kind::Null,
        }
    }

    /// A string's decoded text, or any other value as compact JSON.
    pub fn text(self) -> Cow<'v, str> {
        match self {
            Self::Json(node) | Self::Set(node) => node.text(),
            Self::Text(text) => text.into(),
            Self::Count(count) => count.to_string().into(),
            Self::Number(number) => number.to_string().into(),
            Self::Fraction(fraction) => fraction.to_number().to_string().into(),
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
            Self::Fraction(fraction) => Some(fraction.to_number()),
            Self::Set(_) | Self::Bool(_) | Self::Null => None,
        }
    }

    pub fn fraction(self) -> Option<Fraction> {
        match self {
            Self::Fraction(fraction) => Some(fraction.clone()),
            _ => self.number().as_ref().map(Fraction::from),
        }
    }

    /// A list, a set or an object.
    pub fn container(self) -> Option<Node<'v, 'v>> {
        let (Self::Json(node) | Self::Set(node)) = self else { return None };
        matches!(node.kind(), Kind::Array | Kind::Object).then_some(node)
    }

    pub fn is_set(self) -> bool {
        matches!(self, Self::Set(_))
    }

    /// About how much there is to read of it.
    pub fn bytes(self) -> usize {
        match self {
            Self::Json(node) | Self::Set(node) => node.raw().len(),
            Self::Text(text) => text.len(),
            _ => 0,
        }
    }

    /// For a sentence: as JSON, cut to a line.
    pub fn shown(self) -> String {
        let text = match self {
            Self::Fraction(fraction) => fraction.to_string().into(),
            Self::Set(set) => {
                let items = set.items().take(SHOWN_CHARACTERS).map(Node::raw);
                format!("{{{}}}", Vec::from_iter(items).join(", ")).into()
            }
            _ => self.text(),
        };
        let text = shorten(&text, SHOWN_CHARACTERS);
        if self.kind() == Kind::String { quote(&text) } else { text.into_owned() }
    }

    /// As a key: `7`, `7.0` and `"7"` are one, and `null` is none.
    pub fn key(self) -> Option<String> {
        match self.kind() {
            Kind::Null => None,
            Kind::String => Some(self.text().into_owned()),
            _ => Some(self.canonical()),
        }
    }

    pub fn canonical(self) -> String {
        let mut text = String::new();
        self.write_canonical(&mut text);
        text
    }

    /// Text that is the same for equal values and for no others.
    pub fn write_canonical(self, out: &mut String) {
        match self {
            Self::Json(node) | Self::Set(node) => node.write_canonical(out),
            Self::Text(text) => out.push_str(&quote(text)),
            Self::Number(number) => Json::number(number).parse().root().write_canonical(out),
            Self::Count(_) | Self::Fraction(_) | Self::Bool(_) | Self::Null => {
                out.push_str(&self.text())
            }
        }
    }

    pub fn length(self) -> Option<usize> {
        match self.kind() {
            Kind::String => Some(self.text().chars().count()),
            _ => self.container().map(|node| node.children().count()),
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
            kind @ (Kind::Array | Kind::Object) => {
                (self.kind(), self.is_set()) == (kind, other.is_set())
                    && self.canonical() == other.canonical()
            }
            _ => self.order(other) == Some(Ordering::Equal),
        }
    }

    /// Numbers by size, and strings by code point, which suits ISO dates. A string that meets a
    /// number is read as one. Nothing else has an order.
    pub fn order(self, other: Value) -> Option<Ordering> {
        match (self.kind(), other.kind(), other) {
            _ if matches!(self, Self::Fraction(_)) || matches!(other, Value::Fraction(_)) => {
                Some(self.fraction()?.cmp(&other.fraction()?))
            }
            // The usual case, which needs no copy of the constant.
            (_, _, Value::Number(number)) => Some(self.number()?.cmp(number)),
            (Kind::String, Kind::String, _) => Some(self.text().cmp(&other.text())),
            _ => Some(self.number()?.cmp(&other.number()?)),
        }
    }
}
