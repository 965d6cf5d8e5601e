//! The fields of OTLP's trace messages that a run needs, with their names in JSON.

pub struct Message(pub &'static [(u64, &'static str, Type)]);

pub enum Type {
    Text,
    /// Bytes, of this length if it is an id.
    Bytes(Option<usize>),
    Bool,
    Integer,
    Time,
    Double,
    One(&'static Message),
    Many(&'static Message),
}

use Type::{Bool, Bytes, Double, Integer, Many, One, Text, Time};

pub static REQUEST: Message = Message(&[(1, "resourceSpans", Many(&RESOURCE_SPANS))]);

pub static RESOURCE_SPANS: Message = Message(&[
    (1, "resource", One(&RESOURCE)),
    (2, "scopeSpans", Many(&SCOPE_SPANS)),
    (1000, "instrumentationLibrarySpans", Many(&SCOPE_SPANS)),
]);

static RESOURCE: Message = Message(&[(1, "attributes", Many(&KEY_VALUE))]);

static SCOPE_SPANS: Message =
    Message(&[(1, "scope", One(&Message(&[]))), (2, "spans", Many(&SPAN))]);

static SPAN: Message = Message(&[
    (1, "traceId", Bytes(Some(16))),
    (2, "spanId", Bytes(Some(8))),
    (4, "parentSpanId", Bytes(Some(8))),
    (5, "name", Text),
    (7, "startTimeUnixNano", Time),
    (8, "endTimeUnixNano", Time),
    (9, "attributes", Many(&KEY_VALUE)),
    (11, "events", Many(&EVENT)),
    (15, "status", One(&STATUS)),
]);

static EVENT: Message = Message(&[(2, "name", Text), (3, "attributes", Many(&KEY_VALUE))]);

static STATUS: Message = Message(&[(2, "message", Text), (3, "code", Integer)]);

static KEY_VALUE: Message = Message(&[(1, "key", Text), (2, "value", One(&ANY_VALUE))]);

static ANY_VALUE: Message = Message(&[
    (1, "stringValue", Text),
    (2, "boolValue", Bool),
    (3, "intValue", Integer),
    (4, "doubleValue", Double),
    (5, "arrayValue", One(&ARRAY)),
    (6, "kvlistValue", One(&KEY_VALUE_LIST)),
    (7, "bytesValue", Bytes(None)),
]);

static ARRAY: Message = Message(&[(1, "values", Many(&ANY_VALUE))]);

static KEY_VALUE_LIST: Message = Message(&[(1, "values", Many(&KEY_VALUE))]);
