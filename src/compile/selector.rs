//! A matcher in the form that is asked of one action of a step.

use indexmap::IndexSet;

use super::action_test::ActionTest;
use super::names::NameSet;
use super::predicate::Test;
use crate::formula::Formula;
use crate::run::Status;

/// Selectors with more patterns than this are related only if they are equal.
const MOST_PATTERNS: usize = 12;

/// It needs none of its program's tables, so those of two programs can be compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Selector {
    /// Over the indexes of `terms`.
    pub formula: Formula<usize>,
    pub terms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Name(NameSet),
    /// An action that `&&` vouches for is ok.
    Status(Status),
    /// After `except`, a status is that of the whole step.
    StepStatus(Status),
    /// Asked of the whole step. So is an action's test after `except`.
    Step(Test),
    Action(ActionTest),
}

impl Selector {
    pub fn has_actions(&self) -> bool {
        self.formula.atoms().into_iter().any(|term| matches!(self.terms[term], Term::Action(_)))
    }

    pub fn reads_status(&self) -> bool {
        self.terms.iter().any(|term| matches!(term, Term::Status(_) | Term::StepStatus(_)))
    }

    /// Whether `other` is known to select each action that this does, whether or not `&&` vouches
    /// for it. Each supposes a status of the step.
    pub fn is_subset(&self, status: Status, other: &Self, other_status: Status) -> bool {
        let terms = || self.terms.iter().chain(&other.terms);
        if self == other && (status == other_status || !self.reads_status()) {
            return true;
        }
        let plain = |test: &ActionTest| ActionTest { must_show: false, ..test.clone() };
        let mut patterns = IndexSet::new();
        for term in terms() {
            match term {
                Term::Action(test) => drop(patterns.insert(plain(test))),
                Term::Status(_) => {}
                Term::Name(_) | Term::StepStatus(_) | Term::Step(_) => return false,
            }
        }
        let selects = |selector: &Selector, matched: usize, is_shown: bool, status| {
            selector.formula.holds(|term| match &selector.terms[term] {
                Term::Action(test) => {
                    let bit = patterns.get_index_of(&plain(test));
                    bit.is_some_and(|bit| (matched >> bit) & 1 == 1)
                        && (is_shown || !test.must_show)
                }
                term => *term == Term::Status(status),
            })
        };
        let is_whole =
            |selector| Status::ALL.into_iter().any(|status| selects(selector, 0, true, status));
        let ways = [
            (true, status, other_status),
            (false, status, other_status),
            (true, Status::Ok, Status::Ok),
        ];
        let is_included = |matched| {
            ways.into_iter().all(|(is_shown, ours, theirs)| {
                !selects(self, matched, is_shown, ours) || selects(other, matched, is_shown, theirs)
            })
        };
        patterns.len() <= MOST_PATTERNS
            && !is_whole(self)
            && !is_whole(other)
            && (0..1 << patterns.len()).all(is_included)
    }
}
