//! Tells what a block of a message's content is: text, a call or a result.

use crate::json::{Json, Kind, Node};
use crate::trace::format::Format;
use crate::trace::spelling::word;

pub enum Block<'t, 'a> {
    Text(Node<'t, 'a>),
    /// A call that `tool_calls` may list as well.
    Call(Node<'t, 'a>, Format),
    /// A call that the vendor's servers ran.
    ServerCall(Node<'t, 'a>),
    Result(Node<'t, 'a>, Format),
    /// Code for Gemini's own interpreter, and what came of it.
    Code(Node<'t, 'a>),
    CodeResult(Node<'t, 'a>),
    /// It looks as if it were about a tool, in a way that is not known.
    Strange,
    Other,
}

pub fn classify<'t, 'a>(block: Node<'t, 'a>) -> Block<'t, 'a> {
    if block.is(Kind::String) {
        return Block::Text(block);
    }
    let keyed = block.members().filter(|member| member.is(Kind::Object)).find_map(|member| {
        match member.raw_key() {
            b"toolUse" => Some(Block::Call(member, Format::Bedrock)),
            b"toolResult" => Some(Block::Result(member, Format::Bedrock)),
            b"functionCall" | b"function_call" => Some(Block::Call(member, Format::Gemini)),
            b"functionResponse" | b"function_response" => {
                Some(Block::Result(member, Format::Gemini))
            }
            b"executableCode" | b"executable_code" => Some(Block::Code(member)),
            b"codeExecutionResult" | b"code_execution_result" => Some(Block::CodeResult(member)),
            b"toolCall" | b"tool_call" if !block.has("type") => Some(Block::Strange),
            _ => None,
        }
    });
    let is_thought = || block.is_set("thought");
    keyed.unwrap_or_else(|| match block.get("type").map(word).unwrap_or_default() {
        b"" | b"text" | b"input_text" | b"output_text" | b"refusal" if !is_thought() => block
            .first_of(&["text", "content", "refusal"])
            .filter(|text| text.is(Kind::String))
            .map_or(Block::Other, Block::Text),
        // Inspect's record of a server's tool, which `tool_calls` does not list.
        b"tool_use" if block.has("tool_type") => Block::ServerCall(block),
        b"tool_use" => Block::Call(block, Format::Anthropic),
        b"tool_call" | b"tool-call" | b"function_call" | b"custom_tool_call"
        | b"invalid_tool_call" => Block::Call(block, Format::OpenAi),
        b"server_tool_use" | b"mcp_tool_use" | b"server_tool_call" => Block::ServerCall(block),
        b"tool-result" | b"tool_call_response" => Block::Result(block, Format::OpenAi),
        b"tool_reference" => Block::Other,
        kind if kind.ends_with(b"tool_result") => Block::Result(block, Format::Anthropic),
        kind if kind.ends_with(b"_call") => Block::ServerCall(block),
        kind if memchr::memmem::find(kind, b"tool").is_some() => Block::Strange,
        _ => Block::Other,
    })
}

pub fn is_result(block: Node) -> bool {
    block
        .first_of(&[
            "toolResult",
            "functionResponse",
            "function_response",
            "tool_use_id",
            "toolCallId",
            "response",
        ])
        .is_some()
        && matches!(classify(block), Block::Result(..))
}

/// A result or a message as one value: text blocks are joined, and anything else stays as it is.
pub fn text_of<'a>(content: Node<'_, 'a>) -> Json<'a> {
    let text = |block: Node<'_, 'a>| match classify(block) {
        // A list of strings, or of records that happen to have a `text`, is data.
        Block::Text(text) if block.has("type") || block.members().count() == 1 => Some(text.json()),
        _ => None,
    };
    let texts: Vec<Json> = content.items().filter_map(text).collect();
    let is_media = |block: Node| block.has("type") || block.members().count() == 1;
    let mut items = content.items();
    match (
        items.next().and_then(|only| only.get("json").filter(|_| only.members().count() == 1)),
        items.next(),
    ) {
        (Some(json), None) => json.json(),
        _ if !texts.is_empty()
            && content.items().all(|block| is_media(block) && !block.has("json")) =>
        {
            Json::join(texts)
        }
        _ => content.json(),
    }
}
