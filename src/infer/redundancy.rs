//! Drops the rules that `lint` would report.
//!
//! `selection` knows the common ways in which one rule implies another, and is fast enough for
//! thousands of candidates. The prover finds the rest among the few that are left.

use super::scoring::{ScoredRule, Scorer};
use crate::analysis::FindingKind;
use crate::error::InferError;

pub fn drop_redundant(
    scored_rules: &mut Vec<ScoredRule>,
    scorer: &Scorer,
) -> Result<(), InferError> {
    // The prover has a budget, so with fewer rules it may prove more.
    loop {
        let spec = scorer.compile(scored_rules.iter())?;
        let lint = spec.lint();
        let redundant: Vec<&String> = (lint.findings().iter())
            .filter(|fault| {
                matches!(fault.kind(), FindingKind::Redundant | FindingKind::AlwaysTrue)
            })
            .filter_map(|fault| fault.rules().first())
            .collect();
        let (before, mut names) = (scored_rules.len(), spec.rules());
        scored_rules.retain(|_| {
            names.next().is_none_or(|name| !redundant.iter().any(|redundant| *redundant == name))
        });
        if scored_rules.len() == before {
            return Ok(());
        }
    }
}
