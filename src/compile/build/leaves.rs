//! Flattens a rule into what the checker follows: a list of leaves and formulas over them.

use std::sync::Arc;

use crate::compile::program::{Leaf, Part, PartKind, Trigger};
use crate::formula::Formula;

#[derive(Default)]
pub struct Leaves(pub Vec<Leaf>);

impl Leaves {
    /// When `part` holds, in terms of `atom` of each leaf's index.
    pub fn formula<A: Copy>(&mut self, part: &Part, atom: fn(usize) -> A) -> Formula<A> {
        let leaf = match (&part.machine, &part.kind) {
            (Some(machine), _) => Leaf::Machine(Arc::clone(machine)),
            (None, PartKind::Data(rule)) => Leaf::Data(Arc::clone(rule)),
            (None, PartKind::Fact(test)) => Leaf::Fact(*test),
            (None, kind) => {
                let parts = part.children().iter().map(|child| self.formula(child, atom));
                return connect(kind, parts.collect());
            }
        };
        self.0.push(leaf);
        Formula::Atom(atom(self.0.len() - 1))
    }

    /// When `part` has something to check.
    pub fn trigger(&mut self, part: &Part) -> Formula<Trigger> {
        let matcher = match &part.kind {
            PartKind::Order(order) => order.later,
            PartKind::Response { cause, .. } => *cause,
            PartKind::After(scope) | PartKind::Before(scope) => scope.anchor,
            PartKind::Data(rule) => match rule.trigger() {
                Some(matcher) => matcher,
                None => return Formula::Constant(true),
            },
            PartKind::If(pair) => return self.formula(&pair[0], Trigger::Leaf),
            PartKind::And(parts) => {
                return Formula::any(parts.iter().map(|part| self.trigger(part)));
            }
            _ => return Formula::Constant(true),
        };
        Formula::Atom(Trigger::Occurs(matcher))
    }
}

/// What a part that only combines its children makes of their formulas.
pub fn connect<A: Copy>(kind: &PartKind, mut children: Vec<Formula<A>>) -> Formula<A> {
    match kind {
        PartKind::And(_) => Formula::all(children),
        PartKind::Not(_) => Formula::all(children).negate(),
        PartKind::If(_) => {
            let then = children.split_off(1);
            Formula::any([Formula::all(children).negate(), Formula::all(then)])
        }
        _ => Formula::any(children),
    }
}
