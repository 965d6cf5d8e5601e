//! Answers about the order inside a step that no step can give together.
//!
//! Without these, `ok sh("a") < sh("b")` would not be known to imply `sh("a") < sh("b")`.

use foldhash::HashMap;
use indexmap::IndexSet;

use crate::compile::{OrderTest, Question, Selector, Test, TestId};
use crate::run::Status;

type Answer = (TestId, bool);

#[derive(Default)]
pub struct Conflicts(HashMap<(TestId, Answer), bool>);

impl Conflicts {
    /// `true` only if no step can give these answers.
    pub fn rule_out(&mut self, answers: &[Answer], tests: &IndexSet<Test>) -> bool {
        let orders = answers.iter().filter_map(|&(id, answer)| match &tests[id.0] {
            Test::Order(test) => Some((id, &**test, answer)),
            _ => None,
        });
        orders.clone().filter(|&(.., answer)| answer).any(|(id, holding, _)| {
            orders.clone().any(|(other_id, other, answer)| {
                let conflict = || settled_by(holding, other) == Some(!answer);
                *self.0.entry((id, (other_id, answer))).or_insert_with(conflict)
            })
        })
    }
}

/// A selector, with the status that its test supposes. With none, it selects nothing.
type Side<'s> = (Option<&'s Selector>, Status);

/// The answer to `other` in every step of which `holding` holds, if it is known.
fn settled_by(holding: &OrderTest, other: &OrderTest) -> Option<bool> {
    if holding.within != other.within {
        return None;
    }
    let (first, second) = (holding.status, other.status);
    let grows = |ours, theirs| is_subset((ours, first), (theirs, second));
    let shrinks = |ours, theirs| is_subset((theirs, second), (ours, first));
    match (&holding.question, &other.question) {
        (Question::Occurs(ours), Question::Occurs(theirs)) => {
            grows(Some(ours), Some(theirs)).then_some(true)
        }
        (Question::EndsWith { first, second }, Question::EndsWith { first: a, second: b }) => {
            (shrinks(Some(first), Some(a)) && grows(Some(second), Some(b))).then_some(true)
        }
        (
            Question::Covered { earlier, later, since },
            Question::Covered { earlier: a, later: b, since: c },
        ) => (grows(Some(earlier), Some(a))
            && shrinks(Some(later), Some(b))
            && shrinks(since.as_ref(), c.as_ref()))
        .then_some(true),
        (Question::Stale { earlier, later, since }, theirs) => {
            let (a, b, c, answer) = match theirs {
                Question::Stale { earlier, later, since } => {
                    (earlier.as_ref(), later, Some(since), true)
                }
                Question::Covered { earlier, later, since } => {
                    (Some(earlier), later, since.as_ref(), false)
                }
                _ => return None,
            };
            (shrinks(earlier.as_ref(), a) && grows(Some(later), Some(b)) && grows(Some(since), c))
                .then_some(answer)
        }
        _ => None,
    }
}

fn is_subset((small, small_status): Side, (large, large_status): Side) -> bool {
    let (Some(small), Some(large)) = (small, large) else { return small.is_none() };
    small.is_subset(small_status, large, large_status)
}
