//! Exact decimals: `0.1 + 0.2` is `0.3`, and a 20-digit id differs from its neighbour.

use std::fmt;
use std::ops::{Add, AddAssign, Mul};

use bigdecimal::BigDecimal;
use serde::{Deserialize, Serialize};

use crate::limits;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Number(BigDecimal);

impl Number {
    /// Reads `-12.5`, `1e3` or `Infinity`. Other text, `NaN` included, is not a number.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(small) = text.parse::<i64>() {
            return Some(small.into());
        }
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let unsigned = if unsigned == "Infinity" { "1e9999" } else { unsigned };
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        let power = exponent.strip_prefix(['-', '+']).unwrap_or(exponent);
        if !is_digits(&digits) || !is_digits(power) {
            return None;
        }
        let significant = digits.trim_start_matches('0');
        let kept = &significant[..significant.len().min(limits::NUMBER_DIGITS)];
        let power = i64::from(power.parse().unwrap_or(i32::MAX));
        let power = if exponent.starts_with('-') { -power } else { power };
        let shift = power - fraction.len() as i64 + (significant.len() - kept.len()) as i64;
        let shift = shift.clamp(-2 * limits::NUMBER_DIGITS as i64, limits::NUMBER_DIGITS as i64);
        let sign = if text.starts_with('-') { "-" } else { "" };
        format!("{sign}0{kept}e{shift}").parse().ok().map(Self)
    }

    /// The sum, if there is anything to add up.
    pub fn total(numbers: impl Iterator<Item = Self>) -> Option<Self> {
        numbers.reduce(Add::add)
    }

    pub fn decimal(&self) -> &BigDecimal {
        &self.0
    }

    /// The nearest float, for statistics and display.
    pub fn to_f64(&self) -> f64 {
        self.to_string().parse().unwrap_or(f64::NAN)
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self(value.into())
    }
}

impl From<BigDecimal> for Number {
    fn from(value: BigDecimal) -> Self {
        Self(value)
    }
}

/// In seconds since 1970.
impl From<jiff::Timestamp> for Number {
    fn from(time: jiff::Timestamp) -> Self {
        Self(BigDecimal::new(time.as_nanosecond().into(), 9).normalized())
    }
}

impl Add for Number {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Number {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Mul for Number {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0)
    }
}

/// Equal numbers print alike: `1.0` and `1e0` are both `1`.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.normalized().write_plain_string(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    #[test]
    fn equal_numbers_print_alike() {
        for (text, shown) in [("1.0", "1"), ("1e2", "100"), ("-0.50", "-0.5"), ("-0.0", "0")] {
            assert_eq!(number(text).to_string(), shown);
        }
    }

    #[test]
    fn other_text_is_no_number() {
        for text in ["", "-", ".", "1e", "1_000", "0x1", "NaN", "1.2.3", " 1", "١"] {
            assert_eq!(Number::parse(text), None, "{text}");
        }
    }

    #[test]
    fn extreme_numbers_keep_their_order() {
        assert!(number("1e99999999999999") > number("1e300"));
        assert!(number("-Infinity") < number("-1e300"));
        assert!(number("1e-99999999999999") > number("0"));
        assert!(number(&"9".repeat(100_000)) > number("1e300"));
    }
}
