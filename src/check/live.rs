//! Follows a run whose calls get their outcomes late, and whose last call may be taken back.
//!
//! A tracker cannot step backwards, so a rule that such a change concerns reads the run again.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

use super::classify::{Class, decide};
use super::keys::is_settled;
use super::progress::Seen;
use super::tracker::Tracker;
use super::view::{Fields, View};
use super::{Checker, Failure, Witness, blame};
use crate::compile::{Atom, Program, Rule};
use crate::run::{Event, Run, Status};

/// A call on whose outcome a rule has more tests than this is given the benefit of the doubt.
const MOST_OPEN_TESTS: usize = 10;

#[derive(Debug)]
pub struct Live {
    /// Classifies the events. Its own trackers stay idle.
    checker: Checker,
    run: Run<'static>,
    /// For each event, how many events there were when it was complete. `None` while in flight.
    completed: Vec<Option<usize>>,
    /// The events whose class predates their outcome.
    stale: Vec<usize>,
    watches: Vec<Watch>,
}

#[derive(Debug)]
struct Watch {
    tracker: Tracker,
    reads_outcomes: bool,
    /// How many events the tracker has been shown.
    read: usize,
    /// The calls that ran although the rule forbade them, in order. Without them it still guards.
    excused: Vec<usize>,
}

/// How a rule failed, and what could have been done or still can.
pub struct Breach {
    pub witness: Witness,
    pub remedy: Option<String>,
}

impl Watch {
    fn rewind(&mut self) {
        self.tracker.reset();
        self.read = 0;
    }
}

impl Live {
    pub fn new(program: Arc<Program>) -> Self {
        let watch = |rule| Watch {
            tracker: Tracker::new(rule),
            reads_outcomes: rule.reads_outcomes(&program),
            read: 0,
            excused: Vec::new(),
        };
        let watches = program.rules.iter().map(watch).collect();
        let (run, completed, stale) = Default::default();
        Self { checker: Checker::new(program), run, completed, stale, watches }
    }

    pub fn run(&self) -> &Run<'static> {
        &self.run
    }

    /// Adds an event, and returns its index. No rule is stepped until one is asked about.
    pub fn push(&mut self, event: Event<'static>, is_in_flight: bool) -> usize {
        self.run.push(event);
        self.completed.push((!is_in_flight).then_some(self.run.events.len()));
        self.run.events.len() - 1
    }

    /// Takes the last event back.
    pub fn pop(&mut self) {
        self.run.events.pop();
        self.completed.pop();
        let length = self.run.events.len();
        self.checker.classes.truncate(length);
        self.watches.iter_mut().filter(|watch| watch.read > length).for_each(Watch::rewind);
    }

    /// Gives the step at `index` the outcome that `outcome` has.
    pub fn complete(&mut self, index: usize, outcome: Event<'static>) {
        let length = self.run.events.len();
        let Some(step) = self.run.events.get_mut(index).filter(|event| event.is_step()) else {
            return;
        };
        step.take_outcome(outcome);
        self.completed[index] = Some(length);
        if index < self.checker.classes.len() {
            self.stale.push(index);
        }
        let is_concerned = |watch: &&mut Watch| watch.reads_outcomes && watch.read > index;
        self.watches.iter_mut().filter(is_concerned).for_each(Watch::rewind);
    }

    /// The event that has broken a rule, unless it is a call whose outcome may yet clear it.
    pub fn broken_at(&mut self, rule: usize) -> Option<usize> {
        self.catch_up(rule);
        let event = self.watches[rule].tracker.failure.as_ref()?.event?;
        (self.completed[event].is_some() || self.is_inevitable(rule, event)).then_some(event)
    }

    /// Leaves the call that broke a rule out of that rule's view, if the rule would have denied it
    /// on what was known then. A rule that an outcome or a message broke stays broken.
    pub fn excuse(&mut self, rule: usize, call: usize) -> bool {
        let was_foreseeable = !self.watches[rule].reads_outcomes
            || self.completed[..call].iter().flatten().all(|&length| length <= call);
        let is_excused =
            was_foreseeable && self.run.events[call].is_step() && self.is_inevitable(rule, call);
        if is_excused {
            let watch = &mut self.watches[rule];
            watch.excused.insert(watch.excused.partition_point(|&other| other < call), call);
            watch.rewind();
        }
        is_excused
    }

    /// Explains a rule for which [`broken_at`](Self::broken_at) has just named an event.
    pub fn breach(&self, rule: usize) -> Option<Breach> {
        Some(self.explain(rule, self.watches[rule].tracker.failure.as_ref()?))
    }

    /// Why a rule that is not broken would fail if the run ended now. A rule about a fact that the
    /// run lacks is not judged.
    pub fn debt(&mut self, index: usize) -> Option<Breach> {
        self.catch_up(index);
        let (program, tracker) = (&*self.checker.program, &mut self.watches[index].tracker);
        let rule = &program.rules[index];
        let is_known = |fact| self.run.any(fact, &mut |_| true);
        if tracker.failure.is_some() || !rule.facts(program).all(is_known) {
            return None;
        }
        tracker.finish(rule, &self.run, program, &|_| true);
        let failure = tracker.failure.take();
        self.watches[index].rewind();
        Some(self.explain(index, &failure?))
    }

    fn explain(&self, rule: usize, failure: &Failure) -> Breach {
        let excused = &self.watches[rule].excused;
        let (witness, remedy) = blame::advise(&self.checker, rule, &self.run, failure, excused);
        Breach { witness, remedy }
    }

    fn catch_up(&mut self, rule: usize) {
        let (checker, events) = (&mut self.checker, &self.run.events);
        for index in self.stale.drain(..) {
            checker.classes[index] = checker.classify(&events[index]);
        }
        for event in &events[checker.classes.len()..] {
            let class = checker.classify(event);
            checker.classes.push(class);
        }
        let Watch { tracker, read, excused, .. } = &mut self.watches[rule];
        let unread = std::mem::replace(read, events.len())..events.len();
        show(tracker, checker, rule, events, unread, excused);
    }

    /// Whether `call`, the rule's witness, would be so whatever its outcome.
    fn is_inevitable(&self, index: usize, call: usize) -> bool {
        let (program, watch) = (&*self.checker.program, &self.watches[index]);
        if !watch.reads_outcomes {
            return true;
        }
        let (rule, events) = (&program.rules[index], &self.run.events);
        let is_witness = |matched: FixedBitSet| {
            let mut tracker = Tracker::new(rule);
            show(&mut tracker, &self.checker, index, events, 0..call, &watch.excused);
            let (letter, class) = (rule.alphabet.letter(&matched), &Class::supposed(matched));
            let view = &View::new(&events[call]);
            let seen = Seen { events, index: call, view, class, is_outcome_open: true };
            tracker.step(rule, letter, &seen);
            tracker.failure.is_some_and(|failure| failure.event == Some(call))
        };
        let view = View::new(&events[call]);
        rule.per.as_ref().is_none_or(|per| is_settled(per, &view))
            && possible_matches(rule, &view, program)
                .is_some_and(|all| all.into_iter().all(is_witness))
    }
}

/// Steps a rule's tracker through some of the events.
fn show(
    tracker: &mut Tracker,
    checker: &Checker,
    rule: usize,
    events: &[Event],
    range: std::ops::Range<usize>,
    excused: &[usize],
) {
    for index in range.filter(|index| excused.binary_search(index).is_err()) {
        let (class, mut view) = (checker.class(index), View::new(&events[index]));
        view.status = class.status;
        let seen = Seen { events, index, view: &view, class, is_outcome_open: false };
        tracker.step(&checker.program.rules[rule], class.letters[rule], &seen);
    }
}

/// Each set of the rule's matchers that a call could satisfy once it has an outcome. Tests count as
/// independent, which may add sets that cannot occur and so errs on the side of allowing.
fn possible_matches(rule: &Rule, call: &View, program: &Program) -> Option<IndexSet<FixedBitSet>> {
    let known = |atom: Atom| (!atom.is_outcome(program)).then(|| decide(atom, call, program));
    let formulas: Vec<_> =
        rule.all_matchers().map(|id| (id, program.matcher(id).formula.assume(&known))).collect();
    let atoms = formulas.iter().flat_map(|(_, formula)| formula.atoms());
    let tests: IndexSet<Atom> = atoms.filter(|atom| matches!(atom, Atom::Test(_))).collect();
    if tests.len() > MOST_OPEN_TESTS {
        return None;
    }
    let matches = |(status, answers): (Status, usize)| {
        let holds = |atom| match tests.get_index_of(&atom) {
            Some(test) => (answers >> test) & 1 == 1,
            None => atom == Atom::Status(status),
        };
        let mut matched = FixedBitSet::with_capacity(program.matchers.len());
        matched.extend(formulas.iter().filter(|(_, it)| it.holds(holds)).map(|(id, _)| id.0));
        matched
    };
    let outcomes = |status| (0..1 << tests.len()).map(move |answers| (status, answers));
    Some(Status::ALL.into_iter().flat_map(outcomes).map(matches).collect())
}
