//! Counts of verdicts, which add up across chunks.

use serde::{Deserialize, Serialize};

use super::CheckOptions;
use super::blind_spots::BlindSpots;
use super::cases::{Case, Cases, Flags, Score};
use super::distribution::Distribution;
use super::example::{Example, case_key};
use super::groups::Groups;
use super::kept::{Judged, Keeper};
use super::known::Ledger;
use super::models::Models;
use crate::check::{Checker, Unjudged};
use crate::compile::Rule;
use crate::input::Selection;
use crate::limits;
use crate::trace::LocatedRun;

/// A reason costs far more than a verdict, so each rule's are counted for only so many failures.
pub fn reasons_for_each(rules: usize) -> usize {
    (20_000 / rules.max(1)).clamp(100, 1000)
}

/// How much is kept beside the counts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Detail {
    /// The room for whole runs, if single runs are kept at all.
    html_size: Option<usize>,
    /// Keep every case however many there are, and a run with no case id as a case.
    pub every_case: bool,
    pub redact: bool,
    /// The flags that a case keeps of its rules.
    columns: usize,
}

impl Detail {
    pub fn new(options: &CheckOptions, rules: &[Rule]) -> Self {
        let flags = if rules.iter().any(|rule| rule.of_triggered) { 2 } else { 1 };
        let rules = rules.len();
        Self {
            html_size: options.detailed.then_some(options.html_size),
            every_case: options.detailed || options.each_case,
            redact: options.redact,
            columns: flags * rules,
        }
    }
}

/// What one rule can still keep of its failures.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Room {
    rule: usize,
    reasons: usize,
    examples: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Counts {
    detail: Detail,
    pub runs: u64,
    pub skipped: usize,
    pub set_aside: u64,
    pub selection: Selection,
    pub blind_spots: BlindSpots,
    pub unjudged: Unjudged,
    pub(super) rules: Vec<RuleCounts>,
    pub(super) known: Option<Ledger>,
    pub(super) steps: Distribution,
    pub(super) grade: Score,
    pub(super) graded_pass_but_broke: u64,
    pub(super) crashed: u64,
    pub(super) denied: u64,
    pub(super) cases: Cases,
    pub(super) groups: Groups,
    pub(super) models: Models,
    pub(super) keeper: Option<Box<Keeper>>,
    /// Runs not yet entered in `cases`. That is done on merging, so that it is in input order.
    by_case: Vec<(Box<str>, Flags)>,
    /// Only for the rules that have some left.
    room: Vec<Room>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct RuleCounts {
    pub failed: u64,
    pub untriggered: u64,
    pub graded_pass_but_failed: u64,
    /// Those of the earliest failures, in order.
    pub reasons: Vec<String>,
    pub examples: Vec<Example>,
}

impl Counts {
    pub fn new(rules: usize, detail: Detail) -> Self {
        Self {
            detail,
            runs: 0,
            skipped: 0,
            set_aside: 0,
            selection: Selection::default(),
            blind_spots: BlindSpots::default(),
            unjudged: Unjudged::default(),
            rules: (0..rules).map(|_| RuleCounts::default()).collect(),
            known: None,
            steps: Distribution::default(),
            grade: Score::default(),
            graded_pass_but_broke: 0,
            crashed: 0,
            denied: 0,
            cases: Cases::default(),
            groups: Groups::default(),
            models: Models::default(),
            keeper: detail.html_size.map(|size| Box::new(Keeper::new(rules, size))),
            by_case: Vec::new(),
            room: (0..rules)
                .map(|rule| Room { rule, reasons: reasons_for_each(rules), examples: 1 })
                .collect(),
        }
    }

    /// Empty counts for later runs, which do not word failures that these have no room for.
    pub fn next_batch(&self) -> Self {
        let keeper = self.keeper.as_ref().map(|keeper| Box::new(keeper.next_batch()));
        let known = self.known.as_ref().map(Ledger::next_batch);
        Self { room: self.room.clone(), keeper, known, ..Self::new(self.rules.len(), self.detail) }
    }

    /// Counts the run that `checker` has just checked.
    pub fn add(
        &mut self,
        checker: &Checker,
        found: &LocatedRun,
        file: &str,
        options: &CheckOptions,
    ) {
        let (run, outcomes) = (&found.run, checker.outcomes());
        let (steps, graded_pass) = (run.steps().count(), run.grade == Some(true));
        self.runs += 1;
        self.steps.add(steps);
        self.blind_spots.add(steps);
        self.unjudged.add(checker, found, file, self.detail.redact);
        self.crashed += u64::from(run.crash().is_some());
        self.denied += u64::from(run.denied);
        self.known.iter_mut().for_each(|known| known.add(checker, run));
        self.grade.runs += u64::from(run.grade.is_some());
        self.grade.passes += u64::from(graded_pass);
        for (rule, outcome) in self.rules.iter_mut().zip(outcomes) {
            rule.failed += u64::from(!outcome.passed);
            rule.untriggered += u64::from(!outcome.triggered);
            rule.graded_pass_but_failed += u64::from(graded_pass & !outcome.passed);
        }
        let broke = || {
            outcomes
                .iter()
                .zip(&checker.program().rules)
                .any(|(outcome, rule)| !outcome.passed && !rule.warn)
        };
        self.graded_pass_but_broke += u64::from(graded_pass && broke());
        let is_trial = run.case.is_some() || self.detail.every_case;
        if is_trial {
            self.by_case.push((
                case_key(found, file).into(),
                Flags::new(run.grade, outcomes, self.detail.columns),
            ));
        }
        self.models.add(run);
        if options.by.is_some() {
            let (name, case) =
                (options.group_of(run, file), self.by_case.last().filter(|_| is_trial));
            self.groups.add(name, checker, run, case, self.detail.columns);
        }
        if let Some(keeper) = &mut self.keeper {
            let judged = Judged::new(Some(checker), found, file, self.detail.redact)
                .with_known(self.known.as_ref());
            keeper.add(&judged, options.group_of(run, file));
        }
        for &Room { rule: index, reasons, examples } in &self.room {
            let rule = &mut self.rules[index];
            if rule.reasons.len() < reasons
                && !outcomes[index].passed
                && !self
                    .known
                    .iter()
                    .any(|it| it.accepts(run, &checker.program().rules[index].name))
                && let Some(witness) = checker.witness(index, run)
            {
                if rule.examples.len() < examples {
                    rule.examples.push(Example::new(
                        &witness,
                        checker,
                        found,
                        file,
                        self.detail.redact,
                    ));
                }
                rule.reasons.push(witness.gist);
            }
        }
    }

    /// Adds the counts of the runs that come next in the input.
    pub fn merge(&mut self, mut later: Self) {
        self.runs += later.runs;
        self.skipped += later.skipped;
        self.set_aside += later.set_aside;
        self.selection.merge(later.selection);
        self.steps.merge(later.steps);
        self.blind_spots.merge(later.blind_spots);
        self.unjudged.merge(later.unjudged);
        self.crashed += later.crashed;
        self.denied += later.denied;
        self.known.iter_mut().zip(later.known).for_each(|(ours, theirs)| ours.merge(theirs));
        self.grade = Score {
            passes: self.grade.passes + later.grade.passes,
            runs: self.grade.runs + later.grade.runs,
        };
        self.graded_pass_but_broke += later.graded_pass_but_broke;
        let room = if self.detail.every_case { usize::MAX } else { limits::CASES };
        self.cases.merge(later.cases, self.detail.columns, room);
        self.groups.merge(later.groups, self.detail.columns, room);
        self.models.merge(later.models);
        later.by_case.into_iter().for_each(|(name, flags)| {
            self.cases.add(name, Case::Once(flags), self.detail.columns, room)
        });
        if let (Some(ours), Some(theirs)) = (&mut self.keeper, later.keeper) {
            ours.merge(*theirs);
        }
        for (ours, theirs) in self.rules.iter_mut().zip(&later.rules) {
            ours.failed += theirs.failed;
            ours.untriggered += theirs.untriggered;
            ours.graded_pass_but_failed += theirs.graded_pass_but_failed;
        }
        self.room.retain_mut(|Room { rule: index, reasons, examples }| {
            let (ours, mut theirs) =
                (&mut self.rules[*index], std::mem::take(&mut later.rules[*index]));
            theirs.reasons.truncate(*reasons);
            theirs.examples.truncate(*examples);
            (*reasons, *examples) =
                (*reasons - theirs.reasons.len(), *examples - theirs.examples.len());
            ours.reasons.extend(theirs.reasons);
            ours.examples.extend(theirs.examples);
            *reasons > 0
        });
    }
}
