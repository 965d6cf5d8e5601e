//! Decides a computed test, or a test inside a filter.

use std::cell::Cell;

use super::{Computation, Notes, Problem};
use crate::field::{Check, Expr, Fields, Root, Value};
use crate::json::Kind;
use crate::limits;
use crate::syntax::ast::Comparison;

pub struct Judgement {
    pub holds: bool,
    /// Why it could not be judged. Rules go by `holds` all the same.
    pub problem: Option<Problem>,
}

pub fn decide(subject: &impl Fields, left: &Expr, check: &Check) -> Judgement {
    let (work_left, notes) = (&Cell::new(limits::TEST_WORK), &Notes::default());
    Computation { subject, element: None, work_left, notes }.judge(left, check)
}

impl<S: Fields + ?Sized> Computation<'_, S> {
    pub(super) fn judge(&self, left: &Expr, check: &Check) -> Judgement {
        let notes = Notes::default();
        let this = Computation { notes: &notes, ..*self };
        let may_be_absent = *check == Check::Present || check.is_plain(left);
        let mut passes = |value: Value| match (value.kind(), check) {
            (Kind::Null, Check::Compare(operator, _)) if operator.is_order() => {
                !may_be_absent && this.refuse(left, value)
            }
            _ => this.passes(value, check, left.as_whole().is_some_and(Root::is_free_form)),
        };
        let holds = match left {
            Expr::Len(inner) if may_be_absent => this.values(inner, &mut |value| {
                let is_null = value.kind() == Kind::Null;
                let length = value.length().map(Value::Count);
                length.map_or_else(|| !is_null && this.refuse(inner, value), &mut passes)
            }),
            _ if may_be_absent => this.values(left, &mut passes),
            _ => this.operand(left, &mut passes),
        };
        let problem = notes.problem.into_inner().filter(|_| !holds);
        Judgement { holds, problem: problem.or(notes.unjudged.into_inner()) }
    }

    fn passes(&self, left: Value, check: &Check, is_whole: bool) -> bool {
        let note = |value: Value| drop(self.notes.unjudged.set(Problem::WrongType(value.shown())));
        let contains = |right: Value| left.has_text(|text| text.contains(&*right.text()));
        match check {
            Check::Present => {
                left.spells_false().then(|| note(left));
                left.is_present()
            }
            Check::Compare(operator, expr) => self.operand(expr, &mut |right| {
                let holds = left.compares(*operator, right);
                // A number is what most tests expect, so the other value is the odd one.
                let odd = if left.number().is_some() { right } else { left };
                if right.kind() == Kind::Null && operator.is_order() {
                    self.refuse(expr, right);
                } else if left.is_mismatch(*operator, right, is_whole) {
                    self.refuse(expr, odd);
                    holds.then(|| note(odd));
                }
                holds
            }),
            Check::In(items) => self.is_among(left, is_whole, |visit| {
                items.iter().any(|item| self.operand(item, visit))
            }),
            Check::MemberOf(expr) => self.is_among(left, is_whole, |visit| {
                self.operand(expr, &mut |right| match right.container() {
                    Some(list) if list.is(Kind::Array) => {
                        list.items().any(|item| self.spend(0) && visit(Value::Json(item)))
                    }
                    Some(object) => object.members().any(|it| visit(Value::Text(&it.key()))),
                    None if expr.is_many() => visit(right),
                    None => self.refuse(expr, right),
                })
            }),
            Check::Contains(expr) => self.operand(expr, &mut |right| match right.kind() {
                Kind::Null => self.refuse(expr, right),
                _ => self.spend_on(left) && contains(right),
            }),
            Check::ContainsAll(expr) => {
                let mut has_all = true;
                let mut search = |it: Value| has_all &= self.spend_on(left) && contains(it);
                self.succeeds(|| self.gather(expr, &mut search)) && has_all
            }
            Check::Matches { pattern, negated } => {
                left.has_text(|text| pattern.regex.is_match(text)) != *negated
            }
        }
    }

    /// Whether `left` equals one of the values that `items` shows. It cannot be judged if all of
    /// them have another type.
    fn is_among(
        &self,
        left: Value,
        is_whole: bool,
        items: impl FnOnce(super::Visit) -> bool,
    ) -> bool {
        let (mut misfits, mut fits) = (0, 0);
        let is_found = items(&mut |item| {
            let is_misfit = left.is_mismatch(Comparison::Equal, item, is_whole);
            *(if is_misfit { &mut misfits } else { &mut fits }) += 1;
            left.equals(item)
        });
        is_found || (misfits > 0 && fits == 0 && self.note(|| Problem::WrongType(left.shown())))
    }

    /// Takes the work of one search through `text`.
    fn spend_on(&self, text: Value) -> bool {
        self.spend(text.bytes() / super::BYTES_PER_UNIT)
    }
}
