//! OpenTelemetry spans: the containers that they come in, and their grouping into runs.

mod attributes;
mod conventions;
mod dialogue;
mod listed;
mod messages;
mod outcome;
mod signs;
mod span;
mod timeline;
mod tree;

use std::borrow::Cow;

use self::attributes::Attributes;
use self::span::Span;
use crate::json::{Kind, Node};
use crate::trace::builder::Builder;
use crate::trace::error::{Problem, Reading};
use crate::trace::format::{Deliver, Extent, Format, Holds, Piece, Pieces};
use crate::trace::options::{ReadOptions, RunBy};

pub static FORMAT: Format = Format {
    id: "otel",
    title: "OpenTelemetry",
    marks: |record, _| has_spans(record).then_some(Extent::Piece),
    split: Some(split),
    pieces: Some(|_, _| Box::new(Spans::default())),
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

/// The collector writes logs and metrics into the same file.
fn is_other_signal(record: Node) -> bool {
    record.first_of(&["resourceLogs", "resourceMetrics"]).is_some()
}

/// What a span has from the containers around it.
#[derive(Clone, Default)]
struct Outer<'t, 'a> {
    trace: Option<Cow<'a, str>>,
    resource: Option<Node<'t, 'a>>,
}

fn split<'t, 'a>(
    record: Node<'t, 'a>,
    options: &ReadOptions,
    add: &mut dyn FnMut(Piece<'t, 'a>),
) -> Reading {
    if contents(record).is_some() || record.has("name") {
        find_spans(record, &Outer::default(), options, add);
    } else if !is_other_signal(record) {
        let expected = "a span, or an object with `resourceSpans` or `spans`";
        return Err(Problem::expected(expected, record));
    }
    Ok(())
}

fn find_spans<'t, 'a>(
    node: Node<'t, 'a>,
    outer: &Outer<'t, 'a>,
    options: &ReadOptions,
    add: &mut dyn FnMut(Piece<'t, 'a>),
) {
    let own = Outer {
        trace: span::id(node, &["traceId", "trace_id"]).or_else(|| outer.trace.clone()),
        resource: node.get("resource").or(outer.resource),
    };
    match contents(node) {
        Some(list) => list.items().for_each(|item| find_spans(item, &own, options, add)),
        // An exporter leaves out a list that is empty.
        None if !node.has("name") && node.first_of(&["resource", "scope"]).is_some() => {}
        None => {
            let link = (options.run_by == RunBy::Conversation).then(|| {
                let mut attributes = Attributes::of(node);
                own.resource.into_iter().for_each(|resource| attributes.include(resource));
                conventions::conversation(&attributes)
            });
            add(Piece { node, key: own.trace, link: link.flatten() });
        }
    }
}

/// The spans of one run.
#[derive(Default)]
struct Spans<'a> {
    spans: Vec<Span<'a>>,
    trace: usize,
}

impl<'a> Pieces<'a> for Spans<'a> {
    fn claims(&self, record: Node) -> bool {
        has_spans(record) || is_other_signal(record)
    }

    fn add(&mut self, node: Node<'_, 'a>) -> Reading {
        node.mark_read();
        self.spans.push(Span { trace: self.trace, ..Span::read(node)? });
        Ok(())
    }

    fn next_key(&mut self) {
        self.trace += 1;
    }

    fn runs(&self) -> usize {
        1
    }

    fn finish(self: Box<Self>, deliver: Deliver<'_, 'a>) {
        let mut spans = self.spans;
        let Some(first) = spans.first() else { return };
        let mut builder = Builder::new(first.offset);
        builder.run.has_no_agent = !spans.iter().any(|span| span.is_agentic);
        tree::arrange(&mut spans);
        builder.run.unread = listed::settle(&mut spans);
        deliver(Ok((timeline::run(spans, builder), &FORMAT)));
    }
}
