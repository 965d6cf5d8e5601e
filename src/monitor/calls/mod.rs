//! What a rule about expected calls is made of.
//!
//! `list` reads the calls and finds those that a step fits, `pairing` gives each step its own, and
//! `wording` and `differences` say why that failed.

mod differences;
mod list;
mod pairing;
mod wording;

pub use self::list::{CallList, Comparing, ToolFilter, Unusable};
pub use self::pairing::Pairing;
pub use self::wording::{Wording, spelled_out};
