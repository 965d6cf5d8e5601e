//! The memory of a smolagents agent: a task, plans and actions.

mod code;

use super::conversation;
use crate::json::{Json, Kind, Node};
use crate::run::{Event, EventKind, Status};
use crate::text::shorten;
use crate::trace::builder::Builder;
use crate::trace::chat::{self, Position};
use crate::trace::error::ReadResult;
use crate::trace::format::{Dialect, Extent, Format, ReadNode, Registry, Turn};
use crate::trace::spelling::{self, is_empty};

pub static FORMAT: Format = Format {
    id: "smolagents",
    title: "smolagents",
    marks: |record, registry| match is_step(record) {
        true => Some(Extent::Piece),
        false => steps(record, registry).map(|_| Extent::Run),
    },
    read: Some(|record, context, deliver| {
        conversation::read(record, context, &mut |mut read| {
            if let Ok((run, _)) = &mut read {
                let duration = record.at(&["timing", "duration"]).map(Node::json);
                run.duration = run.duration.take().or(duration);
            }
            deliver(read);
        });
    }),
    pieces: Some(|context, offset| {
        chat::sequence(context, offset, |step| Position {
            run: None,
            is_first: step.has("task"),
            is_last: step.is_set("is_final_answer"),
        })
    }),
    dialect: Some(Dialect {
        request: steps,
        item: |item| is_step(item).then_some(step as ReadNode),
        ..Dialect::BASE
    }),
    ..Format::BASE
};

/// The one tool of a `CodeAgent`.
const INTERPRETER: &str = "python_interpreter";

/// What stands before the name of a managed agent in its answer.
const REPORT: &str = "Here is the final answer from your managed agent '";

/// These keys are there even when they are `null`.
fn is_step(item: Node) -> bool {
    item.members().any(|member| {
        matches!(
            member.raw_key(),
            b"task_images" | b"model_output_message" | b"observations_images" | b"action_output"
        )
    }) && item
        .members()
        .any(|member| matches!(member.raw_key(), b"task" | b"plan" | b"observations"))
}

/// A `RunResult` once had its steps in `messages`.
fn steps<'t, 'a>(record: Node<'t, 'a>, _: Registry) -> Option<Node<'t, 'a>> {
    let list = record.first_of(&["steps", "messages"]);
    list.filter(|list| list.items().next().is_some_and(is_step))
}

fn step<'a>(builder: &mut Builder<'a>, step: Node<'_, 'a>, _: &mut Turn<'a>) -> ReadResult {
    step.mark_read();
    let own = ["model_input_messages", "model_output", "observations", "action_output", "error"];
    own.iter().filter_map(|key| step.get(key)).for_each(Node::mark_data);
    step.get("model_output_message").into_iter().for_each(Node::mark_copy);
    builder.add_tokens(step.get("token_usage").and_then(spelling::tokens));
    builder.name_model(step.at(&["model_output_message", "raw"]).and_then(chat::model_of));
    if let Some(task) = step.get("task") {
        builder.say(EventKind::User, task.data(), task.offset());
    } else if !step.has("plan") {
        let timing = step.get("timing").unwrap_or(step);
        builder.time = timing.get("start_time").and_then(spelling::time);
        let outcome = action(builder, step);
        builder.time = None;
        return outcome;
    }
    Ok(())
}

fn action<'a>(builder: &mut Builder<'a>, step: Node<'_, 'a>) -> ReadResult {
    // The step's own list is sorted by id, and is empty if a call failed.
    let lists = [step.at(&["model_output_message", "tool_calls"]), step.get("tool_calls")];
    let is_code = |list: &Node| {
        let name = list.items().next().and_then(|call| call.get("function")?.str("name"));
        name.is_some_and(|name| name == INTERPRETER)
    };
    let mut lists = lists.into_iter().flatten().filter(|&list| !is_empty(list));
    lists.clone().for_each(Node::mark_copy);
    let calls = lists.clone().find(is_code).or(lists.next());
    let calls = Vec::from_iter(calls.into_iter().flat_map(Node::items));
    let (error, observations) = (step.get("error"), step.get("observations"));
    let message = error.map(|error| error.get("message").unwrap_or(error));
    let fail = |event: &mut Event<'a>| {
        (event.status, event.unfinished) = (Status::Error, false);
        let details = event.details_mut();
        details.message = message.map(Node::json);
        details.code = error.and_then(|error| error.get("type")).map(Node::json);
    };
    builder.end_batch();
    let failed = message.map(|message| blamed(&calls, &message.text())).unwrap_or_default();
    let mut results = observations.map(|text| shares(&calls, text)).unwrap_or_default().into_iter();
    for (index, &call) in calls.iter().enumerate() {
        chat::call(builder, call, None)?;
        let Some(event) = builder.run.events.last_mut() else { continue };
        event.content = results.next();
        if failed.get(index) == Some(&true) {
            fail(event);
        } else if error.is_none() && event.content.is_some() {
            (event.status, event.unfinished) = (Status::Ok, false);
        }
        if event.name == INTERPRETER
            && let Some(code) = call.get("function").and_then(|it| it.str("arguments"))
        {
            event.args = Some(Json::object([("code", Json::string(&code))]));
            for name in code::outside_calls(&code) {
                builder.leave_unread(call, format!("a call of `{}` in code", shorten(name, 60)));
            }
        }
    }
    if let Some(text) = observations {
        for report in text.text().split(REPORT).skip(1) {
            builder.lack_agent(text, report.split('\'').next().unwrap_or_default());
        }
    }
    // The model failed, wrote no call, or ran out of steps.
    if error.is_some() && calls.is_empty() {
        let mut span = Event::step("error");
        span.kind = EventKind::Span;
        fail(builder.push(span, step.offset(), None));
    }
    let is_last = step.is_set("is_final_answer");
    let answer = step.get("action_output").filter(|_| is_last || calls.is_empty());
    if let Some(answer) = answer.or(observations.filter(|_| is_last)) {
        builder.say(EventKind::Assistant, Json::string(&answer.text()), answer.offset());
    }
    Ok(())
}

/// A step has one error, which quotes the tool and its arguments. Where it fits no call, it is
/// the error of all.
fn blamed(calls: &[Node], message: &str) -> Vec<bool> {
    let fit = |call: &Node| {
        let function = call.get("function")?;
        let name = function.str("name")?;
        let is_named = [format!("'{name}'"), format!("Unknown tool {name},")]
            .iter()
            .any(|quoted| message.contains(quoted));
        let mut args = function.get("arguments").into_iter().flat_map(Node::members);
        is_named.then(|| args.all(|it| !it.is(Kind::String) || message.contains(&*it.text())))
    };
    let best = calls.iter().map(fit).max().flatten();
    calls.iter().map(|call| fit(call) == best).collect()
}

/// The results of a step's calls are joined by line breaks, in the order of their ids. Unless each
/// is one line, every call gets them all.
fn shares<'a>(calls: &[Node], observations: Node<'_, 'a>) -> Vec<Json<'a>> {
    let mut shares = vec![observations.json(); calls.len()];
    let text = observations.text();
    if calls.len() > 1 && text.lines().count() == calls.len() {
        let mut order = Vec::from_iter(0..calls.len());
        order.sort_by_key(|&index| calls[index].str("id"));
        for (index, line) in order.into_iter().zip(text.lines()) {
            shares[index] = Json::string(line);
        }
    }
    shares
}
