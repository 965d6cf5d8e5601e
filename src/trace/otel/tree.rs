//! The spans of one trace, as a run.

use foldhash::HashMap;

use super::span::{Span, seconds};
use crate::json::Json;
use crate::number::Number;
use crate::run::{Event, EventKind, Run, Status};
use crate::trace::builder::Builder;

pub fn run(mut spans: Vec<Span>) -> Run {
    let mut builder = Builder::new(spans.first().map_or(0, |span| span.offset));
    spans.sort_by_key(|span| span.start);
    let tree = Tree::new(&spans);
    tree.inherit(&mut spans);
    tree.count_once(&mut spans);

    let run = &mut builder.run;
    let (start, end) = (
        spans.iter().filter_map(|span| span.start).min(),
        spans.iter().filter_map(|span| span.end).max(),
    );
    run.duration = start.zip(end).map(|(start, end)| seconds(end.saturating_sub(start)));
    run.tokens = Number::total(spans.iter().filter_map(|span| span.tokens.clone()))
        .map(|total| Json::number(&total));
    run.cost = Number::total(spans.iter().filter_map(|span| span.cost.clone()))
        .map(|total| Json::number(&total));
    let mut timeline = Timeline { builder, ..Timeline::default() };
    spans.into_iter().for_each(|span| timeline.add(span));
    timeline.builder.run.output = timeline.output.map(|(_, text)| text);
    timeline.builder.finish()
}

/// Each span's index with its parent's, parents first. Spans in a cycle are not listed.
struct Tree(Vec<(usize, Option<usize>)>);

impl Tree {
    fn new(spans: &[Span]) -> Self {
        let by_id: HashMap<&str, usize> = spans
            .iter()
            .enumerate()
            .filter_map(|(index, span)| Some((span.id.as_deref()?, index)))
            .collect();
        let (mut order, mut children) = (Vec::new(), vec![Vec::new(); spans.len()]);
        for (index, span) in spans.iter().enumerate() {
            match span.parent.as_deref().and_then(|parent| by_id.get(parent)) {
                Some(&parent) => children[parent].push(index),
                None => order.push((index, None)),
            }
        }
        let mut done = 0;
        while let Some(&(parent, _)) = order.get(done) {
            order.extend(children[parent].iter().map(|&child| (child, Some(parent))));
            done += 1;
        }
        Self(order)
    }

    /// Passes agents and depths down, and outcomes up.
    fn inherit(&self, spans: &mut [Span]) {
        let mut step_above = vec![None; spans.len()];
        for &(index, parent) in &self.0 {
            let Some(parent) = parent else { continue };
            step_above[index] =
                if spans[parent].event.is_step() { Some(parent) } else { step_above[parent] };
            let agent = spans[index]
                .event
                .details()
                .agent
                .clone()
                .or_else(|| spans[parent].event.details().agent.clone());
            let depth =
                step_above[index].map_or(0, |step: usize| spans[step].event.details().depth + 1);
            let details = spans[index].event.details_mut();
            (details.agent, details.depth) = (agent, depth);
            if let Some(Ok([step, span])) =
                step_above[index].map(|step| spans.get_disjoint_mut([step, index]))
            {
                report_up(span, step);
            }
        }
    }

    /// A span that wraps others repeats their tokens, cost and answer, so only the innermost count.
    fn count_once(&self, spans: &mut [Span]) {
        let mut below = vec![[false; 3]; spans.len()];
        for &(index, parent) in self.0.iter().rev() {
            let (span, [tokens, cost, answer]) = (&mut spans[index], below[index]);
            let own = [
                span.tokens.is_some(),
                span.cost.is_some(),
                span.dialogue.is_model && span.dialogue.answer.is_some(),
            ];
            span.tokens.take_if(|_| tokens);
            span.cost.take_if(|_| cost);
            span.dialogue.answer.take_if(|_| answer && own[2]);
            if let Some(parent) = parent {
                below[parent] =
                    [0, 1, 2].map(|kind| below[parent][kind] || below[index][kind] || own[kind]);
            }
        }
    }
}

/// Gives `step` what a span below it knows of the same call.
fn report_up<'a>(span: &mut Span<'a>, step: &mut Span<'a>) {
    // An MCP client's span and its server's are one call.
    let is_same_call =
        span.event.is_step() && span.event.name == step.event.name && (span.is_mcp || step.is_mcp);
    if is_same_call {
        span.event.kind = EventKind::Span;
        step.event.args = step.event.args.take().or(span.event.args.take());
        step.event.content = step.event.content.take().or(span.event.content.take());
    }
    let own = is_same_call.then(|| (span.event.status, span.event.details().message.clone()));
    if let Some((status, message)) = span.parents_outcome.take().or(own)
        && status != Status::Unset
        && step.event.status != Status::Error
    {
        step.event.status = status;
        let details = step.event.details_mut();
        (details.code, details.message) = (Some(Json::from_value(status as u8)), message);
    }
}

#[derive(Default)]
struct Timeline<'a> {
    builder: Builder<'a>,
    /// The turn, the parent and the latest end of the batch in progress.
    batch: Option<(Option<String>, Option<String>, Option<u64>)>,
    /// Until then some step is running, so whoever talks to a model is a sub-agent.
    busy_until: Option<u64>,
    /// How often the user has said each text. Every request repeats the earlier ones.
    said: HashMap<String, usize>,
    /// The main agent's latest answer, and when it ended.
    output: Option<(Option<u64>, Json<'a>)>,
}

impl<'a> Timeline<'a> {
    fn add(&mut self, mut span: Span<'a>) {
        let is_main = span.event.details().depth == 0
            && (span.start.is_none() || span.start >= self.busy_until);
        let mut counts = HashMap::<String, usize>::default();
        for text in span.dialogue.asked.drain(..).filter(|_| is_main) {
            let key = text.text().trim().to_owned();
            let (count, said) =
                (counts.entry(key.clone()).or_default(), self.said.entry(key).or_default());
            *count += 1;
            if count > said {
                *said += 1;
                self.builder.say(EventKind::User, text, span.offset);
            }
        }
        if span.event.is_step() {
            self.join_batch(&span);
            self.busy_until = self.busy_until.max(span.end);
        }
        let details = span.event.details().clone();
        self.builder.push(span.event, span.offset, Some("".into()));
        let Some(answer) = span.dialogue.answer else { return };
        if is_main && self.output.as_ref().is_none_or(|(end, _)| *end <= span.end) {
            self.output = Some((span.end, answer.clone()));
        }
        if span.dialogue.is_model {
            let said = self
                .builder
                .push(Event::message(EventKind::Assistant, answer), span.offset, None)
                .details_mut();
            (said.agent, said.depth) = (details.agent, details.depth);
        }
    }

    fn join_batch(&mut self, step: &Span) {
        let parent = step.parent.as_deref().map(str::to_owned);
        let end_so_far = self.batch.take().and_then(|(turn, earlier_parent, end)| {
            let joins = match (&turn, &step.turn) {
                (Some(earlier), Some(turn)) => earlier == turn,
                _ => earlier_parent == parent && step.start.is_some() && step.start < end,
            };
            joins.then_some(end)
        });
        if end_so_far.is_none() {
            self.builder.end_batch();
        }
        self.batch = Some((step.turn.clone(), parent, step.end.max(end_so_far.flatten())));
    }
}
