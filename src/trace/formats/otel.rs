//! OpenTelemetry spans: the containers that they come in, and their grouping into runs.

use std::borrow::Cow;

use crate::json::{Json, Kind, Node};
use crate::run::Status;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Extent, Format, Holds, Piece};
use crate::trace::options::{ReadOptions, RunBy};
use crate::trace::spans::{
    self, Attributes, Record, Role, SpanEvent, Spans, Stated, nanoseconds, text_in,
};
use crate::trace::spelling::{self, is_empty};

pub static FORMAT: Format = Format {
    id: "otel",
    title: "OpenTelemetry",
    marks: |record, _| has_spans(record).then_some(Extent::Piece),
    split: Some(split),
    long_lists: CONTAINERS,
    pieces: Some(|context, _| {
        let claims = |record: Node| has_spans(record) || is_other_signal(record);
        Spans::gather(context, claims, read)
    }),
    has_other_lines: true,
    places: &[("attributes", Holds::Data)],
    ..Format::BASE
};

const SPAN_ID: &[&str] = &["spanId", "span_id"];
const START: &[&str] = &["startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time"];
const END: &[&str] = &["endTimeUnixNano", "end_time_unix_nano", "endTime", "end_time"];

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
    // The APIs of Jaeger and Tempo wrap a request.
    let wrapped = || record.first_of(&["result", "trace"])?.get("resourceSpans");
    // promptfoo's output has the traces beside the results.
    let evaluated = || record.get("traces").filter(|_| record.has("evalId"));
    record
        .first_of(CONTAINERS)
        .or_else(wrapped)
        .or_else(evaluated)
        .filter(|list| list.is(Kind::Array))
}

fn has_spans(record: Node) -> bool {
    match contents(record) {
        // `batches` and `spans` are common words.
        Some(list) => {
            list.raw_key().starts_with(b"resource")
                || list.items().any(|item| has_spans(item) || has_attributes(item))
        }
        None => is_span(record),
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
) -> ReadResult {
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
        trace: id(node, &["traceId", "trace_id"]).or_else(|| outer.trace.clone()),
        resource: node.get("resource").or(outer.resource),
    };
    match contents(node) {
        Some(list) => {
            node.mark_read();
            list.items().for_each(|item| find_spans(item, &own, options, add));
        }
        // An exporter leaves out a list that is empty.
        None if !node.has("name") && node.first_of(&["resource", "scope"]).is_some() => {}
        None => {
            let link = (options.run_by == RunBy::Conversation).then(|| {
                let mut attributes = Attributes::of(node);
                own.resource.into_iter().for_each(|it| attributes.append(&Attributes::of(it)));
                spans::conversation(&attributes)
            });
            add(Piece { node, key: own.trace, link: link.flatten() });
        }
    }
}

/// An id that stands on the node or in its `context`.
fn id<'a>(node: Node<'_, 'a>, keys: &[&str]) -> Option<Cow<'a, str>> {
    text_in(node, keys).or_else(|| text_in(node.get("context")?, keys))
}

fn has_attributes(node: Node) -> bool {
    node.has("name") && node.has("attributes")
}

/// A home-made step may have a span id too, but then it has no span's times or attributes.
fn is_span(node: Node) -> bool {
    let is_call = || node.first_of(&["args", "arguments", "tool_name"]).is_some();
    id(node, SPAN_ID).is_some()
        && (has_attributes(node)
            || (node.has("name") && node.first_of(START).is_some() && !is_call()))
}

/// Adds one span, however its exporter spells it.
pub fn read<'a>(node: Node<'_, 'a>, spans: &mut Spans<'a>) -> ReadResult {
    node.mark_read();
    let name = node.str("name").ok_or_else(|| Problem::expected("a span with a `name`", node))?;
    let (code, message) = match node.get("status").filter(|status| status.is(Kind::Object)) {
        Some(status) => (
            status.first_of(&["code", "status_code"]),
            status.first_of(&["message", "description"]),
        ),
        None => (
            node.first_of(&["statusCode", "status_code", "status"]),
            node.first_of(&["statusMessage", "status_message"]),
        ),
    };
    let status = code.map_or(Ok(Status::Unset), spelling::status)?;
    let events = node.first_of(&["events", "span_events"]).into_iter().flat_map(Node::items);
    let events = events.map(|event| SpanEvent {
        name: text_in(event, &["name", "event_name"]).unwrap_or_default(),
        attributes: Attributes::of(event),
    });
    let mut record = Record {
        offset: node.offset(),
        name: Some(name),
        id: id(node, SPAN_ID),
        parent: id(node, &["parentSpanId", "parent_span_id", "parent_id", "parentId"])
            .or_else(|| id(node.first_of(&["parent", "parentSpanContext"])?, SPAN_ID)),
        start: nanoseconds(node, START)?,
        end: nanoseconds(node, END)?.filter(|&end| end > 0),
        status,
        code: Some(Json::from_value(
            code.and_then(spelling::whole_number).unwrap_or(status as u64),
        )),
        message: message.filter(|&text| !is_empty(text)).map(Node::json),
        attributes: Attributes::of(node),
        events: events.collect(),
        stated: Stated::default(),
    };
    record.read_store_attributes();
    // A script that saves MLflow's spans may write their properties in place of their attributes.
    if let Some(kind) = node.str("span_type") {
        record.stated.update(Stated {
            role: Role::named(&kind),
            input: node.get("inputs").map(Node::data),
            output: node.get("outputs").map(Node::data),
            ..Stated::default()
        });
    }
    spans.add_whole(record);
    Ok(())
}
