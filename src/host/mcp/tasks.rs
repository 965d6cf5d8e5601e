//! The calls that a server has turned into tasks, until they end.
//!
//! In the tasks extension a task that has ended carries its result or its error. In revision
//! 2025-11-25 it has only a status, and the client may go on to ask for `tasks/result`.

use foldhash::HashMap;

use super::wire;
use crate::guard::CallId;
use crate::json::Node;
use crate::run::{Event, Status};

pub type Ending = (CallId, Event<'static>);

#[derive(Debug, Default)]
pub struct Tasks {
    /// By task id.
    calls: HashMap<String, CallId>,
    /// The tasks that have failed, and whose result has not been seen. It says more, and a second
    /// outcome would have the guard read the run again, so they wait until a decision needs them.
    failed: Vec<(String, Event<'static>)>,
}

impl Tasks {
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub fn start(&mut self, id: &str, call: CallId) {
        self.calls.insert(id.to_owned(), call);
    }

    /// Notes the state of a task, wherever the server has told it.
    pub fn update(&mut self, id: &str, task: Node) -> Option<Ending> {
        self.calls.get(id)?;
        let has_failed = task.str("status").is_some_and(|status| status == "failed");
        if let Some(outcome) = wire::outcome(task) {
            return self
                .end(id, if has_failed { outcome.with_status(Status::Error) } else { outcome });
        }
        if has_failed {
            let mut failure = Event::step("").with_status(Status::Error);
            failure.details_mut().message = task.get("statusMessage").map(Node::json);
            self.failed.push((id.to_owned(), failure.into_owned()));
        }
        None
    }

    /// `answer` is to `tasks/result`. A task that has failed stays failed, whatever that says.
    pub fn fetched(&mut self, id: &str, answer: Node) -> Option<Ending> {
        let outcome = wire::outcome(answer)?;
        let has_failed = self.failed.iter().any(|(other, _)| other == id);
        self.end(id, if has_failed { outcome.with_status(Status::Error) } else { outcome })
    }

    /// Ends the tasks that have failed, without their results.
    pub fn take_failed(&mut self) -> Vec<Ending> {
        let failed = std::mem::take(&mut self.failed).into_iter();
        failed.filter_map(|(id, failure)| self.end(&id, failure)).collect()
    }

    fn end(&mut self, id: &str, outcome: Event<'static>) -> Option<Ending> {
        Some((self.calls.remove(id)?, outcome))
    }
}
