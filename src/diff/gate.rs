//! Judges the shared cases, singly or by their rates, and finds whether they could have failed.

use std::sync::Arc;

use indexmap::IndexSet;

use super::noise::{self, Change, Direction, Judgement, Pair};
use super::side::Trials;
use crate::summary::Score;

/// What a run can pass or fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Grade,
    /// It did not crash.
    Finished,
    Rule(usize),
}

/// A case that both sides have.
pub struct Case<'d> {
    pub id: &'d Arc<str>,
    /// The baseline's runs, and the candidate's.
    pub sides: [&'d Trials; 2],
}

/// How one measure moved in one case.
#[derive(Clone, Copy)]
pub struct Move {
    pub measure: Measure,
    pub scores: Pair,
    pub direction: Direction,
}

/// How the cases were judged.
#[derive(Debug)]
pub struct Method {
    /// Cases with one run a side in which every change counts.
    pub singly: usize,
    /// Cases that were tested against noise.
    pub by_rate: usize,
    /// Of those, none has enough trials to be significant alone.
    pub cases_too_small: bool,
    /// A candidate that failed every grade and rule would have failed the gate.
    pub could_fail: bool,
    /// Cases that got worse, where those tested against noise are too few to fail even together.
    pub untestable_drops: usize,
}

pub struct Gate {
    /// For each measure, how it went in each case.
    pub directions: Vec<Vec<Direction>>,
    /// Over the cases that were tested against noise.
    pub overall: Vec<(Measure, Change)>,
    pub method: Method,
}

impl Case<'_> {
    fn has_trials(&self) -> bool {
        self.sides.iter().any(|trials| trials.len() > 1)
    }

    pub fn scores(&self, measure: Measure) -> Pair {
        let lacks_grades = self.sides.iter().any(|trials| trials.ungraded() > 0);
        let applies = match measure {
            Measure::Grade => !lacks_grades || self.sides.iter().any(|trials| trials.is_graded()),
            // A crash is a failing grade, so it needs a test of its own only where grades are missing.
            Measure::Finished => lacks_grades,
            // With no triggered run to compare with, a rule that is newly broken would go unnoticed.
            Measure::Rule(_) if self.sides[0].score(measure).runs == 0 => {
                return self.sides.map(|trials| {
                    let (Score { passes, runs }, all) =
                        (trials.score(measure), trials.len() as u64);
                    Score { passes: all - (runs - passes), runs: all }
                });
            }
            Measure::Rule(_) => true,
        };
        if applies { self.sides.map(|trials| trials.score(measure)) } else { Pair::default() }
    }
}

pub fn judge(cases: &[Case], measures: &[Measure]) -> Gate {
    // One stray extra trial must not turn every other case's failure into noise.
    let most_have_trials = 2 * cases.iter().filter(|case| case.has_trials()).count() > cases.len();
    let (by_rate, singly): (Vec<usize>, Vec<usize>) =
        (0..cases.len()).partition(|&case| most_have_trials || cases[case].has_trials());
    let row = |&measure| Row::new(measure, by_rate.iter().map(|&case| &cases[case]));
    let rates: Vec<Row> = measures.iter().map(row).collect();
    let tested = against_noise(&rates);

    let (mut directions, mut singles_could_fail) = (Vec::new(), false);
    for (&measure, tested) in measures.iter().zip(&tested.cases) {
        let mut row = vec![Direction::Level; cases.len()];
        by_rate.iter().zip(tested).for_each(|(&case, &direction)| row[case] = direction);
        for &case in &singly {
            let scores = cases[case].scores(measure);
            row[case] = noise::at_face_value(scores);
            singles_could_fail |= measure != Measure::Finished
                && noise::at_face_value(all_failed(&scores)) == Direction::Down;
        }
        directions.push(row);
    }
    let rates_could_fail = tested.fails() || against_noise(&worst(&rates)).fails();
    let dropped = |&column: &usize| {
        let mut pairs = rates.iter().map(|row| row.scores[column]);
        pairs.any(|[before, after]| after.passes * before.runs < before.passes * after.runs)
    };
    let method = Method {
        singly: singly.len(),
        by_rate: by_rate.len(),
        cases_too_small: tested.cases_too_small,
        could_fail: rates_could_fail || singles_could_fail,
        untestable_drops: (0..by_rate.len()).filter(|it| !rates_could_fail && dropped(it)).count(),
    };
    let overall = measures.iter().zip(tested.overall);
    let overall = overall.filter_map(|(&measure, change)| Some((measure, change?))).collect();
    Gate { directions, overall, method }
}

/// One measure in a group of cases.
struct Row {
    measure: Measure,
    scores: Vec<Pair>,
    /// Whether each run of the baseline passed, and each of the candidate.
    outcomes: [Vec<Option<bool>>; 2],
}

impl Row {
    fn new<'c>(measure: Measure, cases: impl Iterator<Item = &'c Case<'c>> + Clone) -> Self {
        let outcomes = [0, 1].map(|side| {
            cases.clone().flat_map(|case| case.sides[side].outcomes(measure)).collect()
        });
        Self { measure, scores: cases.map(|case| case.scores(measure)).collect(), outcomes }
    }
}

/// Measures that agree on every run are one test. Counted apart, each would raise the bar for the
/// others, and a candidate that broke every rule could pass where breaking one would fail.
fn against_noise(rows: &[Row]) -> Judgement {
    let mut distinct = IndexSet::new();
    let tests: Vec<usize> =
        rows.iter().map(|row| distinct.insert_full((&row.scores, &row.outcomes)).0).collect();
    let scores: Vec<Vec<Pair>> = distinct.into_iter().map(|(scores, _)| scores.clone()).collect();
    let judgement = noise::judge(&scores);
    Judgement {
        cases: tests.iter().map(|&test| judgement.cases[test].clone()).collect(),
        overall: tests.iter().map(|&test| judgement.overall[test]).collect(),
        ..judgement
    }
}

/// The same runs, had the candidate failed every grade and rule. Crashes are left out: a gate that
/// catches nothing else says nothing of what the agent did.
fn worst(rows: &[Row]) -> Vec<Row> {
    let worst = |Row { measure, scores, outcomes: [before, after] }: &Row| Row {
        measure: *measure,
        scores: scores.iter().map(all_failed).collect(),
        outcomes: [before.clone(), after.iter().map(|passed| passed.and(Some(false))).collect()],
    };
    rows.iter().filter(|row| row.measure != Measure::Finished).map(worst).collect()
}

fn all_failed(&[before, after]: &Pair) -> Pair {
    [before, Score { passes: 0, ..after }]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diff::examples::BrokenRule;
    use crate::diff::side::{Side, Trial};
    use crate::run::Run;

    /// A grade and three rules. Each rule follows the grade, but for a chance of `strays`.
    fn side(random: &mut fastrand::Rng, cases: usize, trials: u64, strays: f64) -> Side {
        let mut side = Side::default();
        for (case, number) in (0..cases).flat_map(|case| (0..trials).map(move |it| (case, it))) {
            let (mut run, passed) = (Run::new(), random.bool());
            run.trial = Some(number);
            run.grade = Some(passed);
            let mut trial = Trial::new(&run);
            let broken = (0..3).filter(|_| passed == (random.f64() < strays));
            trial.failures = broken.map(BrokenRule::without_example).collect();
            side.add(case.to_string().into(), trial);
        }
        side
    }

    #[test]
    fn measures_that_mostly_agree_raise_few_false_alarms() {
        let measures = [Measure::Grade, Measure::Rule(0), Measure::Rule(1), Measure::Rule(2)];
        let mut random = fastrand::Rng::with_seed(7);
        for (cases, trials, strays) in [(1, 3, 0.0), (1, 5, 0.05), (4, 4, 0.0), (4, 4, 0.02)] {
            let fails = |_: &usize| {
                let [old, new] = [(); 2].map(|()| side(&mut random, cases, trials, strays));
                let cases = old.cases.iter();
                let cases = cases.map(|(id, before)| Case { id, sides: [before, &new.cases[id]] });
                let Gate { directions, overall, .. } = judge(&cases.collect::<Vec<_>>(), &measures);
                directions.iter().any(|row| row.contains(&Direction::Down))
                    || overall.iter().any(|(_, it)| it.direction == Direction::Down)
            };
            let alarms = (0..1000).filter(fails).count();
            assert!((1..=50).contains(&alarms), "{alarms} with {cases} cases of {trials} trials");
        }
    }
}
