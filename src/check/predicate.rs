//! Decides one test of an event or of a run.

use super::unjudged::{Cause, hides_script, may_miss_file, obstacle, type_mismatch};
use crate::compile::{Check, Expr, Test};
use crate::field::{Fields, Judgement, Reached, Value, View, decide};
use crate::json::Json;
use crate::run::Event;

/// The result of a test. Rules use `holds` even if `cause` says that it could not be judged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Answer {
    pub holds: bool,
    pub cause: Option<Cause>,
}

impl Answer {
    pub fn certain(self) -> Option<bool> {
        self.cause.is_none().then_some(self.holds)
    }
}

/// As [`holds`], and says if the test could not be judged. One value that plainly passes settles it.
pub fn judge(test: &Test, subject: &impl Fields) -> Answer {
    if let Some((left, check)) = test.computed() {
        let Judgement { holds, problem } = decide(subject, left, check);
        return Answer { holds, cause: problem.as_ref().map(Cause::of) };
    }
    let mut answer = Answer::default();
    match test {
        Test::Value(left, Check::Matches { pattern, negated })
            if subject.ask_event(&|view| {
                view.whole_text(left).is_some_and(|it| pattern.rules_out(it))
            }) =>
        {
            answer.holds = *negated;
        }
        Test::Value(left, check) => {
            subject.evaluate(left, &mut |reached| {
                let holds = matches!(reached, Reached::Value(value) if passes(value, check));
                let cause = cause(left, reached, check);
                let is_settled = holds && cause.is_none();
                answer.holds |= holds;
                answer.cause = answer.cause.or(cause).filter(|_| !is_settled);
                is_settled
            });
        }
        Test::Action(wanted) => {
            answer.holds = holds(test, subject);
            answer.cause = match answer.holds {
                false if subject.ask_event(&|view| hides_script(view, wanted)) => {
                    Some(Cause::UnseenScript)
                }
                false if subject.ask_event(&|view| may_miss_file(view, wanted)) => {
                    Some(Cause::UnknownFolder)
                }
                _ => None,
            };
        }
        Test::Order(_) => answer.holds = holds(test, subject),
    }
    answer
}

/// The cause that [`judge`] would give, with no search of a text that is sure to have none.
pub fn unjudged_cause(test: &Test, subject: &impl Fields) -> Option<Cause> {
    match test {
        Test::Value(left, Check::Contains(Expr::Constant(_)) | Check::Matches { .. })
            if left.as_whole().is_some() =>
        {
            None
        }
        _ => judge(test, subject).cause,
    }
}

/// Why `check` cannot be judged on this result of `left`, if it cannot.
pub fn cause(left: &Expr, reached: Reached, check: &Check) -> Option<Cause> {
    match reached {
        Reached::Value(value) => type_mismatch(left, value, check),
        _ => obstacle(reached),
    }
}

pub fn holds(test: &Test, subject: &impl Fields) -> bool {
    match test {
        Test::Value(left, check) if !check.is_plain(left) => decide(subject, left, check).holds,
        Test::Value(left, check) => subject.any(left, &mut |value| passes(value, check)),
        Test::Action(test) => {
            subject.ask_event(&|view| view.actions().iter().any(|action| test.accepts(action)))
        }
        Test::Order(test) => subject.ask_event(&|view| super::in_step::answer(test, view)),
    }
}

/// Whether an event on its own, with no `error when`, passes a test.
pub fn passes_test(test: &Test, event: &Event) -> bool {
    holds(test, &View::new(event))
}

/// Whether an event gives each of these tests its answer.
pub fn gives_answers<'t>(view: &View, mut answers: impl Iterator<Item = (&'t Test, bool)>) -> bool {
    answers.all(|(test, answer)| holds(test, view) == answer)
}

/// Whether this value passes a check whose right side is constant.
pub fn accepts(check: &Check, value: &Json) -> bool {
    passes(Value::Json(value.parse().root()), check)
}

/// Whether `left` passes a check whose right side is constant.
fn passes(left: Value, check: &Check) -> bool {
    let mut constants = check.operands().iter().filter_map(Expr::as_constant).map(Value::from);
    match check {
        Check::Present => left.is_present(),
        Check::Compare(operator, _) => constants.any(|right| left.compares(*operator, right)),
        Check::In(_) | Check::MemberOf(_) => constants.any(|item| left.equals(item)),
        Check::Contains(_) | Check::ContainsAll(_) => constants.any(|right| {
            let wanted = right.text();
            left.has_text(|text| text.contains(&*wanted))
        }),
        Check::Matches { pattern, negated } => {
            left.has_text(|text| pattern.regex.is_match(text)) != *negated
        }
    }
}
