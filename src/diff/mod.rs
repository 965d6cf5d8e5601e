//! What changed between two sets of runs, case by case.

mod crashes;
mod gate;
mod noise;
mod side;
mod warnings;

use serde::Serialize;

pub use self::crashes::{DEFAULT_CASE, assign as assign_crashes};
use self::gate::{Case, Gate, Measure, Method, Move};
use self::noise::Pair;
pub use self::noise::{Change, Direction};
pub use self::side::{Repeats, Side, Trial};
use crate::compile::Rule;
use crate::summary::{Example, Warning};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Regression,
    NoRegression,
    /// Nothing regressed, and nothing could have.
    Inconclusive,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Regression,
    Improvement,
    GradeChanged,
    PathChangedSameGrade,
    Unchanged,
}

#[derive(Debug, Serialize)]
pub struct Entry<'d> {
    pub case_id: &'d str,
    pub status: Status,
    grade_changed: bool,
    pub baseline_grade: Option<&'static str>,
    pub candidate_grade: Option<&'static str>,
    pub sequence_changed: bool,
    pub baseline_tool_sequence: &'d [Box<str>],
    pub candidate_tool_sequence: &'d [Box<str>],
    pub output_changed: bool,
    #[serde(flatten)]
    pub rates: Option<GradeRates>,
    #[serde(flatten)]
    pub crashes: Option<Crashes>,
    /// The rules that this case is now significantly worse or better at.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub broken_rules: Vec<RuleChange<'d>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fixed_rules: Vec<RuleChange<'d>>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct GradeRates {
    baseline_rate: Option<f64>,
    candidate_rate: Option<f64>,
    #[serde(skip)]
    pub scores: Pair,
}

/// How many of a case's runs crashed.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Crashes {
    pub baseline_crashes: usize,
    pub candidate_crashes: usize,
    #[serde(skip)]
    pub runs: [usize; 2],
}

#[derive(Debug, Serialize)]
pub struct RuleChange<'d> {
    pub rule: &'d str,
    pub step: Option<usize>,
    pub reason: Option<&'d str>,
    #[serde(skip)]
    pub scores: Pair,
    #[serde(skip)]
    pub advice: Option<&'d str>,
    #[serde(skip)]
    pub example: Option<&'d Example>,
}

/// How one measure moved over all the cases.
#[derive(Debug, Serialize)]
pub struct Overall<'d> {
    /// `grade`, `finished` or `rule`.
    pub measure: &'static str,
    pub rule: Option<&'d str>,
    #[serde(flatten)]
    pub change: Change,
}

#[derive(Debug)]
pub struct Diff<'d> {
    pub baseline: &'d Side,
    pub candidate: &'d Side,
    /// The shared cases, by id.
    pub entries: Vec<Entry<'d>>,
    pub only_in_baseline: Vec<&'d str>,
    pub only_in_candidate: Vec<&'d str>,
    /// Empty unless some case has several trials.
    pub overall: Vec<Overall<'d>>,
    pub method: Method,
    /// What may have gone unchecked. The caller adds those of reading and of the spec.
    pub warnings: Vec<Warning>,
}

impl<'d> Diff<'d> {
    /// `rules` are those that both sides were checked against.
    pub fn new(baseline: &'d Side, candidate: &'d Side, rules: &'d [Rule]) -> Self {
        let cases: Vec<Case> = (baseline.cases.iter())
            .filter_map(|(id, before)| Some(Case { id, sides: [before, candidate.cases.get(id)?] }))
            .collect();
        let has_crashes = cases.iter().flat_map(|case| case.sides).any(|side| side.crashes() > 0);
        let mut measures = vec![Measure::Grade];
        measures.extend(has_crashes.then_some(Measure::Finished));
        measures.extend((0..rules.len()).filter(|&rule| !rules[rule].warn).map(Measure::Rule));
        let Gate { moves, overall, method } = gate::judge(&cases, &measures);

        let entry =
            |(case, moves): (_, &Vec<_>)| Entry::new(case, moves, rules, method.by_rate > 0);
        let overall = overall.into_iter().map(|(measure, change)| {
            let (measure, rule) = match measure {
                Measure::Grade => ("grade", None),
                Measure::Finished => ("finished", None),
                Measure::Rule(rule) => ("rule", Some(&*rules[rule].name)),
            };
            Overall { measure, rule, change }
        });
        let only = |ours: &'d Side, theirs: &Side| {
            ours.cases.keys().filter(|id| !theirs.cases.contains_key(*id)).map(|id| &**id).collect()
        };
        let mut diff = Self {
            baseline,
            candidate,
            entries: cases.iter().zip(&moves).map(entry).collect(),
            only_in_baseline: only(baseline, candidate),
            only_in_candidate: only(candidate, baseline),
            overall: overall.collect(),
            method,
            warnings: Vec::new(),
        };
        let warnings = warnings::find(&diff, &cases, &measures).into_iter();
        diff.warnings = warnings.map(Warning::about_runs).collect();
        diff
    }

    pub fn sides(&self) -> [(&'static str, &'d Side); 2] {
        [("baseline", self.baseline), ("candidate", self.candidate)]
    }

    pub fn verdict(&self) -> Verdict {
        match () {
            () if self.has_regressed() => Verdict::Regression,
            () if self.method.could_fail => Verdict::NoRegression,
            () => Verdict::Inconclusive,
        }
    }

    pub fn with_status(&self, status: Status) -> impl Iterator<Item = &Entry<'d>> {
        self.entries.iter().filter(move |entry| entry.status == status)
    }

    pub fn has_regressed(&self) -> bool {
        self.with_status(Status::Regression).next().is_some()
            || self.overall.iter().any(|overall| overall.change.direction == Direction::Down)
    }
}

impl<'d> Entry<'d> {
    fn new(case: &Case<'d>, moves: &[Move], rules: &'d [Rule], has_trials: bool) -> Self {
        let Case { id: case_id, sides: [before, after] } = *case;
        let (mut broken_rules, mut fixed_rules, mut fell, mut rose) =
            (Vec::new(), Vec::new(), false, false);
        for &Move { measure, scores, direction } in moves {
            (fell, rose) =
                (fell || direction == Direction::Down, rose || direction == Direction::Up);
            let Measure::Rule(index) = measure else { continue };
            let (rule, example) =
                (&rules[index], after.example(index).filter(|_| direction == Direction::Down));
            let (step, reason) =
                (example.and_then(Example::step), example.map(|example| &*example.reason));
            let change = RuleChange {
                rule: &rule.name,
                step,
                reason,
                scores,
                advice: rule.advice.as_deref(),
                example,
            };
            if direction == Direction::Down {
                broken_rules.push(change)
            } else {
                fixed_rules.push(change)
            }
        }
        let scores = [before, after].map(|trials| trials.score(Measure::Grade));
        let [baseline_rate, candidate_rate] =
            scores.map(|score| (score.runs > 0).then(|| score.rate()));
        let word = |rate: Option<f64>| rate.map(|rate| if rate > 0.5 { "pass" } else { "fail" });
        let (grade_changed, sequence_changed) =
            (baseline_rate != candidate_rate, before.tools() != after.tools());
        let status = match () {
            () if fell => Status::Regression,
            () if rose => Status::Improvement,
            () if grade_changed => Status::GradeChanged,
            () if sequence_changed => Status::PathChangedSameGrade,
            () => Status::Unchanged,
        };
        Self {
            case_id,
            status,
            grade_changed,
            baseline_grade: word(baseline_rate),
            candidate_grade: word(candidate_rate),
            sequence_changed,
            baseline_tool_sequence: before.tools(),
            candidate_tool_sequence: after.tools(),
            output_changed: before.output() != after.output(),
            rates: has_trials.then_some(GradeRates { baseline_rate, candidate_rate, scores }),
            crashes: (before.crashes() + after.crashes() > 0).then(|| Crashes {
                baseline_crashes: before.crashes(),
                candidate_crashes: after.crashes(),
                runs: [before.len(), after.len()],
            }),
            broken_rules,
            fixed_rules,
        }
    }
}
