//! Judges the shared cases, singly or by their rates, and finds whether they could have failed.

use super::noise::{self, Change, Direction, Pair};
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
    pub id: &'d str,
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
    /// For each case, the measures that went up or down.
    pub moves: Vec<Vec<Move>>,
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
    let table = |group: &[usize]| -> Vec<Vec<Pair>> {
        let row = |&measure| group.iter().map(|&case| cases[case].scores(measure)).collect();
        measures.iter().map(row).collect()
    };
    let (rates, singles) = (table(&by_rate), table(&singly));
    let (tested, taken) = (noise::judge(&rates), noise::at_face_value(&singles));

    let mut moves = vec![Vec::new(); cases.len()];
    for (group, table, judgement) in [(&by_rate, &rates, &tested), (&singly, &singles, &taken)] {
        for ((&measure, pairs), directions) in measures.iter().zip(table).zip(&judgement.cases) {
            for ((&case, &scores), &direction) in group.iter().zip(pairs).zip(directions) {
                let moved = direction != Direction::Level;
                moves[case].extend(moved.then_some(Move { measure, scores, direction }));
            }
        }
    }
    let rates_could_fail = tested.fails() || noise::judge(&worst(measures, &rates)).fails();
    let dropped = |&column: &usize| {
        let mut pairs = rates.iter().map(|row| row[column]);
        pairs.any(|[before, after]| after.passes * before.runs < before.passes * after.runs)
    };
    let method = Method {
        singly: singly.len(),
        by_rate: by_rate.len(),
        cases_too_small: tested.cases_too_small,
        could_fail: rates_could_fail || noise::at_face_value(&worst(measures, &singles)).fails(),
        untestable_drops: (0..by_rate.len()).filter(|it| !rates_could_fail && dropped(it)).count(),
    };
    let overall = measures.iter().zip(tested.overall);
    let overall = overall.filter_map(|(&measure, change)| Some((measure, change?))).collect();
    Gate { moves, overall, method }
}

/// The same runs, had the candidate failed every grade and rule. Crashes are left out: a gate that
/// catches nothing else says nothing of what the agent did.
fn worst(measures: &[Measure], table: &[Vec<Pair>]) -> Vec<Vec<Pair>> {
    let failed = |&[before, after]: &Pair| [before, Score { passes: 0, ..after }];
    let rows = measures.iter().zip(table).filter(|(measure, _)| **measure != Measure::Finished);
    rows.map(|(_, pairs)| pairs.iter().map(failed).collect()).collect()
}
