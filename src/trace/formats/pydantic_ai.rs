//! Pydantic AI's messages: requests and responses, each a list of parts.

use super::conversation;
use crate::json::{Json, Kind, Node};
use crate::run::{EventKind, Status};
use crate::text::shorten;
use crate::trace::builder::{Answer, Builder};
use crate::trace::chat::{self, Position};
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Dialect, Extent, Format, Holds, ReadNode, Registry, Turn};
use crate::trace::spelling::{self, is_empty, word};

pub static FORMAT: Format = Format {
    id: "pydantic-ai",
    title: "Pydantic AI",
    marks: |record, registry| match is_message(record) {
        true => Some(Extent::Piece),
        false => conversation::marks(&FORMAT, record, registry),
    },
    read: Some(conversation::read),
    pieces: Some(|context, offset| {
        chat::sequence(context, offset, |message| Position {
            run: message.str("conversation_id"),
            ..Position::default()
        })
    }),
    places: &[
        ("conversation_messages", Holds::Copies),
        ("conversation_unsaved", Holds::Copies),
        ("compactions", Holds::Copies),
        ("provider_details", Holds::Copies),
    ],
    dialect: Some(Dialect {
        request: history,
        item: |item| is_message(item).then_some(message as ReadNode),
        ..Dialect::BASE
    }),
    ..Format::BASE
};

/// How versions with no such `outcome` answer a call that was denied.
const DENIED: &str = "The tool call was denied.";
/// How their answer to a call that was skipped starts.
const SKIPPED: &[&str] = &["Tool not executed - ", "Output tool not used - "];

fn is_message(item: Node) -> bool {
    matches!(item.get("kind").map(word), Some(b"request" | b"response"))
        && item.get("parts").is_some_and(|parts| parts.is(Kind::Array))
}

/// A result that was saved as a dataclass has its messages in its private state.
fn history<'t, 'a>(body: Node<'t, 'a>, _: Registry) -> Option<Node<'t, 'a>> {
    let list = body.get("_state").unwrap_or(body).first_of(&["message_history", "all_messages"]);
    list.filter(|list| list.items().next().is_some_and(is_message))
}

fn message<'a>(builder: &mut Builder<'a>, message: Node<'_, 'a>, _: &mut Turn<'a>) -> ReadResult {
    message.mark_read();
    builder.end_batch();
    builder.name_model(chat::model_of(message));
    builder.add_tokens(message.get("usage").and_then(spelling::tokens));
    if let Some(cost) = message.at(&["usage", "cost"]).and_then(spelling::float) {
        let before = builder.run.cost.as_ref().and_then(|cost| cost.raw().parse().ok());
        builder.run.cost = Some(Json::from_value(cost + before.unwrap_or(0.0)));
    }
    let mut parts = message.get("parts").into_iter().flat_map(Node::items);
    chat::at_time_of(builder, Some(message), |builder| {
        parts.try_for_each(|it| chat::at_time_of(builder, Some(it), |builder| part(builder, it)))
    })
}

fn part<'a>(builder: &mut Builder<'a>, part: Node<'_, 'a>) -> ReadResult {
    let kind = part
        .get("part_kind")
        .ok_or_else(|| Problem::expected("a part with a `part_kind`", part))?;
    match word(kind) {
        b"user-prompt" => say(builder, EventKind::User, part.get("content")),
        b"text" => say(builder, EventKind::Assistant, part.get("content")),
        b"speech" => {
            let is_user = part.get("speaker").map(word) == Some(b"user");
            let speaker = if is_user { EventKind::User } else { EventKind::Assistant };
            say(builder, speaker, part.get("transcript"));
        }
        b"tool-call" | b"builtin-tool-call" => {
            chat::call(builder, part, None)?;
            // The first versions wrapped the arguments.
            let wrapper = part.get("args").filter(|args| args.members().count() == 1);
            let args = wrapper.and_then(|it| it.first_of(&["args_dict", "args_json"]));
            if let (Some(args), Some(step)) = (args, builder.run.events.last_mut()) {
                step.args = Some(args.json());
            }
        }
        b"tool-return" | b"builtin-tool-return" => answer(builder, part, outcome(part)?),
        b"retry-prompt" if part.has("tool_name") => answer(builder, part, Status::Error),
        // With no tool, it is about the model's text.
        b"retry-prompt" | b"retry-feedback" | b"system-prompt" | b"thinking" => {
            part.get("content").into_iter().for_each(Node::mark_data);
        }
        kind if kind.ends_with(b"-delta") => part.mark_data(),
        _ if kind.raw().contains("tool") => {
            let what = format!("a part of the unknown kind `{}`", shorten(&kind.text(), 60));
            builder.leave_unread(part, what);
        }
        _ => {}
    }
    Ok(())
}

/// A prompt may be a list of texts and files.
fn say<'a>(builder: &mut Builder<'a>, speaker: EventKind, content: Option<Node<'_, 'a>>) {
    let Some(content) = content.filter(|&content| !is_empty(content)) else { return };
    content.mark_data();
    let pieces = content.items().chain(content.is(Kind::String).then_some(content));
    let texts = pieces.map(|piece| piece.get("content").unwrap_or(piece).json());
    builder.say(speaker, Json::join(texts.collect()), content.offset());
}

/// Unset for a call that never ran to its end.
fn outcome(part: Node) -> ReadResult<Status> {
    // Some versions call a skipped call a success.
    let Some(outcome) = part.get("outcome").filter(|&it| word(it) != b"success") else {
        return Ok(match part.str("content") {
            Some(text) if SKIPPED.iter().any(|start| text.starts_with(start)) => Status::Unset,
            text => Status::from_success(text.as_deref() != Some(DENIED)),
        });
    };
    match word(outcome) {
        b"retried" => Ok(Status::Error),
        b"interrupted" => Ok(Status::Unset),
        _ => spelling::status(outcome),
    }
}

fn answer<'a>(builder: &mut Builder<'a>, part: Node<'_, 'a>, status: Status) {
    builder.end_batch();
    part.get("metadata").into_iter().for_each(Node::mark_data);
    let (id, name) = (part.str("tool_call_id"), part.str("tool_name"));
    let result = part.get("content").map(Node::data);
    if let Some(step) = builder.answer(part, Answer { id, name, result: result.clone(), status }) {
        step.unfinished = status == Status::Unset;
        if status == Status::Error {
            step.details_mut().message = result;
        }
    }
}
