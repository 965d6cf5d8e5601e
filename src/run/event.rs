//! Steps, messages and spans.

use std::borrow::Cow;

use crate::json::Json;

/// What an [`Event`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// A tool call with its outcome. Only steps are numbered and counted.
    Step,
    /// Something that a person said.
    User,
    /// Something that the agent said.
    Assistant,
    /// A traced operation that is not a tool call.
    Span,
}

/// How a step or a span ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// The trace does not say. This is neither success nor failure.
    #[default]
    Unset,
    /// It succeeded.
    Ok,
    /// It failed.
    Error,
}

impl Status {
    pub(crate) const ALL: [Self; 3] = [Self::Unset, Self::Ok, Self::Error];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Unset => "unset",
            Self::Ok => "ok",
            Self::Error => "error",
        }
    }

    pub(crate) fn from_success(success: bool) -> Self {
        if success { Self::Ok } else { Self::Error }
    }
}

/// One thing that happened in a run.
///
/// ```
/// use serde_json::json;
/// use trajc::{Event, Status};
///
/// let step = Event::step("refund").with_args(json!({"id": "A-1"})).with_status(Status::Ok);
/// assert_eq!(step.name(), "refund");
/// assert_eq!(step.args(), Some(r#"{"id":"A-1"}"#));
/// ```
#[derive(Clone, Debug)]
pub struct Event<'a> {
    pub(crate) kind: EventKind,
    pub(crate) status: Status,
    /// The trace shows that it began, and never that it ended.
    pub(crate) unfinished: bool,
    /// Our own guard refused it, so it never ran.
    pub(crate) denied: bool,
    pub(crate) name: Cow<'a, str>,
    pub(crate) args: Option<Json<'a>>,
    /// A step's result, or a message's text.
    pub(crate) content: Option<Json<'a>>,
    /// Steps that were issued together have the same number, which is never 0.
    pub(crate) batch: u32,
    pub(crate) batch_size: u32,
    /// Where it stands in the text that it was read from.
    pub(crate) offset: u32,
    details: Option<Box<Details<'a>>>,
}

/// What few events have, kept apart so that the others stay small.
#[derive(Clone, Debug, Default)]
pub(crate) struct Details<'a> {
    pub tool_type: Option<Json<'a>>,
    pub code: Option<Json<'a>>,
    pub message: Option<Json<'a>>,
    pub duration: Option<Json<'a>>,
    pub agent: Option<Json<'a>>,
    pub depth: u32,
    /// The working folder when it was issued.
    pub cwd: Option<Json<'a>>,
    /// The run's first working folder, if the agent has left it.
    pub run_folder: Option<Json<'a>>,
    /// When it was issued.
    pub time: Option<jiff::Timestamp>,
    /// It is a program, and each call that it makes is a step of its own.
    pub has_steps: bool,
}

impl<'a> Event<'a> {
    pub(crate) fn new(kind: EventKind, name: impl Into<Cow<'a, str>>) -> Self {
        Self {
            kind,
            status: Status::Unset,
            unfinished: false,
            denied: false,
            name: name.into(),
            args: None,
            content: None,
            batch: 0,
            batch_size: 1,
            offset: 0,
            details: None,
        }
    }

    pub(crate) fn message(kind: EventKind, text: Json<'a>) -> Self {
        Self { content: Some(text), ..Self::new(kind, "") }
    }

    /// A call of `tool`.
    pub fn step(tool: impl Into<Cow<'a, str>>) -> Self {
        Self::new(EventKind::Step, tool)
    }

    /// A traced operation that is not a tool call.
    pub fn span(name: impl Into<Cow<'a, str>>) -> Self {
        Self::new(EventKind::Span, name)
    }

    /// A message from a person.
    pub fn user(text: &str) -> Self {
        Self::message(EventKind::User, Json::string(text))
    }

    /// A message from the agent.
    pub fn assistant(text: &str) -> Self {
        Self::message(EventKind::Assistant, Json::string(text))
    }

    /// Sets the arguments. A string that holds JSON counts as that JSON.
    #[must_use]
    pub fn with_args(self, args: impl Into<serde_json::Value>) -> Self {
        Self { args: Some(Json::from_value(args)), ..self }
    }

    /// Sets `@result`. The status stays as it is.
    #[must_use]
    pub fn with_result(self, result: impl Into<serde_json::Value>) -> Self {
        Self { content: Some(Json::from_value(result)), ..self }
    }

    /// Sets the status.
    #[must_use]
    pub fn with_status(self, status: Status) -> Self {
        Self { status, ..self }
    }

    /// Sets `@code`.
    #[must_use]
    pub fn with_code(mut self, code: impl Into<serde_json::Value>) -> Self {
        self.details_mut().code = Some(Json::from_value(code));
        self
    }

    /// Sets `@message`.
    #[must_use]
    pub fn with_message(mut self, message: &str) -> Self {
        self.details_mut().message = Some(Json::string(message));
        self
    }

    /// Sets `@type`.
    #[must_use]
    pub fn with_type(mut self, tool_type: &str) -> Self {
        self.details_mut().tool_type = Some(Json::string(tool_type));
        self
    }

    /// Sets `@duration`.
    #[must_use]
    pub fn with_duration(mut self, duration: std::time::Duration) -> Self {
        self.details_mut().duration = Some(Json::from_value(duration.as_secs_f64()));
        self
    }

    /// Sets when it was issued. A time outside the years -9999 to 9999 is none.
    #[must_use]
    pub fn with_time(mut self, time: std::time::SystemTime) -> Self {
        self.details_mut().time = time.try_into().ok();
        self
    }

    /// Sets `@agent` and `@depth`.
    #[must_use]
    pub fn with_agent(mut self, agent: &str, depth: u32) -> Self {
        let details = self.details_mut();
        (details.agent, details.depth) = (Some(Json::string(agent)), depth);
        self
    }

    /// What it is.
    pub fn kind(&self) -> EventKind {
        self.kind
    }

    /// The tool's or span's name. A message's is empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The status that the trace states, before any `error when`.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The arguments, as JSON text.
    pub fn args(&self) -> Option<&str> {
        self.args.as_ref().map(Json::raw)
    }

    /// A message's text or a step's result: a string decoded, anything else as compact JSON.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        self.content.as_ref().map(Json::text)
    }

    /// Replaces all that is known only once a call has ended.
    pub(crate) fn take_outcome(&mut self, outcome: Self) {
        (self.status, self.content) = (outcome.status, outcome.content);
        self.unfinished = outcome.unfinished;
        if self.details.is_some() || outcome.details.is_some() {
            let (mine, theirs) = (self.details_mut(), *outcome.details.unwrap_or_default());
            (mine.code, mine.message, mine.duration) =
                (theirs.code, theirs.message, theirs.duration);
        }
    }

    pub(crate) fn without_outcome(mut self) -> Self {
        if self.is_step() {
            self.take_outcome(Self { unfinished: true, ..Self::step("") });
        }
        self
    }

    /// `first` is the working folder of the first step that had one, which may be this one.
    pub(crate) fn note_folder(&mut self, first: &mut Option<Json<'a>>) {
        let Some(details) = &mut self.details else { return };
        if let Some(cwd) = &details.cwd {
            let first = first.get_or_insert_with(|| cwd.clone());
            details.run_folder = (first != cwd).then(|| first.clone());
        }
    }

    pub(crate) fn is_step(&self) -> bool {
        self.kind == EventKind::Step
    }

    pub(crate) fn is_message(&self) -> bool {
        matches!(self.kind, EventKind::User | EventKind::Assistant)
    }

    pub(crate) fn details(&self) -> &Details<'a> {
        const NONE: &Details = &Details {
            time: None,
            cwd: None,
            run_folder: None,
            tool_type: None,
            code: None,
            message: None,
            duration: None,
            agent: None,
            depth: 0,
            has_steps: false,
        };
        self.details.as_deref().unwrap_or(NONE)
    }

    pub(crate) fn details_mut(&mut self) -> &mut Details<'a> {
        self.details.get_or_insert_default()
    }

    pub(crate) fn into_owned(self) -> Event<'static> {
        let details = self.details.map(|details| Details {
            tool_type: owned(details.tool_type),
            code: owned(details.code),
            message: owned(details.message),
            duration: owned(details.duration),
            agent: owned(details.agent),
            depth: details.depth,
            time: details.time,
            cwd: owned(details.cwd),
            run_folder: owned(details.run_folder),
            has_steps: details.has_steps,
        });
        Event {
            kind: self.kind,
            status: self.status,
            unfinished: self.unfinished,
            denied: self.denied,
            name: self.name.into_owned().into(),
            args: owned(self.args),
            content: owned(self.content),
            batch: self.batch,
            batch_size: self.batch_size,
            offset: self.offset,
            details: details.map(Box::new),
        }
    }
}

pub(super) fn owned(json: Option<Json>) -> Option<Json<'static>> {
    json.map(Json::into_owned)
}
