//! The lines of one agent.

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::tasks::Tasks;
use crate::json::{Json, Kind, Node};
use crate::run::Status;
use crate::trace::chat::{self, Turn};
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::Registry;
use crate::trace::formats::anthropic;
use crate::trace::logs::agent::{self, Agent, Spawn, Stamp, Text};
use crate::trace::logs::speech::{self, is_injected};
use crate::trace::spelling::{self, word};

static DIALECTS: Registry = &[&anthropic::FORMAT];

/// The tools that start a sub-agent.
const SPAWNING: [&str; 2] = ["Agent", "Task"];

#[derive(Default)]
pub struct Transcript<'a> {
    pub agent: Agent<'a>,
    pub tasks: Tasks<'a>,
    /// Each line of a message repeats its usage, and the last has the full count.
    pub tokens: HashMap<Text<'a>, u64>,
    /// A resumed session may write its earlier lines again.
    lines: HashSet<Text<'a>>,
    calls: HashMap<Text<'a>, Calls>,
    milliseconds: f64,
}

/// The calls that have one id.
#[derive(Default)]
struct Calls {
    unanswered: Vec<usize>,
    answered: Option<usize>,
}

impl<'a> Transcript<'a> {
    pub fn new(offset: usize, depth: u32, session: Option<Text<'a>>) -> Self {
        let mut agent = Agent::new(offset, depth);
        agent.builder.run.case = session;
        Self { agent, ..Self::default() }
    }

    pub fn add(&mut self, line: Node<'_, 'a>, time: Option<Timestamp>) -> ReadResult {
        let stamp = Stamp { time, line: line.offset(), may_be_copy: true, ..Stamp::default() };
        self.agent.builder.time = agent::time(line);
        self.agent.cwd = line.get("cwd").map(Node::json).or(self.agent.cwd.take());
        let name = || line.first_of(&["subagent_type", "attributionAgent"]).map(Node::json);
        if self.agent.depth > 0 && self.agent.name.is_none() {
            self.agent.name = name();
        }
        match line.first_of(&["type", "role"]).map(word).unwrap_or_default() {
            b"user" | b"assistant" | b"message" => return self.message(line, stamp),
            b"attachment" => self.attachment(line, stamp),
            b"queue-operation" => line.get("content").into_iter().for_each(|content| {
                content.mark_data();
                self.notices(content);
            }),
            b"result" => self.result(line),
            b"progress" | b"tool_progress" => line.mark_copy(),
            b"system" => {
                self.tasks.hear_system(line);
                self.agent.builder.name_model(line.get("model"));
            }
            _ => {}
        }
        Ok(())
    }

    fn is_new(&mut self, uuid: Option<Text<'a>>) -> bool {
        uuid.is_none_or(|uuid| self.lines.insert(uuid))
    }

    fn message(&mut self, line: Node<'_, 'a>, stamp: Stamp<'a>) -> ReadResult {
        let message = (line.get("message").or(line.has("role").then_some(line)))
            .ok_or_else(|| Problem::expected("a line with a `message`", line))?;
        let content = message.get("content").unwrap_or(message);
        if !self.is_new(line.str("uuid")) || self.repeats_results(content) {
            content.mark_data();
            return Ok(());
        }
        let id = message.str("id");
        let label = id.clone().unwrap_or_else(|| line.offset().to_string().into());
        if let Some(tokens) = message.get("usage").and_then(spelling::tokens) {
            self.tokens.insert(label.clone(), tokens);
        }
        let builder = &mut self.agent.builder;
        builder.name_model(message.get("model"));
        let is_injected = match self.agent.depth > 0 || is_generated(line) {
            true => |_: &str| true,
            false => is_injected as fn(&str) -> bool,
        };
        let mut turn = Turn {
            batch: Some(label),
            is_injected,
            counts_tokens: false,
            ..Turn::new(&super::FORMAT, DIALECTS)
        };
        let outcome = chat::message_as(builder, message, line.get("type"), &mut turn);
        // The host writes its own errors as messages of this model.
        builder.run.meta.retain(|(_, value)| value.raw() != "\"<synthetic>\"");
        let new = self.agent.stamp(Stamp { record: id.or_else(|| line.str("uuid")), ..stamp });
        self.note_calls(content, new);
        if line.first_of(&["type", "role"]).map(word) == Some(b"user") {
            self.notices(content);
            if self.agent.depth > 0 && self.agent.prompt.is_none() {
                self.agent.prompt = speech::texts(content).next().map(Node::text);
            }
        }
        let details = line.first_of(&["toolUseResult", "tool_use_result"]);
        self.note_results(content, details.filter(|details| details.is(Kind::Object)));
        outcome
    }

    /// Whether it has only results that their calls already have.
    fn repeats_results(&self, content: Node) -> bool {
        let is_known = |block: Node| {
            let calls = self.calls.get(&*block.str("tool_use_id")?)?;
            let call = calls.answered.filter(|_| calls.unanswered.is_empty())?;
            let result = block.get("content").map_or(Json::string(""), chat::text_of);
            Some(self.agent.builder.run.events[call].content == Some(result))
        };
        content.items().map(is_known).reduce(|all, this| all.min(this)) == Some(Some(true))
    }

    /// Finds the block that each of the `new` events came from.
    fn note_calls(&mut self, content: Node<'_, 'a>, new: std::ops::Range<usize>) {
        let mut blocks = content.items();
        for index in new {
            let event = &self.agent.builder.run.events[index];
            let is_source = |block: &Node| block.offset() == event.offset as usize;
            let Some(block) = event.is_step().then(|| blocks.find(is_source)).flatten() else {
                continue;
            };
            if SPAWNING.contains(&event.name()) {
                let prompt = block.at(&["input", "prompt"]).map(Node::text);
                let name = block.at(&["input", "subagent_type"]).map(Node::json);
                self.agent.spawns.push(Spawn { event: index, prompt, name, ..Spawn::default() });
            }
            let stamp = &mut self.agent.stamps[index];
            stamp.call_id = block.str("id");
            match stamp.call_id.clone() {
                Some(id) => self.calls.entry(id).or_default().unanswered.push(index),
                // Nothing would tell a copy of it from the same call made again.
                None => stamp.record = None,
            }
        }
    }

    /// `details` is what the host kept of a result beside its text.
    fn note_results(&mut self, content: Node<'_, 'a>, details: Option<Node<'_, 'a>>) {
        let results = content.items().filter_map(|block| block.str("tool_use_id"));
        let details = details.filter(|_| results.clone().count() == 1);
        for id in results {
            let Some(calls) = self.calls.get_mut(&id) else { continue };
            let Some(index) = calls.unanswered.pop() else { continue };
            calls.answered = Some(index);
            let step = &mut self.agent.events()[index];
            if details.is_some_and(|it| it.is_set("is_error") || it.is_set("isError")) {
                step.status = Status::Error;
            }
            self.tasks.hear_result(step, index, details, content.offset());
            if let (Some(spawn), Some(details)) = (self.agent.spawn_at(index), details) {
                spawn.agent_id = details.str("agentId");
                spawn.name = details.get("agentType").map(Node::json).or(spawn.name.take());
                spawn.made_no_calls =
                    details.get("totalToolUseCount").and_then(spelling::whole_number) == Some(0);
            }
        }
    }

    fn notices(&mut self, content: Node<'_, 'a>) {
        speech::texts(content).for_each(|text| self.tasks.hear_text(text));
    }

    /// What arrives while the agent works is attached to its next turn.
    fn attachment(&mut self, line: Node<'_, 'a>, stamp: Stamp<'a>) {
        let is_queued = |it: &Node| it.get("type").map(word) == Some(b"queued_command");
        let Some(queued) = line.get("attachment").filter(is_queued) else { return };
        let Some(prompt) = queued.get("prompt") else { return };
        if !self.is_new(line.str("uuid")) || !self.is_new(queued.str("source_uuid")) {
            return;
        }
        self.notices(prompt);
        let is_prompt = queued.get("commandMode").is_none_or(|mode| word(mode) == b"prompt");
        if self.agent.depth == 0 && is_prompt && !is_generated(line) && !is_generated(queued) {
            speech::say_typed(&mut self.agent.builder, speech::texts(prompt));
            self.agent.stamp(stamp);
        }
    }

    fn result(&mut self, line: Node<'_, 'a>) {
        let run = &mut self.agent.builder.run;
        run.output = line.get("result").map(Node::data);
        // The cost is a running total, and the duration is one turn's.
        run.cost = line.get("total_cost_usd").map(Node::json).or(run.cost.take());
        if let Some(milliseconds) = line.get("duration_ms").and_then(spelling::float) {
            self.milliseconds += milliseconds;
            run.duration = Some(Json::from_value(self.milliseconds / 1e3));
        }
        run.meta.extend(
            ["subtype", "is_error", "num_turns"]
                .iter()
                .filter_map(|key| line.get(key))
                .map(|member| (member.key(), member.json())),
        );
    }
}

/// Whether the host says that no person wrote this prompt.
fn is_generated(prompt: Node) -> bool {
    prompt.members().any(|member| match member.raw_key() {
        _ if member.is(Kind::Null) => false,
        b"isMeta" | b"isCompactSummary" | b"isSynthetic" => member.as_bool() == Some(true),
        b"origin" => word(member.get("kind").unwrap_or(member)) != b"human",
        b"promptSource" => word(member) == b"system",
        b"turnOrigin" => matches!(word(member), b"peer" | b"scheduled" | b"task_notification"),
        b"scheduledTaskId" => true,
        _ => false,
    })
}
