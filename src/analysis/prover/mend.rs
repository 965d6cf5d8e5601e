//! Mends a run that is nearly right, with the checker alone. Data rules get their examples so.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::draft::Draft;
use super::guesses::{Guess, pieces};
use super::letters::Letters;
use super::{Claim, Prover};
use crate::automaton::Budget;
use crate::run::Run;

/// A search that has not got there after so many steps seldom does.
const MOST_ROUNDS: usize = 10;
/// Pieces go in at so many places from each end of a guess.
const MOST_PLACES: usize = 4;

impl Prover<'_> {
    /// Puts pieces into whichever guess breaks the fewest of `claims`, until one breaks none.
    pub(super) fn mend(
        &mut self,
        starts: Vec<Guess>,
        letters: &Letters,
        goal: &[Claim],
        claims: &[Claim],
        budget: &mut Budget,
    ) -> Option<Run<'static>> {
        let (mut examples, mut consulted) = (letters.examples(), Vec::new());
        let (mut tried, mut queue) = (Vec::new(), BinaryHeap::new());
        let mut fresh: Vec<Guess> = [Guess::new()].into_iter().chain(starts).collect();
        for _ in 0..MOST_ROUNDS {
            fresh.sort_by_key(Vec::len);
            for guess in fresh {
                budget.spend(1).ok()?;
                let broken = match self.replay(&guess, claims, budget) {
                    Ok(run) => return Some(self.trimmed(guess, claims, budget).unwrap_or(run)),
                    Err(broken) => broken,
                };
                let missed = broken.iter().filter(|claim| goal.contains(claim)).count();
                queue.push(Reverse((missed, broken.len(), guess.len(), tried.len())));
                tried.push((guess, broken));
            }
            let Reverse((.., best)) = queue.pop()?;
            let (guess, broken) = &tried[best];
            // The events that would mend a rule are among those that it tells apart.
            let mut relevant: Vec<Draft> = Vec::new();
            for claim in broken.iter().filter(|claim| !consulted.contains(*claim)) {
                relevant.extend(Letters::new(&self.joint, &[*claim], budget).ok()?.examples());
            }
            consulted.extend_from_slice(broken);
            examples.splice(..0, relevant);
            let is_near_an_end = |place: &usize| *place.min(&(guess.len() - place)) < MOST_PLACES;
            let places = (0..=guess.len()).filter(is_near_an_end);
            let with = |piece: &Guess, place| [&guess[..place], piece, &guess[place..]].concat();
            let pieces = pieces(&examples, &self.joint, claims);
            fresh = places.flat_map(|at| pieces.iter().map(move |piece| with(piece, at))).collect();
        }
        None
    }

    /// The example without the events that it can do without, if there are any.
    fn trimmed(
        &mut self,
        mut guess: Guess,
        claims: &[Claim],
        budget: &mut Budget,
    ) -> Option<Run<'static>> {
        let mut shortest = None;
        for index in (0..guess.len().min(4 * MOST_PLACES)).rev() {
            let shorter = [&guess[..index], &guess[index + 1..]].concat();
            if let Ok(run) = self.replay(&shorter, claims, budget) {
                (guess, shortest) = (shorter, Some(run));
            }
        }
        shortest
    }
}
