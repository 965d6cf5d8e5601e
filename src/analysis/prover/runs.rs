//! Turns words into runs, with the keys and values that data rules need. The checker has
//! to confirm each.

use super::claim::Claim;
use super::draft::EventDraft;
use super::letters::Letters;
use super::programs::Programs;
use crate::compile::{Expr, Root, Rule};
use crate::json::Json;
use crate::monitor::ProverHint;
use crate::number::Number;
use crate::run::{Event, EventKind, Run};

/// An event, and whether it is in the batch of the step before it.
pub type RunDraft = Vec<(Event<'static>, bool)>;

/// How many kinds of event a draft is built from, and the most times that it repeats a call.
const MOST_LETTERS: usize = 24;
const MOST_REPEATS: usize = 1000;

/// What the data rules of some claims read.
#[derive(Default)]
struct Needs<'p> {
    keys: Vec<&'p Expr>,
    sums: Vec<(&'p Expr, &'p Number)>,
    sourced: Vec<&'p Expr>,
    repeats: Vec<usize>,
}

impl<'p> Needs<'p> {
    fn of(rules: impl Iterator<Item = &'p Rule>) -> Self {
        let mut needs = Self::default();
        for rule in rules {
            needs
                .keys
                .extend(rule.per.iter().flat_map(|per| &per.keys).filter_map(|key| key.first()));
            for data in rule.data_rules() {
                match data.prover_hint() {
                    ProverHint::Near(field, bound) => needs.sums.push((field, bound)),
                    ProverHint::Copied(field) => needs.sourced.push(field),
                    ProverHint::Repeated(times) => needs.repeats.push(times as usize),
                }
            }
        }
        needs.keys.retain(|key| !key.reads(|field| field.root == Root::Name));
        needs
    }

    fn keyed(&self, draft: &EventDraft, key: usize) -> EventDraft {
        let keys = self.keys.iter().filter(|_| draft.kind == EventKind::Step);
        keys.fold(draft.clone(), |draft, field| {
            draft.with(field, Json::string(&format!("id-{key}")))
        })
    }

    /// The forms of one event that could matter to a data rule.
    fn variants(&self, draft: &EventDraft) -> Vec<EventDraft> {
        let (plain, id) = (self.keyed(draft, 1), || Json::string("id-1"));
        let mut variants = vec![draft.clone()];
        variants.extend(
            [plain.clone(), self.keyed(draft, 2)].into_iter().filter(|_| !self.keys.is_empty()),
        );
        variants.extend(
            (!self.sourced.is_empty())
                .then(|| plain.clone().with(&Expr::whole(Root::Result), id())),
        );
        variants.extend(self.sourced.iter().map(|field| plain.clone().with(field, id())));
        for &(field, bound) in &self.sums {
            let near = [1, 0, -1].into_iter().map(|step| bound.clone() + step.into());
            variants.extend(near.map(|amount| plain.clone().with(field, Json::number(&amount))));
        }
        variants
    }
}

pub fn assemble(events: &RunDraft) -> Run<'static> {
    let (mut run, mut batch) = (Run::new(), Vec::new());
    for (event, joins) in events.iter().cloned() {
        if event.is_step() && !joins {
            run.push_batch(batch.drain(..));
        }
        batch.push(event);
    }
    run.push_batch(batch);
    run
}

fn drafts<'l>(
    word: &'l [usize],
    letters: &'l Letters,
) -> impl Iterator<Item = (&'l EventDraft, bool)> {
    word.iter()
        .filter_map(|&letter| Some((letters.0[letter].example.as_ref()?, letters.0[letter].joins)))
}

/// The word as it is, with one key, with a key for each step, and with no two calls the same.
pub fn run_drafts(
    word: &[usize],
    letters: &Letters,
    programs: &Programs,
    claims: &[Claim],
) -> Vec<RunDraft> {
    let needs = Needs::of(claims.iter().map(|&claim| programs.rule(claim)));
    let spell = |fill: &dyn Fn(&EventDraft, usize) -> EventDraft| -> RunDraft {
        let numbered = drafts(word, letters).zip(1..);
        numbered.map(|((draft, joins), number)| (fill(draft, number).event(), joins)).collect()
    };
    let distinct = |draft: &EventDraft, index: usize| {
        needs.keyed(draft, 1).with(&Expr::argument("try"), Json::from_value(index))
    };
    let mut runs = Vec::new();
    let has_own_keys = claims.first().is_some_and(|&claim| programs.rule(claim).per.is_some());
    runs.extend((!has_own_keys).then(|| spell(&|draft, _| draft.clone())));
    if !needs.keys.is_empty() {
        runs.extend([
            spell(&|draft, _| needs.keyed(draft, 1)),
            spell(&|draft, index| needs.keyed(draft, index)),
        ]);
    }
    runs.extend((!needs.repeats.is_empty()).then(|| spell(&distinct)));
    runs
}

/// What may be put into a draft: one event, or a call made as often as some rule forbids.
pub fn pieces(examples: &[EventDraft], programs: &Programs, claims: &[Claim]) -> Vec<RunDraft> {
    let needs = Needs::of(claims.iter().map(|&claim| programs.rule(claim)));
    let examples = &examples[..examples.len().min(MOST_LETTERS)];
    let alone = |draft: &EventDraft| (draft.event(), false);
    let variants = examples.iter().flat_map(|draft| needs.variants(draft));
    let mut pieces: Vec<RunDraft> = variants.map(|draft| vec![alone(&draft)]).collect();
    for &times in needs.repeats.iter().filter(|&&times| times <= MOST_REPEATS).take(4) {
        for draft in examples.iter().filter(|draft| draft.kind == EventKind::Step) {
            pieces.push(vec![alone(draft); times]);
            for varying in [Expr::whole(Root::Result), Expr::argument("try")] {
                let round = |round| alone(&draft.clone().with(&varying, Json::from_value(round)));
                pieces.push((1..=times).map(round).collect());
            }
        }
    }
    pieces
}
