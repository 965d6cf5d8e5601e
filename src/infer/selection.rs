//! Chooses the rules worth a reader's time: supported by the runs, not implied by others, and not too many.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::candidate::{Candidate, Order};
use super::corpus::Corpus;
use super::scoring::ScoredRule;

const MOST_IN_A_SECTION: usize = 10;
const MOST_WARNINGS: usize = 3;
/// A rule that some good runs break is a `warn` rule if this many keep it for each that does not.
const PASSES_PER_FAILURE: usize = 5;
/// Caps on single tools that catch no failed run. Every tool has one, and few matter.
const MOST_UNUSED_CAPS: usize = 3;

/// The rules in the order to print them. Those that a good run breaks are to be `warn` rules.
pub fn select<'s>(mut scored_rules: Vec<ScoredRule<'s>>, corpus: &Corpus) -> Vec<ScoredRule<'s>> {
    scored_rules.retain(|scored| scored.score.held >= corpus.least_support());
    scored_rules
        .sort_by_key(|ScoredRule { score, .. }| (Reverse(score.catches()), Reverse(score.held)));
    let (mut rules, mut warnings): (Vec<_>, Vec<_>) =
        scored_rules.into_iter().partition(|scored| scored.score.broken == 0);

    drop_implied(&mut rules, &[]);
    let mut unused_caps = 0;
    rules.retain(|ScoredRule { rule, score }| {
        let is_unused_cap = matches!(rule, Candidate::Count { .. }) && score.catches() == 0;
        unused_caps += usize::from(is_unused_cap);
        !is_unused_cap || (unused_caps <= MOST_UNUSED_CAPS && !corpus.has_few_runs())
    });
    let mut sections = BTreeMap::new();
    rules.retain(|scored| {
        let size = sections.entry(scored.rule.section()).or_insert(0);
        *size += 1;
        *size <= MOST_IN_A_SECTION
    });

    warnings.retain(|scored| is_worth_a_warning(scored, corpus));
    drop_implied(&mut warnings, &rules);
    rules.extend(warnings.into_iter().take(MOST_WARNINGS));
    rules.sort_by_key(|scored| scored.rule.section());
    rules
}

fn is_worth_a_warning(ScoredRule { rule, score }: &ScoredRule, corpus: &Corpus) -> bool {
    let is_suitable = match rule {
        Candidate::Order(order) => !order.must_succeed,
        Candidate::Sourced { tools, .. } => tools.as_ref().is_some_and(|tools| tools.len() == 1),
        Candidate::Command(_) => true,
        _ => false,
    };
    // If failed runs break it no more often than good ones, breaking it says nothing of failure.
    let marks_failure = score.catches() * corpus.good.len() >= score.broken * corpus.failed.len();
    is_suitable && marks_failure && score.held >= score.broken * PASSES_PER_FAILURE
}

/// Goes one at a time, so that of two rules that imply each other one stays.
fn drop_implied<'s>(scored_rules: &mut Vec<ScoredRule<'s>>, assumed: &[ScoredRule<'s>]) {
    for index in (0..scored_rules.len()).rev() {
        let others = scored_rules[..index].iter().chain(&scored_rules[index + 1..]).chain(assumed);
        let others: Vec<&Candidate> = others.map(|scored| &scored.rule).collect();
        if is_implied(&scored_rules[index].rule, &others) {
            scored_rules.remove(index);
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
