//! Runs whose pieces are far apart, such as the spans of a trace in rotated files.
//!
//! No such run is known to be whole before its file or the input ends. So the thread that reads a
//! chunk only cuts out the pieces, as a [`Extracted`], and a [`Spool`] stores them under their keys. At
//! the end, each run's pieces are copied into a chunk of their own, which any thread can read.
//!
//! Memory holds nothing for each piece or key: `store` writes the pieces to a temporary file, and
//! `order` finds those of each run by sorting the store's index in another.

mod extracted;
mod fields;
mod order;
mod runs;
mod sorter;
mod spool;
mod store;

pub use self::extracted::Extracted;
pub use self::runs::Runs;
pub use self::spool::Spool;
