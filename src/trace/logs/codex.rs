//! Codex's rollout files: Responses items, with each outcome mirrored in an event.

use std::borrow::Cow;

use super::{line_type, result_text, set_exit_code, stated_exit_code};
use crate::json::{Json, Node};
use crate::run::{Event, Status};
use crate::trace::builder::Builder;
use crate::trace::chat::{self, Turn};
use crate::trace::error::Reading;
use crate::trace::format::{Deliver, Extent, Format, Pieces, Registry};
use crate::trace::formats::responses;
use crate::trace::spelling::{self, word};

pub static FORMAT: Format = Format {
    id: "codex",
    title: "Codex rollout",
    marks: |record, _| is_line(record).then_some(Extent::Piece),
    pieces: Some(|_, _| Box::new(Rollouts::default())),
    has_other_lines: true,
    ..Format::BASE
};

static DIALECTS: Registry = &[&responses::FORMAT];

pub fn is_line(record: Node) -> bool {
    let kind = record.get("type").map(word);
    record.has("payload")
        && matches!(kind, Some(b"session_meta" | b"response_item" | b"event_msg" | b"turn_context"))
}

#[derive(Default)]
pub struct Rollouts<'a>(Vec<Builder<'a>>);

impl<'a> Pieces<'a> for Rollouts<'a> {
    fn claims(&self, record: Node) -> bool {
        record.has("type")
    }

    fn add(&mut self, line: Node<'_, 'a>) -> Reading {
        let kind = line_type(line)?;
        let Some(payload) = line.get("payload").filter(|_| is_line(line)) else { return Ok(()) };
        let id: Option<Cow<str>> = payload.str("id").filter(|_| kind == b"session_meta");
        // A forked session has its parent's `session_meta` right after its own.
        if self
            .0
            .last()
            .is_none_or(|last| id.is_some() && id != last.run.case && !last.run.events.is_empty())
        {
            self.0.push(Builder::new(line.offset()));
        }
        let Some(builder) = self.0.last_mut() else { return Ok(()) };
        builder.run.case = builder.run.case.take().or(id);
        match kind {
            b"response_item" if chat::is_message(payload, DIALECTS) => item(builder, payload)?,
            b"event_msg" => event(builder, payload),
            b"turn_context" => {
                builder.run.meta = payload
                    .get("model")
                    .map(|model| ("model".into(), model.json()))
                    .into_iter()
                    .collect()
            }
            _ => {}
        }
        Ok(())
    }

    fn runs(&self) -> usize {
        self.0.len()
    }

    fn finish(self: Box<Self>, deliver: Deliver<'_, 'a>) {
        self.0.into_iter().for_each(|builder| deliver(Ok((builder.finish(), &FORMAT))));
    }
}

fn item<'a>(builder: &mut Builder<'a>, payload: Node<'_, 'a>) -> Reading {
    chat::message(
        builder,
        payload,
        &mut Turn { is_injected: super::is_injected, ..Turn::new(&FORMAT, DIALECTS) },
    )?;
    let answered =
        payload.str("call_id").filter(|_| payload.has("output")).and_then(|id| builder.call(&id));
    if let Some(step) = answered.filter(|step| step.status == Status::Unset)
        && let Some(code) = exit_code_in_output(step)
    {
        set_exit_code(step, code);
    }
    Ok(())
}

/// Only the lines above the command's own output are Codex's.
fn exit_code_in_output(step: &Event) -> Option<i64> {
    let output = step.content.as_ref()?;
    let stated = output.parse_through_string().root().get("metadata").and_then(stated_exit_code);
    stated.or_else(|| {
        let text = output.text();
        let mut header = text.lines().take_while(|line| *line != "Output:").take(8);
        header.find_map(|line| {
            line.strip_prefix("Exit code: ")
                .or(line.strip_prefix("Process exited with code "))?
                .parse()
                .ok()
        })
    })
}

fn event<'a>(builder: &mut Builder<'a>, payload: Node<'_, 'a>) {
    if let Some(tokens) = payload.at(&["info", "total_token_usage"]).and_then(spelling::tokens) {
        builder.run.tokens = Some(Json::from_value(tokens));
    }
    // Newer rollouts have the outcome in a completed item.
    let item =
        payload.get("item").filter(|_| payload.get("type").map(word) == Some(b"item_completed"));
    let Some(id) = item.map_or_else(|| payload.str("call_id"), |item| item.str("id")) else {
        return;
    };
    let outcome = item.unwrap_or(payload);
    if builder.call(&id).is_none()
        && let Some(step) = scripted_call(outcome)
    {
        builder.push(step, outcome.offset(), None);
        builder.expect_answer(Some(id.clone()));
    }
    let Some(step) = builder.call(&id) else { return };
    outcome.mark_data();
    let stated =
        outcome.first_of(&["success", "status"]).and_then(|status| spelling::status(status).ok());
    let mcp = outcome.get("result").filter(|result| result.first_of(&["Ok", "Err"]).is_some()).map(
        |result| {
            let failed = result.at(&["Ok", "isError"]).and_then(Node::as_bool) == Some(true);
            Status::from_success(!failed && !result.has("Err"))
        },
    );
    let stated = stated.filter(|&status| status != Status::Unset).or(mcp);
    step.status = stated.unwrap_or(step.status);
    if let Some(code) = stated_exit_code(outcome) {
        set_exit_code(step, code);
    }
    if stated == Some(Status::Error) {
        step.status = Status::Error;
    }
}

/// A call that the model makes from a script has no Responses item, only its outcome.
fn scripted_call<'a>(outcome: Node<'_, 'a>) -> Option<Event<'a>> {
    let members = |keys: &[&str]| {
        Some(Json::object(keys.iter().filter_map(|key| Some((key, outcome.get(key)?.json())))))
    };
    let (name, args) = match word(outcome.get("type")?) {
        _ if outcome.get("source").map(word) == Some(b"user_shell") => return None,
        b"CommandExecution" | b"exec_command_end" => {
            ("exec_command".into(), members(&["command", "cwd"]))
        }
        b"FileChange" | b"patch_apply_end" => ("apply_patch".into(), members(&["changes"])),
        b"McpToolCall" | b"DynamicToolCall" | b"mcp_tool_call_end" => {
            let call = outcome.get("invocation").unwrap_or(outcome);
            (
                call.str("tool").filter(|tool| !tool.is_empty())?,
                call.get("arguments").map(Node::json),
            )
        }
        _ => return None,
    };
    let result = outcome.first_of(&["aggregated_output", "stdout", "result"]);
    let mut step = Event::step(name);
    step.args = args;
    step.content = result.map(result_text);
    Some(step)
}
