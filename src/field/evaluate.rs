//! The one evaluator of expressions.
//!
//! It hands values to a callback and returns none, so a value can borrow from JSON that was decoded
//! for the occasion, `[*]` builds no list, and a test stops at the first value that passes.

use super::compute::{self, Problem};
use super::expr::Expr;
use super::last::Kept;
use super::path::{Field, Segment};
use super::value::Value;
use super::view::View;

/// One result of an expression. A missing field gives none.
#[derive(Clone, Copy)]
pub enum Reached<'v> {
    Value(Value<'v>),
    /// A value that the `rest` of this field's path cannot enter.
    Obstacle {
        value: Value<'v>,
        field: &'v Field,
        rest: &'v [Segment],
    },
    /// A value that an operator does not take, such as a number in `len`.
    BadOperand(Value<'v>),
    /// Why a computed expression lacks a value, or may have a wrong one.
    Unknown(&'v Problem),
}

/// Returns `true` to stop.
pub type Visitor<'f> = &'f mut dyn FnMut(Reached) -> bool;

/// Something that has fields: an event, or a run with its facts.
pub trait Fields {
    /// Shows `visit` each place that `field` leads to, and returns whether it stopped.
    fn read(&self, field: &Field, visit: Visitor) -> bool;

    /// What `ask` says of it, if it is an event.
    fn ask_event(&self, _ask: &dyn Fn(&View) -> bool) -> bool {
        false
    }

    /// What the `last` in this slot has found.
    fn earlier(&self, _slot: usize) -> Option<&Kept> {
        None
    }

    /// Shows `visit` each result of `expr`, and returns whether it stopped.
    fn evaluate(&self, expr: &Expr, visit: Visitor) -> bool {
        match expr {
            Expr::Constant(constant) => visit(Reached::Value(constant.into())),
            Expr::Field(field) => self.read(field, visit),
            Expr::Len(inner) => self.evaluate(inner, &mut |reached| {
                visit(reached.apply(|value| value.length().map(Value::Count)))
            }),
            _ => compute::evaluate(self, expr, visit),
        }
    }

    /// Whether `visit` accepts some value of `expr`.
    #[inline]
    fn any(&self, expr: &Expr, visit: &mut impl FnMut(Value) -> bool) -> bool {
        if let Expr::Constant(constant) = expr {
            return visit(constant.into());
        }
        self.evaluate(expr, &mut |reached| matches!(reached, Reached::Value(value) if visit(value)))
    }

    fn each(&self, expr: &Expr, mut visit: impl FnMut(Value)) {
        self.any(expr, &mut |value| {
            visit(value);
            false
        });
    }
}

impl<'v> Reached<'v> {
    /// The value, whether it could be used or not.
    pub fn value(self) -> Option<Value<'v>> {
        match self {
            Self::Value(value) | Self::Obstacle { value, .. } | Self::BadOperand(value) => {
                Some(value)
            }
            Self::Unknown(_) => None,
        }
    }

    /// Applies an operator, which gives `None` for a value that it does not take.
    fn apply(self, operator: impl FnOnce(Value<'v>) -> Option<Value<'v>>) -> Self {
        match self {
            Self::Value(value) => operator(value).map_or(Self::BadOperand(value), Self::Value),
            _ => self,
        }
    }
}
