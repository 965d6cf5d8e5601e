//! Cursor's agent transcripts, its CLI's `stream-json`, and the messages of its SDK.
//!
//! A transcript has no ids and seldom any results. The streams look like Claude Code's, but have
//! their calls on lines of their own.

mod calls;

use std::collections::VecDeque;

use crate::json::{Json, Node};
use crate::run::{EventKind, Run, Status};
use crate::trace::chat::text_of;
use crate::trace::error::ReadResult;
use crate::trace::format::{Extent, Format};
use crate::trace::logs::agent::Text;
use crate::trace::logs::lines::{Log, gather};
use crate::trace::logs::session::{self, Call, Session};
use crate::trace::logs::{set_ended, speech};
use crate::trace::spelling::{self, type_of, word};

pub static FORMAT: Format = Format {
    id: "cursor",
    title: "Cursor",
    marks: |record, _| is_marked(record).then_some(Extent::Piece),
    pieces: Some(|context, _| gather::<Conversation>(context)),
    has_other_lines: true,
    ignores_text_calls: true,
    ..Format::BASE
};

const ID_KEYS: &[&str] = &["session_id", "agent_id"];

fn is_marked(record: Node) -> bool {
    let is_from_sdk = || record.has("agent_id") && record.has("run_id");
    match type_of(record) {
        b"" => record.has("role") && record.at(&["message", "content"]).is_some(),
        b"system" => {
            let source = record.get("apiKeySource").map(word);
            let is_start = matches!(source, Some(b"env" | b"flag" | b"login"));
            (is_start && !record.has("tools")) || is_from_sdk()
        }
        b"user" | b"assistant" => record.has("message") && is_from_sdk(),
        b"tool_call" => {
            let is_from_cli = record.has("tool_call") && record.has("subtype");
            record.has("call_id") && (is_from_cli || is_from_sdk())
        }
        _ => false,
    }
}

struct Conversation<'a> {
    main: Session<'a>,
    sub_agents: Vec<Session<'a>>,
    /// The latest message's calls that have no id and no result.
    waiting: VecDeque<usize>,
    /// The text so far of a message that comes in pieces, and where it starts.
    reply: Option<(String, usize)>,
    seconds: f64,
}

impl<'a> Log<'a> for Conversation<'a> {
    fn is_line(record: Node) -> bool {
        let is_streamed = record.has("type") && record.first_of(ID_KEYS).is_some();
        is_marked(record) || (is_streamed && !record.has("uuid") && !record.has("tools"))
    }

    fn new(first: Node<'_, 'a>) -> Self {
        let main = Session::new(first.offset(), first.first_of(ID_KEYS).map(Node::text), 0);
        Self { main, sub_agents: Vec::new(), waiting: VecDeque::new(), reply: None, seconds: 0.0 }
    }

    fn ends_at(&self, line: Node) -> bool {
        is_marked(line) && line.first_of(ID_KEYS).map(Node::text) != self.main.agent.id
    }

    fn add(&mut self, line: Node<'_, 'a>) -> ReadResult {
        let kind = line.first_of(&["type", "role"]).map(word).unwrap_or_default();
        if matches!(kind, b"user" | b"tool_call" | b"result") {
            self.end_reply();
        }
        self.main.set_time(line.get("timestamp_ms").and_then(|it| spelling::time_in(it, 1e3)));
        match (kind, line.at(&["message", "content"])) {
            (b"user" | b"tool", Some(content)) => self.prompt(content),
            (b"assistant", Some(content)) => return self.answer(line, content),
            (b"tool_call", _) => return calls::line(&mut self.main, &mut self.sub_agents, line),
            (b"system", _) => {
                let model = line.get("model").map(|model| model.get("id").unwrap_or(model));
                self.main.agent.builder.name_model(model);
                self.main.agent.cwd = line.get("cwd").map(Node::json);
            }
            (b"result", _) => self.end(line),
            (b"turn_ended", _) if line.has("error") => self.main.add_error(line, line.get("error")),
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self) -> Vec<Run<'a>> {
        self.end_reply();
        self.sub_agents.insert(0, self.main);
        vec![session::run(self.sub_agents)]
    }
}

impl<'a> Conversation<'a> {
    fn prompt(&mut self, content: Node<'_, 'a>) {
        for block in content.items().filter(|&block| type_of(block) == b"tool_result") {
            let named = self.main.find(block.str("tool_use_id").as_deref());
            let index = named.or_else(|| self.waiting.pop_front());
            let Some(index) = index.or_else(|| self.main.answered(block, None)) else { continue };
            block.mark_read();
            let step = self.main.event(index);
            step.content = Some(block.get("content").map_or(Json::string(""), text_of));
            let failed = block.get("is_error").and_then(Node::as_bool);
            set_ended(step, failed.map_or(Status::Unset, |failed| Status::from_success(!failed)));
        }
        let text = text(content);
        // The host puts files and reminders around what was typed.
        let query =
            text.split_once("<user_query>").and_then(|it| it.1.rsplit_once("</user_query>"));
        let typed = query.map_or(text.as_str(), |(query, _)| query.trim());
        self.main.say(EventKind::User, Json::string(typed), content.offset());
    }

    fn answer(&mut self, line: Node<'_, 'a>, content: Node<'_, 'a>) -> ReadResult {
        let text = text(content);
        if line.has("run_id") || (line.has("timestamp_ms") && !line.has("model_call_id")) {
            let (reply, _) = self.reply.get_or_insert((String::new(), line.offset()));
            // The pieces may be followed by their sum.
            if *reply != text {
                reply.push_str(&text);
            }
        } else {
            // A transcript has this mark in place of reasoning.
            let text = text.trim_end_matches("[REDACTED]").trim_end();
            self.reply = Some((text.to_owned(), line.offset()));
            self.end_reply();
        }
        self.waiting.clear();
        for block in content.items().filter(|&block| type_of(block) == b"tool_use") {
            self.end_reply();
            let (name, id, args) = (block.get("name"), block.str("id"), block.get("input"));
            let batch = Some(Text::from(line.offset().to_string()));
            let index = self.main.open(block, Call { name, id, args, batch })?;
            self.waiting.extend((!block.has("id")).then_some(index));
            calls::note_spawn(&mut self.main, index);
        }
        Ok(())
    }

    fn end_reply(&mut self) {
        if let Some((text, offset)) = self.reply.take() {
            self.main.say(EventKind::Assistant, Json::string(&text), offset);
        }
    }

    fn end(&mut self, line: Node<'_, 'a>) {
        line.get("result").into_iter().for_each(Node::mark_data);
        if let Some(usage) = line.get("usage") {
            let keys = ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens"];
            for key in keys {
                self.main.add_tokens(usage.get(key).and_then(spelling::whole_number));
            }
        }
        if let Some(time) = line.get("duration_ms").and_then(spelling::float) {
            self.seconds += time / 1e3;
            self.main.run().duration = Some(Json::from_value(self.seconds));
        }
        if line.is_set("is_error") {
            self.main.add_error(line, line.get("result"));
        }
    }
}

fn text(content: Node) -> String {
    let texts = speech::texts(content).inspect(|text| text.mark_data());
    Vec::from_iter(texts.map(Node::text)).join("\n")
}
