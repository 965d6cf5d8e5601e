//! Finds and compiles the spec that a command was given.

use std::path::{Path, PathBuf};

use trajc::{Files, Spec};

use super::ending::SPEC_FIRST;
use super::{Error, Exit, terminal};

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

/// For a command that takes each of several specs by itself.
#[derive(clap::Args)]
pub struct Sources {
    /// The specs, unless -e is given
    #[arg(value_name = "SPEC", required_unless_present = "rules", conflicts_with = "rules")]
    specs: Vec<PathBuf>,
    /// Rules in place of a spec file
    #[arg(short = 'e', long = "rules", value_name = "RULES")]
    rules: Vec<String>,
}

impl Sources {
    /// One that cannot be used does not stop the others. The worst status counts.
    pub fn each(&self, job: impl Fn(&Spec) -> Result<Exit, Error>) -> Result<Exit, Error> {
        let run = |path| job(&compile(&self.rules, path).spec()?);
        let exits = self
            .specs
            .iter()
            .map(|it| run(Some(it)).inspect_err(terminal::report).unwrap_or(Exit::Unable));
        exits.max_by_key(|exit| exit.code()).map_or_else(|| run(None), Ok)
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
    let result = open(rules, path, &mut files)
        .and_then(|(name, text)| Spec::compile_with(&name, &text, &mut files).map_err(Error::Spec));
    Compiled { result, files: files.paths().map(Path::to_owned).collect() }
}

/// The name and the text of what [`compile`] compiles.
pub fn open(
    rules: &[String],
    path: Option<&PathBuf>,
    files: &mut Files,
) -> Result<(String, String), Error> {
    match path {
        _ if !rules.is_empty() => Ok(("<rules>".into(), rules.join("\n"))),
        Some(path) => read(path, files),
        None => Err(Error::hinted(
            "no spec was given",
            "name a `.traj` file, or give the rules with `-e`",
        )),
    }
}

pub fn load(path: &Path) -> Result<Spec, Error> {
    compile(&[], Some(&path.to_owned())).spec()
}

fn read(path: &Path, files: &mut Files) -> Result<(String, String), Error> {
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
    Ok((name, text))
}
