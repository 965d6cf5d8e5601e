//! What a journal's lines come to, kept beside it so that a hook reads only the lines since.
//!
//! The cache is written after a replay and before the new event is judged. So it holds nothing
//! that the journal does not, and whatever is wrong with it, reading the journal again mends that.
//!
//! Its first line is the digest of the second, which is the session's state. A saved guard follows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Session, Text};
use crate::digest::digest;
use crate::error::Error;
use crate::guard::{CallId, Guard};
use crate::host::hook::journal::Bookmark;
use crate::json::Json;
use crate::run::SavedEvent;

/// The cache is written once so many lines or bytes have been read since it was.
const LINES_BETWEEN_WRITES: usize = 64;
const BYTES_BETWEEN_WRITES: u64 = 256 << 10;
/// A cache that is large, because the rules remember much, waits for this share of its own size.
const SHARE_BETWEEN_WRITES: u64 = 16;
/// A long replay stops to settle after so many lines, which lets the guard drop their results.
const LINES_BETWEEN_REVIEWS: usize = 256;

#[derive(Serialize, Deserialize)]
struct State {
    /// The build and the guard's settings.
    writer: String,
    read: Bookmark,
    calls: BTreeMap<Text, usize>,
    call_count: usize,
    in_flight: Vec<(Text, SavedEvent)>,
    in_background: Vec<(Text, u64)>,
    reminders: Vec<(Text, Text)>,
    is_new_turn: bool,
    folder: Option<String>,
}

impl Session<'_> {
    /// Brings a new session up to the end of its journal.
    pub fn replay(&mut self) -> Result<(), Error> {
        let Some(unused) = self.guard.take() else { return self.read_on() };
        let writer = format!("{} {}", build(), digest(unused.settings()));
        let cache = self.journal.read_cache().unwrap_or_default();
        let is_resumed = self.resume(&cache, &writer, &unused).is_some();
        let (first_line, first_byte) = (self.journal.lines_read(), self.journal.bytes_read());
        if is_resumed {
            self.read_on()?;
        }
        if !is_resumed || self.is_behind {
            self.start_again(unused)?;
            self.read_on()?;
            if cache.is_empty() && !self.is_due(0, 0, 0) {
                return Ok(());
            }
        } else if !self.is_due(first_line, first_byte, cache.len() as u64) {
            return Ok(());
        }
        // Without a cache the hook is slower, and no less right.
        let _ = self.write_cache(writer);
        Ok(())
    }

    fn read_on(&mut self) -> Result<(), Error> {
        let mut lines = 0;
        while let Some(entry) = self.journal.next_entry()? {
            self.apply(entry);
            lines += 1;
            if let (0, Some(guard)) = (lines % LINES_BETWEEN_REVIEWS, &mut self.guard) {
                guard.review();
            }
        }
        Ok(())
    }

    fn is_due(&self, first_line: usize, first_byte: u64, cache_bytes: u64) -> bool {
        let bytes = self.journal.bytes_read() - first_byte;
        let lines = self.journal.lines_read() - first_line;
        (lines >= LINES_BETWEEN_WRITES || bytes >= BYTES_BETWEEN_WRITES)
            && bytes >= cache_bytes / SHARE_BETWEEN_WRITES
    }

    fn start_again(&mut self, guard: Guard) -> Result<(), Error> {
        (self.calls, self.call_count, self.in_flight, self.in_background) = Default::default();
        (self.reminders, self.is_new_turn, self.folder, self.is_behind) = Default::default();
        self.guard = Some(guard);
        self.journal.rewind()
    }

    fn resume(&mut self, cache: &[u8], writer: &str, unused: &Guard) -> Option<()> {
        let mut parts = cache.splitn(3, |&byte| byte == b'\n');
        let (checksum, state, guard) = (parts.next()?, parts.next()?, parts.next()?);
        let state = Some(state).filter(|state| digest(state).as_bytes() == checksum)?;
        let state: State = serde_json::from_slice(state).ok()?;
        (state.writer == writer).then(|| self.journal.go_to(&state.read))??;
        self.guard = Some(unused.load(guard).ok()?);
        self.calls = state.calls.into_iter().map(|(id, call)| (id, CallId(call))).collect();
        self.in_flight = state.in_flight.into_iter().map(|(id, call)| (id, call.into())).collect();
        self.in_background = state.in_background.into_iter().collect();
        self.reminders = state.reminders.into_iter().collect();
        (self.call_count, self.is_new_turn) = (state.call_count, state.is_new_turn);
        self.folder = state.folder.map(Json::from_raw_owned);
        Some(())
    }

    fn write_cache(&mut self, writer: String) -> Option<()> {
        let guard = self.guard.as_mut()?;
        guard.forget();
        self.calls.retain(|_, call| guard.knows(*call));
        let state = State {
            writer,
            read: self.journal.bookmark()?,
            calls: self.calls.iter().map(|(id, call)| (id.clone(), call.0)).collect(),
            call_count: self.call_count,
            in_flight: self.in_flight.iter().map(|(id, call)| (id.clone(), call.into())).collect(),
            in_background: self.in_background.clone().into_iter().collect(),
            reminders: self.reminders.iter().cloned().collect(),
            is_new_turn: self.is_new_turn,
            folder: self.folder.as_ref().map(|folder| folder.raw().to_owned()),
        };
        let state = serde_json::to_vec(&state).ok()?;
        self.journal.write_cache(&[digest(&state).into(), state, guard.save()].join(&b'\n')).ok()
    }
}

/// Another build may read the same script differently, even if it has the same version.
fn build() -> String {
    let program = std::env::current_exe().and_then(std::fs::metadata).ok();
    let stamp = program.map(|program| (program.len(), program.modified().ok()));
    format!("{} {stamp:?}", env!("CARGO_PKG_VERSION"))
}
