//! OTLP's protobuf as OTLP's JSON, with a message on each line.

mod schema;
mod wire;

use std::io::{self, BufRead, BufReader, Cursor, Read};

use self::schema::{REQUEST, RESOURCE_SPANS};
use self::wire::{Damage, Wire};
use crate::limits;

/// How much of a file [`Framing::of`] needs.
pub const HEAD: u64 = 512;

/// The tag that a request starts with: field 1, with a length.
const FIRST_TAG: u8 = 0x0a;
/// The tag of a span's id and of an attribute's value. No text has this byte.
const SECOND_TAG: u8 = 0x12;
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";

/// What stands before each message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    /// It is the body of a request, so each `ResourceSpans` has its tag and its length.
    Bare,
    /// Four bytes of length, as the collector's file exporter writes.
    Fixed,
    /// A varint of length, as protobuf's own `writeDelimitedTo` writes.
    Delimited,
}

impl Framing {
    pub fn of(head: &[u8]) -> Option<Self> {
        let after_varint = head.iter().take(5).position(|byte| byte & 0x80 == 0)? + 1;
        match head {
            [0..FIRST_TAG, _, _, _, rest @ ..] if rest.starts_with(ZSTD) => Some(Self::Fixed),
            _ if !head.contains(&SECOND_TAG) => None,
            [FIRST_TAG, ..] => Some(Self::Bare),
            [0..FIRST_TAG, _, _, _, FIRST_TAG, ..] => Some(Self::Fixed),
            _ => (head.get(after_varint) == Some(&FIRST_TAG)).then_some(Self::Delimited),
        }
    }
}

/// Undoes the compression of one message, if it has any.
pub type Decompress = fn(Vec<u8>) -> io::Result<Vec<u8>>;

pub struct Decoder<R> {
    source: BufReader<R>,
    framing: Framing,
    decompress: Decompress,
    /// How many bytes of the source have been read.
    position: usize,
    line: Cursor<Vec<u8>>,
}

impl<R: Read> Decoder<R> {
    pub fn new(source: R, framing: Framing, decompress: Decompress) -> Self {
        Self {
            source: BufReader::new(source),
            framing,
            decompress,
            position: 0,
            line: Cursor::default(),
        }
    }

    fn bytes(&mut self, count: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.position += (&mut self.source).take(count as u64).read_to_end(&mut bytes)?;
        if bytes.len() < count {
            return Err(
                Damage { offset: self.position, cause: "it is cut off before its end" }.into()
            );
        }
        Ok(bytes)
    }

    fn length(&mut self) -> io::Result<u64> {
        let offset = self.position;
        if self.framing == Framing::Fixed {
            return Ok(self
                .bytes(4)?
                .iter()
                .fold(0, |length, &byte| length << 8 | u64::from(byte)));
        }
        if self.framing == Framing::Bare && self.bytes(1)? != [FIRST_TAG] {
            return Err(Damage { offset, cause: "expected `resource_spans`" }.into());
        }
        let mut varint = self.bytes(1)?;
        while varint.len() < 10 && varint.last().is_some_and(|byte| byte & 0x80 != 0) {
            varint.extend(self.bytes(1)?);
        }
        Ok(Wire { bytes: &varint, offset }.varint()?)
    }

    fn next_line(&mut self) -> io::Result<Vec<u8>> {
        let (offset, length) = (self.position, self.length()?);
        if length > limits::RUN_BYTES as u64 {
            return Err(
                Damage { offset, cause: "a message is larger than the limit for a run" }.into()
            );
        }
        let (offset, mut bytes) = (self.position, self.bytes(length as usize)?);
        if self.framing == Framing::Fixed && bytes.starts_with(ZSTD) {
            bytes = (self.decompress)(bytes)?;
        }
        let (wire, mut line) = (Wire { bytes: &bytes, offset }, String::new());
        match self.framing {
            // The collector frames JSON too, if it compresses it.
            Framing::Fixed if bytes.starts_with(b"{") => return Ok([&bytes, &b"\n"[..]].concat()),
            _ if bytes.is_empty() => {}
            Framing::Bare => {
                line.push_str("{\"resourceSpans\":[");
                wire.write(&RESOURCE_SPANS, 0, &mut line)?;
                line.push_str("]}");
            }
            Framing::Fixed | Framing::Delimited => wire.write(&REQUEST, 0, &mut line)?,
        }
        line.push('\n');
        Ok(line.into_bytes())
    }
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.fill_buf()?.is_empty() && !self.source.fill_buf()?.is_empty() {
            self.line = Cursor::new(self.next_line()?);
        }
        self.line.read(buffer)
    }
}
