//! SWE-agent's `.traj` files.
//!
//! `trajectory` has each action as the shell got it. `history` has the model's own calls, if it
//! made any, and is all that a demonstration has.

use std::collections::VecDeque;

use foldhash::HashMap;

use crate::json::{Json, Node};
use crate::run::{Event, EventKind, Run, Status};
use crate::trace::chat::text_of;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Context, Deliver, Extent, Format, Holds};
use crate::trace::logs::session::{self, Session};
use crate::trace::spelling::{self, word};

pub static FORMAT: Format = Format {
    id: "swe-agent",
    title: "SWE-agent",
    marks: |record, _| {
        let attempt = record.get("attempts").and_then(|attempts| attempts.items().next());
        is_attempt(attempt.unwrap_or(record)).then_some(Extent::Run)
    },
    read: Some(read),
    places: &[
        ("history", Holds::Copies),
        ("history/content", Holds::Data),
        ("history/action", Holds::Data),
        ("trajectory/query", Holds::Data),
        ("trajectory/messages", Holds::Data),
        ("trajectory/response", Holds::Data),
        ("trajectory/tool_calls", Holds::Copies),
        ("replay_config", Holds::Definitions),
    ],
    ignores_text_calls: true,
    ..Format::BASE
};

fn is_attempt(record: Node) -> bool {
    let Some(history) = record.get("history") else { return false };
    let is_action = |it: Node| it.has("role") && it.has("action") && it.has("thought");
    match record.get("trajectory") {
        Some(steps) => steps.items().next().map_or(record.has("environment"), |first| {
            first.has("action") && first.has("observation")
        }),
        None => history.items().take(4).any(is_action),
    }
}

/// Each attempt is a trial. The best is also copied to the top.
fn read<'a>(record: Node<'_, 'a>, _: Context, deliver: Deliver<'_, 'a>) {
    let Some(attempts) = record.get("attempts").filter(|list| list.items().next().is_some()) else {
        return deliver(run(record).map(|run| (run, &FORMAT)));
    };
    ["trajectory", "history"].iter().filter_map(|key| record.get(key)).for_each(Node::mark_data);
    for (trial, attempt) in (0..).zip(attempts.items()) {
        deliver(run(attempt).map(|run| (Run { trial: Some(trial), ..run }, &FORMAT)));
    }
}

fn run<'a>(record: Node<'_, 'a>) -> ReadResult<Run<'a>> {
    let mut session = Session::new(record.offset(), None, 0);
    let messages = record.get("history").into_iter().flat_map(Node::items);
    let (shown, history): (Vec<_>, Vec<_>) = messages.partition(|it| it.is_set("is_demo"));
    shown.into_iter().for_each(Node::mark_data);
    let task = history.iter().find(|it| it.get("role").map(word) == Some(b"user"));
    if let Some(task) = task.and_then(|task| task.get("content")) {
        session.say(EventKind::User, text_of(task), task.offset());
    }
    if let Some(steps) = record.get("trajectory") {
        let mut calls = HashMap::<_, VecDeque<_>>::default();
        for &message in &history {
            if let Some(action) = message.str("action") {
                calls.entry(action.trim().to_owned()).or_default().push_back(message);
            }
        }
        for step in steps.items() {
            let message = step.str("action").and_then(|it| calls.get_mut(it.trim())?.pop_front());
            add_step(&mut session, step, message, step.get("observation"))?;
        }
    } else {
        for (index, &message) in history.iter().enumerate().filter(|it| it.1.has("action")) {
            let reply = history.get(index + 1).filter(|next| !next.has("action"));
            add_step(&mut session, message, Some(message), reply.and_then(|it| it.get("content")))?;
        }
    }
    read_facts(&mut session, record);
    Ok(session::run(vec![session]))
}

fn add_step<'a>(
    session: &mut Session<'a>,
    node: Node<'_, 'a>,
    message: Option<Node<'_, 'a>>,
    result: Option<Node<'_, 'a>>,
) -> ReadResult {
    let action = node.get("action").ok_or_else(|| Problem::expected("a step's `action`", node))?;
    node.mark_read();
    action.mark_data();
    if let Some(thought) = node.get("thought") {
        session.say(EventKind::Assistant, thought.data(), thought.offset());
    }
    let result = result.map(text_of);
    let function = message.and_then(|it| it.get("tool_calls")?.items().next()?.get("function"));
    let called = function.and_then(|function| {
        let mut step = Event::step(function.str("name")?);
        step.args = function.get("arguments").map(Node::data);
        Some(step)
    });
    // A reply that could not be parsed has an empty action.
    let Some(mut step) = called.or_else(|| command(action.text().trim())) else { return Ok(()) };
    let is_cancelled = |text: &str| {
        text.starts_with("EXECUTION TIMED OUT")
            || (text.starts_with("The command ") && text.contains(" was cancelled because it took"))
    };
    if result.as_ref().is_some_and(|result| is_cancelled(result.text().trim_start())) {
        step.status = Status::Error;
    }
    (step.unfinished, step.content) = (result.is_none(), result);
    step.details_mut().duration = node.get("execution_time").map(Node::json);

    let state = node.get("state").map(Node::data);
    let state = state.as_ref().map(Json::parse_through_string);
    let stated = |key| Some(state.as_ref()?.root().get(key)?.json().into_owned());
    let cwd = stated("working_dir");
    if let Some(file) = stated("open_file").filter(|file| file.text() != "n/a") {
        name_edited_file(&mut step, file);
    }
    // The state is taken after the action.
    session.agent.cwd = session.agent.cwd.take().or(cwd.clone());
    session.add_step(step, node.offset(), None, None);
    session.agent.cwd = cwd;
    Ok(())
}

/// `edit` and `insert` change the file that is open, and do not name it.
fn name_edited_file(step: &mut Event, file: Json) {
    let Some(args) = step.args.as_ref().filter(|_| matches!(step.name(), "edit" | "insert")) else {
        return;
    };
    let args = args.parse_through_string();
    if args.root().members().next().is_some() && !args.root().has("path") {
        let members = args.root().members().map(|member| (member.key(), member.json()));
        let named = Json::object(members.chain([("path".into(), file)]));
        step.args = Some(named);
    }
}

/// An action in text goes by its first word. The lines of an edit are no commands.
fn command<'a>(action: &str) -> Option<Event<'a>> {
    let name = action.split_whitespace().next()?;
    let edit = action.split_once('\n').filter(|_| matches!(name, "edit" | "insert"));
    let ends = ["\nend_of_edit", "\nend_of_insert"];
    let edit = edit.and_then(|(head, rest)| {
        let (text, after) = ends.iter().find_map(|end| rest.split_once(end))?;
        Some((format!("{head}{after}"), text))
    });
    let mut step = Event::step(name.to_owned());
    step.args = Some(match edit {
        Some((command, text)) => {
            Json::object([("command", Json::string(&command)), ("text", Json::string(text))])
        }
        None => Json::object([("command", Json::string(action))]),
    });
    Some(step)
}

fn read_facts<'a>(session: &mut Session<'a>, record: Node<'_, 'a>) {
    let statistic = |key| record.at(&["info", "model_stats", key]);
    session.add_cost(statistic("instance_cost"));
    for key in ["tokens_sent", "tokens_received"] {
        session.add_tokens(statistic(key).and_then(spelling::whole_number));
    }
    let run = session.run();
    if let Some(config) = record.get("replay_config").map(Node::json) {
        let config = config.parse_through_string();
        let stated = |path: &[&str]| config.root().at(path);
        run.case = stated(&["problem_statement", "id"]).map(|id| id.text().into_owned().into());
        let model = stated(&["agent", "model", "name"]).map(|it| it.json().into_owned());
        run.meta.extend(model.map(|model| ("model".into(), model)));
    }
    let stated =
        ["exit_status", "submission"].into_iter().filter_map(|it| record.at(&["info", it]));
    run.meta.extend(stated.map(|member| (member.key(), member.data())));
}
