//! The scripts through which a model may call its tools, as in `tools.exec_command({...})`.
//!
//! Codex records some of those calls as items of their own, and others not at all.

use foldhash::HashMap;
use indexmap::IndexSet;

use crate::run::{Status, Unread};
use crate::trace::logs::agent::Agent;

const PREFIX: &str = "tools.";

/// Gives each tool that a script names one of the later `scripted` steps, or reports it.
pub fn account(agent: &mut Agent, scripted: &[usize]) {
    let run = &mut agent.builder.run;
    let mut recorded = HashMap::<String, usize>::default();
    for (index, step) in run.events.iter_mut().enumerate().rev() {
        if scripted.binary_search(&index).is_ok() {
            *recorded.entry(step.name().replace('-', "_")).or_default() += 1;
            continue;
        }
        let source = step.args.as_ref().filter(|args| step.name() == "exec" && args.is_string());
        let mut missing = Vec::from_iter(source.into_iter().flat_map(|it| tools_named(it.raw())));
        if missing.is_empty() {
            continue;
        }
        // A script that failed may have stopped before any of its calls.
        let has_run = step.status == Status::Ok;
        missing.retain(|&tool| match recorded.get_mut(tool).filter(|left| **left > 0) {
            Some(left) if has_run => {
                *left -= 1;
                false
            }
            _ => true,
        });
        if missing.is_empty() {
            // Its commands are steps of their own, so it hides none from `sh`.
            step.details_mut().has_steps = true;
        } else if has_run && !agent.stamps[index].may_be_copy {
            let what = |tool| format!("a call of `{tool}` in a script");
            run.unread.extend(missing.iter().map(|it| Unread::new(step.offset as usize, what(it))));
        }
    }
}

/// Without the server that an MCP tool's name starts with.
fn tools_named(source: &str) -> IndexSet<&str> {
    let names = source.match_indices(PREFIX).filter_map(|(at, _)| {
        // Not `itertools.chain(`. The source is still JSON, so a line may start after `\n`.
        let before = &source[..at];
        if before.ends_with(|c: char| is_in_name(c) || c == '.') && !before.ends_with("\\n") {
            return None;
        }
        let rest = &source[at + PREFIX.len()..];
        let end = rest.find(|c: char| !is_in_name(c))?;
        rest[end..].starts_with('(').then(|| rest[..end].rsplit("__").next())?
    });
    names.collect()
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
