//! The logs of Inspect.

mod history;
mod transcript;

use std::path::Path;

use super::native::facts;
use crate::json::{Json, Kind, Node};
use crate::number::Number;
use crate::run::{Run, Status};
use crate::trace::builder::Builder;
use crate::trace::chat::call_with_outcome;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{
    ArchiveLayout, ArchivePart, Block, Context, Deliver, Dialect, Extent, Format, Holds, Turn,
};
use crate::trace::spelling::{self, is_empty, type_of, word};

pub static FORMAT: Format = Format {
    id: "inspect",
    title: "Inspect",
    marks: |record, _| {
        let is_sample = ["epoch", "scores", "messages"].iter().all(|key| record.has(key));
        (is_sample || (eval(record).is_some() && samples(record).is_some())).then_some(Extent::Run)
    },
    read: Some(read),
    long_lists: &["samples"],
    places: &[
        ("events", Holds::Copies),
        ("output", Holds::Copies),
        ("events/input", Holds::Data),
        ("events/call", Holds::Data),
        ("events/changes", Holds::Data),
        ("events/state", Holds::Data),
        ("attachments", Holds::Data),
        ("message_pool", Holds::Data),
        ("events_data", Holds::Data),
        ("error_retries", Holds::Data),
        ("timelines", Holds::Data),
        ("store", Holds::Data),
        ("scores", Holds::Data),
        ("plan", Holds::Definitions),
        ("eval", Holds::Definitions),
        ("reductions", Holds::Data),
    ],
    is_companion,
    archive,
    dialect: Some(Dialect {
        // A server's tool, which `tool_calls` does not list.
        block: |block| {
            let is_call = type_of(block) == b"tool_use" && block.has("tool_type");
            is_call.then_some(Block::OwnCall(block, call_with_outcome))
        },
        ..Dialect::BASE
    }),
    ..Format::BASE
};

fn is_companion(path: &Path) -> bool {
    ["logs.json", "listing.json", "eval-set.json", ".eval-set-id"]
        .iter()
        .any(|it| path.ends_with(it))
}

/// A `.eval` log has the JSON log's header, and a member for each sample.
fn archive(names: &[&str]) -> Option<ArchiveLayout> {
    let position = |wanted| names.iter().position(|name| *name == wanted);
    // A run that has not ended has no header yet.
    let header = position("header.json").or_else(|| position("_journal/start.json"))?;
    let mut parts = vec![ArchivePart::Text("{\"header\":"), ArchivePart::Member(header)];
    parts.push(ArchivePart::Text(",\"samples\":[\n"));
    let samples = names.iter().enumerate().filter_map(|(index, name)| {
        Some((index, name.strip_prefix("samples/")?.strip_suffix(".json")?))
    });
    for (number, (index, name)) in samples.enumerate() {
        if name.ends_with("/sample") {
            return Some(Err("Inspect's chunked samples are not read; pass the log that they were converted from".to_owned()));
        }
        parts.extend((number > 0).then_some(ArchivePart::Text(",\n")));
        parts.push(ArchivePart::Member(index));
    }
    parts.push(ArchivePart::Text("]}"));
    Some(Ok(parts))
}

/// What was run, and on which model.
fn eval<'t, 'a>(record: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    record.get("header").unwrap_or(record).get("eval")
}

fn samples<'t, 'a>(record: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    record.get("samples").filter(|list| list.is(Kind::Array))
}

fn read<'a>(record: Node<'_, 'a>, context: Context, deliver: Deliver<'_, 'a>) {
    let eval = eval(record);
    let mut each = |it| deliver(sample(it, eval, context).map(|run| (run, &FORMAT)));
    match samples(record) {
        Some(list) => list.items().for_each(each),
        None => each(record),
    }
}

fn sample<'a>(
    record: Node<'_, 'a>,
    eval: Option<Node<'_, 'a>>,
    context: Context,
) -> ReadResult<Run<'a>> {
    let list = record.get("messages").filter(|list| list.is(Kind::Array));
    let list = list.ok_or_else(|| Problem::expected("a run with `messages`", record))?;
    let mut builder = Builder::new(record.offset());
    let mut turn = Turn { unstated: Status::Ok, ..Turn::new(&FORMAT, context.registry) };
    history::read(&mut builder, record, list, &mut turn)?;
    let task = eval.and_then(|eval| eval.get("task"));
    builder.run.meta.extend(task.map(|task| ("task".into(), task.json())));
    let copies = ["output", "events", "attachments", "message_pool", "events_data"]
        .into_iter()
        .filter_map(|key| record.get(key));
    facts::read(record, &mut builder, &Vec::from_iter(copies.chain([list])))?;
    builder.name_model(eval.and_then(|eval| eval.get("model")).or(record.at(&["output", "model"])));
    let run = &mut builder.run;
    let scores = record.get("scores").into_iter().flat_map(Node::members);
    run.grade = all_pass(scores.filter_map(|score| score.get("value"))).or(run.grade);
    let usage = record.get("model_usage").into_iter().flat_map(Node::members);
    let cost = Number::total(usage.clone().filter_map(|it| it.get("total_cost")?.as_number()));
    run.cost = cost.map(|cost| Json::number(&cost)).or(run.cost.take());
    let tokens = usage.filter_map(spelling::tokens).reduce(u64::saturating_add);
    run.tokens = tokens.map(Json::from_value).or(run.tokens.take());
    if let Some(error) = record.get("error").filter(|&error| !is_empty(error)) {
        run.set_crash(&error.get("message").unwrap_or(error).text());
    }
    Ok(builder.finish())
}

/// A scorer may give several values, in an object or a list. `P` is partial, and `N` no answer.
fn all_pass<'t, 'a>(values: impl Iterator<Item = Node<'t, 'a>>) -> Option<bool> {
    let grade = |value: Node| match word(value) {
        b"P" | b"N" => Some(false),
        _ => spelling::grade(value),
    };
    let single = values.flat_map(|value| value.children().chain([value]));
    single.filter_map(grade).reduce(|all, this| all && this)
}
