//! Puts each stored run's pieces together, as a chunk.

use std::io;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::fields::Fields;
use super::order::Order;
use super::store::{Links, Size, Store};
use crate::limits;
use crate::run::Unread;
use crate::text::shorten;
use crate::trace::chunk::{Chunk, Joined, Layout};
use crate::trace::error::ReadError;
use crate::trace::format::Format;
use crate::trace::options::ReadOptions;
use crate::trace::scratch::Scratch;
use crate::trace::text::{Part, Position};

/// In the order in which they first came.
pub struct Runs {
    order: Order,
    pieces: Scratch,
    has_links: bool,
    files: Vec<Option<Arc<str>>>,
    formats: Vec<&'static Format>,
    options: ReadOptions,
    has_failed: bool,
}

/// The file that a run starts in, and its chunk.
type NextRun = (Option<Arc<str>>, Result<Chunk, ReadError>);

impl Iterator for Runs {
    type Item = NextRun;

    fn next(&mut self) -> Option<NextRun> {
        if self.has_failed {
            return None;
        }
        self.read().unwrap_or_else(|error| {
            self.has_failed = true;
            Some((None, Err(error.into())))
        })
    }
}

impl Runs {
    pub(super) fn new(
        mut store: Store,
        files: Vec<Option<Arc<str>>>,
        formats: Vec<&'static Format>,
        options: ReadOptions,
    ) -> io::Result<Self> {
        store.flush()?;
        let Store { file: pieces, index, has_links, .. } = store;
        let order = Order::of(index, has_links)?;
        Ok(Self { order, pieces, has_links, files, formats, options, has_failed: false })
    }

    /// Whether there are several keys, and no link that could join any.
    pub fn lacks_links(&self) -> bool {
        self.order.keys > 1 && !self.has_links
    }

    pub fn rewind(&mut self) -> io::Result<()> {
        self.order.segments.rewind()
    }

    fn read(&mut self) -> io::Result<Option<NextRun>> {
        let (mut segments, mut size) = (Vec::new(), Size::default());
        let mut next = self.order.segments.next()?;
        while let Some(record) = next {
            let [run, key, start, end, bytes, pieces] = Fields(&record).numbers();
            size.add(Size { bytes, pieces });
            if segments.is_empty() || !size.is_past_limit() {
                segments.push((key, start..end));
            }
            next = self.order.segments.next_if(|other| Fields(other).numbers() == [run])?;
        }
        segments.truncate(if size.is_past_limit() { 1 } else { usize::MAX });
        let mut text = Text::default();
        text.bytes.reserve_exact(if size.is_past_limit() { 0 } else { size.bytes as usize });
        let (mut first_key, mut sections, mut buffer) = (None, Vec::new(), Vec::new());
        let mut keys_with = IndexMap::<String, usize, foldhash::fast::RandomState>::default();
        for of_key in segments.chunk_by(|one, other| one.0 == other.0) {
            let mut links = Links::default();
            sections.push(text.bytes.len());
            for (_, range) in of_key {
                buffer.clear();
                self.pieces.read(range.clone(), &mut buffer)?;
                let mut fields = Fields(&buffer);
                let key = fields.text();
                first_key.get_or_insert_with(|| key.to_vec());
                links.read(&mut fields);
                text.add(fields, &self.files);
            }
            for id in links.ids.into_iter().collect::<IndexSet<_>>() {
                *keys_with.entry(id).or_default() += 1;
            }
        }
        let Some(key) = first_key else { return Ok(None) };
        let Text { bytes, parts, unread } = text;
        let file = parts.first().and_then(|part| part.file.clone());
        if size.is_past_limit() {
            return Ok(Some((file, Err(too_large(&key)))));
        }
        let (format, id) = read_key(&key);
        let commonest = keys_with.into_iter().rev().max_by_key(|(_, keys)| *keys);
        let id = commonest.map(|(link, _)| link).or(id);
        let joined = Some(Joined { format: self.formats[format], id, sections, unread });
        let chunk = Chunk { joined, ..Chunk::new(bytes, parts, Layout::Documents, self.options) };
        Ok(Some((file, Ok(chunk))))
    }
}

/// A run's pieces, one on each line.
#[derive(Default)]
struct Text {
    bytes: Vec<u8>,
    parts: Vec<Part>,
    unread: Vec<Unread>,
}

impl Text {
    fn add(&mut self, mut pieces: Fields, files: &[Option<Arc<str>>]) {
        while !pieces.0.is_empty() {
            let ([source, line, column], text) = (pieces.numbers(), pieces.text());
            let (file, is_unread) = (files.get(source as usize >> 1), source & 1 == 1);
            let start = Position { line: line as usize, column: column as usize };
            let offset = self.bytes.len();
            self.parts.push(Part { offset, file: file.cloned().flatten(), start });
            if is_unread {
                self.unread.push(Unread::new(offset, String::from_utf8_lossy(text).into_owned()));
            } else {
                self.bytes.extend(text);
            }
            self.bytes.push(b'\n');
        }
    }
}

/// The place of a stored key's format, and its run's id.
fn read_key(key: &[u8]) -> (usize, Option<String>) {
    let mut fields = Fields(key);
    let ([format], id) = (fields.numbers(), fields.text());
    (format as usize, (!id.is_empty()).then(|| String::from_utf8_lossy(id).into_owned()))
}

pub(super) fn too_large(key: &[u8]) -> ReadError {
    let named = |id: String| format!("the run `{}`", shorten(&id, 60));
    let run = read_key(key).1.map_or_else(|| "a run".to_owned(), named);
    let (megabytes, events) = (limits::RUN_BYTES >> 20, limits::RUN_EVENTS);
    ReadError::new(
        None,
        format!("{run} is larger than the limit of {megabytes} MB or {events} events"),
    )
}
