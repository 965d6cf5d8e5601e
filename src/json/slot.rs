//! One value's entry on a tape.

use std::cell::Cell;

/// What a reader has made of a value. The audit looks at all that is left unmarked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mark {
    #[default]
    None,
    /// The object itself is understood, though its members may not be.
    Read,
    /// Nothing in it is a call of this run: it is arguments, a result or text.
    Data,
    /// Any call in it is recorded elsewhere too.
    Copy,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Slot {
    pub start: u32,
    pub end: u32,
    /// Where a member's key lies, without its quotes.
    pub key_start: u32,
    pub key_end: u32,
    /// The slots that this value takes, its own included.
    pub size: u32,
    /// Its first byte, which tells its kind.
    pub first: u8,
    pub mark: Cell<Mark>,
    /// Set on a document's own slot, if no line break was read for it.
    pub is_one_line: bool,
    /// An object's keys, as they are written.
    pub keys: KeyFilter,
}

/// One bit for each of some keys. Readers mostly ask for keys that are not there, and this says so
/// without a search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KeyFilter(u64);

impl KeyFilter {
    #[inline(always)]
    fn bit(key: &[u8]) -> u64 {
        let [first, last] = [key.first(), key.last()].map(|it| usize::from(*it.unwrap_or(&0)));
        1 << ((key.len() + first * 4 + last * 9) % 64)
    }

    #[inline(always)]
    pub fn add(&mut self, key: &[u8]) {
        self.0 |= Self::bit(key);
    }

    #[inline(always)]
    pub fn may_have(self, key: &str) -> bool {
        self.0 & Self::bit(key.as_bytes()) != 0
    }
}
