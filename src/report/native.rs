//! A run in the native format. Reading it back gives the same verdicts.

use crate::json::Json;
use crate::run::{Event, EventKind, Run, Status};
use crate::trace::{UNREAD, has_lookalikes};

pub fn line(run: &Run) -> String {
    super::json::harmless(record(run).raw().to_owned()) + "\n"
}

pub fn record(run: &Run) -> Json<'static> {
    let meta: indexmap::IndexMap<&str, Json> =
        run.meta.iter().map(|(key, value)| (&**key, value.clone())).collect();
    // Even an empty list says that the run has been audited.
    let unread = || Json::array(run.unread.iter().map(|it| Json::string(it.what())));
    object([
        ("case_id", run.case().map(Json::string)),
        ("trial", run.trial.map(Json::from_value)),
        ("input", run.input.clone()),
        ("output", run.output_json().cloned()),
        ("grade", run.grade_word().map(Json::string)),
        ("cost", run.cost.clone()),
        ("tokens", run.tokens.clone()),
        ("duration", run.duration.clone()),
        ("metadata", (!meta.is_empty()).then(|| Json::object(meta))),
        (UNREAD, (!run.unread.is_empty() || has_lookalikes(run)).then(unread)),
        ("trajectory", Some(trajectory(run))),
    ])
}

pub fn trajectory(run: &Run) -> Json<'static> {
    Json::array(run.events.iter().map(event))
}

pub fn event(event: &Event) -> Json<'static> {
    let details = event.details();
    let (key, name) = match event.kind {
        EventKind::Step => ("tool", &*event.name),
        EventKind::Span => ("span", &*event.name),
        EventKind::User => ("role", "user"),
        EventKind::Assistant => ("role", "assistant"),
    };
    let is_unset = event.status == Status::Unset;
    object([
        (key, Some(Json::string(name))),
        ("args", event.args.clone()),
        (if event.is_message() { "text" } else { "result" }, event.content.clone()),
        ("status", (!is_unset).then(|| Json::string(event.status.name()))),
        ("unfinished", (is_unset && event.unfinished).then(|| Json::from_value(true))),
        ("code", details.code.clone()),
        ("message", details.message.clone()),
        ("time", details.time.map(|time| Json::string(&time.to_string()))),
        ("duration", details.duration.clone()),
        ("type", details.tool_type.clone()),
        ("cwd", details.cwd.clone()),
        ("agent", details.agent.clone()),
        ("depth", (details.depth > 0).then(|| Json::from_value(details.depth))),
        ("batch", (event.is_step() && event.batch_size > 1).then(|| Json::from_value(event.batch))),
    ])
}

fn object<'a>(members: impl IntoIterator<Item = (&'a str, Option<Json<'a>>)>) -> Json<'static> {
    Json::object(members.into_iter().filter_map(|(key, value)| Some((key, value?.compact()))))
}
