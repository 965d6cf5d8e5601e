//! The Agent Trajectory Interchange Format.

use std::path::Path;

use super::native::facts;
use crate::json::{Json, Kind, Node};
use crate::number::Number;
use crate::run::{Event, EventKind, Run, Status};
use crate::trace::builder::{Answer, Builder};
use crate::trace::chat::{call, text_of};
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Extent, Format, Holds};
use crate::trace::spelling::{self, is_empty, whole_number, word};

pub static FORMAT: Format = Format {
    id: "atif",
    title: "ATIF",
    marks: |record, _| {
        record
            .str("schema_version")
            .filter(|version| version.starts_with("ATIF"))
            .map(|_| Extent::Run)
    },
    read: Some(|record, _, deliver| deliver(read(record).map(|run| (run, &FORMAT)))),
    places: &[("tool_definitions", Holds::Definitions), ("extra", Holds::Copies)],
    is_companion,
    ..Format::BASE
};

/// What Harbor writes for each job and trial.
fn is_companion(path: &Path) -> bool {
    ["config.json", "result.json", "lock.json", "reward.json", "ctrf.json"]
        .iter()
        .any(|it| path.ends_with(it))
}

fn read<'a>(record: Node<'_, 'a>) -> ReadResult<Run<'a>> {
    let mut builder = Builder::new(record.offset());
    let steps = trajectory(&mut builder, record, 0)?;
    facts::read(record, &mut builder, &[steps])?;
    builder.name_model(record.at(&["agent", "model_name"]));
    if let Some(rest) = record.get("continued_trajectory_ref").filter(|&it| !is_empty(it)) {
        builder.leave_unread(rest, "the rest of the run, in another file,".to_owned());
    }
    let costs = steps.items().filter_map(|step| step.at(&["metrics", "cost_usd"])?.as_number());
    let summed = Number::total(costs);
    let total = |key| record.at(&["final_metrics", key]);
    let tokens = ["total_prompt_tokens", "total_completion_tokens"]
        .map(|key| total(key).and_then(whole_number));
    builder.run.cost =
        total("total_cost_usd").map(Node::json).or(summed.map(|cost| Json::number(&cost)));
    builder.run.tokens =
        tokens.into_iter().flatten().reduce(u64::saturating_add).map(Json::from_value);
    Ok(builder.finish())
}

/// Adds a trajectory's steps, and returns their list.
fn trajectory<'t, 'a>(
    builder: &mut Builder<'a>,
    record: Node<'t, 'a>,
    depth: u32,
) -> ReadResult<Node<'t, 'a>> {
    let steps = record.get("steps").filter(|steps| steps.is(Kind::Array));
    let steps = steps.ok_or_else(|| Problem::expected("a trajectory with `steps`", record))?;
    let mut embedded = indexmap::IndexMap::new();
    for inner in record.get("subagent_trajectories").into_iter().flat_map(Node::items) {
        let id = inner.str("trajectory_id").unwrap_or_else(|| inner.offset().to_string().into());
        if embedded.insert(id, inner).is_some() {
            return Err(Problem::at(inner, "another sub-agent has this `trajectory_id` too"));
        }
    }
    let agent = record.at(&["agent", "name"]).map(Node::json);
    // What a sub-agent was given of its parent's steps is in the run already.
    let is_copy = |step: Node| depth > 0 && step.is_set("is_copied_context");
    steps.items().filter(|&step| is_copy(step)).for_each(Node::mark_copy);
    for step in steps.items().filter(|&step| !is_copy(step)) {
        // Converted from Claude Code, a sub-agent's steps stand among its parent's.
        builder.agent = match step.get("extra").filter(|extra| extra.is_set("is_sidechain")) {
            Some(extra) => (extra.get("agent_id").map(Node::json), depth + 1),
            None => (agent.clone(), depth),
        };
        self::step(builder, step, builder.agent.1)?;
        let references = results(step)
            .filter_map(|result| result.get("subagent_trajectory_ref"))
            .flat_map(Node::items);
        for reference in references {
            match reference.str("trajectory_id").and_then(|id| embedded.swap_remove(&id)) {
                Some(inner) => drop(trajectory(builder, inner, depth + 1)?),
                None if reference.has("trajectory_path") => {
                    builder.leave_unread(reference, "a sub-agent in another file".to_owned())
                }
                None => {}
            }
        }
    }
    // One that no step refers to has no known place, but its calls were still made.
    embedded.into_values().try_for_each(|inner| trajectory(builder, inner, depth + 1).map(drop))?;
    Ok(steps)
}

fn results<'t, 'a>(step: Node<'t, 'a>) -> impl Iterator<Item = Node<'t, 'a>> {
    step.at(&["observation", "results"]).into_iter().flat_map(Node::items)
}

fn step<'a>(builder: &mut Builder<'a>, step: Node<'_, 'a>, depth: u32) -> ReadResult {
    let speaker = match step.get("source").map(word) {
        Some(b"agent") => Some(EventKind::Assistant),
        // What a sub-agent is told comes from its parent, not from a person.
        Some(b"user") => (depth == 0).then_some(EventKind::User),
        Some(b"system") => None,
        _ => {
            return Err(Problem::expected(
                "a step whose `source` is \"user\", \"agent\" or \"system\"",
                step,
            ));
        }
    };
    builder.time = step.get("timestamp").and_then(spelling::time);
    if let (Some(speaker), Some(message)) =
        (speaker, step.get("message").filter(|&message| !is_empty(message)))
    {
        builder.say(speaker, text_of(message), step.offset());
    }
    builder.end_batch();
    // An observation is about its own step's calls, even where it names none.
    builder.give_up_waiting();
    step.mark_read();
    let first = builder.run.events.len();
    step.get("tool_calls")
        .into_iter()
        .flat_map(Node::items)
        .try_for_each(|node| call(builder, node, None))?;
    builder.run.events[first..].iter_mut().for_each(add_command);
    for result in results(step).filter(|result| result.has("content")) {
        let (id, content) = (result.str("source_call_id"), result.get("content").map(text_of));
        let is_shared = id.is_none();
        if speaker != Some(EventKind::Assistant) && is_shared {
            result.mark_read();
            continue;
        }
        let status = stated_status(result).or(stated_status(step)).unwrap_or_default();
        builder.answer(result, Answer { id, name: None, result: content, status });
        // One screen may answer all of a step's calls.
        if is_shared {
            builder.run.events[first..].iter_mut().for_each(|call| call.unfinished = false);
        }
    }
    builder.add_tokens(step.get("metrics").and_then(spelling::tokens));
    Ok(())
}

/// The format has no status, so its converters put theirs in `extra`.
fn stated_status(owner: Node) -> Option<Status> {
    let extra = owner.get("extra")?;
    let flag = extra.first_of(&["tool_result_is_error", "is_error", "isError"]);
    let flag = flag.or_else(|| extra.at(&["tool_result_metadata", "is_error"]));
    Some(Status::from_success(!spelling::flag(flag?)?))
}

/// The `keystrokes` that Terminus sends to a terminal are also a `command`, which is what `sh` reads.
fn add_command(call: &mut Event) {
    let with_command = call.args.as_ref().and_then(|args| {
        let document = args.parse();
        let args = document.root();
        let typed = args.get("keystrokes").filter(|_| !args.has("command"))?;
        let members = args.members().map(|member| (member.key(), member.json()));
        Some(Json::object(members.chain([("command".into(), typed.json())])))
    });
    call.args = with_command.or(call.args.take());
}
