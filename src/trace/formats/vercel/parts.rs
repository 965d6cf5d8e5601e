//! The parts of a message or a step.

use crate::json::{Json, Kind, Node};
use crate::run::{Event, Status};
use crate::trace::builder::Builder;
use crate::trace::chat::answer_block;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Block, Turn};
use crate::trace::spelling::{is_empty, type_of, word};

pub fn block<'t, 'a>(block: Node<'t, 'a>) -> Option<Block<'t, 'a>> {
    Some(match type_of(block) {
        // A UI's part has its tool's name in its type, and that may be `result`.
        kind if kind.starts_with(b"tool-") && block.has("state") && !block.has("toolName") => {
            Block::OwnCall(block, invocation)
        }
        b"tool-call" => Block::Call(block),
        b"tool-result" | b"tool-error" => Block::Result(block, result),
        b"tool-approval-request" => Block::OwnCall(block, approval_request),
        b"tool-approval-response" => Block::Result(block, approval_response),
        b"step-start" => Block::Batch(None),
        b"tool-invocation" => {
            block.mark_read();
            Block::OwnCall(block.get("toolInvocation")?, invocation)
        }
        b"dynamic-tool" => Block::OwnCall(block, invocation),
        kind if (kind.is_empty() || kind.starts_with(b"tool-"))
            && block.has("toolName")
            && block.has("state") =>
        {
            Block::OwnCall(block, invocation)
        }
        _ => return None,
    })
}

/// An MCP tool returns its failure. So does Mastra when arguments do not fit, and before its
/// version 1 when a tool throws.
fn status_of(output: Option<Node>) -> Status {
    Status::from_success(!output.is_some_and(|it| {
        it.is_set("isError")
            || it.is_set("error")
            || it.get("code").map(word) == Some(b"TOOL_EXECUTION_FAILED")
    }))
}

/// A result for a model is wrapped in an object that says what kind it is.
pub fn result<'a>(builder: &mut Builder<'a>, block: Node<'_, 'a>, _: &mut Turn<'a>) -> ReadResult {
    let output = block.first_of(&["output", "result", "error"]);
    let input = block.first_of(&["input", "args"]);
    let (content, status) = match (output, output.map(type_of).unwrap_or_default()) {
        _ if type_of(block) == b"tool-error" => (output, Status::Error),
        (Some(it), b"error-text" | b"error-json") => (it.get("value"), Status::Error),
        (Some(it), b"execution-denied") => (it.get("reason"), Status::Error),
        (Some(it), b"text" | b"json" | b"content") if it.has("value") => {
            (it.get("value"), status_of(it.get("value")))
        }
        // Only a step's result repeats the arguments, and a step has its failures apart.
        _ if input.is_some() => (output, status_of(output)),
        _ => (output, Status::Unset),
    };
    input.into_iter().for_each(Node::mark_data);
    if let (Some(step), Status::Error) = (answer_block(builder, block, content, status)?, status) {
        let message = content.and_then(|it| it.get("message")).or(content);
        step.details_mut().message = message.filter(|it| it.is(Kind::String)).map(Node::json);
    }
    sub_agent(builder, &block.str("toolName").unwrap_or_default(), content)
}

/// An agent that Mastra runs as a tool lists its own calls in its result.
fn sub_agent<'a>(
    builder: &mut Builder<'a>,
    tool: &str,
    output: Option<Node<'_, 'a>>,
) -> ReadResult {
    let Some(output) = output else { return Ok(()) };
    let agent = tool.strip_prefix("agent-").unwrap_or(tool);
    let Some(calls) = output.get("subAgentToolResults") else {
        if output.has("subAgentThreadId") {
            builder.lack_agent(output, agent);
        }
        return Ok(());
    };
    let depth = builder.agent.1 + 1;
    let outer = std::mem::replace(&mut builder.agent, (Some(Json::string(agent)), depth));
    let outcome = calls.items().try_for_each(|call| {
        let (name, result) = (name(call)?, call.get("result"));
        let step = builder.push(Event::step(name.clone()), call.offset(), None);
        (step.args, step.content) = (call.get("args").map(Node::json), result.map(Node::json));
        step.status = if call.is_set("isError") { Status::Error } else { status_of(result) };
        sub_agent(builder, &name, result)
    });
    builder.agent = outer;
    outcome
}

fn name<'a>(part: Node<'_, 'a>) -> ReadResult<std::borrow::Cow<'a, str>> {
    let in_type = || Some(part.str("type")?.strip_prefix("tool-")?.to_owned().into());
    let name = part.str("toolName").or_else(in_type).filter(|name| !name.is_empty());
    name.ok_or_else(|| Problem::expected("a tool call with a name", part))
}

fn approval_request<'a>(
    builder: &mut Builder<'a>,
    part: Node<'_, 'a>,
    _: &mut Turn<'a>,
) -> ReadResult {
    let call = part.get("toolCall").unwrap_or(part).str("toolCallId");
    match (part.str("approvalId"), call) {
        (Some(approval), Some(call)) if builder.call(&call).is_some() => {
            part.mark_data();
            builder.alias(approval, &call);
        }
        _ => builder.leave_unread(part, "a request to approve an unknown call".to_owned()),
    }
    Ok(())
}

/// A call that was refused has failed, even if the log ends before the model is told.
fn approval_response<'a>(
    builder: &mut Builder<'a>,
    part: Node<'_, 'a>,
    _: &mut Turn<'a>,
) -> ReadResult {
    part.mark_read();
    part.get("toolCall").into_iter().for_each(Node::mark_copy);
    if let Some(step) = part.str("approvalId").and_then(|id| builder.call(&id))
        && is_refusal(part)
    {
        (step.status, step.unfinished) = (Status::Error, false);
        step.details_mut().message = part.get("reason").map(Node::json);
    }
    Ok(())
}

fn is_refusal(approval: Node) -> bool {
    approval.get("approved").and_then(Node::as_bool) == Some(false)
}

/// A part of a UI message, which is a call together with what has come of it so far.
fn invocation<'a>(
    builder: &mut Builder<'a>,
    part: Node<'_, 'a>,
    turn: &mut Turn<'a>,
) -> ReadResult {
    let name = name(part)?;
    part.mark_read();
    let output = part.first_of(&["output", "result", "errorText"]);
    let refusal = part.get("approval").filter(|&approval| is_refusal(approval));
    let status = match part.get("state").map(word) {
        _ if part.is_set("isError") || refusal.is_some() => Status::Error,
        Some(b"output-error" | b"output-denied") => Status::Error,
        Some(b"output-available" | b"result") if !part.is_set("preliminary") => status_of(output),
        _ => Status::Unset,
    };
    let batch = part.get("step").filter(|step| step.is(Kind::Number)).map(Node::text);
    let step = builder.push(Event::step(name.clone()), part.offset(), batch.or(turn.batch.clone()));
    (step.status, step.unfinished) = (status, status == Status::Unset);
    step.args = part.first_of(&["input", "args", "rawInput"]).map(Node::data);
    step.content = output.map(Node::data);
    let error = part.get("errorText").or_else(|| refusal?.get("reason"));
    if let Some(error) = error.filter(|&error| !is_empty(error)) {
        step.details_mut().message = Some(error.json());
    }
    sub_agent(builder, &name, output)
}
