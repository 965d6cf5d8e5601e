//! Bytes to runs.
//!
//! [`Chunks`] cuts a stream into pieces that hold whole runs, and [`Chunk::read`] finds the runs
//! in one piece. The first is cheap and serial; the second is the work, and any thread can do it.

mod archive;
mod audit;
mod builder;
mod cases;
mod chat;
mod chunk;
mod chunks;
mod denials;
mod documents;
mod encoding;
mod error;
mod foreign;
mod format;
mod formats;
mod join;
mod link;
mod linking;
mod logs;
mod long_document;
mod options;
mod protobuf;
mod records;
mod registry;
mod results;
mod scratch;
mod serial;
mod spans;
mod spelling;
mod text;
mod unread_list;
#[cfg(target_family = "wasm")]
mod zstd;

use std::collections::VecDeque;
use std::io::Read;

pub use self::audit::has_lookalikes;
pub use self::cases::Cases;
pub use self::chunk::Chunk;
pub use self::chunks::Chunks;
pub use self::denials::{CANNOT_RUN, DENIAL, UNFINISHED};
pub use self::encoding::{plain, plain_text};
pub use self::error::{InputKind, ReadError};
pub use self::format::Format;
pub use self::formats::claude::tasks as claude_tasks;
pub use self::formats::codex::outcomes as codex_outcomes;
pub use self::formats::gemini_cli::shell as gemini_shell;
pub use self::formats::journal;
pub use self::formats::native::facts::UNREAD;
pub use self::formats::native::step::{ListedCall, listed_call};
pub use self::join::{Extracted, Runs, Spool};
pub use self::link::{Link, Search};
pub use self::logs::speech::is_injected;
pub use self::options::{ReadOptions, RunBy};
pub use self::records::LocatedRun;
pub use self::registry::readable;
pub use self::scratch::Scratch;
use self::serial::Serial;
pub use self::spelling::time;
pub use self::unread_list::UnreadList;
use crate::run::Run;

/// Reads the runs in a trace, and finds its format, compression and encoding from its content.
///
/// After an error it goes on with the next run that it can find.
///
/// ```
/// let trace = r#"{"case_id": "one", "trajectory": [{"tool": "lookup"}]}
/// {"messages": [{"role": "user", "content": "Hello"}]}
/// {"trajectory": ["#;
///
/// let runs: Vec<_> = trajc::read_runs(trace.as_bytes()).collect();
/// assert_eq!(runs[0].as_ref().unwrap().case(), Some("one"));
/// assert_eq!(runs[1].as_ref().unwrap().steps().count(), 0);
/// assert_eq!(runs[2].as_ref().unwrap_err().line(), Some(3));
/// ```
pub fn read_runs<'r>(
    reader: impl Read + 'r,
) -> impl Iterator<Item = Result<Run<'static>, ReadError>> + 'r {
    ReadOptions::new().read(reader)
}

impl ReadOptions {
    /// The names that [`format`](Self::format) takes.
    pub fn formats() -> impl Iterator<Item = &'static str> {
        readable().map(|format| format.id)
    }

    /// Overrules detection. `None` if no format has this name.
    pub fn format(self, name: &str) -> Option<Self> {
        Some(Self { format: Some(Self::formats().find(|id| *id == name)?), ..self })
    }

    /// Like [`read_runs`], with these options.
    pub fn read<'r>(
        self,
        reader: impl Read + 'r,
    ) -> impl Iterator<Item = Result<Run<'static>, ReadError>> + 'r {
        let mut serial = Serial::new(Chunks::open(plain(reader), self), self);
        let read_next = move || {
            let mut runs = VecDeque::new();
            let mut keep =
                |found: Result<LocatedRun, _>| runs.push_back(found.map(|it| it.run.into_owned()));
            serial.read_next(&mut keep).then_some(runs)
        };
        std::iter::from_fn(read_next).flatten()
    }
}

impl<'a> LocatedRun<'a> {
    /// A run that was built in code, and so has no text.
    pub fn built(run: Run<'a>) -> Self {
        Self { run, format: &formats::native::FORMAT, locator: text::Locator::new(&[], &[]) }
    }

    /// Refuses the run for the event at this index.
    pub fn error_at(&self, event: usize, cause: String) -> ReadError {
        let (mut locator, offset) = (self.locator, self.run.events[event].offset as usize);
        ReadError::new(Some(locator.locate(offset)), cause).in_part(locator.file(offset))
    }
}

/// Takes one run in any format that trajc reads.
impl<'de> serde::Deserialize<'de> for Run<'_> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::Error;
        let text = serde_json::Value::deserialize(deserializer)?.to_string();
        let runs: Result<Vec<_>, _> = read_runs(text.as_bytes()).collect();
        match <[Run; 1]>::try_from(runs.map_err(|error| D::Error::custom(error.cause()))?) {
            Ok([run]) => Ok(Run { line: None, ..run }),
            Err(runs) => Err(D::Error::invalid_length(runs.len(), &"one run")),
        }
    }
}
