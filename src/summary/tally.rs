//! Counts of verdicts, which add up across chunks.

use super::blind_spots::BlindSpots;
use super::distribution::Distribution;
use super::example::Example;
use crate::check::Checker;
use crate::trace::Found;

/// A reason costs far more than a verdict, so each rule's are counted for this many failures.
pub const REASONS_KEPT: usize = 1000;

#[derive(Debug)]
pub struct Tally {
    pub runs: u64,
    pub(super) rules: Vec<RuleTally>,
    pub(super) steps: Distribution,
    pub skipped: usize,
    pub blind_spots: BlindSpots,
    appetite: Appetite,
}

#[derive(Debug, Default)]
pub(super) struct RuleTally {
    pub failed: u64,
    pub untriggered: u64,
    /// Those of the earliest failures, in order.
    pub gists: Vec<String>,
    pub examples: Vec<Example>,
}

/// How many reasons and examples are wanted for each rule.
#[derive(Clone, Debug)]
pub struct Appetite {
    wanted: Vec<(usize, usize)>,
}

impl Tally {
    pub fn new(rules: usize, examples: usize) -> Self {
        Self::with_appetite(Appetite { wanted: vec![(REASONS_KEPT, examples); rules] })
    }

    pub fn with_appetite(appetite: Appetite) -> Self {
        let rules = appetite.wanted.iter().map(|_| RuleTally::default()).collect();
        Self {
            runs: 0,
            rules,
            steps: Distribution::default(),
            skipped: 0,
            blind_spots: BlindSpots::default(),
            appetite,
        }
    }

    /// The most that a later tally can add to this one. Giving it more changes nothing.
    pub fn appetite(&self) -> Appetite {
        let left = |(rule, &(reasons, examples)): (&RuleTally, _)| {
            (reasons - rule.gists.len(), examples - rule.examples.len())
        };
        Appetite { wanted: self.rules.iter().zip(&self.appetite.wanted).map(left).collect() }
    }

    /// Counts the run that `checker` has just checked.
    pub fn add(&mut self, checker: &Checker, found: &Found, file: &str) {
        let (run, steps) = (&found.run, found.run.steps().count());
        self.runs += 1;
        self.steps.add(steps);
        self.blind_spots.add(run, steps, file);
        let rules = self.rules.iter_mut().zip(&self.appetite.wanted).zip(checker.outcomes());
        for (index, ((rule, &(reasons, examples)), outcome)) in rules.enumerate() {
            rule.failed += u64::from(!outcome.passed);
            rule.untriggered += u64::from(!outcome.triggered);
            if rule.gists.len() < reasons
                && !outcome.passed
                && let Some(witness) = checker.witness(index, run)
            {
                if rule.examples.len() < examples {
                    rule.examples.push(Example::new(&witness, checker, found, file));
                }
                rule.gists.push(witness.gist);
            }
        }
    }

    /// Adds the tally of the runs that come next in the input.
    pub fn merge(&mut self, later: Self) {
        let Appetite { wanted } = self.appetite();
        self.runs += later.runs;
        self.steps.merge(later.steps);
        self.blind_spots.merge(later.blind_spots);
        for ((ours, theirs), (reasons, examples)) in
            self.rules.iter_mut().zip(later.rules).zip(wanted)
        {
            ours.failed += theirs.failed;
            ours.untriggered += theirs.untriggered;
            ours.gists.extend(theirs.gists.into_iter().take(reasons));
            ours.examples.extend(theirs.examples.into_iter().take(examples));
        }
    }
}
