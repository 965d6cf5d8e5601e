//! The traces that a command was given: files, folders and standard input.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Error;
use crate::trace::{Doubt, Format, ReadError};

pub struct Input {
    pub name: String,
    pub path: PathBuf,
    /// It was not named, but found in a folder.
    found: bool,
    /// In bytes, if known.
    pub size: Option<u64>,
    /// Its content, if it is in memory and has no path.
    text: Option<Arc<[u8]>>,
}

/// Every file that `paths` stand for, in a stable order, and the hidden folders that were left out.
pub fn list(paths: &[PathBuf]) -> Result<(Vec<Input>, Vec<String>), Error> {
    if paths.is_empty() {
        return Err(Error::hinted(
            "no trace was given",
            "name a file, a folder, or `-` for standard input",
        ));
    }
    let (mut inputs, mut hidden) = (Vec::new(), Vec::new());
    for path in paths {
        if !path.is_dir() || path.as_os_str() == "-" {
            inputs.push(Input::new(path, false));
            continue;
        }
        let before = inputs.len();
        let mut walk =
            walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(|error| {
                Error::new(format!("cannot read all of {}: {error}", path.display()))
            })?;
            if entry.file_type().is_file() {
                inputs.push(Input::new(entry.path(), true));
            } else if entry.depth() > 0
                && entry.file_type().is_dir()
                && entry.file_name().as_encoded_bytes().starts_with(b".")
            {
                hidden.push(format!("{}: it is a hidden folder", entry.path().display()));
                walk.skip_current_dir();
            }
        }
        if inputs.len() == before {
            return Err(Error::new(format!(
                "{}: the folder is empty, so there is nothing to check",
                path.display()
            )));
        }
    }
    if let Some(stdout) = super::identity::Target::stdout() {
        stdout.keep_apart("standard output", paths)?;
        inputs.retain(|input| !stdout.is_at(&input.path));
    }
    Ok((inputs, hidden))
}

impl Input {
    pub fn new(path: &Path, found: bool) -> Self {
        let name =
            if path.as_os_str() == "-" { "<stdin>".to_owned() } else { path.display().to_string() };
        let size =
            path.metadata().ok().filter(std::fs::Metadata::is_file).map(|metadata| metadata.len());
        Self { name, path: path.to_owned(), found, size, text: None }
    }

    pub fn in_memory(name: String, text: Arc<[u8]>) -> Self {
        Self { name, path: PathBuf::new(), found: false, size: None, text: Some(text) }
    }

    pub fn open(&self) -> std::io::Result<Box<dyn Read + Send>> {
        Ok(if let Some(text) = &self.text {
            Box::new(std::io::Cursor::new(Arc::clone(text)))
        } else if self.path.as_os_str() == "-" {
            Box::new(std::io::stdin())
        } else if self.found && self.size == Some(0) {
            // It may be a report that this command has begun to write since the folder was listed.
            Box::new(std::io::empty())
        } else {
            Box::new(std::fs::File::open(&self.path)?)
        })
    }

    /// Whether this error just shows that a folder has other files too. A `.json` file that is
    /// empty or broken is more likely the trace of a run that crashed, and is not passed over.
    pub fn is_bystander(&self, error: &ReadError) -> bool {
        let is_other = matches!(error.doubt, Doubt::NotJson | Doubt::Unclear);
        self.found && is_other && !claims_json(&self.name)
    }

    /// Whether it was found in a folder, and not named.
    pub fn is_found(&self) -> bool {
        self.found
    }

    pub fn is_companion(&self, format: &Format) -> bool {
        (format.is_companion)(&self.path)
    }
}

/// Whether a file's name says that it holds JSON, compressed or not.
pub fn claims_json(name: &str) -> bool {
    let name = name.to_lowercase();
    let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
    [".json", ".jsonl", ".ndjson"].iter().any(|ending| name.ends_with(ending))
}
