//! What a hook has to know of a coding agent, and what all of them have in common.

use std::time::Duration;

use serde_json::{Value, json};

use super::session::Session;
use super::{claude, codex, gemini};
use crate::json::{Json, Node};
use crate::run::Event;
use crate::trace::{CANNOT_RUN, UNFINISHED, is_injected};

/// A coding agent that can run a [`Hook`](crate::Hook).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HookHost {
    /// Claude Code.
    #[default]
    ClaudeCode,
    /// Codex CLI.
    Codex,
    /// Gemini CLI.
    GeminiCli,
}

impl HookHost {
    pub(super) fn protocol(self) -> &'static Protocol {
        match self {
            Self::ClaudeCode => &claude::PROTOCOL,
            Self::Codex => &codex::PROTOCOL,
            Self::GeminiCli => &gemini::PROTOCOL,
        }
    }
}

pub struct Protocol {
    /// The events for which the hook has to run.
    pub events: &'static [(&'static str, Moment)],
    /// Whether a call waits for the person if the hook says so.
    pub can_ask: bool,
    /// How the call of an [`AfterCall`](Moment::AfterCall) event ended.
    pub outcome: fn(Node) -> Event<'static>,
    /// What an event, or the log that it names, says of earlier calls that have no status yet.
    pub late_outcomes: fn(Node, Moment, &Session) -> Outcomes,
    /// The key of the agent's last message in a [`Stop`](Moment::Stop) event.
    pub last_words: &'static str,
    /// The JSON for a reply to the event with this name. `None` prints nothing.
    pub reply: fn(&Reply, &str, Moment) -> Option<Value>,
    pub timeout_unit: Duration,
    /// Whether exit status 2 blocks a call only if a reason was printed too.
    pub blocks_only_with_reason: bool,
}

/// Each with its call's id.
pub type Outcomes = Vec<(String, Event<'static>)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    BeforeCall,
    /// The host runs a command for a skill. It can neither ask first, nor tell how that ended.
    BeforeSkillCommand,
    AfterCall,
    /// It may tell of calls that were refused, and so have no `AfterCall`.
    AfterRefusals,
    Prompt,
    Stop,
    /// An event that the host is not known to have, and that seems to propose a call.
    Unknown,
}

impl Moment {
    pub fn proposes_a_call(self) -> bool {
        matches!(self, Self::BeforeCall | Self::BeforeSkillCommand | Self::Unknown)
    }
}

pub enum Reply {
    /// Not `allow`, which would skip the user's own permission prompt.
    Silence,
    Deny(String),
    /// For the user to read, who then decides.
    Ask(String),
    /// Sends an agent that wants to stop back to work.
    GoOn(String),
    /// For the agent and the user to read.
    Notice(String),
}

pub struct Call {
    pub id: Option<String>,
    pub step: Event<'static>,
}

pub fn call(input: Node) -> Option<Call> {
    let mut step = Event::step(input.str("tool_name").filter(|name| !name.is_empty())?);
    step.args = input.get("tool_input").map(|args| args.json().compact());
    if let Some(id) = input.get("agent_id") {
        step = step.with_agent(&input.get("agent_type").unwrap_or(id).text(), 1);
    }
    step.details_mut().cwd = input.get("cwd").map(Node::json).filter(Json::is_string);
    let id = input.get("tool_use_id").map(|id| id.text().into_owned());
    Some(Call { id, step: step.into_owned() })
}

/// What the user typed. Hosts put context before it, and submit notifications and this hook's own
/// reminders as prompts too.
pub fn prompt(input: Node) -> Option<Event<'static>> {
    let whole = input.get("prompt")?.text();
    let typed = std::iter::successors(Some(&*whole), |text| after_context(text)).last()?;
    let is_the_host_s = is_injected(typed) || typed.starts_with(UNFINISHED);
    (!is_the_host_s && (!typed.is_empty() || whole.is_empty())).then(|| Event::user(typed))
}

fn after_context(text: &str) -> Option<&str> {
    let (tag, rest) = text.strip_prefix('<')?.split_once('>')?;
    let is_context = tag.starts_with("ide_") || matches!(tag, "system-reminder" | "hook_context");
    is_context.then(|| Some(rest.split_once(&format!("</{tag}>"))?.1.trim_start()))?
}

/// A notice for the user, and for the agent too if the event named `event` can carry that.
pub fn notice(text: &str, event: Option<&str>) -> Value {
    let mut json = json!({"systemMessage": text});
    if let Some(event) = event {
        json["hookSpecificOutput"] = json!({"hookEventName": event, "additionalContext": text});
    }
    json
}

impl Protocol {
    /// The block for the host's settings. With `fails_closed`, a program that is killed or gone
    /// blocks the call, by status 2.
    pub fn settings(&self, command: &str, timeout: Duration, fails_closed: bool) -> Value {
        let timeout = timeout.div_duration_f64(self.timeout_unit) as u64;
        let entry = |&(name, moment): &(&str, Moment)| {
            let command = match fails_closed && moment.proposes_a_call() {
                true if self.blocks_only_with_reason => {
                    format!("{command} || {{ echo '{CANNOT_RUN}' >&2; exit 2; }}")
                }
                true => format!("{command} || exit 2"),
                false => command.to_owned(),
            };
            let mut group =
                json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]});
            if matches!(moment, Moment::BeforeCall | Moment::AfterCall) {
                group["matcher"] = "*".into();
            }
            (name.to_owned(), json!([group]))
        };
        json!({"hooks": serde_json::Map::from_iter(self.events.iter().map(entry))})
    }
}
