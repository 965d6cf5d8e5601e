//! Adds the blocks of a message's content to a run.

use super::blocks::{Block, classify, text_of};
use super::calls::call;
use super::items::{item, own_outcome};
use super::turn::Turn;
use crate::json::{Json, Kind, Node};
use crate::run::{Event, EventKind, Status};
use crate::trace::builder::{Answer, Builder};
use crate::trace::error::{Problem, Reading};
use crate::trace::format::Format;
use crate::trace::spelling::{self, is_empty, word};

/// What Gemini's requests call its interpreter.
const CODE_TOOL: &str = "code_execution";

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
