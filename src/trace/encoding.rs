//! Undoes what was done to a file in saving it, and says what a file is when it is not JSON.

use std::io::{self, Cursor, Read};

use crate::text::shorten;

const GZIP: &[u8] = b"\x1f\x8b";
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
/// `pzstd` starts with a frame for other readers to skip.
const ZSTD_SKIPPABLE: &[u8] = b"\x50\x2a\x4d\x18";

type Peeked<R> = io::Chain<Cursor<Vec<u8>>, R>;

/// One of two readers. Unlike a box, it is `Send` just when they are.
enum Either<A, B> {
    Left(A),
    Right(B),
}

impl<A: Read, B: Read> Read for Either<A, B> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Left(reader) => reader.read(buffer),
            Self::Right(reader) => reader.read(buffer),
        }
    }
}

/// Plain UTF-8 from input that may be compressed, may be UTF-16, and may have a byte-order mark.
pub fn plain<R: Read>(reader: R) -> io::Result<impl Read + use<R>> {
    let (magic, reader) = peek(reader)?;
    let (mark, reader) = peek(match &magic[..] {
        magic if magic.starts_with(GZIP) => {
            Either::Left(Either::Left(flate2::read::MultiGzDecoder::new(reader)))
        }
        ZSTD | ZSTD_SKIPPABLE => Either::Left(Either::Right(zstd::Decoder::new(reader)?)),
        _ => Either::Right(reader),
    })?;
    Ok(match mark[..] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0xef, 0xbb, 0xbf, ..] => {
            let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
            Either::Left(decoder.utf8_passthru(true).strip_bom(true).build(reader))
        }
        _ => Either::Right(reader),
    })
}

fn peek<R: Read>(mut reader: R) -> io::Result<(Vec<u8>, Peeked<R>)> {
    let mut head = Vec::new();
    (&mut reader).take(4).read_to_end(&mut head)?;
    Ok((head.clone(), Cursor::new(head).chain(reader)))
}

/// What a text is, if it does not even start like JSON.
pub fn other_content(text: &str) -> Option<String> {
    let mut lines = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}').lines();
    let line = lines.next().filter(|line| !line.starts_with(['{', '[']))?;
    let columns = |line: &str| [',', ';', '\t'].map(|separator| line.matches(separator).count());
    let next = lines.next().map_or([usize::MAX; 3], columns);
    let is_table = columns(line).into_iter().zip(next).any(|(head, row)| head > 0 && row >= head);
    let start = shorten(line, 40);
    Some(match () {
        () if line.starts_with("PK\x03\x04") => {
            "it is a zip archive; for an Inspect `.eval` log, use `inspect log convert --to json`"
                .to_owned()
        }
        () if line.contains('\0') => "it is binary data, and a trace is JSON".to_owned(),
        () if crate::syntax::looks_like_a_spec(text) => {
            "it looks like a spec, and a trace is JSON".to_owned()
        }
        () if is_table => format!("it looks like CSV (`{start}`), and a trace is JSON"),
        () => format!("it starts with `{start}`, and a trace is JSON"),
    })
}
