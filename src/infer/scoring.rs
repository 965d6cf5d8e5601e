//! Tries rules on the runs, with the checker that `check` uses.

use std::fmt;

use fixedbitset::FixedBitSet;

use super::candidate::{Candidate, Section};
use super::corpus::Corpus;
use crate::error::InferError;
use crate::spec::Spec;

/// Rules in one pass over the runs: few enough to stay far below the compiler's limits.
const RULES_AT_ONCE: usize = 100;
/// Each `from` rule keeps its own copy of a run's text.
const SOURCE_RULES_AT_ONCE: usize = 8;

pub struct Scorer<'e> {
    corpus: &'e Corpus<'e>,
    /// The `error when` lines, which give `ok` and `failed` their meaning.
    error_lines: String,
}

/// How one rule fared.
#[derive(Clone, Debug, Default)]
pub struct Score {
    /// The good runs that triggered it and passed.
    pub held: usize,
    /// The good runs that failed it.
    pub broken: usize,
    /// Which of the failed runs failed it.
    pub caught: FixedBitSet,
}

pub struct ScoredRule<'s> {
    pub rule: Candidate<'s>,
    pub score: Score,
}

/// The statement: a rule that some good run breaks only warns.
impl fmt::Display for ScoredRule<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.score.broken > 0 { "warn " } else { "" }, self.rule)
    }
}

impl Score {
    pub fn catches(&self) -> usize {
        self.caught.count_ones(..)
    }
}

impl<'e> Scorer<'e> {
    pub fn new(corpus: &'e Corpus) -> Self {
        Self { corpus, error_lines: String::new() }
    }

    pub fn with_error_lines(self, error_lines: &[impl fmt::Display]) -> Self {
        Self { error_lines: error_lines.iter().map(|line| format!("{line}\n")).collect(), ..self }
    }

    /// Scores candidates of one section.
    pub fn score_candidates<'s>(
        &self,
        rules: Vec<Candidate<'s>>,
    ) -> Result<Vec<ScoredRule<'s>>, InferError> {
        let at_once = match rules.first().map(Candidate::section) {
            Some(Section::Sources) => SOURCE_RULES_AT_ONCE,
            _ => RULES_AT_ONCE,
        };
        let mut scores = Vec::new();
        for batch in rules.chunks(at_once) {
            scores.extend(self.score(batch)?);
        }
        Ok(rules.into_iter().zip(scores).map(|(rule, score)| ScoredRule { rule, score }).collect())
    }

    pub fn compile(
        &self,
        rules: impl IntoIterator<Item = impl fmt::Display>,
    ) -> Result<Spec, InferError> {
        let text: String = rules.into_iter().map(|rule| format!("{rule}\n")).collect();
        Spec::compile(&(text + &self.error_lines)).map_err(InferError::Rules)
    }

    /// Scores one or more rules in a single pass.
    pub fn score(
        &self,
        rules: impl IntoIterator<Item = impl fmt::Display>,
    ) -> Result<Vec<Score>, InferError> {
        let spec = self.compile(rules)?;
        let mut checker = spec.checker();
        let mut scores = vec![Score::default(); spec.rules().len()];
        for run in &self.corpus.good {
            for (score, outcome) in scores.iter_mut().zip(checker.check(run)) {
                score.held += usize::from(outcome.passed && outcome.triggered);
                score.broken += usize::from(!outcome.passed);
            }
        }
        for (index, run) in self.corpus.failed.iter().enumerate() {
            for (score, outcome) in scores.iter_mut().zip(checker.check(run)) {
                if !outcome.passed {
                    score.caught.grow_and_insert(index);
                }
            }
        }
        Ok(scores)
    }
}
