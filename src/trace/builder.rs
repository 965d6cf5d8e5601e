//! What every reader needs to make a run: batches, and results paired with their calls.

use std::borrow::Cow;
use std::collections::VecDeque;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::json::{Json, Node};
use crate::run::{Event, EventKind, Run, Status, Unread};
use crate::text::shorten;

type Text<'a> = Cow<'a, str>;

#[derive(Default)]
pub struct Builder<'a> {
    pub run: Run<'a>,
    /// The sub-agent and the depth of the events that are added now.
    pub agent: (Option<Json<'a>>, u32),
    /// The time of the events that are added now.
    pub time: Option<jiff::Timestamp>,
    batch: u32,
    /// What the trace calls the current batch, if more steps may join it.
    batch_label: Option<Text<'a>>,
    has_batches: bool,
    /// The calls that await a result, by id. Ids repeat within a run.
    waiting: HashMap<Text<'a>, Calls>,
    /// The same by name, with all of them under the empty name. Filled in only when needed.
    waiting_by_name: HashMap<Text<'a>, VecDeque<u32>>,
    events_named: usize,
    tokens: Option<u64>,
}

#[derive(Default)]
struct Calls {
    unanswered: SmallVec<[u32; 2]>,
    /// The one that was made or answered last.
    current: u32,
}

/// A result, and how to find its call.
pub struct Answer<'a> {
    pub id: Option<Text<'a>>,
    pub name: Option<Text<'a>>,
    pub result: Option<Json<'a>>,
    pub status: Status,
}

impl<'a> Builder<'a> {
    /// `offset` is where the run starts.
    pub fn new(offset: usize) -> Self {
        Self { run: Run { offset: offset as u32, ..Run::default() }, ..Self::default() }
    }

    /// Adds an event. Steps in a row that have one `batch` label were issued together.
    #[inline(always)]
    pub fn push(
        &mut self,
        mut event: Event<'a>,
        offset: usize,
        batch: Option<Text<'a>>,
    ) -> &mut Event<'a> {
        if event.is_step() {
            // Most labels are empty, and glibc's `memcmp` is slow on a pointer to nothing.
            let joins = batch
                .as_deref()
                .zip(self.batch_label.as_deref())
                .is_some_and(|(new, old)| new.len() == old.len() && (new.is_empty() || new == old));
            self.has_batches |= joins;
            self.batch += u32::from(!joins);
            (event.batch, self.batch_label) = (self.batch, batch);
        }
        if let (agent @ Some(_), depth) | (agent, depth @ 1..) = &self.agent {
            let details = event.details_mut();
            (details.agent, details.depth) = (agent.clone(), *depth);
        }
        if self.time.is_some() {
            event.details_mut().time = self.time;
        }
        event.offset = offset as u32;
        // One event past the limit is enough to have the run refused.
        self.run.events.truncate(crate::limits::RUN_EVENTS);
        self.run.events.push(event);
        let last = self.run.events.len() - 1;
        &mut self.run.events[last]
    }

    /// The next step starts a batch, whatever its label.
    pub fn end_batch(&mut self) {
        self.batch_label = None;
    }

    pub fn say(&mut self, kind: EventKind, text: Json<'a>, offset: usize) -> &mut Event<'a> {
        self.push(Event::message(kind, text), offset, None)
    }

    /// Makes the latest event the call that a result with this id will answer.
    pub fn expect_answer(&mut self, id: Option<Text<'a>>) {
        if let Some(call) = self.run.events.last_mut() {
            call.unfinished = call.content.is_none();
        }
        if let Some(id) = id {
            let calls = self.waiting.entry(id).or_default();
            calls.current = self.run.events.len() as u32 - 1;
            calls.unanswered.push(calls.current);
        }
    }

    /// The call with this id that was made or answered last.
    pub fn call(&mut self, id: &str) -> Option<&mut Event<'a>> {
        let call = self.waiting.get(id)?.current;
        self.run.events.get_mut(call as usize)
    }

    /// Lets [`call`](Self::call) find the call with this `id` under another.
    pub fn alias(&mut self, alias: Text<'a>, id: &str) {
        if let Some(current) = self.waiting.get(id).map(|calls| calls.current) {
            self.waiting.entry(alias).or_default().current = current;
        }
    }

    /// Gives a result to the latest unanswered call with its id, or else the oldest of its name.
    /// `node` is the record of the result.
    pub fn answer(&mut self, node: Node, answer: Answer<'a>) -> Option<&mut Event<'a>> {
        node.mark_read();
        let by_id = answer
            .id
            .as_ref()
            .and_then(|id| self.waiting.get_mut(id))
            .map(|calls| calls.unanswered.pop().inspect(|&call| calls.current = call));
        let call = match by_id {
            Some(call) => call,
            // An unknown id with no name is the result of a call that the trace does not have.
            None if answer.id.is_some() && answer.name.is_none() => None,
            None => self.oldest_waiting(answer.name.as_deref().unwrap_or_default()),
        };
        // A result that is written twice has lost no call, unless it says that the call failed.
        let is_repeat = by_id.is_some() && answer.status != Status::Error;
        if call.is_none() && !is_repeat {
            let tool = answer.name.map(|name| format!(" of `{}`", shorten(&name, 60)));
            self.leave_unread(node, format!("a result{} with no call", tool.unwrap_or_default()));
        }
        let event = self.run.events.get_mut(call? as usize)?;
        event.unfinished = false;
        event.content = Some(
            answer.result.filter(|result| !result.is_null()).unwrap_or_else(|| Json::string("")),
        );
        if answer.status != Status::Unset {
            event.status = answer.status;
        }
        Some(event)
    }

    /// Reports something that may be a call, and that the reader cannot place.
    #[cold]
    pub fn leave_unread(&mut self, node: Node, what: String) {
        node.mark_data();
        self.run.unread.push(Unread::new(node.offset(), what));
    }

    /// Reports a sub-agent that ran, and whose calls the trace does not have.
    pub fn lack_agent(&mut self, node: Node, name: &str) {
        let what = format!("what the sub-agent `{}` did", shorten(name, 60));
        self.run.unread.push(Unread::new(node.offset(), what));
    }

    /// A result with no id can no longer belong to any of the calls so far.
    pub fn give_up_waiting(&mut self) {
        (self.waiting_by_name, self.events_named) = (HashMap::default(), self.run.events.len());
    }

    fn oldest_waiting(&mut self, name: &str) -> Option<u32> {
        let unnamed = self.run.events.iter().enumerate().skip(self.events_named);
        for (index, event) in
            unnamed.filter(|(_, event)| event.is_step() && event.content.is_none())
        {
            for name in [event.name.clone(), "".into()] {
                self.waiting_by_name.entry(name).or_default().push_back(index as u32);
            }
        }
        self.events_named = self.run.events.len();
        let queue = self.waiting_by_name.get_mut(name)?;
        std::iter::from_fn(|| queue.pop_front())
            .find(|&call| self.run.events[call as usize].content.is_none())
    }

    /// Counts toward the run's tokens, unless the trace also states their total.
    pub fn add_tokens(&mut self, tokens: Option<u64>) {
        if let Some(tokens) = tokens {
            self.tokens = Some(tokens.saturating_add(self.tokens.unwrap_or(0)));
        }
    }

    /// Makes this `meta.model`, unless the run has one.
    pub fn name_model(&mut self, model: Option<Node<'_, 'a>>) {
        if self.run.meta.iter().all(|(key, _)| key != "model") {
            self.run.meta.extend(model.map(|model| ("model".into(), model.json())));
        }
    }

    pub fn finish(mut self) -> Run<'a> {
        if self.has_batches {
            self.run.regroup_batches();
        }
        self.run.note_folder();
        self.run.call_ids.extend(self.waiting.into_keys());
        self.run.tokens = self.run.tokens.or(self.tokens.map(Json::from_value));
        self.run
    }
}
