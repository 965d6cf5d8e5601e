//! The calls in Cursor's streams. The CLI writes one as `{"shellToolCall": {"args", "result"}}`,
//! and the SDK as a `name` beside its `args` and `result`.

use crate::json::{Json, Kind, Node};
use crate::run::{Event, EventKind, Status};
use crate::trace::error::{Problem, ReadResult};
use crate::trace::logs::agent::Text;
use crate::trace::logs::session::{self, Session};
use crate::trace::logs::{exit_code, set_ended, set_exit_code, set_running};
use crate::trace::spelling::{is_empty, type_of, word};

/// The kinds of result that are failures, beside those whose name ends in `Error`.
const FAILURES: &[&str] = &[
    "error",
    "failure",
    "timeout",
    "rejected",
    "permissionDenied",
    "fileNotFound",
    "toolNotFound",
];

struct Call<'t, 'a> {
    name: Text<'a>,
    id: Option<Text<'a>>,
    batch: Option<Text<'a>>,
    /// What has its `args` and `result`.
    body: Node<'t, 'a>,
}

pub fn line<'a>(
    main: &mut Session<'a>,
    sub_agents: &mut Vec<Session<'a>>,
    line: Node<'_, 'a>,
) -> ReadResult {
    line.mark_read();
    let (name, body) = named(line.get("tool_call").unwrap_or(line))?;
    // An id may be two, a line each, of which a later event has only the first.
    let id = line.str("call_id").map(|id| id.lines().next().unwrap_or_default().to_owned().into());
    let batch = line.str("model_call_id").or(Some("".into()));
    let index = add(main, sub_agents, Call { name, id, batch, body })?;
    if body.has("result") && !line.has("model_call_id") {
        main.agent.builder.end_batch();
    }
    if line.get("status").map(word) == Some(b"error") {
        set_ended(main.event(index), Status::Error);
    }
    Ok(())
}

pub fn note_spawn(session: &mut Session, index: usize) {
    if matches!(session.event(index).name(), "task" | "Task" | "Subagent") {
        session.spawn(index);
    }
}

fn named<'t, 'a>(call: Node<'t, 'a>) -> ReadResult<(Text<'a>, Node<'t, 'a>)> {
    call.mark_read();
    let keyed = call
        .members()
        .find_map(|body| Some((body.key().strip_suffix("ToolCall")?.to_owned().into(), body)));
    let body = call.get("function").unwrap_or(call);
    let plain = || Some((body.first_of(&["name", "type"])?.text(), body));
    keyed.or_else(plain).ok_or_else(|| Problem::expected("a tool call with a name", call))
}

fn add<'a>(
    session: &mut Session<'a>,
    sub_agents: &mut Vec<Session<'a>>,
    call: Call<'_, 'a>,
) -> ReadResult<usize> {
    let Call { mut name, id, batch, body } = call;
    body.mark_read();
    let mut args = body.first_of(&["args", "arguments"]).inspect(|args| args.mark_data());
    if let Some(tool) =
        args.filter(|_| name == "mcp").and_then(|it| it.first_of(&["toolName", "name"]))
    {
        (name, args) = (tool.text(), args.and_then(|args| args.get("args")));
    }
    let known = session.find(id.as_deref()).filter(|&it| session.event(it).content.is_none());
    let index = known.unwrap_or_else(|| {
        let mut step = Event::step(name.clone());
        step.unfinished = true;
        session.add_step(step, body.offset(), id.clone(), batch)
    });
    let step = session.event(index);
    if let Some(args) = args {
        (step.name, step.args) = (name, Some(args.json()));
    }
    note_spawn(session, index);
    let Some(result) = body.get("result") else { return Ok(index) };
    let value = read_outcome(session.event(index), result);
    let Some(steps) = value.get("conversationSteps") else { return Ok(index) };

    let mut child = Session::new(steps.offset(), value.str("agentId"), 1);
    child.agent.started_by = id;
    child.agent.name = args.and_then(|args| agent_name(args.get("subagentType")?));
    for step in steps.items() {
        let message = step.get("message").filter(|_| type_of(step) == b"assistantMessage");
        if let Some(text) = message.or(step.get("assistantMessage")).and_then(|it| it.get("text")) {
            child.say(EventKind::Assistant, text.json(), text.offset());
        }
        let message = step.get("message").filter(|_| type_of(step) == b"toolCall");
        if let Some(call) = message.or(step.get("toolCall")) {
            let (name, body) = named(call)?;
            let id = Some(body.offset().to_string().into());
            add(&mut child, sub_agents, Call { name, id, batch: None, body })?;
        }
    }
    sub_agents.push(child);
    Ok(index)
}

/// A type is `{"explore": {}}`, `{"custom": {"name": …}}` or `{"kind": …}`.
fn agent_name<'a>(kind: Node<'_, 'a>) -> Option<Json<'a>> {
    let stated = kind.at(&["custom", "name"]).or(kind.first_of(&["name", "kind"]));
    let stated = stated.or(kind.is(Kind::String).then_some(kind)).map(Node::json);
    stated.or_else(|| Some(Json::string(&kind.members().next()?.key())))
}

/// Returns what the result holds under its kind.
fn read_outcome<'t, 'a>(step: &mut Event<'a>, result: Node<'t, 'a>) -> Node<'t, 'a> {
    result.mark_data();
    let status_of = |kind: &str| match kind {
        "success" => Some(Status::Ok),
        _ => (FAILURES.contains(&kind) || kind.ends_with("Error")).then_some(Status::Error),
    };
    let tagged = || {
        let value = result.first_of(&["value", "error"]).unwrap_or(result);
        Some((status_of(&result.str("status")?)?, value))
    };
    let mut kinds = result.members().filter(|it| it.is(Kind::Object));
    let keyed = || kinds.find_map(|it| Some((status_of(&it.key())?, it)));
    let (status, value) = tagged().or_else(keyed).unwrap_or((Status::Unset, result));

    let streams = ["stdout", "stderr"].iter().filter_map(|key| value.get(key));
    let printed = Vec::from_iter(streams.filter(|&it| !is_empty(it)).map(Node::json));
    let is_command = step.name() == "shell";
    step.content = Some(match value.get("content").filter(|it| it.is(Kind::String)) {
        _ if is_command && (status == Status::Ok || !printed.is_empty()) => Json::join(printed),
        text => text.unwrap_or(value).json(),
    });
    set_ended(step, if value.is_set("isError") { Status::Error } else { status });
    let details = step.details_mut();
    details.duration = value.get("executionTime").and_then(session::milliseconds);
    if status == Status::Error {
        let message = value.first_of(&["errorMessage", "error", "message", "reason"]);
        details.message = message.map(Node::json);
    }
    let is_background = result.is_set("isBackground") || value.is_set("isBackground");
    match value.get("exitCode").and_then(exit_code) {
        _ if is_background && status != Status::Error => set_running(step),
        Some(code) if code != 0 || status == Status::Ok => set_exit_code(step, code),
        _ => {}
    }
    value
}
