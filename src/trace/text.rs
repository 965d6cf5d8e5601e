//! A chunk's bytes as text, and places in it as lines and columns.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use crate::json::mend_surrogates;

/// Stands in for each byte that is not UTF-8. JSON allows it nowhere, so just its run is refused.
pub const NOT_TEXT: u8 = 0;

/// A line, and a character in it, both from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub const START: Self = Self { line: 1, column: 1 };

    /// Where text that starts here ends.
    pub fn after(self, bytes: &[u8]) -> Self {
        self.after_lines(bytes, memchr::memchr_iter(b'\n', bytes).count())
    }

    /// The same, where the text's line breaks have been counted.
    pub fn after_lines(self, bytes: &[u8], line_breaks: usize) -> Self {
        let characters = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        match (line_breaks > 0).then(|| memchr::memrchr(b'\n', bytes)).flatten() {
            Some(last) => {
                Self { line: self.line + line_breaks, column: 1 + characters(&bytes[last + 1..]) }
            }
            None => Self { column: self.column + characters(bytes), ..self },
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// A stretch of a chunk that comes from one place in one file.
#[derive(Clone, Debug)]
pub struct Part {
    /// Where it starts in the chunk.
    pub offset: usize,
    /// `None` for the file that the chunk as a whole goes by.
    pub file: Option<Arc<str>>,
    pub start: Position,
}

/// A known position in a text, from which those nearby are quick to find.
#[derive(Clone, Copy, Debug)]
pub struct Locator<'a> {
    text: &'a [u8],
    /// In order, the first at offset 0.
    parts: &'a [Part],
    offset: usize,
    position: Position,
    /// The start and end of a stretch that is known to have no line break.
    one_line: (usize, usize),
}

impl<'a> Locator<'a> {
    pub fn new(text: &'a [u8], parts: &'a [Part]) -> Self {
        Self { text, parts, offset: usize::MAX, position: Position::START, one_line: (0, 0) }
    }

    /// Goes to the start of a stretch with no line break, which then need not be searched for any.
    pub fn enter_line(&mut self, start: usize, end: usize) {
        self.locate(start);
        self.one_line = (start, end);
    }

    fn part(&self, offset: usize) -> Option<&'a Part> {
        self.parts[..self.parts.partition_point(|part| part.offset <= offset)].last()
    }

    /// The file that `offset` is in, unless it is the chunk's own.
    pub fn file(&self, offset: usize) -> Option<&'a Arc<str>> {
        self.part(offset)?.file.as_ref()
    }

    pub fn locate(&mut self, offset: usize) -> Position {
        let offset = offset.min(self.text.len());
        let (from, start) =
            self.part(offset).map_or((0, Position::START), |it| (it.offset, it.start));
        if !(from..=offset).contains(&self.offset) {
            (self.offset, self.position) = (from, start);
        }
        let (start, end) = self.one_line;
        let known = if (start..end).contains(&self.offset) { end.min(offset) } else { self.offset };
        let line_breaks = memchr::memchr_iter(b'\n', &self.text[known..offset]).count();
        self.position = self.position.after_lines(&self.text[self.offset..offset], line_breaks);
        self.offset = offset;
        self.position
    }

    /// `file:line:column`, where `file` is the chunk's own.
    pub fn place(mut self, offset: usize, file: &str) -> String {
        format!("{}:{}", self.file(offset).map_or(file, |file| file), self.locate(offset))
    }
}

/// Every byte stays in its place, so that offsets into the result are true of the input.
pub fn decode(mut bytes: Vec<u8>) -> String {
    mend_surrogates(&mut bytes);
    String::from_utf8(bytes).unwrap_or_else(|error| as_text(error.as_bytes()).into_owned())
}

/// The same, for bytes whose surrogates are whole.
pub fn as_text(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let mut text = String::with_capacity(bytes.len());
        for piece in bytes.utf8_chunks() {
            text.push_str(piece.valid());
            text.extend(piece.invalid().iter().map(|_| char::from(NOT_TEXT)));
        }
        text.into()
    })
}
