//! Undoes what was done to a file in saving it: compression, zip, protobuf, UTF-16, a byte-order mark.

use std::io::{self, Cursor, Read};

use either::Either;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::archive;
use super::protobuf::{self, Framing};
#[cfg(target_family = "wasm")]
use super::zstd;

const GZIP: &[u8] = b"\x1f\x8b";
const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
/// `pzstd` starts with a frame for other readers to skip.
const ZSTD_SKIPPABLE: &[u8] = b"\x50\x2a\x4d\x18";

/// Plain UTF-8 from input that may be compressed, may be UTF-16, and may have a byte-order mark.
///
/// Bytes that are not UTF-8 pass through, so that the caller can say where they are.
pub fn plain_text<R: Read>(reader: R) -> io::Result<impl Read + use<R>> {
    decompressed(reader).map(utf8)
}

/// The same for a trace, which may also be an archive or protobuf.
pub fn plain<R: Read>(reader: R) -> io::Result<impl Read + use<R>> {
    without_protobuf(unzipped(decompressed(reader)?)?).map(utf8)
}

fn utf8<R: Read>(bytes: R) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// The first bytes, and a reader that still starts with them.
fn peek<R: Read>(mut reader: R, count: u64) -> io::Result<(Vec<u8>, impl Read + use<R>)> {
    let mut head = Vec::new();
    (&mut reader).take(count).read_to_end(&mut head)?;
    Ok((head.clone(), Cursor::new(head).chain(reader)))
}

fn unzipped<R: Read>(reader: R) -> io::Result<impl Read + use<R>> {
    let (magic, reader) = peek(reader, 4)?;
    Ok(match &magic[..] {
        archive::MAGIC => Either::Left(archive::unpacked(reader)?),
        _ => Either::Right(reader),
    })
}

pub fn decompressed<R: Read>(reader: R) -> io::Result<impl Read + use<R>> {
    let (magic, reader) = peek(reader, 4)?;
    Ok(match &magic[..] {
        magic if magic.starts_with(GZIP) => {
            Either::Left(Either::Left(flate2::read::MultiGzDecoder::new(reader)))
        }
        ZSTD | ZSTD_SKIPPABLE => Either::Left(Either::Right(zstd::Decoder::new(reader)?)),
        _ => Either::Right(reader),
    })
}

fn without_protobuf<R: Read>(reader: R) -> io::Result<impl Read + use<R>> {
    let (head, reader) = peek(reader, protobuf::HEAD)?;
    let decompress = |message: Vec<u8>| {
        let mut bytes = Vec::new();
        let mut reader = decompressed(&message[..])?.take(crate::limits::RUN_BYTES as u64 + 1);
        reader.read_to_end(&mut bytes).map(|_| bytes)
    };
    Ok(match Framing::of(&head) {
        Some(framing) => Either::Left(protobuf::Decoder::new(reader, framing, decompress)),
        None => Either::Right(reader),
    })
}
