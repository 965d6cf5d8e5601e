//! The formats, how each is recognised, and who reads it.

use super::error::Reading;
use super::lines::Lines;
use super::logs::{claude, codex, codex_exec, journal};
use super::{atif, chat, native, otel};
use crate::json::{Kind, Node};
use crate::run::Run;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    Native,
    OpenAi,
    Responses,
    Anthropic,
    Bedrock,
    Gemini,
    LangChain,
    TauBench,
    Tau2Bench,
    Inspect,
    Atif,
    ClaudeCode,
    Codex,
    CodexExec,
    OpenTelemetry,
    Journal,
}

/// Each format, its name for `--from`, and its name in prose.
pub const FORMATS: &[(Format, &str, &str)] = &[
    (Format::Native, "native", "native"),
    (Format::OpenAi, "openai", "OpenAI chat"),
    (Format::Responses, "responses", "OpenAI Responses"),
    (Format::Anthropic, "anthropic", "Anthropic messages"),
    (Format::Bedrock, "bedrock", "Bedrock Converse"),
    (Format::Gemini, "gemini", "Gemini or ADK"),
    (Format::LangChain, "langchain", "LangChain or LangGraph"),
    (Format::TauBench, "tau-bench", "tau-bench"),
    (Format::Tau2Bench, "tau2-bench", "tau2-bench"),
    (Format::Inspect, "inspect", "Inspect"),
    (Format::Atif, "atif", "ATIF"),
    (Format::ClaudeCode, "claude-code", "Claude Code or Claude Agent SDK"),
    (Format::Codex, "codex", "Codex rollout"),
    (Format::CodexExec, "codex-exec", "codex exec"),
    (Format::OpenTelemetry, "otel", "OpenTelemetry"),
    (Format::Journal, "journal", "trajc guard journal"),
];

/// How much of a run one JSON record is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// One run or more, complete.
    Run,
    /// A step, a message, a span or a log line.
    Piece,
}

/// Takes each run that a reader finds, with the format that it turned out to be in.
pub type Deliver<'d, 'a> = &'d mut dyn FnMut(Reading<(Run<'a>, Format)>);

/// Gathers runs whose pieces come one at a time.
pub trait Pieces<'a> {
    /// Whether this record is surely another piece, so that detection can be skipped.
    fn claims(&self, record: Node) -> bool;
    fn add(&mut self, piece: Node<'_, 'a>) -> Reading;
    /// How many runs it holds.
    fn runs(&self) -> usize;
    /// Whether a file may end in this unfinished line.
    fn forgives(&self, _last_line: &str) -> bool {
        false
    }
    fn finish(self: Box<Self>, deliver: Deliver<'_, 'a>);
}

impl Format {
    pub fn title(self) -> &'static str {
        FORMATS.iter().find(|(format, ..)| *format == self).map_or("", |(.., title)| title)
    }

    /// Reads a record whose extent is [`Extent::Run`].
    pub(super) fn read<'a>(self, record: Node<'_, 'a>, deliver: Deliver<'_, 'a>) {
        match self {
            Self::Native => deliver(native::read(record)),
            Self::Atif => deliver(atif::read(record).map(|run| (run, self))),
            _ => chat::read(record, self, deliver),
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
        _ => chat::detect(record).map_or(Extent::Piece, |(_, extent)| extent),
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
            return chat::detect(record)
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
