//! One step or span, however its keys are spelt.

use crate::json::{Json, Kind, Node};
use crate::run::{Event, EventKind, Status};
use crate::trace::audit::holds_call;
use crate::trace::builder::Builder;
use crate::trace::chat::is_message;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::Registry;
use crate::trace::spelling::{self, any_case, word};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Key {
    Tool,
    /// A tool's name too, but also any other object's.
    Name,
    Span,
    Function,
    Args,
    Input,
    Result,
    Output,
    Status,
    Success,
    IsError,
    Error,
    Code,
    Message,
    Duration,
    Milliseconds,
    Type,
    Agent,
    Depth,
    Cwd,
    Batch,
    Unfinished,
    Time,
    Role,
    /// Common on a step, and of no use here.
    Bookkeeping,
}

#[inline]
fn key(member: Node) -> Option<Key> {
    any_case(member.raw_key(), |key| {
        Some(match key {
            b"tool" | b"tool_name" | b"toolname" => Key::Tool,
            b"name" => Key::Name,
            b"span" => Key::Span,
            b"function" | b"functionname" => Key::Function,
            b"args" | b"arguments" => Key::Args,
            b"input" | b"toolinput" | b"toolargs" | b"params" | b"kwargs" | b"parameters" => {
                Key::Input
            }
            b"result" => Key::Result,
            b"output" | b"tooloutput" | b"toolresponse" | b"response" | b"observation" => {
                Key::Output
            }
            b"status" | b"statuscode" => Key::Status,
            b"ok" | b"success" => Key::Success,
            b"iserror" => Key::IsError,
            b"error" => Key::Error,
            b"code" => Key::Code,
            b"message" => Key::Message,
            b"duration" => Key::Duration,
            b"durationms" => Key::Milliseconds,
            b"type" => Key::Type,
            b"agent" => Key::Agent,
            b"depth" => Key::Depth,
            b"cwd" => Key::Cwd,
            b"batch" => Key::Batch,
            b"unfinished" => Key::Unfinished,
            b"role" => Key::Role,
            b"time" | b"ts" | b"timestamp" => Key::Time,
            b"id" | b"step" | b"index" | b"runid" | b"traceid" | b"caseid" | b"taskid"
            | b"trial" | b"grade" | b"sessionid" | b"conversationid" | b"threadid" => {
                Key::Bookkeeping
            }
            _ => return None,
        })
    })
}

/// Whether an object that stands alone is a step. A `name` is not enough: `package.json` has one.
pub fn is_step(record: Node) -> bool {
    let has = |wanted: &[Key]| {
        record.members().any(|member| key(member).is_some_and(|key| wanted.contains(&key)))
    };
    let has_text = |wanted: Key| {
        record.members().any(|member| key(member) == Some(wanted) && member.is(Kind::String))
    };
    let is_call = has(&[
        Key::Args,
        Key::Input,
        Key::Result,
        Key::Output,
        Key::Success,
        Key::IsError,
        Key::Error,
    ]);
    let is_plain = record.members().all(|member| key(member).is_some());
    let is_definition = record.has("description") && !has(&[Key::Args, Key::Result, Key::Output]);
    let is_named = has_text(Key::Name) || has(&[Key::Function]);
    has(&[Key::Tool])
        || has_text(Key::Span)
        || (is_named && (is_call || is_plain) && !is_definition && !is_named_holder(record))
}

/// Whether a record with a `name` and no `tool` holds calls, and so is a run or a trace.
pub fn is_named_holder(record: Node) -> bool {
    const LISTS: &[&[u8]] = &[b"actions", b"children", b"history", b"messages", b"spans", b"turns"];
    let is_named_alone =
        || !record.members().any(|it| matches!(key(it), Some(Key::Tool | Key::Span)));
    let holds = |member: Node| match key(member) {
        // A run has an `input` and an `output` too, and only a step has `args`.
        None | Some(Key::Output) if !member.is(Kind::String) => {
            (member.is(Kind::Array) && LISTS.contains(&member.raw_key())) || holds_call(member)
        }
        _ => false,
    };
    is_named_alone() && record.members().any(holds)
}

/// Whether this member of a step is its arguments or its result.
pub fn is_payload(member: Node) -> bool {
    matches!(key(member), Some(Key::Args | Key::Input | Key::Result | Key::Output))
}

/// Whether an item is the agent's reasoning and nothing more.
pub fn is_thought(item: Node) -> bool {
    let is_word =
        |word: &[u8]| matches!(word, b"thought" | b"thoughts" | b"thinking" | b"reasoning");
    let says_so = |member: Node| {
        is_word(member.raw_key()) || (key(member) == Some(Key::Type) && is_word(word(member)))
    };
    let acts = |member: Node| {
        let is_call =
            matches!(key(member), Some(Key::Tool | Key::Name | Key::Function | Key::Args));
        (is_call || matches!(member.raw_key(), b"action" | b"command" | b"code"))
            && !spelling::is_empty(member)
    };
    item.members().any(says_so) && !item.members().any(acts)
}

/// Whether a `type` says that what has this `name` is a model or a wrapper, and no tool.
fn is_span_type(kind: &Json) -> bool {
    let known = any_case(kind.raw().trim_matches('"').as_bytes(), |kind| {
        matches!(
            kind,
            b"llm" | b"llmcall" | b"model" | b"modelcall" | b"generation" | b"chain" | b"span"
        )
        .then_some(())
    });
    known.is_some()
}

/// Adds the step, or returns `false` if `item` is none.
#[inline]
pub fn read<'a>(
    builder: &mut Builder<'a>,
    item: Node<'_, 'a>,
    registry: Registry,
) -> ReadResult<bool> {
    if let Some(name) = item.as_str() {
        item.mark_data();
        builder.push(Event::step(name), item.offset(), None);
        return Ok(true);
    }
    if read_common(builder, item).is_some() { Ok(true) } else { read_any(builder, item, registry) }
}

/// Does what [`read_any`] would, and sooner, for a step that has only the four usual keys.
#[inline]
fn read_common<'a>(builder: &mut Builder<'a>, item: Node<'_, 'a>) -> Option<()> {
    let (mut name, mut args, mut result, mut status) = ("", "", "", Status::Unset);
    for member in item.members() {
        match member.raw_key() {
            b"tool" if member.is(Kind::String) => name = member.raw(),
            b"args" if !member.is(Kind::Null) => args = member.raw(),
            b"result" => result = member.raw(),
            b"status" if word(member) == b"ok" => status = Status::Ok,
            b"status" if word(member) == b"error" => status = Status::Error,
            _ => return None,
        }
    }
    let name = name.get(1..name.len().checked_sub(1)?)?;
    (!name.is_empty() && name.bytes().all(|byte| byte != b'\\')).then_some(())?;
    item.mark_data();
    let step = builder.push(Event::step(name), item.offset(), None);
    let json = |raw: &'a str| (!raw.is_empty()).then(|| Json::from_raw(raw));
    (step.args, step.content, step.status) = (json(args), json(result), status);
    Some(())
}

#[inline(never)]
fn read_any<'a>(
    builder: &mut Builder<'a>,
    item: Node<'_, 'a>,
    registry: Registry,
) -> ReadResult<bool> {
    let (mut event, mut batch) = (Event::step(""), None);
    let (mut tool, mut name, mut role, mut status) = (None, None, false, None);
    let mut is_all_known = true;
    for member in item.members() {
        let Some(key) = key(member) else {
            is_all_known = false;
            continue;
        };
        match key {
            Key::Result => event.content = Some(member.json()),
            _ if member.is(Kind::Null) => {}
            Key::Tool => tool = Some(member),
            Key::Args => event.args = Some(member.json()),
            Key::Status => status = Some(member),
            Key::Batch => batch = Some(member.text()),
            Key::Name => name = Some(member),
            Key::Role => role = true,
            Key::Span if member.is(Kind::String) && tool.is_none() => {
                (event.kind, name) = (EventKind::Span, Some(member));
            }
            Key::Function => {
                name = member.get("name").or(Some(member));
                event.args = event.args.or(member.get("arguments").map(Node::json));
            }
            _ => rarer(&mut event, key, member)?,
        }
    }
    if tool.is_some() {
        event.kind = EventKind::Step;
    } else if name.is_none()
        || ((role || event.details().tool_type.is_some()) && is_message(item, registry))
    {
        return Ok(false);
    } else if event.details().tool_type.as_ref().is_some_and(is_span_type) {
        event.kind = EventKind::Span;
    }
    mark(item, &event, is_all_known);
    let name = tool.or(name).unwrap_or(item);
    event.name = name
        .as_str()
        .filter(|name| !name.is_empty() || !event.is_step())
        .ok_or_else(|| Problem::expected("a tool's name", name))?;
    if let Some(status) = status {
        state(&mut event, spelling::status(status.get("code").unwrap_or(status))?);
        event.unfinished |= event.status == Status::Unset && spelling::is_running(status);
        if let (Some(code), None) = (spelling::whole_number(status), &event.details().code) {
            event.details_mut().code = Some(Json::from_value(code));
        }
    }
    builder.push(event, item.offset(), batch);
    Ok(true)
}

/// An item of a list of expected calls.
pub struct ListedCall<'a> {
    /// It has no arguments only if the item has no key for them.
    pub event: Event<'a>,
    /// In an item with no arguments, a key with no meaning here that holds an object.
    pub unread_key: Option<String>,
}

/// `None` unless `item` is a tool's name, or a call that names its tool.
pub fn listed_call<'a>(item: Node<'_, 'a>) -> Option<ListedCall<'a>> {
    let (mut event, mut tool, mut name, mut unread_key) = (Event::step(""), None, None, None);
    for member in item.members() {
        match key(member) {
            Some(Key::Args) => event.args = Some(member.json()),
            Some(Key::Input) => rarer(&mut event, Key::Input, member).ok()?,
            _ if member.is(Kind::Null) => {}
            Some(Key::Tool) => tool = Some(member),
            Some(Key::Name) => name = Some(member),
            Some(Key::Function) => {
                name = member.get("name").or(Some(member));
                let is_args = |inner: &Node| matches!(key(*inner), Some(Key::Args | Key::Input));
                event.args = event.args.or(member.members().find(is_args).map(Node::json));
            }
            Some(Key::Result) => event.content = Some(member.json()),
            Some(Key::Status) => state(&mut event, spelling::status(member).unwrap_or_default()),
            Some(other) => rarer(&mut event, other, member).ok()?,
            None if member.members().next().is_some() => unread_key = Some(member.key()),
            None => {}
        }
    }
    event.name = tool.or(name).unwrap_or(item).as_str().filter(|name| !name.is_empty())?;
    let unread_key = unread_key.filter(|_| event.args.is_none()).map(|key| key.into_owned());
    Some(ListedCall { event, unread_key })
}

/// Leaves the audit the members that have no meaning here, and all that a span holds.
#[inline]
fn mark(item: Node, event: &Event, is_all_known: bool) {
    if is_all_known && event.is_step() {
        return item.mark_data();
    }
    item.mark_read();
    for member in item.members() {
        match key(member) {
            Some(_) if !event.is_step() => member.mark_copy(),
            Some(_) => member.mark_data(),
            None => {}
        }
    }
}

/// Where a step says both, failure wins.
fn state(event: &mut Event, status: Status) {
    if event.status != Status::Error && status != Status::Unset {
        event.status = status;
    }
}

fn rarer<'a>(event: &mut Event<'a>, key: Key, member: Node<'_, 'a>) -> ReadResult {
    let value = Some(member.json());
    let flag =
        || spelling::flag(member).ok_or_else(|| Problem::expected("`true` or `false`", member));
    match key {
        Key::Input => event.args = event.args.take().or(value),
        Key::Output => event.content = event.content.take().or(value),
        Key::Success => state(event, Status::from_success(flag()?)),
        Key::IsError => state(event, Status::from_success(!flag()?)),
        Key::Error if member.is(Kind::Bool) => state(event, Status::from_success(!flag()?)),
        Key::Error if !spelling::is_empty(member) && member.raw() != "0" => {
            event.status = Status::Error;
            let details = event.details_mut();
            details.message =
                details.message.take().or(member.get("message").map(Node::json)).or(value);
            details.code = details.code.take().or(member.get("code").map(Node::json));
        }
        Key::Unfinished => event.unfinished = spelling::flag(member) == Some(true),
        Key::Time => event.details_mut().time = spelling::time(member).or(event.details().time),
        Key::Code => event.details_mut().code = value,
        Key::Message => event.details_mut().message = value,
        Key::Duration => event.details_mut().duration = value,
        Key::Milliseconds => {
            event.details_mut().duration =
                spelling::float(member).map(|ms| Json::from_value(ms / 1e3))
        }
        Key::Type => event.details_mut().tool_type = value,
        Key::Agent => event.details_mut().agent = value,
        Key::Cwd => event.details_mut().cwd = value.filter(Json::is_string),
        Key::Depth => {
            let depth = spelling::whole_number(member).and_then(|depth| depth.try_into().ok());
            event.details_mut().depth =
                depth.ok_or_else(|| Problem::expected("a depth", member))?;
        }
        _ => {}
    }
    Ok(())
}
