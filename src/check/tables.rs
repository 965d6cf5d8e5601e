//! The rules that are one table and nothing else, which is most rules. They run side by side in
//! flat arrays, and an event touches only those that its letter can move.

use foldhash::HashMap;

use super::class::Move;
use super::outcome::Failure;
use crate::automaton::{Dfa, Letter, Machine, START, State};
use crate::compile::{Leaf, Program, Rule};
use crate::formula::Formula;

const NOWHERE: u32 = u32::MAX;

#[derive(Debug)]
pub struct Lanes {
    lanes: Vec<Lane>,
    /// For each lane, its rule and where its states start in `accepting`.
    rules: Vec<(usize, usize)>,
    accepting: Vec<bool>,
    /// Columns of the rules' tables, copied here as their letters turn up.
    columns: Vec<State>,
    /// For a lane and a letter, where its column starts, unless it moves no state.
    column_starts: HashMap<(usize, Letter), Option<u32>>,
}

#[derive(Clone, Copy, Debug)]
struct Lane {
    state: State,
    dead: State,
    /// The last event that found it alive. If it is dead now, that is the witness.
    last_alive: u32,
}

/// The rule's table, if stepping it by each event's letter is all that the rule needs.
fn sole_table(rule: &Rule) -> Option<&Dfa> {
    let [Leaf::Machine(machine)] = &rule.leaves[..] else { return None };
    let Machine::Table(dfa) = &**machine else { return None };
    let is_plain =
        rule.per.is_none() && rule.formula == Formula::Atom(0) && rule.alphabet.joining(0) == 0;
    (is_plain && dfa.decided(START).is_none()).then_some(dfa)
}

impl Lanes {
    pub fn new(program: &Program) -> Self {
        let (mut lanes, mut rules, mut accepting) = (Vec::new(), Vec::new(), Vec::new());
        for (index, rule) in program.rules.iter().enumerate() {
            let Some(dfa) = sole_table(rule) else { continue };
            let mut states = 0..dfa.states() as State;
            rules.push((index, accepting.len()));
            accepting.extend(states.clone().map(|state| dfa.accepts(state)));
            let dead = states.find(|&state| dfa.decided(state) == Some(false));
            lanes.push(Lane { state: START, dead: dead.unwrap_or(NOWHERE), last_alive: NOWHERE });
        }
        Self { lanes, rules, accepting, columns: Vec::new(), column_starts: HashMap::default() }
    }

    fn lane_of(&self, rule: usize) -> Option<usize> {
        self.rules.binary_search_by_key(&rule, |&(index, _)| index).ok()
    }

    pub fn has(&self, rule: usize) -> bool {
        self.lane_of(rule).is_some()
    }

    /// What an event with these letters, one for each rule, does to the lanes.
    pub fn moves(&mut self, letters: &[Letter], program: &Program) -> Vec<Move> {
        let make = |(lane, &(rule, _)): (usize, &(usize, usize))| {
            let (dfa, letter) = (sole_table(&program.rules[rule])?, letters[rule]);
            let column = self.column_starts.entry((lane, letter)).or_insert_with(|| {
                let states = 0..dfa.states() as State;
                let column = states.clone().map(|state| dfa.next(state, letter));
                column.clone().ne(states).then(|| {
                    self.columns.extend(column);
                    (self.columns.len() - dfa.states()) as u32
                })
            });
            Some(Move { lane: lane as u32, column: (*column)? })
        };
        self.rules.iter().enumerate().filter_map(make).collect()
    }

    pub fn reset(&mut self) {
        self.lanes.iter_mut().for_each(|lane| lane.state = START);
    }

    /// Has no branch that depends on the run, since failures cannot be predicted.
    #[inline]
    pub fn step(&mut self, moves: &[Move], event: usize) {
        for &Move { lane, column } in moves {
            let lane = &mut self.lanes[lane as usize];
            let is_dead = lane.state == lane.dead;
            lane.last_alive =
                std::hint::select_unpredictable(is_dead, lane.last_alive, event as u32);
            lane.state = self.columns[(column + lane.state) as usize];
        }
    }

    /// Each lane's rule, and whether it would hold if the run ended here.
    pub fn answers(&self) -> impl Iterator<Item = (usize, bool)> {
        let pairs = self.lanes.iter().zip(&self.rules);
        pairs.map(|(lane, &(rule, first))| (rule, self.accepting[first + lane.state as usize]))
    }

    pub fn failure(&self, rule: usize) -> Option<Failure> {
        let index = self.lane_of(rule)?;
        let (lane, first) = (self.lanes[index], self.rules[index].1);
        let event = (lane.state == lane.dead).then_some(lane.last_alive as usize);
        (!self.accepting[first + lane.state as usize]).then_some(Failure { event, key: None })
    }
}
