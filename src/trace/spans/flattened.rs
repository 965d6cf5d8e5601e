//! Messages that an instrumentation has spread over attributes, or joined into one text.

use std::collections::BTreeMap;

use super::attributes::Attributes;
use super::messages::{Part, blocks_in, message};
use crate::json::Json;
use crate::run::EventKind;

/// One message that is spread over attributes such as `llm.input_messages.0.message.content`.
#[derive(Default)]
struct Flattened<'k, 'a> {
    members: Vec<(&'k str, Json<'a>)>,
    texts: Vec<Json<'a>>,
    calls: BTreeMap<usize, Vec<(&'k str, Json<'a>)>>,
}

/// The parts of the first `most` messages in the attributes that start with one of `prefixes`.
pub fn flattened(attributes: &Attributes, prefixes: &[&str], role: &str, most: usize) -> Vec<Part> {
    let mut messages = BTreeMap::<usize, Flattened>::new();
    for (key, value) in attributes.with_prefix(prefixes) {
        let Some((index, key)) = numbered(key) else { continue };
        let message = messages.entry(index).or_default();
        let key = key.trim_start_matches("message.");
        let of_call = (key.strip_prefix("tool_calls.").and_then(numbered))
            .or_else(|| Some((0, key.strip_prefix("function_call")?.get(1..)?)));
        if let Some((index, key)) = of_call {
            let key = key.trim_start_matches("tool_call.").trim_start_matches("function.");
            let key = key.trim_end_matches("_json");
            message.calls.entry(index).or_default().push((key, value));
        } else if key == "content"
            || key.ends_with("message_content.text")
            || key.strip_prefix("content.").is_some_and(|index| index.parse::<usize>().is_ok())
        {
            message.texts.push(value);
        } else {
            message.members.push((key, value));
        }
    }
    let mut parts = Vec::new();
    for Flattened { mut members, mut texts, calls } in messages.into_values().take(most) {
        texts.retain(|text| text.raw() != "\"\"");
        let content = if texts.len() == 1 { texts.remove(0) } else { Json::join(texts) };
        members.push(("content", blocks_in(content)));
        if !calls.is_empty() {
            members.push(("tool_calls", Json::array(calls.into_values().map(Json::object))));
        }
        message(Json::object(members).parse().root(), role.as_bytes(), &mut parts);
    }
    parts
}

fn numbered(key: &str) -> Option<(usize, &str)> {
    let (index, rest) = key.split_once('.')?;
    Some((index.parse().ok()?, rest))
}

/// What the user said in a prompt. OpenLIT and LangChain put each message after its role.
pub fn in_prompt(prompt: &str) -> Vec<Part> {
    const ROLES: &[&str] = &["system", "developer", "user", "human", "assistant", "ai", "tool"];
    fn labelled(line: &str) -> Option<(&'static str, &str)> {
        let (label, rest) = line.split_once(": ")?;
        Some((*ROLES.iter().find(|role| role.eq_ignore_ascii_case(label))?, rest))
    }
    let mut messages = vec![("user", String::new())];
    let is_joined = labelled(prompt).is_some();
    for line in prompt.split_inclusive('\n') {
        match (labelled(line).filter(|_| is_joined), messages.last_mut()) {
            // A result may have any line in it, so nothing after it is surely the user's.
            (Some(("tool", _)), _) | (_, None) => break,
            (Some((role, text)), _) => messages.push((role, text.to_owned())),
            (None, Some((_, text))) => text.push_str(line),
        }
    }
    messages.retain(|(role, text)| matches!(*role, "user" | "human") && !text.is_empty());
    let said = messages.iter().map(|(_, text)| Json::string(text.trim_end_matches('\n')));
    said.map(|text| Part::Text(EventKind::User, text)).collect()
}
