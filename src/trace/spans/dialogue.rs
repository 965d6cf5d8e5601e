//! Where each convention keeps what a model was sent and what it answered.

use super::attributes::{Attributes, SpanEvent};
use super::flattened::{flattened, in_prompt};
use super::messages::{self, Call, Part, Reply, blocks_in, listed};
use super::stated::{Role, Stated};
use crate::json::{Json, Kind, Node};
use crate::run::EventKind;

/// How frameworks open the user messages in which they pass on a tool's or an agent's words.
const RELAYED: &[&str] = &[
    // ADK
    "For context:",
    // smolagents
    "Observation:\n",
    "Call id: ",
    "New task:\nYou're a helpful agent named ",
];
const ADK_REQUEST: &str = "gcp.vertex.agent.llm_request";
const CODEX_MESSAGE: &str = "codex.message";
const ALL: usize = usize::MAX;

#[derive(Default)]
pub struct Dialogue {
    /// All that the user had said by then, with whatever earlier spans have too.
    pub asked: Vec<Json<'static>>,
    /// The last of `asked` is the last thing that was sent.
    pub ends_with_user: bool,
    /// The framework marks what other agents said, so `asked` is the user's at any level.
    pub marks_relayed: bool,
    /// The results that were sent, those of earlier turns first.
    pub replies: Vec<Reply>,
    /// How many of `replies` came before the model last spoke.
    pub old_replies: usize,
    /// The first tool that the request shows to have been called since the user last spoke.
    pub called_before: Option<String>,
    /// What the model said, in order.
    pub answers: Vec<Json<'static>>,
    pub calls: Vec<Call>,
    /// The results that came with `calls`.
    pub hosted_replies: Vec<Reply>,
    /// The type of a part of the output that could not be read.
    pub unknown_part: Option<String>,
    /// It is one request to a model, and not an agent's whole turn.
    pub is_model: bool,
}

pub fn read(
    span: &str,
    attributes: &Attributes,
    events: &[SpanEvent],
    stated: &Stated,
) -> Dialogue {
    const OPERATIONS: &[&str] = &["chat", "text_completion", "generate_content", "call_llm", "LLM"];
    let operation = attributes
        .text(&["gen_ai.operation.name", "openinference.span.kind", "llm.request.type"])
        .unwrap_or_default();
    let is_model = stated.role == Some(Role::Model)
        || OPERATIONS.contains(&&*operation)
        || attributes.has(CODEX_MESSAGE)
        || [".doGenerate", ".doStream", "call_llm"].iter().any(|suffix| span.ends_with(suffix));
    let is_agent = operation == "AGENT" || stated.role == Some(Role::Agent);
    let source = Source { attributes, events, stated, is_model, is_agent };
    let marks_relayed = attributes.has(ADK_REQUEST);
    let mut dialogue = Dialogue { is_model, marks_relayed, ..Dialogue::default() };
    for part in source.input() {
        dialogue.ends_with_user = false;
        match part {
            Part::Text(EventKind::User, text) if is_relayed(&text) => {}
            Part::Text(EventKind::User, text) => {
                dialogue.asked.push(text);
                (dialogue.ends_with_user, dialogue.called_before) = (true, None);
            }
            Part::Text(..) => dialogue.old_replies = dialogue.replies.len(),
            Part::Call(call) => {
                dialogue.old_replies = dialogue.replies.len();
                dialogue.called_before.get_or_insert_with(|| call.step.name.into_owned());
            }
            Part::Reply(reply) => dialogue.replies.push(reply),
            Part::Unknown(_) => {}
        }
    }
    for part in source.output() {
        match part {
            Part::Text(EventKind::Assistant, text) => dialogue.answers.push(text),
            Part::Text(..) => {}
            Part::Call(call) => {
                let round = if call.is_hosted { 0 } else { dialogue.hosted_replies.len() };
                dialogue.calls.push(Call { round, ..call });
            }
            Part::Reply(reply) => dialogue.hosted_replies.push(reply),
            Part::Unknown(kind) => dialogue.unknown_part = Some(kind),
        }
    }
    if !dialogue.calls.is_empty()
        && let Some(offered) = attributes.json(&["gen_ai.tool.definitions", "ai.prompt.tools"])
    {
        for call in &mut dialogue.calls {
            call.is_made_up = !offered.raw().contains(&*call.step.name);
        }
    }
    dialogue
}

fn is_relayed(text: &Json) -> bool {
    let text = text.text();
    RELAYED.iter().any(|opening| text.starts_with(opening))
}

struct Source<'s, 't, 'a> {
    attributes: &'s Attributes<'t, 'a>,
    events: &'s [SpanEvent<'t, 'a>],
    stated: &'s Stated<'a>,
    is_model: bool,
    is_agent: bool,
}

/// A span may have the same messages in several spellings.
fn first_of(spellings: &[&dyn Fn() -> Vec<Part>]) -> Vec<Part> {
    spellings.iter().map(|read| read()).find(|parts| !parts.is_empty()).unwrap_or_default()
}

impl Source<'_, '_, '_> {
    fn input(&self) -> Vec<Part> {
        let prompt = || self.plain(&["user_prompt"]).filter(|text| text.text() != "<REDACTED>");
        first_of(&[
            &|| self.listed(&["gen_ai.input.messages", "ai.prompt.messages"], "user", ALL),
            &|| self.listed(&[ADK_REQUEST], "user", ALL),
            &|| flattened(self.attributes, &["llm.input_messages.", "gen_ai.prompt."], "", ALL),
            &|| self.in_events(|name| name.strip_prefix("gen_ai.")?.strip_suffix(".message")),
            &|| self.listed(&["gen_ai.prompt"], "", ALL),
            &|| self.in_stated(self.stated.input.as_ref(), EventKind::User),
            &|| said(EventKind::User, prompt().or_else(|| self.prose("input.value"))),
        ])
    }

    fn output(&self) -> Vec<Part> {
        const FLATTENED: &[&str] = &["llm.output_messages.", "gen_ai.completion."];
        let most = if self.has_alternatives() { 1 } else { ALL };
        let vercel = || {
            let mut parts =
                said(EventKind::Assistant, self.plain(&["ai.response.text", "final_result"]));
            parts.extend(self.listed(&["ai.response.toolCalls", "ai.result.toolCalls"], "", ALL));
            parts
        };
        // These hold the vendor's response as it came, or anything else.
        let calls_in = |keys| {
            let mut parts = if self.is_model { self.listed(keys, "", ALL) } else { Vec::new() };
            parts.retain(|part| matches!(part, Part::Call(_)));
            parts
        };
        let is_json = self.attributes.text(&["gen_ai.output.type"]).is_some_and(|it| it == "json");
        let is_text = |text: &Json| !(is_json && self.is_model && text.text().starts_with('['));
        first_of(&[
            &|| self.listed(&["gen_ai.output.messages"], "assistant", most),
            &|| self.listed(&["gcp.vertex.agent.llm_response"], "assistant", ALL),
            &|| flattened(self.attributes, FLATTENED, "assistant", most),
            &|| self.in_events(|name| (name == "gen_ai.choice").then_some("assistant")),
            &|| self.listed(&["gen_ai.completion"], "assistant", most),
            &vercel,
            &|| said(EventKind::Assistant, self.plain(&[CODEX_MESSAGE])),
            &|| self.in_stated(self.stated.output.as_ref(), EventKind::Assistant),
            &|| calls_in(&["output.value", "gen_ai.output"]),
            &|| said(EventKind::Assistant, self.prose("output.value")),
            &|| said(EventKind::Assistant, self.plain(&["gen_ai.output"]).filter(is_text)),
        ])
    }

    /// The request asked for several answers, of which an application uses one.
    fn has_alternatives(&self) -> bool {
        let in_parameters = || {
            let parameters = self.attributes.json(&["llm.invocation_parameters"])?;
            let parameters = parameters.parse_through_string();
            Some(parameters.root().first_of(&["n", "candidate_count"])?.text().into_owned())
        };
        let count = self.attributes.text(&["gen_ai.request.choice.count"]).or_else(in_parameters);
        count.and_then(|count| count.parse::<u64>().ok()).is_some_and(|count| count > 1)
    }

    fn listed(&self, keys: &[&str], role: &str, most: usize) -> Vec<Part> {
        self.attributes.json(keys).map(|value| listed(&value, role, most)).unwrap_or_default()
    }

    /// The messages in what a store keeps as a span's input or output.
    fn in_stated(&self, value: Option<&Json>, speaker: EventKind) -> Vec<Part> {
        let Some(value) = value.filter(|_| self.is_model || self.is_agent) else {
            return Vec::new();
        };
        let document = value.parse_through_string();
        let (root, is_input) = (document.root(), speaker == EventKind::User);
        if !root.is(Kind::Object) && !root.is(Kind::Array) {
            let is_text = value.is_string() && value.raw() != "\"\"";
            if is_text && is_input && self.is_model {
                return in_prompt(&value.text());
            }
            return said(speaker, is_text.then(|| value.clone().into_owned()));
        }
        match (self.is_model, is_input) {
            (false, _) => Vec::new(),
            (true, true) => messages::request(root),
            (true, false) => messages::response(root),
        }
    }

    fn plain(&self, keys: &[&str]) -> Option<Json<'static>> {
        let text = self.attributes.json(keys).filter(|it| it.is_string() && it.raw() != "\"\"");
        text.map(Json::into_owned)
    }

    /// An agent's input and output may be plain text, or a dump of its state.
    fn prose(&self, key: &str) -> Option<Json<'static>> {
        self.plain(&[key]).filter(|text| self.is_agent && !text.text().starts_with(['{', '[']))
    }

    /// The messages of the events that `role_of` knows by their name.
    fn in_events(&self, role_of: fn(&str) -> Option<&str>) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut add = |body: Node, role: &str| {
            if body.get("index").is_none_or(|index| index.text() == "0") {
                let message = body.get("message").map(Node::json);
                let message = message.as_ref().map(Json::parse_through_string);
                match message.as_ref().map(|message| message.root()) {
                    Some(it) if it.members().next().is_some() => {
                        messages::message(it, role.as_bytes(), &mut parts)
                    }
                    Some(content) => {
                        let message = Json::object([("content", content.json())]);
                        messages::message(message.parse().root(), role.as_bytes(), &mut parts)
                    }
                    None => messages::message(body, role.as_bytes(), &mut parts),
                }
            }
        };
        for SpanEvent { name, attributes } in self.events {
            let Some(role) = role_of(name) else { continue };
            let members = attributes.with_prefix(&[""]).map(|(key, value)| (key, blocks_in(value)));
            // Azure's libraries put the whole body in one attribute.
            let body =
                attributes.json(&["gen_ai.event.content"]).unwrap_or_else(|| Json::object(members));
            add(body.parse_through_string().root(), role);
        }
        // Pydantic AI has listed the events in an attribute.
        if let Some(events) = self.attributes.json(&["events"]) {
            for event in events.parse_through_string().root().items() {
                if let Some(role) = event.str("event.name").as_deref().and_then(role_of) {
                    add(event, role);
                }
            }
        }
        parts
    }
}

fn said(speaker: EventKind, text: Option<Json<'static>>) -> Vec<Part> {
    text.map(|text| Part::Text(speaker, text)).into_iter().collect()
}
