//! Finds and compiles the spec that a command was given.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Error, terminal};
use crate::limits;
use crate::spec::Spec;

/// Takes the spec off the front of `paths`, unless `-e` has given the rules.
pub fn take(rules: &[String], paths: &mut Vec<PathBuf>) -> Result<Spec, Error> {
    if !rules.is_empty() {
        return compile("<rules>", &rules.join("\n"));
    }
    if paths.is_empty() {
        return Err(Error::hinted(
            "no spec was given",
            "name a `.traj` file, or give the rules with `-e`",
        ));
    }
    load(&paths.remove(0))
}

pub fn load(path: &Path) -> Result<Spec, Error> {
    let name = path.display().to_string();
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(limits::SPEC_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::new(format!("cannot read the spec {name}: {error}")))?;
    compile(&name, &String::from_utf8_lossy(&bytes))
}

fn compile(name: &str, text: &str) -> Result<Spec, Error> {
    let spec = Spec::compile_named(name, text).map_err(Error::Spec)?;
    terminal::diagnose(&spec.warnings());
    Ok(spec)
}
