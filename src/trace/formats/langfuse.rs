//! Langfuse: traces with their observations, or observations alone, from its API, UI or storage.

use crate::json::{Json, Kind, Node};
use crate::run::Status;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Format, Holds};
use crate::trace::spans::{
    Attributes, Header, Record, Role, Spans, Stated, Store, amount, langchain_agent, nanoseconds,
    text_in, tokens_in, unquoted,
};
use crate::trace::spelling::{is_empty, type_of};

pub static FORMAT: Format = Format {
    id: "langfuse",
    title: "Langfuse",
    marks: |record, _| STORE.marks(record),
    split: Some(|record, options, add| STORE.split(record, options, add)),
    long_lists: STORE.lists,
    pieces: Some(|context, _| Spans::gather(context, |record| STORE.claims(record), read)),
    places: &[
        ("metadata", Holds::Data),
        ("modelParameters", Holds::Definitions),
        ("model_parameters", Holds::Definitions),
        ("toolDefinitions", Holds::Definitions),
        ("tool_definitions", Holds::Definitions),
        ("toolCalls", Holds::Copies),
        ("tool_calls", Holds::Copies),
        ("toolCallNames", Holds::Copies),
        ("tool_call_names", Holds::Copies),
    ],
    ..Format::BASE
};

static STORE: Store = Store {
    record: "a Langfuse trace or observation",
    is_record: |record| is_observation(record) || is_trace(record),
    lists: &["data", "traces"],
    trace_id: |record| {
        if is_observation(record) {
            return text_in(record, TRACE_ID);
        }
        text_in(trace(record), &["id"]).or_else(|| text_in(observations(record).next()?, TRACE_ID))
    },
    session: |record| text_in(trace(record), &["sessionId", "session_id"]),
};

const TRACE_ID: &[&str] = &["traceId", "trace_id"];
const START: &[&str] = &["startTime", "start_time"];

fn has_type(record: Node) -> bool {
    matches!(
        type_of(record),
        b"SPAN"
            | b"GENERATION"
            | b"EVENT"
            | b"AGENT"
            | b"TOOL"
            | b"CHAIN"
            | b"RETRIEVER"
            | b"EVALUATOR"
            | b"EMBEDDING"
            | b"GUARDRAIL"
    )
}

fn is_observation(record: Node) -> bool {
    record.has("type")
        && ((has_type(record) && record.first_of(TRACE_ID).is_some())
            || record.first_of(&["parentObservationId", "parent_observation_id"]).is_some())
}

/// The UI puts the trace beside its observations, and the API around them.
fn trace<'t, 'a>(record: Node<'t, 'a>) -> Node<'t, 'a> {
    record.get("trace").filter(|trace| trace.is(Kind::Object)).unwrap_or(record)
}

fn observations<'t, 'a>(record: Node<'t, 'a>) -> impl Iterator<Item = Node<'t, 'a>> {
    let list = record.get("observations").or_else(|| trace(record).get("observations"));
    list.into_iter().flat_map(Node::items)
}

fn is_trace(record: Node) -> bool {
    let trace = trace(record);
    observations(record).next().is_some_and(has_type)
        || (trace.has("timestamp")
            && trace.first_of(&["htmlPath", "html_path", "bookmarked"]).is_some())
}

fn read<'a>(record: Node<'_, 'a>, spans: &mut Spans<'a>) -> ReadResult {
    if is_observation(record) {
        return observation(record, None, spans);
    }
    let trace = trace(record);
    let list = record.get("observations").or_else(|| trace.get("observations"));
    trace.mark_read();
    spans.add_header(Header {
        offset: record.offset(),
        input: trace.get("input").map(Node::data).map(unquoted),
        // With no observations, a call in it is recorded nowhere else.
        output: trace
            .get("output")
            .map(|it| if list.is_some_and(is_empty) { it.json() } else { it.data() })
            .map(unquoted),
        is_empty: list.is_some_and(is_empty),
    });
    // A list of traces has only the ids of their observations.
    list.into_iter().for_each(|list| spans.expect(list));
    // The UI may write the list twice, and the second adds nothing to the first.
    let inner =
        trace.get("observations").filter(|_| record.has("trace") && record.has("observations"));
    let all = observations(record).chain(inner.into_iter().flat_map(Node::items));
    all.filter(|it| !it.is(Kind::String)).try_for_each(|it| observation(it, None, spans))
}

fn observation<'a>(
    node: Node<'_, 'a>,
    outer: Option<Node<'_, 'a>>,
    spans: &mut Spans<'a>,
) -> ReadResult {
    let kind =
        node.str("type").ok_or_else(|| Problem::expected("an observation with a `type`", node))?;
    let (role, name) = (Role::named(&kind), text_in(node, &["name"]));
    if role == Some(Role::Tool) && name.is_none() {
        return Err(Problem::expected("a tool's observation with a `name`", node));
    }
    node.mark_read();
    let start = nanoseconds(node, START)?;
    let failed = node.str("level").is_some_and(|level| level == "ERROR");
    let usage =
        ["usageDetails", "usage_details", "usage"].into_iter().filter_map(|key| node.get(key));
    let costs = ["totalCost", "total_cost", "calculatedTotalCost", "calculated_total_cost"];
    let cost = node.first_of(&["costDetails", "cost_details"]).and_then(|it| it.get("total"));
    spans.add_part(Record {
        offset: node.offset(),
        name: name.or_else(|| Some(kind.to_lowercase().into())),
        id: text_in(node, &["id"]),
        parent: text_in(node, &["parentObservationId", "parent_observation_id"])
            .or_else(|| text_in(outer?, &["id"])),
        start,
        end: nanoseconds(node, &["endTime", "end_time"])?.or(start.filter(|_| kind == "EVENT")),
        status: if failed { Status::Error } else { Status::Unset },
        message: node
            .first_of(&["statusMessage", "status_message"])
            .filter(|&it| !is_empty(it))
            .map(Node::json),
        attributes: node.get("metadata").map(|it| attributes(&it.json())).unwrap_or_default(),
        stated: Stated {
            role,
            input: node.get("input").map(Node::data).map(unquoted),
            output: node.get("output").map(Node::data).map(unquoted),
            call_id: None,
            agent: node
                .get("metadata")
                .and_then(|it| langchain_agent(it.json().parse_through_string().root())),
            model: node
                .first_of(&["model", "providedModelName", "provided_model_name"])
                .filter(|&it| !is_empty(it))
                .map(Node::json),
            tokens: usage
                .filter_map(tokens_in)
                .next()
                .or_else(|| amount(node.first_of(&["totalUsage", "totalTokens"])?)),
            cost: cost
                .into_iter()
                .chain(costs.into_iter().filter_map(|key| node.get(key)))
                .find_map(amount),
        },
        ..Record::default()
    });
    let mut children = node.get("children").into_iter().flat_map(Node::items);
    children.try_for_each(|child| observation(child, Some(node), spans))
}

/// An observation that came through OpenTelemetry keeps its span's attributes in its metadata.
fn attributes<'a>(metadata: &Json) -> Attributes<'a, 'a> {
    let metadata = metadata.parse_through_string();
    let Some(attributes) = metadata.root().get("attributes").map(Node::json) else {
        return Attributes::default();
    };
    let attributes = attributes.parse_through_string();
    let members = attributes.root().members();
    members.map(|it| (it.key().into_owned().into(), it.json().into_owned())).collect()
}
