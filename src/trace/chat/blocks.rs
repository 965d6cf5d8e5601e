//! A message's content as a list of blocks: text, calls and results.

use super::calls::call;
use super::message::Turn;
use crate::json::{Json, Kind, Node};
use crate::run::{EventKind, Status};
use crate::trace::builder::{Answer, Builder};
use crate::trace::error::{Problem, Reading};
use crate::trace::format::Format;
use crate::trace::spelling::{self, is_empty, word};

enum Block<'t, 'a> {
    Text(Node<'t, 'a>),
    /// A call that `tool_calls` may list as well.
    Call(Node<'t, 'a>, Format),
    /// A call that the vendor's servers ran.
    ServerCall(Node<'t, 'a>),
    Result(Node<'t, 'a>, Format),
    /// It looks as if it were about a tool, in a way that is not known.
    Strange,
    Other,
}

fn classify<'t, 'a>(block: Node<'t, 'a>) -> Block<'t, 'a> {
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
            _ => None,
        }
    });
    let is_thought = || block.get("thought").and_then(Node::as_bool) == Some(true);
    keyed.unwrap_or_else(|| match block.get("type").map(word).unwrap_or_default() {
        b"" | b"text" | b"input_text" | b"output_text" | b"refusal" if !is_thought() => block
            .first_of(&["text", "content", "refusal"])
            .filter(|text| text.is(Kind::String))
            .map_or(Block::Other, Block::Text),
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

/// `has_twins` says that the message's `tool_calls` has the calls, so that they count once.
pub fn read<'a>(
    builder: &mut Builder<'a>,
    content: Node<'_, 'a>,
    speaker: EventKind,
    has_twins: bool,
    turn: &mut Turn<'a>,
) -> Reading {
    let mut texts: Vec<Node> = Vec::new();
    let flush = |builder: &mut Builder<'a>, texts: &mut Vec<Node<'_, 'a>>| {
        if let Some(offset) = texts.first().map(|first| first.offset()) {
            builder.say(speaker, Json::join(texts.drain(..).map(Node::json).collect()), offset);
        }
    };
    for block in content.items().chain(content.is(Kind::Object).then_some(content)) {
        match classify(block) {
            Block::Text(text)
                if is_empty(text)
                    || (speaker == EventKind::User && (turn.is_injected)(text.raw())) => {}
            Block::Text(text) => texts.push(text),
            Block::Call(..) if has_twins => {}
            Block::Call(node, dialect) => {
                turn.notice(dialect);
                flush(builder, &mut texts);
                call(builder, node, turn.batch.clone())?;
            }
            Block::ServerCall(node) => {
                flush(builder, &mut texts);
                if node.has("name") || !super::items::item(builder, node)? {
                    call(builder, node, turn.batch.clone())?;
                }
            }
            Block::Result(node, dialect) => {
                turn.notice(dialect);
                answer(builder, node, dialect)?;
                // What a server's tool answers is known before the message goes on.
                if speaker == EventKind::Assistant {
                    builder.end_batch();
                }
            }
            Block::Strange => {
                return Err(Problem::expected(
                    "a tool call or result of a known `type`",
                    block.get("type").unwrap_or(block),
                ));
            }
            Block::Other => {}
        }
    }
    flush(builder, &mut texts);
    Ok(())
}

fn answer<'a>(builder: &mut Builder<'a>, block: Node<'_, 'a>, dialect: Format) -> Reading {
    let content = block.first_of(&["content", "response", "output", "result"]);
    let has_flag = matches!(dialect, Format::Anthropic | Format::Bedrock);
    let is_server_error = content
        .and_then(|content| content.get("type"))
        .is_some_and(|kind| word(kind).ends_with(b"_result_error"));
    let status = match (
        block.first_of(&["is_error", "isError"]).and_then(spelling::flag),
        block.get("status"),
    ) {
        (Some(failed), _) => Status::from_success(!failed),
        (None, Some(status)) => spelling::status(status)?,
        (None, None) if has_flag => Status::from_success(!is_server_error),
        (None, None) => Status::Unset,
    };
    let id = block
        .first_of(&["tool_use_id", "toolUseId", "toolCallId", "tool_call_id", "id"])
        .filter(|&id| !is_empty(id));
    let name = block.first_of(&["name", "toolName"]).map(Node::text);
    builder.answer(Answer { id: id.map(Node::text), name, result: content.map(text_of), status });
    Ok(())
}
