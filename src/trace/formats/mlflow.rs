//! MLflow's traces, of versions 2 and 3. Their spans are OpenTelemetry's.

use super::otel;
use crate::json::Node;
use crate::trace::error::ReadResult;
use crate::trace::format::{Format, Holds};
use crate::trace::spans::{Header, Spans, Store, text_in};

pub static FORMAT: Format = Format {
    id: "mlflow",
    title: "MLflow",
    marks: |record, _| STORE.marks(record),
    split: Some(|record, options, add| STORE.split(record, options, add)),
    long_lists: STORE.lists,
    pieces: Some(|context, _| Spans::gather(context, |record| STORE.claims(record), read)),
    places: &[
        ("attributes", Holds::Data),
        ("info", Holds::Data),
        ("trace_info", Holds::Data),
        ("data/request", Holds::Data),
        ("data/response", Holds::Data),
    ],
    ..Format::BASE
};

static STORE: Store = Store {
    record: "an MLflow trace",
    is_record: |record| info(record).is_some() && list(record).is_some(),
    lists: &["traces"],
    trace_id: |record| text_in(info(record)?, &["trace_id", "request_id"]),
    session: |record| {
        let metadata = info(record)?.first_of(&["trace_metadata", "request_metadata"])?;
        text_in(metadata, &["mlflow.trace.session"])
    },
};

/// The REST API has other keys than `Trace.to_json`.
fn info<'t, 'a>(record: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    record.get("trace").unwrap_or(record).first_of(&["info", "trace_info"])
}

fn list<'t, 'a>(record: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    let trace = record.get("trace").unwrap_or(record);
    if trace.has("trace_info") { trace.get("spans") } else { trace.at(&["data", "spans"]) }
}

fn read<'a>(record: Node<'_, 'a>, spans: &mut Spans<'a>) -> ReadResult {
    spans.add_header(Header { offset: record.offset(), ..Header::default() });
    list(record).into_iter().flat_map(Node::items).try_for_each(|span| otel::read(span, spans))
}
