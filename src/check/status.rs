//! A step's status after `error when` and `unset is ok` are applied.

use super::predicate::judge;
use super::unjudged::Cause;
use crate::compile::{Atom, Program, Root};
use crate::field::View;
use crate::formula::Formula;
use crate::run::Status;

/// Why a step's status may not be the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatusGap {
    Missing,
    Unfinished,
    Overruled,
    Undecided,
}

impl StatusGap {
    pub const COUNT: usize = 4;

    pub fn cause(self) -> Cause {
        match self {
            Self::Missing => Cause::NoStatus,
            Self::Unfinished => Cause::Unfinished,
            Self::Overruled => Cause::ErrorWhenOverruled,
            Self::Undecided => Cause::ErrorWhenUnjudged,
        }
    }
}

/// Sets the view's status. A recorded `ok` is tested against `error when` only if some rule reads it.
#[inline]
pub fn resolve(view: &mut View, program: &Program, is_read: bool) -> Option<StatusGap> {
    match (view.status, &program.error_when) {
        _ if !view.event.is_step() => None,
        (Status::Unset, _) => infer(view, program).filter(|_| is_read),
        (Status::Ok, Some(condition)) if is_read => {
            is_overruled(condition, view, program).then_some(StatusGap::Overruled)
        }
        _ => None,
    }
}

fn infer(view: &mut View, program: &Program) -> Option<StatusGap> {
    let gap = if view.event.unfinished { StatusGap::Unfinished } else { StatusGap::Missing };
    let condition = program.error_when.as_ref();
    if !program.unset_is_ok && (condition.is_none() || !has_result(view)) {
        return Some(gap);
    }
    let (mut is_error, mut is_certain) = (false, true);
    if let Some(condition) = condition {
        let certain = condition.evaluate(&mut |atom| certain(atom, view, program));
        is_certain = certain.is_some();
        is_error = certain.unwrap_or_else(|| {
            condition.holds(|atom| super::classify::decide(atom, view, program))
        });
    }
    if view.event.unfinished && !is_error {
        return Some(gap);
    }
    view.status = Status::from_success(!is_error);
    (!is_certain).then_some(StatusGap::Undecided)
}

/// `error when not @result.done` says nothing of a step that recorded no result.
fn is_overruled(condition: &Formula<Atom>, view: &View, program: &Program) -> bool {
    let reads_result = |atom| {
        matches!(atom, Atom::Test(test)
            if program.test(test).reads(|field| field.root == Root::Result))
    };
    let mut known = |atom| match !has_result(view) && reads_result(atom) {
        true => None,
        false => certain(atom, view, program),
    };
    condition.evaluate(&mut known) == Some(true)
}

fn certain(atom: Atom, view: &View, program: &Program) -> Option<bool> {
    match atom {
        Atom::Test(test) => judge(program.test(test), view).certain(),
        _ => Some(super::classify::decide(atom, view, program)),
    }
}

fn has_result(view: &View) -> bool {
    view.event.content.as_ref().is_some_and(|result| !result.is_null())
}
