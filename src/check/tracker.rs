//! Follows one rule through a run: once, or under `per` once for each key.

use indexmap::IndexMap;

use super::buckets::Cohorts;
use super::class::Seen;
use super::group::{Progress, is_doomed};
use super::keys::{Key, keys_of};
use super::outcome::{Failure, Outcome};
use super::predicate::{doubt, judge};
use super::unjudged::Gap;
use crate::automaton::Letter;
use crate::compile::{DataRule, Leaf, Per, Program, Rule, Trigger};
use crate::run::Run;

#[derive(Clone, Debug)]
pub struct Tracker {
    /// Without `per`, the progress over all events. With it, over those in every group.
    common: Progress,
    /// The event at which `common` became hopeless.
    common_witness: Option<usize>,
    groups: IndexMap<Key, Progress, foldhash::fast::RandomState>,
    cohorts: Cohorts,
    pub failure: Option<Failure>,
}

impl Tracker {
    pub fn new(rule: &Rule) -> Self {
        let (groups, cohorts) = Default::default();
        Self { common: Progress::new(rule), common_witness: None, groups, cohorts, failure: None }
    }

    pub fn reset(&mut self) {
        self.common.reset();
        (self.common_witness, self.failure) = (None, None);
        if !self.groups.is_empty() {
            // One huge run must not make every later `clear` slow.
            self.groups.clear();
            self.groups.shrink_to(64);
            self.cohorts.clear();
        }
    }

    #[inline]
    pub fn step(&mut self, rule: &Rule, letter: Letter, seen: &Seen) {
        if !rule.alphabet.hears(letter) {
            return;
        }
        match &rule.per {
            None if self.failure.is_some() => {}
            None => {
                self.common.step(rule, letter, seen, None);
                if is_doomed(&self.common.states, rule) {
                    self.fail(seen.index, None);
                }
            }
            // A group that has yet to appear may have failed earlier, at a message.
            Some(_) if self.failure.is_some() && self.common_witness.is_none() => {}
            Some(per) if seen.view.event.is_step() => self.step_own_groups(rule, per, letter, seen),
            Some(_) => self.step_all_groups(rule, letter, seen),
        }
    }

    fn fail(&mut self, event: usize, key: Option<Key>) {
        if self.failure.as_ref().is_none_or(|earlier| earlier.event > Some(event)) {
            self.failure = Some(Failure { event: Some(event), key });
        }
    }

    fn step_own_groups(&mut self, rule: &Rule, per: &Per, letter: Letter, seen: &Seen) {
        for key in keys_of(per, seen.view, seen.class) {
            let entry = self.groups.entry(key);
            let (index, is_new) = (entry.index(), matches!(entry, indexmap::map::Entry::Vacant(_)));
            let progress = entry.or_insert_with(|| self.common.fork());
            self.cohorts.release(index, &mut progress.states);
            progress.step(rule, letter, seen, Some(&mut self.common));
            if is_doomed(&progress.states, rule) {
                let event = self.common_witness.filter(|_| is_new).unwrap_or(seen.index);
                self.fail(event, self.key(index));
            }
        }
    }

    /// A message or a span belongs to every group, and to those still to come.
    fn step_all_groups(&mut self, rule: &Rule, letter: Letter, seen: &Seen) {
        self.common.step(rule, letter, seen, None);
        let is_read = |leaf: &Leaf| match leaf {
            Leaf::Data(data) => match **data {
                DataRule::Sum { of: read, .. } | DataRule::From { user: read, .. } => {
                    seen.class.is(read)
                }
                _ => false,
            },
            _ => false,
        };
        let mut doomed = None;
        if rule.leaves.iter().any(is_read) {
            for (index, progress) in self.groups.values_mut().enumerate() {
                self.cohorts.release(index, &mut progress.states);
                progress.step(rule, letter, seen, Some(&mut self.common));
                doomed = doomed.or(is_doomed(&progress.states, rule).then_some(index));
            }
        } else if self.failure.is_none() {
            doomed = self.cohorts.step(rule, letter, |index| self.groups[index].states.clone());
        }
        if let Some(index) = doomed {
            self.fail(seen.index, self.key(index));
        }
        if self.common_witness.is_none() && is_doomed(&self.common.states, rule) {
            self.common_witness = Some(seen.index);
        }
    }

    fn key(&self, group: usize) -> Option<Key> {
        self.groups.get_index(group).map(|(key, _)| key.clone())
    }

    /// Every failure that the end of the run would bring, where `finish` stops at the first.
    pub fn failures_at_end(
        &mut self,
        rule: &Rule,
        run: &Run,
        program: &Program,
    ) -> impl Iterator<Item = Failure> {
        let Self { common, groups, cohorts, .. } = self;
        let whole = rule.per.is_none().then_some((None, &*common));
        let groups = groups.iter_mut().enumerate().map(|(index, (key, progress))| {
            cohorts.release(index, &mut progress.states);
            (Some(key), &*progress)
        });
        whole.into_iter().chain(groups).filter_map(|(key, progress)| {
            let holds = rule.formula.holds(|leaf| progress.holds(leaf, rule, run, program));
            (!holds).then(|| Failure { event: None, key: key.cloned() })
        })
    }

    /// Adds the tests of facts that could not be judged, if the finished rule depended on them.
    pub fn find_fact_gaps(&self, index: usize, run: &Run, program: &Program, gaps: &mut Vec<Gap>) {
        let rule = &program.rules[index];
        let cause = |leaf: &Leaf| match leaf {
            Leaf::Fact(test) => Some((*test, doubt(program.test(*test), run)?)),
            _ => None,
        };
        if !rule.leaves.iter().any(|leaf| cause(leaf).is_some())
            || self.failure.as_ref().is_some_and(|failure| failure.event.is_some())
        {
            return;
        }
        let certain = |leaf: usize| match &rule.leaves[leaf] {
            Leaf::Fact(test) => judge(program.test(*test), run).certain(),
            _ => rule.per.is_none().then(|| self.common.holds(leaf, rule, run, program)),
        };
        for leaf in rule.formula.assume(&certain).atoms() {
            let gap =
                cause(&rule.leaves[leaf]).map(|(test, it)| Gap::of_fact(index, test, it, program));
            gaps.extend(gap.filter(|gap| gaps.iter().all(|other| other.topic != gap.topic)));
        }
    }

    pub fn finish(
        &mut self,
        rule: &Rule,
        run: &Run,
        program: &Program,
        occurs: &dyn Fn(Trigger) -> bool,
    ) -> Outcome {
        if self.failure.is_some() {
            return Outcome { passed: false, triggered: true };
        }
        let mut triggered = rule.per.is_some()
            && self.groups.is_empty()
            && rule.trigger.evaluate(&mut |trigger| {
                matches!(trigger, Trigger::Occurs(_)).then(|| occurs(trigger))
            }) == Some(true);
        let mut fails = |progress: &Progress| {
            let holds = |leaf| progress.holds(leaf, rule, run, program);
            triggered |= rule.trigger.holds(|trigger| match trigger {
                Trigger::Leaf(leaf) => holds(leaf),
                Trigger::Occurs(_) => occurs(trigger),
            });
            !rule.formula.holds(holds)
        };
        if rule.per.is_none() && fails(&self.common) {
            self.failure = Some(Failure { event: None, key: None });
        }
        for (index, (key, progress)) in self.groups.iter_mut().enumerate() {
            self.cohorts.release(index, &mut progress.states);
            if fails(progress) {
                self.failure = Some(Failure { event: None, key: Some(key.clone()) });
                break;
            }
        }
        let passed = self.failure.is_none();
        Outcome { passed, triggered: triggered || !passed }
    }
}
