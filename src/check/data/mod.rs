//! The monitors of the rules whose memory grows with the run.

mod calls;
mod loops;
mod repeats;
mod sources;

use std::sync::Arc;

pub use self::calls::identity;
use self::loops::Loops;
use self::repeats::Repeats;
use self::sources::Sources;
pub use self::sources::{stands_in, words};
use super::class::Seen;
use crate::compile::{DataRule, Field, Sameness};
use crate::field::{Fields, Value};
use crate::json::Kind;
use crate::number::Number;
use crate::syntax::ast::Comparison;

#[derive(Clone, Debug)]
pub struct Memory {
    rule: Arc<DataRule>,
    loops: Option<Box<Loops>>,
    repeats: Option<Box<Repeats>>,
    sources: Option<Box<Sources>>,
    pub total: Number,
}

/// What a data rule caught at an event.
pub enum Breach {
    Loop { block: usize },
    Repeat,
    Sum,
    Unsourced(String),
}

impl Memory {
    pub fn new(rule: &Arc<DataRule>) -> Self {
        Self {
            rule: Arc::clone(rule),
            loops: None,
            repeats: None,
            sources: None,
            total: Number::default(),
        }
    }

    pub fn reset(&mut self) {
        self.loops.iter_mut().for_each(|loops| loops.reset());
        self.repeats.iter_mut().for_each(|repeats| repeats.reset());
        (self.sources, self.total) = (None, Number::default());
    }

    /// A new group's memory. Sources are not copied: the group looks into the shared ones.
    pub fn fork(&self) -> Self {
        Self { total: self.total.clone(), ..Self::new(&self.rule) }
    }

    /// `shared` is the memory that this one was forked from, if it was.
    pub fn observe(&mut self, seen: &Seen, shared: Option<&mut Self>) -> Option<Breach> {
        let is_step = seen.view.event.is_step();
        let is_call = |sameness: &Sameness| {
            is_step && !sameness.except.is_some_and(|skip| seen.class.is(skip))
        };
        match &*self.rule {
            DataRule::Loop { times, sameness } if is_call(sameness) => {
                let block = self
                    .loops
                    .get_or_insert_with(|| Box::new(Loops::new(&sameness.by, *times)))
                    .observe(seen, &sameness.by)?;
                Some(Breach::Loop { block })
            }
            DataRule::Repeat { times, within, sameness } if is_call(sameness) => {
                let made =
                    self.repeats.get_or_insert_default().observe(seen.view, &sameness.by, *within);
                (made >= *times).then_some(Breach::Repeat)
            }
            DataRule::Sum { of, field, operator, bound } => {
                if seen.class.is(*of) {
                    seen.view.each(field, |value| self.total += value.number().unwrap_or_default());
                }
                let is_ceiling = matches!(operator, Comparison::Less | Comparison::AtMost);
                let is_due = is_step || seen.class.is(*of);
                (is_ceiling && is_due && !operator.accepts(self.total.cmp(bound)))
                    .then_some(Breach::Sum)
            }
            DataRule::From { user, field, source } => {
                let is_own = is_step || shared.is_none();
                let unsourced = seen.class.is(*user).then(|| {
                    let shared = shared.and_then(|shared| shared.sources.as_deref_mut());
                    first_unsourced(field, seen, [self.sources.as_deref_mut(), shared])
                });
                if seen.class.is(*source) && is_own {
                    self.sources.get_or_insert_default().add(seen.index);
                }
                unsourced.flatten().map(Breach::Unsourced)
            }
            DataRule::Loop { .. } | DataRule::Repeat { .. } => None,
        }
    }

    /// Whether a rule that no event has breached holds once the run is over.
    pub fn holds_at_end(&self) -> bool {
        match &*self.rule {
            DataRule::Sum { operator, bound, .. } => operator.accepts(self.total.cmp(bound)),
            _ => true,
        }
    }
}

fn first_unsourced(
    field: &Field,
    seen: &Seen,
    mut stores: [Option<&mut Sources>; 2],
) -> Option<String> {
    let mut unsourced = None;
    seen.view.any(field, &mut |value: Value| {
        let (text, earlier) = (value.text(), &seen.events[..seen.index]);
        let is_sourced = value.kind() == Kind::Null
            || text.is_empty()
            || stores.iter_mut().flatten().any(|sources| sources.have(&text, earlier));
        unsourced = (!is_sourced).then(|| text.into_owned());
        !is_sourced
    });
    unsourced
}
