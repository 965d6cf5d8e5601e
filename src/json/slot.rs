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
    pub mark: Cell<Mark>,
}
