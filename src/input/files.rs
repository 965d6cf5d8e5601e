//! The files and streams that a caller's sources stand for.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::pipeline::lock;
use crate::error::Error;
use crate::trace::{Format, journal};

pub enum Source {
    Path(PathBuf),
    Open(Input),
}

type Stream = Box<dyn Read + Send>;

pub struct Input {
    pub name: String,
    /// Empty for a stream.
    pub path: PathBuf,
    /// It was not named, but found in a folder.
    pub is_found: bool,
    /// In bytes, if known.
    pub size: Option<u64>,
    stream: Mutex<Option<Stream>>,
}

#[derive(Default)]
pub struct Listing {
    /// In a stable order.
    pub inputs: Vec<Input>,
    pub hidden_folders: Vec<PathBuf>,
}

impl Listing {
    pub fn new(sources: Vec<Source>) -> Result<Self, Error> {
        let mut listing = Self::default();
        for source in sources {
            match source {
                Source::Path(path) if path.is_dir() => listing.add_folder(&path)?,
                Source::Path(path) => listing.inputs.push(Input::file(&path, false)),
                Source::Open(input) => listing.inputs.push(input),
            }
        }
        Ok(listing)
    }

    fn add_folder(&mut self, path: &Path) -> Result<(), Error> {
        let before = self.inputs.len();
        let mut walk =
            walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(|it| Error::io("read all of", path, io::Error::other(it)))?;
            let is_hidden =
                entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
            let is_cache = entry.path().extension().is_some_and(|it| it == journal::CACHE_ENDING);
            if entry.file_type().is_file() && !is_cache {
                self.inputs.push(Input::file(entry.path(), true));
            } else if is_hidden && entry.file_type().is_dir() {
                self.hidden_folders.push(entry.into_path());
                walk.skip_current_dir();
            }
        }
        if self.inputs.len() == before { Err(Error::EmptyFolder(path.into())) } else { Ok(()) }
    }
}

impl Input {
    pub fn file(path: &Path, is_found: bool) -> Self {
        let size = path.metadata().ok().filter(std::fs::Metadata::is_file).map(|it| it.len());
        let name = path.display().to_string();
        Self { name, path: path.to_owned(), is_found, size, stream: Mutex::default() }
    }

    pub fn stream(name: String, stream: Stream, size: Option<u64>) -> Self {
        Self { name, path: PathBuf::new(), is_found: false, size, stream: Mutex::new(Some(stream)) }
    }

    /// A stream can be opened once.
    pub fn open(&self) -> io::Result<Stream> {
        Ok(match lock(&self.stream).take() {
            Some(stream) => stream,
            // It may be a report that the caller has begun to write since the folder was listed.
            None if self.is_found && self.size == Some(0) => Box::new(io::empty()),
            None => Box::new(std::fs::File::open(&self.path)?),
        })
    }

    pub fn is_companion(&self, format: &Format) -> bool {
        (format.is_companion)(&self.path)
    }

    /// Whether its name says that it holds JSON, compressed or not.
    pub fn claims_json(&self) -> bool {
        let name = self.name.to_lowercase();
        let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
        [".json", ".jsonl", ".ndjson"].iter().any(|ending| name.ends_with(ending))
    }
}
