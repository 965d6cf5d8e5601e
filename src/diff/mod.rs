//! What changed between two sets of runs, case by case.

mod noise;
mod side;

use serde::Serialize;

pub use self::noise::{Change, Direction};
use self::noise::{Pair, judge};
use self::side::Trials;
pub use self::side::{Side, Trial};
use crate::compile::Rule;
use crate::summary::{Example, Measure};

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

/// How the grade, or one rule, moved over all the cases.
#[derive(Debug, Serialize)]
pub struct Overall<'d> {
    /// `None` for the grade.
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
    /// With several trials: no case has enough of them to be significant alone.
    pub cases_too_small: bool,
}

impl<'d> Diff<'d> {
    /// `rules` are those that both sides were checked against.
    pub fn new(baseline: &'d Side, candidate: &'d Side, rules: &'d [Rule]) -> Self {
        let shared: Vec<(&str, [&Trials; 2])> = baseline
            .cases
            .iter()
            .filter_map(|(id, before)| Some((&**id, [before, candidate.cases.get(id)?])))
            .collect();
        let gating = (0..rules.len()).filter(|&rule| !rules[rule].warn).map(Measure::Rule);
        let measures: Vec<Measure> = [Measure::Grade].into_iter().chain(gating).collect();
        let scores = |&measure: &Measure| {
            shared.iter().map(|(_, sides)| sides.map(|trials| trials.score(measure))).collect()
        };
        let scores: Vec<Vec<Pair>> = measures.iter().map(scores).collect();
        let has_trials = shared.iter().flat_map(|(_, sides)| sides).any(|trials| trials.len() > 1);
        let judgement = if has_trials { judge(&scores) } else { noise::at_face_value(&scores) };

        let entry = |(case, &(id, sides)): (usize, &(&'d str, [&'d Trials; 2]))| {
            let moves = measures
                .iter()
                .enumerate()
                .map(|(row, &measure)| (measure, scores[row][case], judgement.cases[row][case]));
            Entry::new(id, sides, moves, rules, has_trials)
        };
        let entries = shared.iter().enumerate().map(entry).collect();
        let name = |measure| {
            if let Measure::Rule(rule) = measure { Some(&*rules[rule].name) } else { None }
        };
        let overall = measures.iter().zip(judgement.overall).filter_map(|(&measure, change)| {
            Some(Overall { rule: name(measure), change: change? })
        });
        let only = |ours: &'d Side, theirs: &Side| {
            ours.cases.keys().filter(|id| !theirs.cases.contains_key(*id)).map(|id| &**id).collect()
        };
        Self {
            baseline,
            candidate,
            entries,
            only_in_baseline: only(baseline, candidate),
            only_in_candidate: only(candidate, baseline),
            overall: overall.collect(),
            cases_too_small: judgement.cases_too_small,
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
    fn new(
        case_id: &'d str,
        [before, after]: [&'d Trials; 2],
        moves: impl Iterator<Item = (Measure, Pair, Direction)>,
        rules: &'d [Rule],
        has_trials: bool,
    ) -> Self {
        let (mut broken_rules, mut fixed_rules, mut fell, mut rose) =
            (Vec::new(), Vec::new(), false, false);
        for (measure, scores, direction) in
            moves.filter(|(.., direction)| *direction != Direction::Level)
        {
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
            broken_rules,
            fixed_rules,
        }
    }
}
