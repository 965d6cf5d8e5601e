//! The pieces that were cut out of one chunk.

use std::ops::Range;

use crate::trace::format::{Format, Piece, RunName, SharedId};
use crate::trace::text::Position;

#[derive(Default)]
#[must_use = "its runs are lost unless it is added to a spool"]
pub struct Extracted {
    pub(super) bytes: Vec<u8>,
    pub(super) items: Vec<Item>,
}

pub(super) struct Item {
    pub start: Position,
    /// Its place in `bytes`.
    pub range: Range<usize>,
    pub kind: ItemKind,
}

pub(super) enum ItemKind {
    Piece {
        format: &'static Format,
        key: Key,
        link: Option<SharedId>,
    },
    /// The words for something unread outside the pieces. It goes with the piece before it.
    Unread,
}

pub(super) enum Key {
    Id(Box<str>),
    /// Where the record, list or file starts that holds pieces with no id.
    Place(Position),
    /// Its run ends with the file.
    Line(RunName),
}

impl Extracted {
    /// `holder` is where the record, list or file starts that has the piece.
    pub fn add(
        &mut self,
        format: &'static Format,
        piece: Piece,
        start: Position,
        holder: Position,
    ) {
        let key = piece.key.map_or(Key::Place(holder), |id| Key::Id(id.into()));
        self.push(piece.node.raw(), start, ItemKind::Piece { format, key, link: piece.link });
    }

    pub fn add_line(&mut self, format: &'static Format, text: &str, run: RunName, start: Position) {
        self.push(text, start, ItemKind::Piece { format, key: Key::Line(run), link: None });
    }

    pub fn add_unread(&mut self, what: &str, start: Position) {
        self.push(what, start, ItemKind::Unread);
    }

    pub fn has_pieces(&self) -> bool {
        self.items.iter().any(|item| matches!(item.kind, ItemKind::Piece { .. }))
    }

    fn push(&mut self, text: &str, start: Position, kind: ItemKind) {
        let range = self.bytes.len()..self.bytes.len() + text.len();
        self.bytes.extend(text.as_bytes());
        self.items.push(Item { start, range, kind });
    }
}
