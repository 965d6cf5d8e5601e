//! Bytes that are set aside: in memory while they are few, and then in a temporary file.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use tempfile::SpooledTempFile;

use crate::limits;

const PENDING_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub struct Scratch {
    file: SpooledTempFile,
    /// Appended, and not yet written.
    pending: Vec<u8>,
    length: u64,
}

impl Default for Scratch {
    fn default() -> Self {
        // WebAssembly has no files.
        let most = if cfg!(target_family = "wasm") { usize::MAX } else { limits::SPOOL_BYTES };
        Self { file: tempfile::spooled_tempfile(most), pending: Vec::new(), length: 0 }
    }
}

impl Scratch {
    pub fn len(&self) -> u64 {
        self.length
    }

    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.pending.extend(bytes);
        self.length += bytes.len() as u64;
        if self.pending.len() >= PENDING_BYTES { self.flush() } else { Ok(()) }
    }

    /// Adds the bytes in `range` to `out`.
    pub fn read(&mut self, range: Range<u64>, out: &mut Vec<u8>) -> io::Result<()> {
        self.flush()?;
        let start = out.len();
        out.resize(start + (range.end - range.start) as usize, 0);
        self.file.seek(SeekFrom::Start(range.start))?;
        self.file.read_exact(&mut out[start..]).map_err(failed)
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(&self.pending).map_err(failed)?;
        self.pending.clear();
        self.pending.shrink_to(2 * PENDING_BYTES);
        Ok(())
    }
}

fn failed(error: io::Error) -> io::Error {
    io::Error::other(format!("the temporary folder cannot hold what has to wait: {error}"))
}
