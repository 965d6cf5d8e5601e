//! The results of tau2-bench.

use foldhash::HashMap;

use super::native::facts;
use crate::json::{Kind, Node};
use crate::run::{Run, Status};
use crate::trace::builder::Builder;
use crate::trace::chat;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Context, Deliver, Extent, Format, Holds, Turn};
use crate::trace::spelling::{self, word};

pub static FORMAT: Format = Format {
    id: "tau2-bench",
    title: "tau2-bench",
    marks: |record, _| simulations(record).map(|_| Extent::Run),
    read: Some(read),
    long_lists: &["simulations"],
    places: &[
        ("tasks", Holds::Expected),
        ("reward_info", Holds::Expected),
        ("info/environment_info", Holds::Definitions),
        ("raw_data", Holds::Copies),
        ("raw_data/message/content", Holds::Data),
    ],
    ignores_text_calls: true,
    ..Format::BASE
};

fn simulations<'t, 'a>(record: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    record.get("simulations").filter(|list| list.is(Kind::Array))
}

fn read<'a>(record: Node<'_, 'a>, context: Context, deliver: Deliver<'_, 'a>) {
    let tasks = record.get("tasks").into_iter().flat_map(Node::items);
    let tasks: HashMap<_, _> =
        tasks.filter_map(|task| Some((task.get("id")?.text(), task))).collect();
    let model = record.at(&["info", "agent_info", "llm"]);
    let mut each = |it: Node<'_, 'a>| {
        let task = it.get("task_id").and_then(|id| tasks.get(&id.text()));
        let about = [("task", task.copied()), ("model", model)];
        let about = about.into_iter().filter_map(|(key, it)| Some((key.into(), it?.json())));
        deliver(simulation(it, context).map(|mut run| {
            run.meta.splice(..0, about);
            (run, &FORMAT)
        }));
    };
    match simulations(record) {
        Some(list) => list.items().for_each(each),
        None => each(record),
    }
}

fn simulation<'a>(record: Node<'_, 'a>, context: Context) -> ReadResult<Run<'a>> {
    let list = record.get("messages").filter(|list| list.is(Kind::Array));
    let list = list.ok_or_else(|| Problem::expected("a run with `messages`", record))?;
    let mut builder = Builder::new(record.offset());
    let mut turn = Turn { unstated: Status::Ok, ..Turn::new(&FORMAT, context.registry) };
    for message in list.items() {
        // The results of a batch may be wrapped in one message.
        match message.get("tool_messages") {
            Some(results) => {
                message.mark_read();
                results.items().try_for_each(|it| self::message(&mut builder, it, &mut turn))?;
            }
            None => self::message(&mut builder, message, &mut turn)?,
        }
    }
    facts::read(record, &mut builder, &[list])?;
    let reward = record.at(&["reward_info", "reward"]).and_then(spelling::grade);
    builder.run.grade = reward.or(builder.run.grade);
    Ok(builder.finish())
}

/// The simulated user has tools too, and its calls are not the agent's steps.
fn message<'a>(
    builder: &mut Builder<'a>,
    message: Node<'_, 'a>,
    turn: &mut Turn<'a>,
) -> ReadResult {
    let is_users = |key| message.get(key).is_some_and(|who| word(who) == b"user");
    if is_users("requestor") {
        message.mark_data();
        return Ok(());
    }
    if is_users("role") {
        ["tool_calls", "raw_data"]
            .iter()
            .filter_map(|key| message.get(key))
            .for_each(Node::mark_data);
    }
    builder.time = message.get("timestamp").and_then(spelling::time);
    chat::message(builder, message, turn)
}
