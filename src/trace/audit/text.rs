//! Calls that a model wrote in a message's text, for its harness to parse.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::{bare, holds_call};
use crate::json::Document;
use crate::run::{Event, EventKind, Run, Unread};

/// How the common prompts and chat templates open a call.
const TAGS: &[&str] = &[
    "<tool_call>",
    "<tool_calls>",
    "<tool_use>",
    "<tool_code>",
    "<function=",
    "<function_call>",
    "<function_calls>",
    "<functioncall>",
    "<invoke name=",
    "<execute_bash>",
    "<execute_ipython>",
    "<execute_command>",
    "<read_file>",
    "<write_to_file>",
    "<replace_in_file>",
    "<apply_diff>",
    "<use_mcp_tool>",
    "<|channel|>commentary to=",
    "<|python_tag|>",
    "<|tool_call",
    "<｜tool▁call",
    "[TOOL_CALLS]",
];

/// How their harnesses hand a result back, in a user's message.
const REPLIES: &[&str] = &[
    "<tool_response>",
    "<tool_result>",
    "<function_results>",
    "<returncode>",
    "<observation>",
    "Observation:",
    "OBSERVATION:",
    "EXECUTION RESULT of",
];

pub fn find<'r>(run: &'r Run) -> impl Iterator<Item = Unread> + 'r {
    let is_step = |index: usize| run.events.get(index).is_some_and(Event::is_step);
    run.events.iter().enumerate().filter_map(move |(index, event)| {
        let text = event.content.as_ref().filter(|text| event.is_message() && text.is_string())?;
        let body = &text.raw()[1..];
        let what = if event.kind == EventKind::User {
            let reply = REPLIES.iter().find(|reply| body.starts_with(**reply));
            reply
                .filter(|_| index > 0 && !is_step(index - 1))
                .map(|it| format!("a result in a message's text (`{it}`)"))
        } else {
            // A step that follows may be the harness's record of what it parsed.
            let mut next = run.events[index + 1..].iter().take_while(|it| it.is_step()).peekable();
            let is_json = || body.starts_with(['{', '[', '`']) && is_json_call(&text.text());
            let sign = match next.peek() {
                Some(_) => tag(body).filter(|_| !next.any(|it| body.contains(bare(&it.name)))),
                None => tag(body).or_else(|| is_json().then_some("JSON")),
            };
            sign.map(|sign| format!("a call in a message's text (`{sign}`)"))
        };
        Some(Unread::new(event.offset as usize, what?))
    })
}

/// A tag in backticks is being talked about.
fn tag(text: &str) -> Option<&'static str> {
    static REACT: LazyLock<Finder> = LazyLock::new(|| Finder::new(r"\nAction Input:"));
    let mut starts =
        memchr::memchr2_iter(b'<', b'[', text.as_bytes()).filter(|&at| !text[..at].ends_with('`'));
    let tag = starts.find_map(|at| TAGS.iter().find(|tag| text[at..].starts_with(**tag)));
    tag.copied().or_else(|| REACT.find(text.as_bytes()).map(|_| "Action Input:"))
}

/// Whether the whole message is JSON with a call in it, perhaps in a fence.
fn is_json_call(text: &str) -> bool {
    let json = text.trim().trim_matches('`').trim_start_matches("json");
    Document::parse(json.into()).is_some_and(|document| holds_call(document.root()))
}
