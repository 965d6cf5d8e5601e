//! A call's arguments and result, out of what frameworks wrap them in for a trace store.

use super::stated::Stated;
use super::{messages, python};
use crate::json::{Json, Kind, Node};
use crate::run::{Event, Status};
use crate::trace::chat::text_of;
use crate::trace::spelling::{self, is_empty, type_of};

/// A span whose store has kept its input.
pub struct Function<'a> {
    /// `None` if any is given by position.
    pub named_args: Option<Json<'a>>,
    pub result: Option<Json<'a>>,
}

impl<'a> Function<'a> {
    pub fn of(stated: &Stated<'a>) -> Option<Self> {
        let input = stated.input.as_ref()?;
        let args = arguments(input.parse_through_string().root()).unwrap_or_else(|| input.clone());
        let document = args.parse_through_string();
        let is_named = document.root().is(Kind::Object) && !document.root().has("args");
        Some(Self { named_args: is_named.then(|| args.clone()), result: stated.output.clone() })
    }
}

/// Moves the input and the output that are stated to `step`.
pub fn complete<'a>(step: &mut Event<'a>, stated: &mut Stated<'a>) {
    if let Some(input) = stated.input.take() {
        let inner = arguments(input.parse_through_string().root());
        step.args = inner.or(step.args.take()).or(Some(input));
    }
    if let Some(output) = stated.output.take() {
        stated.call_id = set_result(step, &output).or(stated.call_id.take());
    }
}

/// Returns the call's id, if the output is a message that has it.
pub fn set_result<'a>(step: &mut Event<'a>, output: &Json<'a>) -> Option<String> {
    let document = output.parse_through_string();
    let root = only(document.root(), "output").unwrap_or(document.root());
    let Some((b"tool", message)) = messages::of_langchain(root) else {
        step.content = Some(output.clone());
        return None;
    };
    step.content = message.get("content").map(|content| text_of(content).into_owned());
    if matches!(message.get("status").map(spelling::status), Some(Ok(Status::Error))) {
        step.status = Status::Error;
    }
    message.str("tool_call_id").map(Into::into)
}

/// Langfuse writes a string as JSON in a string, and sometimes JSON in that.
pub fn unquoted(value: Json) -> Json {
    let inner = value
        .raw()
        .starts_with(r#""\""#)
        .then(|| value.parse_through_string().root().json().into_owned());
    inner.unwrap_or(value)
}

/// The value under `key`, if the object has nothing else.
pub fn only<'t, 'a>(object: Node<'t, 'a>, key: &str) -> Option<Node<'t, 'a>> {
    object.get(key).filter(|_| object.members().nth(1).is_none())
}

/// `None` if `input` is the arguments as it stands.
fn arguments(input: Node) -> Option<Json<'static>> {
    let owned = |node: Node| node.json().into_owned();
    // LangChain passes a dictionary as text: JSON in JavaScript, and its `str` in Python.
    if let Some(text) = only(input, "input").unwrap_or(input).as_str() {
        let object = python::dictionary(&text)?;
        return Some(arguments(object.parse().root()).unwrap_or_else(|| object.clone()));
    }
    let call = only(input, "input").unwrap_or(input);
    if type_of(call) == b"tool_call" && call.has("name") {
        return call.get("args").map(owned);
    }
    // A decorator records a Python function's arguments, by position and by name.
    let (listed, named) = (input.get("args")?, input.get("kwargs")?);
    if !listed.is(Kind::Array) || !named.is(Kind::Object) || input.members().nth(2).is_some() {
        return None;
    }
    let members = named.members().chain(Some(listed).filter(|&listed| !is_empty(listed)));
    Some(Json::object(members.map(|member| (member.key(), member.json()))))
}
