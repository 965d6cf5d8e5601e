//! How a span ended: its status, and the other places where a failure is recorded.

use super::attributes::Attributes;
use crate::json::{Json, Kind, Node};
use crate::run::{Event, Status};
use crate::trace::error::Reading;
use crate::trace::spelling::{self, is_empty, word};

/// Gives `event` the status, code and message of `span`.
pub fn read<'a>(event: &mut Event<'a>, span: Node<'_, 'a>) -> Reading {
    let (code, message) = match span.get("status").filter(|status| status.is(Kind::Object)) {
        Some(status) => (
            status.first_of(&["code", "status_code"]),
            status.first_of(&["message", "description"]),
        ),
        None => (
            span.first_of(&["statusCode", "status_code", "status"]),
            span.first_of(&["statusMessage", "status_message"]),
        ),
    };
    event.status = code.map_or(Ok(Status::Unset), spelling::status)?;
    let number = code.and_then(spelling::whole_number).unwrap_or(event.status as u64);
    let details = event.details_mut();
    details.code = Some(Json::from_value(number));
    details.message = message.filter(|&text| !is_empty(text)).map(Node::json);
    Ok(())
}

/// Many instrumentations record a failure and leave the status as it is.
pub fn notice_failure<'a>(
    event: &mut Event<'a>,
    attributes: &Attributes<'_, 'a>,
    events: &[Node<'_, 'a>],
) {
    let kind = attributes.json(&["error.type"]).filter(|kind| kind.raw() != "\"\"");
    let is_exception =
        |it: &&Node| it.first_of(&["name", "event_name"]).map(word) == Some(b"exception");
    // A span that ends as ok has dealt with the exceptions that did not escape it. Other libraries
    // also record the ones that they expect, such as the timeouts of a poll.
    let is_operation = event.is_step()
        || ["gen_ai.operation.name", "openinference.span.kind"].iter().any(|it| attributes.has(it));
    let exception = events.iter().filter(is_exception).map(|&it| Attributes::of(it)).rfind(|it| {
        (event.status != Status::Ok && is_operation)
            || it.text(&["exception.escaped"]).is_some_and(|it| it.eq_ignore_ascii_case("true"))
    });
    let tool_failed = event.is_step()
        && (attributes
            .text(&["gen_ai.tool.status", "tool.status"])
            .is_some_and(|it| it == "error")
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
