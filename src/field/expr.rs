//! Expressions: either side of a test, a key of `per` or `by`, and what `sum` and `from` read.
//!
//! An expression gives no value (it is missing), one, or with `[*]` several. Code that does not
//! evaluate or print one goes by [`Expr::operands`], and so needs no change for a new form.

use std::fmt;

use super::path::{Field, Root, Segment};
use crate::json::quote;
use crate::number::Number;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Constant(Constant),
    Field(Field),
    /// The characters of a string, or the items of a list or an object.
    Len(Box<Self>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    String(String),
    Number(Number),
    Bool(bool),
    Null,
}

impl Expr {
    pub fn whole(root: Root) -> Self {
        Self::Field(Field::whole(root))
    }

    pub fn argument(key: &str) -> Self {
        Self::Field(Field { root: Root::Args, path: vec![Segment::Key(key.to_owned())] })
    }

    /// The expressions directly inside it.
    pub fn operands(&self) -> &[Self] {
        match self {
            Self::Constant(_) | Self::Field(_) => &[],
            Self::Len(inner) => std::slice::from_ref(inner),
        }
    }

    fn operands_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Constant(_) | Self::Field(_) => &mut [],
            Self::Len(inner) => std::slice::from_mut(inner),
        }
    }

    /// Every field that it reads, from left to right.
    pub fn fields(&self) -> Vec<&Field> {
        match self {
            Self::Field(field) => vec![field],
            _ => self.operands().iter().flat_map(Self::fields).collect(),
        }
    }

    pub fn fields_mut(&mut self) -> Vec<&mut Field> {
        match self {
            Self::Field(field) => vec![field],
            _ => self.operands_mut().iter_mut().flat_map(Self::fields_mut).collect(),
        }
    }

    /// Whether `is_wanted` accepts some field that it reads.
    pub fn reads(&self, is_wanted: impl Fn(&Field) -> bool + Copy) -> bool {
        match self {
            Self::Field(field) => is_wanted(field),
            _ => self.operands().iter().any(|operand| operand.reads(is_wanted)),
        }
    }

    pub fn as_constant(&self) -> Option<&Constant> {
        if let Self::Constant(constant) = self { Some(constant) } else { None }
    }

    /// The root, if it is a field with no path.
    pub fn as_whole(&self) -> Option<Root> {
        match self {
            Self::Field(field) if field.path.is_empty() => Some(field.root),
            _ => None,
        }
    }

    /// Whether it is the whole of `root`.
    pub fn is(&self, root: Root) -> bool {
        self.as_whole() == Some(root)
    }

    pub fn is_fact(&self) -> bool {
        self.reads(Field::is_fact)
    }

    /// Whether it is known only once the call has ended.
    pub fn is_outcome(&self) -> bool {
        self.reads(Field::is_outcome)
    }
}

/// As a spec would write it.
impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(Constant::String(text)) => f.write_str(&quote(text)),
            Self::Constant(Constant::Number(number)) => number.fmt(f),
            Self::Constant(Constant::Bool(value)) => value.fmt(f),
            Self::Constant(Constant::Null) => f.write_str("null"),
            Self::Field(field) => field.fmt(f),
            Self::Len(inner) => write!(f, "len({inner})"),
        }
    }
}
