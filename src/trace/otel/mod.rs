//! OpenTelemetry spans: the containers that they come in, and their grouping into traces.

mod attributes;
mod conventions;
mod dialogue;
mod span;
mod tree;

use std::borrow::Cow;

use indexmap::IndexMap;

use self::span::Span;
use super::error::{Problem, Reading};
use super::format::{Deliver, Extent, Format, Holds, Pieces};
use crate::json::{Kind, Node};

pub static FORMAT: Format = Format {
    id: "otel",
    title: "OpenTelemetry",
    marks: |record, _| has_spans(record).then_some(Extent::Piece),
    pieces: Some(|_, _| Box::new(Traces::default())),
    has_other_lines: true,
    places: &[("attributes", Holds::Data)],
    ..Format::BASE
};

/// The keys that lead down to spans, each holding a list.
const CONTAINERS: &[&str] = &[
    "resourceSpans",
    "resource_spans",
    "batches",
    "scopeSpans",
    "scope_spans",
    "instrumentationLibrarySpans",
    "spans",
];

fn contents<'t, 'a>(record: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    record.first_of(CONTAINERS).filter(|list| list.is(Kind::Array))
}

pub fn has_spans(record: Node) -> bool {
    match contents(record) {
        // `batches` and `spans` are common words.
        Some(list) => {
            list.raw_key().starts_with(b"resource")
                || list.items().any(|item| has_spans(item) || span::has_attributes(item))
        }
        None => span::is_span(record),
    }
}

#[derive(Default)]
pub struct Traces<'a> {
    /// By trace id, or by the offset of the record for spans that have none.
    traces: IndexMap<Result<Cow<'a, str>, usize>, Vec<Span<'a>>, foldhash::fast::RandomState>,
}

impl<'a> Pieces<'a> for Traces<'a> {
    /// The collector writes logs and metrics into the same file.
    fn claims(&self, record: Node) -> bool {
        has_spans(record) || record.first_of(&["resourceLogs", "resourceMetrics"]).is_some()
    }

    fn add(&mut self, record: Node<'_, 'a>) -> Reading {
        match contents(record) {
            Some(_) => self.collect(record, &Err(record.offset())),
            None if record.has("name") => self.collect(record, &Err(0)),
            None if self.claims(record) => Ok(()),
            None => Err(Problem::expected(
                "a span, or an object with `resourceSpans` or `spans`",
                record,
            )),
        }
    }

    fn runs(&self) -> usize {
        self.traces.len()
    }

    fn finish(self: Box<Self>, deliver: Deliver<'_, 'a>) {
        for (id, spans) in self.traces {
            let mut run = tree::run(spans);
            run.case = id.ok();
            deliver(Ok((run, &FORMAT)));
        }
    }
}

impl<'a> Traces<'a> {
    fn collect(&mut self, node: Node<'_, 'a>, outer: &Result<Cow<'a, str>, usize>) -> Reading {
        let trace = span::id(node, &["traceId", "trace_id"]).map_or_else(|| outer.clone(), Ok);
        match contents(node) {
            Some(list) => list.items().try_for_each(|item| self.collect(item, &trace))?,
            // An exporter leaves out a list that is empty.
            None if !node.has("name") && node.first_of(&["resource", "scope"]).is_some() => {}
            None => {
                let span = Span::read(node)?;
                node.mark_read();
                self.traces.entry(trace).or_default().push(span);
            }
        }
        Ok(())
    }
}
