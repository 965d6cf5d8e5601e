//! What `generateText` and `streamText` give. A step of theirs is one response of the model, with
//! the results of its calls.

use super::parts;
use crate::json::{Json, Kind, Node};
use crate::run::{EventKind, Run};
use crate::text::shorten;
use crate::trace::builder::Builder;
use crate::trace::chat::{self, Position};
use crate::trace::error::ReadResult;
use crate::trace::format::{Context, Format, Turn, dialects};
use crate::trace::formats::native::facts;
use crate::trace::spelling::{self, is_empty, type_of, word};

/// Where a step or a result has its calls once more.
const COPIES: &[&str] = &[
    "content",
    "toolCalls",
    "toolResults",
    "staticToolCalls",
    "staticToolResults",
    "dynamicToolCalls",
    "dynamicToolResults",
    "pendingToolCalls",
    "finalStep",
    "initialResponseMessages",
    "responseMessages",
    "suspendPayload",
];

/// Where they have the whole conversation, with turns that came before, or the program's own data.
const CONTEXT: &[&str] =
    &["request", "response", "rememberedMessages", "scoringData", "runtimeContext", "toolsContext"];

pub fn is_step(item: Node) -> bool {
    item.has("finishReason")
        && item.has("usage")
        && (item.has("stepType") || item.get("content").is_some_and(|it| it.is(Kind::Array)))
        && item.first_of(&["role", "steps"]).is_none()
}

/// People often save only these lists of a step. On its own, such a record is a native run.
fn is_listed_step(item: Node) -> bool {
    let is_list = |key| item.get(key).is_some_and(|it| it.is(Kind::Array));
    is_step(item) || (is_list("toolCalls") && is_list("toolResults") && !item.has("role"))
}

/// The steps of a whole result.
pub fn of<'t, 'a>(record: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    record.get("steps").filter(|steps| steps.items().next().is_some_and(is_listed_step))
}

pub fn position<'a>(step: Node<'_, 'a>) -> Position<'a> {
    let items = |key| step.get(key).into_iter().flat_map(Node::items);
    let calls = items("content").any(|part| type_of(part) == b"tool-call")
        || items("toolCalls").next().is_some();
    Position {
        run: step.str("callId"),
        is_first: step.get("stepType").map(word) == Some(b"initial")
            || step.get("stepNumber").map(word) == Some(b"0"),
        is_last: is_step(step) && !calls && !step.is_set("isContinued"),
    }
}

pub fn result<'a>(
    record: Node<'_, 'a>,
    steps: Node<'_, 'a>,
    context: Context,
) -> ReadResult<(Run<'a>, &'static Format)> {
    let mut builder = Builder::new(record.offset());
    let mut turn = Turn::new(context.format, context.registry);
    if let Some(messages) = record.get("messages") {
        // They are what was sent, and may go on with what the steps have.
        let prompt = messages.items().filter(|&message| is_from_user(message)).last();
        messages.mark_copy();
        prompt.into_iter().try_for_each(|it| chat::message(&mut builder, it, &mut turn))?;
    }
    let lists = ["initialResponseMessages", "responseMessages"];
    resumed(&mut builder, record.first_of(&lists), &mut turn)?;
    for item in steps.items() {
        match is_listed_step(item) {
            true => step(&mut builder, item, &mut turn)?,
            false => chat::message(&mut builder, item, &mut turn)?,
        }
    }
    record.mark_read();
    mark_the_rest(record);
    // From version 5 to 6, `usage` is that of the last step alone.
    let own = ["steps", "messages", "usage", "totalUsage"];
    let taken = own.iter().chain(COPIES).chain(CONTEXT).filter_map(|key| record.get(key));
    let model = record.get("model").filter(|model| model.has("modelId"));
    facts::read(record, &mut builder, &Vec::from_iter(taken.chain(model)))?;
    Ok((builder.finish(), turn.format))
}

pub fn step<'a>(builder: &mut Builder<'a>, step: Node<'_, 'a>, turn: &mut Turn<'a>) -> ReadResult {
    step.mark_read();
    if builder.run.events.is_empty()
        && let Some(prompt) = prompt(step, turn)
    {
        chat::message(builder, prompt, turn)?;
    }
    let response = step.get("response");
    resumed(builder, response.and_then(|it| it.get("messages")), turn)?;
    builder.end_batch();
    builder.name_model(response.into_iter().chain(step.get("model")).find_map(chat::model_of));
    builder.add_tokens(step.get("usage").and_then(spelling::tokens));
    chat::at_time_of(builder, response, |builder| match step.get("content") {
        Some(content) if !step.has("stepType") => chat::response_blocks(builder, content, turn),
        _ => lists(builder, step, turn),
    })?;
    let durations = step.at(&["performance", "toolExecutionMs"]);
    for duration in durations.into_iter().flat_map(Node::members) {
        if let (Some(call), Some(ms)) = (builder.call(&duration.key()), spelling::float(duration)) {
            call.details_mut().duration = Some(Json::from_value(ms / 1e3));
        }
    }
    mark_the_rest(step);
    Ok(())
}

/// A generation starts by running the calls that an earlier one left for approval. They are in no
/// step, and only their results head its messages.
fn resumed<'a>(
    builder: &mut Builder<'a>,
    messages: Option<Node<'_, 'a>>,
    turn: &mut Turn<'a>,
) -> ReadResult {
    let first = messages.and_then(|list| list.items().next());
    let results = first.filter(|it| it.get("role").map(word) == Some(b"tool"));
    for part in results.and_then(|it| it.get("content")).into_iter().flat_map(Node::items) {
        let Some(id) = part.str("toolCallId") else { continue };
        match builder.call(&id).map(|call| call.unfinished) {
            Some(false) => continue,
            Some(true) => {}
            None => {
                chat::call(builder, part, None)?;
                let name = shorten(&part.str("toolName").unwrap_or_default(), 60).into_owned();
                let what = format!("the input of `{name}`, which is in an earlier result,");
                builder.leave_unread(part, what);
            }
        }
        parts::result(builder, part, turn)?;
    }
    Ok(())
}

/// Version 4 has text, calls and results apart. So has Mastra, which wraps each in a `payload`,
/// and has failures only in a `content` that may repeat earlier steps.
fn lists<'a>(builder: &mut Builder<'a>, step: Node<'_, 'a>, turn: &mut Turn<'a>) -> ReadResult {
    let list = |key| {
        let items = step.get(key).into_iter().flat_map(Node::items);
        items.inspect(|it| it.mark_read()).map(|it| it.get("payload").unwrap_or(it))
    };
    if let Some(text) = step.get("text").filter(|&text| !is_empty(text)) {
        builder.say(EventKind::Assistant, text.data(), text.offset());
    }
    list("toolCalls").try_for_each(|call| chat::call(builder, call, None))?;
    for part in list("content").chain(list("toolResults")) {
        let Some(id) = part.str("toolCallId") else { continue };
        match (type_of(part), builder.call(&id).map(|call| call.unfinished)) {
            (b"tool-call", None) => chat::call(builder, part, None)?,
            (b"tool-result" | b"tool-error" | b"", None | Some(true)) => {
                parts::result(builder, part, turn)?;
            }
            _ => part.mark_data(),
        }
    }
    Ok(())
}

/// What the user said last, if the step kept its request.
fn prompt<'t, 'a>(step: Node<'t, 'a>, turn: &Turn) -> Option<Node<'t, 'a>> {
    let request = step.get("request")?;
    let messages = [request].into_iter().chain(request.get("body")).find_map(|body| {
        dialects(turn.dialects).find_map(|(_, dialect)| (dialect.request)(body, turn.dialects))
    });
    messages?.items().last().filter(|&message| is_from_user(message))
}

fn is_from_user(message: Node) -> bool {
    message.get("role").map(word) == Some(b"user")
}

fn mark_the_rest(holder: Node) {
    COPIES.iter().filter_map(|key| holder.get(key)).for_each(Node::mark_copy);
    CONTEXT.iter().filter_map(|key| holder.get(key)).for_each(Node::mark_data);
}
