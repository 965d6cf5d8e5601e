//! Decides one test of an event or of a run.

use super::unjudged::{Cause, hides_script, may_miss_file, obstacle, type_mismatch};
use crate::compile::{Check, Expr, Test};
use crate::field::{Fields, Reached, Value, View};
use crate::json::{Json, Kind, decode_escapes};
use crate::run::{Event, Run};
use crate::syntax::ast::Comparison;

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
    let mut answer = Answer::default();
    match test {
        Test::Value(left, check) => {
            subject.evaluate(left, &mut |reached| {
                let holds =
                    matches!(reached, Reached::Value(value) if passes(value, check, subject));
                let cause = cause(left, reached, check, subject);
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
pub fn cause(left: &Expr, reached: Reached, check: &Check, subject: &impl Fields) -> Option<Cause> {
    match reached {
        Reached::Value(value) => type_mismatch(left, value, check, subject),
        _ => obstacle(reached),
    }
}

pub fn holds(test: &Test, subject: &impl Fields) -> bool {
    match test {
        Test::Value(left, check) => subject.any(left, &mut |value| passes(value, check, subject)),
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

/// Whether an event on its own gives each of these tests its answer.
pub fn gives_answers<'t>(
    event: &Event,
    mut answers: impl Iterator<Item = (&'t Test, bool)>,
) -> bool {
    let view = View::new(event);
    answers.all(|(test, answer)| holds(test, &view) == answer)
}

/// Whether this value passes a check whose right side is constant.
pub fn accepts(check: &Check, value: &Json) -> bool {
    passes(Value::Json(value.parse().root()), check, &Run::new())
}

/// Whether `left` passes `check` with some value of its right side.
fn passes(left: Value, check: &Check, subject: &impl Fields) -> bool {
    match check {
        Check::Present => left.kind() != Kind::Null && left.as_bool() != Some(false),
        Check::Compare(operator, right) => subject.any(right, &mut |right| match operator {
            Comparison::Equal => left.equals(right),
            Comparison::NotEqual => !left.equals(right),
            _ => left.order(right).is_some_and(|order| operator.accepts(order)),
        }),
        Check::In(items) => {
            items.iter().any(|item| subject.any(item, &mut |item| left.equals(item)))
        }
        Check::Contains(right) => subject.any(right, &mut |right| {
            let wanted = right.text();
            is_found(left, |text| text.contains(&*wanted))
        }),
        Check::Matches { pattern, negated } => {
            is_found(left, |text| pattern.regex.is_match(text)) != *negated
        }
    }
}

/// Searches a value's text as it stands, and then with its JSON escapes decoded.
fn is_found(value: Value, search: impl Fn(&str) -> bool) -> bool {
    let text = value.text();
    search(&text) || decode_escapes(&text).is_some_and(|decoded| search(&decoded))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::{Constant, Field, Root, Segment};

    /// No spec can write a field on the right, so these tests are built by hand.
    #[test]
    fn either_side_of_a_test_is_an_expression() {
        let mut event = Event::step("a");
        let args = serde_json::json!({"n": 2, "text": "2.0", "list": [1, 3], "yes": true});
        event.args = Some(Json::from_value(args));
        let answer = |left: &Expr, operator, right: &Expr| {
            let test = Test::Value(left.clone(), Check::Compare(operator, right.clone()));
            let answer = judge(&test, &View::new(&event));
            assert_eq!(answer.holds, passes_test(&test, &event));
            answer.certain()
        };
        let [n, text, list, yes, missing] = ["n", "text", "list", "yes", "x"].map(Expr::argument);
        let path = vec![Segment::Key("list".to_owned()), Segment::Each];
        let each = Expr::Field(Field { root: Root::Args, path });
        let len = |expr: &Expr| Expr::Len(Box::new(expr.clone()));
        let three = Expr::Constant(Constant::Number(3.into()));

        assert_eq!(answer(&n, Comparison::Equal, &text), Some(true));
        assert_eq!(answer(&n, Comparison::Equal, &len(&list)), Some(true));
        assert_eq!(answer(&three, Comparison::Greater, &n), Some(true));
        assert_eq!(answer(&n, Comparison::Less, &each), Some(true));
        assert_eq!(answer(&three, Comparison::Less, &each), Some(false));
        assert_eq!(answer(&n, Comparison::NotEqual, &missing), Some(false));
        assert_eq!(answer(&n, Comparison::Less, &yes), None);
        assert_eq!(answer(&n, Comparison::Equal, &list), None);
        assert_eq!(answer(&n, Comparison::Equal, &len(&n)), None);
    }
}
