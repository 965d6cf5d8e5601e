//! Tells a real change of rate from noise. `docs/statistics.md` gives the reasoning.
//!
//! If both sides are the same agent, then given a case's passes, which side got them is a draw
//! without replacement. That one fact gives an exact test within a case and across all of them.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::factorial::ln_binomial;

use crate::summary::{Score, Z, wilson};

/// The chance that a diff of an agent with itself fails, over all its tests together.
const FALSE_ALARMS: f64 = 0.05;
/// Above this variance the exact sum is slow, and the normal curve is as good.
const EXACT_VARIANCE: f64 = 200.0;
/// The runs are too few if they leave a drop of this size possible.
const DROP_THAT_MATTERS: f64 = 0.1;

/// The baseline's score, and the candidate's.
pub type Pair = [Score; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Down,
    Level,
    Up,
}

/// A rate over all the cases, each counting once.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Change {
    pub baseline_rate: f64,
    pub candidate_rate: f64,
    pub change: f64,
    pub interval: [f64; 2],
    /// The chance of a drop as large as this from noise alone.
    p_value: f64,
    pub direction: Direction,
    pub too_few_runs: bool,
}

/// Both lists have an item for each measure.
pub struct Judgement {
    pub cases: Vec<Vec<Direction>>,
    pub overall: Vec<Option<Change>>,
    pub cases_too_small: bool,
}

impl Judgement {
    pub fn fails(&self) -> bool {
        let overall = self.overall.iter().flatten().map(|change| &change.direction);
        self.cases.iter().flatten().chain(overall).any(|direction| *direction == Direction::Down)
    }
}

/// With one run on each side there is nothing to measure noise by, so every change counts.
pub fn at_face_value(pair: Pair) -> Direction {
    match pair.map(|score| (score.passes, score.runs)) {
        [(1, 1), (0, 1)] => Direction::Down,
        [(0, 1), (1, 1)] => Direction::Up,
        _ => Direction::Level,
    }
}

pub fn judge(measures: &[Vec<Pair>]) -> Judgement {
    let draws: Vec<Vec<Draw>> =
        measures.iter().map(|pairs| pairs.iter().map(Draw::new).collect()).collect();
    // A measure that varies in one case at most is tested there, and not a second time.
    let is_spread = |draws: &[Draw]| draws.iter().filter(|draw| draw.variance() > 0.0).count() > 1;
    let pooled_tests = draws.iter().filter(|draws| is_spread(draws)).count();
    let bounds =
        |side: usize| draws.iter().flatten().map(|draw| draw.extremes()[side]).collect::<Vec<_>>();
    let share = if pooled_tests > 0 { FALSE_ALARMS / 2.0 } else { FALSE_ALARMS };
    let [(low, testable), (high, _)] = [0, 1].map(|side| tarone(bounds(side), share));
    let pooled =
        if testable > 0 { FALSE_ALARMS / 2.0 } else { FALSE_ALARMS } / pooled_tests.max(1) as f64;

    let case = |draw: &Draw| direction(tails(std::slice::from_ref(draw)), [low, high]);
    let overall = |(pairs, draws): (&Vec<Pair>, &Vec<Draw>)| {
        let tails = tails(draws);
        change(
            pairs,
            tails[0],
            direction(tails, if is_spread(draws) { [pooled; 2] } else { [low, high] }),
        )
    };
    let varies = draws.iter().flatten().any(|draw| draw.variance() > 0.0);
    Judgement {
        cases: draws.iter().map(|draws| draws.iter().map(case).collect()).collect(),
        overall: measures.iter().zip(&draws).map(overall).collect(),
        cases_too_small: varies && testable == 0,
    }
}

fn direction([down, up]: [f64; 2], [low, high]: [f64; 2]) -> Direction {
    // A chance that equals its level in exact arithmetic may come out a hair above it.
    let is_rare = |chance: f64, level: f64| chance <= level * (1.0 + 1e-9);
    match () {
        () if is_rare(down, low) => Direction::Down,
        () if is_rare(up, high) => Direction::Up,
        () => Direction::Level,
    }
}

/// Bonferroni's correction, counting only the tests whose smallest possible p-value could meet it.
/// Returns the level for each test, and how many could.
fn tarone(mut smallest: Vec<f64>, total: f64) -> (f64, usize) {
    smallest.sort_by(f64::total_cmp);
    let able = |tests: usize| {
        smallest.partition_point(|&chance| chance <= total / tests as f64 * (1.0 + 1e-9))
    };
    let tests = (1..).find(|&tests| able(tests) <= tests).unwrap_or(1);
    (total / tests as f64, able(tests))
}

/// The candidate's passes in one case, as a draw from both sides' runs.
struct Draw {
    runs: u64,
    passes: u64,
    drawn: u64,
    observed: u64,
}

impl Draw {
    fn new([before, after]: &Pair) -> Self {
        Self {
            runs: before.runs + after.runs,
            passes: before.passes + after.passes,
            drawn: after.runs,
            observed: after.passes,
        }
    }

    fn fewest(&self) -> u64 {
        self.drawn.saturating_sub(self.runs - self.passes)
    }

    fn most(&self) -> u64 {
        self.drawn.min(self.passes)
    }

    fn chance(&self, passes: u64) -> f64 {
        let ways = ln_binomial(self.passes, passes)
            + ln_binomial(self.runs - self.passes, self.drawn - passes);
        (ways - ln_binomial(self.runs, self.drawn)).exp()
    }

    fn extremes(&self) -> [f64; 2] {
        [self.fewest(), self.most()].map(|passes| self.chance(passes))
    }

    fn mean(&self) -> f64 {
        self.drawn as f64 * self.passes as f64 / self.runs.max(1) as f64
    }

    fn variance(&self) -> f64 {
        if self.fewest() == self.most() {
            return 0.0;
        }
        let (runs, drawn) = (self.runs as f64, self.drawn as f64);
        self.mean() * (1.0 - self.passes as f64 / runs) * (runs - drawn) / (runs - 1.0)
    }
}

/// The chance of so few candidate passes in all, and of so many.
fn tails(draws: &[Draw]) -> [f64; 2] {
    let draws = || draws.iter().filter(|draw| draw.variance() > 0.0);
    let variance: f64 = draws().map(Draw::variance).sum();
    if variance > EXACT_VARIANCE && draws().nth(1).is_some() {
        let excess: f64 = draws().map(|draw| draw.observed as f64 - draw.mean()).sum();
        return [excess, -excess]
            .map(|excess| Normal::standard().cdf((excess + 0.5) / variance.sqrt()));
    }
    let mut sums = vec![1.0];
    for draw in draws() {
        let mut next = vec![0.0; sums.len() + (draw.most() - draw.fewest()) as usize];
        for (shift, chance) in
            (draw.fewest()..=draw.most()).map(|passes| draw.chance(passes)).enumerate()
        {
            next[shift..].iter_mut().zip(&sums).for_each(|(total, sum)| *total += chance * sum);
        }
        sums = next;
    }
    let observed = draws().map(|draw| draw.observed - draw.fewest()).sum::<u64>() as usize;
    [&sums[..=observed], &sums[observed..]].map(|tail| tail.iter().sum::<f64>().min(1.0))
}

/// `None` if no case has the measure on both sides.
fn change(pairs: &[Pair], p_value: f64, direction: Direction) -> Option<Change> {
    let pairs: Vec<&Pair> =
        pairs.iter().filter(|pair| pair.iter().all(|score| score.runs > 0)).collect();
    let mean = |term: &dyn Fn(&Pair) -> f64| {
        pairs.iter().map(|pair| term(pair)).sum::<f64>() / pairs.len() as f64
    };
    let [baseline_rate, candidate_rate] = [0, 1].map(|side| mean(&|pair| pair[side].rate()));
    let change = candidate_rate - baseline_rate;
    let [below, above] = match pairs[..] {
        [] => return None,
        // Newcombe's interval.
        [pair] => {
            let [[low, high], [new_low, new_high]] =
                pair.map(|score| wilson(score.rate(), score.runs as f64));
            [
                (candidate_rate - new_low).hypot(high - baseline_rate),
                (new_high - candidate_rate).hypot(baseline_rate - low),
            ]
        }
        _ => {
            let weight =
                |[before, after]: &Pair| 1.0 / before.runs as f64 + 1.0 / after.runs as f64;
            let noise = mean(&|pair| Draw::new(pair).variance() * weight(pair).powi(2))
                * pairs.len() as f64;
            // As if two more runs had differed, so that perfect agreement does not claim certainty.
            [Z * (noise + mean(&weight).powi(2) / 2.0).sqrt() / pairs.len() as f64; 2]
        }
    };
    let interval = [(change - below).max(-1.0), (change + above).min(1.0)];
    let too_few_runs = direction == Direction::Level && interval[0] < -DROP_THAT_MATTERS;
    Some(Change {
        baseline_rate,
        candidate_rate,
        change,
        interval,
        p_value,
        direction,
        too_few_runs,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How often the gate fails when the candidate's chance in each case is `factor` times the baseline's.
    fn alarms(measures: usize, cases: usize, trials: [u64; 2], factor: f64) -> f64 {
        const DIFFS: usize = 1000;
        let mut random = fastrand::Rng::with_seed(7);
        let mut pair = |_| {
            let chance = random.f64();
            [(trials[0], chance), (trials[1], chance * factor)].map(|(runs, chance)| Score {
                passes: (0..runs).filter(|_| random.f64() < chance).count() as u64,
                runs,
            })
        };
        let mut diff =
            || (0..measures).map(|_| (0..cases).map(&mut pair).collect()).collect::<Vec<_>>();
        (0..DIFFS).filter(|_| judge(&diff()).fails()).count() as f64 / DIFFS as f64
    }

    /// `cargo test --lib noise -- --nocapture` prints the table in `docs/statistics.md`.
    #[test]
    fn the_same_agent_seldom_fails_the_gate_and_a_worse_one_mostly_does() {
        let designs = [
            (1, 1, [50, 50]),
            (1, 10, [10, 10]),
            (1, 50, [2, 2]),
            (1, 50, [4, 4]),
            (1, 30, [8, 1]),
            (6, 15, [6, 6]),
        ];
        for (measures, cases, trials) in designs {
            let [same, worse] = [1.0, 0.5].map(|factor| alarms(measures, cases, trials, factor));
            println!(
                "| {cases} | {} and {} | {} | {:.1}% | {:.0}% |",
                trials[0],
                trials[1],
                measures - 1,
                same * 100.0,
                worse * 100.0
            );
            assert!(same <= 0.05 && worse > 0.5, "{same} and {worse}");
        }
    }

    #[test]
    fn one_case_gets_fishers_exact_test() {
        let pair = [Score { passes: 10, runs: 10 }, Score { passes: 5, runs: 10 }];
        assert!((tails(&[Draw::new(&pair)])[0] - 3003.0 / 184_756.0).abs() < 1e-12);
    }

    #[test]
    fn the_normal_curve_takes_over_smoothly() {
        let draws = |cases: u64| {
            let pair = |case: u64| {
                [u64::from(case < cases / 2 + 28), u64::from(case >= cases / 2 + 28)]
                    .map(|passes| Score { passes, runs: 1 })
            };
            (0..cases).map(|case| Draw::new(&pair(case))).collect::<Vec<_>>()
        };
        let (exact, normal) = (tails(&draws(800))[0], tails(&draws(802))[0]);
        assert!(
            (exact - normal).abs() < 0.0005 && (0.02..0.03).contains(&exact),
            "{exact} {normal}"
        );
    }
}
