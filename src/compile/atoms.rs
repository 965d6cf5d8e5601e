//! The questions that matchers are made of, and the indexes into a program's tables.

pub use crate::monitor::MatcherId;
use crate::run::{EventKind, Status};

/// Declares the index into one of a program's tables.
macro_rules! id {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub usize);
    )*};
}

id!(NamesId, TestId);

/// One yes-or-no question about an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    Kind(EventKind),
    /// Only a step has a name in this sense.
    Name(NamesId),
    Status(Status),
    Test(TestId),
}

/// The matcher behind `steps` and `...`. Unlike `any`, it puts no keyless step in a `per` group.
pub const EVERY_STEP: MatcherId = MatcherId(0);
