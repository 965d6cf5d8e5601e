//! The native format, and the logs that people write themselves.

pub mod facts;
pub mod step;

use self::facts::Key;
use super::builder::Builder;
use super::chat::{self, Turn};
use super::error::{Problem, Reading};
use super::format::{Extent, Format};
use crate::json::{Kind, Node};
use crate::run::Run;

pub fn detect(record: Node) -> Option<Extent> {
    if events(record)
        .is_some_and(|events| events.is(Kind::Array) || facts::key(events) == Some(Key::Trajectory))
    {
        return Some(Extent::Run);
    }
    step::is_step(record).then_some(Extent::Piece)
}

/// The list of a run's events. `trajectory` wins over its other spellings, and a full list over an
/// empty one.
pub fn events<'t, 'a>(record: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    let rank = |member: Node| match facts::key(member)? {
        Key::Trajectory => Some(0),
        Key::Calls if member.items().next().is_some() => Some(1),
        Key::Events if member.items().next().is_some() => Some(2),
        Key::Calls | Key::Events => Some(3),
        _ => None,
    };
    let ranked = record.members().filter_map(|member| Some((rank(member)?, member)));
    ranked.min_by_key(|&(rank, _)| rank).map(|(_, member)| member)
}

pub fn read<'a>(record: Node<'_, 'a>) -> Reading<(Run<'a>, Format)> {
    let events =
        events(record).ok_or_else(|| Problem::expected("a run with a `trajectory`", record))?;
    if !events.is(Kind::Array) {
        return Err(Problem::expected("a list of steps", events));
    }
    let mut builder = Builder::new(record.offset());
    builder.run.events.reserve(events.items().count().min(crate::limits::RUN_EVENTS));
    let mut turn = Turn::new(Format::Native);
    for item in events.items() {
        self::item(&mut builder, item, &mut turn)?;
    }
    facts::read(record, &mut builder, &[events])?;
    Ok((builder.finish(), turn.format))
}

/// A step, a span, or a message in any dialect.
#[inline]
pub fn item<'a>(builder: &mut Builder<'a>, item: Node<'_, 'a>, turn: &mut Turn<'a>) -> Reading {
    if step::read(builder, item)? {
        return Ok(());
    }
    if chat::is_message(item) {
        return chat::message(builder, item, turn);
    }
    Err(Problem::expected("a step with a `tool`, or a message with a `role`", item))
}
