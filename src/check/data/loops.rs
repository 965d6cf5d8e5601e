//! Finds a block of calls that repeats back to back.
//!
//! A block of `n` calls has run `times` times when each of the last `n * (times - 1)` calls
//! equals the call `n` before it. Names are compared first, so most arguments are never read.

use std::hash::BuildHasher;

use super::calls::Calls;
use crate::check::progress::Seen;
use crate::check::view::View;
use crate::compile::{Field, Root};
use crate::limits::LOOP_BLOCK;

#[derive(Debug, Default)]
pub struct Loops {
    /// A hash of each of the latest calls' names, newest first.
    names: [u32; LOOP_BLOCK],
    /// For each block length, how many calls in a row had the name of the call that far back.
    name_streaks: [u32; LOOP_BLOCK],
    /// The same for whole calls, brought up to date only when the names suggest a loop.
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
    pub fn reset(&mut self) {
        (self.names, self.name_streaks, self.streaks) = Default::default();
        self.history.clear();
        self.calls.reset();
    }

    /// The length of the shortest block that this call makes repeat `times` times.
    pub fn observe(&mut self, seen: &Seen, by: &[Field], times: u64) -> Option<usize> {
        let by_name = by.iter().any(|field| field.is(Root::Name));
        let name = if by_name { &*seen.view.event.name } else { "" };
        // Never 0, which marks the places before the first call.
        let name = foldhash::fast::FixedState::default().hash_one(name) as u32 | 1;
        self.history.push(Call {
            event: seen.index as u32,
            status: seen.view.status,
            number: None,
        });

        // No run is long enough for a larger count to matter, and this one cannot overflow.
        let rounds = (times - 1).min(u64::from(u32::MAX) / 64) as u32;
        let mut suspect = false;
        for (index, (streak, earlier)) in self.name_streaks.iter_mut().zip(self.names).enumerate() {
            *streak = if earlier == name { *streak + 1 } else { 0 };
            suspect |= *streak >= (index as u32 + 1) * rounds;
        }
        self.names.copy_within(..LOOP_BLOCK - 1, 1);
        self.names[0] = name;
        if !suspect {
            return None;
        }
        (1..=LOOP_BLOCK).find(|&block| {
            let needed = block as u32 * rounds;
            self.name_streaks[block - 1] >= needed && self.streak(block, needed, seen, by) >= needed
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
