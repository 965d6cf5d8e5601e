//! The list of known failures, as it is stored.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use serde::Deserialize;

use crate::error::Error;
use crate::json::quote;
use crate::limits;
use crate::trace::plain_text;

const VERSION: u64 = 1;

/// The failures that a check accepts, by case and rule.
///
/// ```
/// use trajc::{CheckOptions, KnownFailures, Spec, Traces};
///
/// let spec = Spec::compile("looked_up: lookup < refund")?;
/// let run = |case| Traces::new().text("log", format!(r#"{{"case_id": "{case}", "trajectory": ["refund"]}}"#));
///
/// let mut tally = spec.tally_updating_known(CheckOptions::new(), KnownFailures::new("known.json"));
/// tally.read(run("a"))?;
/// let text = tally.finish()?.known.unwrap().updated().unwrap().to_json();
/// assert!(text.contains(r#"{"case": "a", "rule": "looked_up"}"#));
///
/// for (case, passes) in [("a", true), ("b", false)] {
///     let known = KnownFailures::parse("known.json", &text)?;
///     let mut tally = spec.tally_with_known(CheckOptions::new(), known);
///     tally.read(run(case))?;
///     assert_eq!(tally.finish()?.passed, passes);
/// }
/// # Ok::<(), trajc::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KnownFailures {
    pub(super) name: String,
    /// By case and then by rule, each with the note that someone wrote beside it.
    pub(super) cases: BTreeMap<String, BTreeMap<String, Option<String>>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `version` and `known_failures`")]
struct Versioned {
    version: u64,
}

/// A key that is not read would be lost by the next update.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    #[serde(rename = "version")]
    _version: u64,
    known_failures: Vec<StoredEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `case` and `rule`")]
struct StoredEntry {
    case: String,
    rule: String,
    note: Option<String>,
}

impl KnownFailures {
    /// An empty list, which reports will call `name`.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Reads what [`to_json`](Self::to_json) gave, in any order and with any spacing.
    ///
    /// # Errors
    ///
    /// If it is damaged, or a later release wrote it in a form that this one does not know.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let refused = |line, cause| Error::KnownFailures { name: name.to_owned(), line, cause };
        let damaged = |error: serde_json::Error| {
            let (line, cause) = (error.line(), error.to_string());
            let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
            let conflict = text.lines().position(|line| line.starts_with("<<<<<<<"));
            match conflict {
                Some(index) => refused(Some(index + 1), "it has a merge conflict".to_owned()),
                None => refused(Some(line), cause.to_owned()),
            }
        };
        let text = text.trim_start_matches('\u{feff}');
        if text.trim().is_empty() {
            return Err(refused(None, "it is empty".to_owned()));
        }
        let Versioned { version } = serde_json::from_str(text).map_err(damaged)?;
        if version != VERSION {
            let hint = if version > VERSION { "; a later trajc wrote it" } else { "" };
            let cause = format!("it has version {version}, and this release reads {VERSION}{hint}");
            return Err(refused(None, cause));
        }
        let stored: Stored = serde_json::from_str(text).map_err(damaged)?;
        let mut known = Self::new(name);
        for StoredEntry { case, rule, note } in stored.known_failures {
            let kept = known.cases.entry(case).or_default().entry(rule).or_default();
            // A merge may leave an entry twice, with a note on each.
            *kept = match (kept.take(), note) {
                (Some(first), Some(second)) if first != second => {
                    Some(format!("{first}; {second}"))
                }
                (first, second) => first.or(second),
            };
        }
        Ok(known)
    }

    /// Like [`parse`](Self::parse), for a file.
    ///
    /// # Errors
    ///
    /// Also if there is no such file: a mistyped path must not stand for an empty list.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, limit) = (path.as_ref(), limits::RUN_BYTES);
        let read = || {
            let text = io::read_to_string(plain_text(File::open(path)?)?.take(limit as u64 + 1))?;
            match text.len() > limit {
                true => {
                    Err(io::Error::other(format!("it is past the limit of {} MB", limit >> 20)))
                }
                false => Ok(text),
            }
        };
        let text = read().map_err(|error| Error::io("read the known failures in", path, error))?;
        Self::parse(&path.display().to_string(), &text)
    }

    /// Each case and rule, in order.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.cases.iter().flat_map(|(case, rules)| rules.keys().map(move |rule| (&**case, &**rule)))
    }

    /// Whether it lists this case for this rule.
    pub fn contains(&self, case: &str, rule: &str) -> bool {
        self.cases.get(case).is_some_and(|rules| rules.contains_key(rule))
    }

    /// Sorted, with a line for each entry and nothing that varies between runs, so that a diff
    /// shows only what was added or removed.
    pub fn to_json(&self) -> String {
        let mut entries = Vec::new();
        for (case, rules) in &self.cases {
            for (rule, note) in rules {
                let note = note.as_ref().map(|note| format!(r#", "note": {}"#, quote(note)));
                let (case, rule, note) = (quote(case), quote(rule), note.unwrap_or_default());
                entries.push(format!("\n    {{\"case\": {case}, \"rule\": {rule}{note}}}"));
            }
        }
        let (end, entries) = (if entries.is_empty() { "" } else { "\n  " }, entries.join(","));
        format!("{{\n  \"version\": {VERSION},\n  \"known_failures\": [{entries}{end}]\n}}\n")
    }

    /// Writes a new file and renames it over `path`, so that one of them is always whole. A
    /// symbolic link and the old file's permissions are kept.
    ///
    /// # Errors
    ///
    /// If it cannot be written, or what is there is read-only or no regular file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        replace(path, &self.to_json())
            .map_err(|error| Error::io("write the known failures to", path, error))
    }
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let old = path.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file() || old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only, or not a regular file"));
    }
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().unwrap_or(&target);
    std::fs::create_dir_all(folder)?;
    // Made as any file is, since a temporary file would be its owner's alone.
    let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    new.write_all(text.as_bytes())?;
    old.map_or(Ok(()), |old| new.as_file().set_permissions(old.permissions()))?;
    new.as_file().sync_all()?;
    new.persist(target)?;
    Ok(())
}
