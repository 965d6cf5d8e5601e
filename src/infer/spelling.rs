//! Names from a trace, as a spec can safely show them.

use crate::syntax::spell_name;
use crate::text::{is_control, printable};

/// A tool's name or a field's key. JSON's own escapes leave some text that a terminal or a CI
/// runner would act on, so that is escaped too.
pub fn name(text: &str) -> String {
    let spelt = spell_name(text);
    if printable(&spelt) == spelt {
        return spelt;
    }
    let escape = |c: char| match c {
        _ if is_control(c) || matches!(c, ':' | '#') => format!("\\u{:04x}", c as u32),
        _ => c.to_string(),
    };
    spelt.chars().map(escape).collect()
}
