//! Answers about the order inside a step that no step can give together.
//!
//! Without these, `ok sh("a") < sh("b")` would not be known to imply `sh("a") < sh("b")`.

use foldhash::HashMap;
use indexmap::IndexSet;

use crate::compile::{ActionTest, OrderTest, Question, Selector, Term, Test, TestId};
use crate::run::Status;

/// Selectors with more patterns than this are related only if they are equal.
const MOST_PATTERNS: usize = 12;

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

/// Whether `large` selects each action that `small` does, whether or not `&&` vouches for it.
fn is_subset((small, small_status): Side, (large, large_status): Side) -> bool {
    let (Some(small), Some(large)) = (small, large) else { return small.is_none() };
    let terms = || small.terms.iter().chain(&large.terms);
    let reads_status = terms().any(|term| matches!(term, Term::Status(_)));
    if small == large && (small_status == large_status || !reads_status) {
        return true;
    }
    let plain = |test: &ActionTest| ActionTest { must_show: false, ..test.clone() };
    let mut patterns = IndexSet::new();
    for term in terms() {
        match term {
            Term::Action(test) => drop(patterns.insert(plain(test))),
            Term::Status(_) => {}
            Term::Name(_) | Term::Step(_) => return false,
        }
    }
    let selects = |selector: &Selector, matched: usize, is_shown: bool, status| {
        selector.formula.holds(|term| match &selector.terms[term] {
            Term::Action(test) => {
                let bit = patterns.get_index_of(&plain(test));
                bit.is_some_and(|bit| (matched >> bit) & 1 == 1) && (is_shown || !test.must_show)
            }
            term => *term == Term::Status(status),
        })
    };
    let is_whole =
        |selector| Status::ALL.into_iter().any(|status| selects(selector, 0, true, status));
    let ways = [
        (true, small_status, large_status),
        (false, small_status, large_status),
        (true, Status::Ok, Status::Ok),
    ];
    let is_included = |matched| {
        ways.into_iter().all(|(is_shown, ours, theirs)| {
            !selects(small, matched, is_shown, ours) || selects(large, matched, is_shown, theirs)
        })
    };
    patterns.len() <= MOST_PATTERNS
        && !is_whole(small)
        && !is_whole(large)
        && (0..1 << patterns.len()).all(is_included)
}
