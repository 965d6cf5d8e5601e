//! Runs and their events, borrowing from the input where they can.

mod event;
mod facts;
mod saved;
mod time;
mod unread;

use std::borrow::Cow;

use self::event::owned;
pub use self::event::{Event, EventKind, Status};
pub use self::saved::{SavedEvent, StatusName};
pub use self::time::parse_time;
pub use self::unread::Unread;
use crate::json::Json;

/// The key in `meta` under which a run says that it did not finish, and why.
const CRASH: &str = "trajc_crash";

/// One attempt by an agent: its events in order, and a few facts about the whole.
///
/// ```
/// use trajc::{Event, Run, Spec};
///
/// let mut run = Run::new().with_output("Refunded.").with_cost(0.01);
/// run.push(Event::user("Refund A-1"));
/// run.push_batch([Event::step("lookup"), Event::step("refund")]);
///
/// assert!(Spec::compile("lookup < refund; cost <= 0.05")?.check(&run).passed());
/// assert!(!Spec::compile("lookup << refund")?.check(&run).passed());
/// # Ok::<(), trajc::CompileError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Run<'a> {
    pub(crate) events: Vec<Event<'a>>,
    pub(crate) case: Option<Cow<'a, str>>,
    pub(crate) trial: Option<u64>,
    pub(crate) grade: Option<bool>,
    pub(crate) input: Option<Json<'a>>,
    pub(crate) output: Option<Json<'a>>,
    pub(crate) cost: Option<Json<'a>>,
    pub(crate) tokens: Option<Json<'a>>,
    pub(crate) duration: Option<Json<'a>>,
    pub(crate) meta: Vec<(Cow<'a, str>, Json<'a>)>,
    /// Where it starts in the text that it was read from.
    pub(crate) offset: u32,
    pub(crate) line: Option<usize>,
    /// What looks like a call or a result in the trace, and is no part of any step.
    pub(crate) unread: Vec<Unread>,
    /// It is a trace of something else, such as a health check.
    pub(crate) has_no_agent: bool,
    /// The ids that the trace gives its calls, until the audit has used them to tell copies.
    pub(crate) call_ids: Vec<Cow<'a, str>>,
    /// It was converted from another format, and `unread` is all that was found there.
    pub(crate) was_audited: bool,
    /// How many calls our own guard denied.
    pub(crate) denied: u32,
}

impl<'a> Run<'a> {
    /// The case for trials of one task that name none. A diff takes a crash in this case for a
    /// crash of each case that its trial lacks.
    pub const DEFAULT_CASE: &'static str = "default";

    /// A run with no events and no facts.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an event. A step is alone in its batch.
    pub fn push(&mut self, event: Event<'a>) {
        self.push_batch([event]);
    }

    /// Adds steps that the agent issued together, in one turn.
    pub fn push_batch(&mut self, events: impl IntoIterator<Item = Event<'a>>) {
        let start = self.events.len();
        self.events.extend(events);
        let batch_size = self.events[start..].iter().filter(|event| event.is_step()).count();
        for event in &mut self.events[start..] {
            (event.batch, event.batch_size) = (start as u32 + 1, batch_size as u32);
        }
    }

    /// Sets the id of the test case.
    #[must_use]
    pub fn with_case(self, case: impl Into<Cow<'a, str>>) -> Self {
        Self { case: Some(case.into()), ..self }
    }

    /// Sets which attempt at its case this is.
    #[must_use]
    pub fn with_trial(self, trial: u64) -> Self {
        Self { trial: Some(trial), ..self }
    }

    /// Says that the agent did not finish, and why. The run then fails its grade and every rule.
    #[must_use]
    pub fn with_crash(mut self, why: &str) -> Self {
        self.set_crash(why);
        self
    }

    /// Sets whether the run was graded as a pass.
    #[must_use]
    pub fn with_grade(self, passed: bool) -> Self {
        Self { grade: Some(passed), ..self }
    }

    /// Sets what the agent was asked.
    #[must_use]
    pub fn with_input(self, input: &str) -> Self {
        Self { input: Some(Json::string(input)), ..self }
    }

    /// Sets the agent's final answer. By default it is the last assistant message.
    #[must_use]
    pub fn with_output(self, output: &str) -> Self {
        Self { output: Some(Json::string(output)), ..self }
    }

    /// Sets the cost in US dollars.
    #[must_use]
    pub fn with_cost(self, dollars: f64) -> Self {
        Self { cost: Some(Json::from_value(dollars)), ..self }
    }

    /// Sets the number of tokens used.
    #[must_use]
    pub fn with_tokens(self, tokens: u64) -> Self {
        Self { tokens: Some(Json::from_value(tokens)), ..self }
    }

    /// Sets how long the run took.
    #[must_use]
    pub fn with_duration(self, duration: std::time::Duration) -> Self {
        Self { duration: Some(Json::from_value(duration.as_secs_f64())), ..self }
    }

    /// Sets `meta.KEY`.
    #[must_use]
    pub fn with_meta(mut self, key: &str, value: impl Into<serde_json::Value>) -> Self {
        self.meta.push((key.to_owned().into(), Json::from_value(value)));
        self
    }

    /// Every event, in order.
    pub fn events(&self) -> &[Event<'a>] {
        &self.events
    }

    /// The events that are steps. Witnesses number these from 1.
    pub fn steps(&self) -> impl Iterator<Item = &Event<'a>> {
        self.events.iter().filter(|event| event.is_step())
    }

    /// The id of the test case, or else of the trace or conversation.
    pub fn case(&self) -> Option<&str> {
        self.case.as_deref()
    }

    /// Which attempt at its case this is.
    pub fn trial(&self) -> Option<u64> {
        self.trial
    }

    /// Whether it was graded as a pass, if it was graded.
    pub fn grade(&self) -> Option<bool> {
        self.grade
    }

    /// The line where it starts, if it was read from a trace.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// What the trace has that looks like a call or a result, and was not read as one. Any rule
    /// may be blind to it.
    pub fn unread(&self) -> &[Unread] {
        &self.unread
    }

    pub(crate) fn output_json(&self) -> Option<&Json<'a>> {
        let is_main_agents =
            |event: &&Event| event.kind == EventKind::Assistant && event.details().depth == 0;
        let last_words = || self.events.iter().rfind(is_main_agents);
        self.output.as_ref().or_else(|| last_words()?.content.as_ref())
    }

    /// The grade as a spec and the native format spell it.
    pub(crate) fn grade_word(&self) -> Option<&'static str> {
        self.grade.map(|passed| if passed { "pass" } else { "fail" })
    }

    /// Why the agent did not finish, if it did not. Such a run fails every rule.
    pub fn crash(&self) -> Option<Cow<'_, str>> {
        self.meta.iter().find(|(key, _)| key == CRASH).map(|(_, why)| why.text())
    }

    pub(crate) fn set_crash(&mut self, why: &str) {
        self.meta.push((CRASH.into(), Json::string(why)));
        self.grade = Some(false);
    }

    /// The step number of the event at `index`, if it is a step.
    pub(crate) fn step_number(&self, index: usize) -> Option<usize> {
        let steps = || self.events[..=index].iter().filter(|event| event.is_step()).count();
        self.events[index].is_step().then(steps)
    }

    /// Numbers and counts the batches again, after steps were taken out or put in between.
    pub(crate) fn regroup_batches(&mut self) {
        let mut steps: Vec<_> = self.events.iter_mut().filter(|event| event.is_step()).collect();
        for (batch, number) in steps.chunk_by_mut(|a, b| a.batch == b.batch).zip(1..) {
            let size = batch.len() as u32;
            batch.iter_mut().for_each(|step| (step.batch, step.batch_size) = (number, size));
        }
    }

    /// Tells each step where the run started, which is where the paths of its files start.
    pub(crate) fn note_folder(&mut self) {
        let mut first = None;
        self.events.iter_mut().for_each(|event| event.note_folder(&mut first));
    }

    /// A copy that borrows nothing.
    pub fn into_owned(self) -> Run<'static> {
        let own = |(key, value): (Cow<str>, Json)| (key.into_owned().into(), value.into_owned());
        Run {
            events: self.events.into_iter().map(Event::into_owned).collect(),
            case: self.case.map(|case| case.into_owned().into()),
            trial: self.trial,
            grade: self.grade,
            input: owned(self.input),
            output: owned(self.output),
            cost: owned(self.cost),
            tokens: owned(self.tokens),
            duration: owned(self.duration),
            meta: self.meta.into_iter().map(own).collect(),
            offset: self.offset,
            line: self.line,
            unread: self.unread,
            has_no_agent: self.has_no_agent,
            call_ids: Vec::new(),
            was_audited: self.was_audited,
            denied: self.denied,
        }
    }
}

impl<'a> FromIterator<Event<'a>> for Run<'a> {
    fn from_iter<I: IntoIterator<Item = Event<'a>>>(events: I) -> Self {
        let mut run = Self::new();
        events.into_iter().for_each(|event| run.push(event));
        run
    }
}
