//! Stage 3: gives each rule its alphabet and its automata, and flattens it for the checker.

mod leaves;
mod letters;
mod machines;

use self::leaves::Leaves;
pub use self::leaves::connect;
use self::letters::Letters;
use self::machines::{Builder, too_big};
use super::alphabet::Alphabet;
use super::faults::Faults;
use super::in_step::{InStep, whole_steps};
use super::lower::LoweredRule;
use super::program::{MatcherId, Part, PartKind, Program, Rule};
use crate::automaton::Budget;
use crate::diagnostic::{Code, Fault};

/// The rules whose automata stay within the limits. One budget covers the whole spec.
pub fn build(lowered: Vec<LoweredRule>, program: &Program, faults: &mut Faults) -> Vec<Rule> {
    let (mut budget, mut rules) = (Budget::default(), Vec::new());
    for rule in lowered {
        if faults.is_full() {
            break;
        }
        let rule = build_rule(rule, program, &mut budget, &mut faults.warnings);
        if let Some(rule) = faults.record(rule) {
            faults.warnings.extend(empty_matchers(&rule.alphabet, program));
            rules.push(rule);
        }
    }
    rules
}

fn build_rule(
    rule: LoweredRule,
    program: &Program,
    budget: &mut Budget,
    warnings: &mut Vec<Fault>,
) -> Result<Rule, Fault> {
    let LoweredRule {
        name,
        text,
        span,
        warn,
        asks,
        threshold,
        of_triggered,
        advice,
        mut root,
        per,
    } = rule;
    let alphabet = automata_within_limits(&mut root, program, budget, warnings)?;
    let mut leaves = Leaves::default();
    let formula = leaves.formula(&root, |leaf| leaf);
    let (trigger, leaves) = (leaves.trigger(&root), leaves.0);
    let mut rule = Rule {
        name,
        text,
        span,
        warn,
        asks,
        threshold,
        of_triggered,
        advice,
        root,
        alphabet,
        per,
        leaves,
        formula,
        trigger,
        recalls: Vec::new(),
    };
    rule.recalls = rule.lasts(program).iter().map(|last| MatcherId(last.matcher.0)).collect();
    Ok(rule)
}

/// A rule that only the order inside a step takes past a limit is built for whole steps.
fn automata_within_limits(
    root: &mut Part,
    program: &Program,
    budget: &mut Budget,
    warnings: &mut Vec<Fault>,
) -> Result<Alphabet, Fault> {
    if root.descendants().all(|part| part.in_step.matchers().next().is_none()) {
        return automata(root, program, budget);
    }
    let (allowed, mut share) = (budget.left() / 2, Budget::new(budget.left() / 2));
    let ordered = automata(root, program, &mut share);
    *budget = Budget::new(budget.left() - (allowed - share.left()));
    ordered.or_else(|_| {
        forget_order(root);
        let alphabet = automata(root, program, budget)?;
        let fault = whole_steps(root.span, "its commands can share a step in too many ways");
        warnings.push(fault.hint("split it into several rules"));
        Ok(alphabet)
    })
}

fn forget_order(part: &mut Part) {
    part.in_step = InStep::default();
    part.children_mut().iter_mut().for_each(forget_order);
}

fn automata(root: &mut Part, program: &Program, budget: &mut Budget) -> Result<Alphabet, Fault> {
    let alphabet = alphabet(root, program, budget)?;
    Builder { letters: Letters::new(&alphabet), budget }.build(root)?;
    Ok(alphabet)
}

fn alphabet(root: &Part, program: &Program, budget: &mut Budget) -> Result<Alphabet, Fault> {
    let written = root.descendants().flat_map(Part::matchers);
    let derived = root.descendants().flat_map(|part| part.in_step.matchers());
    let formula = |id| &program.matcher(id).formula;
    let is_batched =
        |part: &Part| matches!(part.kind, PartKind::Order(order) if order.separate_batches);
    let batched = root.descendants().any(is_batched);
    Alphabet::new(written.chain(derived), formula, &program.name_sets, batched, budget)
        .map_err(|limit| too_big(limit, root.span))
}

fn empty_matchers(alphabet: &Alphabet, program: &Program) -> impl Iterator<Item = Fault> {
    let empty = alphabet.matchers().filter(|&matcher| alphabet.letters_of(matcher).is_clear());
    empty.filter(|&matcher| program.matcher(matcher).is_written).map(|matcher| {
        let span = program.matcher(matcher).span;
        Fault::new(Code::EmptyMatcher, "no event can match this", span, "it rules itself out")
    })
}
