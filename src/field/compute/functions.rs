//! Arithmetic, functions and lists.

use std::collections::BTreeSet;

use super::{Computation, Problem, Visit, visit_json};
use crate::field::{Expr, Fields, Function, Pattern, Value};
use crate::fraction::Fraction;
use crate::json::{Document, Json, Kind};
use crate::limits;
use crate::number::Number;
use crate::run::parse_time;
use crate::syntax::ast::Arithmetic;

/// The units of work that one operation on small fractions takes.
const OPERATION_WORK: usize = 16;

impl<S: Fields + ?Sized> Computation<'_, S> {
    /// Each value of one operand meets each value of the next.
    pub(super) fn arithmetic(&self, signs: &[Arithmetic], operands: &[Expr], visit: Visit) -> bool {
        let mut numbers = operands.iter().map(|operand| self.numbers(operand));
        let mut results = numbers.next().unwrap_or_default();
        for (&sign, rights) in signs.iter().zip(numbers) {
            let pairs = results.iter().flat_map(|left| rights.iter().map(move |it| (left, it)));
            let pairs = pairs.take_while(|_| self.spend(0));
            results = pairs.filter_map(|(left, right)| self.apply(left, sign, right)).collect();
        }
        results.iter().any(|result| visit(Value::Fraction(result)))
    }

    fn numbers(&self, expr: &Expr) -> Vec<Fraction> {
        let mut numbers = Vec::new();
        self.operand(expr, &mut |value| {
            numbers.extend(self.number(expr, value));
            false
        });
        numbers
    }

    fn number(&self, expr: &Expr, value: Value) -> Option<Fraction> {
        let number = value.fraction();
        if number.is_none() {
            self.refuse(expr, value);
        }
        number.filter(|number| self.spend(work(number.bits())))
    }

    fn apply(&self, left: &Fraction, sign: Arithmetic, right: &Fraction) -> Option<Fraction> {
        let bits = left.bits() + right.bits();
        if bits > limits::FRACTION_BITS || !self.spend(work(bits)) {
            self.note(|| Problem::TooLarge);
            return None;
        }
        let result = left.apply(sign, right);
        if result.is_none() {
            self.note(|| Problem::DivisionByZero);
        }
        result
    }

    pub(super) fn call(&self, function: Function, arguments: &[Expr], visit: Visit) -> bool {
        let mut each = |apply: &dyn Fn(&Expr, Value, Visit) -> bool| {
            arguments.iter().any(|it| self.operand(it, &mut |value| apply(it, value, visit)))
        };
        match function {
            Function::Min | Function::Max | Function::Sum => {
                self.total(function, arguments).is_some_and(|it| visit(Value::Fraction(&it)))
            }
            Function::Set => {
                self.set(arguments).is_some_and(|set| visit(Value::Set(set.parse().root())))
            }
            Function::Abs => each(&|expr, value, visit| {
                self.number(expr, value).is_some_and(|it| visit(Value::Fraction(&it.abs())))
            }),
            Function::Json => each(&|expr, value, visit| match value.kind() {
                Kind::String => match Document::parse(value.text()) {
                    Some(document) => visit(Value::Json(document.root())),
                    None => self.note(|| Problem::NotJson(value.shown())),
                },
                // One trace has as a string what another has as JSON.
                Kind::Array | Kind::Object if expr.is_root() => visit(value),
                _ => self.refuse(expr, value),
            }),
            Function::Time => each(&|expr, value, visit| match (value.kind() == Kind::String)
                .then(|| parse_time(&value.text()))
                .flatten()
            {
                Some(time) => visit(Value::Number(&Number::from(time))),
                None => self.refuse(expr, value),
            }),
        }
    }

    /// Shows `take` the values of a `[*]`, or the items of a list, or else the one value.
    pub(super) fn gather(&self, expr: &Expr, take: &mut dyn FnMut(Value)) {
        let is_many = expr.is_many();
        self.operand(expr, &mut |value| {
            match value.container().filter(|it| !is_many && it.is(Kind::Array)) {
                Some(list) => {
                    list.items().take_while(|_| self.spend(0)).for_each(|it| take(Value::Json(it)));
                }
                None if !is_many && value.kind() == Kind::Null => return self.refuse(expr, value),
                None => take(value),
            }
            false
        });
    }

    fn total(&self, function: Function, arguments: &[Expr]) -> Option<Fraction> {
        let mut total = (function == Function::Sum).then(Fraction::default);
        let mut add = |expr: &Expr, value: Value| {
            // An element with `null` is like one that lacks the field.
            let number = (value.kind() != Kind::Null).then(|| self.number(expr, value));
            let Some(number) = number.flatten() else { return };
            total = match (function, total.take()) {
                (_, None) => Some(number),
                (Function::Min, Some(least)) => Some(least.min(number)),
                (Function::Max, Some(most)) => Some(most.max(number)),
                (_, Some(sum)) => self.apply(&sum, Arithmetic::Add, &number),
            };
        };
        let all = || arguments.iter().for_each(|it| self.gather(it, &mut |value| add(it, value)));
        self.succeeds(all).then_some(total)?
    }

    /// The distinct values, as a list in a fixed order.
    fn set(&self, arguments: &[Expr]) -> Option<Json<'static>> {
        let mut items = BTreeSet::new();
        let mut add = |value: Value| items.extend([value.canonical()]);
        let is_whole = self.succeeds(|| arguments.iter().for_each(|it| self.gather(it, &mut add)));
        is_whole.then(|| Json::array(items.iter().map(|item| Json::from_raw(item))))
    }

    pub(super) fn list(&self, operands: &[Expr], visit: Visit) -> bool {
        let mut items = Vec::new();
        let mut add = |value: Value| {
            items.push(value.canonical());
            false
        };
        self.succeeds(|| _ = operands.iter().any(|it| self.operand(it, &mut add)))
            && visit_json(&Json::array(items.iter().map(|item| Json::from_raw(item))), visit)
    }

    /// `match`
    pub(super) fn search(&self, text: &Expr, pattern: &Pattern, visit: Visit) -> bool {
        self.operand(text, &mut |value| {
            if value.kind() == Kind::Null {
                return self.refuse(text, value);
            }
            let (text, mut captures) = (value.text(), pattern.regex.create_captures());
            pattern.regex.captures(&*text, &mut captures);
            let group = captures.get_group(usize::from(captures.group_len() > 1));
            group.and_then(|it| text.get(it.range())).is_some_and(|it| visit(Value::Text(it)))
        })
    }
}

/// Reducing a fraction takes time in proportion to the square of its length.
fn work(bits: usize) -> usize {
    OPERATION_WORK + bits * bits / 1024
}
