//! The OpenAI Agents SDK's run items, each a Responses item with its agent, and the results and
//! saved states that hold them. Python spells keys in snake case, and JavaScript in camel case.

use super::conversation;
use super::native::{facts, lines};
use crate::json::{Kind, Node};
use crate::run::{EventKind, Run};
use crate::trace::builder::Builder;
use crate::trace::chat;
use crate::trace::error::ReadResult;
use crate::trace::format::{Context, Dialect, Extent, Format, ReadNode, Turn};
use crate::trace::spelling::{self, is_empty, type_of};

pub static FORMAT: Format = Format {
    id: "openai-agents-run",
    title: "OpenAI Agents run",
    marks: |record, _| match raw_item(record) {
        Some(_) => Some(Extent::Piece),
        None => holder(record).map(|_| Extent::Run),
    },
    read: Some(|record, context, deliver| match holder(record) {
        Some(holder) => deliver(run(record, holder, context)),
        None => conversation::read(record, context, deliver),
    }),
    pieces: Some(lines::gather),
    dialect: Some(Dialect {
        item: |node| raw_item(node).map(|_| item as ReadNode),
        ..Dialect::BASE
    }),
    ..Format::BASE
};

const INPUTS: &[&str] = &["original_input", "originalInput", "input"];
/// A hand-off may filter the generated items, and leaves the session's whole.
const ITEMS: &[&str] =
    &["session_items", "new_items", "newItems", "generated_items", "generatedItems"];
/// Where a state has the program's own data, tools' definitions, or fingerprints of its calls.
const DATA: &[&[&str]] = &[
    &["context", "context"],
    &["context", "approvalInvocations"],
    &["completedToolInvocations"],
    &["completedToolInvocationEvidence"],
    &["last_processed_response"],
    &["lastProcessedResponse"],
];

fn raw_item<'t, 'a>(item: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    item.first_of(&["raw_item", "rawItem"])
}

fn items<'t, 'a>(holder: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    let mut lists = ITEMS.iter().filter_map(|key| holder.get(key));
    lists.find(|list| list.items().next().and_then(raw_item).is_some())
}

/// JavaScript saves a result as its state.
fn holder<'t, 'a>(record: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    let is_holder = |&it: &Node| {
        items(it).is_some() || (it.first_of(ITEMS).is_some() && it.first_of(&INPUTS[..2]).is_some())
    };
    [record].into_iter().chain(record.get("state")).find(is_holder)
}

fn run<'a>(
    record: Node<'_, 'a>,
    holder: Node<'_, 'a>,
    context: Context,
) -> ReadResult<(Run<'a>, &'static Format)> {
    let mut builder = Builder::new(record.offset());
    let mut turn = Turn::new(context.format, context.registry);
    let (input, items) = (holder.first_of(INPUTS), items(holder));
    match input {
        Some(text) if text.is(Kind::String) => {
            builder.say(EventKind::User, text.data(), text.offset());
        }
        Some(list) => chat::messages(&mut builder, list, &mut turn)?,
        None => {}
    }
    items.into_iter().try_for_each(|list| chat::messages(&mut builder, list, &mut turn))?;
    builder.add_tokens(holder.at(&["context", "usage"]).and_then(spelling::tokens));
    builder.run.output = holder.first_of(&["final_output", "finalOutput"]).map(Node::data);
    let mut taken = Vec::from_iter(input.into_iter().chain(items));
    if holder.has("$schemaVersion") {
        // The rest of a state is what the SDK needs to resume: tools, approvals and copies.
        holder
            .members()
            .filter(|it| !taken.iter().any(|list| list.contains(*it)))
            .for_each(Node::mark_copy);
        DATA.iter().filter_map(|path| holder.at(path)).for_each(Node::mark_data);
        taken = holder.members().chain([holder]).collect();
    }
    taken.extend(holder.first_of(&["final_output", "finalOutput"]));
    facts::read(record, &mut builder, &taken)?;
    Ok((builder.finish(), turn.format))
}

fn item<'a>(builder: &mut Builder<'a>, item: Node<'_, 'a>, turn: &mut Turn<'a>) -> ReadResult {
    let Some(raw) = raw_item(item).filter(|&raw| !is_empty(raw)) else { return Ok(()) };
    // A call that awaits approval is listed as a call too.
    if type_of(item) == b"tool_approval_item" {
        item.mark_copy();
        return Ok(());
    }
    item.mark_read();
    let own = ["output", "custom_data", "customData", "tool_origin"];
    own.iter().filter_map(|key| item.get(key)).for_each(Node::mark_data);
    let agent = item.at(&["agent", "name"]).filter(|_| type_of(item) != b"input_item");
    builder.name_model(item.get("agent").and_then(chat::model_of));
    if type_of(item) == b"tool_call_output_item"
        && let Some(origin) = item.get("tool_origin").filter(|&it| type_of(it) == b"agent_as_tool")
    {
        builder.lack_agent(item, &origin.str("agent_name").unwrap_or_default());
    }
    builder.agent.0 = agent.map(Node::json);
    let outcome = chat::message(builder, raw, turn);
    builder.agent.0 = None;
    outcome
}
