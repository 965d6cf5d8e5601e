//! Explores the product of several automata lazily, for a word that satisfies a formula over them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::{IndexMap, IndexSet};

use super::claim::{Claim, ClaimKind};
use super::letters::Letters;
use super::programs::Programs;
use super::samples;
use crate::automaton::{Bounds, Budget, Counter, Distances, Machine, START, State, TooBig};
use crate::compile::{Leaf, Test, TestId, Trigger};
use crate::formula::Formula;
use crate::limits;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Only letters that have an example, and a keyed rule as if all steps had one key.
    Example,
    /// Every letter, and a keyed rule as something that may come out either way.
    Proof,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Term {
    /// This automaton accepts.
    Accepts(usize),
    /// Something that the automata cannot see. Equal things have equal numbers.
    Opaque(usize),
    /// This one of the product's `facts` holds.
    Fact(TestId),
}

pub struct Product<'p> {
    /// Each automaton, with the claim whose letters it reads.
    machines: Vec<(std::sync::Arc<Machine>, usize)>,
    goal: Formula<Term>,
    facts: IndexSet<Test>,
    letters: &'p Letters,
    purpose: Purpose,
}

impl<'p> Product<'p> {
    pub fn new(
        programs: &Programs,
        claims: &[Claim],
        letters: &'p Letters,
        purpose: Purpose,
    ) -> Self {
        let (mut machines, mut opaque, mut goals) = (Vec::new(), IndexSet::new(), Vec::new());
        let mut facts = IndexSet::new();
        for (index, &claim) in claims.iter().enumerate() {
            let rule = programs.rule(claim);
            let mut term = |leaf: &Leaf| {
                Formula::Atom(match leaf {
                    Leaf::Machine(machine) => {
                        machines.push((machine.clone(), index));
                        Term::Accepts(machines.len() - 1)
                    }
                    Leaf::Fact(test) => Term::Fact(TestId(
                        facts.insert_full(programs.fact(claim.program, *test).clone()).0,
                    )),
                    // Under `per`, a data rule is about one group, so it differs from the same rule with no key.
                    _ => Term::Opaque(
                        opaque
                            .insert_full((
                                programs.leaf_identity(claim.program, leaf),
                                rule.per.as_ref().map(|_| index),
                            ))
                            .0,
                    ),
                })
            };
            let occurs = |matcher| Counter {
                counted: rule.alphabet.letters_of(matcher),
                bounds: Bounds::Range { from: 1, until: None },
            };
            let is_opaque = rule.per.is_some() && purpose == Purpose::Proof;
            let goal = match claim.kind {
                ClaimKind::Triggered if is_opaque => Formula::Constant(true),
                ClaimKind::Triggered => rule.trigger.replace(&mut |trigger| match trigger {
                    Trigger::Occurs(matcher) => {
                        term(&Leaf::Machine(Machine::Counter(occurs(matcher)).into()))
                    }
                    Trigger::Leaf(leaf) => term(&rule.leaves[leaf]),
                }),
                _ if is_opaque => Formula::Atom(Term::Opaque(
                    opaque.insert_full((Some(programs.identity(claim).to_owned()), None)).0,
                )),
                _ => rule.formula.replace(&mut |leaf| term(&rule.leaves[leaf])),
            };
            goals.push(if claim.kind == ClaimKind::Fails { goal.negate() } else { goal });
        }
        Self { machines, goal: Formula::all(goals), facts, letters, purpose }
    }

    /// A shortest word, or if that is too costly to find, any word. `None` if there is none.
    pub fn search(&self, budget: &mut Budget) -> Result<Option<Vec<usize>>, TooBig> {
        let conjuncts = if let Formula::All(parts) = &self.goal {
            &parts[..]
        } else {
            std::slice::from_ref(&self.goal)
        };
        let wanted = |conjunct: &Formula<Term>| match conjunct {
            Formula::Atom(Term::Accepts(machine)) => Some((*machine, true)),
            Formula::Not(inner) => {
                if let Formula::Atom(Term::Accepts(machine)) = **inner {
                    Some((machine, false))
                } else {
                    None
                }
            }
            _ => None,
        };
        let mut distances = Vec::new();
        for (machine, accept) in conjuncts.iter().filter_map(wanted) {
            distances.push((machine, Distances::new(&self.machines[machine].0, accept, budget)?));
        }
        let allowed = budget.left() / 8;
        let mut share = Budget::new(allowed);
        let shortest = self.explore(&distances, false, &mut share);
        budget.spend(allowed - share.left())?;
        shortest.or_else(|_| self.explore(&distances, true, budget))
    }

    /// A*, which finds a shortest word. With `greedy` it heads straight for the goal instead.
    fn explore(
        &self,
        distances: &[(usize, Distances)],
        greedy: bool,
        budget: &mut Budget,
    ) -> Result<Option<Vec<usize>>, TooBig> {
        let usable = self
            .letters
            .0
            .iter()
            .enumerate()
            .filter(|(_, letter)| self.purpose == Purpose::Proof || letter.example.is_some());
        // For each tuple of states: the length of the best word to it, the tuple before, and the letter.
        let mut seen =
            IndexMap::<Vec<State>, (u64, usize, usize), foldhash::fast::RandomState>::default();
        seen.insert(vec![START; self.machines.len()], (0, 0, 0));
        let (mut queue, mut gave_up) = (BinaryHeap::from([Reverse((0, 0, 0))]), false);
        while let Some(Reverse((_, _, index))) = queue.pop() {
            let Some((states, &(length, ..))) =
                seen.get_index(index).map(|(states, route)| (states.clone(), route))
            else {
                break;
            };
            if self.is_possible(
                &|machine| Some(self.machines[machine].0.accepts(states[machine])),
                budget,
            )? {
                let back = std::iter::successors(Some(index), |&at| Some(seen[at].1))
                    .take_while(|&at| at > 0);
                return Ok(Some(
                    back.map(|at| seen[at].2).collect::<Vec<_>>().into_iter().rev().collect(),
                ));
            }
            for (number, letter) in usable.clone() {
                budget.spend(2 + self.machines.len())?;
                let step =
                    |((machine, claim), &state): (&(std::sync::Arc<Machine>, usize), &State)| {
                        machine.next(state, letter.own[*claim])
                    };
                let next: Vec<State> = self.machines.iter().zip(&states).map(step).collect();
                if seen.get(&next).is_some_and(|&(known, ..)| greedy || known <= length + 1) {
                    continue;
                }
                let mut remaining =
                    distances.iter().map(|(machine, distances)| distances.from(next[*machine]));
                let Some((most, sum)) = remaining
                    .try_fold((0, 0), |(most, sum), steps| Some((steps?.max(most), sum + steps?)))
                else {
                    continue;
                };
                if self.is_possible(
                    &|machine| self.machines[machine].0.decided(next[machine]),
                    budget,
                )? {
                    gave_up |= length + most > limits::EXAMPLE_EVENTS;
                    if length + most <= limits::EXAMPLE_EVENTS {
                        let (index, _) = seen.insert_full(next, (length + 1, index, number));
                        queue.push(Reverse(if greedy {
                            (sum, length, index)
                        } else {
                            (length + 1 + most, sum, index)
                        }));
                    }
                }
            }
        }
        if gave_up { Err(TooBig::Work) } else { Ok(None) }
    }

    /// Whether the goal can hold, given what is known of the automata.
    fn is_possible(
        &self,
        known: &dyn Fn(usize) -> Option<bool>,
        budget: &mut Budget,
    ) -> Result<bool, TooBig> {
        let fill = |term| if let Term::Accepts(machine) = term { known(machine) } else { None };
        if let Some(answer) = self.goal.evaluate(&mut |term| fill(term)) {
            return Ok(answer);
        }
        let mut pending = vec![(self.goal.assume(&fill), Vec::new())];
        while let Some((formula, answers)) = pending.pop() {
            let terms = formula.atoms();
            budget.spend(terms.len() + answers.len())?;
            let Some(open) = terms.into_iter().find(|term| !matches!(term, Term::Accepts(_)))
            else {
                if formula != Formula::Constant(false)
                    && samples::are_compatible(&answers, &self.facts)
                {
                    return Ok(true);
                }
                continue;
            };
            for value in [true, false] {
                let answer = if let Term::Fact(test) = open { Some((test, value)) } else { None };
                let answers = answers.iter().copied().chain(answer).collect();
                pending.push((formula.assume(&|term| (term == open).then_some(value)), answers));
            }
        }
        Ok(false)
    }
}
