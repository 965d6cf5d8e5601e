//! The files of one spec as the editor has them: an open file counts as it is typed, not as saved.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use gen_lsp_types::{Location, Uri};
use trajc::{Files, Loader, Place};

use super::text::Text;

#[derive(Clone)]
pub struct Source {
    pub uri: Uri,
    pub text: Text,
}

/// The open files, by [`identity`].
pub type Open = HashMap<Uri, Source>;

/// The same for every path and link to a file.
pub fn identity(uri: &Uri) -> Uri {
    let path = uri.to_file_path().ok().and_then(|path| path.canonicalize().ok());
    path.and_then(|path| Uri::from_file_path(path).ok()).unwrap_or_else(|| uri.clone())
}

/// The files that a spec has read, by the names that the library calls them.
#[derive(Default)]
pub struct Sources(HashMap<String, Source>);

impl Sources {
    pub fn get(&self, name: &str) -> Option<&Source> {
        self.0.get(name)
    }

    /// A pack is no file, so it has none.
    pub fn location(&self, place: &Place) -> Option<Location> {
        let Source { uri, text } = self.get(&place.file)?;
        Some(Location { uri: uri.clone(), range: text.range(place.span.clone()) })
    }

    /// `file` is an [`identity`].
    pub fn has(&self, file: &Uri) -> bool {
        self.0.values().any(|source| identity(&source.uri) == *file)
    }
}

pub struct Reader<'o> {
    /// The name of the file that the spec starts in.
    pub root: String,
    pub sources: Sources,
    files: Files,
    open: &'o Open,
}

impl<'o> Reader<'o> {
    pub fn new(root: &Source, open: &'o Open) -> Self {
        let (path, mut files) = (root.uri.to_file_path().ok(), Files::new());
        // That only makes the file known. What is on disk may be missing or out of date.
        let _ = path.as_ref().filter(|path| path.is_file()).map(|path| files.open(path));
        let name = path.map_or_else(|| root.uri.to_string(), |path| path.display().to_string());
        Self { sources: Sources([(name.clone(), root.clone())].into()), root: name, files, open }
    }
}

impl Loader for Reader<'_> {
    fn locate(&mut self, from: &str, path: &str) -> io::Result<String> {
        let whole = self.folder(from).unwrap_or_default().join(path);
        self.files.locate(from, &whole.to_string_lossy())
    }

    fn read(&mut self, name: &str) -> io::Result<String> {
        let uri = Uri::from_file_path(std::path::absolute(name)?);
        let uri = uri.map_err(|()| io::Error::other("its path is no address"))?;
        let source = match self.open.get(&identity(&uri)) {
            Some(source) => source.clone(),
            None => Source { uri, text: Text::new(self.files.read(name)?) },
        };
        let content = source.text.content.clone();
        self.sources.0.insert(name.to_owned(), source);
        Ok(content)
    }

    fn folder(&self, name: &str) -> Option<PathBuf> {
        match Path::new(name) {
            unsaved if unsaved.is_absolute() && !unsaved.exists() => {
                unsaved.parent().map(Into::into)
            }
            _ => self.files.folder(name),
        }
    }
}
