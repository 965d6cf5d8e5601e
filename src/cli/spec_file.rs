//! Finds and compiles the spec that a command was given.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Error, terminal};
use crate::analysis::{Finding, ToolList};
use crate::limits;
use crate::spec::Spec;

const ORDER: &str = "the spec comes first, then the traces: `trajc check rules.traj runs.jsonl`; `trajc diff` compares runs";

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
    compile(&path.display().to_string(), &read(path)?)
}

/// What the spec names that the tool list at `path`, if there is one, does not have.
pub fn check_tools(spec: &Spec, path: Option<&Path>) -> Result<Vec<Finding>, Error> {
    let Some(path) = path else { return Ok(Vec::new()) };
    let unusable = |cause: &dyn std::fmt::Display| {
        Error::new(format!("cannot use the tool list {}: {cause}", path.display()))
    };
    let reader = std::fs::File::open(path).and_then(crate::trace::plain);
    let text = reader
        .and_then(|reader| std::io::read_to_string(reader.take(limits::RUN_BYTES as u64)))
        .map_err(|error| unusable(&error))?;
    Ok(spec.check_tools(&ToolList::parse(&text).map_err(|error| unusable(&error))?))
}

/// The spec, which is the first of `paths` unless `-e` has given the rules, and the other paths.
pub fn split<'p>(rules: &[String], paths: &'p [PathBuf]) -> Result<(Spec, &'p [PathBuf]), Error> {
    match paths.split_first() {
        _ if !rules.is_empty() => Ok((compile("<rules>", &rules.join("\n"))?, paths)),
        Some((path, others)) => Ok((load(path)?, others)),
        None => Err(Error::hinted(
            "no spec was given",
            "name a `.traj` file, or give the rules with `-e`",
        )),
    }
}

/// The text of a spec file, however it was saved.
pub fn read(path: &Path) -> Result<String, Error> {
    let name = path.display().to_string();
    if path.is_dir() || name == "-" {
        return Err(Error::hinted(format!("`{name}` is not a spec file"), ORDER));
    }
    let mut bytes = Vec::new();
    let reader = std::fs::File::open(path).and_then(crate::trace::plain);
    reader
        .and_then(|reader| reader.take(limits::SPEC_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| {
            let message = format!("cannot read the spec {name}: {error}");
            if name.contains([' ', '<']) {
                Error::hinted(message, "to give the rules themselves, use `-e`")
            } else {
                Error::new(message)
            }
        })?;
    // No statement starts with a bracket of these kinds.
    if matches!(bytes.trim_ascii_start().first(), Some(b'{' | b'[')) {
        let message = format!("{name} is JSON, not a spec");
        let namesake = "SWE-agent's `.traj` files are traces that just share the ending; a spec is rules such as `a < b`";
        return Err(Error::hinted(message, if name.ends_with(".traj") { namesake } else { ORDER }));
    }
    match std::str::from_utf8(&bytes) {
        Err(error) if bytes.len() <= limits::SPEC_BYTES => {
            let valid = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
            let line = 1 + crate::diagnostic::line_ends(&valid).count();
            Err(Error::hinted(
                format!("{name}:{line}: this is not UTF-8 text"),
                "save the spec as UTF-8",
            ))
        }
        _ => Ok(String::from_utf8_lossy(&bytes).into_owned()),
    }
}

fn compile(name: &str, text: &str) -> Result<Spec, Error> {
    let spec = Spec::compile_named(name, text).map_err(Error::Spec)?;
    terminal::diagnose(&spec.warnings());
    Ok(spec)
}
