//! The lines of one thread.

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::events::{scripted_call, take_outcome};
use super::output::{self, Handle, Outcome};
use super::scripts;
use crate::json::{Json, Node};
use crate::run::Status;
use crate::trace::chat::{self, Turn};
use crate::trace::error::ReadResult;
use crate::trace::format::Registry;
use crate::trace::formats::responses;
use crate::trace::logs::agent::{Agent, Spawn, Stamp, Text};
use crate::trace::logs::{line_type, set_ended, set_exit_code, set_running, speech};
use crate::trace::spelling::{self, word};

static DIALECTS: Registry = &[&responses::FORMAT];

#[derive(Default)]
pub struct Thread<'a> {
    pub agent: Agent<'a>,
    pub parent: Option<Text<'a>>,
    /// It starts with a copy of another thread's history.
    pub is_fork: bool,
    /// The ordinal of the first line that is not such a copy, where the header gives it.
    own_start: Option<u64>,
    /// The latest call with each id.
    calls: HashMap<Text<'a>, usize>,
    running: HashMap<Handle, usize>,
    /// The steps that are known only by their outcome.
    scripted: Vec<usize>,
    /// The running totals of tokens, and how much of them is the parent's.
    totals: Vec<u64>,
    inherited_tokens: u64,
    lines: Vec<&'a str>,
    /// How many of `lines` have come again, as they do if a file is given twice.
    replayed: Option<usize>,
}

impl<'a> Thread<'a> {
    pub fn new(offset: usize, header: Option<Node<'_, 'a>>) -> Self {
        let mut agent = Agent::new(offset, 0);
        let Some(header) = header else { return Self { agent, ..Self::default() } };
        let (parent, spawn) = (super::parent(header), super::spawn(header));
        let source = header.at(&["source", "subagent"]);
        agent.builder.run.case = header.str("id");
        if parent.is_some() || source.is_some() {
            let depth = spawn.and_then(|it| it.get("depth")).and_then(spelling::whole_number);
            agent.depth = depth.and_then(|it| u16::try_from(it).ok()).unwrap_or(1).max(1).into();
            agent.id = header.str("id");
            let stated = |key| header.get(key).or_else(|| spawn?.get(key));
            let name = ["agent_role", "agent_type", "agent_nickname"].into_iter().find_map(stated);
            let kind = source.map(|source| source.get("other").unwrap_or(source));
            agent.name = name.or(kind).map(Node::json).filter(Json::is_string);
        }
        let own_start =
            header.get("subagent_history_start_ordinal").and_then(spelling::whole_number);
        let is_fork = own_start.is_some() || header.has("forked_from_id");
        Self { agent, parent, is_fork, own_start, ..Self::default() }
    }

    pub fn descend_from(&mut self, parent: &Self) {
        self.agent.depth = parent.agent.depth + 1;
        if self.is_fork {
            let theirs: HashSet<&u64> = parent.totals.iter().collect();
            let shared = self.totals.iter().take_while(|total| theirs.contains(total)).last();
            self.inherited_tokens = shared.copied().unwrap_or(0);
        }
    }

    pub fn tokens(&self) -> Option<u64> {
        self.totals.last().map(|&total| total.checked_sub(self.inherited_tokens).unwrap_or(total))
    }

    pub fn finish(mut self) -> Agent<'a> {
        scripts::account(&mut self.agent, &self.scripted);
        self.agent
    }

    pub fn add(
        &mut self,
        line: Node<'_, 'a>,
        payload: Node<'_, 'a>,
        time: Option<Timestamp>,
        ordinal: Option<u64>,
    ) -> ReadResult {
        let kind = line_type(line)?;
        if self.is_replayed(line.raw(), kind == b"session_meta") {
            line.mark_data();
            return Ok(());
        }
        let is_own = self.own_start.zip(ordinal).is_some_and(|(start, this)| this >= start);
        let stamp = Stamp {
            time,
            line: line.offset(),
            record: Some("".into()),
            call_id: None,
            may_be_copy: self.is_fork && !is_own,
        };
        self.agent.builder.time = time;
        if matches!(kind, b"session_meta" | b"turn_context") {
            self.agent.cwd = payload.get("cwd").map(Node::json).or(self.agent.cwd.take());
        }
        match kind {
            b"response_item" if chat::is_message(payload, DIALECTS) => {
                return self.item(payload, stamp);
            }
            b"event_msg" => self.event(payload, stamp),
            b"turn_context" => {
                let model = payload.get("model").map(|model| ("model".into(), model.json()));
                self.agent.builder.run.meta = Vec::from_iter(model);
            }
            _ => {}
        }
        Ok(())
    }

    /// A header may also be written again in mid-file, and then new lines follow it.
    fn is_replayed(&mut self, line: &'a str, is_header: bool) -> bool {
        let starts_again = is_header && self.lines.first() == Some(&line);
        let next = if starts_again { Some(0) } else { self.replayed };
        self.replayed = next.filter(|&next| self.lines.get(next) == Some(&line)).map(|it| it + 1);
        if self.replayed.is_none() {
            self.lines.push(line);
        }
        self.replayed.is_some()
    }

    fn item(&mut self, item: Node<'_, 'a>, stamp: Stamp<'a>) -> ReadResult {
        if item.get("role").map(word) == Some(b"user") {
            self.prompt(item);
            self.agent.stamp(stamp);
            return Ok(());
        }
        let id = item.str("call_id");
        let known = id.as_ref().and_then(|id| self.calls.get(id)).copied();
        let is_output = item.get("type").is_some_and(|kind| word(kind).ends_with(b"_output"));
        if known.is_some_and(|call| self.repeats(item, call, is_output)) {
            item.mark_data();
            return Ok(());
        }
        let read =
            chat::message(&mut self.agent.builder, item, &mut Turn::new(&super::FORMAT, DIALECTS));
        self.note_calls(Stamp { call_id: id, ..stamp });
        if let Some(call) = known.filter(|_| is_output) {
            self.answered(call, item);
        }
        read
    }

    /// In a sub-agent, a user message is its parent's.
    fn prompt(&mut self, message: Node<'_, 'a>) {
        self.agent.builder.end_batch();
        message.get("content").into_iter().flat_map(speech::texts).for_each(Node::mark_data);
        let Some(content) = message.get("content").filter(|_| self.agent.depth == 0) else {
            return;
        };
        let kinds =
            message.at(&["internal_chat_message_metadata_passthrough", "content_item_kinds"]);
        let Some(kinds) = kinds.filter(|kinds| kinds.items().count() == content.items().count())
        else {
            return speech::say_typed(&mut self.agent.builder, speech::texts(content));
        };
        let is_typed = |kind| word(kind).starts_with(b"user.") || word(kind) == b"unknown";
        let typed = content.items().zip(kinds.items()).filter(|&(_, kind)| is_typed(kind));
        speech::say_typed(
            &mut self.agent.builder,
            typed.filter_map(|(block, _)| block.get("text")),
        );
    }

    /// Whether this item is the latest call with its id, or that call's output, written again.
    fn repeats(&self, item: Node, call: usize, is_output: bool) -> bool {
        let step = &self.agent.builder.run.events[call];
        if is_output {
            return step.content.is_some() && step.content == item.get("output").map(chat::text_of);
        }
        step.content.is_none()
            && item.str("name").as_deref() == Some(step.name())
            && item.first_of(&["arguments", "input"]).map(Node::raw) == step.args()
    }

    fn note_calls(&mut self, stamp: Stamp<'a>) {
        let id = stamp.call_id.clone();
        for event in self.agent.stamp(stamp) {
            self.calls.extend(id.clone().map(|id| (id, event)));
            if self.agent.events()[event].name() == "spawn_agent" {
                self.agent.spawns.push(Spawn { event, ..Spawn::default() });
            }
        }
    }

    /// Reads the output that a call has just got. An event that came first is the surer.
    fn answered(&mut self, call: usize, item: Node) {
        let is_last = call + 1 == self.agent.events().len();
        let step = &mut self.agent.builder.run.events[call];
        if item.at(&["output", "success"]).and_then(Node::as_bool) == Some(false) {
            step.status = Status::Error;
        }
        // A script that got as far as another call has run, whatever stopped it then.
        if let Some(error) = output::script_error(step).filter(|_| is_last) {
            step.details_mut().message = Some(Json::string(&error));
        }
        if step.name() == "spawn_agent"
            && let Some(id) = output::spawned(step)
        {
            self.started(call, id.into());
        }
        let events = self.agent.events();
        let Some(outcome) = output::outcome(&events[call]) else { return };
        let polled = output::polled(&events[call]);
        let has_ended = match polled {
            Some(Handle::Process(_)) => matches!(outcome, Outcome::Exited(_)),
            _ => matches!(outcome, Outcome::Ended(_)),
        };
        let origin = polled.as_ref().filter(|_| has_ended).and_then(|it| self.running.remove(it));
        for index in [call].into_iter().chain(origin) {
            let step = &mut events[index];
            match outcome {
                _ if step.status != Status::Unset => {}
                Outcome::Exited(code) => set_exit_code(step, code),
                Outcome::Ended(status) => set_ended(step, status),
                Outcome::Running(_) | Outcome::Interrupted => set_running(step),
            }
        }
        if let (Outcome::Running(handle), None) = (outcome, polled) {
            self.running.insert(handle, call);
        }
    }

    fn started(&mut self, call: usize, thread: Text<'a>) {
        if let Some(spawn) = self.agent.spawn_at(call) {
            spawn.agent_id = Some(thread);
        }
    }

    fn event(&mut self, payload: Node<'_, 'a>, stamp: Stamp<'a>) {
        self.totals.extend(payload.at(&["info", "total_token_usage"]).and_then(spelling::tokens));
        // Newer rollouts have the outcome in a completed item.
        let item = payload
            .get("item")
            .filter(|_| payload.get("type").map(word) == Some(b"item_completed"));
        let Some(id) = item.map_or_else(|| payload.str("call_id"), |item| item.str("id")) else {
            return;
        };
        let outcome = item.unwrap_or(payload);
        if !self.calls.contains_key(&id)
            && let Some(step) = scripted_call(outcome)
        {
            self.scripted.push(self.agent.builder.run.events.len());
            self.agent.builder.push(step, outcome.offset(), None);
            self.agent.builder.expect_answer(Some(id.clone()));
            self.note_calls(Stamp { call_id: Some(id.clone()), ..stamp });
        }
        let Some(&call) = self.calls.get(&id) else { return };
        outcome.mark_data();
        let receiver = || outcome.get("receiver_thread_ids")?.items().next();
        let thread = outcome.first_of(&["new_thread_id", "agent_thread_id"]).or_else(receiver);
        thread.into_iter().for_each(|thread| self.started(call, thread.text()));
        take_outcome(&mut self.agent.events()[call], outcome);
    }
}
