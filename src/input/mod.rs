//! Many traces to runs: files, folders and streams, on several threads.
//!
//! 1. `files` lists what the caller's sources stand for, and `sub_agents` puts the files of one
//!    conversation together.
//! 2. `scan` cuts them into chunks, which `pipeline` spreads over threads.
//! 3. `selection` leaves out the runs that fail a [`Filter`].
//! 4. A [`Consumer`] fills a batch from each chunk's runs, and takes the batches in the order of
//!    the input. So the number of threads changes no result.

mod each;
mod files;
mod filter;
mod pipeline;
mod scan;
mod selection;
mod skipped;
mod sub_agents;
mod traces;

pub use self::filter::Filter;
pub use self::pipeline::lock;
pub use self::scan::Consumer;
pub use self::selection::Selection;
pub use self::traces::{Progress, Traces};
