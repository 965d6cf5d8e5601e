//! The events of `--output-format stream-json`.

use super::shell::{self, SHELL, SPAWNING};
use crate::json::{Json, Node};
use crate::run::{EventKind, Status};
use crate::trace::error::ReadResult;
use crate::trace::logs::session::{Call, Session};
use crate::trace::logs::{agent, set_ended};
use crate::trace::spelling::{self, type_of, word};

pub fn is_start(record: Node) -> bool {
    type_of(record) == b"init" && record.has("session_id") && record.has("model")
}

pub fn is_line(record: Node) -> bool {
    match type_of(record) {
        b"message" => record.has("role") && record.has("timestamp"),
        b"tool_use" | b"tool_result" => record.has("tool_id"),
        b"error" => record.has("severity"),
        b"result" => record.has("status") && record.has("timestamp"),
        _ => is_start(record),
    }
}

pub struct Stream<'a> {
    session: Session<'a>,
    /// The text so far of a message that comes in pieces, and where it starts.
    reply: Option<(String, usize)>,
    seconds: f64,
}

impl<'a> Stream<'a> {
    pub fn new(first: Node<'_, 'a>) -> Self {
        let session = Session::new(first.offset(), first.str("session_id"), 0);
        Self { session, reply: None, seconds: 0.0 }
    }

    pub fn ends_at(&self, line: Node) -> bool {
        is_start(line) && line.str("session_id") != self.session.agent.id
    }

    pub fn add(&mut self, line: Node<'_, 'a>) -> ReadResult {
        let content = line.get("content");
        if let Some(piece) = content.filter(|_| line.is_set("delta")) {
            if self.reply.is_none() {
                self.session.set_time(agent::time(line));
            }
            let (text, _) = self.reply.get_or_insert((String::new(), line.offset()));
            text.push_str(&piece.data().text());
            return Ok(());
        }
        self.end_reply();
        let session = &mut self.session;
        session.set_time(agent::time(line));
        match (type_of(line), content) {
            (b"init", _) => session.agent.builder.name_model(line.get("model")),
            (b"message", Some(text)) => {
                let is_user = line.get("role").map(word) == Some(b"user");
                let speaker = if is_user { EventKind::User } else { EventKind::Assistant };
                session.say(speaker, text.data(), line.offset());
            }
            (b"tool_use", _) => {
                let (name, args) = (line.get("tool_name"), line.get("parameters"));
                let call = Call { name, id: line.str("tool_id"), args, batch: Some("".into()) };
                let index = session.open(line, call)?;
                if SPAWNING.contains(&session.event(index).name()) {
                    session.spawn(index);
                }
            }
            (b"tool_result", _) => return self.result(line),
            (b"error", _) if line.get("severity").map(word) != Some(b"warning") => {
                session.add_error(line, line.get("message"));
            }
            (b"result", _) => {
                session.add_tokens(line.get("stats").and_then(spelling::tokens));
                if let Some(time) = line.at(&["stats", "duration_ms"]).and_then(spelling::float) {
                    self.seconds += time / 1e3;
                    session.run().duration = Some(Json::from_value(self.seconds));
                }
                if line.get("status").map(word) == Some(b"error") {
                    session.add_error(line, line.at(&["error", "message"]));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn result(&mut self, line: Node<'_, 'a>) -> ReadResult {
        self.session.agent.builder.end_batch();
        let Some(index) = self.session.answered(line, line.str("tool_id").as_deref()) else {
            return Ok(());
        };
        let step = self.session.event(index);
        let status = line.get("status").map_or(Ok(Status::Unset), spelling::status)?;
        step.content = Some(line.get("output").map_or(Json::string(""), Node::data));
        set_ended(step, status);
        if let Some(error) = line.get("error") {
            let details = step.details_mut();
            details.message = error.get("message").map(Node::json);
            details.code = error.get("type").map(Node::json);
        } else if step.name() == SHELL && status == Status::Ok {
            // The stream has the exit code only of a command that printed nothing.
            step.status = Status::Unset;
            shell::read_outcome(step);
        }
        Ok(())
    }

    fn end_reply(&mut self) {
        if let Some((text, offset)) = self.reply.take() {
            self.session.say(EventKind::Assistant, Json::string(&text), offset);
        }
    }

    pub fn finish(mut self) -> Session<'a> {
        self.end_reply();
        self.session
    }
}
