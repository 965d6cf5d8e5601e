//! Drops the rules that `lint` would report.
//!
//! `selection` knows the common ways in which one rule implies another, and is fast enough for
//! thousands of candidates. The prover finds the rest among the few that are left.

use super::error::InferError;
use super::trial::{Finding, Trial};
use crate::analysis::FindingKind;

pub fn drop_redundant(findings: &mut Vec<Finding>, trial: &Trial) -> Result<(), InferError> {
    // The prover has a budget, so with fewer rules it may prove more.
    loop {
        let spec = trial.compile(findings.iter())?;
        let lint = spec.lint();
        let idle: Vec<&String> = (lint.findings().iter())
            .filter(|fault| {
                matches!(fault.kind(), FindingKind::Redundant | FindingKind::AlwaysTrue)
            })
            .filter_map(|fault| fault.rules().first())
            .collect();
        let (before, mut names) = (findings.len(), spec.rules());
        findings.retain(|_| names.next().is_none_or(|name| !idle.iter().any(|idle| *idle == name)));
        if findings.len() == before {
            return Ok(());
        }
    }
}
