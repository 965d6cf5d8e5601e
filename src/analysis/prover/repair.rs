//! Repairs a run that is nearly right, by inserting events and asking the checker.
//! This is how data rules, which have no automaton, get their examples.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::draft::EventDraft;
use super::letters::Letters;
use super::runs::{RunDraft, pieces};
use super::{Claim, Prover};
use crate::automaton::Budget;
use crate::run::Run;

/// A search that has not succeeded after this many rounds seldom does.
const MOST_ROUNDS: usize = 10;
/// Pieces are inserted at this many places from each end of a draft.
const MOST_PLACES: usize = 4;

impl Prover<'_> {
    /// Puts pieces into whichever draft breaks the fewest of `claims`, until one breaks none.
    pub(super) fn repair(
        &mut self,
        starts: Vec<RunDraft>,
        letters: &Letters,
        goal: &[Claim],
        claims: &[Claim],
        budget: &mut Budget,
    ) -> Option<Run<'static>> {
        let (mut examples, mut consulted) = (letters.examples(), Vec::new());
        let (mut tried, mut queue) = (Vec::new(), BinaryHeap::new());
        let mut fresh: Vec<RunDraft> = [RunDraft::new()].into_iter().chain(starts).collect();
        for _ in 0..MOST_ROUNDS {
            fresh.sort_by_key(Vec::len);
            for draft in fresh {
                budget.spend(1).ok()?;
                let broken = match self.replay(&draft, claims, budget) {
                    Ok(run) => return Some(self.trimmed(draft, claims, budget).unwrap_or(run)),
                    Err(broken) => broken,
                };
                let missed = broken.iter().filter(|claim| goal.contains(claim)).count();
                queue.push(Reverse((missed, broken.len(), draft.len(), tried.len())));
                tried.push((draft, broken));
            }
            let Reverse((.., best)) = queue.pop()?;
            let (draft, broken) = &tried[best];
            // The events that could satisfy a rule are among those that it tells apart.
            let mut relevant: Vec<EventDraft> = Vec::new();
            for claim in broken.iter().filter(|claim| !consulted.contains(*claim)) {
                relevant.extend(Letters::new(&self.programs, &[*claim], budget).ok()?.examples());
            }
            consulted.extend_from_slice(broken);
            examples.splice(..0, relevant);
            let is_near_an_end = |place: &usize| *place.min(&(draft.len() - place)) < MOST_PLACES;
            let places = (0..=draft.len()).filter(is_near_an_end);
            let with = |piece: &RunDraft, place| [&draft[..place], piece, &draft[place..]].concat();
            let pieces = pieces(&examples, &self.programs, claims);
            fresh = places.flat_map(|at| pieces.iter().map(move |piece| with(piece, at))).collect();
        }
        None
    }

    /// The example without the events that it can do without, if there are any.
    fn trimmed(
        &mut self,
        mut draft: RunDraft,
        claims: &[Claim],
        budget: &mut Budget,
    ) -> Option<Run<'static>> {
        let mut shortest = None;
        for index in (0..draft.len().min(4 * MOST_PLACES)).rev() {
            let shorter = [&draft[..index], &draft[index + 1..]].concat();
            if let Ok(run) = self.replay(&shorter, claims, budget) {
                (draft, shortest) = (shorter, Some(run));
            }
        }
        shortest
    }
}
