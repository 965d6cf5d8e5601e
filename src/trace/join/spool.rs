//! Takes pieces in the order of the input, and keeps them until their runs are whole.

use std::io;
use std::sync::Arc;

use super::extracted::{Extracted, ItemKind, Key};
use super::fields::{put_numbers, put_text};
use super::runs::{Runs, too_large};
use super::store::{Size, Store};
use crate::trace::error::ReadError;
use crate::trace::format::{Format, RunName};
use crate::trace::options::ReadOptions;

#[derive(Default)]
pub struct Spool {
    /// The runs that end with the input.
    of_input: Store,
    /// The runs that end with the file in hand.
    of_file: Store,
    /// The names of the files. That of a lone stream is `None`.
    files: Vec<Option<Arc<str>>>,
    /// A stored key starts with a place in this list.
    formats: Vec<&'static Format>,
    /// The key of the file's latest piece, if any, and whether it is in `of_file`.
    latest: Vec<u8>,
    is_of_file: bool,
    /// The run that the line above was in.
    above: RunName,
    /// What is unread ahead of a file's pieces. It goes with the first.
    early: Vec<u8>,
}

impl Spool {
    /// Returns an error for a run that is past the limits already. It comes again among the runs.
    pub fn add(
        &mut self,
        extracted: Extracted,
        file: Option<&str>,
    ) -> io::Result<Option<ReadError>> {
        if !extracted.items.is_empty() && self.files.last().map(Option::as_deref) != Some(file) {
            self.files.push(file.map(Arc::from));
            self.latest.clear();
        }
        let (file, mut record) = (self.files.len().saturating_sub(1) as u64, Vec::new());
        let mut refusal = None;
        for item in extracted.items {
            let (text, is_unread) =
                (&extracted.bytes[item.range], matches!(item.kind, ItemKind::Unread));
            let (line, column) = (item.start.line as u64, item.start.column as u64);
            record.clear();
            put_numbers(&mut record, [file << 1 | u64::from(is_unread), line, column]);
            put_text(&mut record, text);
            let link = match item.kind {
                ItemKind::Piece { format, key, link } => {
                    self.set_latest(format, key, file);
                    record.append(&mut self.early);
                    link
                }
                ItemKind::Unread if self.latest.is_empty() => {
                    self.early.append(&mut record);
                    continue;
                }
                ItemKind::Unread => None,
            };
            let store = if self.is_of_file { &mut self.of_file } else { &mut self.of_input };
            let size = Size { bytes: text.len() as u64 + 1, pieces: (!is_unread).into() };
            store.add(&self.latest, &record, size, link);
            if store.is_full() {
                refusal = store.flush()?.map(|key| too_large(&key)).or(refusal);
            }
        }
        Ok(refusal)
    }

    /// A stored key is the format, the run's id or nothing, and whatever else tells runs apart.
    fn set_latest(&mut self, format: &'static Format, key: Key, file: u64) {
        let known = self.formats.iter().position(|known| *known == format);
        let place = known.unwrap_or(self.formats.len());
        self.formats.extend(known.is_none().then_some(format));
        let out = &mut self.latest;
        out.clear();
        put_numbers(out, [place as u64]);
        self.is_of_file = matches!(key, Key::Line(_));
        match key {
            Key::Id(id) => put_text(out, id.as_bytes()),
            Key::Place(at) => put_numbers(out, [0, file, at.line as u64, at.column as u64]),
            Key::Line(name) => {
                if !(name.conversation.is_empty() && name.ids == self.above.ids) {
                    self.above = name;
                }
                put_text(out, b"");
                put_text(out, self.above.ids.as_bytes());
                out.extend(self.above.conversation.as_bytes());
            }
        }
    }

    /// The runs that cannot go on in another file.
    pub fn end_file(&mut self, options: ReadOptions) -> io::Result<Option<Runs>> {
        let store = std::mem::take(&mut self.of_file);
        (self.latest, self.above) = Default::default();
        self.runs(store, options)
    }

    pub fn end_input(&mut self, options: ReadOptions) -> io::Result<Option<Runs>> {
        let store = std::mem::take(&mut self.of_input);
        self.runs(store, options)
    }

    fn runs(&self, store: Store, options: ReadOptions) -> io::Result<Option<Runs>> {
        let has_runs = !store.is_empty();
        has_runs
            .then(|| Runs::new(store, self.files.clone(), self.formats.clone(), options))
            .transpose()
    }
}
