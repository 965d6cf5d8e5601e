//! The parts of MCP's messages that a guard reads and writes.

use serde_json::json;

use crate::host::results::mcp_result;
use crate::json::{Json, Kind, Node};
use crate::run::{Event, Status};

/// Revisions without `initialize` state their version in each request, and type each result.
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const PARSE_ERROR: i32 = -32700;

/// One revision lets a line hold a list of messages.
pub fn messages<'t, 'a>(line: Node<'t, 'a>) -> impl Iterator<Item = Node<'t, 'a>> {
    line.items().chain((!line.is(Kind::Array)).then_some(line))
}

/// The outcome in an answer, or in a task that has ended, if it has a `result` or an `error`.
pub fn outcome(holder: Node) -> Option<Event<'static>> {
    let outcome = holder.get("error").map(protocol_error);
    outcome.or_else(|| holder.get("result").map(tool_result)).map(Event::into_owned)
}

fn tool_result<'a>(result: Node<'_, 'a>) -> Event<'a> {
    let failed = result.get("isError").and_then(Node::as_bool) == Some(true);
    let mut step = Event::step("").with_status(Status::from_success(!failed));
    step.content = mcp_result(result).or(result.get("content").map(Node::json));
    step.details_mut().message = step.content.clone().filter(|_| failed);
    step
}

fn protocol_error<'a>(error: Node<'_, 'a>) -> Event<'a> {
    let mut step = Event::step("").with_status(Status::Error);
    let details = step.details_mut();
    details.code = error.get("code").map(Node::json);
    details.message = error.get("message").map(Node::json);
    step
}

/// The answer to a denied call, unless it was sent as a notification.
pub fn refusal<'a>(request: Node<'_, 'a>, text: &str) -> Option<Json<'a>> {
    let mut result = json!({"content": [{"type": "text", "text": text}], "isError": true});
    if request.at(&["params", "_meta", VERSION_KEY]).is_some() {
        result["resultType"] = "complete".into();
    }
    let id = request.member("id")?.json();
    Some(Json::object([
        ("jsonrpc", Json::string("2.0")),
        ("id", id),
        ("result", Json::from_value(result)),
    ]))
}

pub fn parse_error(message: &str) -> String {
    let error = json!({"code": PARSE_ERROR, "message": message});
    format!("{}\n", json!({"jsonrpc": "2.0", "id": null, "error": error}))
}
