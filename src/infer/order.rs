//! Proposes which tool comes before which, in a whole run and for each value of a key.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use super::arguments::{Arguments, value_of};
use super::candidate::{Candidate, Order};
use super::corpus::{Corpus, SUPPORT_FOR_EXACT, is_significant};
use super::spelling::name;
use crate::run::Run;

/// If more tools than this can be the first to use a value, no order is proposed.
const MOST_FIRST_USERS: usize = 2;

/// The steps of a run, or those with one value of a key: each tool with its number of calls, in
/// the order of their first calls.
pub type Group<'s> = IndexMap<&'s str, usize>;

pub fn propose<'s>(corpus: &Corpus<'s>, arguments: &Arguments) -> Vec<Candidate<'s>> {
    let mut candidates = Vec::new();
    for key in arguments.keys().map(Some).chain([None]) {
        let groups = groups(corpus, key);
        let mut pairs = unlikely_pairs(&groups);
        // Two calls that share a value are related, so these pairs need no test against chance.
        pairs.extend(key.into_iter().flat_map(|_| first_users(&groups)));
        for (earlier, later) in pairs {
            candidates.extend([true, false].map(|must_succeed| {
                let (earlier, key) = (earlier.clone(), key.map(name));
                Candidate::Order(Order { earlier, must_succeed, later, key })
            }));
        }
    }
    let finals = corpus.studied.iter().copied().filter(|tool| is_final(tool, corpus));
    candidates.extend(finals.map(Candidate::Final));
    candidates
}

pub fn groups<'s>(corpus: &Corpus<'s>, key: Option<&str>) -> Vec<Group<'s>> {
    let mut groups = Vec::new();
    for run in &corpus.good {
        let mut by_value = BTreeMap::<String, Group>::new();
        for step in run.steps().filter(|step| corpus.studied.contains(step.name())) {
            if let Some(value) = key.map_or(Some(String::new()), |key| value_of(step, key)) {
                *by_value.entry(value).or_default().entry(step.name()).or_default() += 1;
            }
        }
        groups.extend(by_value.into_values());
    }
    groups
}

/// The pairs that are nearly always in order, and would seldom be if the steps were shuffled.
fn unlikely_pairs<'s>(groups: &[Group<'s>]) -> BTreeSet<(Vec<&'s str>, &'s str)> {
    let mut callers = BTreeMap::<&str, usize>::new();
    // The groups where a pair is in order, and the chance of that.
    let mut pairs = BTreeMap::<(&str, &str), (usize, f64)>::new();
    for group in groups {
        for (place, (&later, &later_calls)) in group.iter().enumerate() {
            *callers.entry(later).or_default() += 1;
            for (&earlier, &calls) in group.iter().take(place) {
                let (in_order, chance) = pairs.entry((earlier, later)).or_insert((0, 1.0));
                *in_order += 1;
                *chance *= calls as f64 / (calls + later_calls) as f64;
            }
        }
    }
    let tried = callers.len() * callers.len().saturating_sub(1);
    pairs.retain(|(_, later), &mut (in_order, chance)| {
        in_order * 4 >= callers[later] * 3 && is_significant(chance, tried)
    });
    pairs.into_keys().map(|(earlier, later)| (vec![earlier], later)).collect()
}

/// Each tool after the tools that are the first to use its values: each alone, and together.
fn first_users<'s>(groups: &[Group<'s>]) -> Vec<(Vec<&'s str>, &'s str)> {
    let mut first_users = BTreeMap::<&str, BTreeSet<&str>>::new();
    for group in groups {
        let mut tools = group.keys();
        if let Some(first) = tools.next() {
            tools.for_each(|later| _ = first_users.entry(later).or_default().insert(first));
        }
    }
    first_users.retain(|_, earlier| earlier.len() <= MOST_FIRST_USERS);
    let choices = |(later, earlier): (&'s str, BTreeSet<&'s str>)| {
        let together = (Vec::from_iter(earlier.iter().copied()), later);
        earlier.into_iter().map(move |tool| (vec![tool], later)).chain([together])
    };
    first_users.into_iter().flat_map(choices).collect()
}

/// Whether the tool ends the runs that call it more often than chance explains.
fn is_final(tool: &str, corpus: &Corpus) -> bool {
    let ends = |run: &&&Run| run.steps().last().is_some_and(|step| step.name == tool);
    let chances = corpus.good.iter().filter(ends).map(|run| 1.0 / run.steps().count() as f64);
    chances.clone().count() >= SUPPORT_FOR_EXACT
        && is_significant(chances.product(), corpus.studied.len())
}
