//! Takes the calls that our own guard denied out of a run, whatever its format.
//!
//! A host records such a call like any other, with the guard's answer as its result. A call that
//! ran and merely printed that answer has to stay, so where there is doubt it is a step.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::json::{Json, Kind, Node};
use crate::limits;
use crate::run::{Event, Run, Status};

/// The first line of a guard's answer to a call that breaks a rule.
pub const DENIAL: &str = "trajc denied this call, so it did not run.";
/// The same, where the guard itself is broken.
pub const CANNOT_RUN: &str = "trajc denied this call because its guard cannot run.";
/// The first line with which a hook sends an agent back to work. A host may log it as a prompt.
pub const UNFINISHED: &str = "trajc: the work is not finished.";
/// What both kinds of denial start with.
const MARK: &str = "trajc denied this call";

/// Counts the denied calls. With `attempts` they stay, as failed steps.
pub fn set_aside(run: &mut Run, attempts: bool) {
    for step in run.events.iter_mut().filter(|event| event.is_step()) {
        if step.denied || was_denied(step) {
            (step.denied, step.status, step.unfinished) = (true, Status::Error, false);
            run.denied += 1;
        }
    }
    if run.denied > 0 && !attempts {
        run.events.retain(|event| !event.denied);
        run.regroup_batches();
    }
}

fn was_denied(step: &Event) -> bool {
    let mut texts = step.details().message.iter().chain(&step.content).filter(|it| has_mark(it));
    texts.any(|text| {
        let document = text.parse_through_string();
        let was_asked_to_print = step.args().is_some_and(|args| args.contains(MARK));
        !has_exited(step) && !was_asked_to_print && is_denial(document.root(), step, step.status)
    })
}

fn has_mark(text: &Json) -> bool {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(MARK));
    let bytes = text.raw().as_bytes();
    bytes.len() > DENIAL.len()
        && FINDER.find(&bytes[..bytes.len().min(limits::DENIAL_BYTES)]).is_some()
}

/// A failed span's status code is 2, so that one is an exit code only for a command.
fn has_exited(step: &Event) -> bool {
    let code = step.details().code.as_ref().and_then(|code| code.raw().parse::<u8>().ok());
    code.is_some_and(|code| code != 2 || runs_a_command(step))
}

/// `result` is text, or an MCP result or an error that wraps it.
fn is_denial(result: Node, step: &Event, status: Status) -> bool {
    match result.kind() {
        Kind::String => is_denial_text(&result.text(), step, status),
        Kind::Array => result.items().next().is_some_and(|first| is_denial(first, step, status)),
        _ => {
            let is_flagged = result.is_set("isError") || result.is_set("is_error");
            let failed = (is_flagged || result.has("error")) && !runs_a_command(step);
            let inner = result.first_of(&["content", "text", "error", "message"]);
            let status = if failed { Status::Error } else { status };
            inner.is_some_and(|inner| is_denial(inner, step, status))
        }
    }
}

fn is_denial_text(text: &str, step: &Event, status: Status) -> bool {
    let Some((frame, objections)) = text.split_once(DENIAL).or_else(|| text.split_once(CANNOT_RUN))
    else {
        return false;
    };
    // Such as `PreToolUse:Bash hook error: `. An exit code or other output is a line of its own.
    let is_label = frame.is_empty() || frame.ends_with(": ") || frame.ends_with("error>");
    let is_answer = is_label && !frame.contains('\n');
    is_answer
        && match status {
            Status::Error => true,
            Status::Ok => false,
            // The format records no failures, so the answer itself has to fit this call.
            Status::Unset => {
                let is_bare = frame.is_empty() || frame.to_lowercase().starts_with("error");
                is_bare && !runs_a_command(step) && !is_about_another_tool(objections, step)
            }
        }
}

fn runs_a_command(step: &Event) -> bool {
    let args = step.args.as_ref().map(Json::parse_through_string);
    args.is_some_and(|args| args.root().first_of(&["command", "cmd"]).is_some())
}

/// An objection names its steps, as in `step 3 (refund)`. Hosts add prefixes to a tool's name.
fn is_about_another_tool(objections: &str, step: &Event) -> bool {
    let named = objections.split("step ").skip(1).filter_map(|rest| {
        let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(" (")?;
        Some(rest.split_once(')')?.0)
    });
    let differs = |tool: &str| !tool.ends_with(step.name()) && !step.name().ends_with(tool);
    named.map(differs).reduce(|all, this| all && this) == Some(true)
}
