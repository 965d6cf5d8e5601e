//! `trajc fmt`

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use trajc::MAX_SPEC_BYTES;

use super::outputs::cannot_write;
use super::terminal::paint;
use super::{Error, Exit, terminal};

/// Format specs in place, keeping their comments.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Spec files, or `-` to format standard input to standard output
    #[arg(value_name = "SPEC", required = true)]
    paths: Vec<PathBuf>,
    /// Change nothing: show what would change, and exit with 1 if anything would
    #[arg(long)]
    check: bool,
}

const EXAMPLES: &str = "Examples:\n  trajc fmt refund.traj\n  trajc fmt --check specs/*.traj";

/// After this long, a diff settles for being right without being the shortest.
const DIFF_PATIENCE: Duration = Duration::from_secs(2);

pub fn run(arguments: &Arguments) -> Result<Exit, Error> {
    let exits = arguments.paths.iter().map(|path| {
        format(path, arguments.check).unwrap_or_else(|error| {
            terminal::report(&error);
            Exit::Unable
        })
    });
    Ok(exits.max_by_key(|exit| exit.code()).unwrap_or(Exit::Success))
}

fn format(path: &Path, check: bool) -> Result<Exit, Error> {
    let is_piped = path.as_os_str() == "-";
    let (name, text) = if is_piped {
        ("<stdin>".to_owned(), read("<stdin>", Ok(io::stdin()))?)
    } else {
        let name = path.display().to_string();
        if path.is_dir() {
            let hint = format!("name the specs in it: `{}`", path.join("*.traj").display());
            return Err(Error::hinted(format!("{name} is a folder"), hint));
        }
        let text = read(&name, File::open(path))?;
        (name, text)
    };
    let formatted = trajc::format_named(&name, &text).map_err(Error::Spec)?;
    if is_piped && !check {
        terminal::print_data(&formatted)?;
    } else if formatted != text {
        if check {
            terminal::print(&diff(&name, &text, &formatted))?;
            return Ok(Exit::Failed);
        }
        replace(path, &formatted).map_err(|error| cannot_write(path, &error))?;
    }
    Ok(Exit::Success)
}

/// The text exactly as it is stored. What was decoded on the way in could not be written back.
fn read(name: &str, reader: io::Result<impl Read>) -> Result<String, Error> {
    let mut bytes = Vec::new();
    reader
        .and_then(|reader| reader.take(MAX_SPEC_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::new(format!("cannot read the spec {name}: {error}")))?;
    // The limit may have cut a character in two, and the size is then the thing to report.
    if bytes.len() <= MAX_SPEC_BYTES && std::str::from_utf8(&bytes).is_err() {
        let hint = "to format the spec, save it as UTF-8, uncompressed";
        return Err(Error::hinted(format!("{name} is not UTF-8 text"), hint));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn diff(name: &str, old: &str, new: &str) -> String {
    let changes = similar::TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(old, new);
    let hunks = changes.unified_diff().to_string().replace("\r\n", "\n").replace('\r', "\n");
    let header = [format!("--- {name}"), format!("+++ {name}")]
        .map(|line| paint(Style::new().bold(), &line));
    let lines = hunks.lines().map(|line| match line.chars().next() {
        Some('-') => paint(AnsiColor::Red.on_default(), line),
        Some('+') => paint(AnsiColor::Green.on_default(), line),
        Some('@') => paint(AnsiColor::Cyan.on_default(), line),
        _ => paint(Style::new(), line),
    });
    header.into_iter().chain(lines).map(|line| line + "\n").collect()
}

/// Writes a new file and renames it over the old, so that one of them is always whole.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let old = path.metadata()?;
    if !old.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    // A rename would pass over the file's own permissions.
    if old.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    File::options().write(true).open(path)?;
    let target = path.canonicalize()?;
    let mut new = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
    new.as_file_mut().write_all(text.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root can give a file away, but any member of its group can keep that.
        let _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(new.as_file(), None, Some(old.gid())));
    }
    new.as_file().set_permissions(old.permissions())?;
    new.as_file().sync_all()?;
    new.persist(target)?;
    Ok(())
}
