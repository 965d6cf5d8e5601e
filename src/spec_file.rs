//! Specs, tool lists and cases from files, however they were saved.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use same_file::Handle;

use crate::analysis::ToolList;
use crate::compile::Loader;
use crate::diagnostic::line_ends;
use crate::error::Error;
use crate::limits;
use crate::spec::Spec;
use crate::trace::{Cases, plain_text};

impl Spec {
    /// Reads and compiles a `.traj` file, and the files that it uses. [`Summary`](crate::Summary)
    /// has an example.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is no spec, or does not compile.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, mut files) = (path.as_ref(), Files::new());
        let text = files.open(path)?;
        Ok(Self::compile_with(&path.display().to_string(), &text, &mut files)?)
    }
}

/// The [`Loader`] of files on disk, for one spec. A file counts once, by whatever path or link it is
/// reached. The paths in a spec that is no file start at the current folder.
///
/// ```
/// let mut files = trajc::Files::new();
/// let spec = trajc::Spec::compile_with("<rules>", r#"use "examples/refund/refund.traj""#, &mut files)?;
/// assert_eq!((spec.rules().len(), files.paths().count()), (4, 1));
/// # Ok::<(), trajc::CompileError>(())
/// ```
#[derive(Debug, Default)]
pub struct Files {
    found: Vec<Found>,
}

#[derive(Debug)]
struct Found {
    name: String,
    path: PathBuf,
    /// A pipe has none.
    identity: Option<Handle>,
}

impl Files {
    /// A loader that has found no file yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads the file that a spec starts in. Compile it under the name `path.display()`.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is no spec.
    pub fn open(&mut self, path: impl AsRef<Path>) -> Result<String, Error> {
        let path = path.as_ref();
        let identity = path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        self.found.push(Found { name: path.display().to_string(), path: path.into(), identity });
        read_spec(path)
    }

    /// The files that it has found, even if the spec did not compile.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.found.iter().map(|found| &*found.path)
    }

    fn named(&self, name: &str) -> Option<&Found> {
        self.found.iter().find(|found| found.name == name)
    }
}

impl Loader for Files {
    fn locate(&mut self, from: &str, path: &str) -> io::Result<String> {
        let path = shortest(&self.folder(from).unwrap_or_default().join(path));
        let name = path.display().to_string();
        let metadata = path.metadata().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::new(error.kind(), format!("there is no {name}")),
            _ => error,
        })?;
        // Opening a named pipe would wait for its writer.
        if !metadata.is_file() {
            return Err(io::Error::other(format!("{name} is not a regular file")));
        }
        let identity = Some(Handle::from_path(&path)?);
        if let Some(same) = self.found.iter().find(|found| found.identity == identity) {
            return Ok(same.name.clone());
        }
        self.found.push(Found { name: name.clone(), path, identity });
        Ok(name)
    }

    fn read(&mut self, name: &str) -> io::Result<String> {
        let found = self.named(name).ok_or(io::ErrorKind::NotFound)?;
        read_spec(&found.path).map_err(|error| match error {
            Error::Io { source, .. } => source,
            error => io::Error::other(error),
        })
    }

    /// That of a link's target, so that a file means the same by every path.
    fn folder(&self, name: &str) -> Option<PathBuf> {
        let file = self.named(name).filter(|found| found.identity.is_some());
        let Some(Found { path, .. }) = file else { return Some(PathBuf::new()) };
        let target = path.is_symlink().then(|| path.canonicalize().ok()).flatten();
        target.as_deref().unwrap_or(path).parent().map(Path::to_owned)
    }
}

/// The path with no `.`, and no `..` but those that lead out of its start or of a link.
fn shortest(path: &Path) -> PathBuf {
    let mut short = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        let is_plain_folder =
            || short.file_name().is_some() && short.is_dir() && !short.is_symlink();
        if part == Component::ParentDir && is_plain_folder() {
            short.pop();
        } else {
            short.push(part);
        }
    }
    if short.as_os_str().is_empty() { ".".into() } else { short }
}

fn read_spec(path: &Path) -> Result<String, Error> {
    let bytes =
        read(path, limits::SPEC_BYTES).map_err(|it| Error::io("read the spec", path, it))?;
    // No statement starts with a bracket of these kinds.
    if matches!(bytes.trim_ascii_start().first(), Some(b'{' | b'[')) {
        return Err(Error::SpecIsJson(path.into()));
    }
    // The limit may have cut a character in two, and the size is then the thing to report.
    if let (Err(error), true) = (str::from_utf8(&bytes), bytes.len() <= limits::SPEC_BYTES) {
        let line = 1 + line_ends(&String::from_utf8_lossy(&bytes[..error.valid_up_to()])).count();
        return Err(Error::SpecIsNotText { path: path.into(), line });
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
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
