//! Finds out which host has sent an event, and what the event is about.

use std::io::Read;

use foldhash::HashMap;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::protocol::{HookHost, Moment, Reply};
use crate::limits;
use crate::trace::plain_text;

/// It comes after the call's own event, which has been judged.
const ALREADY_JUDGED: &str = "PermissionRequest";

/// Keys under which some host names a call, and those that show that the call is over.
const CALL_KEYS: &[&str] = &[
    "tool_name",
    "tool_input",
    "tool",
    "tool_call",
    "tool_calls",
    "toolName",
    "toolCall",
    "command",
];
const OUTCOME_KEYS: &[&str] = &["tool_response", "tool_output", "tool_result", "toolResult"];

/// What a coding agent sent to its hook. [`Hook`](crate::Hook) has an example.
#[derive(Clone, Debug)]
pub struct HookEvent {
    /// Empty if it could not be read.
    pub(super) text: String,
    pub(super) host: HookHost,
    pub(super) name: String,
    pub(super) moment: Moment,
}

/// serde skips values at any depth, so a result past our limits does not hide its event.
#[derive(serde::Deserialize)]
struct Name {
    hook_event_name: String,
}
type Keys = HashMap<String, IgnoredAny>;

impl HookEvent {
    /// `None` for an event that is of no concern to a guard. Input that cannot be read is taken
    /// for a proposed call, so that it is denied.
    pub fn read(input: impl Read) -> Option<Self> {
        Self::read_from(None, input)
    }

    /// Like [`read`](Self::read). A `host` overrules what the event itself suggests.
    pub fn read_from(host: Option<HookHost>, input: impl Read) -> Option<Self> {
        let mut bytes = Vec::new();
        let read = plain_text(input)
            .and_then(|input| input.take(limits::RUN_BYTES as u64).read_to_end(&mut bytes));
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let parsed = serde_json::from_str::<Keys>(&text)
            .and_then(|keys| Ok((serde_json::from_str::<Name>(&text)?.hook_event_name, keys)));
        let (host, name, moment) = match parsed {
            Ok((name, keys)) => {
                let host = host.unwrap_or_else(|| sender(&name, &keys));
                let unknown = || proposes_a_call(&name, &keys).then_some(Moment::Unknown);
                let moment = moment(host, &name).or_else(unknown)?;
                (host, name, moment)
            }
            Err(_) => {
                let host = host.unwrap_or_default();
                let (name, moment) =
                    *host.protocol().events.iter().find(|it| it.1 == Moment::BeforeCall)?;
                (host, name.to_owned(), moment)
            }
        };
        Some(Self { text: read.map_or(String::new(), |_| text), host, name, moment })
    }

    pub(super) fn json(&self, reply: &Reply) -> Option<Value> {
        (self.host.protocol().reply)(reply, &self.name, self.moment)
    }
}

fn moment(host: HookHost, name: &str) -> Option<Moment> {
    host.protocol().events.iter().find(|it| it.0 == name).map(|it| it.1)
}

/// Codex has some of Claude Code's events, with a `turn_id`. Gemini CLI has names of its own.
fn sender(name: &str, keys: &Keys) -> HookHost {
    if moment(HookHost::GeminiCli, name).is_some() {
        HookHost::GeminiCli
    } else if keys.contains_key("turn_id") && moment(HookHost::Codex, name).is_some() {
        HookHost::Codex
    } else {
        HookHost::ClaudeCode
    }
}

fn proposes_a_call(name: &str, keys: &Keys) -> bool {
    let has = |wanted: &[&str]| wanted.iter().any(|&key| keys.contains_key(key));
    let is_later = ["post", "after"].iter().any(|start| name.to_lowercase().starts_with(start));
    has(CALL_KEYS) && !has(OUTCOME_KEYS) && !is_later && name != ALREADY_JUDGED
}
