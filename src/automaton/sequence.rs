//! A fixed shape for the whole list of steps, by the subset construction.

use super::{Budget, Dfa, Letter, LetterSet, TooBig};

/// Between `min` and `max` letters from a set.
#[derive(Clone)]
pub struct Repetition<'l> {
    pub letters: &'l LetterSet,
    pub min: u64,
    pub max: Option<u64>,
}

/// An item's index, and how many letters it has taken.
type Position = (usize, u64);

/// Accepts the words whose `steps` are these items in turn. Other letters are passed over.
pub fn sequence(
    items: &[Repetition],
    steps: &LetterSet,
    budget: &mut Budget,
) -> Result<Dfa, TooBig> {
    let shape = Shape { items: merge_neighbours(items), steps };
    let step = |positions: &Vec<Position>, letter: Letter, budget: &mut Budget| {
        budget.spend(positions.len())?;
        Ok(Some(if steps[letter] { shape.step(positions, letter) } else { positions.clone() }))
    };
    let is_complete = |positions: &Vec<Position>| positions.contains(&(shape.items.len(), 0));
    Dfa::explore(steps.len(), budget, shape.settle(vec![(0, 0)]), step, is_complete)
}

/// `any{40}, ...` is `any{40,}`, which needs no memory of where each attempt began.
fn merge_neighbours<'l>(items: &[Repetition<'l>]) -> Vec<Repetition<'l>> {
    let mut merged: Vec<Repetition> = Vec::new();
    for item in items {
        match merged.last_mut().filter(|last| last.letters == item.letters) {
            Some(last) => {
                last.min = last.min.saturating_add(item.min);
                last.max = last.max.zip(item.max).map(|(a, b)| a.saturating_add(b));
            }
            None => merged.push(item.clone()),
        }
    }
    merged
}

struct Shape<'l> {
    items: Vec<Repetition<'l>>,
    steps: &'l LetterSet,
}

impl Shape<'_> {
    fn step(&self, positions: &[Position], letter: Letter) -> Vec<Position> {
        let advance = |&(index, taken): &Position| {
            let item = self.items.get(index).filter(|item| item.letters[letter])?;
            match item.max {
                Some(max) => (taken < max).then_some((index, taken + 1)),
                None => Some((index, item.min.min(taken + 1))),
            }
        };
        self.settle(positions.iter().filter_map(advance).collect())
    }

    /// Adds the positions reached without a letter, and drops those that another makes needless.
    fn settle(&self, sorted: Vec<Position>) -> Vec<Position> {
        let mut settled: Vec<Position> = Vec::with_capacity(sorted.len() + 1);
        let mut rest = sorted.into_iter().peekable();
        let mut opened = None;
        while let Some(position @ (index, taken)) = match opened {
            Some(next) => rest.next_if(|&position| position < next).or_else(|| opened.take()),
            None => rest.next(),
        } {
            let Some(item) = self.items.get(index) else {
                settled.push(position);
                continue;
            };
            let same_item = settled.last().filter(|last| last.0 == index).map(|last| last.1);
            match (item.max, same_item) {
                // Whatever is behind an endless run of any steps has yet to pass through it.
                (None, _) if item.letters == self.steps => settled.clear(),
                // With no upper bound, having taken more is better.
                (None, Some(_)) => drop(settled.pop()),
                // Once the lower bound is met, having taken fewer is better.
                (Some(_), Some(fewer)) if fewer >= item.min || fewer == taken => continue,
                _ => {}
            }
            settled.push(position);
            if taken >= item.min {
                opened = Some((index + 1, 0));
            }
        }
        settled
    }
}
