//! Writes a value out again, in forms that do not depend on how it was saved.

use std::fmt::Write;

use super::node::{Kind, Node};
use super::strings::{quote, unquote};
use crate::number::Number;

impl Node<'_, '_> {
    /// No spaces, and no escapes but those that JSON needs.
    pub fn write_compact(self, out: &mut String) {
        self.write(false, out);
    }

    /// Compact, and the same for all equal values: keys are sorted and `1.0` is `1`.
    pub fn write_canonical(self, out: &mut String) {
        self.write(true, out);
    }

    fn write(self, canonical: bool, out: &mut String) {
        match self.kind() {
            Kind::String => write_string(self.raw(), out),
            Kind::Number if canonical || self.raw().ends_with('y') => write_number(self.raw(), out),
            Kind::Number | Kind::Bool => out.push_str(self.raw()),
            Kind::Null => out.push_str("null"),
            Kind::Array => {
                out.push('[');
                separated(self.children(), out, |item, out| item.write(canonical, out));
                out.push(']');
            }
            Kind::Object => {
                let mut members: smallvec::SmallVec<[Self; 8]> = self.children().collect();
                if canonical {
                    members.sort_by_key(|member| member.key());
                }
                out.push('{');
                separated(members.into_iter(), out, |member, out| {
                    write_string(member.raw_quoted_key(), out);
                    out.push(':');
                    member.write(canonical, out);
                });
                out.push('}');
            }
        }
    }
}

fn separated<T>(items: impl Iterator<Item = T>, out: &mut String, write: impl Fn(T, &mut String)) {
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.push(',');
        }
        write(item, out);
    }
}

pub(super) fn write_string(raw: &str, out: &mut String) {
    // Every other escape is already the one that `quote` would choose.
    let pairs = raw.as_bytes().iter().zip(&raw.as_bytes()[1..]);
    if pairs.fold(false, |any, (&a, &b)| any | ((a == b'\\') & ((b == b'u') | (b == b'/')))) {
        out.push_str(&quote(&unquote(raw)));
    } else {
        out.push_str(raw);
    }
}

fn write_number(raw: &str, out: &mut String) {
    if raw.bytes().all(|byte| byte.is_ascii_digit()) {
        out.push_str(raw);
    } else if let Some(sign) = raw.strip_suffix("Infinity") {
        // JSON has no `Infinity`, but this is read as the same number.
        let _ = write!(out, "{sign}1e9999");
    } else if let Some(number) = Number::parse(raw) {
        let _ = write!(out, "{number}");
    }
}
