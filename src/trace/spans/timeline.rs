//! The spans of one trace or conversation, as a run.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::conventions;
use super::messages::{Call, Reply};
use super::outcome::is_error_result;
use super::span::{Span, seconds};
use crate::json::Json;
use crate::number::Number;
use crate::run::{Event, EventKind, Run, Status};
use crate::trace::builder::Builder;

/// `spans` are in order, with no copies.
pub fn run<'a>(spans: Vec<Span<'a>>, mut builder: Builder<'a>) -> Run<'a> {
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
    let models = spans.iter().filter(|span| span.model.is_some());
    let main = models.min_by_key(|span| (!span.dialogue.is_model, span.event.details().depth));
    run.meta.extend(main.and_then(|span| Some(("model".into(), span.model.clone()?))));
    let mut timeline = Timeline { builder, ..Timeline::default() };
    spans.into_iter().for_each(|span| timeline.add(span));
    timeline.builder.run.output = timeline.output.map(|(_, text)| text);
    timeline.builder.finish()
}

fn time(nanoseconds: Option<u64>) -> Option<jiff::Timestamp> {
    jiff::Timestamp::from_nanosecond(nanoseconds.filter(|&it| it > 0)?.into()).ok()
}

#[derive(Default)]
struct Timeline<'a> {
    builder: Builder<'a>,
    batch: Option<Batch>,
    /// Until then some step is running, so whoever talks to a model is a sub-agent.
    busy_until: Option<u64>,
    /// How often the user has said each text. Every request repeats the earlier ones.
    said: HashMap<String, usize>,
    /// The trace in which the user was last quoted, and whether the agent has spoken since.
    quoted_in: Option<usize>,
    has_answered: bool,
    /// The main agent's latest answer, and when it ended.
    output: Option<(Option<u64>, Json<'a>)>,
    /// The steps that have no span and await a result, by id and by name.
    waiting_by_id: HashMap<String, VecDeque<usize>>,
    waiting_by_name: HashMap<String, VecDeque<usize>>,
    answered_ids: HashSet<String>,
}

struct Batch {
    trace: usize,
    turn: Option<String>,
    parent: Option<String>,
    end: Option<u64>,
}

impl<'a> Timeline<'a> {
    fn add(&mut self, mut span: Span<'a>) {
        let is_main = span.event.details().depth == 0
            && (span.start.is_none() || span.start >= self.busy_until);
        for (index, reply) in std::mem::take(&mut span.dialogue.replies).into_iter().enumerate() {
            self.answer(reply, index < span.dialogue.old_replies);
        }
        self.builder.time = time(span.start);
        if is_main && !span.is_sub_agents {
            self.add_new_user_messages(&mut span);
        }
        if span.event.is_step() {
            self.join_batch(&span);
            self.busy_until = self.busy_until.max(span.end);
        }
        let (details, dialogue) = (span.event.details().clone(), span.dialogue);
        self.builder.push(span.event, span.offset, Some("".into()));
        if let Some(answer) = dialogue.answers.last().filter(|_| is_main) {
            self.has_answered = true;
            if self.output.as_ref().is_none_or(|(end, _)| *end <= span.end) {
                self.output = Some((span.end, answer.clone()));
            }
        }

        // A provider runs its own tools before the model has finished speaking. So does an SDK
        // whose output has the results too.
        let answered: HashSet<_> = dialogue.hosted_replies.iter().flat_map(|it| &it.id).collect();
        let has_run =
            |it: &Call| it.is_hosted || it.id.as_ref().is_some_and(|id| answered.contains(id));
        let (hosted, calls): (Vec<_>, _) = dialogue.calls.into_iter().partition(has_run);
        self.builder.time = time(span.end.or(span.start));
        let outer = std::mem::replace(&mut self.builder.agent, (details.agent, details.depth));
        self.add_calls(hosted, span.offset);
        for answer in dialogue.answers.into_iter().filter(|_| dialogue.is_model) {
            self.builder.push(Event::message(EventKind::Assistant, answer), span.offset, None);
        }
        self.add_calls(calls, span.offset);
        self.builder.agent = outer;
        dialogue.hosted_replies.into_iter().for_each(|reply| self.answer(reply, false));
    }

    fn add_new_user_messages(&mut self, span: &mut Span) {
        let asked = std::mem::take(&mut span.dialogue.asked);
        let Some(last) = asked.len().checked_sub(1) else { return };
        // A turn that is sent with no history may have the very words of an earlier one.
        let opens_turn = self.quoted_in.replace(span.trace) != Some(span.trace)
            && self.has_answered
            && span.dialogue.ends_with_user;
        let mut counts = HashMap::<String, usize>::default();
        for (index, text) in asked.into_iter().enumerate() {
            let key = text.text().trim().to_owned();
            let (count, said) =
                (counts.entry(key.clone()).or_default(), self.said.entry(key).or_default());
            *count += 1;
            if count > said || (opens_turn && index == last) {
                *said += 1;
                self.has_answered = false;
                self.builder.say(EventKind::User, text, span.offset);
            }
        }
    }

    /// Adds calls that have no spans, as a batch for each round.
    fn add_calls(&mut self, calls: Vec<Call>, offset: usize) {
        let Some(mut current) = calls.first().map(|call| call.round) else { return };
        self.batch = None;
        self.builder.end_batch();
        // A result goes to the latest request that it can belong to.
        for call in &calls {
            call.id.as_ref().and_then(|id| self.waiting_by_id.remove(id));
            self.waiting_by_name.remove(&*call.step.name);
        }
        for Call { id, mut step, is_hosted, round, .. } in calls {
            if std::mem::replace(&mut current, round) != round {
                self.builder.end_batch();
            }
            let index = self.builder.run.events.len();
            if let Some(id) = id {
                self.waiting_by_id.entry(id).or_default().push_back(index);
            }
            self.waiting_by_name.entry(step.name.to_string()).or_default().push_back(index);
            step.unfinished = !is_hosted;
            conventions::mark_command(&mut step);
            self.builder.push(step, offset, Some("".into()));
        }
    }

    /// Every later request repeats a result, so one from an earlier turn needs an id that is new.
    fn answer(&mut self, reply: Reply, is_old: bool) {
        let is_new_id = |id: &String| !self.answered_ids.contains(id);
        if self.waiting_by_name.is_empty() || (is_old && !reply.id.as_ref().is_some_and(is_new_id))
        {
            return;
        }
        let queue = match reply.id.as_ref().and_then(|id| self.waiting_by_id.get_mut(id)) {
            None if !is_old => reply.name.and_then(|name| self.waiting_by_name.get_mut(&name)),
            queue => queue,
        };
        let (Some(queue), events) = (queue, &mut self.builder.run.events) else { return };
        let is_open = |&it: &usize| events.get(it).is_some_and(|step| step.content.is_none());
        let Some(index) = std::iter::from_fn(|| queue.pop_front()).find(is_open) else { return };
        let step = &mut events[index];
        step.status = if is_error_result(&reply.result) { Status::Error } else { reply.status };
        (step.content, step.unfinished) = (Some(reply.result), false);
        self.answered_ids.extend(reply.id);
    }

    fn join_batch(&mut self, step: &Span) {
        let parent = step.parent.as_deref().map(str::to_owned);
        let joined = self.batch.take().filter(|batch| {
            batch.trace == step.trace
                && match (&batch.turn, &step.turn) {
                    (Some(earlier), Some(turn)) => earlier == turn,
                    _ => batch.parent == parent && step.start.is_some() && step.start < batch.end,
                }
        });
        if joined.is_none() {
            self.builder.end_batch();
        }
        let end = step.end.max(joined.and_then(|batch| batch.end));
        self.batch = Some(Batch { trace: step.trace, turn: step.turn.clone(), parent, end });
    }
}
