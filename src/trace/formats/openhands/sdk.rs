//! The events of the OpenHands SDK.
//!
//! No event names its conversation. One starts at a system prompt, and is a sub-agent's if its
//! first message is a task that an earlier one handed out.

use foldhash::HashSet;

use super::terminal::Terminal;
use crate::json::{Json, Node};
use crate::run::{EventKind, Run, Status};
use crate::trace::chat::text_of;
use crate::trace::error::ReadResult;
use crate::trace::logs::agent::{self, Text};
use crate::trace::logs::session::{self, Call, Session};
use crate::trace::logs::{set_ended, speech};
use crate::trace::spelling::{self, word};

pub fn is_event(record: Node) -> bool {
    let kind = record.get("kind").map(word).unwrap_or_default();
    kind.ends_with(b"Event")
        || kind.starts_with(b"Condensation")
        || kind == b"UserRejectObservation"
}

#[derive(Default)]
pub struct Conversations<'a> {
    sessions: Vec<Session<'a>>,
    /// What sub-agents were asked to do.
    tasks: HashSet<Text<'a>>,
    terminal: Terminal,
    has_system_prompt: bool,
}

impl<'a> Conversations<'a> {
    pub fn add(&mut self, line: Node<'_, 'a>) -> ReadResult {
        let kind = line.get("kind").map(word).unwrap_or_default();
        let is_start = kind == b"SystemPromptEvent";
        if self.sessions.is_empty() || (is_start && self.has_system_prompt) {
            self.sessions.push(Session::new(line.offset(), None, 0));
            self.terminal = Terminal::default();
        }
        self.has_system_prompt |= is_start;
        let Some(session) = self.sessions.last_mut() else { return Ok(()) };
        session.set_time(agent::time(line));
        let id = line.str("tool_call_id");
        match kind {
            b"MessageEvent" => {
                let Some(text) = text(line.at(&["llm_message", "content"])) else { return Ok(()) };
                if session.run().events.is_empty() && self.tasks.contains(&*text.text()) {
                    session.agent.depth = 1;
                }
                match line.get("source").map(word) {
                    Some(b"agent") => session.say(EventKind::Assistant, text, line.offset()),
                    Some(b"user") => session.say(EventKind::User, text, line.offset()),
                    _ => {}
                }
            }
            b"ActionEvent" => {
                let index = act(session, line)?;
                let action = line.get("action").unwrap_or(line);
                let tasks = match session.event(index).name() {
                    "task" => Vec::from_iter(action.get("prompt")),
                    "delegate" => action.get("tasks").into_iter().flat_map(Node::members).collect(),
                    _ => Vec::new(),
                };
                for task in tasks {
                    let spawn = session.spawn(index);
                    spawn.prompt = Some(task.text());
                    spawn.name = action.get("subagent_type").map(Node::json);
                    self.tasks.insert(task.text());
                }
            }
            b"ObservationEvent" | b"AgentErrorEvent" | b"UserRejectObservation" => {
                if let Some(index) = session.answered(line, id.as_deref()) {
                    observe(session, &mut self.terminal, index, line);
                }
            }
            b"ACPToolCallEvent" => return relayed_call(session, line),
            b"ConversationErrorEvent" => session.add_error(line, line.get("detail")),
            b"ConversationStateUpdateEvent" => update(session, line),
            b"HookExecutionEvent" | b"SecurityAnalysisEvent" => line.mark_copy(),
            _ => {}
        }
        Ok(())
    }

    pub fn finish(self) -> impl Iterator<Item = Run<'a>> {
        session::runs(self.sessions)
    }
}

fn text<'a>(content: Option<Node<'_, 'a>>) -> Option<Json<'a>> {
    let texts = Vec::from_iter(speech::texts(content?).map(Node::data));
    (!texts.is_empty()).then(|| Json::join(texts))
}

fn act<'a>(session: &mut Session<'a>, line: Node<'_, 'a>) -> ReadResult<usize> {
    if let Some(thought) = text(line.get("thought")) {
        session.say(EventKind::Assistant, thought, line.offset());
    }
    // `action` is the host's reading of the call, and is null if that is malformed.
    let (action, call) = (line.get("action"), line.get("tool_call"));
    let call = call.inspect(|it| it.mark_read()).map(|it| it.get("function").unwrap_or(it));
    call.into_iter().for_each(Node::mark_read);
    action.into_iter().for_each(Node::mark_data);
    let args = call.and_then(|call| call.get("arguments")).or(action);
    let (name, id) = (line.get("tool_name"), line.str("tool_call_id"));
    let index = session.open(line, Call { name, id, args, batch: line.str("llm_response_id") })?;
    if session.event(index).name() == "finish"
        && let Some(message) = action.and_then(|action| action.get("message"))
    {
        session.say(EventKind::Assistant, message.json(), message.offset());
    }
    Ok(index)
}

fn observe<'a>(
    session: &mut Session<'a>,
    terminal: &mut Terminal,
    call: usize,
    line: Node<'_, 'a>,
) {
    let step = session.event(call);
    let Some(observation) = line.get("observation") else {
        let reason = line.first_of(&["error", "rejection_reason"]).map(Node::data);
        step.content = reason.clone().or(Some(Json::string("")));
        step.details_mut().message = reason;
        return set_ended(step, Status::Error);
    };
    observation.mark_data();
    let content = observation.first_of(&["content", "output"]).unwrap_or(observation);
    step.content = Some(text_of(content));
    let error =
        observation.get("error").filter(|&it| !spelling::is_empty(it) && word(it) != b"false");
    if observation.is_set("is_error") || error.is_some() {
        return set_ended(step, Status::Error);
    }
    let is_command = matches!(step.name(), "terminal" | "execute_bash" | "bash");
    set_ended(step, if is_command { Status::Unset } else { Status::Ok });
    terminal.observe(session, call, observation);
}

/// A call of another agent, which OpenHands drives. It is written again as it goes on.
fn relayed_call<'a>(session: &mut Session<'a>, line: Node<'_, 'a>) -> ReadResult {
    let (name, id) = (line.first_of(&["tool_kind", "title"]), line.str("tool_call_id"));
    let index = match session.find(id.as_deref()) {
        Some(index) => index,
        None => session.open(line, Call { name, id, args: None, batch: None })?,
    };
    line.mark_read();
    let step = session.event(index);
    step.args = line.get("raw_input").map(Node::data).or(step.args.take());
    line.get("content").into_iter().for_each(Node::mark_data);
    step.content = line.first_of(&["raw_output", "content"]).map(Node::data);
    match line.get("status").filter(|&status| !spelling::is_running(status)) {
        _ if line.is_set("is_error") => set_ended(step, Status::Error),
        Some(status) => set_ended(step, spelling::status(status)?),
        None => {}
    }
    Ok(())
}

/// A server sends the conversation's state, or one key of it.
fn update<'a>(session: &mut Session<'a>, line: Node<'_, 'a>) {
    let Some(state) = line.get("value").inspect(|it| it.mark_data()) else { return };
    session.agent.builder.name_model(state.at(&["agent", "llm", "model"]));
    if let Some(cwd) = state.at(&["workspace", "working_dir"]) {
        session.agent.cwd.get_or_insert(cwd.json());
    }
    if let Some(models) = state.get("stats").unwrap_or(state).get("usage_to_metrics") {
        (session.cost, session.tokens) = (None, None);
        for model in models.members() {
            session.add_cost(model.get("accumulated_cost"));
            session.add_tokens(model.get("accumulated_token_usage").and_then(spelling::tokens));
        }
    }
}
