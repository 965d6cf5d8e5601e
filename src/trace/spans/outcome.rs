//! The places beside a span's status where a failure is recorded.

use super::attributes::{Attributes, SpanEvent};
use crate::json::Json;
use crate::run::{Event, Status};
use crate::trace::spelling;

/// Many instrumentations record a failure and leave the status as it is.
pub fn notice_failure<'a>(
    event: &mut Event<'a>,
    attributes: &Attributes<'_, 'a>,
    events: &[SpanEvent<'_, 'a>],
) {
    let kind = attributes.json(&["error.type"]).filter(|kind| kind.raw() != "\"\"");
    let exceptions = events.iter().filter(|it| it.name == "exception");
    // A span that ends as ok has dealt with the exceptions that did not escape it. Other libraries
    // also record the ones that they expect, such as the timeouts of a poll.
    let is_operation = event.is_step()
        || ["gen_ai.operation.name", "openinference.span.kind"].iter().any(|it| attributes.has(it));
    let exception = exceptions.map(|it| &it.attributes).rfind(|it| {
        (event.status != Status::Ok && is_operation)
            || it.text(&["exception.escaped"]).is_some_and(|it| it.eq_ignore_ascii_case("true"))
    });
    let tool_failed = event.is_step()
        && (attributes
            .text(&["gen_ai.tool.status", "tool.status"])
            .is_some_and(|it| it == "error")
            || attributes.text(&["tool.is_error"]).is_some_and(|it| it == "true")
            || attributes.text(&["codex.exit_code"]).is_some_and(|code| code != "0")
            || event.content.as_ref().is_some_and(is_error_result));
    if kind.is_none() && exception.is_none() && !tool_failed {
        return;
    }
    let was_error = std::mem::replace(&mut event.status, Status::Error) == Status::Error;
    let details = event.details_mut();
    if kind.is_some() || !was_error {
        details.code = kind.or_else(|| Some(Json::from_value(Status::Error as u8)));
    }
    let message = || exception?.json(&["exception.message", "exception.type"]);
    details.message =
        details.message.take().or_else(message).or_else(|| attributes.json(&["error.message"]));
}

/// Whether it is an MCP result with `isError`.
pub fn is_error_result(result: &Json) -> bool {
    const FLAGS: &[&str] = &["isError", "is_error"];
    FLAGS.iter().any(|flag| result.raw().contains(flag))
        && result.parse_through_string().root().first_of(FLAGS).and_then(spelling::flag)
            == Some(true)
}
