//! Undoes what was done to a file in saving it: compression, UTF-16, a byte-order mark.

use std::io::{self, Cursor, Read};

use either::Either;

#[cfg(target_family = "wasm")]
use super::zstd;

const GZIP: &[u8] = b"\x1f\x8b";
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
/// `pzstd` starts with a frame for other readers to skip.
const ZSTD_SKIPPABLE: &[u8] = b"\x50\x2a\x4d\x18";

type Peeked<R> = io::Chain<Cursor<Vec<u8>>, R>;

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
