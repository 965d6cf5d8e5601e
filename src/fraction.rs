//! Exact fractions, so that `x / 3 * 3` is `x`.

use std::fmt;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, Signed, Zero};
use num_rational::BigRational;

use crate::number::Number;
use crate::syntax::ast::Arithmetic;

/// The digits that are shown of a fraction that no decimal equals.
const SHOWN_DIGITS: u64 = 12;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fraction(BigRational);

impl Fraction {
    /// `None` for a division by zero.
    pub fn apply(&self, operator: Arithmetic, other: &Self) -> Option<Self> {
        Some(Self(match operator {
            Arithmetic::Add => &self.0 + &other.0,
            Arithmetic::Subtract => &self.0 - &other.0,
            Arithmetic::Multiply => &self.0 * &other.0,
            Arithmetic::Divide if other.0.is_zero() => return None,
            Arithmetic::Divide => &self.0 / &other.0,
        }))
    }

    pub fn abs(&self) -> Self {
        Self(self.0.abs())
    }

    /// Those of the numerator and the denominator together.
    pub fn bits(&self) -> usize {
        (self.0.numer().bits() + self.0.denom().bits()) as usize
    }

    /// The nearest decimal of 100 digits, for what takes no fraction: a key, a total or JSON.
    pub fn to_number(&self) -> Number {
        let whole = |part: &BigInt| BigDecimal::from(part.clone());
        (whole(self.0.numer()) / whole(self.0.denom())).into()
    }
}

impl From<&Number> for Fraction {
    fn from(number: &Number) -> Self {
        let (digits, scale) = number.decimal().as_bigint_and_exponent();
        let power = BigInt::from(10).pow(scale.unsigned_abs() as u32);
        Self(if scale > 0 { BigRational::new(digits, power) } else { (digits * power).into() })
    }
}

/// `0.25`, or `0.333333333333…`
impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_number() {
            number if Self::from(&number) == *self => number.fmt(f),
            number => write!(f, "{}…", Number::from(number.decimal().with_prec(SHOWN_DIGITS))),
        }
    }
}
