//! One alphabet for several rules, with an example event for each letter where one can be made.

use fixedbitset::FixedBitSet;
use indexmap::{IndexMap, IndexSet};

use super::claim::Claim;
use super::draft::EventDraft;
use super::operands::Sources;
use super::orders::Conflicts;
use super::programs::Programs;
use super::samples;
use crate::automaton::{Budget, Letter, TooBig};
use crate::compile::{Test, TestId, Ways, event_kinds};
use crate::limits;

pub struct JointLetter {
    /// For each claim, this letter in its rule's own alphabet.
    pub own: Vec<Letter>,
    pub example: Option<EventDraft>,
    /// A step in the same batch as the one before it.
    pub joins: bool,
}

pub struct Letters(pub Vec<JointLetter>);

impl Letters {
    pub fn new(programs: &Programs, claims: &[Claim], budget: &mut Budget) -> Result<Self, TooBig> {
        let matchers = |&claim: &Claim| {
            programs
                .rule(claim)
                .alphabet
                .matchers()
                .map(move |id| (id, programs.matcher(claim.program, id)))
        };
        let formulas: IndexSet<_> =
            claims.iter().flat_map(matchers).map(|(_, formula)| formula).collect();
        let (mut found, mut names) =
            (IndexMap::<FixedBitSet, (bool, Option<EventDraft>)>::new(), None);
        let (listed, mut drafts) = (Vec::from_iter(formulas.iter().copied()), 0);
        let sources = sources(programs, claims, budget)?;
        let mut conflicts = Conflicts::default();
        // No answer about an action rules a letter out, so leaving some untried loses none.
        let is_action = |test: TestId| matches!(programs.tests[test.0], Test::Action(_));
        event_kinds(
            &listed,
            &programs.name_sets,
            Ways::AllBut(&is_action),
            budget,
            |traits, satisfied| {
                if samples::are_compatible(traits.answers, &programs.tests)
                    && !conflicts.rule_out(traits.answers, &programs.tests)
                {
                    let (_, example) = found
                        .entry(satisfied)
                        .or_insert((traits.kind == crate::run::EventKind::Step, None));
                    if example.is_none() {
                        let names = names.get_or_insert_with(|| samples::names(traits.sets));
                        let sources = Some(&sources).filter(|_| drafts < limits::OPERAND_DRAFTS);
                        *example = EventDraft::new(
                            traits,
                            names.get(traits.class),
                            &programs.tests,
                            sources,
                        );
                        drafts += 1;
                    }
                }
                if drafts > limits::LETTERS { Err(TooBig::Letters) } else { Ok(()) }
            },
        )?;
        budget.spend(50 * drafts + found.len() * claims.len())?;

        // The plainest letters first, so that examples use no more than they need.
        found.sort_by_cached_key(|satisfied, (is_step, example)| {
            (!is_step, example.as_ref().map(EventDraft::details), satisfied.count_ones(..))
        });
        let is_batched =
            claims.iter().any(|&claim| programs.rule(claim).alphabet.same_batch_letter(0) != 0);
        let mut letters = Vec::new();
        for joins in [false, true] {
            for (satisfied, (_, example)) in
                found.iter().filter(|(_, (is_step, _))| !joins || (is_batched && *is_step))
            {
                let own = |claim: &Claim| {
                    let (alphabet, mut matched) = (
                        &programs.rule(*claim).alphabet,
                        FixedBitSet::with_capacity(programs.matcher_count(claim.program)),
                    );
                    matchers(claim).for_each(|(id, formula)| {
                        matched.set(
                            id.0,
                            formulas.get_index_of(formula).is_some_and(|bit| satisfied[bit]),
                        )
                    });
                    if joins {
                        alphabet.same_batch_letter(alphabet.letter(&matched))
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

    pub fn examples(&self) -> Vec<EventDraft> {
        let in_new_batch = self.0.iter().filter(|letter| !letter.joins);
        in_new_batch.filter_map(|letter| letter.example.clone()).collect()
    }

    pub fn all_have_examples(&self) -> bool {
        self.0.iter().all(|letter| letter.example.is_some())
    }
}

/// An event for each `last` that the claims' rules read, where one can be made.
fn sources(programs: &Programs, claims: &[Claim], budget: &mut Budget) -> Result<Sources, TooBig> {
    let mut sources = Sources::new();
    for (identity, formula) in claims.iter().flat_map(|&claim| programs.lasts(claim)) {
        let mut drafts = 0;
        event_kinds(
            &[formula],
            &programs.name_sets,
            Ways::AllBut(&|_| true),
            budget,
            |traits, satisfied| {
                if satisfied[0]
                    && drafts < limits::OPERAND_DRAFTS
                    && !sources.contains_key(identity)
                {
                    let names = samples::names(traits.sets);
                    let draft =
                        EventDraft::new(traits, names.get(traits.class), &programs.tests, None);
                    sources.extend(draft.map(|draft| (identity.clone(), draft)));
                    drafts += 1;
                }
                Ok(())
            },
        )?;
        budget.spend(50 * drafts)?;
    }
    Ok(sources)
}
