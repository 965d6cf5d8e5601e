//! mini-swe-agent's trajectories: chat messages, whose one tool is `bash`.
//!
//! Version 2 lists a message's commands in `extra.actions`. In version 1 the command is in a
//! fence, and the next user message is its result.

use std::collections::VecDeque;

use super::native::facts;
use crate::json::{Json, Node};
use crate::run::{Event, EventKind, Run, Status};
use crate::trace::builder::Builder;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Extent, Format, Holds};
use crate::trace::logs::lines::{Log, gather};
use crate::trace::logs::session::{self, Session};
use crate::trace::logs::{exit_code, set_ended, set_exit_code, speech};
use crate::trace::spelling::{self, type_of, word};

pub static FORMAT: Format = Format {
    id: "mini-swe-agent",
    title: "mini-swe-agent",
    marks: |record, _| {
        let Some(messages) = record.get("messages") else {
            return is_marked(record).then_some(Extent::Piece);
        };
        let format = record.get("trajectory_format").map(word).unwrap_or_default();
        let is_named = format.starts_with(b"mini-swe-agent");
        (is_named || messages.items().take(6).any(is_marked)).then_some(Extent::Run)
    },
    read: Some(|record, _, deliver| deliver(run(record).map(|run| (run, &FORMAT)))),
    pieces: Some(|context, _| gather::<Messages>(context)),
    places: &[
        ("info/config", Holds::Definitions),
        ("tools", Holds::Definitions),
        ("messages/tool_calls", Holds::Copies),
        ("arguments", Holds::Data),
        // The response to a malformed call is kept too, and that call never ran.
        ("extra/response", Holds::Data),
        ("extra/model_response", Holds::Data),
        ("extra/raw_output", Holds::Data),
        ("extra/submission", Holds::Data),
    ],
    ignores_text_calls: true,
    ..Format::BASE
};

/// What opens and closes a command in the prompts that come with it.
const FENCES: &[(&str, &str)] = &[
    ("```mswea_bash_command", "\n```"),
    ("<mswea_bash_command>", "</mswea_bash_command>"),
    ("<bash_code>", "</bash_code>"),
    ("```bash", "\n```"),
];

/// How the host's messages start that pass on what a person said.
const RELAYED: &[&str] = &["The user added a new task", "Interrupted by user"];

/// The same, for a command that was stopped or never ran.
const FAILED: &[&str] =
    &["The last command <command>", "Command not executed", "Commands not executed"];

fn is_marked(message: Node) -> bool {
    let content = || message.get("content").map(Node::raw).unwrap_or_default();
    match message.get("role").map(word) {
        Some(b"user") => content().starts_with("\"<returncode>"),
        Some(b"assistant") => {
            let action = message.at(&["extra", "actions"]).and_then(|it| it.items().next());
            action.is_some_and(|it| it.has("command")) || content().contains(FENCES[0].0)
        }
        _ => false,
    }
}

fn run<'a>(record: Node<'_, 'a>) -> ReadResult<Run<'a>> {
    let list = record.get("messages").ok_or_else(|| Problem::expected("`messages`", record))?;
    let mut log = Messages::new(record);
    let info = |path: &[&str]| record.get("info")?.at(path);
    let cwd = info(&["config", "environment", "cwd"]).filter(|&cwd| !spelling::is_empty(cwd));
    log.session.agent.cwd = cwd.map(Node::json);
    log.session.agent.builder.name_model(info(&["config", "model", "model_name"]));
    list.items().try_for_each(|message| log.add(message))?;
    let mut run = session::run(vec![log.session]);
    run.cost = info(&["model_stats", "instance_cost"]).map(Node::json).or(run.cost);
    let stated = ["exit_status", "submission"].into_iter().filter_map(|key| info(&[key]));
    run.meta.extend(stated.map(|member| (member.key(), member.data())));
    run.case = record.get("instance_id").map(Node::text);
    let mut builder = Builder::new(record.offset());
    builder.run = run;
    facts::read(
        record,
        &mut builder,
        &Vec::from_iter(record.get("info").into_iter().chain([list])),
    )?;
    Ok(builder.run)
}

struct Messages<'a> {
    session: Session<'a>,
    /// The latest message's commands that have no result. One that a person typed is no step.
    waiting: VecDeque<Option<usize>>,
    has_replied: bool,
}

impl<'a> Log<'a> for Messages<'a> {
    fn is_line(record: Node) -> bool {
        record.has("role") || record.has("extra")
    }

    fn new(first: Node) -> Self {
        let session = Session::new(first.offset(), None, 0);
        Self { session, waiting: VecDeque::new(), has_replied: false }
    }

    fn add(&mut self, message: Node<'_, 'a>) -> ReadResult {
        self.session.set_time(message.at(&["extra", "timestamp"]).and_then(spelling::time));
        let response = message.at(&["extra", "response"]).unwrap_or(message);
        self.session.agent.builder.name_model(response.get("model"));
        self.session.add_tokens(response.get("usage").and_then(spelling::tokens));
        self.session.add_cost(message.at(&["extra", "cost"]));
        match message.first_of(&["role", "object", "type"]).map(word).unwrap_or_default() {
            b"assistant" | b"response" => return self.reply(message),
            b"user" | b"tool" | b"function_call_output" => self.hear(message),
            b"exit" => self.exit(message),
            b"system" | b"developer" => drop(text(message)),
            _ => return Err(Problem::expected("a message with a known `role`", message)),
        }
        Ok(())
    }

    fn finish(self) -> Vec<Run<'a>> {
        vec![session::run(vec![self.session])]
    }
}

impl<'a> Messages<'a> {
    fn reply(&mut self, message: Node<'_, 'a>) -> ReadResult {
        let text = text(message);
        self.session.say(EventKind::Assistant, text.clone(), message.offset());
        self.waiting.clear();
        self.has_replied = true;
        let items = |key| message.get(key).into_iter().flat_map(Node::items);
        let calls = items("tool_calls")
            .chain(items("output").filter(|&it| type_of(it) == b"function_call"));
        let batch = Some(message.offset().to_string().into());
        let mut add = |session: &mut Session<'a>, command: Json, node: Node| {
            let mut step = Event::step("bash");
            (step.args, step.unfinished) = (Some(Json::object([("command", command)])), true);
            self.waiting.push_back(Some(session.add_step(
                step,
                node.offset(),
                None,
                batch.clone(),
            )));
        };
        if let Some(actions) = message.at(&["extra", "actions"]) {
            for call in calls.take(actions.items().count()) {
                call.get("function").into_iter().chain([call]).for_each(Node::mark_read);
            }
            for action in actions.items() {
                let command = action.get("command");
                let command = command.ok_or_else(|| Problem::expected("a `command`", action))?;
                action.mark_read();
                add(&mut self.session, command.data(), action);
            }
            return Ok(());
        }
        if let Some(command) = fenced(&text.text()) {
            add(&mut self.session, Json::string(command), message);
        }
        for call in calls {
            let function = call.get("function").unwrap_or(call);
            function.mark_read();
            let (name, args) = (function.get("name"), function.get("arguments"));
            let opened = session::Call { name, id: None, args, batch: batch.clone() };
            self.waiting.push_back(Some(self.session.open(call, opened)?));
        }
        Ok(())
    }

    /// A result, or what a person or the host says.
    fn hear(&mut self, message: Node<'_, 'a>) {
        message.mark_read();
        let content = text(message);
        if let Some(actions) = message.at(&["extra", "actions"]) {
            actions.mark_data();
            self.waiting = actions.items().map(|_| None).collect();
            return;
        }
        let text = content.text().into_owned();
        let starts = |starts: &[&str]| starts.iter().any(|it| text.trim_start().starts_with(it));
        let stated = message.at(&["extra", "returncode"]).and_then(exit_code);
        let code = stated.or_else(|| written_code(&text));
        let interrupt = message.at(&["extra", "interrupt_type"]).map(word);
        if !self.has_replied
            || starts(RELAYED)
            || interrupt.is_some_and(|it| it.starts_with(b"User"))
        {
            self.session.say(EventKind::User, content.clone(), message.offset());
        }
        let index = match self.waiting.pop_front() {
            Some(Some(index)) => index,
            None if code.is_some() => {
                self.session.answered(message, None);
                return;
            }
            _ => return,
        };
        let step = self.session.event(index);
        step.content = Some(message.at(&["extra", "raw_output"]).map_or(content, Node::json));
        let exception =
            message.at(&["extra", "exception_info"]).filter(|&it| !spelling::is_empty(it));
        step.details_mut().message = exception.map(Node::data);
        match code {
            Some(code) => set_exit_code(step, code),
            None if starts(FAILED) => set_ended(step, Status::Error),
            None => step.unfinished = starts(RELAYED),
        }
    }

    /// The host takes a submission only from a command that succeeded, and keeps no result of it.
    fn exit(&mut self, message: Node<'_, 'a>) {
        let text = text(message);
        if message.at(&["extra", "exit_status"]).map(word) != Some(b"Submitted") {
            return self.session.add_error(message, message.at(&["extra", "exit_status"]));
        }
        if let [Some(index)] = *self.waiting.make_contiguous() {
            self.session.event(index).content = Some(text);
            set_exit_code(self.session.event(index), 0);
        }
        self.waiting.clear();
    }
}

/// A Responses object has its messages in `output`, where a result has its text.
fn text<'a>(message: Node<'_, 'a>) -> Json<'a> {
    let body = message.first_of(&["content", "output"]);
    let inner = body.into_iter().flat_map(Node::items).filter(|&it| type_of(it) == b"message");
    let contents = body.into_iter().chain(inner.filter_map(|it| it.get("content")));
    Json::join(contents.flat_map(speech::texts).map(Node::data).collect())
}

/// The host runs nothing unless a message has exactly one command.
fn fenced(text: &str) -> Option<&str> {
    let (open, close) = FENCES.iter().find(|(open, _)| text.contains(open))?;
    let (command, rest) = text.split_once(open)?.1.split_once(close)?;
    let has_second = rest.split_once(open).is_some_and(|(_, rest)| rest.contains(close));
    (!has_second).then(|| command.trim())
}

fn written_code(text: &str) -> Option<i64> {
    let text = text.trim_start();
    let after_exception =
        text.strip_prefix("<exception>").and_then(|it| it.split_once("</exception>"));
    let text = after_exception.map_or(text, |(_, rest)| rest.trim_start());
    let in_json = || text.strip_prefix('{')?.trim_start().strip_prefix("\"returncode\":");
    let rest = text.strip_prefix("<returncode>").or_else(in_json)?;
    rest.split(['<', ',', '}']).next()?.trim().parse().ok()
}
