//! The one shell that an agent's commands share.

use crate::json::{Json, Node};
use crate::trace::logs::session::Session;
use crate::trace::logs::{exit_code, set_exit_code, set_running};
use crate::trace::spelling;

/// The exit code of a command that has not ended.
const RUNNING: i64 = -1;

#[derive(Default)]
pub struct Terminal {
    running: Option<usize>,
}

impl Terminal {
    /// Gives a call the exit code in its observation, and says whether there was one.
    pub fn observe<'a>(
        &mut self,
        session: &mut Session<'a>,
        call: usize,
        of: Node<'_, 'a>,
    ) -> bool {
        let code = of.get("exit_code").or(of.at(&["metadata", "exit_code"]));
        let Some(code) = code.and_then(exit_code) else { return false };
        if let Some(cwd) = of.at(&["metadata", "working_dir"]) {
            session.agent.cwd = Some(cwd.json());
        }
        let step = session.event(call);
        // Input, or an empty command, waits for the command that is running.
        let is_wait = step.args.as_ref().map(Json::parse_through_string).is_some_and(|args| {
            args.root().get("is_input").and_then(spelling::flag) == Some(true)
                || args.root().get("command").is_some_and(spelling::is_empty)
        });
        if code == RUNNING {
            set_running(step);
            // While one command runs, the host refuses others.
            self.running = self.running.or((!is_wait).then_some(call));
            return true;
        }
        set_exit_code(step, code);
        if let Some(earlier) = self.running.take().filter(|_| is_wait) {
            set_exit_code(session.event(earlier), code);
        }
        true
    }
}
