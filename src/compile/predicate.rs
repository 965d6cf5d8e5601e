//! Tests: the yes-or-no questions about an event's or a run's values.

use std::fmt;
use std::hash::{Hash, Hasher};

use regex_automata::meta::Regex;

use super::action_test::ActionTest;
use super::in_step::OrderTest;
use crate::field::{Expr, Field};
use crate::syntax::ast::Comparison;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// Holds if some value of the expression passes the check.
    Value(Expr, Check),
    /// Holds if some action of the step passes.
    Action(ActionTest),
    Order(Box<OrderTest>),
}

/// A test's operator and its right side.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    Present,
    Compare(Comparison, Expr),
    In(Vec<Expr>),
    Contains(Expr),
    Matches { pattern: Pattern, negated: bool },
}

impl Test {
    /// The left side, and then those on the right. `sh` has none.
    pub fn sides(&self) -> impl Iterator<Item = &Expr> {
        let (left, right) = match self {
            Self::Value(left, check) => (Some(left), check.operands()),
            Self::Action(_) | Self::Order(_) => (None, &[][..]),
        };
        left.into_iter().chain(right)
    }

    pub fn fields_mut(&mut self) -> Vec<&mut Field> {
        let Self::Value(left, check) = self else { return Vec::new() };
        [left].into_iter().chain(check.operands_mut()).flat_map(Expr::fields_mut).collect()
    }

    /// Whether `is_wanted` accepts some field on either side.
    pub fn reads(&self, is_wanted: impl Fn(&Field) -> bool + Copy) -> bool {
        match self {
            Self::Order(test) => test.step_tests().any(|test| test.reads(is_wanted)),
            _ => self.sides().any(|side| side.reads(is_wanted)),
        }
    }

    /// Whether it is the test that `ok` adds to a command.
    pub fn must_show(&self) -> bool {
        matches!(self, Self::Action(test) if test.must_show)
    }

    /// Its two halves, if the right side is constant. Only such tests can be related to each other.
    pub fn against_constants(&self) -> Option<(&Expr, &Check)> {
        let Self::Value(left, check) = self else { return None };
        check.operands().iter().all(|it| it.as_constant().is_some()).then_some((left, check))
    }
}

impl Check {
    /// The expressions on the right side.
    pub fn operands(&self) -> &[Expr] {
        match self {
            Self::Present | Self::Matches { .. } => &[],
            Self::Compare(_, right) | Self::Contains(right) => std::slice::from_ref(right),
            Self::In(items) => items,
        }
    }

    fn operands_mut(&mut self) -> &mut [Expr] {
        match self {
            Self::Present | Self::Matches { .. } => &mut [],
            Self::Compare(_, right) | Self::Contains(right) => std::slice::from_mut(right),
            Self::In(items) => items,
        }
    }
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
