//! The operator and the right side of a test, and what each operator makes of two values.

use super::expr::Expr;
use super::pattern::Pattern;
use super::value::Value;
use crate::json::{Kind, decode_escapes};
use crate::syntax::ast::Comparison;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    Present,
    Compare(Comparison, Expr),
    /// `in` with its list written out.
    In(Vec<Expr>),
    /// `in` with a list, a set or an object that is known only in the run.
    MemberOf(Expr),
    Contains(Expr),
    ContainsAll(Expr),
    Matches {
        pattern: Pattern,
        negated: bool,
    },
}

impl Check {
    /// The expressions on the right side.
    pub fn operands(&self) -> &[Expr] {
        match self {
            Self::Present | Self::Matches { .. } => &[],
            Self::Compare(_, right)
            | Self::MemberOf(right)
            | Self::Contains(right)
            | Self::ContainsAll(right) => std::slice::from_ref(right),
            Self::In(items) => items,
        }
    }

    pub fn operands_mut(&mut self) -> &mut [Expr] {
        match self {
            Self::Present | Self::Matches { .. } => &mut [],
            Self::Compare(_, right)
            | Self::MemberOf(right)
            | Self::Contains(right)
            | Self::ContainsAll(right) => std::slice::from_mut(right),
            Self::In(items) => items,
        }
    }

    /// Whether, with this left side, it sets one field against constants. That field may be absent
    /// and the test still count as judged. Any other test is *computed*.
    #[inline]
    pub fn is_plain(&self, left: &Expr) -> bool {
        left.is_plain()
            && !matches!(self, Self::MemberOf(_) | Self::ContainsAll(_))
            && self.operands().iter().all(|right| right.as_constant().is_some())
    }
}

impl Value<'_> {
    pub fn is_present(self) -> bool {
        self.kind() != Kind::Null && self.as_bool() != Some(false)
    }

    /// `"false"` counts as present, which is seldom what its writer meant.
    pub fn spells_false(self) -> bool {
        self.kind() == Kind::String && self.text().eq_ignore_ascii_case("false")
    }

    #[inline]
    pub fn compares(self, operator: Comparison, right: Value) -> bool {
        match operator {
            Comparison::Equal => self.equals(right),
            Comparison::NotEqual => !self.equals(right),
            _ => self.order(right).is_some_and(|order| operator.accepts(order)),
        }
    }

    /// Searches its text as it stands, and then with its JSON escapes decoded.
    pub fn has_text(self, search: impl Fn(&str) -> bool) -> bool {
        let text = self.text();
        search(&text) || decode_escapes(&text).is_some_and(|decoded| search(&decoded))
    }

    /// Whether the types of the two keep `operator` from judging them. With `is_whole`, this is all
    /// of a free-form field.
    pub fn is_mismatch(self, operator: Comparison, right: Value, is_whole: bool) -> bool {
        match operator {
            _ if self.kind() == Kind::Null || right.kind() == Kind::Null => false,
            Comparison::Equal | Comparison::NotEqual => is_incomparable(self, right, is_whole),
            _ => is_unordered(self, right),
        }
    }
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
fn is_incomparable(left: Value, right: Value, is_whole: bool) -> bool {
    let is_odd_number =
        |text: Value| text.number().is_none() && text.text().contains(char::is_numeric);
    match (left.kind(), right.kind()) {
        (Kind::Array, Kind::Array) | (Kind::Object, Kind::Object) => {
            left.is_set() != right.is_set()
        }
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
        (Kind::String, Kind::Number) => is_odd_number(left),
        // A string in the spec is meant as it stands, but one from the run may be a number in disguise.
        (Kind::Number, Kind::String) => matches!(right, Value::Json(_)) && is_odd_number(right),
        _ => false,
    }
}
