//! One span, cut down to what a run needs, however its exporter spells it.

use std::borrow::Cow;

use super::attributes::Attributes;
use super::dialogue::{self, Dialogue};
use super::signs::{self, Sign};
use super::{conventions, outcome};
use crate::json::{Json, Node};
use crate::number::Number;
use crate::run::{Event, Status};
use crate::trace::error::{Problem, Reading};
use crate::trace::spelling::{self, is_empty};

const SPAN_ID: &[&str] = &["spanId", "span_id"];
const START: &[&str] = &["startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time"];
const END: &[&str] = &["endTimeUnixNano", "end_time_unix_nano", "endTime", "end_time"];

pub struct Span<'a> {
    /// Which of its run's traces it is in.
    pub trace: usize,
    pub id: Option<Cow<'a, str>>,
    pub parent: Option<Cow<'a, str>>,
    /// In nanoseconds.
    pub start: Option<u64>,
    pub end: Option<u64>,
    /// A step or a span.
    pub event: Event<'a>,
    pub offset: usize,
    pub turn: Option<String>,
    pub call_id: Option<String>,
    pub is_mcp: bool,
    pub is_agent: bool,
    /// The name of the agent whose span it is, without the spelling that layers differ in.
    pub agent_key: Option<String>,
    /// It is in an agent that another agent has given its task.
    pub is_sub_agents: bool,
    /// It has something of a model, an agent or a tool.
    pub is_agentic: bool,
    pub sign: Option<Sign>,
    /// The outcome of the call above it, which Claude Code records here.
    pub parents_outcome: Option<(Status, Option<Json<'a>>)>,
    pub tokens: Option<Number>,
    pub cost: Option<Number>,
    pub dialogue: Dialogue,
}

/// An id that stands on the node or in its `context`.
pub fn id<'a>(node: Node<'_, 'a>, keys: &[&str]) -> Option<Cow<'a, str>> {
    let id = node.first_of(keys).or_else(|| node.get("context")?.first_of(keys));
    id.filter(|&id| !is_empty(id)).map(Node::text)
}

pub fn has_attributes(node: Node) -> bool {
    node.has("name") && node.has("attributes")
}

/// A home-made step may have a span id too, but then it has no span's times or attributes.
pub fn is_span(node: Node) -> bool {
    let is_call = || node.first_of(&["args", "arguments", "tool_name"]).is_some();
    id(node, SPAN_ID).is_some()
        && (has_attributes(node)
            || (node.has("name") && node.first_of(START).is_some() && !is_call()))
}

impl<'a> Span<'a> {
    pub fn read(node: Node<'_, 'a>) -> Reading<Self> {
        let name =
            node.str("name").ok_or_else(|| Problem::expected("a span with a `name`", node))?;
        let events: Vec<Node> =
            node.first_of(&["events", "span_events"]).into_iter().flat_map(Node::items).collect();
        let mut attributes = Attributes::of(node);
        let step = conventions::step(&name, &attributes);
        let mut event = step.unwrap_or_else(|| Event::span(name.clone()));
        if event.is_step() {
            complete_step(&mut event, &events);
        }
        outcome::read(&mut event, node)?;
        outcome::notice_failure(&mut event, &attributes, &events);
        // Some instrumentations keep the messages in an event.
        events.iter().for_each(|&event| attributes.include(event));
        let succeeded = match &*name {
            "claude_code.tool.execution" => {
                attributes.text(&["success"]).map(|success| success == "true")
            }
            // A call that is refused is never executed.
            "claude_code.tool.blocked_on_user" => attributes
                .text(&["decision"])
                .filter(|decision| decision == "reject")
                .map(|_| false),
            _ => None,
        };
        let is_agent = conventions::is_agent(&attributes);
        let (dialogue, sign) = if event.is_step() {
            (Dialogue::default(), None)
        } else {
            let dialogue = dialogue::read(&name, &attributes, &events);
            let holds_calls = is_agent || dialogue.is_model || !dialogue.calls.is_empty();
            (dialogue, signs::of_call(&name, &attributes, holds_calls))
        };
        let mut span = Self {
            trace: 0,
            call_id: conventions::call_id(&attributes),
            is_agent,
            agent_key: attributes.text(&["gen_ai.agent.name"]).map(|name| {
                name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
            }),
            is_sub_agents: false,
            is_agentic: event.is_step()
                || dialogue.is_model
                || !dialogue.asked.is_empty()
                || sign.is_some()
                || signs::of_agent(&name, &attributes),
            sign,
            id: id(node, SPAN_ID),
            parent: id(node, &["parentSpanId", "parent_span_id", "parent_id", "parentId"])
                .or_else(|| id(node.first_of(&["parent", "parentSpanContext"])?, SPAN_ID)),
            start: node.first_of(START).map(nanoseconds).transpose()?,
            end: node.first_of(END).map(nanoseconds).transpose()?.filter(|&end| end > 0),
            offset: node.offset(),
            turn: attributes.text(&["gen_ai.turn.index"]),
            is_mcp: attributes.has("mcp.method.name"),
            parents_outcome: succeeded
                .map(|succeeded| (Status::from_success(succeeded), attributes.json(&["error"]))),
            tokens: conventions::tokens(&attributes),
            cost: conventions::cost(&attributes),
            dialogue,
            event,
        };
        let event = &mut span.event;
        event.details_mut().agent = conventions::agent(&name, &attributes);
        if let (Some(start), Some(end)) = (span.start, span.end) {
            event.details_mut().duration = Some(seconds(end.saturating_sub(start)));
        }
        // Where a span has no times at all, only a result can show that it ended.
        let has_ended = span.end.is_some() || (span.start.is_none() && event.content.is_some());
        event.unfinished = !has_ended && event.status == Status::Unset;
        Ok(span)
    }
}

/// Some instrumentations keep the arguments and the result in events.
fn complete_step<'a>(step: &mut Event<'a>, events: &[Node<'_, 'a>]) {
    for &event in events {
        let attributes = Attributes::of(event);
        match event.get("name").map(spelling::word) {
            Some(b"tool.output" | b"gen_ai.choice" | b"data.output") if step.content.is_none() => {
                step.content = attributes
                    .json(&["output", "content", "message", "response"])
                    .or_else(|| Some(Json::object(attributes.with_prefix(&[""]))));
            }
            Some(b"gen_ai.tool.message" | b"data.input") if step.args.is_none() => {
                step.args = attributes.json(&["content", "input"])
            }
            _ => {}
        }
    }
    conventions::mark_command(step);
}

pub fn seconds(nanoseconds: u64) -> Json<'static> {
    Json::number(&Number::parse(&format!("{nanoseconds}e-9")).unwrap_or_default())
}

/// A time as a number in some unit, a date, or JavaScript's `[seconds, nanoseconds]`.
fn nanoseconds(time: Node) -> Reading<u64> {
    let unit = |size: f64| match (time.raw_key(), size) {
        ([.., b'a', b'n', b'o'], _) | (_, 1e17..) => 1,
        (_, 1e14..) => 1_000,
        ([.., b'T', b'i', b'm', b'e'], ..1e9) | (_, 1e11..) => 1_000_000,
        _ if size < 1e9 && !time.raw().contains('.') => 1,
        _ => 1_000_000_000,
    };
    let number =
        || {
            let (size, exact) = (spelling::float(time)?, spelling::whole_number(time));
            Some(exact.map_or((size * unit(size) as f64) as u64, |exact| {
                exact.saturating_mul(unit(size))
            }))
        };
    let pair = || {
        let mut parts = time.items().map(spelling::whole_number);
        parts.next()??.checked_mul(1_000_000_000)?.checked_add(parts.next()??)
    };
    let date = || spelling::timestamp(time)?.as_nanosecond().try_into().ok();
    number()
        .or_else(pair)
        .or_else(date)
        .ok_or_else(|| Problem::expected("a time as a number, or as a date", time))
}
