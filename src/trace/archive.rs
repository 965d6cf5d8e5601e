//! A zip archive as the one JSON text that a format says its members make.

use std::io::{self, Cursor, Read, Seek};

use either::Either;
use tempfile::SpooledTempFile;
use zip::{CompressionMethod, ZipArchive};

use super::encoding::decompressed;
use super::format::ArchivePart;
use super::registry::FORMATS;
use crate::limits;

pub const MAGIC: &[u8] = b"PK\x03\x04";

/// An archive that no format knows is given back as it is.
pub fn unpacked<R: Read>(mut reader: R) -> io::Result<impl Read + use<R>> {
    // The list of members is at the end, and a pipe cannot go back.
    let mut file = tempfile::spooled_tempfile(limits::SPOOL_BYTES);
    io::copy(&mut reader, &mut file)?;
    let archive = ZipArchive::new(file).map_err(damaged)?;
    let names = Vec::from_iter(archive.file_names());
    let Some(parts) = FORMATS.iter().find_map(|format| (format.archive)(&names)) else {
        let mut file = archive.into_inner();
        return file.rewind().map(|()| Either::Left(file));
    };
    let parts = parts.map_err(io::Error::other)?.into_iter();
    Ok(Either::Right(Unpacked { archive, parts, current: Cursor::default() }))
}

struct Unpacked {
    archive: ZipArchive<SpooledTempFile>,
    parts: std::vec::IntoIter<ArchivePart>,
    current: Cursor<Vec<u8>>,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            self.current = Cursor::new(match self.parts.next() {
                Some(ArchivePart::Text(text)) => text.into(),
                Some(ArchivePart::Member(index)) => self.member(index)?,
                None => return Ok(0),
            });
        }
        self.current.read(buffer)
    }
}

impl Unpacked {
    /// The `zip` crate's own Zstandard would need a C compiler for WebAssembly.
    fn member(&mut self, index: usize) -> io::Result<Vec<u8>> {
        let member = self.archive.by_index_raw(index).map_err(damaged)?;
        let (name, checksum) = (member.name().to_owned(), member.crc32());
        let reader: Box<dyn Read> = match member.compression() {
            CompressionMethod::STORE => Box::new(member),
            CompressionMethod::DEFLATE => Box::new(flate2::read::DeflateDecoder::new(member)),
            CompressionMethod::ZSTD => Box::new(decompressed(member)?),
            _ => return Err(io::Error::other(format!("`{name}` has an unknown compression"))),
        };
        let mut reader = flate2::CrcReader::new(reader.take(limits::RUN_BYTES as u64 + 1));
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map_err(|it| damaged(format!("`{name}`: {it}")))?;
        match () {
            () if bytes.len() > limits::RUN_BYTES => {
                let limit = limits::RUN_BYTES >> 20;
                Err(io::Error::other(format!("`{name}` is past the limit of {limit} MiB")))
            }
            () if reader.crc().sum() != checksum => {
                Err(damaged(format!("`{name}` has the wrong checksum")))
            }
            () => Ok(bytes),
        }
    }
}

fn damaged(cause: impl std::fmt::Display) -> io::Error {
    io::Error::new(
        io::ErrorKind::InvalidData,
        format!("damaged or incomplete zip archive: {cause}"),
    )
}
