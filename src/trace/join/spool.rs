//! Stores pieces until the input ends.
//!
//! Each stored piece points to the one before it with the same key. So memory holds an entry for
//! each key, and nothing for each piece.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use indexmap::IndexMap;

use super::groups::{Group, Links};
use super::loose::{ItemKind, Key, Loose};
use crate::limits;
use crate::run::Unread;
use crate::trace::chunks::{Chunk, Joined, Layout};
use crate::trace::error::ReadError;
use crate::trace::format::Format;
use crate::trace::options::ReadOptions;
use crate::trace::text::{Part, Position};

pub struct Spool<S> {
    store: S,
    size: u64,
    /// The names of the files. That of a lone stream is `None`.
    files: Vec<Option<Arc<str>>>,
    /// By the format's id and the key, in the order in which they first came.
    chains: IndexMap<(&'static str, Key), Chain, foldhash::fast::RandomState>,
    links: Links,
}

struct Chain {
    format: &'static Format,
    first_file: usize,
    last: Extent,
    bytes: usize,
}

/// A header and its text in the store. One of length 0 ends a chain.
#[derive(Clone, Copy, Default)]
struct Extent {
    offset: u64,
    length: u64,
}

struct Header {
    previous: Extent,
    file: u64,
    start: Position,
    is_unread: bool,
}

impl Header {
    const SIZE: usize = 6 * 8;

    fn write(&self, out: &mut Vec<u8>) {
        let Self { previous, file, start, is_unread } = *self;
        let (line, column) = (start.line as u64, start.column as u64);
        let words = [previous.offset, previous.length, file, line, column, is_unread.into()];
        out.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    fn read(bytes: &[u8]) -> Self {
        let words = bytes.as_chunks().0;
        let [offset, length, file, line, column, is_unread] =
            std::array::from_fn(|index| u64::from_le_bytes(words[index]));
        let start = Position { line: line as usize, column: column as usize };
        Self { previous: Extent { offset, length }, file, start, is_unread: is_unread != 0 }
    }
}

impl<S: Read + Write + Seek> Spool<S> {
    /// `store` is empty.
    pub fn new(store: S) -> Self {
        Self {
            store,
            size: 0,
            files: Vec::new(),
            chains: IndexMap::default(),
            links: Links::default(),
        }
    }

    /// Chunks must come in the order of the input, and all before [`Self::chunk`].
    pub fn add(&mut self, loose: Loose, file: Option<&str>) -> io::Result<()> {
        if !loose.has_pieces() {
            return Ok(());
        }
        if self.files.last().map(Option::as_deref) != Some(file) {
            self.files.push(file.map(Arc::from));
        }
        let file = self.files.len() - 1;
        let mut items = loose.items;
        // What is unread ahead of all pieces goes with the first.
        let first = items.iter().position(|item| matches!(item.kind, ItemKind::Piece { .. }));
        items[..=first.unwrap_or(0)].rotate_right(1);

        let (mut out, mut index) = (Vec::new(), 0);
        for item in items {
            let is_unread = matches!(item.kind, ItemKind::Unread);
            if let ItemKind::Piece { format, mut key, link } = item.kind {
                if let Key::Place { file: unknown, .. } = &mut key {
                    *unknown = file as u32;
                }
                let entry = self.chains.entry((format.id, key));
                index = entry.index();
                entry.or_insert(Chain {
                    format,
                    first_file: file,
                    last: Extent::default(),
                    bytes: 0,
                });
                link.into_iter().for_each(|link| self.links.add(index, link));
            }
            let (chain, text) = (&mut self.chains[index], &loose.bytes[item.range]);
            Header { previous: chain.last, file: file as u64, start: item.start, is_unread }
                .write(&mut out);
            out.extend(text);
            let length = (Header::SIZE + text.len()) as u64;
            chain.last = Extent { offset: self.size, length };
            chain.bytes = chain.bytes.saturating_add(text.len() + 1);
            self.size += length;
            if out.len() >= 1 << 20 {
                self.store.write_all(&std::mem::take(&mut out))?;
            }
        }
        self.store.write_all(&out)
    }

    /// Whether there are several keys, and no link that could join any.
    pub fn lacks_links(&self) -> bool {
        self.chains.len() > 1 && self.links.is_empty()
    }

    /// The keys of each run, in the order in which the runs first came.
    pub fn runs(&self) -> Vec<Group> {
        self.links.groups(self.chains.len()).collect()
    }

    /// The file that a run starts in.
    pub fn first_file(&self, group: &Group) -> Option<&str> {
        self.files[self.chains[group.keys[0]].first_file].as_deref()
    }

    /// Puts one run's pieces together.
    pub fn chunk(&mut self, group: &Group, options: ReadOptions) -> Result<Chunk, ReadError> {
        let chains = || group.keys.iter().filter_map(|&key| self.chains.get_index(key));
        let first = self.chains.get_index(group.keys[0]).and_then(|((_, key), _)| match key {
            Key::Id(id) => Some(id.to_string()),
            Key::Place { .. } => None,
        });
        let id = group.link.map(|link| self.links.id(link).to_owned()).or(first);
        let size = chains().fold(0, |size: usize, (_, chain)| size.saturating_add(chain.bytes));
        if size > limits::RUN_BYTES {
            let (id, limit) = (id.unwrap_or_default(), limits::RUN_BYTES >> 20);
            let cause = format!("the run `{id}` is larger than the limit of {limit} MB");
            return Err(ReadError::new(None, cause));
        }
        let format = self.chains[group.keys[0]].format;
        let mut joined = Joined { format, id, sections: Vec::new(), unread: Vec::new() };
        let (mut bytes, mut parts) = (Vec::with_capacity(size), Vec::new());
        for &key in &group.keys {
            joined.sections.push(bytes.len());
            for record in self.records(self.chains[key].last)?.iter().rev() {
                let (header, text) = (Header::read(record), &record[Header::SIZE..]);
                let file = self.files.get(header.file as usize).cloned().flatten();
                parts.push(Part { offset: bytes.len(), file, start: header.start });
                if header.is_unread {
                    let what = String::from_utf8_lossy(text).into_owned();
                    joined.unread.push(Unread::new(bytes.len(), what));
                } else {
                    bytes.extend(text);
                }
                bytes.push(b'\n');
            }
        }
        Ok(Chunk { bytes, parts, layout: Layout::Documents, options, joined: Some(joined) })
    }

    /// A chain's headers with their texts, the last first.
    fn records(&mut self, mut next: Extent) -> io::Result<Vec<Vec<u8>>> {
        let mut records = Vec::new();
        while next.length >= Header::SIZE as u64 {
            let mut record = vec![0; next.length as usize];
            self.store.seek(SeekFrom::Start(next.offset))?;
            self.store.read_exact(&mut record)?;
            next = Header::read(&record).previous;
            records.push(record);
        }
        Ok(records)
    }
}
