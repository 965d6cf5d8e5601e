//! What changed between two sets of runs, case by case.

mod crashes;
mod examples;
mod gate;
mod kept;
mod left_out;
mod noise;
mod read;
mod rule_changes;
mod side;
mod warnings;

use std::sync::Arc;

use serde::Serialize;

use self::examples::Examples;
use self::gate::{Case, Gate, Measure, Method, Move};
use self::noise::Pair;
pub use self::noise::{Change, Direction};
pub use self::read::{DiffOptions, diff};
use self::rule_changes::{RuleChange, RuleChanges};
pub use self::side::Repeats;
use self::side::{Path, Side, Totals};
use crate::compile::Rule;
use crate::error::Error;
use crate::show_command::ShowCommand;
use crate::spec::Spec;
use crate::summary::KeptRuns;
use crate::warning::Warning;

/// What a [`Diff`] comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DiffVerdict {
    /// A case got worse, or all of them together did.
    Regression,
    /// Nothing did.
    NoRegression,
    /// Nothing regressed, and nothing could have.
    Inconclusive,
}

/// How one case changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CaseStatus {
    /// Its grade or a rule got worse.
    Regression,
    /// One got better, and none worse.
    Improvement,
    /// Its grade changed within noise, or was added or lost.
    GradeChanged,
    /// It called other tools.
    PathChangedSameGrade,
    /// None of those.
    Unchanged,
}

/// One case that both sides of a [`Diff`] have.
#[derive(Debug, Serialize)]
pub struct CaseDiff {
    pub(crate) case_id: Arc<str>,
    pub(crate) status: CaseStatus,
    grade_changed: bool,
    pub(crate) baseline_grade: Option<Grade>,
    pub(crate) candidate_grade: Option<Grade>,
    pub(crate) sequence_changed: bool,
    pub(crate) baseline_tool_sequence: Path,
    pub(crate) candidate_tool_sequence: Path,
    pub(crate) output_changed: bool,
    #[serde(flatten)]
    pub(crate) rates: Option<Box<GradeRates>>,
    #[serde(flatten)]
    pub(crate) crashes: Option<Box<Crashes>>,
    /// The rules that this case is now significantly worse or better at.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub(crate) broken_rules: Box<[RuleChange]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub(crate) fixed_rules: Box<[RuleChange]>,
}

/// What most of a case's runs got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Grade {
    Pass,
    Fail,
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

/// How one measure moved over all the cases.
#[derive(Debug, Serialize)]
pub struct Overall {
    /// `grade`, `finished` or `rule`.
    pub measure: &'static str,
    pub rule: Option<String>,
    #[serde(flatten)]
    pub change: Change,
}

/// What changed between two sets of runs. It serialises as `trajc diff --format json`.
///
/// ```
/// use trajc::{CaseStatus, DiffOptions, Spec, Traces};
///
/// let before = Traces::new().text("main", r#"{"case_id": "a", "trajectory": ["lookup", "refund"]}"#);
/// let after = Traces::new().text("branch", r#"{"case_id": "a", "trajectory": ["refund"]}"#);
/// let diff = trajc::diff(before, after, &DiffOptions::new().spec(&Spec::compile("lookup < refund")?))?;
/// assert!(!diff.passed() && diff.cases()[0].status() == CaseStatus::Regression);
/// # Ok::<(), trajc::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Diff {
    pub(crate) baseline: Totals,
    pub(crate) candidate: Totals,
    /// The shared cases, by id.
    pub(crate) entries: Vec<CaseDiff>,
    pub(crate) only_in_baseline: Vec<Arc<str>>,
    pub(crate) only_in_candidate: Vec<Arc<str>>,
    /// Empty unless some case has several trials.
    pub(crate) overall: Vec<Overall>,
    pub(crate) method: Method,
    pub(crate) warnings: Vec<Warning>,
    /// For the baseline and the candidate.
    pub(crate) show: [Option<ShowCommand>; 2],
    pub(crate) spec: Option<Spec>,
    /// Only with [`DiffOptions::detailed`].
    pub(crate) kept: Option<KeptRuns>,
}

impl Diff {
    /// Whether nothing regressed. That includes [`DiffVerdict::Inconclusive`].
    pub fn passed(&self) -> bool {
        !self.has_regressed()
    }

    /// The cases that both sides have, by id.
    pub fn cases(&self) -> &[CaseDiff] {
        &self.entries
    }

    /// What may have gone unchecked.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Has the reports print how to read each side's runs in full.
    pub fn with_show_commands(
        self,
        baseline: Option<ShowCommand>,
        candidate: Option<ShowCommand>,
    ) -> Self {
        Self { show: [baseline, candidate], ..self }
    }

    /// `rules` are those that both sides were checked against.
    fn new(
        baseline: &Side,
        candidate: &Side,
        rules: &[Rule],
        examples: Examples,
    ) -> Result<Self, Error> {
        let cases: Vec<Case> = (baseline.cases.iter())
            .filter_map(|(id, before)| Some(Case { id, sides: [before, candidate.cases.get(id)?] }))
            .collect();
        let has_crashes = cases.iter().flat_map(|case| case.sides).any(|side| side.crashes() > 0);
        let mut measures = vec![Measure::Grade];
        measures.extend(has_crashes.then_some(Measure::Finished));
        measures.extend((0..rules.len()).filter(|&rule| !rules[rule].warn).map(Measure::Rule));
        let Gate { directions, overall, method } = gate::judge(&cases, &measures);

        let mut changes = RuleChanges::new(rules, examples);
        let mut entries = Vec::with_capacity(cases.len());
        for (index, case) in cases.iter().enumerate() {
            let moves = measures.iter().zip(&directions).filter_map(|(&measure, row)| {
                let direction = Some(row[index]).filter(|&it| it != Direction::Level)?;
                Some(Move { measure, scores: case.scores(measure), direction })
            });
            let entry =
                CaseDiff::new(case, &Vec::from_iter(moves), &mut changes, method.by_rate > 0)?;
            changes.regressions += usize::from(entry.status == CaseStatus::Regression);
            entries.push(entry);
        }
        let overall = overall.into_iter().map(|(measure, change)| {
            let (measure, rule) = match measure {
                Measure::Grade => ("grade", None),
                Measure::Finished => ("finished", None),
                Measure::Rule(rule) => ("rule", Some(rules[rule].name.clone())),
            };
            Overall { measure, rule, change }
        });
        let only = |ours: &Side, theirs: &Side| {
            ours.cases.keys().filter(|id| !theirs.cases.contains_key(*id)).cloned().collect()
        };
        let mut diff = Self {
            baseline: baseline.totals(),
            candidate: candidate.totals(),
            entries,
            only_in_baseline: only(baseline, candidate),
            only_in_candidate: only(candidate, baseline),
            overall: overall.collect(),
            method,
            warnings: Vec::new(),
            show: [None, None],
            spec: None,
            kept: None,
        };
        diff.warnings = warnings::find(&diff, [baseline, candidate], &cases, &measures);
        Ok(diff)
    }

    pub(crate) fn sides(&self) -> [(&'static str, &Totals); 2] {
        [("baseline", &self.baseline), ("candidate", &self.candidate)]
    }

    /// What it comes to.
    pub fn verdict(&self) -> DiffVerdict {
        match () {
            () if self.has_regressed() => DiffVerdict::Regression,
            () if self.method.could_fail => DiffVerdict::NoRegression,
            () => DiffVerdict::Inconclusive,
        }
    }

    pub(crate) fn with_status(&self, status: CaseStatus) -> impl Iterator<Item = &CaseDiff> {
        self.entries.iter().filter(move |entry| entry.status == status)
    }

    pub(crate) fn has_regressed(&self) -> bool {
        self.with_status(CaseStatus::Regression).next().is_some()
            || self.overall.iter().any(|overall| overall.change.direction == Direction::Down)
    }
}

impl CaseDiff {
    /// Its id.
    pub fn case(&self) -> &str {
        &self.case_id
    }

    /// How it changed.
    pub fn status(&self) -> CaseStatus {
        self.status
    }

    /// The rules that it now does worse at, by their labels or else their text.
    pub fn broken_rules(&self) -> impl Iterator<Item = &str> {
        self.broken_rules.iter().map(|change| &*change.rule)
    }

    fn new(
        case: &Case,
        moves: &[Move],
        changes: &mut RuleChanges,
        has_trials: bool,
    ) -> Result<Self, Error> {
        let Case { id: case_id, sides: [before, after] } = *case;
        let went = |direction| moves.iter().any(|it| it.direction == direction);
        let scores = [before, after].map(|trials| trials.score(Measure::Grade));
        let [baseline_rate, candidate_rate] =
            scores.map(|score| (score.runs > 0).then(|| score.rate()));
        let word =
            |rate: Option<f64>| rate.map(|rate| if rate > 0.5 { Grade::Pass } else { Grade::Fail });
        let (grade_changed, sequence_changed) =
            (baseline_rate != candidate_rate, before.tools() != after.tools());
        let status = match () {
            () if went(Direction::Down) => CaseStatus::Regression,
            () if went(Direction::Up) => CaseStatus::Improvement,
            () if grade_changed => CaseStatus::GradeChanged,
            () if sequence_changed => CaseStatus::PathChangedSameGrade,
            () => CaseStatus::Unchanged,
        };
        Ok(Self {
            case_id: Arc::clone(case_id),
            status,
            grade_changed,
            baseline_grade: word(baseline_rate),
            candidate_grade: word(candidate_rate),
            sequence_changed,
            baseline_tool_sequence: before.tools(),
            candidate_tool_sequence: after.tools(),
            output_changed: before.output() != after.output(),
            rates: has_trials
                .then(|| Box::new(GradeRates { baseline_rate, candidate_rate, scores })),
            crashes: (before.crashes() + after.crashes() > 0).then(|| {
                Box::new(Crashes {
                    baseline_crashes: before.crashes(),
                    candidate_crashes: after.crashes(),
                    runs: [before.len(), after.len()],
                })
            }),
            broken_rules: changes.of(moves, Direction::Down, after)?,
            fixed_rules: changes.of(moves, Direction::Up, after)?,
        })
    }
}
