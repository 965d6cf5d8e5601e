//! Gemini's API, and the sessions of the Agent Development Kit.

use super::conversation;
use super::native::lines;
use crate::json::{Kind, Node};
use crate::run::{Event, EventKind, Status};
use crate::trace::builder::{Answer, Builder};
use crate::trace::chat::{self, answer_block, is_message};
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Block, Dialect, Format, Holds, ReadNode, Registry, Turn};
use crate::trace::spelling::{self, is_empty, type_of, word};

pub static FORMAT: Format = Format {
    id: "gemini",
    title: "Gemini or ADK",
    marks: |record, registry| conversation::marks(&FORMAT, record, registry),
    read: Some(conversation::read),
    pieces: Some(lines::gather),
    // Only the first of several candidates is read.
    places: &[
        ("candidates", Holds::Copies),
        ("event_logs", Holds::Copies),
        ("state", Holds::Data),
        ("stateDelta", Holds::Data),
        ("state_delta", Holds::Data),
    ],
    dialect: Some(Dialect {
        request,
        response: |body, _| body.get("candidates")?.items().find_map(|it: Node| it.get("content")),
        item,
        block,
        ..Dialect::BASE
    }),
    ..Format::BASE
};

/// What Gemini's requests call its interpreter.
const CODE_TOOL: &str = "code_execution";

/// The steps of an interaction that answer a call.
const RESULT_STEPS: &[&[u8]] = &[
    b"function_result",
    b"code_execution_result",
    b"file_search_result",
    b"google_maps_result",
    b"google_search_result",
    b"mcp_server_tool_result",
    b"processing_result",
    b"retrieval_result",
    b"tool_search_result",
    b"url_context_result",
];

fn request<'t, 'a>(body: Node<'t, 'a>, registry: Registry) -> Option<Node<'t, 'a>> {
    let list =
        |key, fits: &dyn Fn(Node) -> bool| body.get(key).filter(|list| list.items().any(fits));
    // Where the SDK ran the tools itself, this history starts with the request's `contents`.
    ["automatic_function_calling_history", "automaticFunctionCallingHistory", "contents"]
        .into_iter()
        .find_map(|key| list(key, &|item| is_message(item, registry)))
        .or_else(|| list("events", &|event| event.has("author") && has_parts(event)))
        .or_else(|| list("steps", &|step| matches!(type_of(step), b"user_input" | b"model_output")))
}

fn has_parts(event: Node) -> bool {
    event.at(&["content", "parts"]).is_some()
}

fn item(item: Node) -> Option<ReadNode> {
    let is_event = || {
        has_parts(item) || item.first_of(&["invocationId", "invocation_id", "actions"]).is_some()
    };
    Some(match type_of(item) {
        _ if item.has("author") && is_event() => adk_event,
        b"user_input" if item.has("content") => {
            |builder, step, turn| chat::message_from(builder, step, EventKind::User, turn)
        }
        b"model_output" if item.has("content") => {
            |builder, step, turn| chat::message_from(builder, step, EventKind::Assistant, turn)
        }
        b"system_input" => |_, step, _| {
            step.mark_data();
            Ok(())
        },
        b"thought" if item.first_of(&["signature", "summary"]).is_some() => |_, _, _| Ok(()),
        kind if RESULT_STEPS.contains(&kind) && item.has("call_id") => |builder, step, _| {
            builder.end_batch();
            answer_block(builder, step, step.get("result"), Status::Unset).map(drop)
        },
        _ => return None,
    })
}

fn adk_event<'a>(
    builder: &mut Builder<'a>,
    event: Node<'_, 'a>,
    turn: &mut Turn<'a>,
) -> ReadResult {
    // A streamed piece comes again in the event that completes it.
    if event.is_set("partial") {
        event.mark_copy();
        return Ok(());
    }
    builder.add_tokens(
        event.first_of(&["usageMetadata", "usage_metadata"]).and_then(spelling::tokens),
    );
    builder.name_model(chat::model_of(event));
    builder.agent.0 = event.get("author").filter(|author| word(*author) != b"user").map(Node::json);
    let outcome = chat::at_time_of(builder, Some(event), |builder| {
        model_error(builder, event);
        // A session also has events that only change its state.
        let content = event.get("content").filter(|_| has_parts(event));
        content.map_or(Ok(()), |content| chat::message(builder, content, turn))
    });
    builder.agent.0 = None;
    outcome
}

/// Some versions record a response that merely ended as the error `STOP`.
fn model_error<'a>(builder: &mut Builder<'a>, event: Node<'_, 'a>) {
    let code = event.first_of(&["errorCode", "error_code"]);
    let Some(code) = code.filter(|&code| !is_empty(code) && word(code) != b"STOP") else { return };
    let mut span = Event::step("error");
    (span.kind, span.status) = (EventKind::Span, Status::Error);
    let details = builder.push(span, event.offset(), None).details_mut();
    details.code = Some(code.json());
    details.message = event.first_of(&["errorMessage", "error_message"]).map(Node::json);
}

fn block<'t, 'a>(block: Node<'t, 'a>) -> Option<Block<'t, 'a>> {
    block.members().filter(|member| member.is(Kind::Object)).find_map(|member| {
        Some(match member.raw_key() {
            b"functionCall" | b"function_call" => Block::Call(member),
            b"functionResponse" | b"function_response" => Block::Result(member, response),
            b"toolCall" | b"tool_call" if !block.has("type") => Block::OwnCall(member, server_call),
            b"toolResponse" | b"tool_response" => Block::Result(member, response),
            b"executableCode" | b"executable_code" => Block::OwnCall(member, code),
            b"codeExecutionResult" | b"code_execution_result" => Block::Result(member, code_result),
            _ => return None,
        })
    })
}

fn response<'a>(builder: &mut Builder<'a>, part: Node<'_, 'a>, _: &mut Turn<'a>) -> ReadResult {
    let response = part.get("response");
    let error = response.and_then(|response| response.get("error"));
    let failed =
        error.is_some_and(|error| !is_empty(error) && spelling::flag(error) != Some(false));
    let status = if failed { Status::Error } else { Status::Unset };
    answer_block(builder, part, response, status).map(drop)
}

/// A built-in tool has a type, such as `GOOGLE_SEARCH_WEB`, and mostly no name.
fn server_call<'a>(builder: &mut Builder<'a>, part: Node<'_, 'a>, _: &mut Turn<'a>) -> ReadResult {
    let tool = part.first_of(&["toolType", "tool_type"]).filter(|&tool| !is_empty(tool));
    let tool = tool.ok_or_else(|| Problem::expected("a `toolCall` with a `toolType`", part))?;
    part.mark_read();
    let name = part.first_of(&["toolName", "tool_name"]).filter(|&name| !is_empty(name));
    let name = name.map_or_else(|| tool.text().to_lowercase().into(), Node::text);
    builder.push(Event::step(name), part.offset(), None).args = part.get("args").map(Node::data);
    builder.expect_answer(part.str("id"));
    Ok(())
}

fn code<'a>(builder: &mut Builder<'a>, part: Node<'_, 'a>, _: &mut Turn<'a>) -> ReadResult {
    builder.push(Event::step(CODE_TOOL), part.offset(), None).args = Some(part.data());
    builder.expect_answer(part.str("id"));
    Ok(())
}

fn code_result<'a>(builder: &mut Builder<'a>, part: Node<'_, 'a>, _: &mut Turn<'a>) -> ReadResult {
    let outcome =
        part.get("outcome").map(word).filter(|&outcome| outcome != b"OUTCOME_UNSPECIFIED");
    let answer = Answer {
        id: part.str("id"),
        name: Some(CODE_TOOL.into()),
        result: part.get("output").map(Node::data),
        status: outcome.map_or(Status::Unset, |it| Status::from_success(it == b"OUTCOME_OK")),
    };
    builder.answer(part, answer);
    Ok(())
}
