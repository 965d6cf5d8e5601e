//! How many steps the runs took.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// For each value, how many runs had it. Exact, and small however many runs there are.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Distribution(BTreeMap<usize, u64>);

/// Steps in a run. The percentiles are by nearest rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spread {
    /// The fewest.
    pub min: usize,
    /// The median.
    pub p50: usize,
    /// The 95th percentile.
    pub p95: usize,
    /// The most.
    pub max: usize,
}

impl std::fmt::Display for Spread {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "min {}  p50 {}  p95 {}  max {}", self.min, self.p50, self.p95, self.max)
    }
}

impl Distribution {
    pub fn add(&mut self, value: usize) {
        *self.0.entry(value).or_default() += 1;
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(value, runs)| *self.0.entry(value).or_default() += runs);
    }

    pub fn spread(&self) -> Spread {
        let [min, p50, p95, max] = [0, 50, 95, 100].map(|percent| self.percentile(percent));
        Spread { min, p50, p95, max }
    }

    /// By nearest rank, so it is always a value that some run had.
    fn percentile(&self, percent: u64) -> usize {
        let (rank, mut seen) = ((self.0.values().sum::<u64>() * percent).div_ceil(100), 0);
        let reached = self.0.iter().find(|&(_, runs)| {
            seen += runs;
            seen >= rank
        });
        reached.map_or(0, |(&value, _)| value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let mut steps = Distribution::default();
        (1..=20).for_each(|value| steps.add(value));
        assert_eq!(steps.spread(), Spread { min: 1, p50: 10, p95: 19, max: 20 });
    }
}
