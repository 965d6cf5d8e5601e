//! A record with a model's request, its response, or both, in any dialect.

use smallvec::SmallVec;

use super::native::{facts, record as native, step};
use crate::json::{Kind, Node};
use crate::run::{EventKind, Run};
use crate::trace::builder::Builder;
use crate::trace::chat::{at_time_of, is_message, message, messages, model_of};
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Context, Deliver, Extent, Format, Registry, Turn, dialects};

/// The record itself, and what a proxy's log or a batch file keeps under `side`.
fn bodies<'t, 'a>(record: Node<'t, 'a>, side: &str) -> impl Iterator<Item = Node<'t, 'a>> {
    let inner = record.get(side).or_else(|| record.get("body"));
    [Some(record), inner, inner.and_then(|inner| inner.get("body"))].into_iter().flatten()
}

/// Whether the record has a request or a response of this format.
pub fn marks(format: &Format, record: Node, registry: Registry) -> Option<Extent> {
    let dialect = format.dialect.as_ref()?;
    let found = (bodies(record, "request").find_map(|body| (dialect.request)(body, registry)))
        .or_else(|| {
            bodies(record, "response").find_map(|body| (dialect.response)(body, registry))
        })?;
    // A step's own `input`, `output` or `response` may be a list of messages.
    let is_payload = || !record.members().any(|member| is_list_of_run(member, found));
    (found.offset() == record.offset() || !step::is_step(record) || !is_payload())
        .then_some(Extent::Run)
}

fn is_list_of_run(member: Node, found: Node) -> bool {
    member.contains(found) && !step::is_payload(member)
}

pub fn read<'a>(record: Node<'_, 'a>, context: Context, deliver: Deliver<'_, 'a>) {
    deliver(conversation(record, context));
}

fn conversation<'a>(
    record: Node<'_, 'a>,
    context: Context,
) -> ReadResult<(Run<'a>, &'static Format)> {
    let registry = context.registry;
    let (mut builder, mut turn) =
        (Builder::new(record.offset()), Turn::new(context.format, registry));
    let request = bodies(record, "request").find_map(|body| {
        dialects(registry).find_map(|(_, dialect)| (dialect.request)(body, registry))
    });
    let response = bodies(record, "response").find_map(|body| {
        dialects(registry).find_map(|(format, it)| Some((format, (it.response)(body, registry)?)))
    });
    let mut taken = SmallVec::<[Node; 2]>::new();
    if let Some(list) = request {
        messages(&mut builder, list, &mut turn)?;
        taken.push(list);
    } else if let Some(prompt) = bodies(record, "request").find_map(|body| body.get("input"))
        && prompt.is(Kind::String)
        && response.is_some_and(|(_, reply)| reply.is(Kind::Array))
    {
        builder.say(EventKind::User, prompt.data(), prompt.offset());
    }
    if let Some((format, reply)) = response {
        turn.notice(format);
        let body = bodies(record, "response").filter(|body| body.contains(reply)).last();
        builder.name_model(body.and_then(model_of));
        at_time_of(&mut builder, body, |builder| messages(builder, reply, &mut turn))?;
        taken.extend(if reply.offset() == record.offset() {
            record.get("content")
        } else {
            Some(reply)
        });
    }
    if taken.is_empty() {
        if !is_message(record, registry) {
            return Err(Problem::expected("a run with `messages`", record));
        }
        message(&mut builder, record, &mut turn)?;
        taken.extend(record.get("content"));
    }
    // A home-made log may keep the conversation in one list and the calls in another.
    let is_other =
        |list: Node| list.items().next().is_some() && !taken.iter().any(|it| list.contains(*it));
    if builder.run.steps().next().is_none()
        && !is_message(record, registry)
        && native::events(record).is_some_and(is_other)
    {
        let (mut run, format) = native::run(record, context)?;
        run.unread.append(&mut builder.run.unread);
        return Ok((run, format));
    }
    // The reply's own holder is no fact. A `request` or `response` has settings that rules read.
    let is_holder = |member: &Node| {
        !matches!(member.raw_key(), b"request" | b"response" | b"body")
            && taken.iter().any(|it| member.contains(*it))
    };
    let holders = SmallVec::<[Node; 2]>::from_iter(record.members().filter(is_holder));
    taken.extend(holders);
    facts::read(record, &mut builder, &taken)?;
    builder.name_model(bodies(record, "request").find_map(model_of));
    Ok((builder.finish(), turn.format))
}
