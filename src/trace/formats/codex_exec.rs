//! What `codex exec --json` prints.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use crate::json::{Json, Node};
use crate::run::{Event, EventKind, Status};
use crate::trace::builder::Builder;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Deliver, Extent, Format, Pieces, Registry};
use crate::trace::logs::{
    is_unmarked, line_type, lost_agent, result_text, set_exit_code, stated_exit_code,
};
use crate::trace::spelling::{self, word};

/// The members of an item that are not its arguments.
const NOT_ARGUMENTS: &[&str] =
    &["id", "type", "status", "exit_code", "aggregated_output", "result", "error"];

pub static FORMAT: Format = Format {
    id: "codex-exec",
    title: "codex exec",
    marks: |record, _| is_line(record).then_some(Extent::Piece),
    pieces: Some(|context, _| {
        Box::new(Threads { registry: context.registry, ..Threads::default() })
    }),
    has_other_lines: true,
    ..Format::BASE
};

pub fn is_line(record: Node) -> bool {
    let kind = record.get("type").map(word).unwrap_or_default();
    matches!(kind, b"thread.started" | b"turn.started" | b"turn.completed")
        || (kind.starts_with(b"item.") && record.has("item"))
}

#[derive(Default)]
pub struct Threads<'a> {
    registry: Registry,
    threads: Vec<Builder<'a>>,
    /// The steps of the last thread that have started and not completed, by item id.
    started: HashMap<Cow<'a, str>, usize>,
    /// The items of this turn that have completed, as written, so that each counts once.
    completed: HashSet<&'a str>,
}

impl<'a> Pieces<'a> for Threads<'a> {
    fn claims(&self, record: Node) -> bool {
        is_line(record) || is_unmarked(record, self.registry)
    }

    fn add(&mut self, line: Node<'_, 'a>) -> ReadResult {
        let kind = line_type(line)?;
        let id = line.str("thread_id");
        if is_line(line)
            && self.threads.last().is_none_or(|last| id.is_some() && id != last.run.case)
        {
            let mut builder = Builder::new(line.offset());
            builder.run.case = id;
            self.threads.push(builder);
            self.started = HashMap::default();
        }
        if kind == b"thread.started" {
            self.started = HashMap::default();
        }
        if matches!(kind, b"thread.started" | b"turn.started") {
            self.completed = HashSet::default();
        }
        let Some(builder) = self.threads.last_mut() else { return Ok(()) };
        builder.add_tokens(line.get("usage").and_then(spelling::tokens));
        // Codex's own trouble is no tool call, but a rule should be able to see it.
        let trouble = line.get("item").unwrap_or(line);
        if let Some(name) =
            trouble.str("type").filter(|name| name == "error" || name == "turn.failed")
        {
            let span =
                builder.push(Event::span(name).with_status(Status::Error), line.offset(), None);
            span.details_mut().message =
                trouble.get("error").unwrap_or(trouble).get("message").map(Node::json);
            return Ok(());
        }
        let Some(item) = line.get("item") else { return Ok(()) };
        let (is_complete, id) = (kind == b"item.completed", item.str("id").unwrap_or_default());
        let is_awaited = self.started.contains_key(&id);
        if is_complete && !id.is_empty() && !self.completed.insert(item.raw()) && !is_awaited {
            item.mark_data();
            return Ok(());
        }
        match (item.get("type").map(word), item.get("text")) {
            (Some(b"agent_message"), Some(text)) if is_complete => {
                builder.say(EventKind::Assistant, text.json(), line.offset());
            }
            (Some(b"agent_message" | b"reasoning"), _) => {}
            _ => {
                let name = item
                    .first_of(&["tool", "type"])
                    .filter(|&name| !spelling::is_empty(name))
                    .ok_or_else(|| Problem::expected("an item with a `type`", item))?;
                let index = self.started.remove(&id).unwrap_or_else(|| {
                    builder.push(Event::step(name.text()), line.offset(), None);
                    builder.run.events.len() - 1
                });
                let step = &mut builder.run.events[index];
                update(step, item, is_complete)?;
                // The stream has none of a sub-agent's calls.
                if is_complete && step.name() == "spawn_agent" && step.status != Status::Error {
                    builder.run.unread.push(lost_agent(step));
                }
                self.started.extend((!is_complete).then_some((id, index)));
            }
        }
        Ok(())
    }

    fn runs(&self) -> usize {
        self.threads.len()
    }

    fn finish(self: Box<Self>, deliver: Deliver<'_, 'a>) {
        self.threads.into_iter().for_each(|builder| deliver(Ok((builder.finish(), &FORMAT))));
    }
}

fn update<'a>(step: &mut Event<'a>, item: Node<'_, 'a>, is_complete: bool) -> ReadResult {
    item.mark_data();
    let others = item.members().filter(|member| !NOT_ARGUMENTS.contains(&&*member.key()));
    let others = || Json::object(others.map(|member| (member.key(), member.json())));
    step.args = Some(item.get("arguments").map_or_else(others, Node::json));
    step.unfinished = !is_complete || item.get("status").map(word) == Some(b"in_progress");
    if !is_complete {
        return Ok(());
    }
    let result = item.first_of(&["aggregated_output", "result"]);
    step.content = result.map(result_text);
    if let Some(code) = stated_exit_code(item) {
        set_exit_code(step, code);
    }
    if let Some(status) = item.get("status").filter(|_| step.status != Status::Error) {
        step.status = spelling::status(status)?;
    }
    if result.is_some_and(|result| result.is_set("isError") || result.is_set("is_error")) {
        step.status = Status::Error;
    }
    if let Some(message) = item.at(&["error", "message"]) {
        step.details_mut().message = Some(message.json());
    }
    Ok(())
}
