//! The journal that `trajc guard` keeps of a session.

use std::borrow::Cow;

use indexmap::IndexMap;

use crate::json::{Json, Node};
use crate::run::{Event, EventKind, Status};
use crate::trace::builder::Builder;
use crate::trace::denials::DENIAL;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Deliver, Extent, Format, Pieces};
use crate::trace::spelling;

/// The first key of every line. Its value is the line's version.
pub const MARK: &str = "trajc_journal";
pub const VERSION: u64 = 1;
/// The ending of the file beside a journal that holds what its lines come to.
pub const CACHE_ENDING: &str = "trajc-cache";

pub static FORMAT: Format = Format {
    id: "journal",
    title: "trajc guard journal",
    marks: |record, _| record.has(MARK).then_some(Extent::Piece),
    pieces: Some(|_, _| Box::new(Journals::default())),
    // The hook's copy of its spec.
    is_companion: |path| path.extension().is_some_and(|extension| extension == "copy"),
    ..Format::BASE
};

/// What one line says.
#[derive(Clone, Debug)]
pub enum Entry<'a> {
    /// A call that was let through.
    Call {
        id: Cow<'a, str>,
        step: Event<'a>,
    },
    /// How the latest call with this id ended.
    Outcome {
        id: Cow<'a, str>,
        step: Event<'a>,
    },
    Message(Event<'a>),
    /// The agent was told that this rule is broken.
    Reported {
        rule: Cow<'a, str>,
    },
    /// The agent was told what it owes, as it tried to stop.
    Reminded {
        rule: Cow<'a, str>,
        reason: Cow<'a, str>,
    },
    /// A call that never ran.
    Denied(Event<'a>),
}

/// Whether a last line with no line break is what a kill or a power cut leaves in mid-write.
pub fn is_torn(line: &[u8]) -> bool {
    let start = [b"{\"", MARK.as_bytes()].concat();
    line.iter().zip(start).all(|(&byte, expected)| byte == expected || byte == 0)
}

impl<'a> Entry<'a> {
    pub fn into_owned(self) -> Entry<'static> {
        let own = |text: Cow<str>| Cow::Owned(text.into_owned());
        match self {
            Self::Call { id, step } => Entry::Call { id: own(id), step: step.into_owned() },
            Self::Outcome { id, step } => Entry::Outcome { id: own(id), step: step.into_owned() },
            Self::Message(message) => Entry::Message(message.into_owned()),
            Self::Reported { rule } => Entry::Reported { rule: own(rule) },
            Self::Reminded { rule, reason } => {
                Entry::Reminded { rule: own(rule), reason: own(reason) }
            }
            Self::Denied(step) => Entry::Denied(step.into_owned()),
        }
    }

    pub fn read(line: Node<'_, 'a>) -> ReadResult<Self> {
        match line.get(MARK).and_then(spelling::whole_number) {
            Some(VERSION) => {}
            Some(version) => {
                let cause =
                    format!("this is a journal of version {version}; upgrade trajc to read it");
                return Err(Problem::at(line, cause));
            }
            None => return Err(Problem::expected("a line of a guard's journal", line)),
        }
        let text = |key| {
            line.str(key).ok_or_else(|| Problem::expected(&format!("a line with `{key}`"), line))
        };
        let json = |key| line.get(key).map(Node::json);
        let timed = |mut event: Event<'a>| {
            event.details_mut().time = line.get("time").and_then(spelling::time);
            event
        };
        let message = |kind| {
            Self::Message(timed(Event::message(kind, json("text").unwrap_or(Json::string("")))))
        };
        let call = |tool| {
            let mut step = timed(Event::step(tool));
            step.args = json("args");
            if let agent @ Some(_) = json("agent") {
                (step.details_mut().agent, step.details_mut().depth) = (agent, 1);
            }
            if let cwd @ Some(_) = json("cwd") {
                step.details_mut().cwd = cwd;
            }
            step
        };
        Ok(match &*text("event")? {
            "call" => Self::Call { step: call(text("tool")?), id: text("id")? },
            "outcome" => {
                let status = line.get("status").map(spelling::status).transpose()?;
                let mut step = Event::step("").with_status(status.unwrap_or_default());
                step.content = json("result");
                // A guard records no status for a command that has only started.
                step.unfinished = step.status == Status::Unset;
                let details = step.details_mut();
                (details.code, details.message) = (json("code"), json("message"));
                details.duration = json("duration");
                Self::Outcome { id: text("id")?, step }
            }
            "user" => message(EventKind::User),
            "assistant" => message(EventKind::Assistant),
            "reported" => Self::Reported { rule: text("rule")? },
            "reminded" => Self::Reminded { rule: text("rule")?, reason: text("reason")? },
            "denied" => {
                let mut step = call(line.str("tool").unwrap_or_default());
                (step.denied, step.content) = (true, Some(denial_text(line)));
                Self::Denied(step)
            }
            _ => return Err(Problem::expected("a kind of `event` that a guard records", line)),
        })
    }
}

/// What the agent read, less the advice, which is not recorded.
fn denial_text(line: Node) -> Json<'static> {
    let objections = line.get("objections").into_iter().flat_map(Node::items);
    let grounds =
        objections.filter_map(|it| Some(format!("\n{}: {}", it.str("rule")?, it.str("reason")?)));
    Json::string(&format!("{DENIAL}{}", grounds.collect::<String>()))
}

#[derive(Default)]
pub struct Journals<'a> {
    sessions: IndexMap<Option<Cow<'a, str>>, Builder<'a>>,
}

impl<'a> Pieces<'a> for Journals<'a> {
    fn claims(&self, record: Node) -> bool {
        record.has(MARK)
    }

    fn add(&mut self, line: Node<'_, 'a>) -> ReadResult {
        let entry = Entry::read(line)?;
        line.mark_data();
        let new = || Builder::new(line.offset());
        let builder = self.sessions.entry(line.str("session")).or_insert_with(new);
        match entry {
            Entry::Call { id, step } => {
                // A hook that is set up twice hears of each call twice.
                let is_same = |call: &mut Event| call.name == step.name && call.args == step.args;
                if builder
                    .call(&id)
                    .is_some_and(|call| call.unfinished && call.content.is_none() && is_same(call))
                {
                    return Ok(());
                }
                builder.push(step, line.offset(), None);
                builder.expect_answer(Some(id));
            }
            Entry::Outcome { id, step } => match builder.call(&id) {
                Some(call) => call.take_outcome(step),
                None => builder.leave_unread(line, "an outcome with no call".to_owned()),
            },
            Entry::Message(event) | Entry::Denied(event) => {
                builder.push(event, line.offset(), None);
            }
            Entry::Reported { .. } | Entry::Reminded { .. } => {}
        }
        Ok(())
    }

    fn runs(&self) -> usize {
        self.sessions.len()
    }

    fn forgives(&self, last_line: &str) -> bool {
        is_torn(last_line.as_bytes())
    }

    fn finish(self: Box<Self>, deliver: Deliver<'_, 'a>) {
        for (session, mut builder) in self.sessions {
            builder.run.case = session;
            deliver(Ok((builder.finish(), &FORMAT)));
        }
    }
}
