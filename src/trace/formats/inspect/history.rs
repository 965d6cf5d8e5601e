//! A sample's `messages`, with the calls that only its transcript has put in their places.

use std::borrow::Cow;
use std::collections::VecDeque;

use foldhash::HashMap;

use super::transcript::{Attachments, Call, Transcript};
use crate::json::{Json, Node};
use crate::run::{Event, Status};
use crate::trace::builder::{Answer, Builder};
use crate::trace::chat::{self, text_of};
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::Turn;
use crate::trace::spelling::{is_empty, word};

pub fn read<'t, 'a>(
    builder: &mut Builder<'a>,
    sample: Node<'t, 'a>,
    messages: Node<'t, 'a>,
    turn: &mut Turn<'a>,
) -> ReadResult {
    let (transcript, attachments) = (Transcript::of(sample), Attachments::of(sample));
    let (listed, unlisted) = pair(messages, &transcript.calls);
    let mut unlisted = unlisted.into_iter().peekable();
    let mut add_before = |builder: &mut Builder<'a>, turn: usize| {
        std::iter::from_fn(|| unlisted.next_if(|call| call.turn < turn))
            .try_for_each(|call| add_call(builder, call, &transcript, &attachments))
    };
    let mut handed_to: Option<Node> = None;
    let mut placed = Vec::new();
    for (message, calls) in messages.items().zip(listed) {
        let response = message.str("id").and_then(|id| transcript.responses.get(&id));
        let known_turn = response.map(|it| it.turn).or(calls.first().map(|call| call.turn));
        add_before(builder, known_turn.unwrap_or(0))?;
        handed_to = handed_to.filter(|_| response.is_none());
        // After a hand-off, the other agent's results and its leaving are written as a user's words.
        if handed_to.is_some() && message.get("role").map(word) == Some(b"user") {
            let text = message.str("content").unwrap_or_default();
            handed_to = handed_to.filter(|_| !text.ends_with(" agent has completed its work."));
            message.mark_data();
            continue;
        }
        builder.time = response.and_then(|it| it.time);
        builder.agent = (handed_to.map(Node::json), 0);
        let first = builder.run.events.len();
        chat::message(builder, message, turn)?;
        let mut steps = builder.run.events.iter_mut().enumerate().skip(first);
        for call in calls {
            let name = call.node.str("function").unwrap_or_default();
            if let Some((index, step)) = steps.find(|(_, step)| step.name == name) {
                describe(step, call);
                placed.push((index, call.node));
            }
            handed_to = call.node.get("agent").or(handed_to);
        }
        add_before(builder, known_turn.map_or(0, |turn| turn + 1))?;
    }
    // A limit may end the sample after a call has returned, and before its message is added.
    for (index, event) in placed.into_iter().rev() {
        if builder.run.events[index].content.is_none()
            && event.has("event")
            && !event.is_set("pending")
        {
            let answer = Answer {
                id: event.str("id"),
                name: event.str("function"),
                result: None,
                status: Status::Unset,
            };
            builder
                .answer(event, answer)
                .into_iter()
                .for_each(|it| set_outcome(it, event, &attachments));
        }
    }
    add_before(builder, usize::MAX)
}

type Calls<'c, 't, 'a> = Vec<&'c Call<'t, 'a>>;

/// The calls that each message lists, and those that none does.
fn pair<'c, 't, 'a>(
    messages: Node<'t, 'a>,
    calls: &'c [Call<'t, 'a>],
) -> (Vec<Calls<'c, 't, 'a>>, Calls<'c, 't, 'a>) {
    let key = |call: Node<'t, 'a>| (call.str("id"), call.str("function"));
    let mut by_key: HashMap<_, VecDeque<usize>> = HashMap::default();
    // Where ids repeat, the main agent's call is the one that its history has.
    let mut order = Vec::from_iter(0..calls.len());
    order.sort_by_key(|&index| calls[index].scope.depth);
    for index in order {
        by_key.entry(key(calls[index].node)).or_default().push_back(index);
    }
    let mut left = Vec::from_iter(calls.iter().map(Some));
    let mut take = |call| left[by_key.get_mut(&key(call))?.pop_front()?].take();
    let listed = Vec::from_iter(messages.items().map(|message| {
        message.get("tool_calls").into_iter().flat_map(Node::items).filter_map(&mut take).collect()
    }));
    (listed, left.into_iter().flatten().collect())
}

fn add_call<'t, 'a>(
    builder: &mut Builder<'a>,
    call: &Call<'t, 'a>,
    transcript: &Transcript<'t, 'a>,
    attachments: &Attachments<'t, 'a>,
) -> ReadResult {
    let Call { node, batch, .. } = *call;
    let name = node.str("function").filter(|name| !name.is_empty());
    let name = name.ok_or_else(|| Problem::expected("a tool call with a name", node))?;
    node.mark_read();
    let step = builder.push(Event::step(name), node.offset(), Some(Cow::Owned(batch.to_string())));
    step.args = node.get("arguments").map(|args| attachments.resolve(args));
    let outcome = match node.has("event") {
        true => Some(node).filter(|event| !event.is_set("pending")),
        false => node.str("id").and_then(|id| transcript.results.get(&id).copied()),
    };
    step.unfinished = outcome.is_none();
    outcome.into_iter().for_each(|outcome| set_outcome(step, outcome, attachments));
    describe(step, call);
    Ok(())
}

fn set_outcome<'t, 'a>(
    step: &mut Event<'a>,
    outcome: Node<'t, 'a>,
    attachments: &Attachments<'t, 'a>,
) {
    let result = outcome.first_of(&["result", "content"]);
    let resolved = result.map(|result| attachments.resolve(result));
    step.content =
        Some(resolved.map_or(Json::string(""), |it| text_of(it.parse().root()).into_owned()));
    let error = outcome.get("error").filter(|&error| !is_empty(error));
    step.status = Status::from_success(error.is_none() && !outcome.is_set("failed"));
    let details = step.details_mut();
    details.message = error.map(|error| error.get("message").unwrap_or(error).json());
    details.code = error.and_then(|error| error.get("type")).map(Node::json);
}

/// Adds what the transcript alone records.
fn describe<'a>(step: &mut Event<'a>, call: &Call<'_, 'a>) {
    // An exception that ends the sample leaves no tool message.
    if call.node.is_set("failed") {
        step.status = Status::Error;
        step.unfinished = false;
    }
    let details = step.details_mut();
    (details.agent, details.depth) = (call.scope.agent.map(Node::json), call.scope.depth);
    details.time = call.time;
    details.duration = call.node.get("working_time").map(Node::json);
}
