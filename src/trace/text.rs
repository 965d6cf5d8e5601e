//! A chunk's bytes as text, and places in it as lines and columns.

use std::fmt;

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
        let characters = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        match memchr::memrchr(b'\n', bytes) {
            Some(last) => Self {
                line: self.line + memchr::memchr_iter(b'\n', bytes).count(),
                column: 1 + characters(&bytes[last + 1..]),
            },
            None => Self { column: self.column + characters(bytes), ..self },
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.line, self.column)
    }
}

/// A known position in a text, from which those nearby are quick to find.
#[derive(Clone, Copy, Debug)]
pub struct Locator<'a> {
    text: &'a [u8],
    start: Position,
    offset: usize,
    position: Position,
}

impl<'a> Locator<'a> {
    pub fn new(text: &'a [u8], start: Position) -> Self {
        Self { text, start, offset: 0, position: start }
    }

    pub fn locate(&mut self, offset: usize) -> Position {
        let offset = offset.min(self.text.len());
        if offset < self.offset {
            *self = Self::new(self.text, self.start);
        }
        self.position = self.position.after(&self.text[self.offset..offset]);
        self.offset = offset;
        self.position
    }
}

/// Every byte stays in its place, so that offsets into the result are true of the input.
pub fn decode(mut bytes: Vec<u8>) -> String {
    mend_surrogates(&mut bytes);
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let mut text = String::with_capacity(error.as_bytes().len());
        for piece in error.as_bytes().utf8_chunks() {
            text.push_str(piece.valid());
            text.extend(piece.invalid().iter().map(|_| char::from(NOT_TEXT)));
        }
        text
    })
}
