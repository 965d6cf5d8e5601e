//! Cuts a stream into chunks of whole runs, so that memory does not grow with the input.

use std::io::{self, Read};

use jiter::Jiter;

use super::documents::documents;
use super::error::ReadError;
use super::format::{Extent, Format};
use super::options::ReadOptions;
use super::registry;
use super::text::{Part, Position, decode};
use crate::json::{Kind, Tape, mend_surrogates};
use crate::limits;
use crate::run::Unread;

/// Large enough to make the cost of a chunk negligible, small enough to stay in the cache.
const CHUNK_BYTES: usize = 256 << 10;

pub struct Chunk {
    pub bytes: Vec<u8>,
    /// Where its bytes come from.
    pub(super) parts: Vec<Part>,
    pub(super) layout: Layout,
    pub(super) options: ReadOptions,
    /// Set if it holds the pieces of one run, from anywhere in the input.
    pub(super) joined: Option<Joined>,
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// All of a file, so its lines may be pieces of runs.
    Whole,
    /// JSON documents, one after another.
    Documents,
    /// Some items of one long array, with their commas.
    Items,
}

pub struct Chunks<R> {
    reader: R,
    options: ReadOptions,
    /// Read but not yet handed out. It begins at `start`.
    buffer: Vec<u8>,
    start: Position,
    /// `None` until the first chunk is cut.
    layout: Option<Layout>,
    at_end: bool,
    finished: bool,
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = Result<Chunk, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.finished {
            return None;
        }
        let chunk = self.cut();
        self.finished |= chunk.is_err();
        Some(chunk)
    }
}

impl<R: Read> Chunks<R> {
    /// The chunks of a reader that may have failed to open.
    pub fn open(
        reader: io::Result<R>,
        options: ReadOptions,
    ) -> impl Iterator<Item = Result<Chunk, ReadError>> {
        let (buffer, start) = (Vec::new(), Position::START);
        let (chunks, failure) = match reader {
            Ok(reader) => (
                Some(Self {
                    reader,
                    options,
                    buffer,
                    start,
                    layout: None,
                    at_end: false,
                    finished: false,
                }),
                None,
            ),
            Err(error) => (None, Some(Err(error.into()))),
        };
        chunks.into_iter().flatten().chain(failure)
    }

    fn cut(&mut self) -> Result<Chunk, ReadError> {
        loop {
            self.read_more()?;
            let end = match self.layout {
                Some(Layout::Items) => self.end_of_items()?,
                _ if self.at_end => return Ok(self.rest()),
                Some(Layout::Whole) => None,
                _ => self.end_of_documents(),
            };
            if let Some(chunk) = end {
                return Ok(chunk);
            }
        }
    }

    /// At least doubles what is held, so that one long run is not scanned over and over.
    fn read_more(&mut self) -> Result<(), ReadError> {
        let held = self.buffer.len();
        if held > limits::RUN_BYTES {
            let what = match self.layout {
                Some(Layout::Whole) => "this format has to be held in memory whole, and the file",
                _ => "the run that starts here",
            };
            let cause =
                format!("{what} is larger than the limit of {} MB", limits::RUN_BYTES >> 20);
            return Err(ReadError::new(Some(self.start), cause));
        }
        let wanted = held.max(CHUNK_BYTES).min(limits::RUN_BYTES + 1 - held);
        if !self.at_end {
            self.buffer.reserve_exact(wanted);
            self.at_end =
                (&mut self.reader).take(wanted as u64).read_to_end(&mut self.buffer)? < wanted;
        }
        Ok(())
    }

    fn take(&mut self, end: usize, layout: Layout) -> Chunk {
        let rest = self.buffer.split_off(end);
        let (bytes, start) = (std::mem::replace(&mut self.buffer, rest), self.start);
        self.start = start.after(&bytes);
        let parts = vec![Part { offset: 0, file: None, start }];
        Chunk { bytes, parts, layout, options: self.options, joined: None }
    }

    fn rest(&mut self) -> Chunk {
        self.finished = true;
        self.take(self.buffer.len(), self.layout.unwrap_or(Layout::Whole))
    }

    fn end_of_documents(&mut self) -> Option<Chunk> {
        let Some(end) = last_boundary(&self.buffer) else {
            match self.buffer.trim_ascii_start().first() {
                Some(b'[') => self.enter_array(),
                Some(b'{') | None => {}
                Some(_) if self.layout.is_none() => return self.give_up_if_foreign(),
                Some(_) => {}
            }
            return None;
        };
        if self.layout.is_none() {
            match first_extent(&decode(self.buffer[..end].to_vec()), &self.options) {
                Some(Extent::Run) => self.layout = Some(Layout::Documents),
                Some(Extent::Piece) => {
                    self.layout = Some(Layout::Whole);
                    return None;
                }
                None => return self.give_up_if_foreign(),
            }
        }
        Some(self.take(end, Layout::Documents))
    }

    /// Stops reading what has no record so far. A trace may have lines of a log among its records.
    fn give_up_if_foreign(&mut self) -> Option<Chunk> {
        let first = first_extent(&decode(self.buffer.clone()), &self.options);
        first.is_none().then(|| self.rest())
    }

    /// An array of runs is streamed. An array of steps or spans is one document like any other.
    fn enter_array(&mut self) {
        let inside = self.buffer.len() - self.buffer.trim_ascii_start().len() + 1;
        // Once the first item is known, there is no need to look at a longer array again.
        if self.buffer.len() > 256 * CHUNK_BYTES {
            return;
        }
        let (text, mut tape) = (decode(self.buffer[inside..].to_vec()), Tape::default());
        if tape.read(&text, 0).is_ok() && registry::is_run(tape.root(&text), &self.options) {
            self.take(inside, Layout::Items);
            self.layout = Some(Layout::Items);
        }
    }

    fn end_of_items(&mut self) -> Result<Option<Chunk>, ReadError> {
        let mut end = 0;
        let mut mended = false;
        loop {
            let mut reader = Jiter::new(&self.buffer[end..]).with_allow_inf_nan();
            let skipped = reader.next_skip().is_ok();
            let after = self.buffer[end + if skipped { reader.current_index() } else { 0 }..]
                .trim_ascii_start();
            let separator = self.buffer.len() - after.len();
            match after.first().filter(|_| skipped) {
                Some(b',') => end = separator + 1,
                Some(b']') => {
                    self.buffer[separator] = b' ';
                    self.layout = Some(Layout::Documents);
                    return Ok(Some(self.take(separator + 1, Layout::Items)));
                }
                _ if end > 0 => return Ok(Some(self.take(end, Layout::Items))),
                _ if !mended => {
                    mend_surrogates(&mut self.buffer);
                    mended = true;
                }
                _ => return self.broken_item(separator).map_or(Ok(None), Err),
            }
        }
    }

    /// What is wrong with the first item, unless it is just that more of it has to be read.
    fn broken_item(&self, separator: usize) -> Option<ReadError> {
        let text = decode(self.buffer.clone());
        let (offset, cause) = match Tape::default().read(&text, 0) {
            // An escape or a character may be cut in two at the very end.
            Err(error) if !self.at_end && (error.cut_off || error.offset + 12 > text.len()) => {
                return None;
            }
            Err(error) => (error.offset, error.cause),
            Ok(_) if separator < text.len() => (separator, "expected `,` or `]`".to_owned()),
            Ok(_) if self.at_end => (separator, "it is cut off before its end".to_owned()),
            Ok(_) => return None,
        };
        let cause =
            format!("this is not valid JSON, so the rest of the array was not read: {cause}");
        Some(ReadError::new(Some(self.start.after(&self.buffer[..offset])), cause))
    }
}

/// The last line that starts a document. JSON never has a closing bracket, a line break and an
/// opening one inside a value, so this needs no parsing, for one-line and indented documents alike.
fn last_boundary(bytes: &[u8]) -> Option<usize> {
    let mut before = bytes;
    while let Some(line_break) = memchr::memrchr(b'\n', before) {
        before = bytes[..line_break].trim_ascii_end();
        let opens = || matches!(bytes[line_break..].trim_ascii_start().first(), Some(b'{' | b'['));
        if matches!(before.last(), Some(b'}' | b']')) && opens() {
            return Some(line_break + 1);
        }
    }
    None
}

/// Whether the first record that is recognised is a run or a piece of one.
fn first_extent(text: &str, options: &ReadOptions) -> Option<Extent> {
    let mut extent = None;
    documents(text, false, |document| {
        extent = match document {
            Ok(node) if node.is(Kind::Array) => Some(Extent::Run),
            Ok(node) => registry::detect(node, options).map(|(_, extent)| extent),
            Err(_) => None,
        };
        extent.is_none()
    });
    extent
}
