//! A stretch of input that one thread reads.

use super::format::Format;
use super::options::ReadOptions;
use super::text::Part;
use crate::run::Unread;

/// Large enough to make the cost of a chunk negligible, small enough to stay in the cache.
pub const CHUNK_BYTES: usize = 256 << 10;

pub struct Chunk {
    pub bytes: Vec<u8>,
    /// Where its bytes come from.
    pub(super) parts: Vec<Part>,
    pub(super) layout: Layout,
    pub(super) options: ReadOptions,
    pub(super) may_have_surrogates: bool,
    /// Set if it holds the pieces of one run, from anywhere in the input.
    pub(super) joined: Option<Joined>,
    /// It ends a file whose pieces have gone to a spool.
    pub ends_pieces: bool,
}

/// What is known of a run whose pieces a spool has put together.
pub(super) struct Joined {
    pub format: &'static Format,
    /// The run's key, or the link between its keys.
    pub id: Option<String>,
    /// Where the pieces of each key start.
    pub sections: Vec<usize>,
    /// What was left unread around the pieces.
    pub unread: Vec<Unread>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// All of a file, so its lines may be pieces of runs.
    Whole,
    /// JSON documents, one after another.
    Documents,
    /// Some items of one long array, with their commas.
    Items,
    /// Some documents of a file that starts with pieces in this format. Runs go on past the chunk.
    Pieces(&'static Format),
}

impl Chunk {
    pub(super) fn new(
        bytes: Vec<u8>,
        parts: Vec<Part>,
        layout: Layout,
        options: ReadOptions,
    ) -> Self {
        Self {
            bytes,
            parts,
            layout,
            options,
            may_have_surrogates: true,
            joined: None,
            ends_pieces: false,
        }
    }

    /// What it counts for against the limit on bytes in flight. Whole logs are often large, and
    /// would be read one at a time if they counted in full.
    pub fn weight(&self) -> usize {
        if self.layout == Layout::Whole { self.bytes.len() / 8 } else { self.bytes.len() }
    }
}
