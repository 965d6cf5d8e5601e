//! The formats, and what the reader of one has to provide.

use super::error::Reading;
use crate::json::Node;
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
}
