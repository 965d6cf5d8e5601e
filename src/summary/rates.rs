//! Intervals and pass^k. `docs/statistics.md` gives the reasoning.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::cases::{Cases, Measure, Score};
use crate::limits;

/// The normal quantile for a two-sided 95% interval.
pub const Z: f64 = 1.959_963_984_540_054;

/// How often something held. [`Summary`](crate::Summary) has an example.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rates {
    /// The share of runs that passed.
    pub rate: f64,
    /// Its 95% interval, which allows for trials of one case being alike.
    pub interval: [f64; 2],
    /// For each k from 1, the chance that all of k trials of a case pass.
    pub pass_k: Vec<f64>,
    /// For each k from 1, the chance that any of k trials of a case passes.
    pub pass_at_k: Vec<f64>,
    /// The cases that both pass and fail.
    pub flaky_cases: Vec<String>,
}

/// For each score, how many cases have it.
type Scores = BTreeMap<Score, u64>;

impl Rates {
    /// `total` is over all runs. Those not in a repeated case are each a case of their own.
    pub(super) fn new(total: Score, measure: Measure, cases: &Cases) -> Self {
        let (mut scores, mut alone, mut flaky_cases) = (Scores::new(), total, Vec::new());
        for (name, case) in cases.repeated() {
            let score = case.score(measure);
            *scores.entry(score).or_default() += 1;
            alone = Score {
                passes: alone.passes.saturating_sub(score.passes),
                runs: alone.runs.saturating_sub(score.runs),
            };
            flaky_cases
                .extend((0 < score.passes && score.passes < score.runs).then(|| name.to_owned()));
        }
        *scores.entry(Score { passes: 1, runs: 1 }).or_default() += alone.passes;
        *scores.entry(Score { passes: 0, runs: 1 }).or_default() +=
            alone.runs.saturating_sub(alone.passes);
        scores.retain(|score, cases| score.runs > 0 && *cases > 0);
        Self {
            rate: total.rate(),
            interval: match total.runs {
                0 => [0.0, 1.0],
                _ => wilson(total.rate(), effective_runs(total, &scores)),
            },
            pass_k: all_of_k(&scores, |score| score.passes),
            pass_at_k: all_of_k(&scores, |score| score.runs - score.passes)
                .iter()
                .map(|none| 1.0 - none)
                .collect(),
            flaky_cases,
        }
    }
}

pub fn wilson(rate: f64, runs: f64) -> [f64; 2] {
    let shrink = Z * Z / runs;
    let centre = (rate + shrink / 2.0) / (1.0 + shrink);
    let half = (shrink * rate * (1.0 - rate) + shrink * shrink / 4.0).sqrt() / (1.0 + shrink);
    [if rate == 0.0 { 0.0 } else { centre - half }, if rate == 1.0 { 1.0 } else { centre + half }]
}

/// How many independent runs these are worth: from the number of cases, if the trials of a case
/// always agree, up to the number of runs.
fn effective_runs(total: Score, scores: &Scores) -> f64 {
    let sum = |term: &dyn Fn(Score) -> f64| {
        scores.iter().map(|(&score, &cases)| cases as f64 * term(score)).sum::<f64>()
    };
    let (cases, runs, rate) = (sum(&|_| 1.0), total.runs as f64, total.rate());
    // With one case, the rate is that case's and its trials are the sample.
    let Ok(student) = StudentsT::new(0.0, 1.0, (cases - 1.0).min(1e5)) else { return runs };
    let least = (runs * runs / sum(&|score| (score.runs as f64).powi(2))).min(runs);
    if least == runs || total.passes == 0 || total.passes == total.runs {
        return least;
    }
    let spread = sum(&|score| (score.passes as f64 - score.runs as f64 * rate).powi(2));
    let variance = cases / (cases - 1.0) * spread / (runs * runs);
    ((rate * (1.0 - rate) / variance).min(runs) * (Z / student.inverse_cdf(0.975)).powi(2))
        .max(least)
}

/// For each k, the mean chance that k of a case's runs are all among those that `chosen` counts.
fn all_of_k(scores: &Scores, chosen: fn(Score) -> u64) -> Vec<f64> {
    let fewest = scores
        .keys()
        .map(|score| score.runs)
        .min()
        .filter(|_| scores.keys().any(|score| score.runs > 1));
    let chance = |score: Score, k: u64| {
        (0..k)
            .map(|drawn| chosen(score).saturating_sub(drawn) as f64 / (score.runs - drawn) as f64)
            .product::<f64>()
    };
    let mean = |k| {
        let sum: f64 = scores.iter().map(|(&score, &cases)| cases as f64 * chance(score, k)).sum();
        sum / scores.values().sum::<u64>() as f64
    };
    (1..=fewest.unwrap_or(0).min(limits::PASS_K)).map(mean).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Some cases are always easy or always hard, which an interval over runs would not allow for.
    #[test]
    fn intervals_cover_the_true_rate_when_cases_repeat() {
        let mut random = fastrand::Rng::with_seed(1);
        let covers = |_: &u32| {
            let (mut scores, mut total) = (Scores::new(), Score::default());
            for _ in 0..30 {
                let chance = [0.0, 0.8, 1.0][random.usize(..3)];
                let passes = (0..8).filter(|_| random.f64() < chance).count() as u64;
                *scores.entry(Score { passes, runs: 8 }).or_default() += 1;
                total = Score { passes: total.passes + passes, runs: total.runs + 8 };
            }
            let [low, high] = wilson(total.rate(), effective_runs(total, &scores));
            (low..=high).contains(&0.6)
        };
        let covered = (0..2000).filter(covers).count();
        assert!((1880..1980).contains(&covered), "{covered} of 2000");
    }
}
