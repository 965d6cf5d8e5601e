//! Braintrust's spans: the rows of a log or an experiment.

use crate::json::{Kind, Node};
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Format, Holds};
use crate::trace::spans::{
    Record, Role, Spans, Stated, Store, amount, langchain_agent, nanoseconds, text_in, tokens_in,
};

pub static FORMAT: Format = Format {
    id: "braintrust",
    title: "Braintrust",
    marks: |record, _| STORE.marks(record),
    split: Some(|record, options, add| STORE.split(record, options, add)),
    long_lists: STORE.lists,
    pieces: Some(|context, _| Spans::gather(context, |record| STORE.claims(record), read)),
    places: &[("metadata", Holds::Data), ("audit_data", Holds::Data)],
    ..Format::BASE
};

static STORE: Store = Store {
    record: "a Braintrust span",
    is_record: |row| {
        let is_span = row.has("root_span_id")
            || row.get("span_attributes").is_some_and(|it| it.has("name") || it.has("type"));
        (is_span && !row.has("spans")) || is_bare_generation(row)
    },
    lists: &["events", "data", "rows", "spans"],
    trace_id: |row| text_in(row, &["root_span_id"]),
    session: |row| text_in(row.get("metadata")?, &["conversation_id", "thread_id", "session_id"]),
};

/// A query may select only `input` and `output`. A data set has those keys too, but not with a
/// request and a result of the Vercel AI SDK in them.
fn is_bare_generation(row: Node) -> bool {
    row.get("output")
        .is_some_and(|it| it.has("steps") || it.at(&["response", "messages"]).is_some())
        && row.get("input").is_some_and(|it| it.first_of(&["prompt", "messages"]).is_some())
        && row.members().all(|it| matches!(it.raw_key(), b"input" | b"output" | b"metadata"))
}

fn role(row: Node) -> Option<Role> {
    let Some(stated) = row.get("span_attributes") else {
        return is_bare_generation(row).then_some(Role::Model);
    };
    if stated.str("purpose").is_some_and(|purpose| purpose == "scorer") {
        return Some(Role::Scorer);
    }
    // The OpenAI Agents SDK's guardrails, and its requests for a server's tools, are typed as tools.
    let is_listing = stated.str("name").is_some_and(|name| name.starts_with("List Tools"));
    match Role::named(&stated.str("type")?) {
        Some(Role::Tool) if is_listing || row.at(&["metadata", "triggered"]).is_some() => {
            Some(Role::Other)
        }
        _ if row.at(&["metadata", "to_agent"]).is_some() => Some(Role::Handoff),
        _ if row.at(&["metadata", "handoffs"]).is_some() => Some(Role::Agent),
        role => role,
    }
}

fn read<'a>(row: Node<'_, 'a>, spans: &mut Spans<'a>) -> ReadResult {
    let (role, name) =
        (role(row), row.get("span_attributes").and_then(|it| text_in(it, &["name"])));
    if !row.is(Kind::Object) || (role == Some(Role::Tool) && name.is_none()) {
        return Err(Problem::expected("a span with a `name` in its `span_attributes`", row));
    }
    row.mark_read();
    row.get("span_attributes").into_iter().for_each(Node::mark_read);
    let (metrics, metadata) = (row.get("metrics"), row.get("metadata"));
    let time = |key| metrics.map_or(Ok(None), |metrics| nanoseconds(metrics, &[key]));
    let metric = |keys: &[&str]| amount(metrics?.first_of(keys)?);
    let model = metadata.and_then(|it| it.get("model")).or_else(|| row.get("model"));
    let mut record = Record {
        offset: row.offset(),
        name: name.or_else(|| is_bare_generation(row).then(|| "llm".into())),
        id: text_in(row, &["span_id", "id"]),
        parent: row.get("span_parents").and_then(|parents| parents.items().next()?.as_str()),
        start: time("start")?,
        end: time("end")?,
        stated: Stated {
            role,
            input: row.get("input").map(Node::data),
            output: row.get("output").map(Node::data),
            call_id: metadata
                .and_then(|it| text_in(it, &["tool_call_id", "toolCallId", "gen_ai.tool.call.id"]))
                .map(Into::into),
            agent: metadata.and_then(|it| langchain_agent(it.get("metadata")?)),
            model: model
                .or_else(|| row.at(&["input", "model", "modelId"]))
                .filter(|it| it.is(Kind::String))
                .map(Node::json),
            tokens: metric(&["tokens"]).or_else(|| tokens_in(metrics?)),
            cost: metric(&["estimated_cost", "total_cost", "cost"]),
        },
        ..Record::default()
    };
    record.fail_with(row.get("error"));
    spans.add_part(record);
    row.get("children").into_iter().flat_map(Node::items).try_for_each(|child| read(child, spans))
}
