//! A saved session. A message is written again whenever it or one of its calls changes.
//!
//! Rewinding and compressing change what the model is shown, and undo no call.

use foldhash::{HashMap, HashSet};

use super::shell::{self, SHELL, SPAWNING};
use crate::json::{Json, Kind, Node};
use crate::run::{EventKind, Status};
use crate::trace::error::{Problem, ReadResult};
use crate::trace::logs::agent::{self, Text};
use crate::trace::logs::session::{Call, Session};
use crate::trace::logs::{exit_code, set_ended, set_exit_code, set_running};
use crate::trace::spelling::{self, is_empty, type_of, word};

/// How the text starts that the host puts in a user's message.
const INJECTED: &[&str] = &[
    "<session_context>",
    "<hook_context>",
    "<state_snapshot>",
    "This is the Gemini CLI. We are setting up the context",
    "System: ",
    crate::trace::UNFINISHED,
];

/// What follows this in a prompt is the content of the files that it names.
const ATTACHED: &str = "--- Content from referenced files ---";

pub fn is_header(record: Node) -> bool {
    record.has("projectHash") && record.has("sessionId")
}

pub fn is_sub_agent(header: Node) -> bool {
    header.get("kind").map(word) == Some(b"subagent")
}

pub fn is_message(record: Node) -> bool {
    match type_of(record) {
        b"gemini" => record.first_of(&["content", "toolCalls"]).is_some(),
        b"user" | b"info" | b"warning" | b"error" => {
            ["id", "timestamp", "content"].iter().all(|key| record.has(key))
        }
        _ => false,
    }
}

pub fn is_line(record: Node) -> bool {
    is_message(record) || record.first_of(&["$set", "$rewindTo"]).is_some() || is_header(record)
}

#[derive(Default)]
pub struct Saved<'a> {
    session: Session<'a>,
    /// The messages whose text has been added.
    said: HashSet<Text<'a>>,
    tokens: HashMap<Text<'a>, u64>,
    /// Each call's event, by its message and its id.
    calls: HashMap<(Text<'a>, Text<'a>), usize>,
}

impl<'a> Saved<'a> {
    pub fn new(first: Node<'_, 'a>) -> Self {
        let depth = u32::from(is_sub_agent(first));
        let session = Session::new(first.offset(), first.str("sessionId"), depth);
        Self { session, ..Self::default() }
    }

    pub fn ends_at(&self, line: Node) -> bool {
        is_header(line) && line.str("sessionId") != self.session.agent.id
    }

    pub fn add(&mut self, line: Node<'_, 'a>) -> ReadResult {
        if is_message(line) {
            return self.message(line, false);
        }
        let update = line.get("$set");
        let is_history = update.is_some() && !self.session.run().events.is_empty();
        let messages = update.unwrap_or(line).get("messages").into_iter().flat_map(Node::items);
        { messages }.try_for_each(|message| self.message(message, is_history))
    }

    pub fn finish(mut self) -> Session<'a> {
        self.session.tokens = self.tokens.into_values().reduce(u64::saturating_add);
        self.session
    }

    /// `is_history` says that it is part of a rewritten history, where nothing is newly said.
    fn message(&mut self, message: Node<'_, 'a>, is_history: bool) -> ReadResult {
        let place = Text::from(message.offset().to_string());
        let id = message.str("id").unwrap_or(place.clone());
        self.session.set_time(agent::time(message));
        self.session.agent.builder.name_model(message.get("model"));
        self.tokens
            .extend(message.get("tokens").and_then(spelling::tokens).map(|n| (id.clone(), n)));
        let content = message.get("content");
        let speaker = match type_of(message) {
            b"user" => EventKind::User,
            b"gemini" => EventKind::Assistant,
            b"error" if !is_history && self.said.insert(id.clone()) => {
                self.session.add_error(message, content);
                return Ok(());
            }
            _ => return Ok(()),
        };
        let parts = || content.into_iter().flat_map(parts);
        if speaker == EventKind::User && self.session.agent.cwd.is_none() {
            self.session.agent.cwd = parts().find_map(workspace);
        }
        let responses = || parts().filter_map(|part| part.get("functionResponse"));
        let text = text(message.get("displayContent").or(content), speaker);
        // Text beside a call's response is the tool's.
        if let Some(text) = text.filter(|_| !is_history && responses().next().is_none())
            && self.said.insert(id.clone())
        {
            self.session.say(speaker, text, message.offset());
        }
        let listed = message.get("toolCalls").filter(|&list| !is_empty(list));
        for (number, call) in listed.into_iter().flat_map(Node::items).enumerate() {
            let key = (id.clone(), call.str("id").unwrap_or_else(|| number.to_string().into()));
            let known = self.calls.get(&key).copied();
            let index = match known.or(self.session.find_open(call.str("id").as_deref())) {
                Some(index) => index,
                None => self.open(call, place.clone())?,
            };
            self.calls.insert(key, index);
            call.mark_read();
            let payloads = ["args", "result", "resultDisplay"];
            payloads.iter().filter_map(|key| call.get(key)).for_each(Node::mark_data);
            // A history may have shortened results.
            if !is_history || self.session.event(index).content.is_none() {
                self.update(index, call)?;
            }
        }
        for call in parts().filter_map(|part| part.get("functionCall")) {
            if listed.is_none() && call.has("id") && self.find(call).is_none() {
                self.open(call, place.clone())?;
            } else {
                call.mark_copy();
            }
        }
        for response in responses() {
            response.mark_copy();
            let index = self.find(response);
            if let Some(index) = index.filter(|&it| self.session.event(it).content.is_none()) {
                self.respond(index, response.get("response"), Status::Ok);
            }
        }
        Ok(())
    }

    /// The host may put the tool's name before an id.
    fn find(&self, part: Node) -> Option<usize> {
        let id = part.str("id")?;
        let long = || self.session.find(Some(&format!("{}__{id}", part.str("name")?)));
        self.session.find(Some(&id)).or_else(long)
    }

    fn open(&mut self, call: Node<'_, 'a>, batch: Text<'a>) -> ReadResult<usize> {
        let (name, id, args) = (call.get("name"), call.str("id"), call.get("args"));
        self.session.open(call, Call { name, id, args, batch: Some(batch) })
    }

    fn update(&mut self, index: usize, call: Node<'_, 'a>) -> ReadResult {
        let step = self.session.event(index);
        step.args = call.get("args").map(Node::json).or(step.args.take());
        if call.has("agentId") || SPAWNING.contains(&step.name()) {
            let spawn = self.session.spawn(index);
            spawn.agent_id = call.str("agentId");
            spawn.name = call.at(&["args", "agent_name"]).or(call.get("name")).map(Node::json);
        }
        let status = match call.get("status").map(|status| (status, word(status))) {
            Some((_, b"success")) => Status::Ok,
            Some((_, b"error" | b"cancelled")) => Status::Error,
            Some((_, b"validating" | b"scheduled" | b"executing" | b"awaiting_approval")) => {
                set_running(self.session.event(index));
                return Ok(());
            }
            Some((other, _)) => {
                return Err(Problem::expected("a status such as \"success\"", other));
            }
            None if call.has("result") => Status::Unset,
            None => return Ok(()),
        };
        // It may hold the responses of the whole batch.
        let result = call.get("result");
        let responses =
            result.into_iter().flat_map(parts).filter_map(|it| it.get("functionResponse"));
        let own = responses.min_by_key(|it| it.str("id") != call.str("id"));
        self.respond(index, own.map_or(result, |own| own.get("response")), status);
        Ok(())
    }

    fn respond(&mut self, index: usize, response: Option<Node<'_, 'a>>, status: Status) {
        let step = self.session.event(index);
        let get = |key| response?.get(key).filter(|&it| !is_empty(it));
        let error = get("error").filter(|&error| word(error) != b"(none)");
        let result = get("output").or(error).or(response.map(|it| it.get("output").unwrap_or(it)));
        step.content = Some(result.map_or(Json::string(""), Node::json));
        let code = get("exitCode").and_then(exit_code);
        let failed = status == Status::Error || (error.is_some() && code.is_none());
        set_ended(step, status);
        match code {
            Some(code) => set_exit_code(step, code),
            None if step.name() == SHELL => shell::read_outcome(step),
            None => {}
        }
        if failed {
            set_ended(step, Status::Error);
            step.details_mut().message = error.map(Node::json);
        }
    }
}

/// Content is a string, a part, or a list of either.
fn parts<'t, 'a>(content: Node<'t, 'a>) -> impl Iterator<Item = Node<'t, 'a>> {
    content.items().chain((!content.is(Kind::Array)).then_some(content))
}

fn text<'a>(content: Option<Node<'_, 'a>>, speaker: EventKind) -> Option<Json<'a>> {
    let spoken = Vec::from_iter(parts(content?).filter(|part| !part.is_set("thought")));
    let texts = spoken.into_iter().map(|part| part.get("text").unwrap_or(part));
    let texts = texts.filter(|&text| text.is(Kind::String) && !is_empty(text));
    let has_start = |text: &Node, starts: &[&str]| {
        let is_start = |start: &&str| text.text().trim_start().starts_with(start);
        speaker == EventKind::User && starts.iter().any(is_start)
    };
    texts.clone().for_each(Node::mark_data);
    let typed = texts.take_while(|it| !has_start(it, &[ATTACHED]));
    let typed = Vec::from_iter(typed.filter(|it| !has_start(it, INJECTED)).map(Node::json));
    (!typed.is_empty()).then(|| Json::join(typed))
}

/// The first folder in the context that the host gives the model. Nothing else names it.
fn workspace(part: Node) -> Option<Json<'static>> {
    let text = part.get("text").filter(|it| it.raw().starts_with("\"<session_context>"))?.text();
    let (_, folders) = text.split_once("**Workspace Directories:**")?;
    Some(Json::string(folders.trim_start().lines().next()?.strip_prefix("- ")?))
}
