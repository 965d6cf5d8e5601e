//! Finds a run of which some claims hold, or proves that there is none.
//!
//! The two answers rest on different things. "None" comes from a search that allows every event
//! and every outcome of a data rule that it cannot rule out. A run is given only after the real
//! checker has replayed it. Whatever falls between is unknown.
//!
//! The search starts with the goal alone. A premise joins only when a run that was found breaks it,
//! so rules that have nothing to do with the question never enter the product.

mod claim;
mod draft;
mod facts;
mod guesses;
mod joint;
mod letters;
mod mend;
mod product;
mod samples;

use std::sync::Arc;

pub use self::claim::{Claim, Stance};
use self::facts::Facts;
use self::guesses::Guess;
use self::joint::Joint;
use self::letters::Letters;
use self::product::{Product, Reading};
use crate::automaton::Budget;
use crate::check::Checker;
use crate::compile::{Leaf, Program, Rule};
use crate::limits;
use crate::run::Run;

pub enum Answer {
    Run(Box<Run<'static>>),
    /// With the premises that the proof used.
    Never(Vec<Claim>),
    /// With the claims that stood in the way.
    Unknown(Vec<Claim>),
}

pub struct Prover<'p> {
    joint: Joint<'p>,
    checkers: Vec<Checker>,
    facts: Vec<Facts<'p>>,
    work_left: usize,
}

impl<'p> Prover<'p> {
    pub fn new(programs: &[&'p Arc<Program>]) -> Self {
        let checkers = programs.iter().map(|program| Checker::new(Arc::clone(program))).collect();
        let facts =
            Facts::worth_trying(&programs.iter().map(|program| &***program).collect::<Vec<_>>());
        Self { joint: Joint::new(programs), checkers, facts, work_left: limits::ANALYSIS_WORK }
    }

    pub fn rule(&self, claim: Claim) -> &'p Rule {
        self.joint.rule(claim)
    }

    /// Whether two claims are about rules that are the same but for spelling.
    pub fn are_twins(&self, a: Claim, b: Claim) -> bool {
        self.joint.identity(a) == self.joint.identity(b)
    }

    pub fn is_worn_out(&self) -> bool {
        self.work_left == 0
    }

    /// A shortest run of which all of `goal` and `premises` hold.
    pub fn find(&mut self, goal: &[Claim], premises: &[Claim]) -> Answer {
        let denies = |premise: &&Claim| {
            goal.iter()
                .any(|&claim| claim.stance == Stance::Fails && self.are_twins(claim, **premise))
        };
        if let Some(&twin) = premises.iter().find(denies) {
            return Answer::Never(vec![twin]);
        }
        let allowed = limits::QUESTION_WORK.min(self.work_left);
        let mut budget = Budget::new(allowed);
        let answer = self.refine(goal, premises, &mut budget);
        self.work_left -= allowed - budget.left();
        answer
    }

    fn refine(&mut self, goal: &[Claim], premises: &[Claim], budget: &mut Budget) -> Answer {
        let (all, mut active) = ([goal, premises].concat(), goal.to_vec());
        if let Ok(run) = self.replay(&Guess::new(), &all, budget) {
            return Answer::Run(Box::new(run));
        }
        let mut has_guessed = false;
        loop {
            let Ok(letters) = Letters::new(&self.joint, &active, budget) else {
                return Answer::Unknown(active);
            };
            let search = |reading, budget: &mut Budget| {
                Product::new(&self.joint, &active, &letters, reading).search(budget)
            };
            let word = search(Reading::ForExample, budget);
            let is_exact = letters.all_have_examples()
                && active.iter().all(|&claim| self.rule(claim).per.is_none());
            if matches!(word, Ok(None))
                && (is_exact || matches!(search(Reading::ForProof, budget), Ok(None)))
            {
                return Answer::Never(active.split_off(goal.len()));
            }
            let word = word.ok().flatten();
            let spellings = word.map(|word| guesses::spellings(&word, &letters, &self.joint, &all));
            let (spellings, mut broken) = (spellings.unwrap_or_default(), Vec::new());
            for guess in &spellings {
                match self.replay(guess, &all, budget) {
                    Ok(run) => return Answer::Run(Box::new(run)),
                    Err(claims) if broken.is_empty() => broken = claims,
                    Err(_) => {}
                }
            }
            let is_new = |claim: &&Claim| !active.contains(claim);
            if let Some(&premise) =
                broken.iter().filter(is_new).min_by_key(|&&claim| self.joint.is_opaque(claim))
            {
                active.push(premise);
                continue;
            }
            // The automata have no more to say, unless other premises bear on these claims.
            if let Some(run) = self.mend(spellings, &letters, goal, &all, budget) {
                return Answer::Run(Box::new(run));
            }
            let related = premises
                .iter()
                .filter(is_new)
                .filter(|&&premise| self.joint.are_related(premise, &active));
            let related: Vec<Claim> = related.copied().collect();
            if related.is_empty() || std::mem::replace(&mut has_guessed, true) {
                let opaque: Vec<Claim> =
                    active.iter().copied().filter(|&claim| self.joint.is_opaque(claim)).collect();
                return Answer::Unknown(if opaque.is_empty() { active } else { opaque });
            }
            active.extend(related);
        }
    }

    /// The guess as a run of which `claims` hold, with any facts that it needs, or else the fewest
    /// claims that it breaks.
    fn replay(
        &mut self,
        guess: &Guess,
        claims: &[Claim],
        budget: &mut Budget,
    ) -> Result<Run<'static>, Vec<Claim>> {
        let (run, mut fewest) = (guesses::assemble(guess), claims.to_vec());
        let reads_facts = |claim: &Claim, joint: &Joint| {
            joint.rule(*claim).leaves.iter().any(|leaf| matches!(leaf, Leaf::Fact(_)))
        };
        for index in 0..self.facts.len() {
            let facts = self.facts[index].clone();
            let broken = self.broken(&facts.given_to(run.clone()), claims, budget);
            if broken.is_empty() {
                let suffices = |facts: &Facts| {
                    self.broken(&facts.given_to(run.clone()), claims, budget).is_empty()
                };
                return Ok(facts.fewest(suffices).given_to(run));
            }
            if broken.len() <= fewest.len() {
                fewest = broken;
            }
            if budget.left() == 0 || !fewest.iter().any(|claim| reads_facts(claim, &self.joint)) {
                break;
            }
        }
        Err(fewest)
    }

    /// The claims that the real checker finds false of `run`.
    fn broken(&mut self, run: &Run, claims: &[Claim], budget: &mut Budget) -> Vec<Claim> {
        for checker in &mut self.checkers {
            let rules = checker.check(run).len();
            // Running out shows at the next step of the search.
            let _ = budget.spend((1 + run.events.len()) * rules.div_ceil(4));
        }
        let is_false = |claim: &Claim| {
            let outcome = self.checkers[claim.program].outcomes()[claim.rule];
            match claim.stance {
                Stance::Holds => !outcome.passed,
                Stance::Fails => outcome.passed,
                Stance::Triggered => !outcome.triggered,
            }
        };
        claims.iter().copied().filter(is_false).collect()
    }

    /// Drops every premise that the proof of `goal`'s impossibility can do without.
    pub fn minimal(&mut self, goal: &[Claim], mut core: Vec<Claim>) -> Vec<Claim> {
        core.sort_by_key(|claim| claim.rule);
        for claim in core.clone().into_iter().rev() {
            let rest: Vec<Claim> = core.iter().copied().filter(|&other| other != claim).collect();
            if matches!(self.find(goal, &rest), Answer::Never(_)) {
                core = rest;
            }
        }
        core
    }
}
