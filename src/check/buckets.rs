//! Moves all of a rule's groups past a message without visiting each.
//!
//! A message belongs to every group, so stepping them one by one would take time in proportion to
//! the number of keys. But groups in the same states move alike:
//!
//! 1. At a message, each group that is in no bucket gets one, which holds its states from then on.
//! 2. Each bucket takes one step, and those that reach the same states are merged.
//! 3. At a step of its own, a group takes its states back and leaves its bucket.

use foldhash::HashMap;

use super::group::{States, is_broken, step_machines};
use crate::automaton::Letter;
use crate::compile::Rule;
use crate::monitor::ForkList;

#[derive(Clone, Debug, Default)]
pub struct Buckets {
    /// A union-find forest. Only a root's states and counts are current.
    buckets: ForkList<Bucket>,
    roots: Vec<usize>,
    /// The bucket of each group that there was at the last message.
    membership: ForkList<Option<usize>>,
    /// The groups that have left theirs since.
    released: ForkList<usize>,
}

#[derive(Clone, Debug)]
struct Bucket {
    parent: usize,
    /// The height of its tree. Merging the lower into the higher keeps paths short.
    rank: u8,
    members: usize,
    states: States,
}

impl Buckets {
    pub fn clear(&mut self) {
        self.buckets.clear();
        self.roots.clear();
        self.membership.clear();
        self.released.clear();
    }

    /// The states of a group that is in a bucket. The group's own are then out of date.
    pub fn states(&self, group: usize) -> Option<&States> {
        Some(&self.buckets.get(self.root_of(group)?)?.states)
    }

    /// Gives a group its current states, so that it can move alone.
    #[inline]
    pub fn release(&mut self, group: usize, states: &mut States) {
        if let Some(bucket) = self.root_of(group).and_then(|root| self.buckets.get_mut(root)) {
            bucket.members -= 1;
            states.clone_from(&bucket.states);
            self.membership.get_mut(group).map(Option::take);
            self.released.push(group);
        }
    }

    #[inline]
    fn root_of(&self, group: usize) -> Option<usize> {
        let mut bucket = (*self.membership.get(group)?)?;
        loop {
            match self.buckets.get(bucket)?.parent {
                parent if parent == bucket => return Some(bucket),
                parent => bucket = parent,
            }
        }
    }

    /// Steps all `groups`, and returns the first in which this breaks the rule.
    pub fn step(
        &mut self,
        rule: &Rule,
        letter: Letter,
        groups: usize,
        own_states: impl Fn(usize) -> Option<States>,
    ) -> Option<usize> {
        for group in self.released.iter().copied().chain(self.membership.len()..groups) {
            let parent = self.buckets.len();
            self.buckets.push(Bucket { parent, rank: 0, members: 1, states: own_states(group)? });
            *self.membership.slot(group)? = Some(parent);
            self.roots.push(parent);
        }
        self.released.clear();
        let mut by_states = HashMap::<States, usize>::default();
        for index in 0..self.roots.len() {
            let root = self.roots[index];
            let bucket = self.buckets.get_mut(root)?;
            if bucket.members > 0 {
                step_machines(&mut bucket.states, rule, letter);
                let same = by_states.entry(bucket.states.clone()).or_insert(root);
                if *same != root {
                    *same = self.merge(*same, root)?;
                }
            }
        }
        self.roots.clear();
        self.roots.extend(by_states.values());
        by_states.keys().find(|states| is_broken(states, rule))?;
        (0..groups).find(|&group| self.states(group).is_some_and(|it| is_broken(it, rule)))
    }

    /// Returns the one that is still a root.
    fn merge(&mut self, one: usize, other: usize) -> Option<usize> {
        let is_higher = self.buckets.get(one)?.rank >= self.buckets.get(other)?.rank;
        let (root, child) = if is_higher { (one, other) } else { (other, one) };
        let child = self.buckets.get_mut(child)?;
        child.parent = root;
        let (rank, members) = (child.rank + 1, child.members);
        let bucket = self.buckets.get_mut(root)?;
        (bucket.rank, bucket.members) = (bucket.rank.max(rank), bucket.members + members);
        Some(root)
    }
}
