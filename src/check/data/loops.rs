//! Finds a block of calls that repeats back to back.
//!
//! A block of `n` calls has run `times` times when each of the last `n * (times - 1)` calls
//! equals the call `n` before it. Names are compared first, so most arguments are never read.

use std::hash::BuildHasher;

use super::calls::Calls;
use crate::check::class::Seen;
use crate::compile::{Field, Root};
use crate::field::View;
use crate::limits::LOOP_BLOCK;

/// A set of block lengths: bit `n - 1` stands for `n`.
type Blocks = u32;
const _: () = assert!(Blocks::BITS as usize == LOOP_BLOCK);

const NAME_BUCKETS: usize = 128;

#[derive(Clone, Debug)]
pub struct Loops {
    by_name: bool,
    rounds: u32,
    /// Counts calls, and leaps between runs so that `sightings` need not be cleared.
    clock: u64,
    /// For each bucket of names: when one was last called, and how far before that the others were.
    sightings: [(u64, Blocks); NAME_BUCKETS],
    /// For the last call and the one before it, how far back there was a call with such a name.
    echoes: [Blocks; 2],
    /// For each block length, how many calls in a row equal the call that far back. It is brought up
    /// to date only when the names suggest a loop.
    streaks: [Streak; LOOP_BLOCK],
    history: Vec<Call>,
    calls: Calls,
}

#[derive(Clone, Copy, Debug, Default)]
struct Streak {
    length: u32,
    /// It ends before this call.
    until: u32,
}

#[derive(Clone, Copy, Debug)]
struct Call {
    event: u32,
    status: crate::run::Status,
    number: Option<u32>,
}

impl Loops {
    pub fn new(by: &[Field], times: u64) -> Self {
        Self {
            by_name: by.iter().any(|field| field.is(Root::Name)),
            // No run is long enough for a larger count to matter, and this one cannot overflow.
            rounds: (times - 1).min(u64::from(u32::MAX) / 64) as u32,
            clock: 0,
            sightings: [(0, 0); NAME_BUCKETS],
            echoes: [0; 2],
            streaks: Default::default(),
            history: Vec::new(),
            calls: Calls::default(),
        }
    }

    pub fn reset(&mut self) {
        self.clock += LOOP_BLOCK as u64;
        (self.echoes, self.streaks) = Default::default();
        self.history.clear();
        self.calls.reset();
    }

    /// The length of the shortest block that this call makes repeat often enough.
    #[inline]
    pub fn observe(&mut self, seen: &Seen, by: &[Field]) -> Option<usize> {
        let name = if self.by_name { &*seen.view.event.name } else { "" };
        let bucket = foldhash::fast::FixedState::default().hash_one(name) as usize % NAME_BUCKETS;
        self.history.push(Call {
            event: seen.index as u32,
            status: seen.view.status,
            number: None,
        });
        self.clock += 1;
        let (when, earlier) = self.sightings[bucket];
        let echo = (u64::from(earlier) << (self.clock - when - 1).min(LOOP_BLOCK as u64)) as Blocks;
        self.sightings[bucket] = (self.clock, echo << 1 | 1);

        // Three calls in a row must echo, except where the whole loop needs fewer than that.
        let [one, two] = match self.rounds {
            1 => [0b1, 0b11],
            2 => [0, 0b1],
            _ => [0, 0],
        };
        let suspects = echo & (self.echoes[0] | one) & (self.echoes[1] | two);
        self.echoes = [echo, self.echoes[0]];
        if suspects == 0 { None } else { self.look_closer(suspects, seen, by) }
    }

    fn look_closer(&mut self, suspects: Blocks, seen: &Seen, by: &[Field]) -> Option<usize> {
        (1..=LOOP_BLOCK).filter(|block| suspects >> (block - 1) & 1 == 1).find(|&block| {
            let needed = block as u32 * self.rounds;
            self.history.len() >= needed as usize + block
                && self.streak(block, needed, seen, by) >= needed
        })
    }

    /// Looks back no further than the last look did, so each pair of calls is compared once.
    fn streak(&mut self, block: usize, needed: u32, seen: &Seen, by: &[Field]) -> u32 {
        let (known, until) = (self.streaks[block - 1], self.history.len() as u32);
        let mut length = 0;
        while length < needed {
            let call = (until - length - 1) as usize;
            if call < known.until as usize {
                length += known.length;
                break;
            }
            if self.number(call, seen, by) != self.number(call - block, seen, by) {
                break;
            }
            length += 1;
        }
        self.streaks[block - 1] = Streak { length, until };
        length
    }

    fn number(&mut self, call: usize, seen: &Seen, by: &[Field]) -> u32 {
        let call = &mut self.history[call];
        *call.number.get_or_insert_with(|| {
            let mut view = View::new(&seen.events[call.event as usize]);
            view.status = call.status;
            self.calls.number(&view, by) as u32
        })
    }
}
