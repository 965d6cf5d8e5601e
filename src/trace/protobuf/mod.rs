//! OTLP's protobuf as OTLP's JSON, with a message on each line.

mod messages;

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use prost::Message;

use self::messages::{Request, ResourceSpans};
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
            // UTF-16 may have any byte.
            [0xfe, 0xff, 0, ..] => None,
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
            return Err(invalid(self.position, "it is cut off before its end"));
        }
        Ok(bytes)
    }

    fn length(&mut self) -> io::Result<usize> {
        let offset = self.position;
        if self.framing == Framing::Fixed {
            return Ok(self.bytes(4)?.iter().fold(0, |sum, &byte| sum << 8 | usize::from(byte)));
        }
        if self.framing == Framing::Bare && self.bytes(1)? != [FIRST_TAG] {
            return Err(invalid(offset, "expected `resource_spans`"));
        }
        let mut varint = self.bytes(1)?;
        while varint.len() < 10 && varint.last().is_some_and(|byte| byte & 0x80 != 0) {
            varint.extend(self.bytes(1)?);
        }
        prost::decode_length_delimiter(&varint[..]).map_err(|cause| invalid(offset, cause))
    }

    fn next_line(&mut self) -> io::Result<Vec<u8>> {
        let (offset, length) = (self.position, self.length()?);
        let too_large = || invalid(offset, "a message is larger than the limit for a run");
        if length > limits::RUN_BYTES {
            return Err(too_large());
        }
        let mut bytes = self.bytes(length)?;
        if self.framing == Framing::Fixed && bytes.starts_with(ZSTD) {
            bytes = (self.decompress)(bytes)?;
        }
        let request = match self.framing {
            _ if bytes.len() > limits::RUN_BYTES => return Err(too_large()),
            // The collector frames JSON too, if it compresses it.
            Framing::Fixed if bytes.starts_with(b"{") => return Ok([&bytes, &b"\n"[..]].concat()),
            Framing::Fixed | Framing::Delimited => Request::decode(&bytes[..]),
            Framing::Bare => {
                ResourceSpans::decode(&bytes[..]).map(|it| Request { resource_spans: vec![it] })
            }
        };
        let request = request.map_err(|cause| invalid(offset, cause))?;
        let mut line = serde_json::to_vec(&request).map_err(|cause| invalid(offset, cause))?;
        line.push(b'\n');
        Ok(line)
    }
}

fn invalid(offset: usize, cause: impl Display) -> io::Error {
    let text = format!("this is not valid OTLP protobuf of traces, at byte {offset}: {cause}");
    io::Error::new(io::ErrorKind::InvalidData, text)
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.fill_buf()?.is_empty() && !self.source.fill_buf()?.is_empty() {
            self.line = Cursor::new(self.next_line()?);
        }
        self.line.read(buffer)
    }
}
