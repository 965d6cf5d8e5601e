//! Cuts a stream into chunks of whole runs or pieces, so that memory does not grow with the input.

use std::io::{self, Read};

use jiter::Jiter;

use super::chunk::{CHUNK_BYTES, Chunk, Layout};
use super::documents::documents;
use super::error::ReadError;
use super::format::{Context, Extent};
use super::long_document::{LongDocument, Outline, Progress};
use super::options::ReadOptions;
use super::registry::{self, FORMATS};
use super::scratch::Scratch;
use super::text::{Part, Position, decode};
use crate::json::{Kind, Node, Survey, Tape, mend_surrogates};
use crate::limits;

pub struct Chunks<R> {
    reader: R,
    options: ReadOptions,
    /// Read but not yet handed out. It begins at `start`.
    buffer: Vec<u8>,
    start: Position,
    /// `None` until the first chunk is cut.
    layout: Option<Layout>,
    /// The document that the next chunks come from. The buffer has what follows it.
    long_document: Option<LongDocument>,
    /// The document at the buffer's start has turned out to have no list that can be cut.
    is_indivisible: bool,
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
                    long_document: None,
                    is_indivisible: false,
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
            if let Some(document) = &mut self.long_document {
                match document.next_chunk(self.options) {
                    Some(chunk) => return Ok(chunk?),
                    None => self.long_document = None,
                }
            }
            self.read_more()?;
            let end = match self.layout {
                Some(Layout::Items) => self.end_of_items()?,
                _ if self.at_end => return Ok(self.rest()),
                Some(Layout::Whole) => None,
                _ => self.end_of_documents()?,
            };
            if let Some(chunk) = end {
                return Ok(chunk);
            }
        }
    }

    fn refuse_past_limit(&self, held: u64) -> Result<(), ReadError> {
        if held <= limits::RUN_BYTES as u64 {
            return Ok(());
        }
        let what = match self.layout {
            Some(Layout::Whole) => "this format has to be held in memory whole, and the file",
            _ => "the run that starts here",
        };
        let cause = format!("{what} is larger than the limit of {} MB", limits::RUN_BYTES >> 20);
        Err(ReadError::new(Some(self.start), cause))
    }

    /// At least doubles what is held, so that one long run is not scanned over and over.
    fn read_more(&mut self) -> Result<(), ReadError> {
        let held = self.buffer.len();
        self.refuse_past_limit(held as u64)?;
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
        let Survey { line_breaks, has_surrogates: may_have_surrogates } = Survey::of(&bytes);
        self.start = start.after_lines(&bytes, line_breaks);
        self.is_indivisible = false;
        let parts = vec![Part { offset: 0, file: None, start }];
        Chunk { may_have_surrogates, ..Chunk::new(bytes, parts, layout, self.options) }
    }

    fn rest(&mut self) -> Chunk {
        self.finished = true;
        let layout = self.layout.unwrap_or(Layout::Whole);
        let ends_pieces = matches!(layout, Layout::Pieces(_));
        Chunk { ends_pieces, ..self.take(self.buffer.len(), layout) }
    }

    fn end_of_documents(&mut self) -> Result<Option<Chunk>, ReadError> {
        let Some(end) = last_boundary(&self.buffer) else {
            match self.buffer.trim_ascii_start().first() {
                Some(b'[') => self.enter_array(),
                Some(b'{') => {}
                Some(_) if self.layout.is_none() => return Ok(self.give_up_if_foreign()),
                _ => return Ok(None),
            }
            if self.layout != Some(Layout::Items) {
                self.enter_long_document()?;
            }
            return Ok(None);
        };
        let first = || first_layout(&decode(self.buffer[..end].to_vec()), &self.options);
        self.layout = self.layout.or_else(first);
        Ok(match self.layout {
            Some(Layout::Whole) => None,
            Some(layout) => Some(self.take(end, layout)),
            None => self.give_up_if_foreign(),
        })
    }

    /// Stops reading what has no record so far. A trace may have lines of a log among its records.
    fn give_up_if_foreign(&mut self) -> Option<Chunk> {
        let first = first_layout(&decode(self.buffer.clone()), &self.options);
        first.is_none().then(|| self.rest())
    }

    /// An array of runs is streamed as it comes. An array of steps is one run.
    fn enter_array(&mut self) {
        let inside = self.buffer.len() - self.buffer.trim_ascii_start().len() + 1;
        // Once the first item is known, there is no need to look at a longer array again.
        if self.buffer.len() > 256 * CHUNK_BYTES {
            return;
        }
        let (text, mut tape) = (decode(self.buffer[inside..].to_vec()), Tape::default());
        if tape.read(&text, 0).is_err() {
            return;
        }
        if registry::is_run(tape.root(&text), &self.options) {
            self.take(inside, Layout::Items);
            self.layout = Some(Layout::Items);
        } else {
            let format = registry::detect(tape.root(&text), &self.options);
            self.is_indivisible |= format.is_none_or(|(format, _)| format.split.is_none());
        }
    }

    /// Reads the document at the buffer's start to its end, if it has a list that may be cut.
    fn enter_long_document(&mut self) -> Result<(), ReadError> {
        if self.is_indivisible || self.buffer.len() < 2 * CHUNK_BYTES {
            return Ok(());
        }
        let (mut outline, mut text) = (Outline::new(self.start), Scratch::default());
        let mut progress = outline.read(&self.buffer);
        if outline.last_cut == 0 {
            return Ok(());
        }
        let is_within_limit =
            |from: u64, to: u64| to.saturating_sub(from) <= limits::RUN_BYTES as u64;
        while progress == Progress::Unfinished
            && !self.at_end
            && is_within_limit(outline.last_cut, text.len())
        {
            text.append(&std::mem::take(&mut self.buffer))?;
            self.read_more()?;
            progress = outline.read(&self.buffer);
        }
        if let Progress::Ended(end) = progress {
            let rest = self.buffer.split_off(end);
            text.append(&std::mem::replace(&mut self.buffer, rest))?;
            match LongDocument::new(text, self.start, &outline, &self.options)? {
                Ok(mut document) => {
                    document.layout = *self.layout.get_or_insert(document.layout);
                    (self.start, self.long_document) = (outline.counted.position, Some(document));
                    return Ok(());
                }
                Err(whole) => text = whole,
            }
        } else if !is_within_limit(0, text.len()) && is_within_limit(outline.last_cut, text.len()) {
            let cause = "the JSON that starts here is cut off before its end";
            return Err(ReadError::new(Some(self.start), cause));
        }
        // It is one run, or it is broken, so it is read as any other document is.
        self.refuse_past_limit(text.len())?;
        let rest = std::mem::take(&mut self.buffer);
        self.buffer.reserve_exact(text.len() as usize + rest.len());
        text.read(0..text.len(), &mut self.buffer)?;
        self.buffer.extend(rest);
        self.is_indivisible = true;
        Ok(())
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

/// How to cut a file, by the first record that is recognised.
fn first_layout(text: &str, options: &ReadOptions) -> Option<Layout> {
    let mut layout = None;
    documents(text, false, |document| {
        layout = document.ok().and_then(|record| layout_of(record, options));
        layout.is_none()
    });
    layout
}

fn layout_of<'a>(record: Node<'_, 'a>, options: &'a ReadOptions) -> Option<Layout> {
    if record.is(Kind::Array) && registry::is_run(record, options) {
        return Some(Layout::Documents);
    }
    let (format, extent) = registry::detect(record, options)?;
    let context = Context { format, registry: FORMATS, options };
    let names_runs = || format.pieces.is_some_and(|it| it(context, 0).run_name(record).is_some());
    Some(match extent {
        Extent::Run => Layout::Documents,
        Extent::Piece if format.split.is_some() || names_runs() => Layout::Pieces(format),
        Extent::Piece => Layout::Whole,
    })
}
