//! The rules that a case does worse or better at, in words.

use std::sync::Arc;

use serde::Serialize;

use super::examples::Examples;
use super::gate::{Measure, Move};
use super::noise::{Direction, Pair};
use super::side::{Trials, shared};
use crate::compile::Rule;
use crate::error::Error;
use crate::limits;
use crate::summary::Example;

#[derive(Debug, Serialize)]
pub struct RuleChange {
    pub rule: Arc<str>,
    pub step: Option<usize>,
    pub reason: Option<Arc<str>>,
    #[serde(skip)]
    pub scores: Pair,
    /// Only for a case that is shown in full.
    #[serde(skip)]
    pub shown: Option<Box<Shown>>,
}

#[derive(Debug)]
pub struct Shown {
    pub example: Example,
    pub advice: Option<String>,
}

/// Makes the [`RuleChange`]s of the cases, in order. Those with the same words share them.
pub struct RuleChanges<'r> {
    rules: &'r [Rule],
    examples: Examples,
    texts: foldhash::HashSet<Arc<str>>,
    /// The cases so far that got worse.
    pub regressions: usize,
}

impl<'r> RuleChanges<'r> {
    pub fn new(rules: &'r [Rule], examples: Examples) -> Self {
        Self { rules, examples, texts: Default::default(), regressions: 0 }
    }

    /// Of the rules among `moves` that went in this direction.
    pub fn of(
        &mut self,
        moves: &[Move],
        direction: Direction,
        candidate: &Trials,
    ) -> Result<Box<[RuleChange]>, Error> {
        let mut changes = Vec::new();
        for &Move { measure, scores, .. } in moves.iter().filter(|it| it.direction == direction) {
            let Measure::Rule(index) = measure else { continue };
            let place = candidate.example(index).filter(|_| direction == Direction::Down);
            let example = place.map(|place| self.examples.get(place)).transpose()?;
            let (rule, mut share) =
                (&self.rules[index], |text: &str| shared(&mut self.texts, text.into()));
            changes.reserve_exact(1);
            changes.push(RuleChange {
                rule: share(&rule.name),
                step: example.as_ref().and_then(Example::step),
                reason: example.as_ref().map(|example| share(&example.reason)),
                scores,
                shown: (example.filter(|_| self.regressions < limits::CASES_IN_FULL))
                    .map(|example| Box::new(Shown { example, advice: rule.advice.clone() })),
            });
        }
        Ok(changes.into())
    }
}
