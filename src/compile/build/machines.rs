//! Gives every regular part of a rule its automaton.

use std::sync::Arc;

use crate::automaton::{
    self, Bounds, Budget, Counter, Dfa, Machine, Precedence, Repetition, Response, TooBig,
};
use crate::compile::alphabet::Alphabet;
use crate::compile::program::{EVERY_STEP, Order, Part, PartKind, PathItem, Scope};
use crate::diagnostic::{Code, Fault, Span};
use crate::limits;

/// Counting higher than this is done with a number and no table.
const LARGEST_COUNTING_TABLE: u64 = 256;

pub struct Builder<'b> {
    pub alphabet: &'b Alphabet,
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
        let letters = |matcher| self.alphabet.letters_of(matcher);
        let table = match &part.kind {
            PartKind::Count { of, bounds } => {
                let counter = Counter { counted: letters(*of), bounds: *bounds };
                if bounds.ceiling() > LARGEST_COUNTING_TABLE {
                    return Ok(Some(Machine::Counter(counter)));
                }
                Some(counter.to_table(self.budget)?)
            }
            PartKind::Response { cause, effect, within } => {
                let (cause, effect, steps) =
                    (&letters(*cause), &letters(*effect), letters(EVERY_STEP));
                let deadline = within.map(|within| (within, &steps));
                Some(Response { cause, effect, deadline }.build(self.budget)?)
            }
            PartKind::Order(order) => Some(self.order(order)?),
            PartKind::Path { items, .. } => Some(self.path(items)?),
            PartKind::After(scope) => self.after(scope, &scope.body)?,
            PartKind::Before(scope) => {
                let body = self.table(&scope.body)?;
                body.map(|body| self.scoped(scope, &body, false)).transpose()?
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
        part.machine.as_ref().map(|machine| machine.to_table(self.budget)).transpose()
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

    fn order(&mut self, order: &Order) -> Result<Dfa, TooBig> {
        let letters = |matcher| self.alphabet.letters_of(matcher);
        let (steps, starts) = (letters(EVERY_STEP), self.alphabet.batch_starts());
        let precedence = Precedence {
            enabling: &letters(order.earlier),
            guarded: &letters(order.later),
            resetting: None,
            batches: order.separate_batches.then_some((&steps, &starts)),
        };
        let resetting = order.since.map(letters);
        Precedence { resetting: resetting.as_ref(), ..precedence }.build(self.budget)
    }

    fn path(&mut self, items: &[PathItem]) -> Result<Dfa, TooBig> {
        let sets: Vec<_> =
            items.iter().map(|item| self.alphabet.letters_of(item.matcher)).collect();
        let pairs = items.iter().zip(&sets);
        let items: Vec<_> = pairs
            .map(|(item, letters)| Repetition { letters, min: item.min, max: item.max })
            .collect();
        automaton::sequence(&items, &self.alphabet.letters_of(EVERY_STEP), self.budget)
    }

    /// `after` runs one copy of its body for each anchor. For a one-sided bound only the strictest
    /// copy matters, which keeps the automaton small. So an "and" or a range is split into its sides.
    fn after(&mut self, scope: &Scope, body: &Part) -> Result<Option<Dfa>, TooBig> {
        match body.kind {
            PartKind::And(ref parts) => self.all(parts, |this, part| this.after(scope, part)),
            PartKind::Count {
                of,
                bounds: Bounds::Range { from: from @ 1.., until: until @ Some(_) },
            } => {
                let sides = [Bounds::Range { from, until: None }, Bounds::Range { from: 0, until }];
                self.all(&sides, |this, &bounds| {
                    let counter = Counter { counted: this.alphabet.letters_of(of), bounds };
                    let side = counter.to_table(this.budget)?;
                    this.scoped(scope, &side, true).map(Some)
                })
            }
            _ => self.table(body)?.map(|body| self.scoped(scope, &body, true)).transpose(),
        }
    }

    fn scoped(&mut self, scope: &Scope, body: &Dfa, is_after: bool) -> Result<Dfa, TooBig> {
        let anchor = &self.alphabet.letters_of(scope.anchor);
        let limit = scope.limit.map(|limit| self.alphabet.letters_of(limit));
        let scope = automaton::Scope { anchor, limit: limit.as_ref() };
        if is_after { scope.after(body, self.budget) } else { scope.before(body, self.budget) }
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
