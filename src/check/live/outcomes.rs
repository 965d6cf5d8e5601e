//! The ways in which a call can still end, as far as one rule can tell them apart.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

use crate::check::classify::decide;
use crate::check::keys::has_fixed_keys;
use crate::check::tracker::Tracker;
use crate::compile::{Atom, Program, Rule};
use crate::field::View;
use crate::formula::Formula;
use crate::limits;
use crate::monitor::Observation;
use crate::run::Status;

/// Whether `view`, the call at `index`, would be the witness whatever its outcome. `before` has
/// read the events before it.
pub fn is_inevitable(
    rule: &Rule,
    before: &Tracker,
    view: &View,
    index: usize,
    program: &Program,
) -> bool {
    let is_witness = |matched: &FixedBitSet| {
        let event = Observation { index, view, matched, is_outcome_open: true };
        let mut fork = before.clone();
        fork.step(rule, rule.alphabet.letter(matched), &event);
        fork.failure.is_some_and(|failure| failure.event == Some(index))
    };
    rule.per.as_ref().is_none_or(|per| has_fixed_keys(&per.keys, view))
        && possible_matches(rule, view, program).is_some_and(|all| all.iter().all(is_witness))
}

/// Each set of the rule's matchers that a call could satisfy once it has an outcome. Tests count as
/// independent, which may add sets that cannot occur and so errs on the side of allowing.
fn possible_matches(rule: &Rule, call: &View, program: &Program) -> Option<IndexSet<FixedBitSet>> {
    let is_settled = |atom: Atom| {
        let mut lasts = program.lasts_of(&Formula::Atom(atom));
        !atom.is_outcome(program) && lasts.all(|last| has_fixed_keys(&last.keys, call))
    };
    let known = |atom: Atom| is_settled(atom).then(|| decide(atom, call, program));
    let formulas: Vec<_> =
        rule.all_matchers().map(|id| (id, program.matcher(id).formula.assume(&known))).collect();
    let atoms = formulas.iter().flat_map(|(_, formula)| formula.atoms());
    let tests: IndexSet<Atom> = atoms.filter(|atom| matches!(atom, Atom::Test(_))).collect();
    if tests.len() > limits::OPEN_TESTS {
        return None;
    }
    let matches = |(status, answers): (Status, usize)| {
        let holds = |atom| match tests.get_index_of(&atom) {
            Some(test) => (answers >> test) & 1 == 1,
            None => atom == Atom::Status(status),
        };
        let mut matched = FixedBitSet::with_capacity(program.matchers.len());
        matched.extend(formulas.iter().filter(|(_, it)| it.holds(holds)).map(|(id, _)| id.0));
        matched
    };
    let outcomes = |status| (0..1 << tests.len()).map(move |answers| (status, answers));
    Some(Status::ALL.into_iter().flat_map(outcomes).map(matches).collect())
}
