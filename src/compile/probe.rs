//! What a spec reads, so that `check` can warn if the runs never have it.

use super::atoms::Atom;
use crate::diagnostic::{Replacement, Span};
use crate::field::{Expr, Field};
use crate::formula::Formula;
use crate::syntax::spell_key;

/// Something that the spec reads, and that the input should have.
#[derive(Debug)]
pub struct Probe {
    /// The events that it is read from.
    pub subject: Formula<Atom>,
    pub subject_text: String,
    pub want: Want,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub enum Want {
    /// A value of any of these.
    Value(Vec<Expr>),
    /// The same, or else a command.
    Action(Vec<Expr>),
    Number(Expr),
    Success,
    Status,
}

/// Where the spec asks for it.
#[derive(Clone, Debug)]
pub struct Place {
    pub span: Span,
    /// Each key that is written there, with its own span.
    pub keys: Vec<(String, Span)>,
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self { span, keys: Vec::new() }
    }
}

impl Place {
    /// The edit that puts `new` in place of the last key that is `old`.
    pub fn rename_key(&self, old: &str, new: &str) -> Option<Replacement> {
        let (_, span) = self.keys.iter().rfind(|(key, _)| key == old)?;
        Some(Replacement::new(*span, spell_key(new)))
    }
}

impl Want {
    /// The field that a hint is about, if none is found.
    pub fn first_field(&self) -> Option<&Field> {
        self.expressions().first()?.fields().first().copied()
    }

    pub fn expressions(&self) -> &[Expr] {
        match self {
            Self::Value(options) | Self::Action(options) => options,
            Self::Number(expr) => std::slice::from_ref(expr),
            Self::Success | Self::Status => &[],
        }
    }
}
