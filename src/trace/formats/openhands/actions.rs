//! The events of version 0. A delegate's stand between its call and that call's observation.

use foldhash::{HashMap, HashSet};

use super::terminal::Terminal;
use crate::json::{Json, Kind, Node};
use crate::run::{EventKind, Run, Status};
use crate::trace::error::ReadResult;
use crate::trace::logs::agent::{self, Text};
use crate::trace::logs::session::{self, Call, Session};
use crate::trace::logs::set_ended;
use crate::trace::spelling::{self, word};

pub fn is_event(record: Node) -> bool {
    record.first_of(&["action", "observation"]).is_some_and(|kind| kind.is(Kind::String))
        && record.first_of(&["args", "content", "extras"]).is_some()
}

#[derive(Default)]
pub struct Actions<'a> {
    /// The main agent is first.
    agents: Vec<(Session<'a>, Terminal)>,
    /// The delegates that are at work.
    active: Vec<usize>,
    /// By an action's id: its agent and its event, if it is a step.
    causes: HashMap<Text<'a>, Option<(usize, usize)>>,
    responses: HashSet<Text<'a>>,
    first_id: Option<u64>,
}

impl<'a> Actions<'a> {
    pub fn new(first: Node) -> Self {
        let agents = vec![(Session::new(first.offset(), None, 0), Terminal::default())];
        Self { agents, first_id: number(first), ..Self::default() }
    }

    /// Ids count up from 0 in each conversation.
    pub fn ends_at(&self, line: Node) -> bool {
        number(line).is_some_and(|id| Some(id) <= self.first_id)
    }

    pub fn add(&mut self, line: Node<'_, 'a>) -> ReadResult {
        line.mark_read();
        let texts = ["args", "content", "message"].iter().filter_map(|key| line.get(key));
        texts.for_each(Node::mark_data);
        if let Some(cost) = line.at(&["llm_metrics", "accumulated_cost"]) {
            self.agents[0].0.cost = spelling::float(cost);
        }
        let index = self.active.last().copied().unwrap_or(0);
        self.agents[index].0.set_time(agent::time(line));
        match line.get("action") {
            Some(action) => self.act(index, line, action),
            None => {
                self.observe(index, line);
                Ok(())
            }
        }
    }

    pub fn finish(self) -> Run<'a> {
        session::run(self.agents.into_iter().map(|(session, _)| session).collect())
    }

    fn act(&mut self, index: usize, line: Node<'_, 'a>, action: Node<'_, 'a>) -> ReadResult {
        let (session, _) = &mut self.agents[index];
        let (id, source) = (line.get("id").map(Node::text), line.get("source").map(word));
        self.causes.extend(id.clone().map(|id| (id, None)));
        let say = |session: &mut Session<'a>, speaker, key| {
            let text = line.at(&["args", key]).map(Node::json).filter(Json::is_string);
            text.into_iter().for_each(|text| session.say(speaker, text, line.offset()));
        };
        let (kind, metadata) = (word(action), line.get("tool_call_metadata"));
        match (source, kind) {
            (Some(b"user"), b"message") => say(session, EventKind::User, "content"),
            (Some(b"agent"), b"message") => say(session, EventKind::Assistant, "content"),
            (Some(b"agent"), _) => say(session, EventKind::Assistant, "thought"),
            _ => {}
        }
        let is_call = match kind {
            _ if metadata.is_some() => true,
            b"message"
            | b"system"
            | b"null"
            | b"recall"
            | b"change_agent_state"
            | b"finish"
            | b"reject"
            | b"condensation"
            | b"condensation_request" => false,
            _ => source == Some(b"agent"),
        };
        if is_call {
            let response = metadata.and_then(|it| it.get("model_response"));
            let batch = response.and_then(|response| response.str("id"));
            session.agent.builder.name_model(response.and_then(|it| it.get("model")));
            if batch.clone().is_none_or(|id| self.responses.insert(id)) {
                session.add_tokens(response.and_then(|it| spelling::tokens(it.get("usage")?)));
            }
            let name = metadata.and_then(|it| it.get("function_name")).or(Some(action));
            let args = metadata.and_then(arguments).or(line.get("args"));
            let event = session.open(line, Call { name, id: id.clone(), args, batch })?;
            self.causes.extend(id.clone().map(|id| (id, Some((index, event)))));
            match kind {
                b"finish" => set_ended(session.event(event), Status::Ok),
                b"delegate" => {
                    session.spawn(event).name = line.at(&["args", "agent"]).map(Node::json)
                }
                _ => {}
            }
        }
        match kind {
            b"finish" | b"reject" => {
                say(session, EventKind::Assistant, "final_thought");
                self.active.pop();
            }
            b"delegate" if is_call => {
                let mut delegate = Session::new(line.offset(), None, 1);
                (delegate.agent.started_by, delegate.agent.is_inline) = (id, true);
                self.active.push(self.agents.len());
                self.agents.push((delegate, Terminal::default()));
            }
            _ => {}
        }
        Ok(())
    }

    fn observe(&mut self, index: usize, line: Node<'_, 'a>) {
        let kind = line.get("observation").map(word).unwrap_or_default();
        let mut cause = line.get("cause").map(Node::text);
        if kind == b"delegate" && cause.is_none() {
            let (session, _) = &self.agents[self.agents.len() - 1];
            cause.clone_from(&session.agent.started_by);
        }
        let (agent, event) = match (cause.and_then(|id| self.causes.get(&id)), kind) {
            (_, b"null" | b"agent_state_changed") | (Some(None), _) => return,
            (Some(&Some(call)), _) => call,
            (None, b"error") => return self.agents[index].0.add_error(line, line.get("content")),
            (None, _) => {
                if line.has("tool_call_metadata") || kind == b"run" {
                    self.agents[index].0.answered(line, None);
                }
                return;
            }
        };
        // A delegate that failed has no `finish`.
        self.active.retain(|&active| kind != b"delegate" || active <= agent);
        let (session, terminal) = &mut self.agents[agent];
        let extras = line.get("extras").unwrap_or(line);
        let text = extras.get("formatted_output_and_error").or(line.get("content"));
        let is_refusal = text.is_some_and(|text| word(text).starts_with(b"ERROR:"));
        let status = match kind {
            b"error" | b"user_rejected" => Status::Error,
            b"read" | b"edit" | b"write" => Status::from_success(!is_refusal),
            b"browse" => Status::from_success(!extras.is_set("error")),
            b"think" | b"task_tracking" => Status::Ok,
            _ => Status::Unset,
        };
        let step = session.event(event);
        step.content = Some(text.map_or(Json::string(""), Node::json));
        set_ended(step, status);
        terminal.observe(session, event, extras);
    }
}

fn number(line: Node) -> Option<u64> {
    line.get("id").and_then(spelling::whole_number)
}

/// What the model wrote. An action's own `args` are the host's translation of that.
fn arguments<'t, 'a>(metadata: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    let choice = metadata.at(&["model_response", "choices"])?.items().next()?;
    let mut calls = choice.at(&["message", "tool_calls"])?.items();
    calls
        .find(|call| call.str("id") == metadata.str("tool_call_id"))?
        .at(&["function", "arguments"])
}
