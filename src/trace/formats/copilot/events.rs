//! A session's `events.jsonl`, and what the CLI prints with `--output-format json`.

use foldhash::{HashMap, HashSet};

use super::call_id;
use super::shell::{self, Outcome};
use crate::json::{Json, Kind, Node};
use crate::run::{EventKind, Run, Status};
use crate::trace::error::ReadResult;
use crate::trace::logs::agent::{self, Text};
use crate::trace::logs::lines::Log;
use crate::trace::logs::session::{self, Call, Session};
use crate::trace::logs::{exit_code, set_ended, set_exit_code, set_running};
use crate::trace::spelling::{self, type_of, word};

/// How the types start of the events that speak of a call which others record.
const ECHOES: &[&str] =
    &["hook.", "permission.", "tool.", "external_tool.", "user_input.", "subagent.", "assistant."];

pub fn is_marked(record: Node) -> bool {
    let is_known = match type_of(record) {
        b"session.start" | b"tool.execution_start" | b"tool.execution_complete" => true,
        b"user.message" | b"assistant.message" => record.at(&["data", "content"]).is_some(),
        _ => false,
    };
    is_known && Events::is_line(record)
}

/// An event of one of the agents.
#[derive(Clone, Copy)]
struct Place {
    agent: usize,
    event: usize,
}

#[derive(Default)]
pub struct Events<'a> {
    /// The main agent is first.
    agents: Vec<Session<'a>>,
    /// Sub-agents, by their own id and that of the call which started them.
    by_id: HashMap<Text<'a>, usize>,
    calls: HashMap<String, Place>,
    /// The calls that a person made, as with `!ls`.
    by_hand: HashSet<String>,
    /// The command that each shell is running.
    running: HashMap<String, Place>,
    cwd: Option<Json<'a>>,
    /// The total at shutdown. A saved session has no other.
    tokens: Option<u64>,
    has_ended: bool,
}

impl<'a> Log<'a> for Events<'a> {
    fn is_line(record: Node) -> bool {
        match type_of(record) {
            b"result" => record.has("sessionId") && record.has("exitCode"),
            kind => {
                kind.contains(&b'.') && record.get("data").is_some_and(|it| it.is(Kind::Object))
            }
        }
    }

    fn new(first: Node<'_, 'a>) -> Self {
        let id = first.at(&["data", "sessionId"]).map(Node::text);
        Self { agents: vec![Session::new(first.offset(), id, 0)], ..Self::default() }
    }

    fn ends_at(&self, line: Node) -> bool {
        let id = || line.at(&["data", "sessionId"]).map(Node::text);
        (self.has_ended && is_marked(line))
            || (type_of(line) == b"session.start" && id() != self.agents[0].agent.id)
    }

    fn add(&mut self, line: Node<'_, 'a>) -> ReadResult {
        let Some(data) = line.get("data") else {
            if type_of(line) == b"result" {
                self.end(line);
            }
            return Ok(());
        };
        let (kind, index) = (type_of(line), self.agent(line, data));
        if kind.starts_with(b"session.") {
            let cwd = data.get("context").unwrap_or(data).get("cwd");
            self.cwd = cwd.map(Node::json).or(self.cwd.take());
        }
        let session = &mut self.agents[index];
        session.set_time(agent::time(line));
        session.agent.cwd.clone_from(&self.cwd);
        let model = data.first_of(&["selectedModel", "newModel", "currentModel", "model"]);
        if !kind.starts_with(b"subagent.") {
            session.agent.builder.name_model(model.filter(|&model| word(model) != b"auto"));
        }
        let id = data.str("toolCallId").map(|id| call_id(&id));
        let is_by_hand = id.as_ref().is_some_and(|id| self.by_hand.contains(id));
        match kind {
            _ if is_by_hand || data.is_set("isUserRequested") => data.mark_data(),
            b"tool.user_requested" => {
                data.mark_data();
                self.by_hand.extend(id);
            }
            b"user.message" => {
                let is_typed = data.get("source").is_none_or(|source| word(source) == b"user")
                    && !data.is_set("isAutopilotContinuation");
                if let Some(text) = data.get("content").map(Node::data).filter(|_| is_typed) {
                    session.say(EventKind::User, text, line.offset());
                }
            }
            b"assistant.message" => {
                if let Some(text) = data.get("content") {
                    session.say(EventKind::Assistant, text.data(), line.offset());
                }
                for call in data.get("toolRequests").into_iter().flat_map(Node::items) {
                    self.open(index, call, Some(line.offset().to_string().into()))?;
                }
            }
            b"tool.execution_start" => self.start(index, line, data, id)?,
            b"tool.execution_complete" => self.complete(index, line, data, id),
            b"assistant.usage" => session.add_tokens(spelling::tokens(data)),
            b"session.shutdown" => {
                let models = data.get("modelMetrics").into_iter().flat_map(Node::members);
                let counts = models.filter_map(|model| spelling::tokens(model.get("usage")?));
                self.tokens = counts.reduce(u64::saturating_add).or(self.tokens);
            }
            b"session.error" => session.add_error(line, data.get("message")),
            b"system.notification" => self.notified(data),
            b"subagent.started" | b"subagent.completed" | b"subagent.failed" => {
                self.sub_agent(line, data, id);
            }
            _ if ECHOES.iter().any(|start| kind.starts_with(start.as_bytes())) => line.mark_copy(),
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self) -> Vec<Run<'a>> {
        if self.agents.iter().all(|agent| agent.tokens.is_none()) {
            self.agents[0].tokens = self.tokens;
        }
        vec![session::run(self.agents)]
    }
}

impl<'a> Events<'a> {
    /// The agent whose line this is.
    fn agent(&mut self, line: Node<'_, 'a>, data: Node<'_, 'a>) -> usize {
        let is_start = type_of(line) == b"subagent.started";
        let call = data.str(if is_start { "toolCallId" } else { "parentToolCallId" });
        let ids = [call.clone(), line.str("agentId")];
        if ids == [None, None] {
            return 0;
        }
        let known = ids.iter().flatten().find_map(|id| self.by_id.get(id)).copied();
        let index = known.unwrap_or_else(|| {
            let id = line.str("agentId").or(call.clone());
            let mut session = Session::new(line.offset(), id, 1);
            (session.agent.started_by, session.agent.is_inline) = (call, true);
            self.agents.push(session);
            self.agents.len() - 1
        });
        if is_start {
            self.agents[index].agent.name = data.get("agentName").map(Node::json);
        }
        self.by_id.extend(ids.into_iter().flatten().map(|id| (id, index)));
        index
    }

    fn open(&mut self, agent: usize, call: Node<'_, 'a>, batch: Option<Text<'a>>) -> ReadResult {
        let id = call.str("toolCallId").map(|id| call_id(&id));
        let (name, args) = (call.first_of(&["name", "toolName"]), call.get("arguments"));
        let session = &mut self.agents[agent];
        let event =
            session.open(call, Call { name, id: id.clone().map(Text::from), args, batch })?;
        if matches!(session.event(event).name(), "task" | "runSubagent") {
            session.spawn(event);
        }
        self.calls.extend(id.map(|id| (id, Place { agent, event })));
        Ok(())
    }

    fn start(
        &mut self,
        agent: usize,
        line: Node,
        data: Node<'_, 'a>,
        id: Option<String>,
    ) -> ReadResult {
        line.mark_read();
        let known = id.and_then(|id| self.calls.get(&id));
        let step = known.map(|call| self.agents[call.agent].event(call.event));
        let Some(step) = step.filter(|step| step.content.is_none()) else {
            return self.open(agent, data, None);
        };
        data.mark_read();
        // A hook may have changed what the model asked for.
        step.args = data.get("arguments").map(Node::data).or(step.args.take());
        Ok(())
    }

    fn complete(&mut self, agent: usize, line: Node, data: Node<'_, 'a>, id: Option<String>) {
        line.mark_read();
        let Some(&call) = id.and_then(|id| self.calls.get(&id)) else {
            self.agents[agent].answered(data, None);
            return;
        };
        data.mark_read();
        let (result, error) = (data.get("result"), data.get("error"));
        [result, error].into_iter().flatten().for_each(Node::mark_data);
        let texts = ["content", "text_result_for_llm", "textResultForLlm"];
        let message = error.map(|error| error.get("message").unwrap_or(error));
        let text = result.map(|result| result.first_of(&texts).unwrap_or(result)).or(message);
        let kind = result.and_then(|result| result.first_of(&["result_type", "resultType"]));
        let success = data.get("success").and_then(Node::as_bool);
        let success =
            success.or(kind.map(|kind| word(kind) == b"success")).or(error.map(|_| false));

        let step = self.agents[call.agent].event(call.event);
        step.content = Some(text.map_or(Json::string(""), Node::json));
        set_ended(step, success.map_or(Status::Unset, Status::from_success));
        if let Some(error) = error {
            let details = step.details_mut();
            (details.message, details.code) =
                (message.map(Node::json), error.get("code").map(Node::json));
        }
        let (is_command, verb) = (shell::runs_command(step.name()), shell::verb(step.name()));
        if success == Some(false) || !(is_command || verb.is_some()) {
            return;
        }
        let is_stop = verb == Some("stop");
        let args = step.args.as_ref().map(Json::parse_through_string);
        let shell = args.and_then(|args| {
            Some(args.root().first_of(&["shellId", "sessionId"])?.text().into_owned())
        });
        let outcome = shell::outcome(data, &text.map(Node::text).unwrap_or_default());
        match outcome {
            Outcome::Exited(code) if !is_stop => set_exit_code(step, code),
            Outcome::Running(_) => set_running(step),
            Outcome::Unknown if is_command => step.status = Status::Unset,
            _ => {}
        }
        match (outcome, shell) {
            (Outcome::Running(shell), _) if is_command => drop(self.running.insert(shell, call)),
            (_, Some(shell)) if is_command => drop(self.running.remove(&shell)),
            (Outcome::Exited(code), Some(shell)) => self.settle(&shell, Some(code)),
            (_, Some(shell)) if is_stop => self.settle(&shell, None),
            _ => {}
        }
    }

    /// Ends the command that a shell was running. With no code, it was killed.
    fn settle(&mut self, shell: &str, code: Option<i64>) {
        let Some(call) = self.running.remove(shell) else { return };
        let step = self.agents[call.agent].event(call.event);
        match code {
            Some(code) => set_exit_code(step, code),
            None => set_ended(step, Status::Error),
        }
    }

    fn notified(&mut self, data: Node) {
        let shell = data.at(&["kind", "shellId"]).map(Node::text);
        let code = data.at(&["kind", "exitCode"]).and_then(exit_code);
        if let (Some(shell), Some(_)) = (shell, code) {
            self.settle(&shell, code);
        }
    }

    fn sub_agent(&mut self, line: Node, data: Node, id: Option<String>) {
        data.mark_read();
        let Some(call) = id.and_then(|id| self.calls.get(&id)) else { return };
        let session = &mut self.agents[call.agent];
        let calls = data.get("totalToolCalls").and_then(spelling::whole_number);
        session.spawn(call.event).made_no_calls = calls == Some(0);
        if type_of(line) == b"subagent.failed" {
            set_ended(session.event(call.event), Status::Error);
        }
    }

    fn end(&mut self, line: Node<'_, 'a>) {
        self.has_ended = true;
        let run = self.agents[0].run();
        run.case = run.case.take().or(line.str("sessionId"));
        run.duration = line.at(&["usage", "sessionDurationMs"]).and_then(session::milliseconds);
    }
}
