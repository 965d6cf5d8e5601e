//! Keeps pieces under their keys.
//!
//! Pieces gather in memory, and go to a file as one *segment* for each key. Segments are written
//! in the order in which their keys came, so a key's first offset tells its place in the input.

use std::io;

use foldhash::HashMap;
use indexmap::IndexMap;
use smallvec::SmallVec;

use super::fields::{Fields, put_numbers, put_text};
use super::sorter::Sorter;
use crate::limits;
use crate::trace::format::SharedId;
use crate::trace::scratch::Scratch;

/// About what a key costs in memory, beside its text and its pieces.
const KEY_BYTES: usize = 256;
/// A key's segments are added up as they are written once one is this large.
const LARGE_SEGMENT: usize = 256 << 10;

#[derive(Default)]
pub struct Store {
    open: IndexMap<Box<[u8]>, Segment, foldhash::fast::RandomState>,
    open_bytes: usize,
    /// So that a run which never ends is refused before it fills the disk.
    large: HashMap<Box<[u8]>, Size>,
    pub file: Scratch,
    /// For each segment: its key, its [`Extent`] and its links.
    pub index: Sorter,
    pub has_links: bool,
}

#[derive(Default)]
struct Segment {
    bytes: Vec<u8>,
    size: Size,
    links: Links,
}

/// Of pieces as they were in the input.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub bytes: u64,
    pub pieces: u64,
}

impl Size {
    pub fn add(&mut self, more: Self) {
        (self.bytes, self.pieces) = (self.bytes + more.bytes, self.pieces + more.pieces);
    }

    pub fn is_past_limit(self) -> bool {
        self.bytes > limits::RUN_BYTES as u64 || self.pieces > limits::RUN_EVENTS as u64
    }
}

/// Where a segment starts and ends in the file, and then its [`Size`].
pub type Extent = [u64; 4];

/// The links of one key that have the lowest rank.
#[derive(Default)]
pub struct Links {
    rank: usize,
    pub ids: SmallVec<[String; 1]>,
}

impl Links {
    pub fn add(&mut self, SharedId { id, rank }: SharedId) {
        if self.ids.is_empty() || rank < self.rank {
            (self.rank, self.ids) = (rank, SmallVec::new());
        }
        // A few repeats do no harm, and a search of all would be quadratic.
        if rank == self.rank && !self.ids.iter().rev().take(8).any(|known| *known == id) {
            self.ids.push(id);
        }
    }

    fn write(&self, out: &mut Vec<u8>) {
        put_numbers(out, [self.rank as u64, self.ids.len() as u64]);
        self.ids.iter().for_each(|id| put_text(out, id.as_bytes()));
    }

    /// Adds those that were written.
    pub fn read(&mut self, fields: &mut Fields) {
        let [rank, count] = fields.numbers();
        for _ in 0..count {
            let id = String::from_utf8_lossy(fields.text()).into_owned();
            self.add(SharedId { id, rank: rank as usize });
        }
    }
}

impl Store {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty() && self.file.len() == 0
    }

    /// `size` is that of the pieces in `bytes`.
    pub fn add(&mut self, key: &[u8], bytes: &[u8], size: Size, link: Option<SharedId>) {
        let index = self.open.get_index_of(key).unwrap_or_else(|| {
            self.open_bytes += KEY_BYTES + key.len();
            self.open.insert_full(key.into(), Segment::default()).0
        });
        let segment = &mut self.open[index];
        segment.bytes.extend(bytes);
        segment.size.add(size);
        self.open_bytes += bytes.len();
        self.has_links |= link.is_some();
        link.into_iter().for_each(|link| segment.links.add(link));
    }

    pub fn is_full(&self) -> bool {
        self.open_bytes >= limits::SPOOL_BYTES
    }

    /// Writes each open segment, after its key and its links. Returns a key that has too much.
    pub fn flush(&mut self) -> io::Result<Option<Box<[u8]>>> {
        let (mut head, mut too_large) = (Vec::new(), None);
        for (key, Segment { bytes, size, links }) in self.open.drain(..) {
            let start = self.file.len();
            head.clear();
            put_text(&mut head, &key);
            links.write(&mut head);
            self.file.append(&head)?;
            self.file.append(&bytes)?;
            self.index.push(|out| {
                put_text(out, &key);
                put_numbers(out, [start, self.file.len(), size.bytes, size.pieces]);
                links.write(out);
            })?;
            if bytes.len() >= LARGE_SEGMENT {
                let total = self.large.entry(key.clone()).or_default();
                total.add(size);
                too_large = too_large.or(total.is_past_limit().then_some(key));
            }
        }
        self.open_bytes = 0;
        Ok(too_large)
    }
}
