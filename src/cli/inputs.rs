//! The traces that a command was given, as one stream of chunks.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use crate::trace::{Chunk, Chunks, ReadError};

pub struct Input {
    pub name: String,
    path: PathBuf,
}

/// A chunk and the input that it is from.
pub type Piece = (Arc<Input>, Result<Chunk, ReadError>);

pub fn pieces(paths: Vec<PathBuf>) -> impl Iterator<Item = Piece> + Send {
    paths.into_iter().flat_map(|path| {
        let name =
            if path.as_os_str() == "-" { "<stdin>".to_owned() } else { path.display().to_string() };
        let input = Arc::new(Input { name, path });
        let (chunks, failure) = match input.open() {
            Ok(reader) => (Some(Chunks::new(reader, None)), None),
            Err(error) => (None, Some(Err(error.into()))),
        };
        chunks.into_iter().flatten().chain(failure).map(move |chunk| (Arc::clone(&input), chunk))
    })
}

impl Input {
    fn open(&self) -> std::io::Result<Box<dyn Read + Send>> {
        Ok(if self.path.as_os_str() == "-" {
            Box::new(std::io::stdin())
        } else {
            Box::new(std::fs::File::open(&self.path)?)
        })
    }
}
