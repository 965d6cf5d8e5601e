//! Order inside a step, as data.
//!
//! A letter stays one whole step, so counts and witnesses need nothing new. Where the order of a
//! step's actions can matter to a rule, the rule gets further matchers, which no spec writes. Each
//! asks an [`OrderTest`] of a step that has the rule's own matchers in it.

use super::atoms::MatcherId;
use super::predicate::Test;
use super::selector::{Selector, Term};
use crate::diagnostic::{Code, Fault, Span};
use crate::run::Status;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OrderTest {
    pub question: Question<Selector>,
    /// Where it is asked, if not of the whole step.
    pub within: Option<Within<Selector>>,
    /// The status to suppose. The formula around the test asks for the real one, so a guard can
    /// try each before the call has run.
    pub status: Status,
}

/// A question about the actions that some matchers select.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question<M> {
    Occurs(M),
    /// Each `later` has an `earlier` before it, with no `since` between.
    Covered {
        earlier: M,
        later: M,
        since: Option<M>,
    },
    /// Some `later` has a `since` before it, with no `earlier` between.
    Stale {
        earlier: Option<M>,
        later: M,
        since: M,
    },
    /// A `second` comes after every `first`.
    EndsWith {
        first: M,
        second: M,
    },
    /// The matcher occurs, and the question's answer is no.
    Unless(M, Exception<M>),
    /// The scope has such a stretch in the step.
    Has(Cut<M>),
}

/// The questions that [`Question::Unless`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exception<M> {
    CoveredBy { earlier: M, since: Option<M> },
    FollowedBy(M),
}

/// The stretches of one kind that a scope cuts from a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cut<M> {
    pub is_after: bool,
    pub anchor: M,
    pub limit: Option<M>,
    pub piece: Piece,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    /// It began in an earlier step, and ends in this one.
    Head,
    Inner,
    /// It begins in this step, and goes on after it.
    Tail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Within<M> {
    pub cut: Cut<M>,
    /// The answer must be yes in each stretch, and not just in one.
    pub in_each: bool,
}

/// What a matcher does to the automaton of its part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Counted,
    Needs,
    Stale,
    Grants,
    Resets,
    Opens,
    Answers,
}

/// The further matchers of one part.
#[derive(Debug, Default)]
pub struct InStep {
    /// `a < b`: the step has its own `a` for each `b`.
    pub covered: Option<MatcherId>,
    /// `a < b since c`: it has a `c` and then a `b`, with no `a` between.
    pub stale: Option<MatcherId>,
    /// `a < b since c`: a `c` follows its last `a`. `a -> b`: a `b` does.
    pub undone: Option<MatcherId>,
    /// A scope: a stretch begins and ends in the step.
    pub inner: Option<MatcherId>,
    /// A scope: each of the step's anchors belongs to such a stretch.
    pub only_inner: Option<MatcherId>,
    pub portions: Vec<Portion>,
}

/// What a scope's body reads of a step that the scope cuts.
#[derive(Debug)]
pub struct Portion {
    pub piece: Piece,
    /// For a matcher of the body and its role, the steps in whose portion it has that role.
    pub roles: Vec<((MatcherId, Role), MatcherId)>,
}

/// The warning that order inside a step is not followed at `span`.
pub fn whole_steps(span: Span, why: &str) -> Fault {
    let message = "this goes by whole steps, and not by the order of the commands in a step";
    Fault::new(Code::WholeSteps, message, span, why)
}

impl InStep {
    pub fn matchers(&self) -> impl Iterator<Item = MatcherId> {
        let own = [self.covered, self.stale, self.undone, self.inner, self.only_inner];
        let roles = self.portions.iter().flat_map(|portion| &portion.roles);
        own.into_iter().flatten().chain(roles.map(|&(_, id)| id))
    }
}

impl OrderTest {
    pub fn selectors(&self) -> Vec<&Selector> {
        let mut all = Vec::new();
        self.question.map(&mut |selector| all.push(selector));
        self.within.as_ref().map(|within| within.cut.map(&mut |selector| all.push(selector)));
        all
    }

    /// The same question, with `change` made to each test that it asks of the whole step.
    pub fn with_step_tests(&self, change: &impl Fn(&Test) -> Test) -> Self {
        let term = |term: &Term| match term {
            Term::Step(test) => Term::Step(change(test)),
            _ => term.clone(),
        };
        let to = &mut |it: &Selector| Selector {
            formula: it.formula.clone(),
            terms: it.terms.iter().map(term).collect(),
        };
        let within =
            self.within.as_ref().map(|it| Within { cut: it.cut.map(to), in_each: it.in_each });
        Self { question: self.question.map(to), within, status: self.status }
    }

    /// The tests that it asks of the whole step.
    pub fn step_tests(&self) -> impl Iterator<Item = &Test> {
        let terms = self.selectors().into_iter().flat_map(|selector| &selector.terms);
        terms.filter_map(|term| if let Term::Step(test) = term { Some(test) } else { None })
    }
}

impl<M> Question<M> {
    pub fn map<'m, N>(&'m self, to: &mut impl FnMut(&'m M) -> N) -> Question<N> {
        match self {
            Self::Occurs(of) => Question::Occurs(to(of)),
            Self::Covered { earlier, later, since } => Question::Covered {
                earlier: to(earlier),
                later: to(later),
                since: since.as_ref().map(to),
            },
            Self::Stale { earlier, later, since } => Question::Stale {
                later: to(later),
                since: to(since),
                earlier: earlier.as_ref().map(to),
            },
            Self::EndsWith { first, second } => {
                Question::EndsWith { first: to(first), second: to(second) }
            }
            Self::Unless(of, Exception::FollowedBy(next)) => {
                Question::Unless(to(of), Exception::FollowedBy(to(next)))
            }
            Self::Unless(of, Exception::CoveredBy { earlier, since }) => Question::Unless(
                to(of),
                Exception::CoveredBy { earlier: to(earlier), since: since.as_ref().map(to) },
            ),
            Self::Has(cut) => Question::Has(cut.map(to)),
        }
    }
}

impl<M> Cut<M> {
    pub fn map<'m, N>(&'m self, to: &mut impl FnMut(&'m M) -> N) -> Cut<N> {
        let (anchor, limit) = (to(&self.anchor), self.limit.as_ref().map(to));
        Cut { is_after: self.is_after, anchor, limit, piece: self.piece }
    }
}
