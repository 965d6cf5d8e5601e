//! The fields of events and runs: how a rule names one, and how it is read.

mod path;
mod view;

pub use self::path::{Fact, Field, ROOTS, Root, SCRIPT_ARGUMENTS, Segment};
pub use self::view::{Fields, Reached, Value, View};
