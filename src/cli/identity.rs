//! Keeps a command from writing to a file that it reads, by whatever name it reaches the file.

use std::fs::File;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::Error;

/// A regular file that the command writes. Terminals, pipes and devices may be shared freely.
#[derive(PartialEq, Eq)]
pub struct Target(Handle);

impl Target {
    pub fn of(file: &File) -> Option<Self> {
        Self::regular(file.try_clone().and_then(Handle::from_file).ok()?)
    }

    pub fn stdout() -> Option<Self> {
        Self::regular(Handle::stdout().ok()?)
    }

    fn regular(handle: Handle) -> Option<Self> {
        handle.as_file().metadata().ok()?.is_file().then_some(Self(handle))
    }

    /// Whether reading `path`, which may be `-`, would read this file.
    pub fn is_at(&self, path: &Path) -> bool {
        if path.as_os_str() == "-" {
            return Handle::stdin().is_ok_and(|handle| handle == self.0);
        }
        // Opening a named pipe would wait for its writer.
        path.is_file() && Handle::from_path(path).is_ok_and(|handle| handle == self.0)
    }

    /// Refuses a file that is one of `inputs`, or a trace in one that is a folder.
    pub fn keep_apart(&self, name: &str, inputs: &[PathBuf]) -> Result<(), Error> {
        for input in inputs {
            if self.is_at(input) {
                let input = if input.as_os_str() == "-" { Path::new("<stdin>") } else { input };
                return Err(in_use(name, &input.display().to_string()));
            }
            if input.is_dir() && files_in(input).any(|file| self.is_at(&file) && is_trace(&file)) {
                let message = format!("{name} would be among the traces in {}", input.display());
                return Err(Error::hinted(message, "write it to another folder"));
            }
        }
        Ok(())
    }
}

/// `other` is the name under which the command already uses the file.
pub fn in_use(name: &str, other: &str) -> Error {
    let message = format!("{name} is in use by this command, and will not be overwritten");
    if name == other {
        Error::new(message)
    } else {
        Error::hinted(message, format!("it is the same file as {other}"))
    }
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_read = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        !(is_hidden && entry.depth() > 0 && entry.file_type().is_dir())
    };
    let walk = walkdir::WalkDir::new(folder).follow_links(true).into_iter();
    walk.filter_entry(is_read).flatten().map(walkdir::DirEntry::into_path)
}

/// By its name or its content. Any other file, such as an earlier `report.md`, may be replaced.
fn is_trace(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.split('.').skip(1).any(|ending| ending.contains("json"))
        || File::open(path).is_ok_and(|file| trajc::read_runs(file).any(|run| run.is_ok()))
}
