//! Each rule in English, with a run that passes, one that fails, and its automaton.

use std::sync::Arc;

use super::diagram::Diagram;
use super::english::english;
use super::prover::{Claim, ClaimKind, Prover, Search};
use crate::automaton::Machine;
use crate::compile::{Program, Rule};
use crate::limits;
use crate::run::Run;

/// What one rule means.
///
/// ```
/// let spec = trajc::Spec::compile("lookup < refund")?;
/// let explanation = &spec.explain()[0];
/// assert_eq!(explanation.english(), "Every refund has an earlier lookup.");
/// assert_eq!(explanation.states(), Some(3));
/// assert!(!spec.check(explanation.fails().unwrap()).passed());
/// # Ok::<(), trajc::CompileError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Explanation {
    rule: String,
    english: String,
    states: Option<u64>,
    passes: Option<Run<'static>>,
    fails: Option<Run<'static>>,
    diagram: Option<Diagram>,
}

impl Explanation {
    /// The rule's label, or else its text.
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// The rule as a sentence for people. Its wording may change.
    pub fn english(&self) -> &str {
        &self.english
    }

    /// The states of its minimal complete automaton, with the dead one; under `per`, for each key.
    /// A rule with a part about data or facts has none. A later release may find fewer, by relating
    /// conditions.
    pub fn states(&self) -> Option<u64> {
        self.states
    }

    /// A shortest run that passes, and that triggers the rule if one can. `None` if none was found.
    pub fn passes(&self) -> Option<&Run<'static>> {
        self.passes.as_ref()
    }

    /// A shortest run that fails. `None` if none was found.
    pub fn fails(&self) -> Option<&Run<'static>> {
        self.fails.as_ref()
    }

    /// The automaton for Graphviz, if there is one of at most 256 states.
    pub fn dot(&self) -> Option<String> {
        self.diagram.as_ref().map(Diagram::dot)
    }

    /// The same as a Mermaid flowchart.
    pub fn mermaid(&self) -> Option<String> {
        self.diagram.as_ref().map(Diagram::mermaid)
    }
}

pub fn explain(program: &Arc<Program>) -> Vec<Explanation> {
    let mut prover = Prover::new(&[program]);
    let explain_one = |(index, rule): (usize, &Rule)| {
        let holds = Claim::holds(0, index);
        let mut example = |goal: &[Claim]| {
            if let Search::Run(run) = prover.find(goal, &[]) { Some(*run) } else { None }
        };
        let (states, diagram) = match rule.root.machine.as_deref() {
            Some(Machine::Table(dfa)) => (
                Some(dfa.states() as u64),
                (dfa.states() <= limits::STATES_DRAWN).then(|| Diagram::new(dfa, rule, program)),
            ),
            Some(Machine::Counter(counter)) => (
                Some(if counter.counted.is_clear() { 1 } else { counter.bounds.ceiling() + 1 }),
                None,
            ),
            None => (None, None),
        };
        Explanation {
            rule: rule.name.clone(),
            english: english(rule, program),
            states,
            passes: example(&[holds, holds.with(ClaimKind::Triggered)])
                .or_else(|| example(&[holds])),
            fails: example(&[holds.with(ClaimKind::Fails)]),
            diagram,
        }
    };
    program.rules.iter().enumerate().map(explain_one).collect()
}
