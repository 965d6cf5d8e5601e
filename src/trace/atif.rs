//! The Agent Trajectory Interchange Format.

use super::builder::{Answer, Builder};
use super::chat::{call, text_of};
use super::error::{Problem, Reading};
use super::native::facts;
use super::spelling::{self, is_empty, whole_number, word};
use crate::json::{Json, Kind, Node};
use crate::number::Number;
use crate::run::{EventKind, Run, Status};

pub fn is_trajectory(record: Node) -> bool {
    record.str("schema_version").is_some_and(|version| version.starts_with("ATIF"))
}

pub fn read<'a>(record: Node<'_, 'a>) -> Reading<Run<'a>> {
    let mut builder = Builder::new(record.offset());
    let steps = trajectory(&mut builder, record, 0)?;
    facts::read(record, &mut builder, &[steps])?;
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
) -> Reading<Node<'t, 'a>> {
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
    for step in steps.items().filter(|&step| !is_copy(step)) {
        builder.agent = (agent.clone(), depth);
        self::step(builder, step, depth)?;
        let references = results(step)
            .filter_map(|result| result.get("subagent_trajectory_ref"))
            .flat_map(Node::items);
        for inner in references
            .filter_map(|reference| embedded.swap_remove(&reference.str("trajectory_id")?))
        {
            trajectory(builder, inner, depth + 1)?;
        }
    }
    // One that no step refers to has no known place, but its calls were still made.
    embedded.into_values().try_for_each(|inner| trajectory(builder, inner, depth + 1).map(drop))?;
    Ok(steps)
}

fn results<'t, 'a>(step: Node<'t, 'a>) -> impl Iterator<Item = Node<'t, 'a>> {
    step.at(&["observation", "results"]).into_iter().flat_map(Node::items)
}

fn step<'a>(builder: &mut Builder<'a>, step: Node<'_, 'a>, depth: u32) -> Reading {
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
    if let (Some(speaker), Some(message)) =
        (speaker, step.get("message").filter(|&message| !is_empty(message)))
    {
        builder.say(speaker, text_of(message), step.offset());
    }
    builder.end_batch();
    // An observation is about its own step's calls, even where it names none.
    builder.give_up_waiting();
    step.get("tool_calls")
        .into_iter()
        .flat_map(Node::items)
        .try_for_each(|node| call(builder, node, None))?;
    for result in results(step)
        .filter(|result| result.has("content") && speaker == Some(EventKind::Assistant))
    {
        let (id, result) = (result.str("source_call_id"), result.get("content").map(text_of));
        builder.answer(Answer { id, name: None, result, status: Status::Unset });
    }
    builder.add_tokens(step.get("metrics").and_then(spelling::tokens));
    Ok(())
}
