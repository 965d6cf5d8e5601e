//! The fields of OTLP's trace messages that a run needs. They serialise as OTLP's JSON.

use prost::{Message, Oneof};
use serde::ser::Error;
use serde::{Serialize, Serializer};

#[derive(Message, Serialize)]
pub struct Request {
    #[prost(message, repeated, tag = "1")]
    pub resource_spans: Vec<ResourceSpans>,
}

#[derive(Message, Serialize)]
pub struct ResourceSpans {
    #[prost(message, tag = "1")]
    resource: Option<Resource>,
    #[prost(message, repeated, tag = "2")]
    scope_spans: Vec<ScopeSpans>,
}

#[derive(Message, Serialize)]
struct Resource {
    #[prost(message, repeated, tag = "1")]
    attributes: Vec<KeyValue>,
}

#[derive(Message, Serialize)]
struct ScopeSpans {
    #[prost(message, repeated, tag = "2")]
    spans: Vec<Span>,
}

#[derive(Message, Serialize)]
struct Span {
    #[prost(bytes, tag = "1")]
    #[serde(serialize_with = "id")]
    trace_id: Vec<u8>,
    #[prost(bytes, tag = "2")]
    #[serde(serialize_with = "id")]
    span_id: Vec<u8>,
    #[prost(bytes, tag = "4")]
    #[serde(serialize_with = "id")]
    parent_span_id: Vec<u8>,
    #[prost(string, tag = "5")]
    name: String,
    #[prost(fixed64, optional, tag = "7")]
    start_time_unix_nano: Option<u64>,
    #[prost(fixed64, optional, tag = "8")]
    end_time_unix_nano: Option<u64>,
    #[prost(message, repeated, tag = "9")]
    attributes: Vec<KeyValue>,
    #[prost(message, repeated, tag = "11")]
    events: Vec<Event>,
    #[prost(message, tag = "15")]
    status: Option<Status>,
}

#[derive(Message, Serialize)]
struct Event {
    #[prost(string, tag = "2")]
    name: String,
    #[prost(message, repeated, tag = "3")]
    attributes: Vec<KeyValue>,
}

#[derive(Message, Serialize)]
struct Status {
    #[prost(string, tag = "2")]
    message: String,
    #[prost(int32, tag = "3")]
    code: i32,
}

#[derive(Message, Serialize)]
struct KeyValue {
    #[prost(string, tag = "1")]
    key: String,
    #[prost(message, tag = "2")]
    value: Option<AnyValue>,
}

#[derive(Message, Serialize)]
#[serde(transparent)]
struct AnyValue {
    #[prost(oneof = "Value", tags = "1, 2, 3, 4, 5, 6, 7")]
    value: Option<Value>,
}

#[derive(Oneof, Serialize)]
enum Value {
    /// An SDK's limit on length may cut a character in two.
    #[prost(bytes, tag = "1")]
    #[serde(rename = "stringValue", serialize_with = "lossy")]
    Text(Vec<u8>),
    #[prost(bool, tag = "2")]
    #[serde(rename = "boolValue")]
    Bool(bool),
    #[prost(int64, tag = "3")]
    #[serde(rename = "intValue")]
    Integer(i64),
    #[prost(double, tag = "4")]
    #[serde(rename = "doubleValue")]
    Double(f64),
    #[prost(message, tag = "5")]
    #[serde(rename = "arrayValue")]
    Array(Array),
    #[prost(message, tag = "6")]
    #[serde(rename = "kvlistValue")]
    Map(Map),
    #[prost(bytes, tag = "7")]
    #[serde(rename = "bytesValue", serialize_with = "lossy")]
    Bytes(Vec<u8>),
}

#[derive(Message, Serialize)]
struct Array {
    #[prost(message, repeated, tag = "1")]
    values: Vec<AnyValue>,
}

#[derive(Message, Serialize)]
struct Map {
    #[prost(message, repeated, tag = "1")]
    values: Vec<KeyValue>,
}

/// A metric has its name where a span has an id, so the length tells them apart.
fn id<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    if !matches!(bytes.len(), 0 | 8 | 16) {
        return Err(Error::custom("an id has the wrong length"));
    }
    serializer.serialize_str(&String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))))
}

fn lossy<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&String::from_utf8_lossy(bytes))
}
