//! A message's content as a list of blocks: text, calls and results.

use super::calls::call;
use super::items::{item, own_outcome};
use super::message::Turn;
use crate::json::{Json, Kind, Node};
use crate::run::{Event, EventKind, Status};
use crate::trace::builder::{Answer, Builder};
use crate::trace::error::{Problem, Reading};
use crate::trace::format::Format;
use crate::trace::spelling::{self, is_empty, word};

/// What Gemini's requests call its interpreter.
const CODE_TOOL: &str = "code_execution";

enum Block<'t, 'a> {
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
            b"executableCode" | b"executable_code" => Some(Block::Code(member)),
            b"codeExecutionResult" | b"code_execution_result" => Some(Block::CodeResult(member)),
            b"toolCall" | b"tool_call" if !block.has("type") => Some(Block::Strange),
            _ => None,
        }
    });
    let is_thought = || block.get("thought").and_then(Node::as_bool) == Some(true);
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
                if node.has("name") || !item(builder, node)? {
                    call(builder, node, turn.batch.clone())?;
                    own_outcome(builder, node);
                }
            }
            Block::Code(node) => {
                turn.notice(Format::Gemini);
                flush(builder, &mut texts);
                builder.push(Event::step(CODE_TOOL), node.offset(), None).args = Some(node.json());
            }
            Block::CodeResult(node) => {
                let outcome = node
                    .get("outcome")
                    .map(word)
                    .filter(|&outcome| outcome != b"OUTCOME_UNSPECIFIED");
                builder.answer(Answer {
                    id: None,
                    name: Some(CODE_TOOL.into()),
                    result: node.get("output").map(Node::json),
                    status: outcome.map_or(Status::Unset, |outcome| {
                        Status::from_success(outcome == b"OUTCOME_OK")
                    }),
                });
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

/// The failures that a format puts inside the result, and not in a flag beside it.
fn states_failure(content: Node, dialect: Format) -> bool {
    let kind = content.get("type").map(word).unwrap_or_default();
    match dialect {
        Format::Gemini => content
            .get("error")
            .is_some_and(|error| !is_empty(error) && spelling::flag(error) != Some(false)),
        Format::Anthropic => {
            kind.ends_with(b"_result_error")
                || content.get("return_code").is_some_and(|code| code.raw() != "0")
        }
        _ => matches!(kind, b"error-text" | b"error-json"),
    }
}

fn answer<'a>(builder: &mut Builder<'a>, block: Node<'_, 'a>, dialect: Format) -> Reading {
    let content = block.first_of(&["content", "response", "output", "result"]);
    let has_flag = matches!(dialect, Format::Anthropic | Format::Bedrock);
    let status = match (
        block.first_of(&["is_error", "isError"]).and_then(spelling::flag),
        block.get("status"),
    ) {
        (Some(failed), _) => Status::from_success(!failed),
        (None, Some(status)) => spelling::status(status)?,
        (None, None) if content.is_some_and(|content| states_failure(content, dialect)) => {
            Status::Error
        }
        (None, None) if has_flag => Status::Ok,
        (None, None) => Status::Unset,
    };
    let id = block
        .first_of(&["tool_use_id", "toolUseId", "toolCallId", "tool_call_id", "id"])
        .filter(|&id| !is_empty(id));
    let name = block.first_of(&["name", "toolName"]).map(Node::text);
    builder.answer(Answer { id: id.map(Node::text), name, result: content.map(text_of), status });
    Ok(())
}
