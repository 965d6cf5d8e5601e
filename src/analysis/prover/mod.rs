//! Finds a run of which some claims hold, or proves that there is none.
//!
//! A question has a goal, and premises that must hold as well. It is answered in a loop:
//!
//! 1. `letters` makes one alphabet for the rules in play, which `programs` has put in one vocabulary.
//!    `draft`, `samples`, `operands` and `scripts` make an example event for each letter, and `orders` drops
//!    letters that no step has.
//! 2. `product` searches the product of their automata for a word. It allows every event and every
//!    outcome of a data rule that it cannot rule out, so finding none is a proof.
//! 3. `runs` turns the word into runs, `facts` adds facts, and the real checker replays them. Only a
//!    run that survives this is given as an example.
//! 4. If the run breaks a premise, that premise joins the rules in play. The loop starts with the
//!    goal alone, so rules that have nothing to do with the question never enter the product.
//! 5. If no premise is left to add, `repair` inserts events into the run. If that fails too, the
//!    answer is unknown.

mod claim;
mod draft;
mod facts;
mod letters;
mod operands;
mod orders;
mod product;
mod programs;
mod repair;
mod runs;
mod samples;
mod scripts;

use std::sync::Arc;

pub use self::claim::{Claim, ClaimKind};
use self::facts::ExampleFacts;
use self::letters::Letters;
use self::product::{Product, Purpose};
use self::programs::Programs;
use self::runs::RunDraft;
use crate::automaton::Budget;
use crate::check::Checker;
use crate::compile::{Leaf, Program, Rule};
use crate::field::Fields;
use crate::limits;
use crate::run::Run;

pub enum Search {
    Run(Box<Run<'static>>),
    /// With the premises that the proof used.
    Never(Vec<Claim>),
    /// With the claims that could not be decided.
    Unknown(Vec<Claim>),
}

pub struct Prover<'p> {
    programs: Programs<'p>,
    checkers: Vec<Checker>,
    facts: Vec<ExampleFacts<'p>>,
    work_left: usize,
}

impl<'p> Prover<'p> {
    pub fn new(programs: &[&'p Arc<Program>]) -> Self {
        let checkers = programs.iter().map(|program| Checker::new(Arc::clone(program))).collect();
        let facts = ExampleFacts::worth_trying(
            &programs.iter().map(|program| &***program).collect::<Vec<_>>(),
        );
        Self {
            programs: Programs::new(programs),
            checkers,
            facts,
            work_left: limits::ANALYSIS_WORK,
        }
    }

    pub fn rule(&self, claim: Claim) -> &'p Rule {
        self.programs.rule(claim)
    }

    /// Whether two claims are about rules that are the same but for spelling.
    pub fn are_same_rule(&self, a: Claim, b: Claim) -> bool {
        self.programs.identity(a) == self.programs.identity(b)
    }

    pub fn is_out_of_budget(&self) -> bool {
        self.work_left == 0
    }

    /// A shortest run of which all of `goal` and `premises` hold.
    pub fn find(&mut self, goal: &[Claim], premises: &[Claim]) -> Search {
        let denies = |premise: &&Claim| {
            goal.iter().any(|&claim| {
                claim.kind == ClaimKind::Fails && self.are_same_rule(claim, **premise)
            })
        };
        if let Some(&same) = premises.iter().find(denies) {
            return Search::Never(vec![same]);
        }
        let allowed = limits::QUESTION_WORK.min(self.work_left);
        let mut budget = Budget::new(allowed);
        let answer = self.refine(goal, premises, &mut budget);
        self.work_left -= allowed - budget.left();
        answer
    }

    fn refine(&mut self, goal: &[Claim], premises: &[Claim], budget: &mut Budget) -> Search {
        let (all, mut active) = ([goal, premises].concat(), goal.to_vec());
        if let Ok(run) = self.replay(&RunDraft::new(), &all, budget) {
            return Search::Run(Box::new(run));
        }
        let mut has_added_related = false;
        loop {
            let Ok(letters) = Letters::new(&self.programs, &active, budget) else {
                return Search::Unknown(active);
            };
            let search = |purpose, budget: &mut Budget| {
                Product::new(&self.programs, &active, &letters, purpose).search(budget)
            };
            let word = search(Purpose::Example, budget);
            let is_exact = letters.all_have_examples()
                && active.iter().all(|&claim| self.rule(claim).per.is_none());
            if matches!(word, Ok(None))
                && (is_exact || matches!(search(Purpose::Proof, budget), Ok(None)))
            {
                return Search::Never(active.split_off(goal.len()));
            }
            let word = word.ok().flatten();
            let run_drafts =
                word.map(|word| runs::run_drafts(&word, &letters, &self.programs, &all));
            let (run_drafts, mut broken) = (run_drafts.unwrap_or_default(), Vec::new());
            for draft in &run_drafts {
                match self.replay(draft, &all, budget) {
                    Ok(run) => return Search::Run(Box::new(run)),
                    Err(claims) if broken.is_empty() => broken = claims,
                    Err(_) => {}
                }
            }
            let is_new = |claim: &&Claim| !active.contains(claim);
            if let Some(&premise) =
                broken.iter().filter(is_new).min_by_key(|&&claim| self.programs.is_opaque(claim))
            {
                active.push(premise);
                continue;
            }
            // The automata cannot decide it, so try a repair, and then the related premises.
            if let Some(run) = self.repair(run_drafts, &letters, goal, &all, budget) {
                return Search::Run(Box::new(run));
            }
            let related = premises
                .iter()
                .filter(is_new)
                .filter(|&&premise| self.programs.are_related(premise, &active));
            let related: Vec<Claim> = related.copied().collect();
            if related.is_empty() || std::mem::replace(&mut has_added_related, true) {
                let opaque: Vec<Claim> = active
                    .iter()
                    .copied()
                    .filter(|&claim| self.programs.is_opaque(claim))
                    .collect();
                return Search::Unknown(if opaque.is_empty() { active } else { opaque });
            }
            active.extend(related);
        }
    }

    /// The draft as a run of which `claims` hold, with any facts that it needs, or else the fewest
    /// claims that it breaks.
    fn replay(
        &mut self,
        draft: &RunDraft,
        claims: &[Claim],
        budget: &mut Budget,
    ) -> Result<Run<'static>, Vec<Claim>> {
        let (run, mut fewest) = (runs::assemble(draft), claims.to_vec());
        let reads_facts = |claim: &Claim, programs: &Programs| {
            let rule = programs.rule(*claim);
            rule.leaves.iter().any(|leaf| matches!(leaf, Leaf::Fact(_)))
                || rule.data_rules().any(|data| data.fact().is_some())
        };
        for index in 0..self.facts.len() {
            let facts = self.facts[index].clone();
            let broken = self.broken(&facts.added_to(run.clone()), claims, budget);
            if broken.is_empty() {
                let suffices = |facts: &ExampleFacts| {
                    self.broken(&facts.added_to(run.clone()), claims, budget).is_empty()
                };
                return Ok(facts.fewest(suffices).added_to(run));
            }
            if broken.len() <= fewest.len() {
                fewest = broken;
            }
            if budget.left() == 0 || !fewest.iter().any(|claim| reads_facts(claim, &self.programs))
            {
                break;
            }
        }
        Err(fewest)
    }

    /// The claims that the real checker finds false of `run`.
    fn broken(&mut self, run: &Run, claims: &[Claim], budget: &mut Budget) -> Vec<Claim> {
        for checker in &mut self.checkers {
            let rules = checker.check(run).len();
            // If this exhausts the budget, the next step of the search reports it.
            let _ = budget.spend((1 + run.events.len()) * rules.div_ceil(4));
        }
        let is_false = |claim: &Claim| {
            let outcome = self.checkers[claim.program].outcomes()[claim.rule];
            match claim.kind {
                ClaimKind::Holds => !outcome.passed,
                ClaimKind::Fails => outcome.passed || lacks_list(self.programs.rule(*claim), run),
                ClaimKind::Triggered => !outcome.triggered,
            }
        };
        claims.iter().copied().filter(is_false).collect()
    }

    /// Drops every premise that the proof of `goal`'s impossibility can do without.
    pub fn minimal(&mut self, goal: &[Claim], mut core: Vec<Claim>) -> Vec<Claim> {
        core.sort_by_key(|claim| claim.rule);
        for claim in core.clone().into_iter().rev() {
            let rest: Vec<Claim> = core.iter().copied().filter(|&other| other != claim).collect();
            if matches!(self.find(goal, &rest), Search::Never(_)) {
                core = rest;
            }
        }
        core
    }
}

/// A run with no list of expected calls fails such a rule, and shows nothing about it.
fn lacks_list(rule: &Rule, run: &Run) -> bool {
    rule.data_rules().filter_map(|data| data.fact()).any(|list| !run.any(list, &mut |_| true))
}
