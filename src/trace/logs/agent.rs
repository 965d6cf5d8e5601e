//! What one agent of a conversation did, with what it takes to merge it with the others.

use std::borrow::Cow;

use jiff::Timestamp;

use crate::json::{Json, Node};
use crate::run::Event;
use crate::trace::builder::Builder;
use crate::trace::spelling;

pub type Text<'a> = Cow<'a, str>;

#[derive(Default)]
pub struct Agent<'a> {
    pub builder: Builder<'a>,
    /// One for each event.
    pub stamps: Vec<Stamp<'a>>,
    pub spawns: Vec<Spawn<'a>>,
    /// What the log calls this sub-agent.
    pub id: Option<Text<'a>>,
    /// The id of the call that started it.
    pub started_by: Option<Text<'a>>,
    /// What its parent asked of it.
    pub prompt: Option<Text<'a>>,
    /// Its `@agent`, if its own lines give one.
    pub name: Option<Json<'a>>,
    /// 0 for the main agent. A sub-agent's is worked out again once its parent is known.
    pub depth: u32,
    /// Its lines stand among its parent's, in the order in which they happened.
    pub is_inline: bool,
    /// The working folder of the steps that are stamped now.
    pub cwd: Option<Json<'a>>,
}

/// Where an event came from.
#[derive(Clone, Default)]
pub struct Stamp<'a> {
    pub time: Option<Timestamp>,
    /// The offset of its line.
    pub line: usize,
    /// What a copy of its line would have too, such as a message's id.
    pub record: Option<Text<'a>>,
    pub call_id: Option<Text<'a>>,
    /// Whether it counts as a copy if another event has the same record and content.
    pub may_be_copy: bool,
}

/// A call that starts a sub-agent.
#[derive(Default)]
pub struct Spawn<'a> {
    /// Its index among the events.
    pub event: usize,
    pub agent_id: Option<Text<'a>>,
    pub prompt: Option<Text<'a>>,
    pub name: Option<Json<'a>>,
    /// The log says that the sub-agent called no tool, so nothing is lost without its lines.
    pub made_no_calls: bool,
}

impl<'a> Agent<'a> {
    pub fn new(offset: usize, depth: u32) -> Self {
        Self { builder: Builder::new(offset), depth, ..Self::default() }
    }

    pub fn events(&mut self) -> &mut [Event<'a>] {
        &mut self.builder.run.events
    }

    /// Stamps the events that were added since last time, and returns their indices.
    pub fn stamp(&mut self, stamp: Stamp<'a>) -> std::ops::Range<usize> {
        let new = self.stamps.len()..self.builder.run.events.len();
        self.stamps.resize(new.end, stamp);
        if self.cwd.is_some() {
            let events = self.builder.run.events.iter_mut().skip(new.start);
            events.filter(|it| it.is_step()).for_each(|it| it.details_mut().cwd = self.cwd.clone());
        }
        new
    }

    pub fn spawn_at(&mut self, event: usize) -> Option<&mut Spawn<'a>> {
        let index = self.spawns.binary_search_by_key(&event, |spawn| spawn.event).ok()?;
        self.spawns.get_mut(index)
    }
}

pub fn time(line: Node) -> Option<Timestamp> {
    spelling::timestamp(line.get("timestamp")?)
}

#[cfg(test)]
mod tests {
    /// The model, and the time and working folder of the last step.
    fn facts(text: &str) -> String {
        let run = crate::trace::read_runs(text.as_bytes()).next().unwrap().unwrap();
        let (_, model) = run.meta.iter().find(|(key, _)| key == "model").unwrap();
        let step = run.steps().last().unwrap().details();
        let time = step.time.map(|time| time.to_string()).unwrap_or_default();
        format!("{} {time} {}", model.text(), step.cwd.as_ref().unwrap().text())
    }

    #[test]
    fn steps_have_their_time_and_working_folder() {
        let claude = r#"
            {"type": "assistant", "cwd": "/", "message": {"model": "<synthetic>", "content": "Oh"}}
            {"type": "assistant", "cwd": "/app", "timestamp": "2026-03-01T10:00:00Z", "message":
                {"model": "small", "content": [{"type": "tool_use", "id": "a", "name": "Read"}]}}"#;
        let codex = r#"
            {"type": "session_meta", "payload": {"id": "s", "cwd": "/"}}
            {"type": "turn_context", "payload": {"model": "small", "cwd": "/app"}}
            {"type": "response_item", "timestamp": "2026-03-01T10:00:00Z", "payload":
                {"type": "function_call", "call_id": "a", "name": "shell", "arguments": "{}"}}"#;
        for text in [claude, codex] {
            assert_eq!(facts(text), "small 2026-03-01T10:00:00Z /app");
        }
        for file in [
            "copilot.jsonl",
            "cursor-stream.jsonl",
            "opencode.jsonl",
            "openhands.json",
            "swe-agent.json",
            "mini-swe-agent-2.json",
        ] {
            let text = std::fs::read_to_string(format!("tests/fixtures/{file}")).unwrap();
            assert!(facts(&text).ends_with(" /app"), "{file}");
        }
    }
}
