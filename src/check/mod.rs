//! Checks a run in one pass.
//!
//! 1. `classify` gives each event its class, usually in one look-up. The class has its letter for
//!    every rule, so no rule looks at a name, and a test runs once for all of them.
//! 2. Each rule takes a step. Most are one automaton, and run side by side in `tables`. Any other
//!    has a `tracker`, which steps its automata and monitors, once for each key under `per`.
//! 3. At the end, open obligations fail and facts are decided. Only the place of a failure is kept.
//! 4. If someone will read it, `reasons` puts a failure into words. `unjudged` and `coverage` say
//!    where a pass may mean less than it seems to.
//!
//! `live` drives the same classes and trackers for a guard.

mod buckets;
mod class;
mod classify;
mod coverage;
mod earlier;
mod group;
mod in_step;
mod keys;
mod known;
mod list_coverage;
mod live;
mod outcome;
mod packs;
mod predicate;
mod reasons;
mod status;
mod tables;
mod tracker;
mod unjudged;
mod verdict;

use std::sync::Arc;

use fixedbitset::FixedBitSet;

use self::class::Class;
use self::classify::{ClassId, Classifier};
pub use self::coverage::Coverage;
use self::earlier::Memory;
pub use self::earlier::keep;
pub use self::live::{LiveRun, SavedRun, Violation};
use self::outcome::Failure;
pub use self::outcome::Outcome;
pub use self::predicate::{accepts, gives_answers, passes_test};
use self::tables::Tables;
use self::tracker::Tracker;
pub use self::unjudged::{Cause, Count, Place, Unjudged};
use self::unjudged::{Gap, list_gaps};
pub use self::verdict::{Related, RuleResult, Verdict, Witness};
use crate::compile::{Program, Trigger};
use crate::field::View;
use crate::monitor::Observation;
use crate::run::{Run, Status};
use crate::trace::{LocatedRun, ReadError};

/// Checks runs one after another. What it learns about tool names makes the later ones cheap.
#[derive(Debug)]
pub struct Checker {
    program: Arc<Program>,
    classifier: Classifier,
    tables: Tables,
    /// The rules that need more than a flat table, by index.
    trackers: Vec<(usize, Tracker)>,
    /// The trackers share one limit on the keys that come from lists.
    listed_keys: usize,
    /// The class of each event so far.
    classes: Vec<ClassId>,
    memory: Memory,
    /// The matchers that some event so far satisfies.
    matched: FixedBitSet,
    outcomes: Vec<Outcome>,
    coverage: Coverage,
    /// Some event so far has a gap.
    has_gaps: bool,
    fact_gaps: Vec<Gap>,
    /// For each rule, whether its gaps could have changed its outcome. Kept only if there are any.
    gaps_matter: Vec<bool>,
}

impl Checker {
    pub fn new(program: Arc<Program>) -> Self {
        let tables = Tables::new(&program);
        let others = program.rules.iter().enumerate().filter(|&(index, _)| !tables.has(index));
        Self {
            classifier: Classifier::new(&program),
            trackers: others.map(|(index, rule)| (index, Tracker::new(rule))).collect(),
            tables,
            listed_keys: 0,
            classes: Vec::new(),
            memory: Memory::new(&program),
            matched: FixedBitSet::with_capacity(program.matchers.len()),
            outcomes: vec![Outcome::default(); program.rules.len()],
            coverage: Coverage::new(&program),
            has_gaps: false,
            fact_gaps: Vec::new(),
            gaps_matter: Vec::new(),
            program,
        }
    }

    /// Checks a whole run, and returns an outcome for each rule.
    pub fn check(&mut self, run: &Run) -> &[Outcome] {
        self.begin();
        self.catch_up(run);
        self.finish(run)
    }

    /// Like [`check`](Self::check), but it refuses a run for which a rule had to be given up.
    pub fn check_found(&mut self, found: &LocatedRun) -> Result<(), ReadError> {
        self.check(&found.run);
        self.within_limits(found)
    }

    /// Like [`check_found`](Self::check_found), but a run that crashed goes by what it recorded.
    pub fn check_recorded(&mut self, found: &LocatedRun) -> Result<(), ReadError> {
        self.begin();
        self.catch_up(&found.run);
        self.decide(&found.run, false);
        self.within_limits(found)
    }

    fn within_limits(&self, found: &LocatedRun) -> Result<(), ReadError> {
        let mut failures = self.trackers.iter().filter_map(|(_, it)| it.failure.as_ref());
        match failures.find(|failure| failure.is_past_limit).and_then(|failure| failure.event) {
            Some(event) => Err(found.error_at(event, keys::too_many())),
            None if self.memory.is_past_limit() => {
                Err(found.error_at(self.classes.len() - 1, keys::too_many()))
            }
            None => Ok(()),
        }
    }

    pub fn begin(&mut self) {
        self.classifier.forget_if_large(&self.program);
        self.tables.reset();
        self.trackers.iter_mut().for_each(|(_, tracker)| tracker.reset());
        self.listed_keys = 0;
        self.classes.clear();
        self.memory.clear();
        self.matched.clear();
        self.has_gaps = false;
    }

    /// Reads the events that `run` has gained since the last call.
    pub fn catch_up(&mut self, run: &Run) {
        let program = &*self.program;
        if self.classes.is_empty() {
            self.trackers.iter_mut().for_each(|(_, tracker)| tracker.begin(run));
        }
        for (index, event) in run.events.iter().enumerate().skip(self.classes.len()) {
            let mut view = View::in_run(event, run);
            let (tables, memory) = (&mut self.tables, Some(&self.memory));
            let id =
                self.classifier.classify(&mut view, program, tables, &mut self.coverage, memory);
            let class = self.classifier.class(id);
            self.classes.push(id);
            self.matched.union_with(&class.matched);
            self.has_gaps |= !class.gaps.is_empty();
            self.coverage.observe(&view, class, program);
            self.tables.step(&class.moves, index);
            self.memory.record(index, &view, class, program);
            let event = Observation::new(index, &view, &class.matched);
            for (rule, tracker) in &mut self.trackers {
                tracker.listed_keys = self.listed_keys;
                tracker.step(&program.rules[*rule], class.letters[*rule], &event);
                self.listed_keys = tracker.listed_keys;
            }
        }
    }

    /// Ends the run: open obligations fail, and facts are decided.
    pub fn finish(&mut self, run: &Run) -> &[Outcome] {
        self.decide(run, run.crash().is_some())
    }

    fn decide(&mut self, run: &Run, fails_all: bool) -> &[Outcome] {
        let program = &*self.program;
        self.coverage.observe_facts(run, program);
        let occurs = |trigger| matches!(trigger, Trigger::Occurs(id) if self.matched[id.0]);
        for (index, passed) in self.tables.answers() {
            let triggered = !passed | program.rules[index].trigger.holds(occurs);
            self.outcomes[index] = Outcome { passed, triggered };
        }
        self.fact_gaps.clear();
        for (index, tracker) in &mut self.trackers {
            self.outcomes[*index] = tracker.finish(&program.rules[*index], run, program, &occurs);
            tracker.find_fact_gaps(*index, run, program, &mut self.fact_gaps);
            for (part, list) in tracker.call_lists().enumerate() {
                self.coverage.observe_list(*index, part, list);
                self.fact_gaps.extend(list_gaps(
                    *index,
                    list,
                    self.classifier.near_names(),
                    program,
                ));
            }
        }
        if fails_all {
            self.outcomes.fill(Outcome { passed: false, triggered: true });
            self.has_gaps = false;
            self.fact_gaps.clear();
        }
        if self.has_gaps {
            self.find_gaps_that_matter();
        }
        &self.outcomes
    }

    /// In a run with no `refund`, nothing about a `lookup` matters to `ok lookup < refund`.
    fn find_gaps_that_matter(&mut self) {
        self.gaps_matter.clear();
        self.gaps_matter.extend(self.outcomes.iter().map(|outcome| outcome.triggered));
        let gaps = self.classes.iter().flat_map(|&id| &self.classifier.class(id).gaps);
        for gap in gaps.chain(&self.fact_gaps) {
            self.gaps_matter[gap.topic.rule] |= gap.could_trigger;
        }
    }

    /// Shows `visit` what could not be judged in the finished run, with the event if it has one.
    fn each_gap(&self, mut visit: impl FnMut(&Gap, Option<usize>)) {
        for event in (0..self.classes.len()).take_while(|_| self.has_gaps) {
            let gaps = self.class(event).gaps.iter();
            gaps.filter(|gap| self.gaps_matter[gap.topic.rule])
                .for_each(|gap| visit(gap, Some(event)));
        }
        self.fact_gaps.iter().for_each(|gap| visit(gap, None));
    }

    pub fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// Whether no continuation of the run so far could satisfy the rule.
    pub fn is_broken(&self, rule: usize) -> bool {
        self.failure(rule).is_some_and(|failure| failure.event.is_some())
    }

    fn failure(&self, rule: usize) -> Option<Failure> {
        match self.trackers.binary_search_by_key(&rule, |(index, _)| *index) {
            Ok(found) => self.trackers[found].1.failure.clone(),
            Err(_) => self.tables.failure(rule),
        }
    }

    /// Puts the failure of a rule that is broken, or that failed at the end, into words.
    pub fn witness(&self, rule: usize, run: &Run) -> Option<Witness> {
        match run.crash() {
            Some(why) => Some(Witness::at_end(&why)),
            None => {
                let witness = reasons::witness(self, rule, run, &self.failure(rule)?);
                Some(packs::with_short_gist(witness, &self.program.rules[rule], &self.program))
            }
        }
    }

    /// The outcomes of a finished run, with every failure explained.
    pub fn verdict(&self, run: &Run) -> Verdict {
        let result = |(index, outcome): (usize, &Outcome)| {
            let witness = (!outcome.passed).then(|| self.witness(index, run)).flatten();
            RuleResult::new(&self.program.rules[index], outcome.triggered, witness)
        };
        Verdict::new(self.outcomes.iter().enumerate().map(result).collect())
    }

    /// The verdict, with a warning for each kind of test that could not be judged.
    pub fn verdict_with_warnings(&self, run: &Run) -> Verdict {
        self.verdict(run).with_warnings(Unjudged::of(self, run).warnings(&self.program))
    }

    /// An event's status after `error when` and `unset is ok` are applied.
    pub fn status(&self, event: usize) -> Status {
        self.class(event).status
    }

    fn class(&self, event: usize) -> &Class {
        self.classifier.class(self.classes[event])
    }

    fn classify(&mut self, view: &mut View, memory: Option<&Memory>) -> ClassId {
        self.classifier.classify(view, &self.program, &mut self.tables, &mut self.coverage, memory)
    }

    pub fn coverage(&self) -> &Coverage {
        &self.coverage
    }

    pub fn program(&self) -> &Arc<Program> {
        &self.program
    }
}
