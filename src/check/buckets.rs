//! Moves all of a rule's groups past a message without visiting each.
//!
//! Groups in the same states stay together until a step of their own comes, so they are kept as
//! one cohort. A message then costs one table step for each cohort, however many keys there are.

use foldhash::HashMap;

use super::group::{States, is_doomed, step_machines};
use crate::automaton::Letter;
use crate::compile::Rule;

#[derive(Clone, Debug, Default)]
pub struct Cohorts {
    /// A union-find forest. Only a root's states and size are current.
    cohorts: Vec<Cohort>,
    roots: Vec<usize>,
    /// For each group, the cohort that holds its states for it.
    membership: Vec<Option<usize>>,
    /// The groups that are in none.
    loose: Vec<usize>,
}

#[derive(Clone, Debug)]
struct Cohort {
    parent: usize,
    states: States,
    size: usize,
}

impl Cohorts {
    pub fn clear(&mut self) {
        self.cohorts.clear();
        self.roots.clear();
        self.membership.clear();
        self.loose.clear();
    }

    /// Hands a group its current states, so that it can move alone. New groups come in order.
    pub fn release(&mut self, group: usize, states: &mut States) {
        if group == self.membership.len() {
            self.membership.push(None);
            self.loose.push(group);
        } else if let Some(cohort) = self.membership[group].take() {
            let root = self.root(cohort);
            self.cohorts[root].size -= 1;
            states.clone_from(&self.cohorts[root].states);
            self.loose.push(group);
        }
    }

    fn root(&mut self, mut cohort: usize) -> usize {
        while self.cohorts[cohort].parent != cohort {
            self.cohorts[cohort].parent = self.cohorts[self.cohorts[cohort].parent].parent;
            cohort = self.cohorts[cohort].parent;
        }
        cohort
    }

    /// Steps every group, and returns the first that this dooms.
    pub fn step(
        &mut self,
        rule: &Rule,
        letter: Letter,
        states_of: impl Fn(usize) -> States,
    ) -> Option<usize> {
        for group in self.loose.drain(..) {
            let cohort = self.cohorts.len();
            self.cohorts.push(Cohort { parent: cohort, states: states_of(group), size: 1 });
            self.membership[group] = Some(cohort);
            self.roots.push(cohort);
        }
        let mut by_states = HashMap::<States, usize>::default();
        self.roots.retain(|&root| {
            let Cohort { states, size: size @ 1.., .. } = &mut self.cohorts[root] else {
                return false;
            };
            step_machines(states, rule, letter);
            let (twin, size) = (*by_states.entry(states.clone()).or_insert(root), *size);
            if twin != root {
                self.cohorts[root].parent = twin;
                self.cohorts[twin].size += size;
            }
            twin == root
        });
        by_states.keys().find(|states| is_doomed(states, rule))?;
        (0..self.membership.len()).find(|&group| {
            let root = self.membership[group].map(|cohort| self.root(cohort));
            root.is_some_and(|root| is_doomed(&self.cohorts[root].states, rule))
        })
    }
}
