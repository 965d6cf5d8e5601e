//! One chat message: who speaks, and what the message holds.

use super::blocks::{self, text_of};
use super::calls::call;
use super::turn::Turn;
use super::{content, items};
use crate::json::{Json, Kind, Node};
use crate::run::{EventKind, Status};
use crate::trace::builder::{Answer, Builder};
use crate::trace::error::{Problem, Reading};
use crate::trace::format::Format;
use crate::trace::spelling::{self, any_case, is_empty, word};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Speaker(EventKind),
    Tool,
    System,
}

fn role(node: Node) -> Option<Role> {
    any_case(word(node), |word| match word {
        b"user" | b"human" | b"humanmessage" => Some(Role::Speaker(EventKind::User)),
        b"assistant" | b"ai" | b"model" | b"agent" | b"aimessage" | b"aimessagechunk" => {
            Some(Role::Speaker(EventKind::Assistant))
        }
        b"tool" | b"function" | b"toolmessage" | b"functionmessage" => Some(Role::Tool),
        b"system" | b"developer" | b"systemmessage" | b"remove" => Some(Role::System),
        _ => None,
    })
}

/// A LangChain message's type and its fields, whichever of three ways it was saved in.
fn langchain<'t, 'a>(item: Node<'t, 'a>) -> Option<(Node<'t, 'a>, Node<'t, 'a>)> {
    let (kind, fields) = match item.get("kwargs").filter(|_| item.has("lc")) {
        Some(fields) => (fields.get("type").or_else(|| item.get("id")?.items().last())?, fields),
        None => (item.get("type")?, item.get("data").unwrap_or(item)),
    };
    // LangChain says `human` and `ai`. A `user` type is some other format's.
    let is_known =
        role(kind).is_some() && !matches!(word(kind), b"user" | b"assistant" | b"model" | b"agent");
    (is_known && fields.has("content")).then_some((kind, fields))
}

pub fn is_adk_event(item: Node) -> bool {
    item.has("author") && item.at(&["content", "parts"]).is_some()
}

pub fn is_message(item: Node) -> bool {
    item.first_of(&["role", "parts", "Role"]).is_some()
        || langchain(item).is_some()
        || is_adk_event(item)
        || items::is_item(item)
}

/// The members of a message that matter, found in one walk.
#[derive(Default)]
struct Parts<'t, 'a> {
    role: Option<Node<'t, 'a>>,
    content: Option<Node<'t, 'a>>,
    text: Option<Node<'t, 'a>>,
    calls: Option<Node<'t, 'a>>,
    call_id: Option<Node<'t, 'a>>,
    name: Option<Node<'t, 'a>>,
    /// It has keys beyond those above, which most messages do not.
    has_more: bool,
}

impl<'t, 'a> Parts<'t, 'a> {
    fn of(message: Node<'t, 'a>) -> Self {
        let mut parts = Self::default();
        for member in message.members().filter(|member| !member.is(Kind::Null)) {
            let slot = match member.raw_key() {
                b"role" | b"Role" => &mut parts.role,
                b"content" | b"parts" | b"Content" => &mut parts.content,
                b"text" | b"Text" => &mut parts.text,
                b"tool_calls" | b"toolCalls" | b"ToolCalls" | b"function_call"
                    if !is_empty(member) =>
                {
                    &mut parts.calls
                }
                b"tool_call_id" | b"toolCallId" | b"ToolCallId" => &mut parts.call_id,
                b"name" => &mut parts.name,
                _ => {
                    parts.has_more = true;
                    continue;
                }
            };
            *slot = Some(member);
        }
        // Beside `content`, which may have calls, `text` is a digest of it.
        if parts.text.is_some() && parts.content.is_some_and(|content| !is_empty(content)) {
            parts.text = None;
        }
        parts
    }
}

pub fn message<'a>(builder: &mut Builder<'a>, item: Node<'_, 'a>, turn: &mut Turn<'a>) -> Reading {
    let parts = Parts::of(item);
    if parts.role.is_some() {
        return read(builder, item, parts, turn);
    }
    if let Some((kind, fields)) = langchain(item) {
        turn.notice(Format::LangChain);
        return read(builder, fields, Parts { role: Some(kind), ..Parts::of(fields) }, turn);
    }
    if let Some(content) = item.get("content").filter(|_| is_adk_event(item)) {
        return adk_event(builder, item, content, turn);
    }
    if item.has("parts") {
        return read(builder, item, parts, turn);
    }
    if items::item(builder, item)? {
        turn.notice(Format::Responses);
        return Ok(());
    }
    Err(Problem::expected("a message with a `role`", item))
}

/// For a message whose role may stand outside it.
pub fn message_as<'t, 'a>(
    builder: &mut Builder<'a>,
    item: Node<'t, 'a>,
    role: Option<Node<'t, 'a>>,
    turn: &mut Turn<'a>,
) -> Reading {
    let parts = Parts::of(item);
    read(builder, item, Parts { role: parts.role.or(role), ..parts }, turn)
}

fn adk_event<'a>(
    builder: &mut Builder<'a>,
    event: Node<'_, 'a>,
    content: Node<'_, 'a>,
    turn: &mut Turn<'a>,
) -> Reading {
    // A streamed piece comes again in the event that completes it.
    if event.is_set("partial") {
        return Ok(());
    }
    turn.notice(Format::Gemini);
    builder.add_tokens(
        event.first_of(&["usageMetadata", "usage_metadata"]).and_then(spelling::tokens),
    );
    builder.agent.0 = event.get("author").filter(|author| word(*author) != b"user").map(Node::json);
    let outcome = read(builder, content, Parts::of(content), turn);
    builder.agent.0 = None;
    outcome
}

fn read<'a>(
    builder: &mut Builder<'a>,
    message: Node<'_, 'a>,
    parts: Parts<'_, 'a>,
    turn: &mut Turn<'a>,
) -> Reading {
    let unknown =
        |node| Problem::expected("the role \"user\", \"assistant\", \"tool\" or \"system\"", node);
    // Gemini lets a user's message leave its role out.
    let role = parts.role.map_or(Ok(Role::Speaker(EventKind::User)), |node| {
        role(node).ok_or_else(|| unknown(node))
    })?;
    if turn.batch.is_none() && parts.text.is_none() {
        builder.end_batch();
    }
    match (role, parts.content) {
        (Role::System, _) => Ok(()),
        (Role::Tool, Some(content)) if content.items().any(blocks::is_result) => {
            content::read(builder, content, EventKind::User, false, turn)
        }
        // tau2-bench may wrap the results of a batch in one message.
        (Role::Tool, None) if message.has("tool_messages") => {
            let mut results = message.get("tool_messages").into_iter().flat_map(Node::items);
            results.try_for_each(|result| answer(builder, result, &Parts::of(result), turn))
        }
        (Role::Tool, _) => answer(builder, message, &parts, turn),
        (Role::Speaker(kind), _) => speech(builder, message, &parts, kind, turn),
    }
}

fn speech<'a>(
    builder: &mut Builder<'a>,
    message: Node<'_, 'a>,
    parts: &Parts<'_, 'a>,
    kind: EventKind,
    turn: &mut Turn<'a>,
) -> Reading {
    let more = |path: &[&str]| {
        parts.has_more.then(|| message.at(path)).flatten().filter(|&list| !is_empty(list))
    };
    let invalid = more(&["invalid_tool_calls"]);
    let calls = parts.calls.or_else(|| {
        let raw = more(&["additional_kwargs"]).filter(|_| invalid.is_none())?;
        raw.first_of(&["tool_calls", "function_call"]).filter(|&calls| !is_empty(calls))
    });
    match parts.content.or(parts.text).or_else(|| more(&["refusal"])) {
        Some(content)
            if parts.text.is_none() && kind == EventKind::Assistant && is_empty(content) => {}
        Some(content)
            if parts.text.is_none() && matches!(content.kind(), Kind::Array | Kind::Object) =>
        {
            content::read(builder, content, kind, calls.or(invalid).is_some(), turn)?
        }
        Some(content) if kind == EventKind::User && (turn.is_injected)(content.raw()) => {}
        Some(content) => {
            let event = builder.say(kind, content.json(), message.offset());
            if let (Some(_), true) = (parts.text, parts.has_more) {
                let depth = message.get("depth").and_then(spelling::whole_number).unwrap_or(0);
                let details = event.details_mut();
                (details.agent, details.depth) =
                    (message.get("agent").map(Node::json), depth as u32);
            }
        }
        None if calls.is_none() && (kind == EventKind::User || turn.format == Format::Native) => {
            builder.say(kind, Json::string(""), message.offset());
        }
        None => {}
    }
    if calls.is_some() {
        turn.notice(Format::OpenAi);
    }
    // In tau2-bench the simulated user has tools too, and its calls are not the agent's steps.
    if kind == EventKind::User {
        return Ok(());
    }
    if turn.counts_tokens {
        builder.add_tokens(
            more(&["usage"]).or_else(|| more(&["usage_metadata"])).and_then(spelling::tokens),
        );
    }
    for list in calls.into_iter().chain(invalid) {
        if turn.batch.is_none() && parts.text.is_some() {
            builder.end_batch();
        }
        let single = (!list.is(Kind::Array)).then_some(list);
        list.items().chain(single).try_for_each(|node| call(builder, node, turn.batch.clone()))?;
    }
    Ok(())
}

fn answer<'a>(
    builder: &mut Builder<'a>,
    message: Node<'_, 'a>,
    parts: &Parts<'_, 'a>,
    turn: &Turn,
) -> Reading {
    let more = |key: &str| parts.has_more.then(|| message.get(key)).flatten();
    if more("requestor").is_some_and(|requestor| word(requestor) == b"user") {
        return Ok(());
    }
    let error = parts
        .has_more
        .then(|| message.first_of(&["error", "is_error", "tool_error"]))
        .flatten()
        .filter(|&error| !is_empty(error));
    let has_flag = matches!(turn.format, Format::LangChain | Format::Tau2Bench | Format::Inspect);
    let status = match (error, more("status")) {
        (Some(error), _) => Status::from_success(error.as_bool() == Some(false)),
        (None, Some(status)) => spelling::status(status)?,
        (None, None) if has_flag => Status::Ok,
        (None, None) => Status::Unset,
    };
    let id = parts.call_id.or_else(|| {
        more("id").filter(|_| turn.format == Format::Tau2Bench || parts.name.is_none())
    });
    let (name, result) =
        (parts.name.or_else(|| more("function")), parts.content.or(parts.text).map(text_of));
    let id = id.map(Node::text).filter(|id| !id.is_empty());
    let answer = Answer { id, name: name.map(Node::text), result, status };
    if let (Some(step), Some(error)) =
        (builder.answer(answer), error.filter(|error| !error.is(Kind::Bool)))
    {
        let details = step.details_mut();
        (details.message, details.code) =
            (Some(error.get("message").unwrap_or(error).json()), error.get("type").map(Node::json));
    }
    Ok(())
}
