//! One session's journal on disk. Whoever has it open has it to themselves.

use std::fs::{DirBuilder, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::error::Error;
use crate::json::{Document, Json, Tape};
use crate::limits;
use crate::trace::journal::{Entry, MARK, VERSION, is_torn};

/// File names have at most 255 bytes.
const LONGEST_NAME: usize = 120;

pub struct Journal {
    file: File,
    path: PathBuf,
    session: String,
    /// When the lock was got, to the millisecond. Each new line has this time.
    pub now: Timestamp,
    /// The lines that [`save`](Self::save) will write.
    unsaved: String,
}

impl Journal {
    /// Waits for the lock, and returns what it holds so far.
    pub fn open(folder: &Path, session: &str) -> Result<(Self, Vec<u8>), Error> {
        let path = folder.join(file_name(session));
        let file = open_private(folder, &path).map_err(|error| unusable(&path, error))?;
        let mut journal = Self {
            file,
            path,
            session: session.to_owned(),
            now: Timestamp::UNIX_EPOCH,
            unsaved: String::new(),
        };
        let bytes = journal.whole_lines().map_err(|error| unusable(&journal.path, error))?;
        journal.now =
            Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default();
        Ok((journal, bytes))
    }

    fn whole_lines(&mut self) -> io::Result<Vec<u8>> {
        self.file.lock()?;
        let length = self.file.metadata()?.len();
        if length > limits::RUN_BYTES as u64 {
            let limit = limits::RUN_BYTES >> 20;
            return Err(io::Error::other(format!("it is past the limit of {limit} MB")));
        }
        let mut bytes = Vec::with_capacity(length as usize);
        (&self.file).take(length).read_to_end(&mut bytes)?;
        let end = memchr::memrchr(b'\n', &bytes).map_or(0, |last| last + 1);
        if end == bytes.len() {
            return Ok(bytes);
        }
        if Document::parse(String::from_utf8_lossy(&bytes[end..])).is_some() {
            self.unsaved.push('\n');
        } else if is_torn(&bytes[end..]) {
            // Windows lets no handle that appends cut a file short.
            File::options().write(true).open(&self.path)?.set_len(end as u64)?;
            bytes.truncate(end);
        }
        Ok(bytes)
    }

    pub fn entries(&self, bytes: &[u8]) -> Result<Vec<Entry<'static>>, Error> {
        let damaged = |line: usize, cause: &str| Error::Journal {
            path: self.path.clone(),
            line: line + 1,
            cause: cause.to_owned(),
        };
        let text = std::str::from_utf8(bytes).map_err(|error| {
            let line = memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count();
            damaged(line, "this is not UTF-8 text")
        })?;
        let mut tape = Tape::default();
        let entry = |(number, line): (usize, &str)| match tape.read(line, 0) {
            Ok(end) if line[end..].trim().is_empty() => Entry::read(tape.root(line))
                .map(Entry::into_owned)
                .map_err(|problem| damaged(number, &problem.cause)),
            _ => Err(damaged(number, "this is not valid JSON")),
        };
        text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()).map(entry).collect()
    }

    /// Adds a line, with those of its members that have a value.
    pub fn note<'m>(
        &mut self,
        event: &str,
        members: impl IntoIterator<Item = (&'m str, Option<Json<'m>>)>,
    ) {
        let time = format!("{:.3}", self.now);
        let head = [
            (MARK, Json::from_value(VERSION)),
            ("session", Json::string(&self.session)),
            ("time", Json::string(&time)),
            ("event", Json::string(event)),
        ];
        let members = members.into_iter().filter_map(|(key, value)| Some((key, value?)));
        self.unsaved.extend([Json::object(head.into_iter().chain(members)).raw(), "\n"]);
    }

    pub fn save(mut self) -> Result<(), Error> {
        self.file.write_all(self.unsaved.as_bytes()).map_err(|error| unusable(&self.path, error))
    }
}

fn unusable(path: &Path, error: io::Error) -> Error {
    Error::io("use the journal", path, error)
}

fn open_private(folder: &Path, path: &Path) -> io::Result<File> {
    let (mut folders, mut options) = (DirBuilder::new(), File::options());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    folders.recursive(true).create(folder)?;
    options.read(true).append(true).create(true).open(path)
}

/// Different ids get different names, also where the file system ignores case.
fn file_name(session: &str) -> String {
    let spell = |byte: u8| match byte {
        b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' => char::from(byte).to_string(),
        _ => format!("%{byte:02x}"),
    };
    let mut name: String = session.bytes().take(LONGEST_NAME + 1).map(spell).collect();
    if name.len() > LONGEST_NAME {
        // FNV-1a, since the name has to be the same in every release.
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        name.truncate(LONGEST_NAME);
        name += &format!("+{:016x}", session.bytes().fold(0xcbf2_9ce4_8422_2325, mix));
    }
    format!("session-{name}.jsonl")
}
