//! Chooses the runs that are kept whole, in one pass and within a size.
//!
//! A run stands in the queue of each rule that it newly breaks. If there is none, it stands with the
//! runs that have a failing grade or a known failure, or else with the rest. The rules' queues are
//! served first and in turn, so that a rule that often fails leaves room for one that seldom does.

use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

/// About what a kept run takes beside its transcript.
const OVERHEAD_BYTES: usize = 128;

/// The least is kept first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Rank {
    /// 0 for a rule's queue, and then 1 and 2.
    tier: usize,
    /// The runs ahead in that queue.
    ahead: u64,
    /// The runs ahead in the input.
    run: u64,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Candidate {
    rank: Rank,
    /// Each of its queues, with the runs ahead of it there.
    queues: Vec<(usize, u64)>,
    transcript: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Selection {
    pub size: usize,
    runs: u64,
    /// Of each queue: the rules', and then the other two.
    lengths: Vec<u64>,
    /// The queues in which earlier runs are known to leave no room.
    full: Vec<bool>,
    kept: BinaryHeap<Candidate>,
    bytes: usize,
    /// The best rank that had to go. No worse one is kept, even if it would fit: the result would
    /// then depend on how soon each thread learned that a queue was full.
    cutoff: Option<Rank>,
}

impl Selection {
    pub fn new(rules: usize, size: usize) -> Self {
        let (lengths, full) = (vec![0; rules + 2], vec![size == 0; rules + 2]);
        Self { size, runs: 0, lengths, full, kept: BinaryHeap::new(), bytes: 0, cutoff: None }
    }

    fn rules(&self) -> usize {
        self.lengths.len() - 2
    }

    fn rank(&self, queues: &[(usize, u64)], run: u64) -> Rank {
        let places =
            queues.iter().map(|&(queue, ahead)| ((queue + 1).saturating_sub(self.rules()), ahead));
        let (tier, ahead) = places.min().unwrap_or_default();
        Rank { tier, ahead, run }
    }

    fn is_cut(&self, rank: Rank) -> bool {
        self.cutoff.is_some_and(|cutoff| rank >= cutoff)
    }

    /// For later runs. It packs none that this has no room for.
    pub fn next_batch(&self) -> Self {
        let next = |queue: usize| self.rank(&[(queue, self.lengths[queue])], self.runs);
        let full = self.full.iter().enumerate().map(|(at, &full)| full || self.is_cut(next(at)));
        Self { full: full.collect(), ..Self::new(self.rules(), self.size) }
    }

    /// Adds a run to a batch. Only a merge drops any.
    pub fn add(
        &mut self,
        broken: impl Iterator<Item = usize>,
        has_failed: bool,
        transcript: impl FnOnce() -> String,
    ) {
        let mut queues: Vec<_> = broken.map(|rule| (rule, self.lengths[rule])).collect();
        if queues.is_empty() {
            let queue = self.rules() + usize::from(!has_failed);
            queues.push((queue, self.lengths[queue]));
        }
        queues.iter().for_each(|&(queue, _)| self.lengths[queue] += 1);
        let rank = self.rank(&queues, self.runs);
        self.runs += 1;
        if queues.iter().any(|&(queue, _)| !self.full[queue]) {
            self.keep(Candidate { rank, queues, transcript: transcript() });
        }
    }

    fn keep(&mut self, candidate: Candidate) {
        // One run that could never fit should not push out those behind it.
        if candidate.bytes() <= self.size && !self.is_cut(candidate.rank) {
            self.bytes += candidate.bytes();
            self.kept.push(candidate);
        }
    }

    pub fn merge(&mut self, later: Self) {
        for mut candidate in later.kept {
            candidate.queues.iter_mut().for_each(|(queue, ahead)| *ahead += self.lengths[*queue]);
            candidate.rank = self.rank(&candidate.queues, self.runs + candidate.rank.run);
            self.keep(candidate);
            while self.bytes > self.size
                && let Some(worst) = self.kept.pop()
            {
                (self.bytes, self.cutoff) = (self.bytes - worst.bytes(), Some(worst.rank));
            }
        }
        self.runs += later.runs;
        self.lengths.iter_mut().zip(later.lengths).for_each(|(ours, theirs)| *ours += theirs);
    }

    /// The transcripts with their runs' numbers, in order.
    pub fn finish(self) -> Vec<(u64, String)> {
        let mut kept = Vec::from_iter(self.kept.into_iter().map(|it| (it.rank.run, it.transcript)));
        kept.sort_unstable();
        kept
    }
}

impl Candidate {
    fn bytes(&self) -> usize {
        self.transcript.len() + OVERHEAD_BYTES
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type TestRun = (Vec<usize>, bool, usize);

    /// Each batch starts before the `lag` batches ahead of it are merged, as on several threads.
    fn select(runs: &[TestRun], size: usize, batch: usize, lag: usize) -> Vec<u64> {
        let (mut total, mut waiting) = (Selection::new(2, size), Vec::new());
        for runs in runs.chunks(batch) {
            let mut next = total.next_batch();
            for (broken, has_failed, bytes) in runs {
                next.add(broken.iter().copied(), *has_failed, || "x".repeat(*bytes));
            }
            waiting.push(next);
            if waiting.len() > lag {
                total.merge(waiting.remove(0));
            }
        }
        waiting.into_iter().for_each(|later| total.merge(later));
        assert!(total.bytes <= size);
        total.finish().into_iter().map(|(run, _)| run).collect()
    }

    #[test]
    fn each_rule_gets_its_turn_before_any_other_run() {
        let run = |broken: &[usize], passed: bool| (broken.to_vec(), !passed, 0);
        let mut runs = vec![run(&[], true), run(&[], false)];
        runs.extend([run(&[0], true), run(&[0], true), run(&[0], true), run(&[1], true)]);
        let kept = |count| select(&runs, count * OVERHEAD_BYTES, 1, 0);
        assert_eq!([kept(0), kept(2), kept(5)], [vec![], vec![2, 5], vec![1, 2, 3, 4, 5]]);
    }

    #[test]
    fn a_run_that_is_too_large_leaves_room_for_others() {
        assert_eq!(select(&[(vec![0], true, 2000), (vec![], false, 10)], 1000, 1, 0), [1]);
    }

    #[test]
    fn batches_and_threads_change_nothing() {
        let mut random = fastrand::Rng::with_seed(19);
        for _ in 0..100 {
            let run = |_| {
                let broken = (0..2).filter(|rule| random.usize(..2 + 9 * rule) == 0).collect();
                (broken, random.bool(), random.usize(..900))
            };
            let runs: Vec<TestRun> = (0..80).map(run).collect();
            let size = random.usize(..50_000);
            let kept = select(&runs, size, 80, 0);
            for (batch, lag) in [(1, 0), (3, 0), (3, 4), (17, 1)] {
                assert_eq!(select(&runs, size, batch, lag), kept);
            }
        }
    }
}
