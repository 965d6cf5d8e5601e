//! One span, cut down to what a run needs, however its exporter spells it.

use std::borrow::Cow;

use super::attributes::SpanEvent;
use super::dialogue::{self, Dialogue};
use super::payload::Function;
use super::record::Record;
use super::signs::{self, Sign};
use super::stated::Role;
use super::{conventions, outcome, payload};
use crate::json::Json;
use crate::number::Number;
use crate::run::{Event, Status};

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
    /// What its store takes it for.
    pub role: Option<Role>,
    /// What it would have as a step, if its store has it as a plain function.
    pub function: Option<Function<'a>>,
    /// It is a step only because a model asked for its name.
    pub is_untyped_step: bool,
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
    pub model: Option<Json<'a>>,
    pub tokens: Option<Number>,
    pub cost: Option<Number>,
    pub dialogue: Dialogue,
}

impl<'a> Span<'a> {
    pub fn new(record: Record<'_, 'a>, trace: usize) -> Self {
        let Record { mut attributes, events, mut stated, start, end, .. } = record;
        let name = record.name.unwrap_or_default();
        let step = conventions::step(&name, &attributes, stated.role == Some(Role::Tool));
        let mut event = step.unwrap_or_else(|| Event::span(name.clone()));
        event.status = record.status;
        let details = event.details_mut();
        (details.code, details.message) = (record.code, record.message);
        if event.is_step() {
            payload::complete(&mut event, &mut stated);
            complete_step(&mut event, &events);
        }
        outcome::notice_failure(&mut event, &attributes, &events);
        // Some instrumentations keep the messages in an event.
        events.iter().for_each(|event| attributes.append(&event.attributes));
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
        let is_agent = stated.role == Some(Role::Agent) || conventions::is_agent(&attributes);
        let (dialogue, sign) = if event.is_step() {
            (Dialogue::default(), None)
        } else {
            let dialogue = dialogue::read(&name, &attributes, &events, &stated);
            let holds_calls = is_agent || dialogue.is_model || !dialogue.calls.is_empty();
            let is_open = holds_calls || stated.role.is_none();
            let sign = signs::of_call(&name, &attributes, holds_calls).filter(|_| is_open);
            let sign =
                sign.or_else(|| signs::in_output(stated.output.as_ref()?, dialogue.is_model));
            (dialogue, sign)
        };
        let mut span = Self {
            trace,
            role: stated.role,
            function: (!event.is_step() && !dialogue.is_model)
                .then(|| Function::of(&stated))
                .flatten(),
            is_untyped_step: false,
            call_id: conventions::call_id(&attributes).or(stated.call_id),
            is_agent,
            agent_key: attributes.text(&["gen_ai.agent.name"]).map(|name| {
                name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
            }),
            is_sub_agents: false,
            is_agentic: event.is_step()
                || dialogue.is_model
                || !dialogue.asked.is_empty()
                || sign.is_some()
                || stated.role.is_some()
                || signs::of_agent(&name, &attributes),
            sign,
            id: record.id,
            parent: record.parent,
            start,
            end,
            offset: record.offset,
            turn: attributes.text(&["gen_ai.turn.index"]),
            is_mcp: attributes.has("mcp.method.name"),
            parents_outcome: succeeded
                .map(|succeeded| (Status::from_success(succeeded), attributes.json(&["error"]))),
            model: stated.model.or_else(|| conventions::model(&attributes)),
            tokens: stated.tokens.or_else(|| conventions::tokens(&attributes)),
            cost: stated.cost.or_else(|| conventions::cost(&attributes)),
            dialogue,
            event,
        };
        let event = &mut span.event;
        event.details_mut().agent = conventions::agent(&name, &attributes)
            .or(stated.agent)
            .or_else(|| (stated.role == Some(Role::Agent)).then(|| Json::string(&name)));
        // promptfoo puts a sub-agent's calls beside the call that started it.
        event.details_mut().depth = attributes.has("tool.parent_id").into();
        if let (Some(start), Some(end)) = (span.start, span.end) {
            event.details_mut().duration = Some(seconds(end.saturating_sub(start)));
        }
        // Where a span has no times at all, only a result can show that it ended.
        let has_ended = span.end.is_some() || (span.start.is_none() && event.content.is_some());
        event.unfinished = !has_ended && event.status == Status::Unset;
        span
    }
}

/// Some instrumentations keep the arguments and the result in events.
fn complete_step<'a>(step: &mut Event<'a>, events: &[SpanEvent<'_, 'a>]) {
    for SpanEvent { name, attributes } in events {
        match &**name {
            "tool.output" | "gen_ai.choice" | "data.output" if step.content.is_none() => {
                step.content = attributes
                    .json(&["output", "content", "message", "response"])
                    .or_else(|| Some(Json::object(attributes.with_prefix(&[""]))));
            }
            "gen_ai.tool.message" | "data.input" if step.args.is_none() => {
                step.args = attributes.json(&["content", "input"])
            }
            _ => {}
        }
    }
    conventions::mark_command(step);
}

pub fn seconds(nanoseconds: u64) -> Json<'static> {
    let mut text = format!("{}.{:09}", nanoseconds / 1_000_000_000, nanoseconds % 1_000_000_000);
    text.truncate(text.trim_end_matches('0').trim_end_matches('.').len());
    Json::from_raw_owned(text)
}
