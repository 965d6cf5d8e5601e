//! Finds and compiles the spec that a command was given.

use std::path::{Path, PathBuf};

use trajc::{Files, Spec};

use super::ending::SPEC_FIRST;
use super::{Error, terminal};

/// For a command that takes one spec and no trace.
#[derive(clap::Args)]
pub struct Source {
    /// The spec, unless -e is given
    #[arg(required_unless_present = "rules", conflicts_with = "rules")]
    pub spec: Option<PathBuf>,
    /// Rules in place of a spec file
    #[arg(short = 'e', long = "rules", value_name = "RULES")]
    pub rules: Vec<String>,
}

impl Source {
    pub fn compile(&self) -> Result<Spec, Error> {
        compile(&self.rules, self.spec.as_ref()).spec()
    }
}

/// A spec or its error, not yet reported. Its files must be known before any output is opened.
pub struct Compiled {
    result: Result<Spec, Error>,
    /// The spec's own file and those that it uses, as far as they were found.
    pub files: Vec<PathBuf>,
}

impl Compiled {
    /// Prints the spec's warnings.
    pub fn spec(self) -> Result<Spec, Error> {
        self.result.inspect(|spec| terminal::diagnose(&spec.warnings()))
    }
}

/// The rules of `-e`, or else the spec at `path`.
pub fn compile(rules: &[String], path: Option<&PathBuf>) -> Compiled {
    let mut files = Files::new();
    let result = match path {
        _ if !rules.is_empty() => {
            Spec::compile_with("<rules>", &rules.join("\n"), &mut files).map_err(Error::Spec)
        }
        Some(path) => read(path, &mut files),
        None => Err(Error::hinted(
            "no spec was given",
            "name a `.traj` file, or give the rules with `-e`",
        )),
    };
    Compiled { result, files: files.paths().map(Path::to_owned).collect() }
}

pub fn load(path: &Path) -> Result<Spec, Error> {
    compile(&[], Some(&path.to_owned())).spec()
}

fn read(path: &Path, files: &mut Files) -> Result<Spec, Error> {
    let name = path.display().to_string();
    if path.is_dir() || name == "-" {
        return Err(Error::hinted(format!("`{name}` is not a spec file"), SPEC_FIRST));
    }
    let text = files.open(path).map_err(|error| match error {
        trajc::Error::Io { .. } if name.contains([' ', '<']) => {
            Error::hinted(error.to_string(), "to give the rules themselves, use `-e`")
        }
        error => error.into(),
    })?;
    Spec::compile_with(&name, &text, files).map_err(Error::Spec)
}
