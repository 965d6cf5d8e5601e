//! Gives every regular part of a rule its automaton.

use std::sync::Arc;

use super::letters::Letters;
use crate::automaton::{
    self, Bounds, Budget, Counter, Dfa, Machine, Precedence, Repetition, Response, TooBig,
};
use crate::compile::in_step::{InStep, Piece, Role};
use crate::compile::program::{EVERY_STEP, MatcherId, Order, Part, PartKind, PathItem, Scope};
use crate::diagnostic::{Code, Fault, Span};
use crate::limits;

/// Counting higher than this is done with a number and no table.
const LARGEST_COUNTING_TABLE: u64 = 256;

pub struct Builder<'b> {
    pub letters: Letters<'b>,
    pub budget: &'b mut Budget,
}

impl Builder<'_> {
    /// Works from the inside out, so that a failure points at the smallest part that is too big.
    pub fn build(&mut self, part: &mut Part) -> Result<(), Fault> {
        part.children_mut().iter_mut().try_for_each(|child| self.build(child))?;
        let machine = self.machine(part).map_err(|limit| too_big(limit, part.span))?;
        part.machine = machine.map(Arc::new);
        Ok(())
    }

    fn machine(&mut self, part: &Part) -> Result<Option<Machine>, TooBig> {
        if part.children().iter().any(|child| child.machine.is_none()) {
            return Ok(None);
        }
        let (letters, in_step) = (&self.letters, &part.in_step);
        let table = match &part.kind {
            PartKind::Count { of, bounds } => {
                let counter = self.counter(*of, *bounds);
                if bounds.ceiling() > LARGEST_COUNTING_TABLE {
                    return Ok(Some(Machine::Counter(counter)));
                }
                Some(counter.to_table(self.budget)?)
            }
            PartKind::Response { cause, effect, within } => {
                let cause = &letters.role(*cause, Role::Opens, in_step.undone);
                let effect = &letters.role(*effect, Role::Answers, None);
                let steps = letters.of(EVERY_STEP);
                let deadline = within.map(|within| (within, &steps));
                Some(Response { cause, effect, deadline }.build(self.budget)?)
            }
            PartKind::Order(order) => Some(self.order(order, in_step)?),
            PartKind::Path { items, .. } => Some(self.path(items)?),
            PartKind::After(scope) => self.after(scope, in_step, &scope.body)?,
            PartKind::Before(scope) => {
                self.scoped(scope, in_step, false, |inside| inside.table(&scope.body))?
            }
            PartKind::Not(inner) => self.table(inner)?.map(Dfa::complement),
            PartKind::And(parts) => self.all(parts, Self::table)?,
            PartKind::Or(parts) => {
                let negated =
                    |this: &mut Self, part: &Part| Ok(this.table(part)?.map(Dfa::complement));
                self.all(parts, negated)?.map(Dfa::complement)
            }
            PartKind::If(pair) => match (self.table(&pair[0])?, self.table(&pair[1])?) {
                (Some(premise), Some(then)) => Some(premise.complement().unite(then, self.budget)?),
                _ => None,
            },
            PartKind::Data(_) | PartKind::Fact(_) | PartKind::Surfaced(_) => None,
        };
        Ok(table.map(Machine::Table))
    }

    fn table(&mut self, part: &Part) -> Result<Option<Dfa>, TooBig> {
        if self.letters.are_whole_steps() {
            return part.machine.as_ref().map(|machine| machine.to_table(self.budget)).transpose();
        }
        self.machine(part)?.map(|machine| machine.to_table(self.budget)).transpose()
    }

    fn counter(&self, of: MatcherId, bounds: Bounds) -> Counter {
        Counter { counted: self.letters.role(of, Role::Counted, None), bounds }
    }

    /// The intersection of what `make` makes of each item.
    fn all<T>(
        &mut self,
        items: &[T],
        make: impl Fn(&mut Self, &T) -> Result<Option<Dfa>, TooBig>,
    ) -> Result<Option<Dfa>, TooBig> {
        let mut whole: Option<Dfa> = None;
        for item in items {
            whole = match (whole, make(self, item)?) {
                (Some(whole), Some(next)) => Some(whole.intersect(&next, self.budget)?),
                (whole, next) => whole.or(next),
            };
        }
        Ok(whole)
    }

    fn order(&mut self, order: &Order, in_step: &InStep) -> Result<Dfa, TooBig> {
        let letters = &self.letters;
        let (steps, starts) = (letters.of(EVERY_STEP), letters.batch_starts());
        let resetting = order.since.map(|since| letters.role(since, Role::Resets, None));
        let precedence = Precedence {
            enabling: &letters.role(order.earlier, Role::Grants, in_step.undone),
            guarded: &letters.role(order.later, Role::Needs, in_step.covered),
            resetting: resetting.as_ref(),
            fatal: &letters.stale(order.later, in_step.stale),
            batches: order.separate_batches.then_some((&steps, &starts)),
        };
        precedence.build(self.budget)
    }

    fn path(&mut self, items: &[PathItem]) -> Result<Dfa, TooBig> {
        let sets: Vec<_> = items.iter().map(|item| self.letters.of(item.matcher)).collect();
        let pairs = items.iter().zip(&sets);
        let items: Vec<_> = pairs
            .map(|(item, letters)| Repetition { letters, min: item.min, max: item.max })
            .collect();
        automaton::sequence(&items, &self.letters.of(EVERY_STEP), self.budget)
    }

    /// `after` runs one copy of its body for each anchor. For a one-sided bound only the strictest
    /// copy matters, which keeps the automaton small. So an "and" or a range is split into its sides.
    fn after(
        &mut self,
        scope: &Scope,
        in_step: &InStep,
        body: &Part,
    ) -> Result<Option<Dfa>, TooBig> {
        match body.kind {
            PartKind::And(ref parts) => {
                self.all(parts, |this, part| this.after(scope, in_step, part))
            }
            PartKind::Count {
                of,
                bounds: Bounds::Range { from: from @ 1.., until: until @ Some(_) },
            } => {
                let sides = [Bounds::Range { from, until: None }, Bounds::Range { from: 0, until }];
                self.all(&sides, |this, &bounds| {
                    this.scoped(scope, in_step, true, |inside| {
                        inside.counter(of, bounds).to_table(inside.budget).map(Some)
                    })
                })
            }
            _ => self.scoped(scope, in_step, true, |inside| inside.table(body)),
        }
    }

    fn scoped(
        &mut self,
        scope: &Scope,
        in_step: &InStep,
        is_after: bool,
        body: impl FnOnce(&mut Builder) -> Result<Option<Dfa>, TooBig>,
    ) -> Result<Option<Dfa>, TooBig> {
        let (letters, inside) = (&self.letters, self.letters.inside(&in_step.portions, is_after));
        self.budget.spend(inside.len())?;
        let Some(body) = body(&mut Builder { letters: inside, budget: self.budget })? else {
            return Ok(None);
        };
        let offsets = |piece: Piece| {
            let portions = in_step.portions.iter().zip(1..).filter(|(it, _)| it.piece == piece);
            portions.map(|(_, copy)| copy * letters.len()).collect()
        };
        let scope = automaton::Scope {
            anchor: &letters.of(scope.anchor),
            limit: &letters.of(scope.limit),
            inner: &letters.of(in_step.inner),
            only_inner: &letters.of(in_step.only_inner),
            heads: offsets(Piece::Head),
            inners: offsets(Piece::Inner),
            tails: offsets(Piece::Tail),
        };
        let budget = &mut *self.budget;
        if is_after { scope.after(&body, budget) } else { scope.before(&body, budget) }.map(Some)
    }
}

pub fn too_big(limit: TooBig, span: Span) -> Fault {
    let message = match limit {
        TooBig::States => {
            format!("this rule passes the limit of {} states", limits::STATES)
        }
        TooBig::Letters => {
            format!(
                "this rule tells apart more than the limit of {} kinds of event",
                limits::LETTERS
            )
        }
        TooBig::Work => {
            "this rule's states pass the limit on the size of a spec's automata".to_owned()
        }
    };
    Fault::new(Code::LimitExceeded, message, span, "it has too much to remember at once")
        .hint("use smaller counts, or give each side of an `and` a statement of its own")
}
