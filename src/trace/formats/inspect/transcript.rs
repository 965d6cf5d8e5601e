//! The calls in a sample's `events`.
//!
//! `messages` is only what the main agent's history came to. It lacks the calls of sub-agents, those
//! that were compacted away, and the final `submit`. The events have them all, with their times.

use std::borrow::Cow;

use foldhash::HashMap;
use jiff::Timestamp;

use crate::json::{Json, Kind, Node};
use crate::trace::spelling::{self, word};

#[derive(Default)]
pub struct Transcript<'t, 'a> {
    /// In the order in which they were made.
    pub calls: Vec<Call<'t, 'a>>,
    /// The main agent's responses, by their message's id.
    pub responses: HashMap<Cow<'a, str>, Response>,
    /// The tool messages that a model was shown, by their call's id.
    pub results: HashMap<Cow<'a, str>, Node<'t, 'a>>,
    spans: HashMap<Cow<'a, str>, Scope<'t, 'a>>,
    /// The calls that a model made and no tool event has told of, by id.
    proposed: HashMap<Cow<'a, str>, usize>,
    latest: Response,
    batch: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Response {
    /// How many responses the main agent has given, this one included.
    pub turn: usize,
    pub time: Option<Timestamp>,
}

pub struct Call<'t, 'a> {
    /// Its tool event, or the model's call if Inspect did not run the tool.
    pub node: Node<'t, 'a>,
    pub scope: Scope<'t, 'a>,
    pub turn: usize,
    pub batch: usize,
    pub time: Option<Timestamp>,
}

/// Whose work a span is.
#[derive(Clone, Copy, Default)]
pub struct Scope<'t, 'a> {
    pub agent: Option<Node<'t, 'a>>,
    pub depth: u32,
    /// An agent that starts here is a sub-agent.
    is_inner: bool,
    /// A scorer's or an approver's, and so no part of the run.
    is_judging: bool,
}

impl<'t, 'a> Transcript<'t, 'a> {
    pub fn of(sample: Node<'t, 'a>) -> Self {
        let mut transcript = Self::default();
        transcript.add_events(sample, Scope::default());
        let pools = [sample.get("message_pool"), sample.at(&["events_data", "messages"])];
        pools.into_iter().flatten().for_each(|pool| transcript.add_results(pool));
        transcript
    }

    fn add_events(&mut self, owner: Node<'t, 'a>, mut outer: Scope<'t, 'a>) {
        for event in owner.get("events").into_iter().flat_map(Node::items) {
            let span = |key| self.spans.get(&event.str(key)?).copied();
            let kind = event.get("event").map(word).unwrap_or_default();
            let key = if kind == b"span_begin" { "parent_id" } else { "span_id" };
            let mut scope = span(key).unwrap_or(outer);
            let origin = event.get("origin").map(word).unwrap_or_default();
            scope.is_judging |= matches!(origin, b"scorer" | b"approval" | b"review" | b"sentinel");
            match kind {
                b"span_begin" => self.spans.extend(event.str("id").zip(Some(scope.enter(event)))),
                // Before there were spans, steps marked where scoring began.
                b"step" => {
                    event.mark_read();
                    outer.is_judging |= spelling::type_of(event) == b"scorer";
                }
                _ if scope.is_judging => event.mark_data(),
                b"model" => self.add_response(event, scope),
                b"tool" => {
                    self.add_tool_event(event, scope);
                    self.add_events(event, Scope { depth: scope.depth + 1, ..scope });
                }
                b"subtask" => self.add_events(event, scope),
                _ => {}
            }
        }
    }

    fn add_response(&mut self, event: Node<'t, 'a>, scope: Scope<'t, 'a>) {
        event.get("input").into_iter().for_each(|messages| self.add_results(messages));
        let choice = event.at(&["output", "choices"]).and_then(|list| list.items().next());
        let Some(message) = choice.and_then(|choice| choice.get("message")) else { return };
        let time = event.first_of(&["completed", "timestamp"]).and_then(spelling::time);
        if scope.depth == 0 {
            self.latest = Response { turn: self.latest.turn + 1, time };
            self.responses.extend(message.str("id").zip(Some(self.latest)));
        }
        self.batch += 1;
        for node in message.get("tool_calls").into_iter().flat_map(Node::items) {
            self.proposed.extend(node.str("id").zip(Some(self.calls.len())));
            self.calls.push(Call { node, scope, turn: self.latest.turn, batch: self.batch, time });
        }
    }

    fn add_tool_event(&mut self, node: Node<'t, 'a>, scope: Scope<'t, 'a>) {
        let time = node.get("timestamp").and_then(spelling::time);
        // A tool that Inspect ran for a bridged agent has an id of its own.
        let id = node.at(&["metadata", "bridge", "proposal_id"]).or(node.get("id"));
        let proposed = id.and_then(|id| self.proposed.remove(&id.text()));
        match proposed.and_then(|index| self.calls.get_mut(index)) {
            Some(call) => {
                call.node.mark_copy();
                (call.node, call.time) = (node, time.or(call.time));
            }
            None => {
                self.batch += 1;
                let (turn, batch) = (self.latest.turn, self.batch);
                self.calls.push(Call { node, scope, turn, batch, time });
            }
        }
    }

    fn add_results(&mut self, messages: Node<'t, 'a>) {
        if !self.proposed.is_empty() {
            let results = messages.items().filter_map(|it| Some((it.str("tool_call_id")?, it)));
            self.results.extend(results);
        }
    }
}

impl<'t, 'a> Scope<'t, 'a> {
    fn enter(self, span: Node<'t, 'a>) -> Self {
        match spelling::type_of(span) {
            b"scorers" | b"scorer" => Self { is_judging: true, ..self },
            b"agent" => Self {
                agent: span.get("name"),
                depth: self.depth + u32::from(self.is_inner),
                is_inner: true,
                ..self
            },
            b"tool" => Self { is_inner: true, ..self },
            _ => self,
        }
    }
}

/// Events keep each long text once, in the sample's `attachments`.
pub struct Attachments<'t, 'a>(HashMap<Cow<'a, str>, Node<'t, 'a>>);

impl<'t, 'a> Attachments<'t, 'a> {
    pub fn of(sample: Node<'t, 'a>) -> Self {
        let members = sample.get("attachments").into_iter().flat_map(Node::members);
        Self(members.map(|text| (text.key(), text)).collect())
    }

    /// `value` with the text of each attachment that it names.
    pub fn resolve(&self, value: Node<'t, 'a>) -> Json<'a> {
        const SCHEMES: [&str; 2] = ["attachment://", "tc://"];
        value.mark_data();
        match value.kind() {
            _ if SCHEMES.iter().all(|scheme| !value.raw().contains(scheme)) => value.json(),
            Kind::Array => Json::array(value.items().map(|item| self.resolve(item))),
            Kind::Object => Json::object(value.members().map(|it| (it.key(), self.resolve(it)))),
            _ => {
                let text = value.text();
                let hash = SCHEMES.iter().find_map(|scheme| text.strip_prefix(scheme));
                hash.and_then(|hash| self.0.get(hash)).unwrap_or(&value).json()
            }
        }
    }
}
