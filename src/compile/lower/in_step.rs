//! Adds the matchers that tell a rule the order of a step's actions. See [`crate::compile::in_step`].

use super::context::Lowerer;
use crate::automaton::Bounds;
use crate::compile::in_step::{
    Cut, Exception, InStep, OrderTest, Piece, Portion, Question, Role, Within, whole_steps,
};
use crate::compile::noun::Noun;
use crate::compile::predicate::Test;
use crate::compile::program::{Atom, Matcher, MatcherId, Order, Part, PartKind, Scope};
use crate::compile::selector::Selector;
use crate::diagnostic::Span;
use crate::formula::Formula;
use crate::run::Status;

/// One thing that a scope's body asks of a stretch.
struct Ask {
    key: (MatcherId, Role),
    question: Question<MatcherId>,
    /// Whether a yes works against the body. `None` if either answer can.
    is_bad: Option<bool>,
}

impl Lowerer<'_> {
    pub fn order_actions(&mut self, part: &mut Part) {
        part.children_mut().iter_mut().for_each(|child| self.order_actions(child));
        part.in_step = match &part.kind {
            PartKind::Order(order) => self.precedence(order),
            PartKind::Response { cause, effect, .. } => {
                InStep { undone: self.ends_with(*cause, *effect), ..InStep::default() }
            }
            PartKind::After(scope) => self.cuts(scope, true),
            PartKind::Before(scope) => self.cuts(scope, false),
            _ => InStep::default(),
        };
    }

    pub fn precedence(&mut self, order: &Order) -> InStep {
        let Order { earlier, later, since, separate_batches } = *order;
        // `<<` asks for a result that the agent has seen, which one in the same step is not.
        let credited = Some(earlier).filter(|&it| !separate_batches && self.has_actions(it));
        let since = since.filter(|&it| self.has_actions(it));
        let mut in_step = InStep::default();
        if self.has_actions(later) {
            in_step.covered = credited.map(|earlier| {
                let base = Formula::all([self.with_credit(earlier), self.formula_of(later)]);
                let test = self.asks(Question::Covered { earlier, later, since }, None);
                self.derive(Formula::all([base, test]), earlier, "and then", later)
            });
            in_step.stale = since.map(|since| {
                let is_covered = Formula::any(in_step.covered.map(|it| self.formula_of(it)));
                let base = [self.formula_of(since), self.formula_of(later), is_covered.negate()];
                let test = self.asks(Question::Stale { earlier: credited, later, since }, None);
                self.derive(Formula::all(base.into_iter().chain([test])), since, "and then", later)
            });
        }
        in_step.undone = since.and_then(|since| self.ends_with(earlier, since));
        in_step
    }

    pub fn ends_with(&mut self, first: MatcherId, second: MatcherId) -> Option<MatcherId> {
        let [wide, narrow] = [first, second].map(|id| self.program.selector(id));
        // If each `second` is a `first`, none comes after them all.
        let is_included = || Status::ALL.into_iter().all(|it| narrow.is_subset(it, &wide, it));
        (wide.has_actions() && narrow.has_actions() && !is_included()).then(|| {
            let test = self.asks(Question::EndsWith { first, second }, None);
            let formula = Formula::all([self.formula_of(first), self.formula_of(second), test]);
            self.derive(formula, first, "and finally", second)
        })
    }

    fn cuts(&mut self, scope: &Scope, is_after: bool) -> InStep {
        let Scope { anchor, limit, .. } = *scope;
        let cut = |piece| Cut { is_after, anchor, limit, piece };
        let (opener, closer) = if is_after { (Some(anchor), limit) } else { (limit, Some(anchor)) };
        let [opens, closes] = [opener, closer].map(|it| it.filter(|&it| self.has_actions(it)));
        let mut in_step = InStep::default();
        if let (Some(opener), Some(closer)) = (opens, closes) {
            let both = [self.formula_of(opener), self.formula_of(closer)];
            let has_inner = self.asks(Question::Has(cut(Piece::Inner)), None);
            let inner = Formula::all(both.into_iter().chain([has_inner]));
            let outer = if is_after { Piece::Tail } else { Piece::Head };
            let has_outer = self.asks(Question::Has(cut(outer)), None);
            let only_inner = Formula::all([inner.clone(), has_outer.negate()]);
            in_step.inner = Some(self.derive(inner, opener, "and then", closer));
            in_step.only_inner = Some(self.derive(only_inner, opener, "only with", closer));
        }
        if let Some((inner, edge)) = self.scope_with_actions(&scope.body).zip(opens.or(closes)) {
            let edge = self.program.matcher(edge).span;
            let fault = whole_steps(inner, "this scope is inside another")
                .also(edge, "it does not see the rest of a step that this cuts");
            self.faults.warnings.push(fault.hint("`<`, `->` and `since` can stand in its place"));
        }
        let mut asks = Vec::new();
        self.collect_asks(&scope.body, false, &mut asks);
        let pieces = [
            (Piece::Head, closes, closes),
            (Piece::Inner, opens, in_step.inner),
            (Piece::Tail, opens, opens),
        ];
        for (piece, edge, present) in pieces.into_iter().filter(|_| !asks.is_empty()) {
            let (Some(edge), Some(present)) = (edge, present) else { continue };
            // Many stretches are read as their worst. If that depends on the state, as both extremes.
            let is_single = piece == if is_after { Piece::Head } else { Piece::Tail };
            let has_extremes = !is_single && asks.iter().any(|ask| ask.is_bad.is_none());
            for &extreme in if has_extremes { &[true, false][..] } else { &[true] } {
                let role = |ask: &Ask| {
                    let in_each = !is_single && !ask.is_bad.unwrap_or(extreme);
                    let test = self.asks(ask.question, Some(Within { cut: cut(piece), in_each }));
                    let base = [self.formula_of(present), self.with_credit(ask.key.0), test];
                    let words = if piece == Piece::Head { "before" } else { "after" };
                    (ask.key, self.derive(Formula::all(base), ask.key.0, words, edge))
                };
                let roles = asks.iter().map(role).collect();
                in_step.portions.push(Portion { piece, roles });
            }
        }
        in_step
    }

    fn scope_with_actions(&self, body: &Part) -> Option<Span> {
        let is_scope = |part: &&Part| matches!(part.kind, PartKind::After(_) | PartKind::Before(_));
        let has_actions = |part: &&Part| {
            part.descendants().flat_map(Part::matchers).any(|id| self.has_actions(id))
        };
        body.descendants().filter(is_scope).find(has_actions).map(|part| part.span)
    }

    /// A path, and a scope inside a scope, read whole steps only.
    fn collect_asks(&self, part: &Part, is_negated: bool, asks: &mut Vec<Ask>) {
        let mut ask = |of: MatcherId, role, question, is_bad: Option<bool>| {
            let is_bad = is_bad.map(|is_bad| is_bad != is_negated);
            asks.extend(self.has_actions(of).then_some(Ask { key: (of, role), question, is_bad }));
        };
        let unless_followed = |of, next: Option<MatcherId>| match next {
            Some(next) => Question::Unless(of, Exception::FollowedBy(next)),
            None => Question::Occurs(of),
        };
        match part.kind {
            PartKind::Count { of, bounds } => {
                let is_bad = match bounds {
                    Bounds::Range { from: 0, .. } => Some(true),
                    Bounds::Range { until: None, .. } => Some(false),
                    _ => None,
                };
                ask(of, Role::Counted, Question::Occurs(of), is_bad);
            }
            PartKind::Response { cause, effect, .. } => {
                ask(cause, Role::Opens, unless_followed(cause, Some(effect)), Some(true));
                ask(effect, Role::Answers, Question::Occurs(effect), Some(false));
            }
            PartKind::Order(Order { earlier, later, since, separate_batches }) => {
                let credited = (!separate_batches).then_some(earlier);
                let needs = credited.map_or(Question::Occurs(later), |earlier| {
                    Question::Unless(later, Exception::CoveredBy { earlier, since })
                });
                ask(later, Role::Needs, needs, Some(true));
                ask(earlier, Role::Grants, unless_followed(earlier, since), Some(false));
                if let Some(since) = since {
                    let stale = Question::Stale { earlier: credited, later, since };
                    ask(later, Role::Stale, stale, Some(true));
                    ask(since, Role::Resets, Question::Occurs(since), Some(true));
                }
            }
            PartKind::After(_) | PartKind::Before(_) => {}
            _ => {
                for (index, child) in part.children().iter().enumerate() {
                    let negates = matches!(part.kind, PartKind::Not(_) | PartKind::If(_));
                    self.collect_asks(child, is_negated != (negates && index == 0), asks);
                }
            }
        }
    }

    fn formula_of(&self, id: MatcherId) -> Formula<Atom> {
        self.program.matcher(id).formula.clone()
    }

    fn has_actions(&self, id: MatcherId) -> bool {
        self.program.selector(id).has_actions()
    }

    /// The steps in which an action may count as `id`, if `&&` proves that it succeeded.
    fn with_credit(&self, id: MatcherId) -> Formula<Atom> {
        self.formula_of(id).replace_marked(&mut |atom, is_wanted| match atom {
            Atom::Status(Status::Ok) if is_wanted => Formula::Constant(true),
            Atom::Test(test) if is_wanted && self.program.test(test).must_show() => {
                Formula::Constant(true)
            }
            _ => Formula::Atom(atom),
        })
    }

    fn asks(
        &mut self,
        question: Question<MatcherId>,
        within: Option<Within<MatcherId>>,
    ) -> Formula<Atom> {
        let mut select = |id: &MatcherId| self.program.selector(*id);
        let question = question.map(&mut select);
        let within = within.map(|it| Within { cut: it.cut.map(&mut select), in_each: it.in_each });
        let test = OrderTest { question, within, status: Status::Unset };
        let reads_status = test.selectors().into_iter().any(Selector::reads_status);
        let mut supposing = |status| {
            let test = Test::Order(Box::new(OrderTest { status, ..test.clone() }));
            Formula::Atom(Atom::Test(self.add_test(test)))
        };
        if !reads_status {
            return supposing(Status::Unset);
        }
        Formula::any(
            Status::ALL.map(|status| {
                Formula::all([Formula::Atom(Atom::Status(status)), supposing(status)])
            }),
        )
    }

    fn derive(
        &mut self,
        formula: Formula<Atom>,
        first: MatcherId,
        words: &str,
        second: MatcherId,
    ) -> MatcherId {
        let (first, second) = (self.program.matcher(first), self.program.matcher(second));
        let (noun, span) = (Noun::in_one_step(&first.noun, words, &second.noun), first.span);
        self.program.matchers.push(Matcher { formula, noun, span, is_written: false });
        MatcherId(self.program.matchers.len() - 1)
    }
}
