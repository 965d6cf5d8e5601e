//! Which rule of an edited spec continues which rule of the old one.

use std::collections::{HashMap, VecDeque};

use crate::compile::Rule;

/// The share of their letter pairs that two texts have in common, if one is an edit of the other.
const SIMILAR: f64 = 0.6;
/// Past so many pairs of leftover rules, none is tried for similarity.
const MOST_PAIRS_TRIED: usize = 10_000;

/// A rule's index in the old spec and in the new. One that was added or removed has only one.
pub type Pair = [Option<usize>; 2];

/// Pairs by label, then by text, and then by similar text: a rule with no label changes its name
/// with every edit. The new spec's rules come first, in order.
pub fn pair(old: &[Rule], new: &[Rule]) -> Vec<Pair> {
    let (mut partners, mut is_taken) = (vec![None; new.len()], vec![false; old.len()]);
    let keys: [fn(&Rule) -> &str; 2] = [|rule| &rule.name, |rule| &rule.text];
    for key in keys {
        let mut free = HashMap::<&str, VecDeque<usize>>::new();
        for index in (0..old.len()).filter(|&index| !is_taken[index]) {
            free.entry(key(&old[index])).or_default().push_back(index);
        }
        for (rule, partner) in new.iter().zip(&mut partners).filter(|(_, it)| it.is_none()) {
            *partner = free.get_mut(key(rule)).and_then(VecDeque::pop_front);
            partner.iter().for_each(|&index| is_taken[index] = true);
        }
    }
    let olds = Vec::from_iter((0..old.len()).filter(|&index| !is_taken[index]));
    let news = Vec::from_iter((0..new.len()).filter(|&index| partners[index].is_none()));
    if olds.len() * news.len() <= MOST_PAIRS_TRIED {
        let score = |a: usize, b: usize| (strsim::sorensen_dice(&old[a].text, &new[b].text), a, b);
        let scored = olds.iter().flat_map(|&a| news.iter().map(move |&b| score(a, b)));
        let mut similar = Vec::from_iter(scored.filter(|&(score, ..)| score >= SIMILAR));
        similar.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, a, b) in similar {
            if !is_taken[a] && partners[b].is_none() {
                (is_taken[a], partners[b]) = (true, Some(a));
            }
        }
    }
    let removed = (0..old.len()).filter(|&index| !is_taken[index]).map(|index| [Some(index), None]);
    partners.into_iter().enumerate().map(|(new, old)| [old, Some(new)]).chain(removed).collect()
}
