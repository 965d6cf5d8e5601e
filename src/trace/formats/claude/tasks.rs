//! Commands and agents that go on after their call has returned, and how they end.

use foldhash::HashMap;

use super::transcript::Transcript;
use crate::json::{Kind, Node};
use crate::run::{Event, Status};
use crate::trace::logs::agent::Text;
use crate::trace::logs::{set_ended, set_exit_code, set_running};
use crate::trace::spelling::word;

/// How the result of a task starts. A sub-agent's lines have no other sign of one.
const STARTED: &[&str] = &[
    "Command running in background with ID: ",
    "Command was manually backgrounded by user with ID: ",
    "Command did not complete within its ",
    "Async agent launched successfully",
];
/// The tools that ask how a task is doing.
const POLLING: &[&str] = &["TaskOutput", "BashOutput", "BashOutputTool", "AgentOutputTool"];
const STOPPING: &[&str] = &["TaskStop", "KillShell", "KillBash"];

#[derive(Default)]
pub struct Tasks<'a> {
    started: Vec<Started<'a>>,
    endings: Vec<Ending<'a>>,
}

struct Started<'a> {
    /// The index of the step.
    event: usize,
    task: Option<Text<'a>>,
}

pub struct Ending<'a> {
    task: Option<Text<'a>>,
    pub call: Option<Text<'a>>,
    pub status: Status,
    pub exit_code: Option<i64>,
    offset: usize,
}

impl<'a> Tasks<'a> {
    /// Looks at a step that has just got its result.
    pub fn hear_result(
        &mut self,
        step: &mut Event<'a>,
        event: usize,
        details: Option<Node<'_, 'a>>,
        offset: usize,
    ) {
        if POLLING.contains(&step.name()) {
            return self.endings.extend(polled(step, details, offset));
        }
        if STOPPING.contains(&step.name()) && step.status != Status::Error {
            let task = task_asked_about(step).map(Into::into);
            return self.endings.push(Ending {
                task,
                call: None,
                status: Status::Error,
                exit_code: None,
                offset,
            });
        }
        let can_go_on = matches!(step.name(), "Bash" | "PowerShell" | "Agent" | "Task");
        let says_so = || {
            let text = step.content.as_ref().map_or("", |text| text.raw().trim_start_matches('"'));
            STARTED.iter().any(|start| text.starts_with(start)) || asks_for_background(step)
        };
        let is_running = details.is_some_and(has_not_ended)
            || (can_go_on && !details.is_some_and(has_completed) && says_so());
        if is_running && step.status != Status::Error {
            let stated =
                details.and_then(|it| it.first_of(&["backgroundTaskId", "agentId", "taskId"]));
            let task = stated.map(Node::text).or_else(|| Some(id_in(&step.text()?)?.into()));
            self.started.push(Started { event, task });
            set_running(step);
        }
    }

    /// Looks at text that the host sent to the agent, which may be notifications.
    pub fn hear_text(&mut self, node: Node<'_, 'a>) {
        if !["\"<task-notification>", "\"<system-reminder>", "\"<bash-notification>"]
            .iter()
            .any(|start| node.raw().starts_with(start))
        {
            return;
        }
        self.endings.extend(notified(&node.text(), node.offset()));
    }

    /// Looks at a stream's `system` line.
    pub fn hear_system(&mut self, line: Node<'_, 'a>) {
        let status = match line.get("subtype").map(word) {
            Some(b"task_notification") => line.get("status"),
            Some(b"task_updated") => line.at(&["patch", "status"]),
            _ => None,
        };
        self.endings.extend(status.and_then(|status| ended(&status.text())).map(|status| Ending {
            task: line.str("task_id"),
            call: line.str("tool_use_id"),
            status,
            exit_code: line.str("summary").and_then(|summary| exit_code_in_summary(&summary)),
            offset: line.offset(),
        }));
    }
}

/// Gives each task's step the status that it ended with. Any agent may have been the one to hear.
pub fn settle(conversation: &mut [Transcript]) {
    let endings: Vec<Vec<Ending>> =
        conversation.iter_mut().map(|it| std::mem::take(&mut it.tasks.endings)).collect();
    let mut by_id = HashMap::<&str, Vec<(usize, &Ending)>>::default();
    for (hearer, endings) in endings.iter().enumerate() {
        for ending in endings {
            for id in ending.task.iter().chain(&ending.call) {
                by_id.entry(id).or_default().push((hearer, ending));
            }
        }
    }
    for (index, Transcript { agent, tasks, .. }) in conversation.iter_mut().enumerate() {
        for Started { event, task } in &tasks.started {
            let stamp = &agent.stamps[*event];
            // A task's id is the surer, since a call's may be used again.
            let heard = task.as_ref().and_then(|id| by_id.get(&**id));
            let heard = heard.or_else(|| by_id.get(stamp.call_id.as_deref()?));
            let ending = heard.into_iter().flatten().find(|(hearer, ending)| {
                let is_other_task = task.is_some() && ending.task.is_some() && ending.task != *task;
                !is_other_task && (*hearer != index || ending.offset > stamp.line)
            });
            let Some((_, ending)) = ending else { continue };
            let step = &mut agent.events()[*event];
            set_ended(step, ending.status);
            if let Some(code) =
                ending.exit_code.filter(|&it| it != 0 || ending.status == Status::Ok)
            {
                set_exit_code(step, code);
            }
        }
    }
}

/// The endings that the host's notifications in `text` tell of.
pub fn notified(text: &str, offset: usize) -> Vec<Ending<'static>> {
    let endings = text.split("-notification>").filter_map(|notice| {
        // An agent's report follows, and may say anything.
        let notice = notice.split("<result>").next().unwrap_or_default();
        let id = |name| tag(notice, name).map(|id| id.to_owned().into());
        Some(Ending {
            status: ended(tag(notice, "status")?)?,
            task: id("task-id").or_else(|| id("shell-id")),
            call: id("tool-use-id"),
            exit_code: tag(notice, "summary").and_then(exit_code_in_summary),
            offset,
        })
    });
    endings.collect()
}

/// Whether the details of a result say that the call goes on, or was cut short.
pub fn has_not_ended(details: Node) -> bool {
    details.has("backgroundTaskId")
        || details.is_set("interrupted")
        || matches!(
            details.get("status").map(word),
            Some(b"async_launched" | b"remote_launched" | b"teammate_spawned")
        )
}

/// An agent may be run to its end although it was asked for in the background.
fn has_completed(details: Node) -> bool {
    details.get("status").map(word) == Some(b"completed")
}

fn asks_for_background(step: &Event) -> bool {
    let args = step.args.as_ref().filter(|args| args.raw().contains("run_in_background"));
    args.is_some_and(|args| args.parse().root().is_set("run_in_background"))
}

fn id_in(text: &str) -> Option<String> {
    let (_, rest) = text.split_once("ID: ").or_else(|| text.split_once("agentId: "))?;
    Some(rest.chars().take_while(|&c| c.is_alphanumeric() || c == '_' || c == '-').collect())
}

/// What a poll learnt, if the task has ended.
fn polled<'a>(step: &Event, details: Option<Node>, offset: usize) -> Option<Ending<'a>> {
    let text = step.text()?;
    // The task's own output follows, and may say anything.
    let header = ["<output>", "<stdout>", "<stderr>"]
        .iter()
        .fold(&*text, |header, start| header.split(start).next().unwrap_or_default());
    let details = details.map(|details| details.get("task").unwrap_or(details));
    let field = |key, name| {
        let stated = details.and_then(|it| it.get(key)).map(|it| it.text().into_owned());
        stated.or_else(|| tag(header, name).map(str::to_owned))
    };
    Some(Ending {
        task: Some(field("task_id", "task_id").or_else(|| task_asked_about(step))?.into()),
        call: None,
        status: ended(&field("status", "status")?)?,
        exit_code: field("exitCode", "exit_code").and_then(|code| code.parse().ok()),
        offset,
    })
}

fn task_asked_about(step: &Event) -> Option<String> {
    let args = step.args.as_ref()?.parse();
    let id = args.root().first_of(&["task_id", "bash_id", "shell_id", "agentId"])?;
    id.is(Kind::String).then(|| id.text().into_owned())
}

fn ended(status: &str) -> Option<Status> {
    match status {
        "completed" => Some(Status::Ok),
        "failed" | "killed" | "stopped" => Some(Status::Error),
        _ => None,
    }
}

/// A command's summary ends in `failed with exit code 1` or `completed (exit code 0)`.
fn exit_code_in_summary(summary: &str) -> Option<i64> {
    let summary = summary.strip_prefix("Background command ")?;
    summary.rsplit_once("exit code ")?.1.trim_end_matches([')', '.']).parse().ok()
}

fn tag<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.split_once(&format!("</{name}>"))?.0.trim())
}
