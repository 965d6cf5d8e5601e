//! Lists the kinds of event that some matchers can tell apart.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use indexmap::IndexSet;

use super::name_classes::name_classes;
use crate::automaton::{Budget, TooBig};
use crate::compile::atoms::{Atom, NamesId, TestId};
use crate::compile::names::NameSet;
use crate::formula::Formula;
use crate::run::{EventKind, Status};

/// Enough about an event to decide every matcher.
pub struct EventTraits<'t> {
    pub kind: EventKind,
    pub status: Status,
    /// The name sets that the matchers use, and which of them have its name.
    pub sets: &'t [&'t NameSet],
    pub class: &'t FixedBitSet,
    pub answers: &'t [(TestId, bool)],
}

/// Which of the sets of answers that satisfy the same formulas are visited.
#[derive(Clone, Copy)]
pub enum Ways<'w> {
    One,
    /// All, which may be very many. Of those that differ only in the tests that this accepts, just
    /// a few, with the fewest of them true.
    AllBut(&'w dyn Fn(TestId) -> bool),
}

const FEW_WAYS: usize = 3;

/// Tries every kind, name class and status, and then every answer to the tests that still matter.
/// `visit` gets each with the formulas that it satisfies.
pub fn event_kinds(
    formulas: &[&Formula<Atom>],
    name_sets: &IndexSet<NameSet>,
    ways: Ways,
    budget: &mut Budget,
    mut visit: impl FnMut(&EventTraits, FixedBitSet) -> Result<(), TooBig>,
) -> Result<(), TooBig> {
    let atoms: Vec<Atom> = formulas.iter().flat_map(|formula| formula.atoms()).collect();
    let name_ids =
        atoms.iter().filter_map(|atom| if let Atom::Name(id) = atom { Some(*id) } else { None });
    let name_ids: IndexSet<NamesId, foldhash::fast::RandomState> = name_ids.collect();
    let sets: Vec<_> = name_ids.iter().map(|id| &name_sets[id.0]).collect();
    let reads_status = atoms.iter().any(|atom| matches!(atom, Atom::Status(_)));
    let statuses = if reads_status { &Status::ALL[..] } else { &[Status::Unset] };
    let (nameless, classes) = (FixedBitSet::new(), name_classes(&sets, budget)?);
    let steps = classes.iter().map(|class| (EventKind::Step, class, statuses));
    let others = [
        (EventKind::User, &nameless, &[Status::Unset][..]),
        (EventKind::Assistant, &nameless, &[Status::Unset]),
        (EventKind::Span, &nameless, statuses),
    ];

    let is_minor = |test| matches!(ways, Ways::AllBut(is_minor) if is_minor(test));
    let mut seen = HashSet::new();
    for (kind, class, statuses) in steps.chain(others) {
        for &status in statuses {
            let known = |atom| match atom {
                Atom::Kind(wanted) => Some(wanted == kind),
                Atom::Status(wanted) => Some(wanted == status),
                Atom::Name(id) => Some(name_ids.get_index_of(&id).is_some_and(|set| class[set])),
                Atom::Test(_) => None,
            };
            budget.spend(2 * atoms.len())?;
            let start: Vec<_> = formulas.iter().map(|formula| formula.assume(&known)).collect();
            let mut pending = VecDeque::from([(start, Vec::<(TestId, bool)>::new())]);
            let mut visits = HashMap::new();
            while let Some((rest, answers)) = pending.pop_back() {
                if answers.last().is_some_and(|&(test, _)| is_minor(test)) {
                    let major =
                        Vec::from_iter(answers.iter().copied().filter(|it| !is_minor(it.0)));
                    let count = visits.entry((rest.clone(), major)).or_insert(0);
                    *count += 1;
                    if *count > FEW_WAYS {
                        continue;
                    }
                }
                let open: Vec<Atom> = rest.iter().flat_map(Formula::atoms).collect();
                let Some(&Atom::Test(test)) = open.first() else {
                    let mut satisfied = FixedBitSet::with_capacity(rest.len());
                    satisfied.extend(
                        (0..rest.len()).filter(|&bit| rest[bit] == Formula::Constant(true)),
                    );
                    visit(
                        &EventTraits { kind, status, sets: &sets, class, answers: &answers },
                        satisfied,
                    )?;
                    continue;
                };
                budget.spend(4 * (open.len() + rest.len()) + answers.len())?;
                for answer in [true, false] {
                    let known = |atom| (atom == Atom::Test(test)).then_some(answer);
                    let next: Vec<_> = rest.iter().map(|formula| formula.assume(&known)).collect();
                    if matches!(ways, Ways::One) && !seen.insert(next.clone()) {
                        continue;
                    }
                    let way = (next, [&answers[..], &[(test, answer)]].concat());
                    match answer && is_minor(test) {
                        true => pending.push_front(way),
                        false => pending.push_back(way),
                    }
                }
            }
        }
    }
    Ok(())
}
