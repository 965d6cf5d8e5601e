//! Finds and compiles the spec that a command was given.

use std::path::{Path, PathBuf};

use trajc::Spec;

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
        Ok(split(&self.rules, self.spec.as_slice())?.0)
    }
}

pub fn load(path: &Path) -> Result<Spec, Error> {
    let name = path.display().to_string();
    if path.is_dir() || name == "-" {
        return Err(Error::hinted(format!("`{name}` is not a spec file"), SPEC_FIRST));
    }
    Spec::from_file(path).map(announce).map_err(|error| match error {
        trajc::Error::Io { .. } if name.contains([' ', '<']) => {
            Error::hinted(error.to_string(), "to give the rules themselves, use `-e`")
        }
        error => error.into(),
    })
}

/// The spec, which is the first of `paths` unless `-e` has given the rules, and the other paths.
pub fn split<'p>(rules: &[String], paths: &'p [PathBuf]) -> Result<(Spec, &'p [PathBuf]), Error> {
    match paths.split_first() {
        _ if !rules.is_empty() => {
            let spec = Spec::compile_named("<rules>", &rules.join("\n")).map_err(Error::Spec)?;
            Ok((announce(spec), paths))
        }
        Some((path, others)) => Ok((load(path)?, others)),
        None => Err(Error::hinted(
            "no spec was given",
            "name a `.traj` file, or give the rules with `-e`",
        )),
    }
}

fn announce(spec: Spec) -> Spec {
    terminal::diagnose(&spec.warnings());
    spec
}
