//! A coding agent's hook. Each event is a new process, so the run so far comes from a journal.

mod claude;
mod codex;
mod event;
mod gemini;
mod host_log;
mod journal;
mod lines;
mod protocol;
mod session;

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

pub use self::event::HookEvent;
pub(super) use self::journal::Journal;
pub use self::protocol::HookHost;
use self::protocol::{Moment, Reply};
use self::session::Session;
use super::gaps::Host;
use crate::error::Error;
use crate::json::{Document, Node};
use crate::run::Event;
use crate::spec::Spec;
use crate::trace::CANNOT_RUN;

/// Answers the events that a [coding agent](HookHost) sends to a hook.
///
/// ```
/// use trajc::{Hook, HookEvent, Spec};
///
/// let (spec, journals) = (Spec::compile("never sh(\"git push\")")?, tempfile::tempdir()?);
/// let input = r#"{"hook_event_name": "PreToolUse", "session_id": "one",
///                 "tool_name": "Bash", "tool_input": {"command": "git push"}}"#;
/// let event = HookEvent::read(input.as_bytes()).unwrap();
/// let reply = Hook::new().answer(&event, Some(&spec), journals.path())?;
/// assert!(reply.unwrap().contains(r#""permissionDecision":"deny""#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Hook {
    shadow: bool,
    fail_open: bool,
}

impl Hook {
    /// A hook that denies a call if it breaks a rule or cannot be judged.
    pub fn new() -> Self {
        Self::default()
    }

    /// Records what would be denied, and denies nothing.
    pub fn shadow(self, shadow: bool) -> Self {
        Self { shadow, ..self }
    }

    /// Lets calls run while the spec or the journal is unusable.
    pub fn fail_open(self, fail_open: bool) -> Self {
        Self { fail_open, ..self }
    }

    fn fails_closed(self) -> bool {
        !self.shadow && !self.fail_open
    }

    /// Records the event in its session's journal, in the folder `journals`, and returns the JSON
    /// to print. `spec` is `None` while it does not compile; then print
    /// [`answer_failure`](Self::answer_failure) instead.
    ///
    /// # Errors
    ///
    /// If the event or the journal is unusable.
    pub fn answer(
        self,
        event: &HookEvent,
        spec: Option<&Spec>,
        journals: &Path,
    ) -> Result<Option<String>, Error> {
        Ok(event.json(&self.reply(event, spec, journals)?).map(|json| json.to_string()))
    }

    /// Like [`answer`](Self::answer), by an `earlier` version of a spec that no longer compiles
    /// because of `error`. The reply tells the user so, and after a call the agent, which may repair it.
    ///
    /// # Errors
    ///
    /// If the event or the journal is unusable.
    pub fn answer_by_earlier_spec(
        self,
        event: &HookEvent,
        earlier: &Spec,
        error: &dyn Display,
        journals: &Path,
    ) -> Result<Option<String>, Error> {
        let warning =
            format!("trajc: the spec is broken, so the last one that compiled applies.\n{error}");
        let is_told = match event.moment {
            Moment::Prompt | Moment::Stop => true,
            Moment::AfterRefusals => false,
            _ => !self.shadow,
        };
        let json = match self.reply(event, Some(earlier), journals)? {
            reply if !is_told => event.json(&reply),
            Reply::Notice(text) => event.json(&Reply::Notice(format!("{text}\n{warning}"))),
            Reply::Silence if event.moment == Moment::AfterCall => {
                event.json(&Reply::Notice(warning))
            }
            reply => {
                let mut json = event.json(&reply).unwrap_or_default();
                json["systemMessage"] = warning.into();
                Some(json)
            }
        };
        Ok(json.map(|json| json.to_string()))
    }

    fn reply(
        self,
        event: &HookEvent,
        spec: Option<&Spec>,
        journals: &Path,
    ) -> Result<Reply, Error> {
        if event.moment == Moment::Unknown {
            return Err(Error::UnknownHookEvent(event.name.clone()));
        }
        let document = Document::parse(event.text.as_str().into()).ok_or(Error::HookInput(None))?;
        let (input, moment) = (document.root(), event.moment);
        let lacks = |key| Error::HookInput(Some(key));
        input.str("hook_event_name").ok_or_else(|| lacks("hook_event_name"))?;
        let id = input.str("session_id").ok_or_else(|| lacks("session_id"))?;
        if spec.is_none() && moment.proposes_a_call() && self.fails_closed() {
            // The call will not run, so it is no part of the run.
            return Ok(self.failure(event, &"there is no spec"));
        }
        let mut journal = Journal::open(journals, &id)?;
        let guard = spec.map(|spec| Host::Hook.guard(spec));
        let mut session = Session::new(&mut journal, guard, self.shadow);
        session.replay()?;
        let reply = follow(&mut session, event, input)?;
        // A full disk is no reason to let a forbidden call through.
        journal
            .save()
            .or_else(|it| if matches!(reply, Reply::Deny(_)) { Ok(()) } else { Err(it) })?;
        Ok(if self.shadow { Reply::Silence } else { reply })
    }

    /// The JSON to print when the event could not be judged, because of `error`.
    pub fn answer_failure(self, event: &HookEvent, error: &dyn Display) -> Option<String> {
        event.json(&self.failure(event, error)).map(|json| json.to_string())
    }

    /// For an event that proposes a call under a name that its host is not known to have, and so
    /// could not be judged: what to print to standard error, before exiting with status 2.
    /// Print no JSON, since a host that finds no denial of its own kind in it runs the call.
    pub fn block_unknown(self, event: &HookEvent) -> Option<String> {
        let error = Error::UnknownHookEvent(event.name.clone());
        (event.moment == Moment::Unknown && self.fails_closed())
            .then(|| format!("{CANNOT_RUN} Tell the user: {error}"))
    }

    fn failure(self, event: &HookEvent, error: &dyn Display) -> Reply {
        match event.moment {
            moment if moment.proposes_a_call() && self.fails_closed() => {
                Reply::Deny(format!("{CANNOT_RUN} Tell the user:\n{error}"))
            }
            // Once a turn is enough to keep a dead guard from going unnoticed.
            Moment::Prompt | Moment::Stop | Moment::Unknown => {
                Reply::Notice(format!("The trajc guard cannot run:\n{error}"))
            }
            _ => Reply::Silence,
        }
    }

    /// The block for Claude Code's settings that makes it run the shell command `command` as this hook.
    pub fn settings(self, command: &str, timeout: Duration) -> String {
        self.settings_for(HookHost::ClaudeCode, command, timeout)
    }

    /// Like [`settings`](Self::settings), for any host.
    pub fn settings_for(self, host: HookHost, command: &str, timeout: Duration) -> String {
        format!("{:#}", host.protocol().settings(command, timeout, self.fails_closed()))
    }
}

/// Shows the session what `event` tells of. `input` is its JSON.
fn follow(session: &mut Session, event: &HookEvent, input: Node) -> Result<Reply, Error> {
    let host = event.host.protocol();
    let call = || protocol::call(input).ok_or(Error::HookInput(Some("tool_name")));
    let late_outcomes = (host.late_outcomes)(input, event.moment, session);
    session.finish_late(late_outcomes);
    Ok(match event.moment {
        Moment::BeforeCall => session.propose(&call()?, host.can_ask),
        Moment::BeforeSkillCommand => {
            let call = call()?;
            let reply = session.propose(&call, false);
            session.finish_late(Vec::from_iter(call.id.map(|id| (id, Event::step("")))));
            reply
        }
        Moment::AfterCall => session.finish(call()?, (host.outcome)(input)),
        Moment::AfterRefusals | Moment::Unknown => Reply::Silence,
        Moment::Prompt => {
            let typed = protocol::prompt(input);
            if typed.is_some() {
                session.end_turn();
            }
            session.hear(typed)
        }
        Moment::Stop => {
            session.end_turn();
            let last_words = input.str(host.last_words).map(|text| Event::assistant(&text));
            session.stop(last_words, input.is_set("stop_hook_active"))
        }
    })
}
