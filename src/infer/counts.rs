//! Proposes how often each tool is called.

use super::arguments::Arguments;
use super::candidate::Candidate;
use super::corpus::{Calls, Corpus, SUPPORT_FOR_EXACT, calls, is_significant};
use super::order::groups;
use super::spelling::name;

pub fn propose<'s>(corpus: &Corpus<'s>, arguments: &Arguments) -> Vec<Candidate<'s>> {
    let good: Vec<Calls> = corpus.good.iter().map(|run| calls(run)).collect();
    let failed: Vec<Calls> = corpus.failed.iter().map(|run| calls(run)).collect();
    let counts = |runs: &[Calls], tool| -> Vec<usize> {
        runs.iter().filter_map(|run| run.get(tool).copied()).collect()
    };
    // Whether it is unlikely that this many runs, drawn at random, would all be failed ones.
    let marks_failure = |runs: usize| {
        let chance =
            |drawn| (failed.len() - drawn) as f64 / (failed.len() + good.len() - drawn) as f64;
        is_significant((0..runs).map(chance).product(), 1)
    };
    let (mut candidates, mut caps) = (Vec::new(), Vec::new());
    for &tool in &corpus.studied {
        let (in_good, in_failed) = (counts(&good, tool), counts(&failed, tool));
        if in_good.is_empty() && marks_failure(in_failed.len()) {
            candidates.push(Candidate::Never(tool));
        }
        if in_good.len() == good.len() && marks_failure(failed.len() - in_failed.len()) {
            candidates.push(Candidate::Called(tool));
        }
        caps.extend(cap(&in_good, &in_failed, corpus).map(|most| (most, tool)));
    }
    // Selection keeps the earlier of two caps with equal scores, so the tightest come first.
    caps.sort_unstable();
    candidates.extend(caps.into_iter().map(|(most, tool)| Candidate::Count { tool, most }));

    for key in arguments.keys() {
        let groups = groups(corpus, Some(key));
        // A tool that is the first to use a value usually looks it up, and may safely be repeated.
        let follows =
            |tool| groups.iter().filter(|group| group.get_index_of(tool) > Some(0)).count();
        let tools = corpus.studied.iter().filter(|&&tool| follows(tool) >= SUPPORT_FOR_EXACT);
        candidates.extend(tools.map(|&tool| Candidate::Once { tool, key: name(key) }));
    }
    candidates
}

/// A bound on a tool's calls, from their number in each run that has some.
fn cap(in_good: &[usize], in_failed: &[usize], corpus: &Corpus) -> Option<usize> {
    let most = *in_good.iter().max()?;
    if most == 1 && in_good.len() >= SUPPORT_FOR_EXACT {
        return Some(most);
    }
    let cap = corpus.cap(most, in_failed);
    let catches = in_failed.iter().any(|&calls| calls > cap);
    (catches || in_good.len() >= corpus.least_support()).then_some(cap)
}
