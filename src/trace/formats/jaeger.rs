//! Jaeger's JSON: OpenTelemetry's spans, with tags for attributes and logs for events.

use crate::json::{Json, Node};
use crate::run::Status;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Format, Holds};
use crate::trace::spans::{self, Attributes, Header, Record, SpanEvent, Spans, Store, text_in};
use crate::trace::spelling;

pub static FORMAT: Format = Format {
    id: "jaeger",
    title: "Jaeger",
    marks: |record, _| STORE.marks(record),
    split: Some(|record, options, add| STORE.split(record, options, add)),
    long_lists: STORE.lists,
    pieces: Some(|context, _| Spans::gather(context, |record| STORE.claims(record), read)),
    places: &[("tags", Holds::Data), ("fields", Holds::Data)],
    ..Format::BASE
};

static STORE: Store = Store {
    record: "a Jaeger trace or span",
    is_record: |record| {
        record.has("traceID") && record.first_of(&["spans", "operationName"]).is_some()
    },
    lists: &["data"],
    trace_id: |record| text_in(record, &["traceID"]),
    session: |record| {
        let links = spans_in(record).filter_map(|span| spans::conversation(&tags(span, "tags")));
        links.min_by_key(|link| link.rank).map(|link| link.id.into())
    },
};

/// A record is a trace, or one span.
fn spans_in<'t, 'a>(record: Node<'t, 'a>) -> impl Iterator<Item = Node<'t, 'a>> {
    let list = record.get("spans");
    list.into_iter().flat_map(Node::items).chain(list.is_none().then_some(record))
}

fn tags<'a>(owner: Node<'_, 'a>, key: &str) -> Attributes<'a, 'a> {
    let pairs = owner.get(key).into_iter().flat_map(Node::items);
    pairs.filter_map(|pair| Some((pair.str("key")?, pair.get("value")?.json()))).collect()
}

fn read<'a>(record: Node<'_, 'a>, spans: &mut Spans<'a>) -> ReadResult {
    spans.add_header(Header { offset: record.offset(), ..Header::default() });
    spans_in(record).try_for_each(|node| span(node).map(|record| spans.add_whole(record)))
}

fn span<'a>(node: Node<'_, 'a>) -> ReadResult<Record<'a, 'a>> {
    node.mark_read();
    let name = node
        .str("operationName")
        .ok_or_else(|| Problem::expected("a span with an `operationName`", node))?;
    let nanoseconds = |key| {
        let Some(time) = node.get(key) else { return Ok(None) };
        let count = spelling::whole_number(time)
            .ok_or_else(|| Problem::expected("a number of microseconds", time))?;
        ReadResult::Ok(Some(count.saturating_mul(1000)))
    };
    let (start, attributes) = (nanoseconds("startTime")?, tags(node, "tags"));
    let says = |key, word| attributes.text(&[key]).is_some_and(|it| it.eq_ignore_ascii_case(word));
    let status = match () {
        () if says("error", "true") || says("otel.status_code", "error") => Status::Error,
        () if says("otel.status_code", "ok") => Status::Ok,
        () => Status::Unset,
    };
    // A link to another trace is a reference too.
    let references = node.get("references").into_iter().flat_map(Node::items);
    let parent = references
        .filter(|it| {
            it.str("traceID").is_none_or(|trace| node.str("traceID").is_none_or(|own| own == trace))
        })
        .min_by_key(|it| it.str("refType").is_none_or(|kind| kind != "CHILD_OF"));
    let events = node.get("logs").into_iter().flat_map(Node::items).map(|log| {
        let attributes = tags(log, "fields");
        SpanEvent { name: attributes.text(&["event"]).unwrap_or_default().into(), attributes }
    });
    let mut record = Record {
        offset: node.offset(),
        name: Some(name),
        id: text_in(node, &["spanID"]),
        parent: parent
            .and_then(|it| text_in(it, &["spanID"]))
            .or_else(|| text_in(node, &["parentSpanID"])),
        start,
        end: start
            .zip(nanoseconds("duration")?)
            .map(|(start, length)| start.saturating_add(length)),
        status,
        code: Some(Json::from_value(status as u8)),
        message: attributes.json(&["otel.status_description"]),
        attributes,
        events: events.collect(),
        ..Record::default()
    };
    record.read_store_attributes();
    Ok(record)
}
