//! Works out computed expressions and tests: those that are more than a field and constants.
//!
//! Whatever keeps an expression from having a value is noted as a [`Problem`], so that the test can
//! be reported as unjudged. One budget covers a test, since `[*]` and filters multiply its work.

mod functions;
mod paths;
mod verdicts;

use std::cell::{Cell, OnceCell};

pub use self::verdicts::{Judgement, decide};
use super::evaluate::{Fields, Reached, Visitor};
use super::expr::{Expr, Operator};
use super::value::Value;
use crate::json::{Json, Kind};
use crate::limits;

/// Reading a value takes a unit of work, and one more for each so many bytes.
const BYTES_PER_UNIT: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// The `last` in this slot found no event.
    NoEarlier(usize),
    /// This operand has no value.
    Missing(String),
    /// With the value, as a sentence shows it.
    WrongType(String),
    NotJson(String),
    DivisionByZero,
    TooLarge,
}

#[derive(Default)]
struct Notes {
    /// The first thing that cost the expression a value, and how many did.
    problem: OnceCell<Problem>,
    count: Cell<usize>,
    /// The first thing that may have made a value wrong, so that even a test that holds is unsure.
    unjudged: OnceCell<Problem>,
}

/// Returns `true` to stop.
type Visit<'f> = &'f mut dyn FnMut(Value) -> bool;

struct Computation<'c, S: ?Sized> {
    subject: &'c S,
    element: Option<Value<'c>>,
    work_left: &'c Cell<usize>,
    notes: &'c Notes,
}

/// As [`Fields::evaluate`], for a key or the field of a data rule.
pub fn evaluate<S: Fields + ?Sized>(subject: &S, expr: &Expr, visit: Visitor) -> bool {
    let (work_left, notes) = (&Cell::new(limits::TEST_WORK), &Notes::default());
    let computation = Computation { subject, element: None, work_left, notes };
    computation.values(expr, &mut |value| visit(Reached::Value(value))) || {
        let problem = notes.problem.get().filter(|it| !matches!(it, Problem::Missing(_)));
        let problem = problem.or(notes.unjudged.get());
        problem.is_some_and(|problem| visit(Reached::Unknown(problem)))
    }
}

impl<S: Fields + ?Sized> Computation<'_, S> {
    /// Shows `visit` each value of `expr`, and returns whether it stopped.
    fn values(&self, expr: &Expr, visit: Visit) -> bool {
        let visit = &mut |value: Value| self.spend(value.bytes() / BYTES_PER_UNIT) && visit(value);
        self.spend(0)
            && match expr {
                Expr::Constant(constant) => visit(constant.into()),
                Expr::Field(field) => self.subject.read(field, &mut |reached| match reached {
                    Reached::Obstacle { value, field, rest } => {
                        self.obstacle(value, rest.len() == field.path.len())
                    }
                    _ => reached.value().is_some_and(&mut *visit),
                }),
                Expr::Len(inner) => self.operand(inner, &mut |value| match value.length() {
                    Some(length) => visit(Value::Count(length)),
                    None => self.refuse(inner, value),
                }),
                Expr::Table(table) => visit_json(&table.json(), visit),
                Expr::Element => self.element.is_some_and(visit),
                Expr::Last(last) => match self.subject.earlier(last.slot.0) {
                    Some(kept) => {
                        kept.value.as_ref().is_some_and(|it| visit_json(&Json::from_raw(it), visit))
                    }
                    None if last.field.is_none() => false,
                    None => self.note(|| Problem::NoEarlier(last.slot.0)),
                },
                Expr::Filter(filter) => self.filter(filter, visit),
                Expr::Apply(operator, operands) => match (operator, &operands[..]) {
                    (Operator::Arithmetic(signs), _) => self.arithmetic(signs, operands, visit),
                    (Operator::Function(function), _) => self.call(*function, operands, visit),
                    (Operator::List, _) => self.list(operands, visit),
                    (Operator::Match(pattern), [text]) => self.search(text, pattern, visit),
                    (Operator::Path(path), [base]) => self.path(base, path, visit),
                    (Operator::Lookup, [base, key]) => self.lookup(base, key, visit),
                    (Operator::Match(_) | Operator::Path(_) | Operator::Lookup, _) => false,
                },
            }
    }

    /// The same, where a value is needed. Only a `[*]` on a list that is there may give none.
    fn operand(&self, expr: &Expr, visit: Visit) -> bool {
        let (problems, mut is_found) = (self.notes.count.get(), false);
        let has_stopped = self.values(expr, &mut |value| {
            is_found = true;
            visit(value)
        });
        if !is_found && problems == self.notes.count.get() {
            let lists = expr.lists();
            let is_there = |list| self.values(list, &mut |value| value.container().is_some());
            if lists.is_empty() || !lists.iter().all(is_there) {
                self.note(|| Problem::Missing(expr.to_string()));
            }
        }
        has_stopped
    }

    /// Whether `work` ran into no problem.
    fn succeeds(&self, work: impl FnOnce()) -> bool {
        let problems = self.notes.count.get();
        work();
        problems == self.notes.count.get()
    }

    /// Returns `false`, for a visitor to go on.
    fn note(&self, problem: impl FnOnce() -> Problem) -> bool {
        self.notes.problem.get_or_init(problem);
        self.notes.count.set(self.notes.count.get() + 1);
        false
    }

    /// Notes a value of `expr` that an operator does not take.
    fn refuse(&self, expr: &Expr, value: Value) -> bool {
        self.note(|| match value.kind() {
            Kind::Null => Problem::Missing(expr.to_string()),
            _ => Problem::WrongType(value.shown()),
        })
    }

    /// Notes a value that a path cannot enter. A whole result may rightly be prose.
    fn obstacle(&self, value: Value, is_root: bool) -> bool {
        match value.kind() {
            Kind::Null => false,
            Kind::String if is_root => {
                value.text().starts_with(['{', '['])
                    && self.note(|| Problem::NotJson(value.shown()))
            }
            _ => self.note(|| Problem::WrongType(value.shown())),
        }
    }

    /// Takes one unit of work and `more`. Returns whether there was that much left.
    fn spend(&self, more: usize) -> bool {
        self.work_left.set(self.work_left.get().saturating_sub(1 + more));
        self.work_left.get() > 0 || self.note(|| Problem::TooLarge)
    }
}

fn visit_json(json: &Json, visit: Visit) -> bool {
    visit(Value::Json(json.parse().root()))
}
