//! One session's journal on disk. Whoever has it open has it to themselves.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::digest::digest;
use crate::error::Error;
use crate::json::{Document, Json, Tape};
use crate::limits;
use crate::trace::journal::{CACHE_ENDING, Entry, MARK, VERSION, is_torn};

/// File names have at most 255 bytes.
const LONGEST_NAME: usize = 120;
const BLOCK_BYTES: usize = 64 << 10;
/// How much of each end of a line stands for it in a bookmark. Its start has its time and id.
const SAMPLE_BYTES: u64 = 1024;

#[derive(Debug)]
pub struct Journal {
    file: BufReader<File>,
    path: PathBuf,
    session: String,
    /// When the clock was last read, to the millisecond. Each new line has this time.
    pub now: Timestamp,
    read: Progress,
    /// Where the line starts that was last read or added.
    pub last_line: u64,
    line: Vec<u8>,
    tape: Tape,
    /// The lines that [`save`](Self::save) will write.
    unsaved: String,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Progress {
    lines: usize,
    bytes: u64,
    last_line: u64,
}

/// How far a journal has been read, with enough of it to tell whether it is still the same one.
#[derive(Serialize, Deserialize)]
pub struct Bookmark {
    read: Progress,
    sample: String,
}

impl Journal {
    /// Waits for the lock.
    pub fn open(folder: &Path, session: &str) -> Result<Self, Error> {
        Self::open_with(folder, session, File::lock)
    }

    /// For a proxy, which holds the lock for as long as it runs. So waiting for it has a limit.
    pub fn open_for_long(folder: &Path, session: &str) -> Result<Self, Error> {
        Self::open_with(folder, session, lock_soon)
    }

    fn open_with(
        folder: &Path,
        session: &str,
        lock: fn(&File) -> io::Result<()>,
    ) -> Result<Self, Error> {
        let path = folder.join(file_name(session));
        let file = open_private(folder, &path).map_err(|error| unusable(&path, error))?;
        lock(&file).map_err(|error| unusable(&path, error))?;
        let (read, last_line, line, tape, unsaved) = Default::default();
        let (file, now) = (BufReader::with_capacity(BLOCK_BYTES, file), Timestamp::UNIX_EPOCH);
        let session = session.to_owned();
        let mut journal = Self { file, path, session, now, read, last_line, line, tape, unsaved };
        journal.mend().map_err(|error| unusable(&journal.path, error))?;
        journal.read_clock();
        journal.rewind()?;
        Ok(journal)
    }

    pub fn read_clock(&mut self) {
        self.now =
            Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default();
    }

    /// Deals with a last line that has no line break.
    fn mend(&mut self) -> io::Result<()> {
        let length = self.file.get_ref().metadata()?.len();
        let (mut start, mut size) = (length, 1);
        while start > 0 {
            let from = start.saturating_sub(size);
            let last_break = memchr::memrchr(b'\n', &self.bytes_at(from, start - from)?);
            (start, size) = (from + last_break.map_or(0, |at| at as u64 + 1), BLOCK_BYTES as u64);
            if last_break.is_some() {
                break;
            }
        }
        let rest = self.bytes_at(start, (length - start).min(limits::RUN_BYTES as u64))?;
        if Document::parse(String::from_utf8_lossy(&rest)).is_some() {
            self.file.get_mut().write_all(b"\n")?;
        } else if !rest.is_empty() && is_torn(&rest) {
            // Windows lets no handle that appends cut a file short.
            File::options().write(true).open(&self.path)?.set_len(start)?;
        }
        Ok(())
    }

    /// It leaves the file at any place.
    fn bytes_at(&mut self, start: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.seek(SeekFrom::Start(start))?;
        self.file.get_mut().take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn rewind(&mut self) -> Result<(), Error> {
        self.read = Progress::default();
        self.file.rewind().map_err(|error| unusable(&self.path, error))
    }

    pub fn lines_read(&self) -> usize {
        self.read.lines
    }

    pub fn bytes_read(&self) -> u64 {
        self.read.bytes
    }

    pub fn next_entry(&mut self) -> Result<Option<Entry<'static>>, Error> {
        loop {
            let length = self.read_line().map_err(|error| unusable(&self.path, error))?;
            if length == 0 {
                return Ok(None);
            }
            let Progress { lines, bytes, .. } = self.read;
            self.read = Progress { lines: lines + 1, bytes: bytes + length, last_line: bytes };
            self.last_line = bytes;
            if !self.line.trim_ascii().is_empty() {
                let (path, line) = (&self.path, self.read.lines);
                let damaged = |cause| Error::Journal { path: path.clone(), line, cause };
                return entry(&self.line, &mut self.tape).map(Some).map_err(damaged);
            }
        }
    }

    fn read_line(&mut self) -> io::Result<u64> {
        self.line.clear();
        // A line holds a hook's whole input, and an error's text twice.
        let mut limited = (&mut self.file).take(2 * limits::RUN_BYTES as u64);
        limited.read_until(b'\n', &mut self.line).map(|length| length as u64)
    }

    /// The result on the line that starts at `start`, once all have been read.
    pub fn result_at(&mut self, start: u64) -> Option<Json<'static>> {
        let line = match start.checked_sub(self.read.bytes) {
            Some(unsaved) => self.unsaved.get(unsaved as usize..)?.lines().next()?.as_bytes(),
            None => {
                self.file.seek(SeekFrom::Start(start)).and_then(|_| self.read_line()).ok()?;
                &self.line
            }
        };
        let Entry::Outcome { step, .. } = entry(line, &mut self.tape).ok()? else { return None };
        step.content
    }

    /// Of the lines that have been read, which must be all.
    pub fn bookmark(&mut self) -> Option<Bookmark> {
        Some(Bookmark { read: self.read, sample: self.sample(self.read).ok()? })
    }

    /// Goes on reading from a bookmark. After `None` it has to be rewound.
    pub fn go_to(&mut self, bookmark: &Bookmark) -> Option<()> {
        self.sample(bookmark.read).ok().filter(|sample| *sample == bookmark.sample)?;
        self.read = bookmark.read;
        self.file.seek(SeekFrom::Start(self.read.bytes)).ok().map(drop)
    }

    /// Changes if the file is replaced, or if the last line that was read changes or moves.
    fn sample(&mut self, read: Progress) -> io::Result<String> {
        let length = SAMPLE_BYTES.min(read.bytes.saturating_sub(read.last_line));
        let mut sample = self.bytes_at(read.last_line, length)?;
        sample.extend(self.bytes_at(read.bytes - length, length)?);
        #[cfg(unix)]
        sample.extend(
            std::os::unix::fs::MetadataExt::ino(&self.file.get_ref().metadata()?).to_le_bytes(),
        );
        Ok(digest(sample))
    }

    pub fn read_cache(&self) -> io::Result<Vec<u8>> {
        std::fs::read(self.path.with_extension(CACHE_ENDING))
    }

    /// The lock keeps other writers away from the draft, and a kill leaves at most that one behind.
    pub fn write_cache(&self, bytes: &[u8]) -> io::Result<()> {
        let draft = self.path.with_extension(format!("new.{CACHE_ENDING}"));
        private().write(true).create(true).truncate(true).open(&draft)?.write_all(bytes)?;
        std::fs::rename(draft, self.path.with_extension(CACHE_ENDING))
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
        self.last_line = self.read.bytes + self.unsaved.len() as u64;
        self.unsaved.extend([Json::object(head.into_iter().chain(members)).raw(), "\n"]);
    }

    pub fn save(&mut self) -> Result<(), Error> {
        let written = self.file.get_mut().write_all(std::mem::take(&mut self.unsaved).as_bytes());
        written.map_err(|error| unusable(&self.path, error))
    }
}

/// A client may start a proxy while the last one is still ending its server.
fn lock_soon(file: &File) -> io::Result<()> {
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if started.elapsed() < limits::JOURNAL_WAIT => {
                std::thread::sleep(limits::JOURNAL_WAIT / 100);
            }
            Err(TryLockError::WouldBlock) => {
                return Err(io::Error::other("another proxy has it; give each its own session"));
            }
            locked => return Ok(locked?),
        }
    }
}

/// An error is its cause.
fn entry(line: &[u8], tape: &mut Tape) -> Result<Entry<'static>, String> {
    let line = std::str::from_utf8(line).map_err(|_| "this is not UTF-8 text")?;
    match tape.read(line, 0) {
        Ok(end) if line[end..].trim().is_empty() => {
            Entry::read(tape.root(line)).map(Entry::into_owned).map_err(|it| it.cause.to_string())
        }
        _ => Err("this is not valid JSON".to_owned()),
    }
}

fn unusable(path: &Path, error: io::Error) -> Error {
    Error::io("use the journal", path, error)
}

fn open_private(folder: &Path, path: &Path) -> io::Result<File> {
    let mut folders = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(folder)?;
    private().read(true).append(true).create(true).open(path)
}

fn private() -> OpenOptions {
    let options = &mut File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    options.clone()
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
