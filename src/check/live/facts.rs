//! The facts that a run has from its start, such as `meta`. A guard that has them can deny by them.

use crate::check::group::{Group, is_broken};
use crate::check::predicate::holds;
use crate::compile::{Atom, Expr, Fact, Leaf, Program, Root, Rule};
use crate::field::{Field, Fields};
use crate::run::{EventKind, Run};

fn is_from_the_start(fact: &Expr) -> bool {
    !fact.reads(|it| !matches!(it.root, Root::Fact(Fact::Meta | Fact::Input | Fact::Case)))
}

/// The first such fact that the rule reads and the run lacks.
pub fn missing<'p>(rule: &'p Rule, run: &Run, program: &'p Program) -> Option<&'p Expr> {
    rule.facts(program).find(|fact| is_from_the_start(fact) && !run.any(fact, &mut |_| true))
}

/// Whether a matcher of the rule that reads a fact may be about calls of `tool`.
pub fn may_select(rule: &Rule, tool: &str, program: &Program) -> bool {
    let reads_fact = |atom| match atom {
        Atom::Test(test) => program.test(test).sides().any(|it| it.reads(Field::is_fact)),
        _ => false,
    };
    let mut known = |atom| match atom {
        Atom::Kind(kind) => Some(kind == EventKind::Step),
        Atom::Name(set) => Some(program.name_sets[set.0].matches(tool)),
        Atom::Status(_) | Atom::Test(_) => None,
    };
    rule.all_matchers().map(|id| &program.matcher(id).formula).any(|formula| {
        formula.atoms().into_iter().any(reads_fact) && formula.evaluate(&mut known) != Some(false)
    })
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
