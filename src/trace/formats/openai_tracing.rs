//! What the OpenAI Agents SDK's traces and spans give for `export()`, or `toJSON()` in JavaScript.

use crate::json::Node;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Format, Holds};
use crate::trace::spans::{
    Header, Record, Role, Spans, Stated, Store, nanoseconds, text_in, tokens_in,
};
use crate::trace::spelling::word;

pub static FORMAT: Format = Format {
    id: "openai-tracing",
    title: "OpenAI Agents tracing",
    marks: |record, _| STORE.marks(record),
    split: Some(|record, options, add| STORE.split(record, options, add)),
    long_lists: STORE.lists,
    pieces: Some(|context, _| Spans::gather(context, |record| STORE.claims(record), read)),
    places: &[("span_data/tools", Holds::Definitions), ("model_config", Holds::Definitions)],
    ..Format::BASE
};

static STORE: Store = Store {
    record: "a trace or a span of the OpenAI Agents SDK",
    is_record: |record| matches!(record.get("object").map(word), Some(b"trace" | b"trace.span")),
    lists: &["data"],
    trace_id: |record| text_in(record, &["trace_id", "id"]),
    session: |record| text_in(record, &["group_id"]),
};

fn read<'a>(node: Node<'_, 'a>, spans: &mut Spans<'a>) -> ReadResult {
    if node.get("object").map(word) == Some(b"trace") {
        spans.add_header(Header { offset: node.offset(), ..Header::default() });
        return node
            .get("spans")
            .into_iter()
            .flat_map(Node::items)
            .try_for_each(|it| read(it, spans));
    }
    let (data, kind) = (node.get("span_data").and_then(|data| Some((data, data.str("type")?))))
        .ok_or_else(|| Problem::expected("a span with a `type` in its `span_data`", node))?;
    let name = text_in(data, &["name"]);
    let role = match &*kind {
        "function" if name.is_none() => {
            return Err(Problem::expected("a function with a `name`", data));
        }
        "function" => Some(Role::Tool),
        "response" => Some(Role::Model),
        "mcp_tools" => Some(Role::Other),
        other => Role::named(other),
    };
    node.mark_read();
    // A kind that is not known may be a call.
    if role.is_some() {
        data.mark_read();
    }
    let mut record = Record {
        offset: node.offset(),
        name: name.or(Some(kind)),
        id: text_in(node, &["id"]),
        parent: text_in(node, &["parent_id"]),
        start: nanoseconds(node, &["started_at"])?,
        end: nanoseconds(node, &["ended_at"])?,
        stated: Stated {
            role,
            input: data.first_of(&["input", "_input"]).map(Node::data),
            output: data.first_of(&["output", "response", "_response"]).map(Node::data),
            model: data.get("model").map(Node::json),
            tokens: data.get("usage").or_else(|| data.at(&["data", "usage"])).and_then(tokens_in),
            ..Stated::default()
        },
        ..Record::default()
    };
    record.fail_with(node.get("error"));
    // The `message` is the same for every tool.
    record.message = node.at(&["error", "data", "error"]).map(Node::json).or(record.message);
    spans.add_part(record);
    Ok(())
}
