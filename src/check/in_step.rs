//! Answers a question about the order of one step's actions. A scope that cuts the step many times
//! asks once for each stretch.

use std::ops::Range;

use super::predicate::holds;
use crate::action::Action;
use crate::compile::{Cut, Exception, OrderTest, Piece, Question, Selector, Term};
use crate::field::View;
use crate::limits;
use crate::run::Status;

/// The actions that a matcher selects, by index.
pub struct Selected {
    /// It matches the step, but by its name or a field: it is neither before nor after any action.
    is_whole: bool,
    pub own: Vec<usize>,
    /// Those that it selects once they are known to have succeeded.
    pub if_succeeded: Vec<usize>,
}

struct Stretch {
    actions: Range<usize>,
    /// The action for whose sake it is read. What has succeeded if that one runs counts as ok.
    up_to: Option<usize>,
    /// Whether a match of the whole step lies in it.
    has_whole: bool,
}

pub fn answer(test: &OrderTest, view: &View) -> bool {
    let actions = view.actions();
    let mut select = |selector| select(selector, view, test.status);
    let Some(within) = &test.within else {
        let all = Stretch { actions: 0..actions.len(), up_to: None, has_whole: true };
        return actions.len() > 1 && all.answer(&test.question.map(&mut select), actions);
    };
    let stretches = stretches(&within.cut.map(&mut select), actions.len());
    if stretches.is_empty() {
        return false;
    }
    let is_scanned = matches!(
        test.question,
        Question::Stale { .. } | Question::Unless(_, Exception::CoveredBy { .. })
    );
    let length: usize = stretches.iter().map(|stretch| stretch.actions.len()).sum();
    if is_scanned && length > limits::STRETCH_ACTIONS {
        // The answer that works against the rule.
        return !within.in_each;
    }
    let question = test.question.map(&mut select);
    let mut answers = stretches.iter().map(|stretch| stretch.answer(&question, actions));
    if within.in_each { answers.all(|it| it) } else { answers.any(|it| it) }
}

pub fn select(selector: &Selector, view: &View, status: Status) -> Selected {
    let of_step = Vec::from_iter(selector.terms.iter().map(|term| match term {
        Term::Name(names) => names.matches(&view.event.name),
        Term::Status(wanted) | Term::StepStatus(wanted) => *wanted == status,
        Term::Step(test) => holds(test, view),
        Term::Action(_) => false,
    }));
    let selects = |action: &Action, has_succeeded: bool| {
        selector.formula.holds(|term| match &selector.terms[term] {
            Term::Action(test) if has_succeeded => test.selects(action),
            Term::Action(test) => test.accepts(action),
            Term::Status(wanted) if has_succeeded => *wanted == Status::Ok,
            _ => of_step[term],
        })
    };
    let is_whole = selector.formula.holds(|term| of_step[term]);
    let has_place = !is_whole
        && !selector.formula.holds(|term| match selector.terms[term] {
            Term::Status(wanted) => wanted == Status::Ok,
            _ => of_step[term],
        });
    let all = |has_succeeded| {
        let actions = view.actions().iter().enumerate();
        actions.filter(|(_, action)| selects(action, has_succeeded)).map(|(at, _)| at).collect()
    };
    Selected {
        is_whole,
        own: if is_whole { Vec::new() } else { all(false) },
        if_succeeded: if has_place { all(true) } else { Vec::new() },
    }
}

/// `after` leaves its anchor and its limit out of a stretch. `before` takes its limit in.
fn stretches(cut: &Cut<Selected>, length: usize) -> Vec<Stretch> {
    let (anchors, limits) = (&cut.anchor.own, cut.limit.as_ref().map_or(&[][..], |it| &it.own));
    let is_limit_whole = cut.limit.as_ref().is_some_and(|limit| limit.is_whole);
    let plain = |actions, up_to| Stretch { actions, up_to, has_whole: false };
    let of_anchor = |&anchor: &usize| {
        let (piece, stretch) = if cut.is_after {
            match limits.get(limits.partition_point(|&limit| limit <= anchor)) {
                Some(&limit) => (Piece::Inner, plain(anchor + 1..limit, Some(limit))),
                None => (Piece::Tail, plain(anchor + 1..length, None)),
            }
        } else {
            match limits[..limits.partition_point(|&limit| limit < anchor)].last() {
                Some(&limit) => (Piece::Inner, plain(limit..anchor, Some(anchor))),
                None => (Piece::Head, plain(0..anchor, Some(anchor))),
            }
        };
        (piece == cut.piece).then_some(stretch)
    };
    match (cut.is_after, cut.piece) {
        (true, Piece::Head) => Vec::from_iter(limits.first().map(|&end| plain(0..end, Some(end)))),
        (false, Piece::Tail) => {
            let start = limits.last().copied().or(is_limit_whole.then_some(0));
            let tail = |start| Stretch { actions: start..length, up_to: None, has_whole: true };
            Vec::from_iter(start.map(tail))
        }
        _ => anchors.iter().filter_map(of_anchor).collect(),
    }
}

impl Stretch {
    fn answer(&self, question: &Question<Selected>, actions: &[Action]) -> bool {
        let last = |of: &Selected| self.last(of, self.actions.end, actions);
        let occurs = |of: &Selected| (of.is_whole && self.has_whole) || last(of).is_some();
        let ends_with = |first: &Selected, second| !first.is_whole && last(first) < last(second);
        // The latest `earlier` and `since` before an action. One that is both comes as `since` first.
        let latest = |at: usize, earlier: Option<&Selected>, since: Option<&Selected>| {
            [earlier, since].map(|of| {
                let credited = self.credited(of?, Some(at), actions).max();
                self.last(of?, at, actions).max(credited)
            })
        };
        let is_covered = |earlier, later: &Selected, since| {
            let has_own = |at: usize| {
                let [earlier, since] = latest(at, Some(earlier), since);
                earlier.is_some() && earlier >= since
            };
            !later.is_whole && self.all(later, actions).all(has_own)
        };
        match question {
            Question::Occurs(of) => occurs(of),
            Question::Covered { earlier, later, since } => {
                is_covered(earlier, later, since.as_ref())
            }
            Question::Stale { earlier, later, since } => self.all(later, actions).any(|at| {
                let [earlier, since] = latest(at, earlier.as_ref(), Some(since));
                earlier < since
            }),
            Question::EndsWith { first, second } => ends_with(first, second),
            Question::Unless(of, Exception::FollowedBy(next)) => occurs(of) && !ends_with(of, next),
            Question::Unless(of, Exception::CoveredBy { earlier, since }) => {
                occurs(of) && !is_covered(earlier, of, since.as_ref())
            }
            Question::Has(cut) => !stretches(cut, actions.len()).is_empty(),
        }
    }

    /// The actions of `of` in the stretch, in no order.
    fn all(&self, of: &Selected, actions: &[Action]) -> impl Iterator<Item = usize> {
        let own = self.own(of, self.actions.end).iter().copied();
        own.chain(self.credited(of, self.up_to, actions))
    }

    /// The last of them before `end`.
    fn last(&self, of: &Selected, end: usize, actions: &[Action]) -> Option<usize> {
        let credited = self.credited(of, self.up_to, actions).filter(|&at| at < end);
        credited.chain(self.own(of, end).last().copied()).max()
    }

    fn own<'s>(&self, of: &'s Selected, end: usize) -> &'s [usize] {
        let position = |edge| of.own.partition_point(|&at| at < edge);
        &of.own[position(self.actions.start)..position(end)]
    }

    /// Those that count as `of` because the action `running` runs only if they succeeded.
    fn credited(
        &self,
        of: &Selected,
        running: Option<usize>,
        actions: &[Action],
    ) -> impl Iterator<Item = usize> {
        let guards =
            running.into_iter().flat_map(|at| &actions[at].guarded_by).map(|&at| at as usize);
        guards.filter(|at| self.actions.contains(at) && of.if_succeeded.binary_search(at).is_ok())
    }
}
