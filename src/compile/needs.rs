//! What a rule has to see, which decides how much of it a live guard can enforce.

use std::sync::Arc;

use indexmap::IndexSet;

use super::predicate::Test;
use super::program::{Atom, EVERY_STEP, Leaf, MatcherId, Program, Rule};
use crate::automaton::{LetterSet, Machine, START, State};
use crate::field::{Expr, Field, Last, Root};
use crate::formula::Formula;
use crate::monitor::DataRule;
use crate::run::EventKind;

impl Atom {
    pub fn is_outcome(self, program: &Program) -> bool {
        match self {
            Self::Status(_) => true,
            Self::Test(test) => program.test(test).reads(Field::is_outcome),
            Self::Kind(_) | Self::Name(_) => false,
        }
    }
}

impl Program {
    /// Whether a step's result may matter to a rule.
    pub fn reads_results(&self) -> bool {
        self.roots.contains(&Root::Result)
            || self.roots.contains(&Root::Message)
            || self.error_when.is_some()
            || self.rules.iter().flat_map(Rule::data_rules).any(|rule| rule.reads_outcomes())
    }

    pub fn reads_time(&self) -> bool {
        self.roots.contains(&Root::Time)
            || self.rules.iter().flat_map(Rule::data_rules).any(|rule| rule.reads_time())
    }
}

impl Rule {
    pub fn data_rules(&self) -> impl Iterator<Item = &Arc<dyn DataRule>> {
        self.leaves
            .iter()
            .filter_map(|leaf| if let Leaf::Data(rule) = leaf { Some(rule) } else { None })
    }

    /// The alphabet's matchers, those after a loop's `except`, and those of its `last`s.
    pub fn all_matchers(&self) -> impl Iterator<Item = MatcherId> {
        let excepted = self.data_rules().filter_map(|rule| rule.except());
        self.alphabet.matchers().chain(excepted).chain(self.recalls.iter().copied())
    }

    pub fn lasts<'p>(&self, program: &'p Program) -> IndexSet<&'p Last> {
        self.all_matchers().flat_map(|id| program.lasts_of(&program.matcher(id).formula)).collect()
    }

    pub fn atoms(&self, program: &Program) -> impl Iterator<Item = Atom> {
        self.all_matchers().flat_map(|id| program.matcher(id).formula.atoms())
    }

    pub fn reads_outcomes(&self, program: &Program) -> bool {
        let mut keys = self.per.iter().flat_map(|per| per.keys.iter().flatten());
        self.atoms(program).any(|atom| atom.is_outcome(program))
            || keys.any(Expr::is_outcome)
            || self.lasts(program).into_iter().any(Last::reads_outcomes)
            || self.data_rules().any(|rule| rule.reads_outcomes())
    }

    /// Whether events of this kind, which is not a step, can matter to it.
    pub fn reads(&self, kind: EventKind, program: &Program) -> bool {
        let mut known = |atom| match atom {
            Atom::Kind(wanted) => Some(wanted == kind),
            Atom::Name(_) => Some(false),
            Atom::Status(_) | Atom::Test(_) => None,
        };
        self.all_matchers()
            .any(|id| program.matcher(id).formula.evaluate(&mut known) != Some(false))
    }

    /// The facts that it reads, in a condition, as a rule or as a list of expected calls.
    pub fn facts<'p>(&'p self, program: &'p Program) -> impl Iterator<Item = &'p Expr> {
        let tests = self.leaves.iter().filter_map(|leaf| match leaf {
            Leaf::Fact(test) => Some(program.test(*test)),
            Leaf::Machine(_) | Leaf::Data(_) => None,
        });
        let in_conditions = self.atoms(program).filter_map(|atom| match atom {
            Atom::Test(test) => Some(program.test(test)),
            _ => None,
        });
        let sides = tests.chain(in_conditions).flat_map(Test::sides).flat_map(Expr::descendants);
        let facts = sides.filter(|it| it.as_field().is_some_and(Field::is_fact));
        facts.chain(self.data_rules().filter_map(|rule| rule.fact()))
    }

    /// Whether an event can break it, but never a call that has no outcome yet.
    pub fn breaks_only_afterwards(&self, program: &Program) -> bool {
        let fits_a_proposal = |id: MatcherId| {
            let mut known = |atom: Atom| match atom {
                Atom::Kind(kind) => Some(kind == EventKind::Step),
                _ => atom.is_outcome(program).then_some(false),
            };
            program.matcher(id).formula.evaluate(&mut known) != Some(false)
        };
        let mut proposals = self.alphabet.letters_of(EVERY_STEP);
        for id in self.alphabet.matchers().filter(|&id| !fits_a_proposal(id)) {
            proposals.difference_with(&self.alphabet.letters_of(id));
        }
        let mut every_letter = proposals.clone();
        every_letter.insert_range(..);
        let ways = self.leaves.iter().map(|leaf| match leaf {
            Leaf::Machine(machine) => {
                (can_die(machine, &every_letter), can_die(machine, &proposals))
            }
            Leaf::Data(rule) => {
                let is_foreseen = rule.subject().is_none_or(fits_a_proposal);
                (true, is_foreseen && rule.is_preventable())
            }
            Leaf::Fact(_) => (false, false),
        });
        let (breaks, is_denied): (Vec<bool>, Vec<bool>) = ways.unzip();
        breaks.contains(&true) && !is_denied.contains(&true)
    }

    /// Whether a run's steps can fail it just by ending too soon.
    pub fn has_obligations(&self) -> bool {
        self.can_be_pending(&self.formula, true)
    }

    fn can_be_pending(&self, formula: &Formula<usize>, wanted: bool) -> bool {
        match formula {
            Formula::Constant(_) => false,
            Formula::Not(inner) => self.can_be_pending(inner, !wanted),
            Formula::All(parts) | Formula::Any(parts) => {
                parts.iter().any(|part| self.can_be_pending(part, wanted))
            }
            Formula::Atom(leaf) => match &self.leaves[*leaf] {
                Leaf::Machine(machine) => is_ever_pending(machine, wanted),
                Leaf::Data(rule) => !wanted || rule.can_fail_at_end(),
                Leaf::Fact(_) => false,
            },
        }
    }
}

/// Whether it has a state whose answer is not the wanted one, and can still change.
fn is_ever_pending(machine: &Machine, wanted: bool) -> bool {
    let is_pending = |state| machine.accepts(state) != wanted && machine.decided(state).is_none();
    representative_states(machine).into_iter().any(is_pending)
}

/// Whether one of `letters` takes it from some state into the dead one.
fn can_die(machine: &Machine, letters: &LetterSet) -> bool {
    let is_dead = |state| machine.decided(state) == Some(false);
    let dies = |state| {
        !is_dead(state) && letters.ones().any(|letter| is_dead(machine.next(state, letter)))
    };
    representative_states(machine).into_iter().any(dies)
}

/// All of a table's states. A counter's are alike, but for the first and the last to count.
fn representative_states(machine: &Machine) -> Vec<State> {
    match machine {
        Machine::Table(dfa) => (0..dfa.states() as State).collect(),
        Machine::Counter(counter) => {
            vec![START, counter.bounds.ceiling().saturating_sub(1).try_into().unwrap_or(State::MAX)]
        }
    }
}
