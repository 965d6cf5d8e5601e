//! Reads a file's link from its head, and puts linked files together.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use super::chunk::Chunk;
use super::error::ReadError;
use super::link::Link;
use super::options::ReadOptions;
use super::registry;
use super::text::Part;
use crate::json::Document;
use crate::limits;

impl Link {
    /// Asks the format of the first line that is recognised. `path` is absolute.
    pub fn read(file: impl Read, path: &Path, options: &ReadOptions) -> Option<Self> {
        let mut lines =
            BufReader::new(file.take(limits::LINK_BYTES)).split(b'\n').take(limits::LINK_LINES);
        while let Some(Ok(line)) = lines.next() {
            let Some(document) = Document::parse(String::from_utf8_lossy(&line)) else { continue };
            let Some((format, _)) = registry::detect(document.root(), options) else { continue };
            if let link @ Some(_) = (format.link?)(document.root(), path) {
                return link;
            }
        }
        None
    }
}

impl Chunk {
    /// Adds the text of another file, so that the two are read as one.
    pub fn append(&mut self, later: Self, file: &str) -> Result<(), ReadError> {
        if self.bytes.len() + later.bytes.len() > limits::RUN_BYTES {
            let limit = limits::RUN_BYTES >> 20;
            let cause = format!("with this file, its run is larger than the limit of {limit} MB");
            return Err(ReadError::new(None, cause));
        }
        self.bytes.push(b'\n');
        let (offset, file) = (self.bytes.len(), Some(Arc::from(file)));
        let moved = |part: Part| Part { offset: offset + part.offset, file: file.clone(), ..part };
        self.parts.extend(later.parts.into_iter().map(moved));
        self.bytes.extend(later.bytes);
        self.may_have_surrogates |= later.may_have_surrogates;
        Ok(())
    }
}
