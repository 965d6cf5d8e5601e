//! The calls that model spans list: which have a span, which become steps, and which are missing.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::messages::Call;
use super::signs::Sign;
use super::span::Span;
use super::stated::Role;
use crate::run::{Status, Unread};

/// Frameworks offer these as tools, and then act on the call themselves with no tool span.
const NEVER_RUN: &[&str] = &[
    "final_answer",
    "final_output",
    "json",
    "json_tool_call",
    "set_model_response",
    "StructuredOutput",
];
const NEVER_RUN_PREFIXES: &[&str] = &["final_result", "handoff_to_", "transfer_to_"];

/// Leaves on each span only the calls that are to be steps. Returns the signs of any others.
pub fn settle(spans: &mut [Span]) -> Vec<Unread> {
    drop_overlapping_copies(spans);
    let runs_call = |span: &&Span| {
        (span.event.is_step() && !span.is_untyped_step) || span.role == Some(Role::Handoff)
    };
    let with_history: HashSet<usize> =
        spans.iter().filter(|span| !span.dialogue.replies.is_empty()).map(|it| it.trace).collect();
    let with_tool_spans: HashSet<usize> =
        spans.iter().filter(runs_call).map(|span| span.trace).collect();
    let with_lists: HashSet<usize> =
        spans.iter().filter(|span| !span.dialogue.calls.is_empty()).map(|it| it.trace).collect();
    drop_those_with_spans(spans);

    drop_refused(spans, &with_tool_spans);

    let (mut missing, mut results_at_start) = (Vec::new(), HashMap::default());
    for span in spans {
        let (name, offset) = (&span.event.name, span.offset);
        let mut report = |what| missing.push(Unread::new(offset, what));
        let has_tool_spans = with_tool_spans.contains(&span.trace);
        for call in span.dialogue.calls.extract_if(.., |call| has_tool_spans && !call.is_hosted) {
            let tool = &*call.step.name;
            if !NEVER_RUN.contains(&tool)
                && !NEVER_RUN_PREFIXES.iter().any(|it| tool.starts_with(it))
            {
                report(format!("a model's call of `{tool}` that has no tool span"));
            }
        }
        let has_calls = has_tool_spans || with_lists.contains(&span.trace);
        // What a trace's first request shows was done before the trace began.
        if span.dialogue.is_model && !has_calls {
            let sent = *results_at_start.entry(span.trace).or_insert(span.dialogue.replies.len());
            if let Some(tool) = &span.dialogue.called_before
                && span.dialogue.replies.len() > sent
            {
                report(format!("a call of `{tool}` that only a later request shows"));
            }
        }
        if let Some(kind) = &span.dialogue.unknown_part {
            report(format!("a `{kind}` part in the output of the span `{name}`"));
        }
        match &span.sign {
            Some(Sign::IsCall(why)) => {
                report(format!("the call that the span `{name}` seems to be (by {why})"))
            }
            Some(Sign::AsksForCall(key)) if !has_calls => report(format!(
                "the call that the span `{name}` seems to ask for (by its attribute `{key}`)"
            )),
            Some(Sign::InOutput) if !has_calls && !with_history.contains(&span.trace) => {
                report(format!("a call in the output of the span `{name}`"))
            }
            _ => {}
        }
    }
    missing
}

/// A framework answers a call of a tool that it does not have with an error, and runs nothing.
fn drop_refused(spans: &mut [Span], with_tool_spans: &HashSet<usize>) {
    let replies = spans.iter().flat_map(|span| &span.dialogue.replies);
    let failed: HashSet<String> =
        replies.filter(|it| it.status == Status::Error).filter_map(|it| it.id.clone()).collect();
    let is_refused =
        |it: &Call| it.is_made_up && it.id.as_ref().is_some_and(|id| failed.contains(id));
    for span in spans.iter_mut().filter(|span| with_tool_spans.contains(&span.trace)) {
        span.dialogue.calls.retain(|call| !is_refused(call));
    }
}

/// Two instrumentations may each trace one request. An id that comes again later is a new call.
fn drop_overlapping_copies(spans: &mut [Span]) {
    let mut listed_until = HashMap::<(String, String), Option<u64>>::default();
    for span in spans {
        let key = |call: &Call| Some((call.id.clone()?, call.step.name.to_string()));
        span.dialogue.calls.retain(|call| {
            let until = key(call).and_then(|key| *listed_until.get(&key)?);
            span.start.zip(until).is_none_or(|(start, until)| start >= until)
        });
        listed_until.extend(span.dialogue.calls.iter().filter_map(key).map(|key| (key, span.end)));
    }
}

/// A tool span accounts for one call: the one with its id, or else one with its name.
fn drop_those_with_spans(spans: &mut [Span]) {
    if spans.iter().all(|span| span.dialogue.calls.is_empty()) {
        return;
    }
    let (mut by_id, mut by_name) = (Queues::default(), Queues::default());
    for (index, span) in spans.iter().enumerate().filter(|(_, span)| span.event.is_step()) {
        if let Some(id) = &span.call_id {
            by_id.entry(id.clone()).or_default().push_back(index);
        }
        for name in shorter_names(&span.event.name) {
            by_name.entry(name.to_owned()).or_default().push_back(index);
        }
    }
    // For each tool span, the model span and the round that asked for it.
    let mut askers = vec![None; spans.len()];
    let mut take = |queues: &mut Queues, key: &str, asker: (usize, usize)| {
        let Some(queue) = queues.get_mut(key) else { return false };
        let free = std::iter::from_fn(|| queue.pop_front()).find(|&it| askers[it].is_none());
        free.map(|it| askers[it] = Some(asker)).is_some()
    };
    for (index, span) in spans.iter_mut().enumerate() {
        let mut has_span =
            |it: &Call| it.id.as_ref().is_some_and(|id| take(&mut by_id, id, (index, it.round)));
        span.dialogue.calls.retain(|call| !has_span(call));
    }
    for (index, span) in spans.iter_mut().enumerate() {
        let mut has_span = |it: &Call| {
            shorter_names(&it.step.name).any(|name| take(&mut by_name, name, (index, it.round)))
        };
        span.dialogue.calls.retain(|call| !has_span(call));
    }
    // Frameworks give each call a parent of its own, so a store's tree does not show batches.
    for (span, asker) in spans.iter_mut().zip(askers) {
        let is_stores = span.role == Some(Role::Tool) || span.is_untyped_step;
        if let (true, None, Some((index, round))) = (is_stores, &span.turn, asker) {
            span.turn = Some(format!("{index}.{round}"));
        }
    }
}

type Queues = HashMap<String, VecDeque<usize>>;

/// The name, and the same with no server or module before it.
fn shorter_names(name: &str) -> impl Iterator<Item = &str> {
    let bare = name.rsplit("__").next().and_then(|it| it.rsplit(['.', '/', ':']).next());
    [name].into_iter().chain(bare.filter(|&bare| bare != name))
}
