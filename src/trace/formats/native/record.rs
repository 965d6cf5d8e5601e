//! A whole run in one record, and the items in its list.

use super::facts::{self, Key};
use super::step;
use crate::json::{Kind, Node};
use crate::run::Run;
use crate::trace::builder::Builder;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Context, Format, Turn};
use crate::trace::{chat, spelling};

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

pub fn turn<'a>(context: Context) -> Turn<'a> {
    Turn {
        keeps_empty: context.format.id == "native",
        ..Turn::new(context.format, context.registry)
    }
}

pub fn run<'a>(record: Node<'_, 'a>, context: Context) -> ReadResult<(Run<'a>, &'static Format)> {
    let (mut builder, mut turn) = (Builder::new(record.offset()), turn(context));
    let events = events(record);
    match events {
        Some(events) if events.is(Kind::Array) => {
            builder.run.events.reserve(events.items().count().min(crate::limits::RUN_EVENTS));
            let mut is_all_data = true;
            for item in events.items() {
                match self::item(&mut builder, item, &mut turn) {
                    // Where only grades are compared, an item that is no step is left to the audit.
                    Err(_) if context.options.grades_suffice && !step::is_step(item) => {}
                    outcome => outcome?,
                }
                is_all_data &= item.mark() == crate::json::Mark::Data;
            }
            if is_all_data {
                events.mark_data();
            }
        }
        Some(events) => return Err(Problem::expected("a list of steps", events)),
        None if context.options.grades_suffice => {}
        None => return Err(Problem::expected("a run with a `trajectory`", record)),
    }
    facts::read(record, &mut builder, events.as_slice())?;
    Ok((builder.finish(), turn.format))
}

/// A step, a span, a thought, or a message in any dialect.
#[inline]
pub fn item<'a>(builder: &mut Builder<'a>, item: Node<'_, 'a>, turn: &mut Turn<'a>) -> ReadResult {
    if step::read(builder, item, turn.dialects)? {
        return Ok(());
    }
    if chat::is_message(item, turn.dialects) {
        builder.time = item.first_of(&["time", "ts", "timestamp"]).and_then(spelling::time);
        let outcome = chat::message(builder, item, turn);
        builder.time = None;
        return outcome;
    }
    if step::is_thought(item) {
        return Ok(());
    }
    Err(Problem::expected("a step with a `tool`, or a message with a `role`", item))
}
