//! Follows one whole rule through a run: its automata, its monitors and its facts.
//!
//! Without `per` there is one group of events. With it, a step goes to the group of each of its
//! keys. Messages and spans belong to every group, even to those still to come, so a *common* group
//! reads them too, and each new key starts from where that stands.
//!
//! A tracker keeps nothing that points into the run, and a clone costs the same however many keys
//! it has.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::buckets::Buckets;
use super::group::{Group, SavedGroup, is_broken};
use super::keys::{Key, keys_of, weight};
use super::outcome::{Failure, Outcome};
use super::predicate::{judge, unjudged_cause};
use super::unjudged::Gap;
use crate::automaton::Letter;
use crate::compile::{Leaf, Per, Program, Rule, Trigger};
use crate::limits;
use crate::monitor::{CallList, ForkMap, Observation};
use crate::run::Run;

#[derive(Clone, Debug)]
pub struct Tracker {
    /// Without `per`, the only group.
    common: Group,
    /// The event that broke the rule in `common`. It is the witness if a new key ever appears.
    common_witness: Option<usize>,
    groups: ForkMap<Key, Group>,
    buckets: Buckets,
    /// The weight of the keys that have come from lists, with that of any rules that share the limit.
    pub listed_keys: usize,
    pub failure: Option<Failure>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedTracker {
    common: SavedGroup,
    common_witness: Option<usize>,
    groups: Vec<(Key, SavedGroup)>,
    #[serde(default)]
    listed_keys: usize,
    failure: Option<Failure>,
}

impl Tracker {
    pub fn new(rule: &Rule) -> Self {
        let (groups, buckets) = Default::default();
        Self {
            common: Group::new(rule),
            common_witness: None,
            groups,
            buckets,
            listed_keys: 0,
            failure: None,
        }
    }

    pub fn reset(&mut self) {
        self.common.reset();
        (self.common_witness, self.failure, self.listed_keys) = (None, None, 0);
        if self.groups.len() > 0 {
            self.groups.clear();
            self.buckets.clear();
        }
    }

    /// Shows the monitors the facts of a run whose first event is still to come.
    pub fn begin(&mut self, run: &Run) {
        self.common.begin(run);
    }

    /// The group that has no key, from which every key's starts.
    pub fn common(&mut self) -> &mut Group {
        &mut self.common
    }

    /// A key's group as it stands, or as it would start.
    pub fn group(&self, key: Option<&Key>) -> Group {
        let Some(key) = key else { return self.common.clone() };
        let found = self.groups.index_of(key).and_then(|at| Some((at, self.groups.at(at)?.1)));
        let Some((index, group)) = found else { return self.common.for_new_key() };
        let mut group = group.clone();
        self.buckets.states(index).inspect(|states| group.states.clone_from(states));
        group
    }

    pub fn call_lists(&self) -> impl Iterator<Item = &CallList> {
        self.common.call_lists()
    }

    #[inline]
    pub fn step(&mut self, rule: &Rule, letter: Letter, event: &Observation) {
        if !rule.alphabet.is_relevant(letter) {
            return;
        }
        match &rule.per {
            None if self.failure.is_some() => {}
            None => {
                self.common.step(rule, letter, event, None);
                if is_broken(&self.common.states, rule) {
                    self.fail(event.index, None);
                }
            }
            // With a common witness, a new key could still move the failure to that earlier event.
            Some(_) if self.failure.is_some() && self.common_witness.is_none() => {}
            Some(per) if event.is_step() => self.step_own_groups(rule, per, letter, event),
            Some(_) => self.step_all_groups(rule, letter, event),
        }
    }

    /// For a call that breaks the rule and that a person has approved. No automaton reads it.
    pub fn add_approved(&mut self, rule: &Rule, call: &Observation) {
        let Some(per) = &rule.per else { return self.common.add_approved(call) };
        if rule.data_rules().next().is_none() {
            return;
        }
        for key in keys_of(per, call).into_iter().flatten() {
            if let Some((index, group)) = self.groups.entry(key, || self.common.for_new_key()) {
                self.buckets.release(index, &mut group.states);
                group.add_approved(call);
            }
        }
    }

    fn fail(&mut self, event: usize, group: Option<usize>) {
        if self.failure.as_ref().is_none_or(|earlier| earlier.event > Some(event)) {
            let key = group.and_then(|group| self.groups.at(group)).map(|(key, _)| key.clone());
            self.failure = Some(Failure::new(Some(event), key));
        }
    }

    fn step_own_groups(&mut self, rule: &Rule, per: &Per, letter: Letter, event: &Observation) {
        let Some(keys) = keys_of(per, event) else { return self.give_up(event.index) };
        let is_listed = keys.len() > 1;
        for key in keys {
            let (known, weight) = (self.groups.len(), if is_listed { weight(&key) } else { 0 });
            let entry = self.groups.entry(key, || self.common.for_new_key());
            let Some((index, group)) = entry else { continue };
            self.buckets.release(index, &mut group.states);
            group.step(rule, letter, event, Some(&mut self.common));
            if is_broken(&group.states, rule) {
                let witness = self.common_witness.filter(|_| index == known);
                self.fail(witness.unwrap_or(event.index), Some(index));
            }
            if index == known && is_listed {
                self.listed_keys += weight;
                if self.listed_keys > limits::LISTED_KEYS {
                    return self.give_up(event.index);
                }
            }
        }
    }

    /// A failure that is already known stands.
    fn give_up(&mut self, event: usize) {
        self.common_witness = None;
        self.failure.get_or_insert(Failure { event: Some(event), key: None, is_past_limit: true });
    }

    fn step_all_groups(&mut self, rule: &Rule, letter: Letter, event: &Observation) {
        let mut broken = None;
        if rule.data_rules().any(|data| data.is_for_every_group(event)) {
            for index in 0..self.groups.len() {
                let Some(group) = self.groups.at_mut(index) else { continue };
                self.buckets.release(index, &mut group.states);
                group.step(rule, letter, event, Some(&mut self.common));
                broken = broken.or(is_broken(&group.states, rule).then_some(index));
            }
        } else if self.failure.is_none() {
            let own_states = |index| Some(self.groups.at(index)?.1.states.clone());
            broken = self.buckets.step(rule, letter, self.groups.len(), own_states);
        }
        if broken.is_some() {
            self.fail(event.index, broken);
        }
        // This comes last because the groups look into it, and must find only earlier events there.
        self.common.step(rule, letter, event, None);
        if self.common_witness.is_none() && is_broken(&self.common.states, rule) {
            self.common_witness = Some(event.index);
        }
    }

    /// Each key's group, with its current states.
    fn keyed_groups(&self) -> impl Iterator<Item = (&Key, Cow<'_, Group>)> {
        self.groups.iter().enumerate().map(|(index, (key, group))| {
            let mut group = Cow::Borrowed(group);
            if let Some(states) = self.buckets.states(index).filter(|&it| *it != group.states) {
                group.to_mut().states.clone_from(states);
            }
            (key, group)
        })
    }

    /// Every failure that the end of the run would bring, where `finish` stops at the first.
    pub fn failures_at_end(
        &self,
        rule: &Rule,
        run: &Run,
        program: &Program,
    ) -> impl Iterator<Item = Failure> {
        let whole = rule.per.is_none().then_some((None, Cow::Borrowed(&self.common)));
        let keyed = self.keyed_groups().map(|(key, group)| (Some(key), group));
        whole.into_iter().chain(keyed).filter_map(|(key, group)| {
            let holds =
                rule.formula.holds(|leaf| group.holds(leaf, &self.common, rule, run, program));
            (!holds).then(|| Failure::new(None, key.cloned()))
        })
    }

    /// Adds the tests of facts that could not be judged, if the finished rule depended on them.
    pub fn find_fact_gaps(&self, index: usize, run: &Run, program: &Program, gaps: &mut Vec<Gap>) {
        let rule = &program.rules[index];
        let cause = |leaf: &Leaf| match leaf {
            Leaf::Fact(test) => Some((*test, unjudged_cause(program.test(*test), run)?)),
            _ => None,
        };
        if !rule.leaves.iter().any(|leaf| cause(leaf).is_some())
            || self.failure.as_ref().is_some_and(|failure| failure.event.is_some())
        {
            return;
        }
        let certain = |leaf: usize| match &rule.leaves[leaf] {
            Leaf::Fact(test) => judge(program.test(*test), run).certain(),
            _ => rule
                .per
                .is_none()
                .then(|| self.common.holds(leaf, &self.common, rule, run, program)),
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
            && self.groups.len() == 0
            && rule.trigger.evaluate(&mut |trigger| {
                matches!(trigger, Trigger::Occurs(_)).then(|| occurs(trigger))
            }) == Some(true);
        let mut fails = |group: &Group| {
            let holds = |leaf| group.holds(leaf, &self.common, rule, run, program);
            triggered |= rule.trigger.holds(|trigger| match trigger {
                Trigger::Leaf(leaf) => holds(leaf),
                Trigger::Occurs(_) => occurs(trigger),
            });
            !rule.formula.holds(holds)
        };
        let failed_key = match rule.per {
            None => fails(&self.common).then_some(None),
            Some(_) => {
                self.keyed_groups().find(|(_, group)| fails(group)).map(|it| Some(it.0.clone()))
            }
        };
        self.failure = failed_key.map(|key| Failure::new(None, key));
        let passed = self.failure.is_none();
        let is_idle = rule.leaves.len() == 1 && self.common.is_idle();
        Outcome { passed, triggered: (triggered && !is_idle) || !passed }
    }

    pub fn save(&self) -> serde_json::Result<SavedTracker> {
        let groups = self.keyed_groups().map(|(key, group)| Ok((key.clone(), group.save()?)));
        Ok(SavedTracker {
            common: self.common.save()?,
            common_witness: self.common_witness,
            groups: groups.collect::<serde_json::Result<_>>()?,
            listed_keys: self.listed_keys,
            failure: self.failure.clone(),
        })
    }

    pub fn load(saved: SavedTracker, rule: &Rule) -> serde_json::Result<Self> {
        let SavedTracker { common, common_witness, groups: saved, listed_keys, failure } = saved;
        let (common, mut groups) = (Group::load(common, rule)?, ForkMap::default());
        for (key, group) in saved {
            let group = Group::load(group, rule)?;
            groups.entry(key, || group);
        }
        Ok(Self {
            common,
            common_witness,
            groups,
            buckets: Buckets::default(),
            listed_keys,
            failure,
        })
    }
}
