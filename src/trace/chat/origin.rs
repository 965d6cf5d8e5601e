//! When a message or a response was made, and by which model.

use jiff::Timestamp;

use crate::json::{Kind, Node};
use crate::trace::builder::Builder;
use crate::trace::spelling;

const TIMES: &[&str] =
    &["timestamp", "createdAt", "created_at", "created", "createTime", "create_time"];
const MODELS: &[&str] = &["model", "model_name", "modelId", "modelVersion", "model_version"];

/// As seconds this is past the year 5000, and as JavaScript's milliseconds it is in 1973.
const FIRST_IN_MILLISECONDS: f64 = 1e11;

pub fn time_of(node: Node) -> Option<Timestamp> {
    let time = node.first_of(TIMES)?;
    match spelling::float(time) {
        Some(count) if count >= FIRST_IN_MILLISECONDS => spelling::time_in(time, 1e3),
        _ => spelling::time(time),
    }
}

pub fn model_of<'t, 'a>(node: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    let is_name = |model: &Node| model.is(Kind::String) && !spelling::is_empty(*model);
    MODELS.iter().find_map(|key| node.get(key).filter(is_name))
}

/// A UI's message has it in its metadata, which Mastra stores inside the content.
pub fn author_of<'t, 'a>(message: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    let holders = [Some(message), message.get("metadata"), message.at(&["content", "metadata"])];
    holders.into_iter().flatten().find_map(model_of)
}

/// Gives what `add` adds the time of `node`, if it has one.
pub fn at_time_of<'a, T>(
    builder: &mut Builder<'a>,
    node: Option<Node>,
    add: impl FnOnce(&mut Builder<'a>) -> T,
) -> T {
    let outer = builder.time;
    builder.time = node.and_then(time_of).or(outer);
    let outcome = add(builder);
    builder.time = outer;
    outcome
}
