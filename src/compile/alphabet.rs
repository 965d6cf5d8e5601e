//! Splits a rule's matchers, which may overlap, into disjoint letters.
//!
//! A letter is a set of matchers that some event satisfies, and no others. Each rule has its own
//! letters, since one alphabet for the whole spec would double with every condition in it.

use fixedbitset::FixedBitSet;
use foldhash::{HashSet, HashSetExt};
use indexmap::IndexSet;

use super::name_classes::name_classes;
use super::program::{Atom, EVERY_STEP, MatcherId, Part, PartKind, Program};
use crate::automaton::{Budget, Letter, LetterSet, TooBig};
use crate::formula::Formula;
use crate::limits;
use crate::run::{EventKind, Status};

type Set<T> = IndexSet<T, foldhash::fast::RandomState>;

#[derive(Debug)]
pub struct Alphabet {
    matchers: Set<MatcherId>,
    /// For each letter, which of `matchers` it satisfies.
    signatures: Set<FixedBitSet>,
    /// Whether every letter has a twin, for a step in the same batch as the step before it.
    batched: bool,
}

impl Alphabet {
    pub fn new(root: &Part, program: &Program, budget: &mut Budget) -> Result<Self, TooBig> {
        let written = root.descendants().flat_map(Part::matchers);
        let matchers: Set<MatcherId> = [EVERY_STEP].into_iter().chain(written).collect();
        let formulas: Vec<_> = matchers.iter().map(|&id| &program.matcher(id).formula).collect();
        let is_batched = |part: &Part| matches!(part.kind, PartKind::Order(order) if order.apart);
        let signatures = signatures(&formulas, program, budget)?;
        Ok(Self { matchers, signatures, batched: root.descendants().any(is_batched) })
    }

    pub fn len(&self) -> usize {
        self.signatures.len() << usize::from(self.batched)
    }

    /// The letter of an event that satisfies just the program's matchers in `matched`.
    pub fn letter(&self, matched: &FixedBitSet) -> Letter {
        let mut signature = FixedBitSet::with_capacity(self.matchers.len());
        self.matchers.iter().enumerate().for_each(|(bit, id)| signature.set(bit, matched[id.0]));
        let letter = self.signatures.get_index_of(&signature);
        debug_assert!(letter.is_some(), "the alphabet must cover every event");
        letter.unwrap_or(0)
    }

    /// The form of `letter` for a step that is in the batch of the step before it.
    #[inline]
    pub fn joining(&self, letter: Letter) -> Letter {
        if self.batched { letter + self.signatures.len() } else { letter }
    }

    /// Whether the rule takes any notice of events with this letter.
    pub fn hears(&self, letter: Letter) -> bool {
        !self.signatures[letter].is_clear()
    }

    pub fn matchers(&self) -> impl Iterator<Item = MatcherId> {
        self.matchers.iter().copied()
    }

    pub fn letters_of(&self, matcher: MatcherId) -> LetterSet {
        let mut letters = LetterSet::with_capacity(self.len());
        if let Some(bit) = self.matchers.get_index_of(&matcher) {
            let has = |&letter: &Letter| self.signatures[letter % self.signatures.len()][bit];
            letters.extend((0..self.len()).filter(has));
        }
        letters
    }

    /// The letters of the steps that open a batch.
    pub fn batch_starts(&self) -> LetterSet {
        let mut letters = self.letters_of(EVERY_STEP);
        letters.remove_range(self.signatures.len()..);
        letters
    }
}

/// Tries every kind, name class and status, and then every answer to the tests that still matter.
fn signatures(
    formulas: &[&Formula<Atom>],
    program: &Program,
    budget: &mut Budget,
) -> Result<Set<FixedBitSet>, TooBig> {
    let atoms: Vec<Atom> = formulas.iter().flat_map(|formula| formula.atoms()).collect();
    let name_ids =
        atoms.iter().filter_map(|atom| if let Atom::Name(id) = atom { Some(*id) } else { None });
    let name_ids: Set<_> = name_ids.collect();
    let sets: Vec<_> = name_ids.iter().map(|id| &program.name_sets[id.0]).collect();
    let reads_status = atoms.iter().any(|atom| matches!(atom, Atom::Status(_)));
    let statuses = if reads_status { &Status::ALL[..] } else { &[Status::Unset] };
    let nameless = FixedBitSet::new();
    let classes = name_classes(&sets, budget)?;
    let steps = classes.iter().map(|class| (EventKind::Step, class, statuses));
    let others = [
        (EventKind::User, &nameless, &[Status::Unset][..]),
        (EventKind::Assistant, &nameless, &[Status::Unset]),
        (EventKind::Span, &nameless, statuses),
    ];

    let (mut found, mut seen) = (Set::default(), HashSet::new());
    for (kind, class, statuses) in steps.chain(others) {
        for &status in statuses {
            let known = |atom| match atom {
                Atom::Kind(wanted) => Some(wanted == kind),
                Atom::Status(wanted) => Some(wanted == status),
                Atom::Name(id) => Some(name_ids.get_index_of(&id).is_some_and(|set| class[set])),
                Atom::Test(_) => None,
            };
            budget.spend(2 * atoms.len())?;
            let mut pending =
                vec![formulas.iter().map(|formula| formula.assume(&known)).collect::<Vec<_>>()];
            while let Some(rest) = pending.pop() {
                let open: Vec<Atom> = rest.iter().flat_map(Formula::atoms).collect();
                let Some(&test) = open.first() else {
                    let mut signature = FixedBitSet::with_capacity(rest.len());
                    signature.extend(
                        (0..rest.len()).filter(|&bit| rest[bit] == Formula::Constant(true)),
                    );
                    found.insert(signature);
                    if found.len() > limits::LETTERS {
                        return Err(TooBig::Letters);
                    }
                    continue;
                };
                budget.spend(4 * (open.len() + rest.len()))?;
                for answer in [true, false] {
                    let known = |atom| (atom == test).then_some(answer);
                    let next: Vec<_> = rest.iter().map(|formula| formula.assume(&known)).collect();
                    if seen.insert(next.clone()) {
                        pending.push(next);
                    }
                }
            }
        }
    }
    Ok(found)
}
