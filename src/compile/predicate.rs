//! The tests that conditions make of fields.

use std::fmt;
use std::hash::{Hash, Hasher};

use regex_automata::meta::Regex;

use crate::field::Field;
use crate::number::Number;
use crate::shell::CommandPattern;
use crate::syntax::ast::Comparison;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Field(Field, Check),
    Shell(CommandPattern),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    Present,
    Compare(Comparison, Literal),
    In(Vec<Literal>),
    Contains(String),
    Matches { pattern: Pattern, negated: bool },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    String(String),
    Number(Number),
    Bool(bool),
    Null,
}

/// A compiled regex that is equal to another with the same source.
#[derive(Clone)]
pub struct Pattern {
    pub source: String,
    pub tree: std::sync::Arc<regex_syntax::hir::Hir>,
    pub regex: Regex,
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.source.hash(state);
    }
}
