//! Proposes how often each tool is called.

use super::arguments::Arguments;
use super::candidate::Candidate;
use super::evidence::{Calls, Evidence, calls, is_significant};
use super::order::groups;
use super::spelling::name;

/// "Only once" gets no slack, so it takes this many runs or values to believe it.
const SUPPORT_FOR_ONCE: usize = 5;

pub fn propose<'s>(evidence: &Evidence<'s>, arguments: &Arguments) -> Vec<Candidate<'s>> {
    let good: Vec<Calls> = evidence.good.iter().map(|run| calls(run)).collect();
    let failed: Vec<Calls> = evidence.failed.iter().map(|run| calls(run)).collect();
    let callers = |runs: &[Calls], tool| runs.iter().filter(|run| run.contains_key(tool)).count();
    // Whether so many runs could hardly all be failed ones by chance.
    let marks_failure = |runs: usize| {
        let chance =
            |drawn| (failed.len() - drawn) as f64 / (failed.len() + good.len() - drawn) as f64;
        is_significant((0..runs).map(chance).product(), evidence.studied.len())
    };
    let mut candidates = Vec::new();
    for &tool in &evidence.studied {
        let (support, failed_callers) = (callers(&good, tool), callers(&failed, tool));
        if support == 0 && marks_failure(failed_callers) {
            candidates.push(Candidate::Never(tool));
        }
        if support == good.len() && marks_failure(failed.len() - failed_callers) {
            candidates.push(Candidate::Called(tool));
        }
        let most = match good.iter().filter_map(|run| run.get(tool)).max() {
            Some(1) if support >= SUPPORT_FOR_ONCE => 1,
            Some(&most) if support >= evidence.least_support() => {
                evidence.with_slack(most as f64).ceil() as usize
            }
            _ => continue,
        };
        candidates.push(Candidate::Count { tool, most });
    }
    for key in arguments.keys() {
        let groups = groups(evidence, Some(key));
        // The first call for a value is a look-up, which does no harm twice.
        let follows =
            |tool| groups.iter().filter(|group| group.get_index_of(tool) > Some(0)).count();
        let tools = evidence.studied.iter().filter(|&&tool| follows(tool) >= SUPPORT_FOR_ONCE);
        candidates.extend(tools.map(|&tool| Candidate::Once { tool, key: name(key) }));
    }
    candidates
}
