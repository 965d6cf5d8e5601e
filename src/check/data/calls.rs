//! When two calls are the same.

use indexmap::IndexSet;

use crate::compile::{Field, Root};
use crate::field::{Fields, View};

/// Text that two calls share exactly when they agree on every field of `by`.
pub fn identity(view: &View, by: &[Field], out: &mut String) {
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

/// Gives each distinct call a number, from 0.
#[derive(Clone, Debug, Default)]
pub struct Calls {
    known: IndexSet<Box<str>, foldhash::fast::RandomState>,
    scratch: String,
}

impl Calls {
    pub fn number(&mut self, view: &View, by: &[Field]) -> usize {
        self.scratch.clear();
        identity(view, by, &mut self.scratch);
        let known = self.known.get_index_of(self.scratch.as_str());
        known.unwrap_or_else(|| self.known.insert_full(self.scratch.as_str().into()).0)
    }

    pub fn reset(&mut self) {
        self.known.clear();
        self.known.shrink_to(256);
    }
}
