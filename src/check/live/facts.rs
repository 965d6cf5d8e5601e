//! The facts that a run has from its start, such as `meta`. A guard that has them can deny by them.

use crate::check::group::{Group, is_broken};
use crate::check::predicate::holds;
use crate::compile::{Expr, Fact, Leaf, Program, Root, Rule};
use crate::field::Fields;
use crate::run::Run;

fn is_from_the_start(fact: &Expr) -> bool {
    !fact.reads(|it| !matches!(it.root, Root::Fact(Fact::Meta | Fact::Input | Fact::Case)))
}

/// The first such fact that the rule reads and the run lacks.
pub fn missing<'p>(rule: &'p Rule, run: &Run, program: &'p Program) -> Option<&'p Expr> {
    rule.facts(program).find(|fact| is_from_the_start(fact) && !run.any(fact, &mut |_| true))
}

/// Decides the leaves that test only such facts. If those alone break the rule, no call is to
/// blame, and they are left to the end.
pub fn decide(group: &mut Group, rule: &Rule, run: &Run, program: &Program) {
    let undecided = group.states.clone();
    for (index, leaf) in rule.leaves.iter().enumerate() {
        let &Leaf::Fact(test) = leaf else { continue };
        let sides = program.test(test).sides().flat_map(Expr::descendants);
        let mut facts = sides.filter(|it| it.as_field().is_some());
        if facts.all(|fact| is_from_the_start(fact) && run.any(fact, &mut |_| true)) {
            group.decide_fact(index, holds(program.test(test), run));
        }
    }
    if is_broken(&group.states, rule) {
        group.states = undecided;
    }
}
