//! Every run's entry as a line of JSON, packed a block at a time.

use serde::{Deserialize, Serialize};

use super::Entry;
use super::packed::pack;

const BLOCK_BYTES: usize = 1 << 20;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Listing {
    blocks: Vec<String>,
    /// The lines after those in `blocks`.
    rest: String,
}

impl Listing {
    pub fn push(&mut self, entry: &Entry) {
        self.rest += &serde_json::to_string(entry).unwrap_or_default();
        self.rest.push('\n');
    }

    /// Where a block ends depends on the lines alone, and not on the batches that they came in.
    pub fn pack_full_blocks(&mut self) {
        let mut start = 0;
        while let Some(beyond) = self.rest.as_bytes().get(start + BLOCK_BYTES..)
            && let Some(line_end) = memchr::memchr(b'\n', beyond)
        {
            let end = start + BLOCK_BYTES + line_end + 1;
            self.blocks.push(pack(&self.rest.as_bytes()[start..end]));
            start = end;
        }
        self.rest.drain(..start);
    }

    pub fn merge(&mut self, mut later: Self) {
        if !later.blocks.is_empty() && !self.rest.is_empty() {
            self.blocks.push(pack(std::mem::take(&mut self.rest).as_bytes()));
        }
        self.blocks.append(&mut later.blocks);
        self.rest += &later.rest;
        self.pack_full_blocks();
    }
}
