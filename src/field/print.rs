//! Expressions and tests as text.

use std::fmt;

use super::check::Check;
use super::expr::{Constant, Expr, Filter, Operator};
use super::path::spell_path;
use crate::formula::Formula;
use crate::json::quote;
use crate::syntax::ast::Arithmetic;

/// As a spec would write it, with its `let`s written out where they have no text of their own.
impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(&Self::to_string, Arithmetic::symbol))
    }
}

impl Expr {
    /// Its text, given that of each operand and of each sign.
    pub fn spell(
        &self,
        operand: &dyn Fn(&Self) -> String,
        sign: fn(Arithmetic) -> &'static str,
    ) -> String {
        let (operator, operands) = match self {
            Self::Constant(Constant::String(text)) => return quote(text),
            Self::Constant(Constant::Number(number)) => return number.to_string(),
            Self::Constant(Constant::Bool(value)) => return value.to_string(),
            Self::Constant(Constant::Null) => return "null".to_owned(),
            Self::Field(field) => return field.to_string(),
            Self::Len(inner) => return format!("len({})", operand(inner)),
            Self::Table(table) => {
                return table.name.0.clone().unwrap_or_else(|| table.json().raw().to_owned());
            }
            Self::Element => return "@".to_owned(),
            Self::Last(last) => return last.text.0.clone(),
            Self::Filter(filter) => {
                return format!("{}[?{}]", operand(&filter.list), filter.spell(&filter.formula));
            }
            Self::Apply(operator, operands) => (operator, operands),
        };
        let texts = Vec::from_iter(operands.iter().map(operand));
        match operator {
            Operator::Arithmetic(signs) => {
                let before = [None].into_iter().chain(signs.iter().map(Some));
                let term = |((before, inner), text): ((Option<&Arithmetic>, &Self), String)| {
                    let is_grouped = matches!(inner, Self::Apply(Operator::Arithmetic(inner), _)
                        if is_product(signs) || !is_product(inner));
                    let text = if is_grouped { format!("({text})") } else { text };
                    before.map_or(text.clone(), |&before| format!(" {} {text}", sign(before)))
                };
                before.zip(operands).zip(texts).map(term).collect()
            }
            Operator::Function(function) => format!("{}({})", function.name(), texts.join(", ")),
            Operator::Match(pattern) => format!("match({}, {})", texts.concat(), pattern.source),
            Operator::List => format!("[{}]", texts.join(", ")),
            Operator::Path(path) => match (&operands[..], spell_path(path)) {
                ([Self::Element], path) if path.starts_with('.') => path[1..].to_owned(),
                (_, path) => texts.concat() + &path,
            },
            Operator::Lookup => texts.join("[") + "]",
        }
    }
}

fn is_product(signs: &[Arithmetic]) -> bool {
    matches!(signs.first(), Some(Arithmetic::Multiply | Arithmetic::Divide))
}

impl Filter {
    fn spell(&self, formula: &Formula<usize>) -> String {
        let nested = |part: &Formula<usize>| match part {
            Formula::All(_) | Formula::Any(_) => format!("({})", self.spell(part)),
            _ => self.spell(part),
        };
        match formula {
            Formula::Constant(value) => value.to_string(),
            Formula::Atom(test) => self.tests[*test].1.spell(&self.tests[*test].0),
            Formula::Not(inner) => format!("not {}", nested(inner)),
            Formula::All(parts) => Vec::from_iter(parts.iter().map(nested)).join(" and "),
            Formula::Any(parts) => Vec::from_iter(parts.iter().map(nested)).join(" or "),
        }
    }
}

impl Check {
    /// The whole test, as a spec would write it.
    pub fn spell(&self, left: &Expr) -> String {
        let right = |expr: &Expr| match expr.to_string() {
            text if expr.is_plain() && !matches!(expr, Expr::Len(_)) && !expr.is_fact() => {
                if text.starts_with('@') { text } else { format!(".{text}") }
            }
            text => text,
        };
        let rights = Vec::from_iter(self.operands().iter().map(right)).join(", ");
        match self {
            Self::Present => left.to_string(),
            Self::Compare(operator, _) => format!("{left} {} {rights}", operator.symbol()),
            Self::In(_) => format!("{left} in [{rights}]"),
            Self::MemberOf(_) => format!("{left} in {rights}"),
            Self::Contains(_) => format!("{left} contains {rights}"),
            Self::ContainsAll(_) => format!("{left} contains all {rights}"),
            Self::Matches { pattern, negated } => {
                format!("{left} {} {}", if *negated { "!~" } else { "~" }, pattern.source)
            }
        }
    }
}
