//! Turns words into runs, with the keys and values that data rules need. The checker has
//! to confirm each.

use jiff::Timestamp;

use super::claim::Claim;
use super::draft::EventDraft;
use super::letters::Letters;
use super::programs::Programs;
use crate::compile::{Expr, Root, Rule};
use crate::json::Json;
use crate::monitor::{Expected, Micros, ProverHint};
use crate::number::Number;
use crate::run::{Event, EventKind, Run, Status};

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
    has_times: bool,
    windows: Vec<Micros>,
    lists: Vec<&'p Expected>,
}

impl<'p> Needs<'p> {
    fn of(rules: impl Iterator<Item = &'p Rule>) -> Self {
        let mut needs = Self::default();
        for rule in rules {
            needs
                .keys
                .extend(rule.per.iter().flat_map(|per| &per.keys).filter_map(|key| key.first()));
            for data in rule.data_rules() {
                needs.has_times |= data.reads_time();
                match data.prover_hint() {
                    ProverHint::Near(field, bound) => needs.sums.push((field, bound)),
                    ProverHint::Copied(field) => needs.sourced.push(field),
                    ProverHint::Repeated(times) => needs.repeats.push(times as usize),
                    ProverHint::Timed { window, times } => {
                        needs.windows.push(window);
                        needs.repeats.extend((times > 1).then_some(times as usize));
                    }
                    ProverHint::Listed(rule) => needs.lists.push(rule),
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

    /// Where a rule reads times, an event that has none happens at the start of 1970.
    fn with_times(&self, mut drafts: Vec<RunDraft>) -> Vec<RunDraft> {
        for (event, _) in drafts.iter_mut().flatten().filter(|_| self.has_times) {
            event.details_mut().time.get_or_insert(Timestamp::UNIX_EPOCH);
        }
        drafts
    }

    /// The event a second after each window has passed.
    fn late(&self, draft: &EventDraft) -> impl Iterator<Item = Event<'static>> {
        self.windows.iter().take(4).map(|window| {
            let mut event = self.keyed(draft, 1).event();
            let time = Timestamp::from_microsecond(window.0.saturating_add(1_000_000));
            event.details_mut().time = time.ok();
            event
        })
    }

    /// The calls of each list that the spec itself gives: all of them, and the first few alone.
    fn listed(&self) -> Vec<RunDraft> {
        let mut pieces = Vec::new();
        for list in self.lists.iter().map(|rule| rule.calls(&Run::new())) {
            for status in [Status::Unset, Status::Ok] {
                let calls = list.calls.iter().take(MOST_REPEATS);
                let all =
                    Vec::from_iter(calls.map(|it| (it.event.clone().with_status(status), false)));
                pieces.extend(all.iter().take(4).map(|call| vec![call.clone()]));
                pieces.extend((all.len() > 1).then_some(all));
            }
        }
        pieces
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
        let events = numbered.flat_map(|((draft, joins), number)| {
            let earlier = draft.earlier().map(|event| (event, false));
            earlier.chain([(fill(draft, number).event(), joins)])
        });
        events.collect()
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
    needs.with_times(runs)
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
    let late = examples.iter().flat_map(|draft| needs.late(draft));
    pieces.extend(late.map(|event| vec![(event, false)]).chain(needs.listed()));
    needs.with_times(pieces)
}
