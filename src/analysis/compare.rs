//! Whether an edit changed which runs a spec allows.

use std::sync::Arc;

use indexmap::IndexSet;

use super::prover::{Claim, ClaimKind, Prover, Search};
use crate::compile::Program;
use crate::run::Run;

/// How a new spec stands to an old one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Relation {
    /// They pass the same runs.
    Equivalent,
    /// The new one passes fewer, and none that the old one did not.
    Stricter,
    /// The new one passes more, and all that the old one did.
    Looser,
    /// Each passes something that the other does not.
    Incomparable,
    /// Neither a proof nor an example was found.
    Unknown,
}

/// The difference between two specs. `warn` rules play no part in it.
///
/// ```
/// use trajc::{Relation, Spec};
///
/// let (old, new) = (Spec::compile("lookup < refund")?, Spec::compile("ok lookup < refund")?);
/// let comparison = old.compare(&new);
/// assert_eq!(comparison.relation(), Relation::Stricter);
/// assert!(!new.check(comparison.only_old().unwrap()).passed());
/// # Ok::<(), trajc::CompileError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The old and the new.
    pub(crate) programs: [Arc<Program>; 2],
    relation: Relation,
    only: [Option<Run<'static>>; 2],
    undecided: Vec<String>,
    thresholds_changed: Vec<String>,
}

impl Comparison {
    /// How the new spec stands to the old.
    pub fn relation(&self) -> Relation {
        self.relation
    }

    /// A shortest run that only the old spec passes.
    pub fn only_old(&self) -> Option<&Run<'static>> {
        self.only[0].as_ref()
    }

    /// A shortest run that only the new spec passes.
    pub fn only_new(&self) -> Option<&Run<'static>> {
        self.only[1].as_ref()
    }

    /// If the relation is unknown, the rules that kept it so.
    pub fn undecided(&self) -> &[String] {
        &self.undecided
    }

    /// The rules that both have, with different thresholds. That counts in the relation too.
    pub fn thresholds_changed(&self) -> &[String] {
        &self.thresholds_changed
    }
}

pub fn compare(old: &Arc<Program>, new: &Arc<Program>) -> Comparison {
    let mut prover = Prover::new(&[old, new]);
    let gating = |side: usize, program: &Program| -> Vec<Claim> {
        (0..program.rules.len())
            .filter(|&rule| !program.rules[rule].warn)
            .map(|rule| Claim::holds(side, rule))
            .collect()
    };
    let sides = [gating(0, old), gating(1, new)];
    let (mut only, mut allows_more) = ([None::<Run>, None], [false; 2]);
    let (mut undecided_by_side, mut thresholds_changed) =
        ([Vec::new(), Vec::new()], IndexSet::new());
    let threshold =
        |claim: Claim| [old, new][claim.program].rules[claim.rule].threshold.unwrap_or(1.0);
    // Meeting a share of triggered runs meets that share of all runs, and never the other way round.
    let is_of_triggered = |claim: Claim| {
        let rule = &[old, new][claim.program].rules[claim.rule];
        rule.of_triggered && rule.only_warns() && !rule.trigger.holds(|_| false)
    };
    let needed = |claim: Claim| match is_of_triggered(claim) && threshold(claim) > 0.0 {
        true => 1.0,
        false => threshold(claim),
    };
    for side in [0, 1] {
        for &other in &sides[1 - side] {
            let same = sides[side].iter().filter(|&&claim| prover.are_same_rule(claim, other));
            let same: Vec<Claim> = same.copied().collect();
            if !same.is_empty() {
                let suffices = |&ours: &Claim| match is_of_triggered(ours) {
                    true => threshold(ours) >= threshold(other),
                    false => threshold(ours) >= needed(other),
                };
                // Rules that pass the same runs may still be triggered by different ones.
                let is_certain = |&ours: &Claim| {
                    threshold(ours) >= needed(other)
                        || prover.rule(ours).text == prover.rule(other).text
                };
                let sufficient = Vec::from_iter(same.into_iter().filter(suffices));
                if sufficient.is_empty() {
                    allows_more[side] = true;
                    thresholds_changed.insert(prover.rule(other).name.clone());
                } else if !sufficient.iter().any(is_certain) {
                    undecided_by_side[side].push(other);
                }
                continue;
            }
            let goal = [other.with(ClaimKind::Fails)];
            match prover.find(&goal, &sides[side]) {
                Search::Run(run) => {
                    allows_more[side] = true;
                    only[side] = only[side]
                        .take()
                        .filter(|best| best.events.len() <= run.events.len())
                        .or(Some(*run));
                }
                Search::Unknown(claims) => undecided_by_side[side].extend(claims),
                // The proof takes its premises to hold in every run, which thresholds do not promise.
                Search::Never(core) => {
                    let excess_failures = |core: &[Claim]| {
                        core.iter().map(|&claim| 1.0 - threshold(claim)).sum::<f64>()
                            - (1.0 - needed(other))
                    };
                    let core = if excess_failures(&core) > 1e-9 {
                        prover.minimal(&goal, core)
                    } else {
                        core
                    };
                    undecided_by_side[side]
                        .extend(core.iter().filter(|_| excess_failures(&core) > 1e-9));
                }
            }
        }
    }

    let open = [0, 1]
        .into_iter()
        .filter(|&side| !allows_more[side])
        .flat_map(|side| &undecided_by_side[side]);
    let undecided: IndexSet<String> = open.map(|&claim| prover.rule(claim).name.clone()).collect();
    let relation = match allows_more {
        _ if !undecided.is_empty() => Relation::Unknown,
        [false, false] => Relation::Equivalent,
        [true, false] => Relation::Stricter,
        [false, true] => Relation::Looser,
        [true, true] => Relation::Incomparable,
    };
    Comparison {
        programs: [old, new].map(Arc::clone),
        relation,
        only,
        undecided: undecided.into_iter().collect(),
        thresholds_changed: thresholds_changed.into_iter().collect(),
    }
}
