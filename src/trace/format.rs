//! The formats, how each is recognised, and who reads it.

use super::error::Reading;
use super::lines::Lines;
use super::{chat, native};
use crate::json::{Kind, Node};
use crate::run::Run;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    Native,
    OpenAi,
    TauBench,
}

/// How much of a run one JSON record is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// One run or more, complete.
    Run,
    /// A step, a message, a span or a log line.
    Piece,
}

/// Takes each run that a reader finds, with the format that it turned out to be in.
pub type Deliver<'d, 'a> = &'d mut dyn FnMut(Run<'a>, Format);

/// Gathers runs whose pieces come one at a time.
pub trait Pieces<'a> {
    /// Whether this record is surely another piece, so that detection can be skipped.
    fn claims(&self, record: Node) -> bool;
    fn add(&mut self, piece: Node<'_, 'a>) -> Reading;
    fn finish(self: Box<Self>, deliver: Deliver<'_, 'a>);
}

impl Format {
    /// Reads a record whose extent is [`Extent::Run`].
    pub(super) fn read<'a>(self, record: Node<'_, 'a>, deliver: Deliver<'_, 'a>) -> Reading {
        match self {
            Self::Native => native::read(record, deliver),
            Self::OpenAi | Self::TauBench => chat::read(record, self, deliver),
        }
    }

    /// A gatherer for pieces that start at `offset`.
    pub(super) fn pieces<'a>(self, offset: usize) -> Box<dyn Pieces<'a> + 'a> {
        Box::new(Lines::new(self, offset))
    }

    /// Whether its logs have lines that are no part of a run.
    pub(super) fn has_other_lines(self) -> bool {
        false
    }
}

/// Formats with a distinctive mark come first, and the native spellings last: `steps`, `events`,
/// `tool_calls` and `name` occur in both.
pub(super) fn detect(record: Node, forced: Option<Format>) -> Option<(Format, Extent)> {
    let _ = forced;
    chat::detect(record).or_else(|| Some((Format::Native, native::detect(record)?)))
}

/// The format of a list that has this piece in it.
pub(super) fn detect_item(item: Node, forced: Option<Format>) -> Option<Format> {
    if item.is(Kind::String) { Some(Format::Native) } else { Some(detect(item, forced)?.0) }
}

/// Whether a list that starts with this item is a list of runs.
pub(super) fn is_run(item: Node, forced: Option<Format>) -> bool {
    item.is(Kind::Array) || matches!(detect(item, forced), Some((_, Extent::Run)))
}

/// What a text is, if it does not even start like JSON.
pub(super) fn other_content(text: &str) -> Option<String> {
    let line =
        text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}').lines().next()?;
    if line.starts_with(['{', '[']) {
        return None;
    }
    let columns = |line: &str| [',', ';', '\t'].map(|separator| line.matches(separator).count());
    let next = text.trim_start().lines().nth(1).map(columns).unwrap_or_default();
    let is_table = columns(line).into_iter().zip(next).any(|(head, row)| head > 0 && row >= head);
    let start = crate::text::shorten(line, 40);
    Some(match () {
        () if line.contains('\0') => "it is binary data, and a trace is JSON".to_owned(),
        () if is_table => format!("it looks like CSV (`{start}`), and a trace is JSON"),
        () => format!("it starts with `{start}`, and a trace is JSON"),
    })
}
