//! The ways in which a call can still end, as far as one rule can tell them apart.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

use crate::check::classify::decide;
use crate::compile::{Atom, Program, Rule};
use crate::field::View;
use crate::run::Status;

/// A call on whose outcome a rule has more tests than this is given the benefit of the doubt.
const MOST_OPEN_TESTS: usize = 10;

/// Each set of the rule's matchers that a call could satisfy once it has an outcome. Tests count as
/// independent, which may add sets that cannot occur and so errs on the side of allowing.
pub fn possible_matches(
    rule: &Rule,
    call: &View,
    program: &Program,
) -> Option<IndexSet<FixedBitSet>> {
    let known = |atom: Atom| (!atom.is_outcome(program)).then(|| decide(atom, call, program));
    let formulas: Vec<_> =
        rule.all_matchers().map(|id| (id, program.matcher(id).formula.assume(&known))).collect();
    let atoms = formulas.iter().flat_map(|(_, formula)| formula.atoms());
    let tests: IndexSet<Atom> = atoms.filter(|atom| matches!(atom, Atom::Test(_))).collect();
    if tests.len() > MOST_OPEN_TESTS {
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
