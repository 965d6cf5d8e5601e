//! Anthropic's Messages API.

use super::conversation;
use super::native::lines;
use crate::json::Node;
use crate::run::Status;
use crate::trace::builder::Builder;
use crate::trace::chat::{answer_block, call_with_outcome};
use crate::trace::error::ReadResult;
use crate::trace::format::{Block, Dialect, Format, Holds, Turn};
use crate::trace::spelling::type_of;

pub static FORMAT: Format = Format {
    id: "anthropic",
    title: "Anthropic messages",
    marks: |record, registry| conversation::marks(&FORMAT, record, registry),
    read: Some(conversation::read),
    pieces: Some(lines::gather),
    // A call in which the response was cut off never ran.
    places: &[("incomplete_content", Holds::Data)],
    dialect: Some(Dialect {
        response: |body, _| {
            // A line of a batch's results wraps the response.
            let body = body.at(&["result", "message"]).unwrap_or(body);
            ["role", "stop_reason", "usage"].iter().all(|key| body.has(key)).then_some(body)
        },
        block,
        ..Dialect::BASE
    }),
    ..Format::BASE
};

fn block<'t, 'a>(block: Node<'t, 'a>) -> Option<Block<'t, 'a>> {
    Some(match type_of(block) {
        b"tool_use" => Block::Call(block),
        b"server_tool_use" | b"mcp_tool_use" => Block::OwnCall(block, call_with_outcome),
        b"tool_reference" | b"mcp_tool_listing" | b"tool_addition" | b"tool_removal" => {
            Block::Nothing
        }
        kind if kind.ends_with(b"tool_result") => Block::Result(block, result),
        _ => return None,
    })
}

/// A server's tool says inside its result that it failed.
fn result<'a>(builder: &mut Builder<'a>, block: Node<'_, 'a>, _: &mut Turn<'a>) -> ReadResult {
    let content = block.first_of(&["content", "output", "result"]);
    let failed = content.is_some_and(|content| {
        type_of(content).ends_with(b"_result_error")
            || content.get("return_code").is_some_and(|code| code.raw() != "0")
    });
    answer_block(builder, block, content, Status::from_success(!failed)).map(drop)
}
