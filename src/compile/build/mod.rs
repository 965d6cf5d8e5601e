//! Stage 3: gives each rule its alphabet and its automata, and flattens it for the checker.

mod leaves;
mod machines;

use self::leaves::Leaves;
pub use self::leaves::connect;
use self::machines::{Builder, too_big};
use super::alphabet::Alphabet;
use super::faults::Faults;
use super::lower::LoweredRule;
use super::program::{Part, PartKind, Program, Rule};
use crate::automaton::Budget;
use crate::diagnostic::{Code, Fault};

/// The rules whose automata stay within the limits. One budget covers the whole spec.
pub fn build(lowered: Vec<LoweredRule>, program: &Program, faults: &mut Faults) -> Vec<Rule> {
    let (mut budget, mut rules) = (Budget::default(), Vec::new());
    for rule in lowered {
        if faults.is_full() {
            break;
        }
        if let Some(rule) = faults.record(build_rule(rule, program, &mut budget)) {
            faults.warnings.extend(empty_matchers(&rule.alphabet, program));
            rules.push(rule);
        }
    }
    rules
}

fn build_rule(rule: LoweredRule, program: &Program, budget: &mut Budget) -> Result<Rule, Fault> {
    let LoweredRule { name, text, span, warn, threshold, advice, mut root, per } = rule;
    let alphabet = alphabet(&root, program, budget)?;
    Builder { alphabet: &alphabet, budget }.build(&mut root)?;
    let mut leaves = Leaves::default();
    let formula = leaves.formula(&root, |leaf| leaf);
    let (trigger, leaves) = (leaves.trigger(&root), leaves.0);
    Ok(Rule {
        name,
        text,
        span,
        warn,
        threshold,
        advice,
        root,
        alphabet,
        per,
        leaves,
        formula,
        trigger,
    })
}

fn alphabet(root: &Part, program: &Program, budget: &mut Budget) -> Result<Alphabet, Fault> {
    let written = root.descendants().flat_map(Part::matchers);
    let formula = |id| &program.matcher(id).formula;
    let is_batched =
        |part: &Part| matches!(part.kind, PartKind::Order(order) if order.separate_batches);
    let batched = root.descendants().any(is_batched);
    Alphabet::new(written, formula, &program.name_sets, batched, budget)
        .map_err(|limit| too_big(limit, root.span))
}

fn empty_matchers(alphabet: &Alphabet, program: &Program) -> impl Iterator<Item = Fault> {
    let empty = alphabet.matchers().filter(|&matcher| alphabet.letters_of(matcher).is_clear());
    empty.map(|matcher| {
        let span = program.matcher(matcher).span;
        Fault::new(Code::EmptyMatcher, "no event can match this", span, "it rules itself out")
    })
}
