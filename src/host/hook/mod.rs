//! A coding agent's hook. Each event is a new process, so the run so far comes from a journal.

mod claude;
mod journal;
mod session;

use std::fmt::Display;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use self::claude::{Moment, Reply};
use self::journal::Journal;
use self::session::Session;
use super::gaps::Host;
use crate::error::Error;
use crate::json::Document;
use crate::limits;
use crate::spec::Spec;
use crate::trace::{CANNOT_RUN, plain_text};

/// What a coding agent sent to its hook. [`Hook`] has an example.
#[derive(Clone, Debug)]
pub struct HookEvent {
    /// Empty if it could not be read.
    text: String,
    moment: Moment,
}

impl HookEvent {
    /// `None` for an event that is of no concern to a guard. Input that cannot be read is taken
    /// for a proposed call, so that it is denied.
    pub fn read(input: impl Read) -> Option<Self> {
        let mut bytes = Vec::new();
        let read = plain_text(input)
            .and_then(|input| input.take(limits::RUN_BYTES as u64).read_to_end(&mut bytes));
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let moment = claude::moment(&text)?;
        Some(Self { text: read.map_or(String::new(), |_| text), moment })
    }
}

/// Answers the events that Claude Code sends to a hook.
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
        let document = Document::parse(event.text.as_str().into()).ok_or(Error::HookInput(None))?;
        let (input, moment) = (document.root(), event.moment);
        let lacks = |key| Error::HookInput(Some(key));
        input.str("hook_event_name").ok_or_else(|| lacks("hook_event_name"))?;
        let id = input.str("session_id").ok_or_else(|| lacks("session_id"))?;
        if spec.is_none() && moment == Moment::BeforeCall && self.fails_closed() {
            // The call will not run, so it is no part of the run.
            return Ok(self.answer_failure(event, &"there is no spec"));
        }
        let (mut journal, text) = Journal::open(journals, &id)?;
        let entries = journal.entries(&text)?;
        let guard = spec.map(|spec| Host::Hook.guard(spec));
        let mut session = Session::new(&mut journal, guard, self.shadow);
        session.replay(entries);
        let call = || claude::call(input).ok_or_else(|| lacks("tool_name"));
        let reply = match moment {
            Moment::BeforeCall => session.propose(&call()?),
            Moment::AfterSuccess => session.finish(call()?, claude::outcome(input, true)),
            Moment::AfterFailure => session.finish(call()?, claude::outcome(input, false)),
            Moment::Prompt => {
                session.finish_late(claude::late_outcomes(input));
                session.hear(claude::prompt(input))
            }
            Moment::Stop => session.stop(claude::last_words(input), claude::was_sent_back(input)),
        };
        // A full disk is no reason to let a forbidden call through.
        journal
            .save()
            .or_else(|it| if matches!(reply, Reply::Deny(_)) { Ok(()) } else { Err(it) })?;
        Ok(reply.json(moment).filter(|_| !self.shadow).map(|json| json.to_string()))
    }

    /// The JSON to print when the event could not be judged, because of `error`.
    pub fn answer_failure(self, event: &HookEvent, error: &dyn Display) -> Option<String> {
        let reply = match event.moment {
            Moment::BeforeCall if self.fails_closed() => {
                Reply::Deny(format!("{CANNOT_RUN} Tell the user:\n{error}"))
            }
            // Once a turn is enough to keep a dead guard from going unnoticed.
            Moment::Prompt | Moment::Stop => {
                Reply::Notice(format!("The trajc guard cannot run:\n{error}"))
            }
            _ => Reply::Silence,
        };
        reply.json(event.moment).map(|json| json.to_string())
    }

    /// The block for the host's settings that makes it run the shell command `command` as this hook.
    pub fn settings(self, command: &str, timeout: Duration) -> String {
        // Status 2 blocks the call, which covers a program that is killed or gone.
        let or_block = if self.fails_closed() { " || exit 2" } else { "" };
        let settings =
            claude::settings(command, &format!("{command}{or_block}"), timeout.as_secs());
        format!("{settings:#}")
    }
}
