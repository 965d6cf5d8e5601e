//! Chooses the rules worth a reader's time: borne out, not implied by others, and not too many.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::candidate::{Candidate, Order};
use super::evidence::Evidence;
use super::trial::Finding;

const MOST_IN_A_SECTION: usize = 10;
const MOST_WARNINGS: usize = 3;
/// A rule that some good runs break is a `warn` rule if this many keep it for each that does not.
const KEPT_PER_BREACH: usize = 5;
/// Caps on single tools that catch no failed run. Every tool has one, and few matter.
const MOST_IDLE_COUNTS: usize = 3;

/// The rules in the order to print them. Those that a good run breaks are to be `warn` rules.
pub fn select<'s>(mut findings: Vec<Finding<'s>>, evidence: &Evidence) -> Vec<Finding<'s>> {
    findings.retain(|finding| finding.score.held >= evidence.least_support());
    findings.sort_by_key(|Finding { score, .. }| (Reverse(score.catches()), Reverse(score.held)));
    let (mut rules, mut warnings): (Vec<_>, Vec<_>) =
        findings.into_iter().partition(|finding| finding.score.broken == 0);

    drop_implied(&mut rules, &[]);
    let mut idle_counts = 0;
    rules.retain(|Finding { rule, score }| {
        let is_idle = matches!(rule, Candidate::Count { .. }) && score.catches() == 0;
        idle_counts += usize::from(is_idle);
        !is_idle || (idle_counts <= MOST_IDLE_COUNTS && !evidence.is_thin())
    });
    let mut sections = BTreeMap::new();
    rules.retain(|finding| {
        let size = sections.entry(finding.rule.section()).or_insert(0);
        *size += 1;
        *size <= MOST_IN_A_SECTION
    });

    warnings.retain(|finding| is_worth_a_warning(finding, evidence));
    drop_implied(&mut warnings, &rules);
    rules.extend(warnings.into_iter().take(MOST_WARNINGS));
    rules.sort_by_key(|finding| finding.rule.section());
    rules
}

fn is_worth_a_warning(Finding { rule, score }: &Finding, evidence: &Evidence) -> bool {
    let is_telling = match rule {
        Candidate::Order(order) => !order.must_succeed,
        Candidate::Sourced { tools, .. } => tools.as_ref().is_some_and(|tools| tools.len() == 1),
        Candidate::Command(_) => true,
        _ => false,
    };
    // If failed runs break it no more often than good ones, breaking it is no bad sign.
    let marks_failure =
        score.catches() * evidence.good.len() >= score.broken * evidence.failed.len();
    is_telling && marks_failure && score.held >= score.broken * KEPT_PER_BREACH
}

/// Goes one at a time, so that of two rules that imply each other one stays.
fn drop_implied<'s>(findings: &mut Vec<Finding<'s>>, given: &[Finding<'s>]) {
    for index in (0..findings.len()).rev() {
        let others = findings[..index].iter().chain(&findings[index + 1..]).chain(given);
        let others: Vec<&Candidate> = others.map(|finding| &finding.rule).collect();
        if is_implied(&findings[index].rule, &others) {
            findings.remove(index);
        }
    }
}

fn is_implied(rule: &Candidate, others: &[&Candidate]) -> bool {
    use Candidate::{Called, Count, Final, Once, Sourced, Steps};
    if let Candidate::Order(order) = rule {
        return follows(order, others);
    }
    others.iter().any(|&other| match (rule, other) {
        (Sourced { tools, field, .. }, Sourced { tools: wider, field: same, .. }) => {
            let is_among = |wider: &Vec<&str>| {
                tools.as_ref().is_some_and(|tools| tools.iter().all(|tool| wider.contains(tool)))
            };
            field == same && wider.as_ref().is_none_or(is_among)
        }
        (&Called(tool), &Called(later)) => {
            follows(&Order { earlier: vec![tool], must_succeed: false, later, key: None }, others)
        }
        (Count { most, .. }, Steps(steps)) => most >= steps,
        (Count { tool, .. } | Once { tool, .. }, Final(last)) => tool == last,
        (Once { tool, .. }, Count { tool: capped, most: 1 }) => tool == capped,
        _ => false,
    })
}

/// Whether a chain of the other order rules leads back from `goal.later` to `goal.earlier`.
fn follows(goal: &Order, others: &[&Candidate]) -> bool {
    let (mut reached, mut pending) = (BTreeSet::from([goal.later]), vec![goal.later]);
    while let Some(tool) = pending.pop() {
        for other in others {
            let Candidate::Order(link) = other else { continue };
            if link.later != tool || (goal.key.is_some() && link.key != goal.key) {
                continue;
            }
            if link.must_succeed >= goal.must_succeed
                && link.earlier.iter().all(|tool| goal.earlier.contains(tool))
            {
                return true;
            }
            if let [earlier] = link.earlier[..]
                && reached.insert(earlier)
            {
                pending.push(earlier);
            }
        }
    }
    false
}
