//! Proposes how often each tool is called.

use super::arguments::Arguments;
use super::candidate::Candidate;
use super::evidence::{Calls, Evidence, SUPPORT_FOR_EXACT, calls, is_significant};
use super::order::groups;
use super::spelling::name;

pub fn propose<'s>(evidence: &Evidence<'s>, arguments: &Arguments) -> Vec<Candidate<'s>> {
    let good: Vec<Calls> = evidence.good.iter().map(|run| calls(run)).collect();
    let failed: Vec<Calls> = evidence.failed.iter().map(|run| calls(run)).collect();
    let counts = |runs: &[Calls], tool| -> Vec<usize> {
        runs.iter().filter_map(|run| run.get(tool).copied()).collect()
    };
    // Whether so many runs could hardly all be failed ones by chance.
    let marks_failure = |runs: usize| {
        let chance =
            |drawn| (failed.len() - drawn) as f64 / (failed.len() + good.len() - drawn) as f64;
        is_significant((0..runs).map(chance).product(), 1)
    };
    let (mut candidates, mut caps) = (Vec::new(), Vec::new());
    for &tool in &evidence.studied {
        let (in_good, in_failed) = (counts(&good, tool), counts(&failed, tool));
        if in_good.is_empty() && marks_failure(in_failed.len()) {
            candidates.push(Candidate::Never(tool));
        }
        if in_good.len() == good.len() && marks_failure(failed.len() - in_failed.len()) {
            candidates.push(Candidate::Called(tool));
        }
        caps.extend(cap(&in_good, &in_failed, evidence).map(|most| (most, tool)));
    }
    // Of caps that are otherwise equal, the tightest say the most.
    caps.sort_unstable();
    candidates.extend(caps.into_iter().map(|(most, tool)| Candidate::Count { tool, most }));

    for key in arguments.keys() {
        let groups = groups(evidence, Some(key));
        // The first call for a value is a look-up, which does no harm twice.
        let follows =
            |tool| groups.iter().filter(|group| group.get_index_of(tool) > Some(0)).count();
        let tools = evidence.studied.iter().filter(|&&tool| follows(tool) >= SUPPORT_FOR_EXACT);
        candidates.extend(tools.map(|&tool| Candidate::Once { tool, key: name(key) }));
    }
    candidates
}

/// A bound on a tool's calls, from their number in each run that has some.
fn cap(in_good: &[usize], in_failed: &[usize], evidence: &Evidence) -> Option<usize> {
    let most = *in_good.iter().max()?;
    if most == 1 && in_good.len() >= SUPPORT_FOR_EXACT {
        return Some(most);
    }
    let cap = evidence.cap(most, in_failed);
    let catches = in_failed.iter().any(|&calls| calls > cap);
    (catches || in_good.len() >= evidence.least_support()).then_some(cap)
}
