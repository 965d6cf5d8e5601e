//! Tests: the yes-or-no questions about an event's or a run's values.

use super::action_test::ActionTest;
use super::in_step::OrderTest;
pub use crate::field::{Check, Pattern};
use crate::field::{Expr, Field, Last};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    /// Holds if some value of the expression passes the check.
    Value(Expr, Check),
    /// Holds if some action of the step passes.
    Action(ActionTest),
    Order(Box<OrderTest>),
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

    pub fn sides_mut(&mut self) -> Vec<&mut Expr> {
        let Self::Value(left, check) = self else { return Vec::new() };
        [left].into_iter().chain(check.operands_mut()).collect()
    }

    pub fn lasts(&self) -> Vec<&Last> {
        match self {
            Self::Order(test) => test.step_tests().flat_map(Self::lasts).collect(),
            _ => self.sides().flat_map(Expr::lasts).collect(),
        }
    }

    /// Its two halves, unless it only sets a field against constants.
    #[inline]
    pub fn computed(&self) -> Option<(&Expr, &Check)> {
        let Self::Value(left, check) = self else { return None };
        (!check.is_plain(left)).then_some((left, check))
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
