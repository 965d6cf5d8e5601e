//! One span, cut down to what a run needs, however its exporter spells it.

use std::borrow::Cow;

use super::attributes::Attributes;
use super::conventions;
use super::dialogue::{self, Dialogue};
use crate::json::{Json, Kind, Node};
use crate::number::Number;
use crate::run::{Event, Status};
use crate::trace::error::{Problem, Reading};
use crate::trace::spelling::{self, is_empty};

const SPAN_ID: &[&str] = &["spanId", "span_id"];
const START: &[&str] = &["startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time"];
const END: &[&str] = &["endTimeUnixNano", "end_time_unix_nano", "endTime", "end_time"];

pub struct Span<'a> {
    pub id: Option<Cow<'a, str>>,
    pub parent: Option<Cow<'a, str>>,
    /// In nanoseconds.
    pub start: Option<u64>,
    pub end: Option<u64>,
    /// A step or a span.
    pub event: Event<'a>,
    pub offset: usize,
    pub turn: Option<String>,
    pub is_mcp: bool,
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
        let events = node.first_of(&["events", "span_events"]).into_iter().flat_map(Node::items);
        let mut attributes = Attributes::of(node);
        let step = conventions::step(&name, &attributes);
        // Some instrumentations keep the messages in an event.
        events.clone().for_each(|event| attributes.include(event));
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
        let mut span = Self {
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
            dialogue: if step.is_some() {
                Dialogue::default()
            } else {
                dialogue::read(&name, &attributes)
            },
            event: step.unwrap_or_else(|| Event::span(name.clone())),
        };
        span.event.details_mut().agent = conventions::agent(&name, &attributes);
        span.read_status(node)?;
        if span.event.is_step() {
            span.complete_step(events);
        }
        if let (Some(start), Some(end)) = (span.start, span.end) {
            span.event.details_mut().duration = Some(seconds(end.saturating_sub(start)));
        }
        Ok(span)
    }

    fn read_status(&mut self, node: Node<'_, 'a>) -> Reading {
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
        self.event.status = code.map_or(Ok(Status::Unset), spelling::status)?;
        let number = code.and_then(spelling::whole_number).unwrap_or(self.event.status as u64);
        let details = self.event.details_mut();
        (details.code, details.message) = (
            Some(Json::from_value(number)),
            message.filter(|&text| !is_empty(text)).map(Node::json),
        );
        Ok(())
    }

    fn complete_step<'t>(&mut self, events: impl Iterator<Item = Node<'t, 'a>>) {
        let step = &mut self.event;
        for event in events {
            let attributes = Attributes::of(event);
            match event.get("name").map(spelling::word) {
                Some(b"tool.output" | b"gen_ai.choice") if step.content.is_none() => {
                    step.content = attributes
                        .json(&["output", "content", "message"])
                        .or_else(|| Some(Json::object(attributes.with_prefix(&[""]))));
                }
                Some(b"gen_ai.tool.message") if step.args.is_none() => {
                    step.args = attributes.json(&["content"])
                }
                _ => {}
            }
        }
        let has_command = |args: &Json| {
            args.parse_through_string().root().first_of(&["command", "cmd"]).is_some()
        };
        if step.args.as_ref().is_some_and(has_command) {
            step.details_mut().tool_type = Some(Json::string("command"));
        }
    }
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
    let date = || {
        let date = humantime::parse_rfc3339_weak(time.as_str()?.trim_end_matches("+00:00")).ok()?;
        date.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos().try_into().ok()
    };
    number()
        .or_else(pair)
        .or_else(date)
        .ok_or_else(|| Problem::expected("a time as a number, or as a date in UTC", time))
}
