//! `no loop[N]`: finds a block of calls that repeats back to back.
//!
//! A block of `n` calls has run `times` times when each of the last `n * (times - 1)` calls equals
//! the call `n` before it. Comparing arguments means parsing them, so that is put off:
//!
//! 1. Each call is copied, unparsed, into a ring that is as long as the longest loop.
//! 2. A few bit operations on hashed names give the block lengths that could be looping.
//! 3. Only for those are calls compared, and a call is parsed only if its text differs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::field::{Expr, Root, View};
use crate::json::Json;
use crate::limits::LOOP_BLOCK;
use crate::monitor::collections::ForkList;
use crate::monitor::interface::{DataRule, Monitor, Nouns, ProverHint};
use crate::monitor::observation::{MatcherId, Observation};
use crate::monitor::reason::{Past, Reason};
use crate::monitor::sameness::{Sameness, write_identity};
use crate::run::Event;
use crate::text::shorten;

/// A set of block lengths: bit `n - 1` stands for `n`.
type Blocks = u32;
const _: () = assert!(Blocks::BITS as usize == LOOP_BLOCK);

const NAME_HASHES: usize = 128;

#[derive(Debug)]
pub struct NoLoop {
    times: u64,
    sameness: Sameness,
    /// How often a block has to come again.
    rounds: usize,
    /// A power of two.
    ring_size: usize,
    by_name: bool,
    by_args: bool,
    by_result: bool,
    /// The compared fields that are neither the name, nor in the arguments or the result.
    by_others: Vec<Expr>,
}

impl NoLoop {
    pub fn new(times: u64, sameness: Sameness) -> Self {
        let by = || sameness.by.iter();
        let compares = |root| by().any(|key| key.reads(|field| field.root == root));
        // No run is long enough for more than this to matter.
        let rounds = times.saturating_sub(1).min(u64::from(u32::MAX) / 64) as usize;
        Self {
            times,
            rounds,
            ring_size: (LOOP_BLOCK * (rounds + 1)).next_power_of_two(),
            by_name: by().any(|key| key.is(Root::Name)),
            by_args: compares(Root::Args),
            by_result: compares(Root::Result),
            by_others: by()
                .filter(|it| !needs_parsing(it) && !it.is(Root::Name))
                .cloned()
                .collect(),
            sameness,
        }
    }

    /// The place in the ring of the call with this number.
    fn place(&self, call: usize) -> usize {
        call & (self.ring_size - 1)
    }
}

impl DataRule for NoLoop {
    fn start(self: Arc<Self>) -> Box<dyn Monitor> {
        Box::new(LoopMonitor { rule: self, state: State::default() })
    }

    fn english(&self, noun: Nouns) -> String {
        let sameness = self.sameness.english(noun);
        format!("no call or block of calls is made {} times in a row{sameness}", self.times)
    }

    fn remedy(&self, _: &View, _: Nouns) -> Option<String> {
        Some("try something else".to_owned())
    }

    fn parameters(&self) -> String {
        format!("loop {}", self.times)
    }

    fn prover_hint(&self) -> ProverHint<'_> {
        ProverHint::Repeated(self.times)
    }

    fn fields(&self) -> &[Expr] {
        &self.sameness.by
    }

    fn except(&self) -> Option<MatcherId> {
        self.sameness.except
    }
}

#[derive(Clone, Debug)]
struct LoopMonitor {
    rule: Arc<NoLoop>,
    state: State,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct State {
    calls: usize,
    ring: ForkList<Call>,
    names: Names,
    /// For each block length. It is brought up to date only when the names suggest such a loop.
    streaks: [Streak; LOOP_BLOCK],
    /// The length of the shortest block that has repeated often enough.
    block: Option<usize>,
}

/// How many calls in a row equal the call one block before them.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Streak {
    length: u32,
    /// It ends before this call.
    until: u32,
}

/// The compared parts of one call. The JSON is as the trace has it, and empty if there is none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Call {
    /// The identity of the fields outside the arguments and the result.
    other: String,
    args: String,
    result: String,
    /// The identity of the fields inside them, once it has been needed.
    #[serde(skip)]
    parsed: String,
}

fn needs_parsing(field: &&Expr) -> bool {
    field.reads(|field| matches!(field.root, Root::Args | Root::Result))
}

impl Call {
    fn set(&mut self, name: &str, view: &View, rule: &NoLoop) {
        let Self { other, args, result, parsed } = self;
        [&mut *other, args, result, parsed].into_iter().for_each(String::clear);
        write_identity(view, &rule.by_others, other);
        other.push_str(name);
        args.extend(view.event.args().filter(|_| rule.by_args));
        let content = view.event.content.as_ref().filter(|_| rule.by_result);
        result.extend(content.map(Json::raw));
    }

    fn parse(&mut self, rule: &NoLoop) {
        if self.parsed.is_empty() {
            let mut event = Event::step("");
            [event.args, event.content] = [&self.args, &self.result]
                .map(|raw| (!raw.is_empty()).then(|| Json::from_raw(raw)));
            let by = rule.sameness.by.iter().filter(needs_parsing);
            write_identity(&View::new(&event), by, &mut self.parsed);
        }
    }
}

/// Which of the recent calls had a name with the same hash.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Names {
    /// Counts calls, and skips ahead between runs so that `latest` need not be cleared.
    clock: u64,
    /// For each hash: when it last came, and how far before that it came too.
    latest: Vec<(u64, Blocks)>,
    /// For the last call and the one before it, how far back its hash came.
    distances: [Blocks; 2],
}

impl Names {
    /// Returns the lengths of the blocks that a call with this name could make a loop of.
    fn add(&mut self, name: &str, rounds: usize) -> Blocks {
        // The hash is saved, so it must be the same in every process and on every platform.
        // Names that share it only cost a comparison.
        let ends = name.bytes().take(1).chain(name.bytes().rev().take(2));
        let hash = ends.fold(name.len() as u8, |hash, byte| hash.wrapping_mul(33) ^ byte);
        self.latest.resize(NAME_HASHES, (0, 0));
        self.clock += 1;
        let (when, earlier) = &mut self.latest[usize::from(hash) % NAME_HASHES];
        let since = self.clock.wrapping_sub(*when).wrapping_sub(1).min(LOOP_BLOCK as u64);
        let distances = (u64::from(*earlier) << since) as Blocks;
        (*when, *earlier) = (self.clock, distances << 1 | 1);

        // The last three calls must match, except where the whole loop needs fewer than that.
        let [one, two] = match rounds {
            1 => [0b1, 0b11],
            2 => [0, 0b1],
            _ => [0, 0],
        };
        let [last, before] = self.distances;
        self.distances = [distances, last];
        distances & (last | one) & (before | two)
    }
}

impl State {
    fn is_looping(&mut self, block: usize, rule: &NoLoop) -> bool {
        let needed = block * rule.rounds;
        if self.calls < needed + block {
            return false;
        }
        // Stops where the last look began, so that each pair of calls is compared once.
        let (known, mut length) = (self.streaks[block - 1], 0);
        while length < needed {
            let call = self.calls - length - 1;
            if call < known.until as usize {
                length += known.length as usize;
                break;
            }
            if self.are_same([call, call - block].map(|it| rule.place(it)), rule) != Some(true) {
                break;
            }
            length += 1;
        }
        self.streaks[block - 1] = Streak { length: length as u32, until: self.calls as u32 };
        length >= needed
    }

    fn are_same(&mut self, [one, two]: [usize; 2], rule: &NoLoop) -> Option<bool> {
        let (a, b) = (self.ring.get(one)?, self.ring.get(two)?);
        if a.other != b.other || a.args == b.args && a.result == b.result {
            return Some(a.other == b.other);
        }
        self.ring.get_mut(one)?.parse(rule);
        self.ring.get_mut(two)?.parse(rule);
        Some(self.ring.get(one)?.parsed == self.ring.get(two)?.parsed)
    }
}

impl Monitor for LoopMonitor {
    fn step(&mut self, event: &Observation, _: Option<&mut dyn Monitor>) {
        let (rule, state) = (&*self.rule, &mut self.state);
        if rule.sameness.is_call(event)
            && let Some(call) = state.ring.slot(rule.place(state.calls))
        {
            let name = if rule.by_name { event.view.event.name() } else { "" };
            call.set(name, event.view, rule);
            state.calls += 1;
            let likely = state.names.add(name, rule.rounds);
            let longest = (Blocks::BITS - likely.leading_zeros()) as usize;
            state.block = (1..=longest)
                .find(|&block| likely >> (block - 1) & 1 == 1 && state.is_looping(block, rule));
        }
    }

    fn decided(&self) -> Option<bool> {
        self.state.block.map(|_| false)
    }

    fn evidence(&self, events: &[usize], past: &dyn Past) -> Option<Reason> {
        let (block, times) = (self.state.block?, self.rule.times as usize);
        let calls = self.rule.sameness.calls(events, past);
        let calls = &calls[calls.len().checked_sub(block * times)?..];
        let names: Vec<String> = calls[..block].iter().map(|&event| past.name(event)).collect();
        let names = shorten(&names.join(", "), 120).into_owned();
        let (from, to) = (past.step(*calls.first()?)?, past.step(*calls.last()?)?);
        let (what, names) = if block == 1 {
            (format!("call of {names}"), names)
        } else {
            (format!("{block} calls ({names})"), format!("({names})"))
        };
        let sentence = format!("steps {from} to {to} make the same {what} {times} times in a row");
        let mut reason = Reason::new(sentence, format!("{names} {times} times in a row"));
        for (round, calls) in calls.chunks(block).enumerate() {
            reason = reason.noting(calls.iter().copied(), &format!("round {}", round + 1));
        }
        Some(reason)
    }

    fn fork(&self) -> Box<dyn Monitor> {
        Box::new(self.clone())
    }

    fn save(&self) -> serde_json::Result<Value> {
        serde_json::to_value(&self.state)
    }

    fn load(&mut self, saved: Value) -> serde_json::Result<()> {
        serde_json::from_value(saved).map(|state| self.state = state)
    }

    fn reset(&mut self) {
        let state = &mut self.state;
        state.names.clock += LOOP_BLOCK as u64;
        (state.calls, state.names.distances, state.streaks, state.block) = Default::default();
    }
}
