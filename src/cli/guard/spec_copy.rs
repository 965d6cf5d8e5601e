//! A copy of the last spec that compiled, with the files that it uses, for while the spec is broken.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use trajc::{Files, Loader, Spec};

use crate::cli::Error;
use crate::cli::spec_file::{self, Source};

pub enum Enforced {
    Current(Spec),
    /// With what is wrong with the current one.
    Earlier(Spec, Error),
    Nothing(Error),
}

/// All that the compiler was given, so that it can be given the same again.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct SpecCopy {
    name: String,
    text: String,
    /// The file that each path means, by the file that it stands in.
    names: BTreeMap<String, BTreeMap<String, String>>,
    texts: BTreeMap<String, String>,
}

/// Copies are kept in the folder `state`, one for each spec, so a new session has them too.
pub fn compile(source: &Source, state: &Path) -> Enforced {
    let (path, mut recorder) = (state.join(file_name(source)), Recorder::default());
    match recorder.compile(source) {
        Ok(spec) => {
            // Without a copy a broken spec denies every call, which is safe.
            let _ = recorder.copy.save(state, &path);
            Enforced::Current(spec)
        }
        Err(error) => match SpecCopy::compile(&path) {
            Some(spec) => Enforced::Earlier(spec, error),
            None => Enforced::Nothing(error),
        },
    }
}

/// A build with another hasher finds no copy, and makes a new one.
fn file_name(source: &Source) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    let place = source.spec.as_deref().unwrap_or(Path::new("."));
    (std::path::absolute(place).ok(), &source.rules).hash(&mut hasher);
    format!("spec-{:016x}.copy", hasher.finish()).into()
}

impl SpecCopy {
    fn save(&self, folder: &Path, path: &Path) -> io::Result<()> {
        let bytes = serde_json::to_vec(self)?;
        if std::fs::read(path).is_ok_and(|saved| saved == bytes) {
            return Ok(());
        }
        let mut folders = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(folder)?;
        // Another hook may be reading it.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&bytes)?;
        file.persist(path)?;
        Ok(())
    }

    fn compile(path: &Path) -> Option<Spec> {
        let mut copy: Self = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
        let (name, text) = (copy.name.clone(), copy.text.clone());
        Spec::compile_with(&name, &text, &mut copy).ok()
    }
}

impl Loader for SpecCopy {
    fn locate(&mut self, from: &str, path: &str) -> io::Result<String> {
        let name = self.names.get(from).and_then(|names| names.get(path));
        Ok(name.ok_or(io::ErrorKind::NotFound)?.clone())
    }

    fn read(&mut self, name: &str) -> io::Result<String> {
        Ok(self.texts.get(name).ok_or(io::ErrorKind::NotFound)?.clone())
    }

    /// A hook runs no tests, so any folder will do for them.
    fn folder(&self, _name: &str) -> Option<PathBuf> {
        Some(PathBuf::new())
    }
}

/// Loads files from disk, and copies what it loads.
#[derive(Default)]
struct Recorder {
    files: Files,
    copy: SpecCopy,
}

impl Recorder {
    fn compile(&mut self, source: &Source) -> Result<Spec, Error> {
        let (name, text) = spec_file::open(&source.rules, source.spec.as_ref(), &mut self.files)?;
        let spec = Spec::compile_with(&name, &text, self).map_err(Error::Spec)?;
        (self.copy.name, self.copy.text) = (name, text);
        Ok(spec)
    }
}

impl Loader for Recorder {
    fn locate(&mut self, from: &str, path: &str) -> io::Result<String> {
        let name = self.files.locate(from, path)?;
        self.copy.names.entry(from.into()).or_default().insert(path.into(), name.clone());
        Ok(name)
    }

    fn read(&mut self, name: &str) -> io::Result<String> {
        let text = self.files.read(name)?;
        self.copy.texts.insert(name.into(), text.clone());
        Ok(text)
    }

    fn folder(&self, name: &str) -> Option<PathBuf> {
        self.files.folder(name)
    }
}
