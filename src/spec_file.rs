//! Specs, tool lists and cases from files, however they were saved.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::analysis::ToolList;
use crate::diagnostic::line_ends;
use crate::error::Error;
use crate::limits;
use crate::spec::Spec;
use crate::trace::{Cases, plain_text};

impl Spec {
    /// Reads and compiles a `.traj` file. [`Summary`](crate::Summary) has an example.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is no spec, or does not compile.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes =
            read(path, limits::SPEC_BYTES).map_err(|it| Error::io("read the spec", path, it))?;
        // No statement starts with a bracket of these kinds.
        if matches!(bytes.trim_ascii_start().first(), Some(b'{' | b'[')) {
            return Err(Error::SpecIsJson(path.into()));
        }
        // The limit may have cut a character in two, and the size is then the thing to report.
        if let (Err(error), true) = (str::from_utf8(&bytes), bytes.len() <= limits::SPEC_BYTES) {
            let line =
                1 + line_ends(&String::from_utf8_lossy(&bytes[..error.valid_up_to()])).count();
            return Err(Error::SpecIsNotText { path: path.into(), line });
        }
        Ok(Self::compile_named(&path.display().to_string(), &String::from_utf8_lossy(&bytes))?)
    }
}

impl ToolList {
    /// Like [`parse`](Self::parse), for a file.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is no list of tools.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let parse = |bytes| Self::parse(&io::read_to_string(bytes)?).map_err(io::Error::other);
        let tools = read(path.as_ref(), limits::RUN_BYTES).map(io::Cursor::new).and_then(parse);
        tools.map_err(|error| Error::io("use the tool list", path.as_ref(), error))
    }
}

impl Cases {
    /// Like [`parse`](Self::parse), for a file.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is no list of cases.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, limit) = (path.as_ref(), limits::RUN_BYTES);
        let bytes = read(path, limit).and_then(|bytes| match bytes.len() > limit {
            true => Err(io::Error::other(format!("it is past the limit of {} MB", limit >> 20))),
            false => Ok(bytes),
        });
        let bytes = bytes.map_err(|error| Error::io("read the cases", path, error))?;
        let mut cases = Self::parse(&path.display().to_string(), bytes)?;
        cases.path = path.canonicalize().ok();
        Ok(cases)
    }
}

/// Reads one byte past `limit`, if there is one.
fn read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    plain_text(File::open(path)?)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
