//! How each format is recognised, and who reads it.

use super::format::{Deliver, Extent, Format, Pieces};
use super::lines::Lines;
use super::logs::{claude, codex, codex_exec, journal};
use super::{atif, conversation, native, otel};
use crate::json::{Kind, Node};

impl Format {
    /// Reads a record whose extent is [`Extent::Run`].
    pub(super) fn read<'a>(self, record: Node<'_, 'a>, deliver: Deliver<'_, 'a>) {
        match self {
            Self::Native => deliver(native::read(record)),
            Self::Atif => deliver(atif::read(record).map(|run| (run, self))),
            _ => conversation::read(record, self, deliver),
        }
    }

    /// A gatherer for pieces that start at `offset`.
    pub(super) fn pieces<'a>(self, offset: usize) -> Box<dyn Pieces<'a> + 'a> {
        match self {
            Self::ClaudeCode => Box::new(claude::Sessions::default()),
            Self::Codex => Box::new(codex::Rollouts::default()),
            Self::CodexExec => Box::new(codex_exec::Threads::default()),
            Self::OpenTelemetry => Box::new(otel::Traces::default()),
            Self::Journal => Box::new(journal::Journals::default()),
            _ => Box::new(Lines::new(self, offset)),
        }
    }

    /// Whether its logs have lines that are no part of a run.
    pub(super) fn has_other_lines(self) -> bool {
        matches!(self, Self::ClaudeCode | Self::Codex | Self::CodexExec | Self::OpenTelemetry)
    }
}

pub(super) fn detect(record: Node, forced: Option<Format>) -> Option<(Format, Extent)> {
    let Some(format) = forced else { return recognise(record) };
    let extent = match format {
        _ if format.has_other_lines() => Extent::Piece,
        Format::Journal => Extent::Piece,
        Format::Native if native::events(record).is_none() => Extent::Piece,
        Format::Native | Format::Atif => Extent::Run,
        _ => conversation::detect(record).map_or(Extent::Piece, |(_, extent)| extent),
    };
    record.is(Kind::Object).then_some((format, extent))
}

/// Formats with a distinctive mark come first, and the native spellings last: `steps`, `events`,
/// `tool_calls` and `name` occur in both.
fn recognise(record: Node) -> Option<(Format, Extent)> {
    Some(match () {
        () if record.has(journal::MARK) => (Format::Journal, Extent::Piece),
        () if record.has("trajectory") => (Format::Native, Extent::Run),
        () if atif::is_trajectory(record) => (Format::Atif, Extent::Run),
        () if record.has("tool") => (Format::Native, Extent::Piece),
        () if otel::has_spans(record) => (Format::OpenTelemetry, Extent::Piece),
        () if codex::is_line(record) => (Format::Codex, Extent::Piece),
        () if codex_exec::is_line(record) => (Format::CodexExec, Extent::Piece),
        () if claude::is_line(record) => (Format::ClaudeCode, Extent::Piece),
        () => {
            return conversation::detect(record)
                .or_else(|| Some((Format::Native, native::detect(record)?)));
        }
    })
}

/// The format of a list that has this piece in it.
pub(super) fn detect_item(item: Node, forced: Option<Format>) -> Option<Format> {
    if item.is(Kind::String) {
        Some(forced.unwrap_or(Format::Native))
    } else {
        Some(detect(item, forced)?.0)
    }
}

/// Whether a list that starts with this item is a list of runs.
pub(super) fn is_run(item: Node, forced: Option<Format>) -> bool {
    item.is(Kind::Array) || matches!(detect(item, forced), Some((_, Extent::Run)))
}
