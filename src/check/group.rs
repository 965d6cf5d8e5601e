//! How far one rule has come in one run, or in one group of it.

use smallvec::SmallVec;

use super::class::Seen;
use super::data::Memory;
use super::predicate::holds;
use crate::automaton::{Letter, START, State};
use crate::compile::{Leaf, Program, Rule};
use crate::run::Run;

/// A data rule's state once it has failed.
const BROKEN: State = 1;

/// One state for each of a rule's leaves.
pub type States = SmallVec<[State; 4]>;

#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub states: States,
    /// One for each data rule among the leaves, in their order.
    memories: Vec<Memory>,
    last_batch: u32,
}

impl Progress {
    pub fn new(rule: &Rule) -> Self {
        let memory =
            |leaf: &Leaf| if let Leaf::Data(rule) = leaf { Some(Memory::new(rule)) } else { None };
        let memories = rule.leaves.iter().filter_map(memory).collect();
        Self { states: smallvec::smallvec![START; rule.leaves.len()], memories, last_batch: 0 }
    }

    /// Starts again, keeping what is allocated.
    pub fn reset(&mut self) {
        self.states.fill(START);
        self.memories.iter_mut().for_each(Memory::reset);
        self.last_batch = 0;
    }

    /// A new group's start, given this progress over the events that belong to every group.
    pub fn fork(&self) -> Self {
        Self {
            states: self.states.clone(),
            memories: self.memories.iter().map(Memory::fork).collect(),
            last_batch: 0,
        }
    }

    /// `common` is the progress that this one was forked from, if it was.
    #[inline]
    pub fn step(
        &mut self,
        rule: &Rule,
        mut letter: Letter,
        seen: &Seen,
        common: Option<&mut Self>,
    ) {
        let event = seen.view.event;
        if event.is_step() && std::mem::replace(&mut self.last_batch, event.batch) == event.batch {
            letter = rule.alphabet.joining(letter);
        }
        let mut memories = self.memories.iter_mut();
        let mut shared = common.map(|common| common.memories.iter_mut());
        for (leaf, state) in rule.leaves.iter().zip(&mut self.states) {
            match leaf {
                Leaf::Machine(machine) => *state = machine.next(*state, letter),
                Leaf::Data(data) => {
                    let (memory, shared) =
                        (memories.next(), shared.as_mut().and_then(Iterator::next));
                    if *state != BROKEN
                        && !(seen.is_outcome_open && data.judges_outcome())
                        && memory.is_some_and(|memory| memory.observe(seen, shared).is_some())
                    {
                        *state = BROKEN;
                    }
                }
                Leaf::Fact(_) => {}
            }
        }
    }

    /// Whether a leaf holds, now that the run has ended.
    pub fn holds(&self, leaf: usize, rule: &Rule, run: &Run, program: &Program) -> bool {
        match &rule.leaves[leaf] {
            Leaf::Machine(machine) => machine.accepts(self.states[leaf]),
            Leaf::Data(_) => {
                let before =
                    rule.leaves[..leaf].iter().filter(|leaf| matches!(leaf, Leaf::Data(_)));
                self.states[leaf] != BROKEN && self.memories[before.count()].holds_at_end()
            }
            Leaf::Fact(test) => holds(program.test(*test), run),
        }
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
pub fn is_doomed(states: &[State], rule: &Rule) -> bool {
    let mut decided = |leaf: usize| match &rule.leaves[leaf] {
        Leaf::Machine(machine) => machine.decided(states[leaf]),
        Leaf::Data(_) => (states[leaf] == BROKEN).then_some(false),
        Leaf::Fact(_) => None,
    };
    match states {
        [_] if rule.formula == crate::formula::Formula::Atom(0) => decided(0) == Some(false),
        _ => rule.formula.evaluate(&mut decided) == Some(false),
    }
}
