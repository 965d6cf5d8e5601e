//! When two calls are the same, for `no loop` and `no repeat`.

use super::interface::Nouns;
use super::observation::{MatcherId, Observation};
use super::reason::Past;
use crate::field::{Expr, Fields, Root, View};
use crate::text::list;

/// What makes two calls the same, and the steps that do not count as calls.
#[derive(Debug)]
pub struct Sameness {
    pub by: Vec<Expr>,
    pub except: Option<MatcherId>,
}

impl Sameness {
    pub fn is_call(&self, event: &Observation) -> bool {
        event.is_step() && !self.except.is_some_and(|skipped| event.is(skipped))
    }

    /// Those of `events` that count as calls.
    pub fn calls(&self, events: &[usize], past: &dyn Past) -> Vec<usize> {
        let is_skipped = |event| self.except.is_some_and(|skipped| past.is(event, skipped));
        let is_call = |&event: &usize| past.step(event).is_some() && !is_skipped(event);
        events.iter().copied().filter(is_call).collect()
    }

    /// The clauses that follow a rule's English, if it has `by` or `except`.
    pub fn english(&self, noun: Nouns) -> String {
        let by = match &self.by[..] {
            [name, args] if name.is(Root::Name) && args.is(Root::Args) => String::new(),
            by => format!(", comparing calls by {}", list(by, "and")),
        };
        let except = self.except.map(|skipped| format!(", leaving out {}", noun(skipped)));
        by + &except.unwrap_or_default()
    }
}

/// Appends text that two calls share exactly when they agree on every field of `by`.
#[inline]
pub fn write_identity<'f>(view: &View, by: impl IntoIterator<Item = &'f Expr>, out: &mut String) {
    for field in by {
        let start = out.len();
        match &view.event.content {
            // A long result need not be decoded just to be encoded again.
            Some(result) if field.is(Root::Result) => result.write_canonical(out),
            _ if field.is(Root::Name) => out.push_str(&view.event.name),
            _ => view.each(field, |value| {
                value.write_canonical(out);
                out.push(',');
            }),
        }
        // No arguments and empty arguments make the same call.
        if field.is(Root::Args) && matches!(&out[start..], "{}," | "null," | "\"\",") {
            out.truncate(start);
        }
        out.push('\0');
    }
}
