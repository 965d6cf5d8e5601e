//! The messages that a span quotes, whichever vendor's shape they have kept.
//!
//! They are copies, often cut short or without the call that a result answers. So they are taken
//! apart here and paired up later, over the whole trace.

use super::flattened::in_prompt;
use crate::json::{Json, Kind, Node};
use crate::run::{Event, EventKind, Status};
use crate::trace::chat::text_of;
use crate::trace::spelling::{self, is_empty, word};

pub enum Part {
    Text(EventKind, Json<'static>),
    Call(Call),
    Reply(Reply),
    /// The `type` of a part that is about a tool in a way that is not known.
    Unknown(String),
}

pub struct Call {
    pub id: Option<String>,
    pub step: Event<'static>,
    /// The model's provider ran it, so the application has no span for it.
    pub is_hosted: bool,
    /// The request lists the tools that there are, and this is none of them.
    pub is_made_up: bool,
    /// One output may have several turns. The calls of each have the same number.
    pub round: usize,
}

pub struct Reply {
    pub id: Option<String>,
    pub name: Option<String>,
    pub result: Json<'static>,
    pub status: Status,
}

const CALL_ID: &[&str] =
    &["call_id", "tool_call_id", "toolCallId", "tool_use_id", "toolUseId", "id"];
const NAME: &[&str] = &["name", "toolName", "tool_name", "tool.name"];
const ARGUMENTS: &[&str] =
    &["arguments", "args", "input", "tool.args", "server_tool_call", "action"];
const RESULT: &[&str] = &["response", "result", "output", "content", "server_tool_call_response"];
/// The keys under which a request or a response has its messages.
const HOLDERS: &[&str] = &["messages", "contents", "message", "output"];

/// The parts of the first `most` messages in `value`. `role` is for those that state none.
pub fn listed(value: &Json, role: &str, most: usize) -> Vec<Part> {
    let mut parts = Vec::new();
    messages(value.parse_through_string().root(), role.as_bytes(), most, &mut parts);
    parts
}

/// The parts of what a store keeps as a model's input: messages, or a vendor's whole request.
pub fn request(input: Node) -> Vec<Part> {
    let inner = input.first_of(&["messages", "contents", "input", "prompt", "user_prompt"]);
    if let Some(prompt) = input.get("prompts").and_then(|it| it.items().next()?.as_str()) {
        return in_prompt(&prompt);
    }
    let mut parts = Vec::new();
    match inner.unwrap_or(input) {
        prompt if prompt.is(Kind::String) => parts = in_prompt(&prompt.text()),
        list => messages(list, b"user", usize::MAX, &mut parts),
    }
    parts
}

/// The parts of what a store keeps as a model's output.
pub fn response(output: Node) -> Vec<Part> {
    let first = |list| Node::items(list).next();
    // LangChain has a list of choices for each prompt.
    let generation = output.get("generations").and_then(first).map(|it| first(it).unwrap_or(it));
    let choice = || first(output).filter(|it| it.has("message") && !it.has("role"));
    // The Vercel AI SDK's result has every turn.
    let turns = || {
        let lists = [output.get("steps"), output.at(&["response", "messages"])];
        lists.into_iter().flatten().find(|&list| first(list).is_some())
    };
    let of_pydantic = || output.get("response").filter(|it| it.has("parts"));
    let mut parts = Vec::new();
    match generation.or_else(choice).or_else(turns).or_else(of_pydantic).unwrap_or(output) {
        answer if answer.str("output").is_some() => {
            parts.extend(answer.get("output").and_then(|it| text(b"assistant", it.json())));
        }
        answer => {
            let answer = answer.get("message").filter(|it| it.is(Kind::Object)).unwrap_or(answer);
            messages(answer, b"assistant", usize::MAX, &mut parts);
        }
    }
    parts
}

/// The role and the fields of a message that LangChain saved.
pub fn of_langchain<'t, 'a>(node: Node<'t, 'a>) -> Option<(&'static [u8], Node<'t, 'a>)> {
    let fields = node.first_of(&["kwargs", "lc_kwargs", "data"]).unwrap_or(node);
    let class = || node.get("id")?.items().last();
    let kind = fields.get("type").or_else(class).or_else(|| node.get("type"))?;
    let role: &[u8] = match word(kind) {
        b"human" | b"HumanMessage" | b"HumanMessageChunk" => b"user",
        b"ai" | b"AIMessage" | b"AIMessageChunk" => b"assistant",
        b"tool" | b"ToolMessage" | b"ToolMessageChunk" => b"tool",
        b"system" | b"SystemMessage" => b"system",
        _ => return None,
    };
    fields.has("content").then_some((role, fields))
}

fn messages(node: Node, role: &[u8], most: usize, parts: &mut Vec<Part>) {
    if node.is(Kind::Array) {
        return node.items().take(most).for_each(|item| messages(item, role, most, parts));
    }
    let first_choice = || node.first_of(&["choices", "candidates"])?.items().next();
    let inner = first_choice()
        .or_else(|| node.first_of(HOLDERS).filter(|_| !node.has("type") && !node.has("role")))
        .or_else(|| node.get("content").filter(|content| content.has("parts")));
    match inner.filter(|inner| !inner.is(Kind::String)) {
        Some(inner) => messages(inner, role, usize::MAX, parts),
        None => message(node, role, parts),
    }
}

/// Adds the parts of one message.
pub fn message(node: Node, role: &[u8], parts: &mut Vec<Part>) {
    let saved = of_langchain(node);
    let (role, node) = saved.unwrap_or_else(|| (node.get("role").map_or(role, word), node));
    let calls = node.first_of(&["tool_calls", "toolCalls", "function_call"]);
    let raw_calls = || node.at(&["additional_kwargs", "tool_calls"]);
    let calls =
        calls.filter(|&calls| !is_empty(calls)).or_else(raw_calls).filter(|&it| !is_empty(it));
    let content = node.first_of(&["parts", "content"]);
    let start = parts.len();
    match content {
        _ if saved.is_none()
            && !node.has("role")
            && node.get("type").is_some_and(|it| word(it) != b"message") =>
        {
            block(node, role, parts)
        }
        Some(list) if list.is(Kind::Array) => list.items().for_each(|it| block(it, role, parts)),
        Some(content) => block(content, role, parts),
        None if calls.is_none() && node.is(Kind::Object) => block(node, role, parts),
        None => parts.extend(node.get("text").and_then(|it| text(role, it.json()))),
    }
    if matches!(role, b"tool" | b"function") && parts.len() == start {
        parts.push(reply(node));
    }
    if let Some(calls) = calls {
        // The content may have the same calls as blocks.
        let blocks = parts.split_off(start);
        parts
            .extend(blocks.into_iter().filter(|it| !matches!(it, Part::Call(it) if !it.is_hosted)));
        let calls = calls.json();
        let calls = calls.parse_through_string();
        let only = Some(calls.root()).filter(|only| !only.is(Kind::Array));
        parts.extend(calls.root().items().chain(only).map(|it| call(it, false)));
        parts.extend(node.get("toolResults").into_iter().flat_map(Node::items).map(reply));
        // Results follow their calls.
        parts[start..].sort_by_key(|it| matches!(it, Part::Reply(_)));
    }
    join_texts(parts, start);
}

/// The texts in a row of one message are one event.
fn join_texts(parts: &mut Vec<Part>, start: usize) {
    let mut rest = parts.split_off(start).into_iter().peekable();
    while let Some(part) = rest.next() {
        let Part::Text(speaker, first) = part else {
            parts.push(part);
            continue;
        };
        let mut texts = vec![first];
        while let Some(Part::Text(_, next)) = rest.next_if(|it| matches!(it, Part::Text(..))) {
            texts.push(next);
        }
        parts.push(Part::Text(speaker, Json::join(texts)));
    }
}

fn block(node: Node, role: &[u8], parts: &mut Vec<Part>) {
    let keyed = |keys| node.first_of(keys).filter(|inner| inner.is(Kind::Object));
    if let Some(inner) = keyed(&["functionCall", "function_call", "toolUse"]) {
        return parts.push(call(inner, false));
    }
    if let Some(inner) = keyed(&["functionResponse", "function_response", "toolResult"]) {
        return parts.push(reply(inner));
    }
    let kind = node.first_of(&["type", "part_kind"]).map(word).unwrap_or_default();
    parts.extend(match kind {
        // Pydantic AI's parts say who speaks, and its messages do not.
        b"user-prompt" => node.get("content").and_then(|it| text(b"user", it.json())),
        b"text" if node.has("part_kind") => {
            node.get("content").and_then(|it| text(b"assistant", it.json()))
        }
        b"retry-prompt" => node.has("tool_name").then(|| reply(node)),
        b"tool-return" | b"builtin-tool-return" | b"tool_search_output" => Some(reply(node)),
        b"builtin-tool-call" => Some(call(node, true)),
        // The Vercel AI SDK and any-agent list bare calls.
        b"" if role != b"tool" && node.first_of(&["toolName", "tool.name"]).is_some() => {
            Some(call(node, false))
        }
        b"" | b"text" | b"input_text" | b"output_text" | b"refusal" => {
            let said = node.first_of(&["text", "content", "refusal"]).unwrap_or(node);
            text(role, said.json()).filter(|_| !node.is_set("thought"))
        }
        b"tool_call" | b"tool-call" | b"tool_use" | b"function" | b"function_call"
        | b"custom_tool_call" => Some(call(node, node.is_set("providerExecuted"))),
        b"server_tool_use" | b"mcp_tool_use" => Some(call(node, true)),
        [.., b'_', b'c', b'a', b'l', b'l'] => Some(call(node, true)),
        _ if [
            &b"tool_result"[..],
            b"tool-result",
            b"tool-error",
            b"_call_response",
            b"_call_output",
        ]
        .iter()
        .any(|ending| kind.ends_with(ending)) =>
        {
            Some(reply(node))
        }
        b"tool_reference" | b"mcp_list_tools" => None,
        _ => memchr::memmem::find(kind, b"tool")
            .map(|_| Part::Unknown(String::from_utf8_lossy(kind).into_owned())),
    });
}

fn text(role: &[u8], text: Json) -> Option<Part> {
    let speaker = match &*role.to_ascii_lowercase() {
        b"user" | b"human" => EventKind::User,
        b"assistant" | b"model" | b"ai" | b"agent" => EventKind::Assistant,
        _ => return None,
    };
    (text.is_string() && text.raw() != "\"\"").then(|| Part::Text(speaker, text.into_owned()))
}

fn string(node: Node, keys: &[&str]) -> Option<String> {
    node.first_of(keys).filter(|&it| !is_empty(it)).map(|it| it.text().into_owned())
}

fn call(node: Node, is_hosted: bool) -> Part {
    let inner = node.get("function").filter(|inner| inner.is(Kind::Object)).unwrap_or(node);
    let by_type = || Some(node.str("type")?.strip_suffix("_call")?.to_owned());
    let Some(name) = string(inner, NAME).or_else(|| by_type().filter(|_| is_hosted)) else {
        return Part::Unknown("tool_call".to_owned());
    };
    let mut step = Event::step(name);
    step.args = inner.first_of(ARGUMENTS).map(|args| args.json().into_owned());
    Part::Call(Call { id: string(node, CALL_ID), step, is_hosted, is_made_up: false, round: 0 })
}

fn reply(node: Node) -> Part {
    let result = node.first_of(RESULT).or_else(|| node.get("error"));
    let kind = result.and_then(|result| result.get("type")).map(word).unwrap_or_default();
    // The Vercel AI SDK wraps a result in its type.
    let is_wrapped = matches!(kind, b"text" | b"json" | b"error-text" | b"error-json");
    let result = result.map(|it| it.get("value").filter(|_| is_wrapped).unwrap_or(it));
    let flag = node.first_of(&["is_error", "isError"]).and_then(spelling::flag);
    let status = match (flag, node.get("status").map(spelling::status)) {
        _ if kind.starts_with(b"error-") || kind.ends_with(b"_result_error") => Status::Error,
        _ if matches!(
            node.first_of(&["type", "part_kind"]).map(word),
            Some(b"tool-error" | b"retry-prompt")
        ) =>
        {
            Status::Error
        }
        (Some(failed), _) => Status::from_success(!failed),
        (None, Some(Ok(status))) => status,
        (None, _) => Status::Unset,
    };
    Part::Reply(Reply {
        id: string(node, CALL_ID),
        name: string(node, NAME),
        result: result.map_or_else(|| Json::string(""), |it| text_of(it).into_owned()),
        status,
    })
}

/// An attribute cannot hold a list of blocks, so instrumentations write one as a string.
pub fn blocks_in(content: Json) -> Json {
    if !content.raw().starts_with("\"[") {
        return content;
    }
    const MARKS: &[&str] = &["type", "text", "toolUse", "toolResult"];
    let document = content.parse_through_string();
    let list = document.root();
    let is_blocks = list.items().next().is_some_and(|first| first.first_of(MARKS).is_some());
    let blocks = is_blocks.then(|| list.json().into_owned());
    blocks.unwrap_or(content)
}
