//! Runs whose pieces may be anywhere in the input, such as the spans of a trace in rotated files.
//!
//! No such run is known to be whole before the input ends. So the thread that reads a chunk only
//! cuts out the pieces, as a [`Loose`], and a [`Spool`] stores them under their keys. At the end,
//! each run's pieces are copied into a chunk of their own, which any thread can read.

mod groups;
mod loose;
mod spool;

pub use self::groups::Group;
pub use self::loose::Loose;
pub use self::spool::Spool;
