//! What a rule has to see, which decides how much of it a live guard can enforce.

use super::program::{Atom, DataRule, Leaf, MatcherId, Program, Rule};
use super::{Field, Root, Test};
use crate::automaton::{Machine, START, State};
use crate::formula::Formula;
use crate::run::EventKind;
use crate::syntax::ast::Comparison;

impl Field {
    /// Whether it is known only once the call has ended.
    pub fn is_outcome(&self) -> bool {
        matches!(
            self.root,
            Root::Result | Root::Status | Root::Code | Root::Message | Root::Duration
        )
    }
}

impl Atom {
    pub fn is_outcome(self, program: &Program) -> bool {
        match self {
            Self::Status(_) => true,
            Self::Test(test) => {
                matches!(program.test(test), Test::Field(field, _) if field.is_outcome())
            }
            Self::Kind(_) | Self::Name(_) => false,
        }
    }
}

impl DataRule {
    /// Whether a call's own outcome can decide if that call breaks the rule.
    pub fn judges_outcome(&self) -> bool {
        match self {
            Self::Loop { sameness, .. } | Self::Repeat { sameness, .. } => {
                sameness.by.iter().any(Field::is_outcome)
            }
            Self::Sum { field, .. } | Self::From { field, .. } => field.is_outcome(),
        }
    }
}

impl Rule {
    pub fn data_rules(&self) -> impl Iterator<Item = &DataRule> {
        self.leaves
            .iter()
            .filter_map(|leaf| if let Leaf::Data(rule) = leaf { Some(&**rule) } else { None })
    }

    /// The alphabet's matchers, and those after a loop's `except`.
    pub fn all_matchers(&self) -> impl Iterator<Item = MatcherId> {
        let excepted = self.data_rules().filter_map(|rule| match rule {
            DataRule::Loop { sameness, .. } | DataRule::Repeat { sameness, .. } => sameness.except,
            DataRule::Sum { .. } | DataRule::From { .. } => None,
        });
        self.alphabet.matchers().chain(excepted)
    }

    pub fn reads_outcomes(&self, program: &Program) -> bool {
        let mut atoms = self.all_matchers().flat_map(|id| program.matcher(id).formula.atoms());
        let mut keys = self.per.iter().flat_map(|per| per.keys.iter().flatten());
        let reads =
            |rule: &DataRule| rule.judges_outcome() || matches!(rule, DataRule::From { .. });
        atoms.any(|atom| atom.is_outcome(program))
            || keys.any(Field::is_outcome)
            || self.data_rules().any(reads)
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

    pub fn facts<'p>(&self, program: &'p Program) -> impl Iterator<Item = &'p Field> {
        self.leaves.iter().filter_map(|leaf| match leaf {
            Leaf::Fact(test) => match program.test(*test) {
                Test::Field(field, _) => Some(field),
                Test::Shell(_) => None,
            },
            Leaf::Machine(_) | Leaf::Data(_) => None,
        })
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
                Leaf::Data(rule) => match **rule {
                    DataRule::Sum { operator: Comparison::Less | Comparison::AtMost, .. } => {
                        !wanted
                    }
                    DataRule::Sum { .. } => true,
                    _ => !wanted,
                },
                Leaf::Fact(_) => false,
            },
        }
    }
}

/// Whether it has a state whose answer is not the wanted one, and can still change.
fn is_ever_pending(machine: &Machine, wanted: bool) -> bool {
    let is_pending = |state| machine.accepts(state) != wanted && machine.decided(state).is_none();
    match machine {
        Machine::Table(dfa) => (0..dfa.states() as State).any(is_pending),
        Machine::Counter(counter) => {
            let last = counter.bounds.ceiling().saturating_sub(1);
            is_pending(START) || is_pending(last.try_into().unwrap_or(State::MAX))
        }
    }
}
