//! Where reports go: standard output, and the files of `--output`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::identity::{Target, in_use};
use super::{Error, terminal};

/// Reads `junit=report.xml`.
pub fn destination<F: ValueEnum>(text: &str) -> Result<(F, PathBuf), String> {
    let names = F::value_variants()
        .iter()
        .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()));
    let expected = format!(
        "expected FORMAT=FILE, where FORMAT is one of {}",
        Vec::from_iter(names).join(", ")
    );
    let (format, path) =
        text.split_once('=').filter(|(_, path)| !path.is_empty()).ok_or(&expected)?;
    Ok((F::from_str(format, true).map_err(|_| expected)?, path.into()))
}

pub struct Outputs<F> {
    printed: F,
    files: Vec<(F, PathBuf, File)>,
}

impl<F: Copy + PartialEq> Outputs<F> {
    /// Empties the files at once: a path that cannot be written stops the job before it costs
    /// anything, and a job that fails leaves no earlier green report behind.
    pub fn create(
        printed: F,
        destinations: &[(F, PathBuf)],
        inputs: &[PathBuf],
    ) -> Result<Self, Error> {
        let (mut files, mut taken) = (Vec::new(), Vec::new());
        if let Some(stdout) = Target::stdout() {
            stdout.keep_apart("standard output", inputs)?;
            taken.push((stdout, "standard output".to_owned()));
        }
        for (format, path) in destinations {
            let (file, name) = (open(path, inputs)?, path.display().to_string());
            if let Some(target) = Target::of(&file) {
                if let Some((_, other)) = taken.iter().find(|(other, _)| *other == target) {
                    return Err(in_use(&name, other));
                }
                file.set_len(0).map_err(|error| cannot_write(path, &error))?;
                taken.push((target, name));
            }
            files.push((*format, path.clone(), file));
        }
        Ok(Self { printed, files })
    }

    pub fn prints(&self, format: F) -> bool {
        self.printed == format
    }

    pub fn wants(&self, format: F) -> bool {
        self.prints(format) || self.files.iter().any(|(wanted, ..)| *wanted == format)
    }

    /// Sends text wherever `format` is wanted. `render` is not called if that is nowhere.
    pub fn write(&self, format: F, render: impl FnOnce() -> String) -> Result<(), Error> {
        let text = if self.wants(format) { render() } else { return Ok(()) };
        let is_styled = text.contains('\x1b');
        for (_, path, file) in self.files.iter().filter(|(wanted, ..)| *wanted == format) {
            let written = if is_styled {
                (&*file).write_all(anstream::adapter::strip_str(&text).to_string().as_bytes())
            } else {
                (&*file).write_all(text.as_bytes())
            };
            written.map_err(|error| cannot_write(path, &error))?;
        }
        match (self.prints(format), is_styled) {
            (true, true) => terminal::print(&text).map(drop),
            (true, false) => terminal::print_data(&text).map(drop),
            (false, _) => Ok(()),
        }
    }

    /// Like [`write`](Self::write), for a report with no styles that may be too long to hold.
    pub fn stream(
        &self,
        format: F,
        render: impl Fn(&mut dyn Write) -> std::io::Result<()>,
    ) -> Result<(), Error> {
        for (_, path, file) in self.files.iter().filter(|(wanted, ..)| *wanted == format) {
            render(&mut &*file).map_err(|error| cannot_write(path, &error))?;
        }
        if self.prints(format) {
            terminal::written(render(&mut std::io::stdout().lock()))?;
        }
        Ok(())
    }
}

/// Opens a file for writing, with its content still there, unless it is among `inputs`.
///
/// Only an open file has an identity: `new/../runs.jsonl` names nothing until `new` is made.
pub fn open(path: &Path, inputs: &[PathBuf]) -> Result<File, Error> {
    let failed = |error| cannot_write(path, &error);
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(failed)?;
    let is_new = !path.try_exists().map_err(failed)?;
    let file =
        File::options().write(true).create(true).truncate(false).open(path).map_err(failed)?;
    let name = path.display().to_string();
    let apart = Target::of(&file).map_or(Ok(()), |target| target.keep_apart(&name, inputs));
    if apart.is_err() && is_new {
        // An empty file among the traces would stop the next command. The refusal matters more.
        let _ = path.canonicalize().and_then(std::fs::remove_file);
    }
    apart.map(|()| file)
}

pub fn cannot_write(path: &Path, error: &std::io::Error) -> Error {
    Error::new(format!("cannot write {}: {error}", path.display()))
}
