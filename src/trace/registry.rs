//! The list of formats, and detection over it.

use super::format::{Extent, Format, Registry};
use super::formats::{
    anthropic, atif, bedrock, braintrust, claude, codex, codex_exec, copilot, cursor, gemini,
    gemini_cli, inspect, jaeger, journal, langchain, langfuse, langgraph, langsmith, mastra,
    mini_swe_agent, mlflow, native, openai, openai_tracing, opencode, openhands, otel, pydantic_ai,
    responses, run_items, smolagents, swe_agent, tau_bench, tau2_bench, unsupported, vercel,
};
use super::options::ReadOptions;
use crate::json::{Kind, Node};

/// A format comes before those whose marks its records also have.
pub static FORMATS: Registry = &[
    &journal::FORMAT,
    &swe_agent::FORMAT,
    &opencode::FORMAT,
    &openhands::FORMAT,
    &atif::FORMAT,
    &native::FORMAT,
    &langfuse::FORMAT,
    &langsmith::FORMAT,
    &mlflow::FORMAT,
    &braintrust::FORMAT,
    &jaeger::FORMAT,
    &openai_tracing::FORMAT,
    &otel::FORMAT,
    &codex::FORMAT,
    &codex_exec::FORMAT,
    &cursor::FORMAT,
    &claude::FORMAT,
    &gemini_cli::FORMAT,
    &copilot::FORMAT,
    &copilot::CHAT,
    &mini_swe_agent::FORMAT,
    &unsupported::MCP,
    &tau2_bench::FORMAT,
    &inspect::FORMAT,
    &tau_bench::FORMAT,
    &smolagents::FORMAT,
    &pydantic_ai::FORMAT,
    &run_items::FORMAT,
    &mastra::FORMAT,
    &vercel::FORMAT,
    &openai::FORMAT,
    &gemini::FORMAT,
    &bedrock::FORMAT,
    &anthropic::FORMAT,
    &langchain::FORMAT,
    &responses::FORMAT,
    &langgraph::FORMAT,
];

/// The formats that `--from` can name.
pub fn readable() -> impl Iterator<Item = &'static Format> {
    FORMATS.iter().copied().filter(|format| format.is_readable())
}

fn forced(options: &ReadOptions) -> Option<&'static Format> {
    let id = options.format?;
    readable().find(|format| format.id == id)
}

pub fn detect(record: Node, options: &ReadOptions) -> Option<(&'static Format, Extent)> {
    if !record.is(Kind::Object) {
        let format = FORMATS.iter().find(|format| (format.is_tuple)(record))?;
        let is_allowed = forced(options).is_none_or(|forced| forced == *format);
        return is_allowed.then_some((format, Extent::Piece));
    }
    let is_grade = || options.grades_suffice && native::is_grade_alone(record);
    let detected =
        || recognise(record).or_else(|| is_grade().then_some((&native::FORMAT, Extent::Run)));
    let Some(format) = forced(options) else { return detected() };
    let extent = match (format.read, format.pieces) {
        (None, _) => Extent::Piece,
        (_, None) => Extent::Run,
        _ => (format.marks)(record, FORMATS)
            .or_else(|| (format.weak_marks)(record, FORMATS))
            .or_else(|| Some(detected()?.1))
            .unwrap_or(Extent::Piece),
    };
    Some((format, extent))
}

fn recognise(record: Node) -> Option<(&'static Format, Extent)> {
    let mut formats = FORMATS.iter().copied();
    let marked =
        formats.clone().find_map(|format| Some((format, (format.marks)(record, FORMATS)?)));
    marked.or_else(|| {
        formats.find_map(|format| Some((format, (format.weak_marks)(record, FORMATS)?)))
    })
}

/// The format of a list of pieces: that of the first item that is recognised, unless a later one
/// near the start has more exact marks.
pub fn detect_list(list: Node, options: &ReadOptions) -> Option<&'static Format> {
    let names = || forced(options).unwrap_or(&native::FORMAT);
    let of_item = |item: Node| match item.kind() {
        Kind::String => Some(names()),
        _ => Some(detect(item, options)?.0),
    };
    if list.items().next().is_none() {
        return Some(names());
    }
    let exact = list.items().take(8).filter_map(of_item).find(|format| !format.is_generic);
    exact.or_else(|| list.items().find_map(of_item))
}

/// Whether a list that starts with this item is a list of runs.
pub fn is_run(item: Node, options: &ReadOptions) -> bool {
    detect(item, options).map_or(item.is(Kind::Array), |(_, extent)| extent == Extent::Run)
}
