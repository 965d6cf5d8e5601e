//! One chat message: who speaks, and what the message holds.

use super::blocks::{classify, text_of};
use super::calls::call_with_outcome;
use super::content;
use super::origin::{at_time_of, author_of};
use crate::json::{Json, Kind, Node};
use crate::run::{EventKind, Status};
use crate::trace::builder::{Answer, Builder};
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Block, Format, ReadNode, Registry, Turn, dialects};
use crate::trace::spelling::{self, any_case, is_empty, word};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Speaker(EventKind),
    Tool,
    System,
}

fn role(node: Node) -> Option<Role> {
    any_case(word(node), |word| match word {
        b"user" | b"human" | b"humanmessage" | b"humanmessagechunk" => {
            Some(Role::Speaker(EventKind::User))
        }
        b"assistant" | b"ai" | b"model" | b"agent" | b"aimessage" | b"aimessagechunk" => {
            Some(Role::Speaker(EventKind::Assistant))
        }
        b"tool" | b"function" | b"toolmessage" | b"toolmessagechunk" | b"functionmessage" => {
            Some(Role::Tool)
        }
        b"system" | b"developer" | b"systemmessage" | b"remove" | b"removemessage" | b"signal" => {
            Some(Role::System)
        }
        _ => None,
    })
}

pub fn is_role(node: Node) -> bool {
    role(node).is_some()
}

/// The dialect that knows an item with no role, and its reader.
fn own_item(item: Node, registry: Registry) -> Option<(&'static Format, ReadNode)> {
    dialects(registry).find_map(|(format, dialect)| Some((format, (dialect.item)(item)?)))
}

pub fn is_message(item: Node, registry: Registry) -> bool {
    item.first_of(&["role", "parts", "Role"]).is_some() || own_item(item, registry).is_some()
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
        let (mut parts, mut blocks) = (Self::default(), None);
        for member in message.members().filter(|member| !member.is(Kind::Null)) {
            let slot = match member.raw_key() {
                b"role" | b"Role" => &mut parts.role,
                b"content" | b"Content" => &mut parts.content,
                b"parts" => &mut blocks,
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
        // Beside `parts`, `content` is a digest of them, and so is `text` beside `content`.
        parts.content = blocks.filter(|&blocks| !is_empty(blocks)).or(parts.content).or(blocks);
        if parts.text.is_some() && parts.content.is_some_and(|content| !is_empty(content)) {
            parts.text = None;
        }
        parts
    }
}

/// Adds a list of messages, or a single one.
pub fn messages<'a>(
    builder: &mut Builder<'a>,
    list: Node<'_, 'a>,
    turn: &mut Turn<'a>,
) -> ReadResult {
    let mut items = list.items().chain(list.is(Kind::Object).then_some(list));
    items.try_for_each(|item| message(builder, item, turn))
}

pub fn message<'a>(
    builder: &mut Builder<'a>,
    item: Node<'_, 'a>,
    turn: &mut Turn<'a>,
) -> ReadResult {
    let parts = Parts::of(item);
    if let Some(role) = parts.role {
        return read(builder, item, &parts, known_role(role)?, turn);
    }
    if let Some((format, read)) = own_item(item, turn.dialects) {
        turn.notice(format);
        return read(builder, item, turn);
    }
    // With `parts`, a user's message may leave its role out.
    if item.has("parts") {
        return read(builder, item, &parts, Role::Speaker(EventKind::User), turn);
    }
    Err(Problem::expected("a message with a `role`", item))
}

/// For a message whose role may stand outside it.
pub fn message_as<'t, 'a>(
    builder: &mut Builder<'a>,
    item: Node<'t, 'a>,
    role: Option<Node<'t, 'a>>,
    turn: &mut Turn<'a>,
) -> ReadResult {
    let parts = Parts::of(item);
    let role =
        parts.role.or(role).ok_or_else(|| Problem::expected("a message with a `role`", item))?;
    read(builder, item, &parts, known_role(role)?, turn)
}

/// For a message whose speaker the caller knows.
pub fn message_from<'a>(
    builder: &mut Builder<'a>,
    item: Node<'_, 'a>,
    speaker: EventKind,
    turn: &mut Turn<'a>,
) -> ReadResult {
    read(builder, item, &Parts::of(item), Role::Speaker(speaker), turn)
}

fn known_role(node: Node) -> ReadResult<Role> {
    role(node).ok_or_else(|| {
        Problem::expected("the role \"user\", \"assistant\", \"tool\" or \"system\"", node)
    })
}

fn read<'a>(
    builder: &mut Builder<'a>,
    message: Node<'_, 'a>,
    parts: &Parts<'_, 'a>,
    role: Role,
    turn: &mut Turn<'a>,
) -> ReadResult {
    message.mark_read();
    if turn.batch.is_none() && parts.text.is_none() {
        builder.end_batch();
    }
    let is_result = |block| matches!(classify(block, turn.dialects), Some((Block::Result(..), _)));
    match (role, parts.content) {
        (Role::System, content) => {
            content.filter(|text| text.is(Kind::String)).into_iter().for_each(Node::mark_data);
            Ok(())
        }
        // With a call's id, the content is that call's result, whatever it looks like.
        (Role::Tool, Some(content))
            if parts.call_id.is_none() && content.items().any(is_result) =>
        {
            content::read(builder, content, EventKind::User, false, turn)
        }
        (Role::Tool, _) => answer(builder, message, parts, turn),
        (Role::Speaker(kind), _) => {
            let more = parts.has_more.then_some(message);
            builder.name_model(more.filter(|_| kind == EventKind::Assistant).and_then(author_of));
            at_time_of(builder, more, |builder| speech(builder, message, parts, kind, turn))
        }
    }
}

fn speech<'a>(
    builder: &mut Builder<'a>,
    message: Node<'_, 'a>,
    parts: &Parts<'_, 'a>,
    kind: EventKind,
    turn: &mut Turn<'a>,
) -> ReadResult {
    let more = |key| parts.has_more.then(|| message.get(key)).flatten().filter(|&it| !is_empty(it));
    let registry = if parts.has_more { turn.dialects } else { &[] };
    let more_calls = dialects(registry).find_map(|(_, dialect)| (dialect.more_calls)(message));
    let spoken = || more("audio")?.get("transcript");
    let has_calls = parts.calls.or(more_calls).is_some();
    match parts.content.or(parts.text).or_else(|| more("refusal")).or_else(spoken) {
        Some(content)
            if parts.text.is_none() && kind == EventKind::Assistant && is_empty(content) => {}
        Some(content)
            if parts.text.is_none() && matches!(content.kind(), Kind::Array | Kind::Object) =>
        {
            content::read(builder, content, kind, has_calls, turn)?
        }
        Some(content) if kind == EventKind::User && (turn.is_injected)(content.raw()) => {
            content.mark_data()
        }
        Some(content) => {
            let event = builder.say(kind, content.data(), message.offset());
            if let (Some(_), true) = (parts.text, parts.has_more) {
                let depth = message.get("depth").and_then(spelling::whole_number).unwrap_or(0);
                let details = event.details_mut();
                (details.agent, details.depth) =
                    (message.get("agent").map(Node::json), depth as u32);
            }
        }
        None if !has_calls && (kind == EventKind::User || turn.keeps_empty) => {
            builder.say(kind, Json::string(""), message.offset());
        }
        None => {}
    }
    // Calls in a user's message are not the agent's steps. The audit reports them.
    if kind == EventKind::User {
        return Ok(());
    }
    if turn.counts_tokens {
        builder.add_tokens(
            more("usage").or_else(|| more("usage_metadata")).and_then(spelling::tokens),
        );
    }
    for list in parts.calls.into_iter().chain(more_calls) {
        if turn.batch.is_none() && parts.text.is_some() {
            builder.end_batch();
        }
        for node in list.items().chain((!list.is(Kind::Array)).then_some(list)) {
            call_with_outcome(builder, node, turn)?;
        }
    }
    // With no id or name, it is not known which call it answers.
    if let Some(result) = more("observation").filter(|_| has_calls) {
        builder.leave_unread(result, "a result in `observation`".to_owned());
    }
    let mut blocks = dialects(registry).filter_map(|(_, dialect)| (dialect.more_blocks)(message));
    blocks.try_for_each(|blocks| content::read(builder, blocks, kind, has_calls, turn))
}

fn answer<'a>(
    builder: &mut Builder<'a>,
    message: Node<'_, 'a>,
    parts: &Parts<'_, 'a>,
    turn: &Turn,
) -> ReadResult {
    let more = |keys: &[&str]| parts.has_more.then(|| message.first_of(keys)).flatten();
    let error = more(&["error", "is_error", "isError", "tool_error"]).filter(|&it| !is_empty(it));
    let status = match (error, more(&["status"])) {
        (Some(error), _) => Status::from_success(error.as_bool() == Some(false)),
        (None, Some(status)) => spelling::status(status)?,
        (None, None) => turn.unstated,
    };
    let id = parts.call_id.or_else(|| more(&["id"]).filter(|_| parts.name.is_none()));
    let id = id.map(Node::text).filter(|id| !id.is_empty());
    let name = parts.name.or_else(|| more(&["function", "tool_name"])).map(Node::text);
    let answer = Answer { id, name, result: parts.content.or(parts.text).map(text_of), status };
    if let (Some(step), Some(error)) =
        (builder.answer(message, answer), error.filter(|error| !error.is(Kind::Bool)))
    {
        let details = step.details_mut();
        (details.message, details.code) =
            (Some(error.get("message").unwrap_or(error).json()), error.get("type").map(Node::json));
    }
    Ok(())
}
