//! One alphabet for several rules, with an example event for each letter where one can be made.

use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};

use super::claim::Claim;
use super::draft::Draft;
use super::joint::Joint;
use super::samples;
use crate::automaton::{Budget, Letter, TooBig};
use crate::compile::event_kinds;
use crate::limits;

pub struct JointLetter {
    /// For each claim, this letter in its rule's own alphabet.
    pub own: Vec<Letter>,
    pub example: Option<Draft>,
    /// A step in the same batch as the one before it.
    pub joins: bool,
}

pub struct Letters(pub Vec<JointLetter>);

impl Letters {
    pub fn new(joint: &Joint, claims: &[Claim], budget: &mut Budget) -> Result<Self, TooBig> {
        let matchers = |&claim: &Claim| {
            joint
                .rule(claim)
                .alphabet
                .matchers()
                .map(move |id| (id, joint.matcher(claim.program, id)))
        };
        let formulas: IndexSet<_> =
            claims.iter().flat_map(matchers).map(|(_, formula)| formula).collect();
        let (mut found, mut names) = (IndexMap::<FixedBitSet, (bool, Option<Draft>)>::new(), None);
        let (listed, mut drafts) = (Vec::from_iter(formulas.iter().copied()), 0);
        event_kinds(&listed, &joint.name_sets, true, budget, |traits, satisfied| {
            if samples::are_compatible(traits.answers, &joint.tests) {
                let (_, example) = found
                    .entry(satisfied)
                    .or_insert((traits.kind == crate::run::EventKind::Step, None));
                if example.is_none() {
                    let names = names.get_or_insert_with(|| samples::names(traits.sets));
                    *example = Draft::new(traits, names.get(traits.class), &joint.tests);
                    drafts += 1;
                }
            }
            if drafts > limits::LETTERS { Err(TooBig::Letters) } else { Ok(()) }
        })?;
        budget.spend(50 * drafts + found.len() * claims.len())?;

        // The plainest letters first, so that examples use no more than they need.
        found.sort_by_cached_key(|satisfied, (is_step, example)| {
            (!is_step, example.as_ref().map(Draft::weight), satisfied.count_ones(..))
        });
        let is_batched = claims.iter().any(|&claim| joint.rule(claim).alphabet.joining(0) != 0);
        let mut letters = Vec::new();
        for joins in [false, true] {
            for (satisfied, (_, example)) in
                found.iter().filter(|(_, (is_step, _))| !joins || (is_batched && *is_step))
            {
                let own = |claim: &Claim| {
                    let (alphabet, mut matched) = (
                        &joint.rule(*claim).alphabet,
                        FixedBitSet::with_capacity(joint.matcher_count(claim.program)),
                    );
                    matchers(claim).for_each(|(id, formula)| {
                        matched.set(
                            id.0,
                            formulas.get_index_of(formula).is_some_and(|bit| satisfied[bit]),
                        )
                    });
                    if joins {
                        alphabet.joining(alphabet.letter(&matched))
                    } else {
                        alphabet.letter(&matched)
                    }
                };
                letters.push(JointLetter {
                    own: claims.iter().map(own).collect(),
                    example: example.clone(),
                    joins,
                });
            }
        }
        Ok(Self(letters))
    }

    pub fn examples(&self) -> Vec<Draft> {
        let apart = self.0.iter().filter(|letter| !letter.joins);
        apart.filter_map(|letter| letter.example.clone()).collect()
    }

    pub fn all_have_examples(&self) -> bool {
        self.0.iter().all(|letter| letter.example.is_some())
    }
}
