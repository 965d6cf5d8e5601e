//! The messages in a span's attributes.

use std::collections::BTreeMap;

use super::attributes::Attributes;
use crate::json::{Json, Node};
use crate::run::EventKind;
use crate::trace::builder::Builder;
use crate::trace::chat::{self, Turn};
use crate::trace::format::Registry;
use crate::trace::formats::{anthropic, bedrock, gemini, langchain, openai, responses, vercel};

/// An instrumentation may record messages just as its vendor wrote them.
static DIALECTS: Registry = &[
    &gemini::FORMAT,
    &bedrock::FORMAT,
    &anthropic::FORMAT,
    &langchain::FORMAT,
    &vercel::FORMAT,
    &responses::FORMAT,
];

#[derive(Default)]
pub struct Dialogue {
    /// All that the user had said by then, with whatever earlier spans have too.
    pub asked: Vec<Json<'static>>,
    pub answer: Option<Json<'static>>,
    /// It is one request to a model, and not an agent's whole turn.
    pub is_model: bool,
}

pub fn read(span: &str, attributes: &Attributes) -> Dialogue {
    let operation = attributes
        .text(&["gen_ai.operation.name", "openinference.span.kind", "llm.request.type"])
        .unwrap_or_default();
    let is_model = ["chat", "text_completion", "generate_content", "call_llm", "LLM"]
        .contains(&&*operation)
        || [".doGenerate", ".doStream", "call_llm"].iter().any(|suffix| span.ends_with(suffix));
    let plain = |keys: &[&str]| {
        attributes
            .json(keys)
            .filter(|text| text.is_string() && text.raw() != "\"\"")
            .map(Json::into_owned)
    };
    // An agent's input and output may be plain text, or a dump of its state.
    let prose = |key| {
        plain(&[key]).filter(|text| operation == "AGENT" && !text.text().starts_with(['{', '[']))
    };

    let asked = [
        listed(attributes, &["gen_ai.input.messages", "ai.prompt.messages"], &[], EventKind::User),
        listed(attributes, &["gcp.vertex.agent.llm_request"], &["contents"], EventKind::User)
            .into_iter()
            // ADK retells other agents' turns as user messages.
            .filter(|text| !text.text().starts_with("For context:"))
            .collect(),
        flattened(attributes, &["llm.input_messages.", "gen_ai.prompt."], "user"),
        plain(&["user_prompt"])
            .filter(|text| text.text() != "<REDACTED>")
            .or_else(|| prose("input.value"))
            .into_iter()
            .collect(),
    ];
    let is_text =
        || attributes.text(&["gen_ai.output.type"]).is_none_or(|kind| kind != "json") || !is_model;
    let answers = [
        listed(attributes, &["gen_ai.output.messages"], &[], EventKind::Assistant),
        listed(attributes, &["gcp.vertex.agent.llm_response"], &["content"], EventKind::Assistant),
        flattened(attributes, &["llm.output_messages.", "gen_ai.completion."], "assistant"),
        plain(&["ai.response.text", "final_result"])
            .or_else(|| prose("output.value"))
            .into_iter()
            .collect(),
        plain(&["gen_ai.output"])
            .filter(|text| is_text() || !text.text().starts_with('['))
            .into_iter()
            .collect(),
    ];
    Dialogue {
        asked: asked.into_iter().find(|texts| !texts.is_empty()).unwrap_or_default(),
        answer: answers.into_iter().find_map(|mut texts| texts.pop()),
        is_model,
    }
}

/// What `speaker` says in an attribute that holds chat messages.
fn listed(
    attributes: &Attributes,
    keys: &[&str],
    path: &[&str],
    speaker: EventKind,
) -> Vec<Json<'static>> {
    let Some(value) = attributes.json(keys) else { return Vec::new() };
    let document = value.parse_through_string();
    let Some(messages) = document.root().at(path) else { return Vec::new() };
    let mut builder = Builder::default();
    for message in messages
        .items()
        .chain([messages])
        .filter(|&message: &Node| chat::is_message(message, DIALECTS))
    {
        // The calls come from their own spans, so a message that cannot be read hides none.
        let _ = chat::message(&mut builder, message, &mut Turn::new(&openai::FORMAT, DIALECTS));
    }
    let said = builder.run.events.into_iter().filter(|event| event.kind == speaker);
    said.filter_map(|event| event.content).map(Json::into_owned).collect()
}

/// The same for attributes such as `llm.input_messages.0.message.content`.
fn flattened(attributes: &Attributes, prefixes: &[&str], role: &str) -> Vec<Json<'static>> {
    let mut messages = BTreeMap::<usize, (bool, Vec<Json>)>::new();
    for (key, value) in attributes.with_prefix(prefixes) {
        let Some((Ok(index), part)) =
            key.split_once('.').map(|(index, part)| (index.parse(), part))
        else {
            continue;
        };
        let (has_role, texts) = messages.entry(index).or_default();
        match part.trim_start_matches("message.") {
            "role" => *has_role = value.text() == role,
            part if (part == "content" || part.ends_with("message_content.text"))
                && value.raw() != "\"\"" =>
            {
                texts.push(value)
            }
            _ => {}
        }
    }
    let said = messages.into_values().filter(|(has_role, texts)| *has_role && !texts.is_empty());
    said.map(|(_, texts)| Json::join(texts).into_owned()).collect()
}
