//! The rules that are one automaton and nothing else, which is most rules.
//!
//! They run side by side in flat arrays. When a class first appears, the column of each table that
//! its letter selects is copied into one array, and the class lists the columns that change some
//! state. An event then costs one load for each rule that it can move, and nothing for the others.

use foldhash::HashMap;

use super::class::Move;
use super::outcome::Failure;
use crate::automaton::{Dfa, Letter, Machine, START, State};
use crate::compile::{Leaf, Program, Rule};
use crate::formula::Formula;

const NONE: u32 = u32::MAX;

#[derive(Debug)]
pub struct Tables {
    tables: Vec<Table>,
    /// For each table, its rule and where its states start in `accepting`.
    rules: Vec<(usize, usize)>,
    accepting: Vec<bool>,
    /// Columns of the rules' tables, copied here as their letters turn up.
    columns: Vec<State>,
    /// For a table and a letter, where its column starts, unless it moves no state.
    column_starts: HashMap<(usize, Letter), Option<u32>>,
}

#[derive(Clone, Copy, Debug)]
struct Table {
    state: State,
    dead: State,
    /// The last event that it read outside the dead state. If it is dead now, that is the witness.
    last_alive: u32,
}

/// The rule's table, if stepping it by each event's letter is all that the rule needs.
fn sole_dfa(rule: &Rule) -> Option<&Dfa> {
    let [Leaf::Machine(machine)] = &rule.leaves[..] else { return None };
    let Machine::Table(dfa) = &**machine else { return None };
    let is_plain = rule.per.is_none()
        && rule.formula == Formula::Atom(0)
        && rule.alphabet.same_batch_letter(0) == 0;
    (is_plain && dfa.decided(START).is_none()).then_some(dfa)
}

impl Tables {
    pub fn new(program: &Program) -> Self {
        let (mut tables, mut rules, mut accepting) = (Vec::new(), Vec::new(), Vec::new());
        for (index, rule) in program.rules.iter().enumerate() {
            let Some(dfa) = sole_dfa(rule) else { continue };
            let mut states = 0..dfa.states() as State;
            rules.push((index, accepting.len()));
            accepting.extend(states.clone().map(|state| dfa.accepts(state)));
            let dead = states.find(|&state| dfa.decided(state) == Some(false));
            tables.push(Table { state: START, dead: dead.unwrap_or(NONE), last_alive: NONE });
        }
        Self { tables, rules, accepting, columns: Vec::new(), column_starts: HashMap::default() }
    }

    fn table_of(&self, rule: usize) -> Option<usize> {
        self.rules.binary_search_by_key(&rule, |&(index, _)| index).ok()
    }

    pub fn has(&self, rule: usize) -> bool {
        self.table_of(rule).is_some()
    }

    /// What an event with these letters, one for each rule, does to the tables.
    pub fn moves(&mut self, letters: &[Letter], program: &Program) -> Vec<Move> {
        let make = |(table, &(rule, _)): (usize, &(usize, usize))| {
            let (dfa, letter) = (sole_dfa(&program.rules[rule])?, letters[rule]);
            let column = self.column_starts.entry((table, letter)).or_insert_with(|| {
                let states = 0..dfa.states() as State;
                let column = states.clone().map(|state| dfa.next(state, letter));
                column.clone().ne(states).then(|| {
                    self.columns.extend(column);
                    (self.columns.len() - dfa.states()) as u32
                })
            });
            Some(Move { table: table as u32, column: (*column)? })
        };
        self.rules.iter().enumerate().filter_map(make).collect()
    }

    pub fn reset(&mut self) {
        self.tables.iter_mut().for_each(|table| table.state = START);
    }

    /// Written without a branch on the state, which the processor would often mispredict.
    #[inline]
    pub fn step(&mut self, moves: &[Move], event: usize) {
        for &Move { table, column } in moves {
            let table = &mut self.tables[table as usize];
            let is_dead = table.state == table.dead;
            table.last_alive =
                std::hint::select_unpredictable(is_dead, table.last_alive, event as u32);
            table.state = self.columns[(column + table.state) as usize];
        }
    }

    /// Each table's rule, and whether it would hold if the run ended here.
    pub fn answers(&self) -> impl Iterator<Item = (usize, bool)> {
        let pairs = self.tables.iter().zip(&self.rules);
        pairs.map(|(table, &(rule, first))| (rule, self.accepting[first + table.state as usize]))
    }

    pub fn failure(&self, rule: usize) -> Option<Failure> {
        let index = self.table_of(rule)?;
        let (table, first) = (self.tables[index], self.rules[index].1);
        let event = (table.state == table.dead).then_some(table.last_alive as usize);
        (!self.accepting[first + table.state as usize]).then_some(Failure::new(event, None))
    }
}
