//! The records that hold a conversation: requests, responses, and benchmarks' results.

use super::builder::Builder;
use super::chat::{Turn, is_adk_event, is_message, message};
use super::error::{Problem, Reading};
use super::format::{Deliver, Extent, Format};
use super::native::{self, facts};
use super::spelling;
use crate::json::{Json, Kind, Node};
use crate::run::{EventKind, Run};

/// A key under which a record has messages.
struct Holder {
    key: &'static str,
    /// Where the message is inside each item, or inside the value if that is no list.
    inner: &'static [&'static str],
    format: Format,
}

/// Requests come before responses, since one record may have both.
const HOLDERS: &[Holder] = &[
    Holder { key: "traj", inner: &[], format: Format::TauBench },
    Holder { key: "messages", inner: &[], format: Format::OpenAi },
    Holder { key: "contents", inner: &[], format: Format::Gemini },
    Holder { key: "input", inner: &[], format: Format::Responses },
    Holder { key: "events", inner: &[], format: Format::Gemini },
    Holder { key: "choices", inner: &["message"], format: Format::OpenAi },
    Holder { key: "candidates", inner: &["content"], format: Format::Gemini },
    Holder { key: "output", inner: &[], format: Format::Responses },
    Holder { key: "output", inner: &["message"], format: Format::Bedrock },
];

impl Holder {
    fn find<'t, 'a>(&self, record: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
        // A proxy's log keeps the two bodies side by side.
        let inside = || {
            record
                .members()
                .filter(|body| matches!(body.raw_key(), b"request" | b"response"))
                .find_map(|body| body.get(self.key))
        };
        let value = record.get(self.key).or_else(inside)?;
        let holds_messages = match (self.key, self.format) {
            (_, Format::Bedrock) => value.at(self.inner).is_some_and(is_message),
            // These keys are common outside chat formats too.
            ("input" | "output", _) => {
                value.items().any(is_message) && native::events(record).is_none()
            }
            ("events", _) => value.items().any(is_adk_event),
            ("choices" | "candidates", _) => {
                value.items().any(|item| item.at(self.inner).is_some())
            }
            ("contents", _) => value.items().any(is_message),
            _ => value.is(Kind::Array),
        };
        holds_messages.then_some(value)
    }
}

pub fn detect(record: Node) -> Option<(Format, Extent)> {
    let has_list = |key| record.get(key).is_some_and(|list| list.is(Kind::Array));
    let is_response = || record.has("stop_reason") && record.has("usage");
    Some(match HOLDERS.iter().find(|holder| holder.find(record).is_some()) {
        _ if has_list("simulations") => (Format::Tau2Bench, Extent::Run),
        _ if has_list("samples") && record.has("eval") => (Format::Inspect, Extent::Run),
        // A step's own `input`, `output` or `response` may be a list of messages.
        Some(holder)
            if (holder.format == Format::Responses || !record.has(holder.key))
                && native::step::is_step(record) =>
        {
            return None;
        }
        Some(holder) if record.has("epoch") && record.has("scores") && holder.key == "messages" => {
            (Format::Inspect, Extent::Run)
        }
        Some(holder) => (holder.format, Extent::Run),
        None if !is_message(record) => return None,
        None if is_response() => (Format::Anthropic, Extent::Run),
        None if record.has("text") => (Format::Native, Extent::Piece),
        None => (Format::OpenAi, Extent::Piece),
    })
}

pub fn read<'a>(record: Node<'_, 'a>, format: Format, deliver: Deliver<'_, 'a>) {
    match record
        .first_of(&["simulations", "samples"])
        .filter(|_| matches!(format, Format::Tau2Bench | Format::Inspect))
    {
        Some(runs) => runs.items().for_each(|run| deliver(conversation(run, format))),
        None => deliver(conversation(record, format)),
    }
}

fn conversation<'a>(record: Node<'_, 'a>, format: Format) -> Reading<(Run<'a>, Format)> {
    let (mut builder, mut turn) = (Builder::new(record.offset()), Turn::new(format));
    let is_benchmark = matches!(format, Format::Tau2Bench | Format::Inspect);
    // Inspect's `input`, `output` and `events` are copies of what is in `messages`.
    let holders = HOLDERS.iter().filter(|holder| !is_benchmark || holder.key == "messages");
    let mut taken = smallvec::SmallVec::<[Node; 4]>::new();
    if let Some(prompt) =
        record.get("input").filter(|input| format == Format::Responses && input.is(Kind::String))
    {
        builder.say(EventKind::User, prompt.json(), prompt.offset());
    }
    for (holder, value) in holders.filter_map(|holder| Some((holder, holder.find(record)?))) {
        taken.push(value);
        let items = value.items().chain(value.is(Kind::Object).then_some(value));
        for item in items.map(|item| item.at(holder.inner).unwrap_or(item)) {
            // A session also has events that only change its state.
            if holder.key != "events" || is_message(item) {
                message(&mut builder, item, &mut turn)?;
            }
        }
    }
    if taken.is_empty() {
        if !is_message(record) {
            return Err(Problem::expected("a run with `messages`", record));
        }
        message(&mut builder, record, &mut turn)?;
        taken.extend(record.get("content"));
    }
    // A home-made log may keep the conversation in one list and the calls in another.
    let has_other_calls = || {
        native::events(record).is_some_and(|list| {
            list.items().next().is_some()
                && taken.iter().all(|taken| taken.offset() != list.offset())
        })
    };
    if !is_benchmark
        && builder.run.steps().next().is_none()
        && !is_message(record)
        && has_other_calls()
    {
        return native::read(record);
    }
    if is_benchmark {
        taken.extend(["output", "events", "attachments"].iter().filter_map(|key| record.get(key)));
    }
    facts::read(record, &mut builder, &taken)?;
    if is_benchmark {
        benchmark_facts(record, &mut builder.run);
    }
    Ok((builder.finish(), turn.format))
}

fn benchmark_facts<'a>(record: Node<'_, 'a>, run: &mut Run<'a>) {
    let reward = record.at(&["reward_info", "reward"]);
    let scores = record
        .get("scores")
        .into_iter()
        .flat_map(Node::members)
        .filter_map(|score| score.get("value"));
    let is_partial = |score: Node| matches!(spelling::word(score), b"P" | b"N").then_some(false);
    let grades = reward
        .into_iter()
        .chain(scores)
        .filter_map(|score| spelling::grade(score).or(is_partial(score)));
    run.grade = grades.reduce(|all, this| all && this).or(run.grade);
    let usage =
        record.get("model_usage").into_iter().flat_map(Node::members).filter_map(spelling::tokens);
    run.tokens = usage.reduce(u64::saturating_add).map(Json::from_value).or(run.tokens.take());
}
