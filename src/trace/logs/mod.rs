//! What the readers of coding agents' logs share.
//!
//! Such a log has one event on each line, among many lines that are not part of the run.

pub mod agent;
mod copies;
mod lineage;
pub mod lines;
pub mod merge;
pub mod session;
pub mod speech;

use super::chat::text_of;
use super::error::{Problem, ReadResult};
use super::format::{Format, Registry};
use super::spelling::{float, word};
use crate::json::{Json, Node};
use crate::run::{Event, Status, Unread};

/// Whether it is one of a log's many lines that have a `type` and no format's marks.
pub fn is_unmarked(record: Node, registry: Registry) -> bool {
    let lacks_marks = |format: &&Format| {
        (format.marks)(record, registry).or_else(|| (format.weak_marks)(record, registry)).is_none()
    };
    record.has("type") && registry.iter().all(lacks_marks)
}

/// For a call that started a sub-agent whose lines are not there.
pub fn lost_agent(call: &Event) -> Unread {
    let what = format!("the log of a sub-agent that `{}` started", call.name());
    Unread::new(call.offset as usize, what)
}

/// The log says that the call is still going, so it has not succeeded.
pub fn set_running(step: &mut Event) {
    (step.status, step.unfinished) = (Status::Unset, true);
}

pub fn set_ended(step: &mut Event, status: Status) {
    (step.status, step.unfinished) = (status, false);
}

pub fn set_exit_code(step: &mut Event, code: i64) {
    set_ended(step, Status::from_success(code == 0));
    step.details_mut().code = Some(Json::from_value(code));
}

pub fn line_type<'a>(line: Node<'_, 'a>) -> ReadResult<&'a [u8]> {
    line.get("type").map(word).ok_or_else(|| Problem::expected("a line with a `type`", line))
}

pub fn stated_exit_code(outcome: Node) -> Option<i64> {
    exit_code(outcome.get("exit_code")?)
}

/// Also `2.0` and `"2"`, as a log has them after a trip through a data frame.
pub fn exit_code(code: Node) -> Option<i64> {
    float(code).filter(|code| code.fract() == 0.0).map(|code| code as i64)
}

/// An MCP tool's result is in its `content`.
pub fn result_text<'a>(result: Node<'_, 'a>) -> Json<'a> {
    text_of(result.get("content").unwrap_or(result))
}
