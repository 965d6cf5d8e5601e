//! A best pairing of steps with expected calls, kept up to date as each step comes.
//!
//! A new step takes a free call that it fits, or one whose step can move to another: an augmenting
//! path, over kinds of call. A call that is taken stays taken, and a step that finds no path never
//! will, so the pairing is always a largest one.
//!
//! `in order` pairs one batch at a time, from the call after the last batch's. There each step takes
//! the earliest call that any path reaches. The sets of calls that can be taken form a matroid, so
//! that choice both covers the longest prefix and ends as early as any pairing can.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::list::{CallList, Fits};
use crate::monitor::collections::ForkMap;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pairing {
    /// The calls before this place belong to earlier batches.
    start: usize,
    /// The place of the first call that is free.
    pub first_free: usize,
    /// One past the last call that is taken.
    pub end: usize,
    steps: usize,
    kinds: ForkMap<usize, Holders>,
}

/// The steps that have the calls of one kind. They have its earliest.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Holders {
    count: usize,
    /// Those that fit another kind too.
    movable: Vec<Fits>,
    /// A search through here has failed, and so would every later one.
    is_dead_end: bool,
}

/// How a search came to a kind: a step that holds another kind could move to it.
#[derive(Clone, Copy)]
struct Move {
    from: usize,
    holder: usize,
}

type Reached = IndexMap<usize, Option<Move>, foldhash::fast::RandomState>;

impl Pairing {
    /// Forgets the steps so far, and leaves only the calls from `start` on.
    pub fn restart(&mut self, start: usize) {
        self.kinds.clear();
        (self.start, self.first_free, self.end, self.steps) = (start, start, start, 0);
    }

    /// The free calls that come before a taken one.
    pub fn gaps(&self) -> usize {
        self.end.saturating_sub(self.start + self.steps)
    }

    pub fn is_free(&self, place: usize, list: &CallList) -> bool {
        let next = list.calls.get(place).and_then(|call| self.next_free(call.kind, list));
        next.is_some_and(|next| next <= place)
    }

    /// Returns whether the step could be given a call.
    pub fn add(&mut self, step: Fits, list: &CallList, wants_earliest: bool) -> bool {
        let mut reached = Reached::default();
        let Some((place, kind)) = self.search(&step, list, wants_earliest, &mut reached) else {
            for &kind in reached.keys() {
                self.change(kind, |holders| holders.is_dead_end = true);
            }
            return false;
        };
        self.change(kind, |holders| holders.count += 1);
        let mut to = kind;
        while let Some(&Some(Move { from, holder })) = reached.get(&to) {
            let moved = self.change(from, |holders| holders.movable.swap_remove(holder));
            self.change(to, |holders| holders.movable.extend(moved));
            to = from;
        }
        if step.len() > 1 {
            self.change(to, |holders| holders.movable.push(step));
        }
        (self.steps, self.end) = (self.steps + 1, self.end.max(place + 1));
        while self.first_free < list.calls.len() && !self.is_free(self.first_free, list) {
            self.first_free += 1;
        }
        true
    }

    /// Breadth first. Returns the place and the kind of the call to take.
    fn search(
        &self,
        step: &Fits,
        list: &CallList,
        wants_earliest: bool,
        reached: &mut Reached,
    ) -> Option<(usize, usize)> {
        let mut best: Option<(usize, usize)> = None;
        let mut is_done = |fits: &Fits, way: Option<Move>, reached: &mut Reached| {
            fits.iter().any(|&kind| {
                if reached.contains_key(&kind) {
                    return false;
                }
                reached.insert(kind, way);
                let found = self.next_free(kind, list).map(|place| (place, kind));
                best = best.into_iter().chain(found).min();
                found.is_some_and(|(place, _)| !wants_earliest || place == self.first_free)
            })
        };
        let (mut is_found, mut next) = (is_done(step, None, reached), 0);
        while !is_found && let Some((&from, _)) = reached.get_index(next) {
            let holders = self.holders(from).filter(|holders| !holders.is_dead_end);
            let mut movable = holders.into_iter().flat_map(|it| it.movable.iter().enumerate());
            is_found =
                movable.any(|(holder, fits)| is_done(fits, Some(Move { from, holder }), reached));
            next += 1;
        }
        best
    }

    fn next_free(&self, kind: usize, list: &CallList) -> Option<usize> {
        let taken = self.holders(kind).map_or(0, |holders| holders.count);
        list.places(kind, self.start).get(taken).copied()
    }

    fn holders(&self, kind: usize) -> Option<&Holders> {
        self.kinds.at(self.kinds.index_of(&kind)?).map(|(_, holders)| holders)
    }

    fn change<T>(&mut self, kind: usize, change: impl FnOnce(&mut Holders) -> T) -> Option<T> {
        self.kinds.entry(kind, Holders::default).map(|(_, holders)| change(holders))
    }
}
