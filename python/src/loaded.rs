//! The files that a spec uses, as plain data. A pickled spec compiles from them, with no disk.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use pyo3::prelude::*;
use trajc::{Files, Loader};

use crate::errors::spec_error;

/// All that a [`Files`] answered while one spec compiled.
#[derive(Default, FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Loaded {
    /// From a file's name and a path in it to the name of the file that the path means.
    names: BTreeMap<(String, String), String>,
    texts: BTreeMap<String, String>,
    folders: BTreeMap<String, PathBuf>,
}

impl Loader for Loaded {
    fn locate(&mut self, from: &str, path: &str) -> io::Result<String> {
        let name = self.names.get(&(from.to_owned(), path.to_owned()));
        Ok(name.ok_or(io::ErrorKind::NotFound)?.clone())
    }

    fn read(&mut self, name: &str) -> io::Result<String> {
        Ok(self.texts.get(name).ok_or(io::ErrorKind::NotFound)?.clone())
    }

    fn folder(&self, name: &str) -> Option<PathBuf> {
        self.folders.get(name).cloned()
    }
}

struct Recorder {
    files: Files,
    loaded: Loaded,
}

impl Recorder {
    /// The program may move to another folder before it runs the spec's tests.
    fn note_folder(&mut self, name: &str) {
        let folder = self.files.folder(name).and_then(|it| std::path::absolute(it.join(".")).ok());
        self.loaded.folders.extend(folder.map(|folder| (name.to_owned(), folder)));
    }

    fn record(files: Files, name: &str, text: &str) -> Result<Loaded, trajc::Error> {
        let mut recorder = Self { files, loaded: Loaded::default() };
        recorder.note_folder(name);
        trajc::Spec::compile_with(name, text, &mut recorder)?;
        Ok(recorder.loaded)
    }
}

impl Loader for Recorder {
    fn locate(&mut self, from: &str, path: &str) -> io::Result<String> {
        let name = self.files.locate(from, path)?;
        self.loaded.names.insert((from.to_owned(), path.to_owned()), name.clone());
        Ok(name)
    }

    fn read(&mut self, name: &str) -> io::Result<String> {
        let text = self.files.read(name)?;
        self.note_folder(name);
        self.loaded.texts.insert(name.to_owned(), text.clone());
        Ok(text)
    }
}

/// The text of a spec's file however it was saved, its name, and the files that it uses.
#[pyfunction]
pub fn read_spec(py: Python, path: PathBuf) -> PyResult<(String, String, Loaded)> {
    let read = || {
        let (name, mut files) = (path.display().to_string(), Files::new());
        let text = files.open(&path)?;
        Recorder::record(files, &name, &text).map(|loaded| (text, name, loaded))
    };
    py.detach(read).map_err(spec_error)
}

/// The files that `text` uses, from the current folder.
#[pyfunction]
pub fn read_used(py: Python, text: &str, name: &str) -> PyResult<Loaded> {
    py.detach(|| Recorder::record(Files::new(), name, text)).map_err(spec_error)
}
