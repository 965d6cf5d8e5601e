//! The `trajc show` command that reads again what this command has read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use trajc::ShowCommand;

/// `flags` are the reading flags. There is no command if an input cannot be read a second time.
pub fn new(
    traces: &[PathBuf],
    spec: Option<&PathBuf>,
    rules: &[String],
    flags: Option<Vec<String>>,
) -> Option<ShowCommand> {
    let mut words = match whole_folder(traces) {
        Some(folder) => vec![lasting(folder)?],
        None => traces.iter().map(|path| lasting(path)).collect::<Option<_>>()?,
    };
    if let Some(spec) = spec.filter(|_| rules.is_empty()) {
        words.extend(["--spec".to_owned(), lasting(spec)?]);
    }
    words.extend(lines("-e", rules));
    ShowCommand::new(words.into_iter().chain(flags?))
}

/// A flag for each line of some rules, which keeps the command on one line.
pub fn lines<'r>(flag: &'r str, rules: &'r [String]) -> impl Iterator<Item = String> + 'r {
    let lines = rules.iter().flat_map(|rule| rule.trim().lines());
    lines.flat_map(move |line| match line.starts_with('-') {
        true => vec![format!("{flag}={line}")],
        false => vec![flag.to_owned(), line.to_owned()],
    })
}

/// A path as an argument, unless it is a stream or means something else to the next process.
pub fn lasting(path: &Path) -> Option<String> {
    let is_descriptor = ["/dev/fd", "/dev/stdin", "/proc"].iter().any(|it| path.starts_with(it));
    let is_stored = !is_descriptor && (path.is_file() || path.is_dir());
    let name = path.to_str().filter(|&name| name != "-" && is_stored)?;
    Some(if name.starts_with('-') { format!("./{name}") } else { name.to_owned() })
}

/// The folder that `logs/*` came from, if it has nothing else.
fn whole_folder(traces: &[PathBuf]) -> Option<&Path> {
    let folder = traces.get(1)?.parent()?;
    let entries = folder.read_dir().ok()?.map(|entry| Some(entry.ok()?.path()));
    let entries: BTreeSet<PathBuf> = entries.collect::<Option<_>>()?;
    (entries.len() == traces.len() && entries.iter().eq(BTreeSet::from_iter(traces)))
        .then_some(folder)
}
