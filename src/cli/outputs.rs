//! Where reports go: standard output, and the files of `--output`.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::{Error, terminal};
use crate::report::style::plain;

/// Reads `junit=report.xml`.
pub fn destination<F: ValueEnum>(text: &str) -> Result<(F, PathBuf), String> {
    let names = F::value_variants()
        .iter()
        .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()));
    let expected =
        format!("expected FORMAT=FILE, where FORMAT is {}", crate::text::list(names, "or"));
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
        let (mut files, mut taken) = (Vec::new(), inputs.to_vec());
        for (format, path) in destinations {
            refuse_to_overwrite(path, &taken)?;
            files.push((*format, path.clone(), create(path, true)?));
            taken.push(path.clone());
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
                (&*file).write_all(plain(&text).as_bytes())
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
}

/// `others` may have folders of traces, where a report would replace a trace or be read as one.
pub fn refuse_to_overwrite(path: &Path, others: &[PathBuf]) -> Result<(), Error> {
    let real = path.canonicalize().ok().filter(|real| real.is_file());
    let is_data = path
        .extension()
        .is_some_and(|ending| ["json", "jsonl", "ndjson"].iter().any(|json| ending == *json));
    let folder = std::path::absolute(path)
        .ok()
        .and_then(|path| path.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok()));
    for (other, place) in
        others.iter().filter_map(|other| Some((other, other.canonicalize().ok()?)))
    {
        if real.as_ref() == Some(&place) {
            return Err(Error::new(format!(
                "{} is in use by this command, and will not be overwritten",
                path.display()
            )));
        }
        if is_data && folder.as_ref().is_some_and(|folder| folder.starts_with(&place)) {
            let message =
                format!("{} would be among the traces in {}", path.display(), other.display());
            return Err(Error::hinted(message, "write it to another folder"));
        }
    }
    Ok(())
}

pub fn create(path: &Path, truncate: bool) -> Result<File, Error> {
    let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    let file = folder
        .and_then(|()| File::options().write(true).create(true).truncate(truncate).open(path));
    file.map_err(|error| cannot_write(path, &error))
}

pub fn cannot_write(path: &Path, error: &std::io::Error) -> Error {
    Error::new(format!("cannot write {}: {error}", path.display()))
}
