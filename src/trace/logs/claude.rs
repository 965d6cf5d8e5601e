//! Claude Code's transcripts, and the stream that it and the Claude Agent SDK print.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use crate::json::{Json, Node};
use crate::trace::builder::Builder;
use crate::trace::chat::{self, Turn};
use crate::trace::error::{Problem, Reading};
use crate::trace::format::{Deliver, Extent, Format, Holds, Pieces, Registry};
use crate::trace::formats::anthropic;
use crate::trace::spelling::{self, word};

pub static FORMAT: Format = Format {
    id: "claude-code",
    title: "Claude Code or Claude Agent SDK",
    marks: |record, _| is_line(record).then_some(Extent::Piece),
    pieces: Some(|_, _| Box::new(Sessions::default())),
    has_other_lines: true,
    places: &[("toolUseResult", Holds::Data), ("tool_use_result", Holds::Data)],
    ..Format::BASE
};

static DIALECTS: Registry = &[&anthropic::FORMAT];

pub fn is_line(record: Node) -> bool {
    let has_session = || record.first_of(&["sessionId", "session_id"]).is_some();
    match record.get("type").map(word) {
        Some(b"user" | b"assistant") => record.at(&["message", "content"]).is_some(),
        Some(b"system" | b"result") => record.has("subtype") && has_session(),
        _ => false,
    }
}

#[derive(Default)]
pub struct Sessions<'a> {
    sessions: Vec<Session<'a>>,
    by_id: HashMap<Cow<'a, str>, usize>,
}

#[derive(Default)]
struct Session<'a> {
    builder: Builder<'a>,
    /// A resumed session may write its earlier lines again.
    lines: HashSet<Cow<'a, str>>,
    /// Each line of a message repeats its usage, and the last has the full count.
    tokens: HashMap<Cow<'a, str>, u64>,
    milliseconds: f64,
}

impl<'a> Pieces<'a> for Sessions<'a> {
    fn claims(&self, record: Node) -> bool {
        record.has("type")
    }

    fn add(&mut self, line: Node<'_, 'a>) -> Reading {
        match super::line_type(line)? {
            b"user" | b"assistant" => self.session(line).message(line),
            b"result" => {
                self.session(line).result(line);
                Ok(())
            }
            _ if is_line(line) => {
                let model = line.get("model").map(|model| ("model".into(), model.json()));
                self.session(line).builder.run.meta.extend(model);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn runs(&self) -> usize {
        self.sessions.len()
    }

    fn finish(self: Box<Self>, deliver: Deliver<'_, 'a>) {
        for Session { mut builder, tokens, .. } in self.sessions {
            tokens.into_values().for_each(|tokens| builder.add_tokens(Some(tokens)));
            deliver(Ok((builder.finish(), &FORMAT)));
        }
    }
}

impl<'a> Sessions<'a> {
    /// A new id starts a run, unless its first line has a parent: then a session was resumed.
    fn session(&mut self, line: Node<'_, 'a>) -> &mut Session<'a> {
        let id = line.first_of(&["sessionId", "session_id"]).map(Node::text);
        let goes_on = (id.is_none() || line.has("parentUuid")) && !self.sessions.is_empty();
        let known = id.as_ref().and_then(|id| self.by_id.get(id)).copied();
        let index = known.unwrap_or(self.sessions.len() - usize::from(goes_on));
        if index == self.sessions.len() {
            let mut builder = Builder::new(line.offset());
            builder.run.case.clone_from(&id);
            self.sessions.push(Session { builder, ..Session::default() });
        }
        self.by_id.extend(id.map(|id| (id, index)));
        &mut self.sessions[index]
    }
}

impl<'a> Session<'a> {
    fn message(&mut self, line: Node<'_, 'a>) -> Reading {
        let message = line
            .get("message")
            .ok_or_else(|| Problem::expected("a line with a `message`", line))?;
        if line.str("uuid").is_some_and(|uuid| !self.lines.insert(uuid)) {
            return Ok(());
        }
        self.builder.agent = self.agent(line);
        let is_generated = self.builder.agent.1 > 0
            || ["isMeta", "isCompactSummary", "isSynthetic"]
                .into_iter()
                .any(|key| line.is_set(key));
        let id = message.str("id").unwrap_or_else(|| line.offset().to_string().into());
        if let Some(tokens) = message.get("usage").and_then(spelling::tokens) {
            self.tokens.insert(id.clone(), tokens);
        }
        if let Some(model) = message.get("model").filter(|_| self.builder.run.meta.is_empty()) {
            self.builder.run.meta.push(("model".into(), model.json()));
        }
        let is_injected =
            if is_generated { |_: &str| true } else { super::is_injected as fn(&str) -> bool };
        let mut turn = Turn {
            batch: Some(id),
            is_injected,
            counts_tokens: false,
            ..Turn::new(&FORMAT, DIALECTS)
        };
        chat::message_as(&mut self.builder, message, line.get("type"), &mut turn)
    }

    /// The sub-agent whose line this is, and its depth.
    fn agent(&mut self, line: Node<'_, 'a>) -> (Option<Json<'a>>, u32) {
        let named = line.first_of(&["subagent_type", "agentId"]).map(Node::json);
        let Some(parent) = line.str("parent_tool_use_id") else {
            return (named, line.is_set("isSidechain").into());
        };
        let Some(step) = self.builder.call(&parent) else { return (named, 1) };
        let asked_for =
            || Some(step.args.as_ref()?.parse().root().get("subagent_type")?.json().into_owned());
        (named.or_else(asked_for), step.details().depth + 1)
    }

    fn result(&mut self, line: Node<'_, 'a>) {
        let run = &mut self.builder.run;
        run.output = line.get("result").map(Node::json);
        // The cost is a running total, and the duration is one turn's.
        run.cost = line.get("total_cost_usd").map(Node::json).or(run.cost.take());
        if let Some(milliseconds) = line.get("duration_ms").and_then(spelling::float) {
            self.milliseconds += milliseconds;
            run.duration = Some(Json::from_value(self.milliseconds / 1e3));
        }
        run.meta.extend(
            ["subtype", "is_error", "num_turns"]
                .iter()
                .filter_map(|key| line.get(key))
                .map(|member| (member.key(), member.json())),
        );
    }
}
