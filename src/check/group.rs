//! The state of one rule over one group of events: the whole run, or under `per` one key's.

use std::sync::Arc;

use serde::de::Error;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::predicate::holds;
use crate::automaton::{Letter, Machine, START, State};
use crate::compile::{Leaf, Program, Rule};
use crate::formula::Formula;
use crate::monitor::{CallList, Monitor, Observation};
use crate::run::Run;

/// One state for each of a rule's leaves. A data rule's says only whether its monitor is decided.
/// A fact is decided before the end only in a guard.
pub type States = SmallVec<[State; 4]>;

const UNDECIDED: State = START;
const FAILED: State = START + 1;
const PASSED: State = START + 2;

#[derive(Clone, Debug)]
pub struct Group {
    pub states: States,
    /// One for each data rule among the leaves, in their order.
    monitors: SmallVec<[Box<dyn Monitor>; 1]>,
    last_batch: u32,
}

#[derive(Serialize, Deserialize)]
pub struct SavedGroup {
    states: States,
    monitors: Vec<serde_json::Value>,
    last_batch: u32,
}

impl Group {
    pub fn new(rule: &Rule) -> Self {
        let monitors = rule.data_rules().map(|data| Arc::clone(data).start()).collect();
        Self { states: smallvec::smallvec![START; rule.leaves.len()], monitors, last_batch: 0 }
    }

    /// Starts a new run, keeping what is allocated.
    pub fn reset(&mut self) {
        self.states.fill(START);
        self.monitors.iter_mut().for_each(|monitor| monitor.reset());
        self.last_batch = 0;
    }

    pub fn begin(&mut self, run: &Run) {
        self.monitors.iter_mut().for_each(|monitor| monitor.begin(run));
    }

    pub fn decide_fact(&mut self, leaf: usize, holds: bool) {
        self.states[leaf] = if holds { PASSED } else { FAILED };
    }

    pub fn prepare_to_fork(&mut self) {
        self.monitors.iter_mut().for_each(|monitor| monitor.prepare_to_fork());
    }

    /// A fork of the monitor of the data rule with this number.
    pub fn monitor(&self, index: usize) -> Option<Box<dyn Monitor>> {
        self.monitors.get(index).cloned()
    }

    pub fn is_idle(&self) -> bool {
        self.monitors.iter().any(|monitor| monitor.is_idle())
    }

    pub fn call_lists(&self) -> impl Iterator<Item = &CallList> {
        self.monitors.iter().filter_map(|monitor| monitor.calls())
    }

    /// Asked of the common group: the group for a key that appears now.
    pub fn for_new_key(&self) -> Self {
        Self {
            states: self.states.clone(),
            monitors: self.monitors.iter().map(|monitor| monitor.for_new_key()).collect(),
            last_batch: 0,
        }
    }

    /// A key's group is given the `common` one.
    #[inline]
    pub fn step(
        &mut self,
        rule: &Rule,
        mut letter: Letter,
        event: &Observation,
        common: Option<&mut Self>,
    ) {
        let batch = event.view.event.batch;
        if event.is_step() && std::mem::replace(&mut self.last_batch, batch) == batch {
            letter = rule.alphabet.same_batch_letter(letter);
        }
        let mut monitors = self.monitors.iter_mut();
        let mut commons = common.map(|common| common.monitors.iter_mut());
        for (leaf, state) in rule.leaves.iter().zip(&mut self.states) {
            match leaf {
                Leaf::Machine(machine) => *state = machine.next(*state, letter),
                Leaf::Data(data) => {
                    let common = commons.as_mut().and_then(Iterator::next);
                    if let Some(monitor) = monitors.next()
                        && *state == UNDECIDED
                        && (!event.is_outcome_open || data.is_preventable())
                    {
                        monitor.step(event, common.map(|common| &mut **common));
                        *state = match monitor.decided() {
                            None => UNDECIDED,
                            Some(false) => FAILED,
                            Some(true) => PASSED,
                        };
                    }
                }
                Leaf::Fact(_) => {}
            }
        }
    }

    pub fn add_approved(&mut self, call: &Observation) {
        self.monitors.iter_mut().for_each(|monitor| monitor.add_approved(call));
    }

    /// Whether a leaf holds if the run ends here.
    pub fn holds(
        &self,
        leaf: usize,
        common: &Self,
        rule: &Rule,
        run: &Run,
        program: &Program,
    ) -> bool {
        match &rule.leaves[leaf] {
            Leaf::Machine(machine) => machine.accepts(self.states[leaf]),
            Leaf::Data(_) => {
                let before =
                    rule.leaves[..leaf].iter().filter(|leaf| matches!(leaf, Leaf::Data(_)));
                let index = before.count();
                self.monitors[index].finish_group(&*common.monitors[index])
            }
            Leaf::Fact(test) => holds(program.test(*test), run),
        }
    }

    pub fn save(&self) -> serde_json::Result<SavedGroup> {
        let monitors = self.monitors.iter().map(|it| it.save()).collect::<Result<_, _>>()?;
        Ok(SavedGroup { states: self.states.clone(), monitors, last_batch: self.last_batch })
    }

    pub fn load(saved: SavedGroup, rule: &Rule) -> serde_json::Result<Self> {
        let SavedGroup { states, monitors: saved, last_batch } = saved;
        let Self { mut monitors, .. } = Self::new(rule);
        let exists = |(leaf, &state): (&Leaf, &State)| match leaf {
            Leaf::Machine(machine) => match &**machine {
                Machine::Table(dfa) => (state as usize) < dfa.states(),
                Machine::Counter(_) => true,
            },
            Leaf::Data(_) | Leaf::Fact(_) => true,
        };
        if (states.len(), saved.len()) != (rule.leaves.len(), monitors.len())
            || !rule.leaves.iter().zip(&states).all(exists)
        {
            return Err(Error::custom("the saved state is of another rule"));
        }
        monitors.iter_mut().zip(saved).try_for_each(|(monitor, saved)| monitor.load(saved))?;
        Ok(Self { states, monitors, last_batch })
    }
}

/// Moves the automata alone, for an event that no data rule has to see.
pub fn step_machines(states: &mut States, rule: &Rule, letter: Letter) {
    for (leaf, state) in rule.leaves.iter().zip(states) {
        if let Leaf::Machine(machine) = leaf {
            *state = machine.next(*state, letter);
        }
    }
}

/// Whether the leaves that are decided so far make the rule false.
#[inline]
pub fn is_broken(states: &[State], rule: &Rule) -> bool {
    let mut decided = |leaf: usize| decided(&rule.leaves[leaf], states[leaf]);
    match states {
        [_] if rule.formula == Formula::Atom(0) => decided(0) == Some(false),
        _ => rule.formula.evaluate(&mut decided) == Some(false),
    }
}

#[inline]
pub fn decided(leaf: &Leaf, state: State) -> Option<bool> {
    match leaf {
        Leaf::Machine(machine) => machine.decided(state),
        Leaf::Data(_) | Leaf::Fact(_) => (state != UNDECIDED).then_some(state == PASSED),
    }
}
