//! LangSmith's runs, which are spans: flat, nested, or as a `post` and a `patch` for each.

use std::borrow::Cow;

use crate::json::{Kind, Node};
use crate::run::Status;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Format, Holds};
use crate::trace::spans::{
    Record, Role, Spans, Stated, Store, amount, langchain_agent, nanoseconds, only, text_in,
    tokens_in,
};

pub static FORMAT: Format = Format {
    id: "langsmith",
    title: "LangSmith",
    marks: |record, _| STORE.marks(record),
    split: Some(|record, options, add| STORE.split(record, options, add)),
    // A request has both `post` and `patch`, so to cut one would repeat the other.
    long_lists: &["runs"],
    pieces: Some(|context, _| Spans::gather(context, |record| STORE.claims(record), read)),
    places: &[
        ("extra", Holds::Data),
        ("serialized", Holds::Definitions),
        ("events", Holds::Copies),
        ("inputs_preview", Holds::Data),
        ("outputs_preview", Holds::Data),
    ],
    ..Format::BASE
};

static STORE: Store = Store {
    record: "a LangSmith run",
    is_record: |run| {
        run.has("dotted_order") || role(run).is_some() || is_patch(run) || is_bare_patch(run)
    },
    lists: &["runs", "post", "patch"],
    trace_id: |run| {
        let own = || text_in(run, ID).filter(|_| children(run).next().is_some());
        text_in(run, &["trace_id"]).or_else(|| root_in_order(run)).or_else(own)
    },
    // A run's own `session_id` is its project.
    session: |run| text_in(metadata(run)?, &["thread_id", "conversation_id", "session_id"]),
};

const ID: &[&str] = &["id", "run_id"];

fn role(run: Node) -> Option<Role> {
    Role::named(&run.str("run_type")?).filter(|_| run.first_of(&["name", "id"]).is_some())
}

fn is_patch(run: Node) -> bool {
    run.str("operation").is_some_and(|it| it == "patch") && run.has("trace_id") && run.has("id")
}

/// Old clients sent a run's end with nothing to say which trace it is in.
fn is_bare_patch(run: Node) -> bool {
    let has_key = |key: &[u8]| run.members().any(|it| it.raw_key() == key);
    run.has("end_time")
        && run.has("id")
        && has_key(b"outputs")
        && has_key(b"error")
        && run
            .first_of(&["trace_id", "dotted_order", "run_type", "start_time", "tool", "args"])
            .is_none()
}

/// `dotted_order` has a start time and an id for each run from the root down.
fn root_in_order<'a>(run: Node<'_, 'a>) -> Option<Cow<'a, str>> {
    Some(run.str("dotted_order")?.split('.').next()?.split_once('Z')?.1.to_owned().into())
}

fn metadata<'t, 'a>(run: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    run.at(&["extra", "metadata"]).or_else(|| run.first_of(&["metadata", "custom_metadata"]))
}

fn children<'t, 'a>(run: Node<'t, 'a>) -> impl Iterator<Item = Node<'t, 'a>> {
    run.first_of(&["child_runs", "children"]).into_iter().flat_map(Node::items)
}

fn read<'a>(run: Node<'_, 'a>, spans: &mut Spans<'a>) -> ReadResult {
    if is_bare_patch(run) {
        return Err(Problem::expected("a LangSmith patch with a `trace_id`", run));
    }
    read_under(run, None, spans)
}

fn read_under<'a>(
    run: Node<'_, 'a>,
    outer: Option<Cow<'a, str>>,
    spans: &mut Spans<'a>,
) -> ReadResult {
    let (role, name) = (role(run), text_in(run, &["name"]));
    if !run.is(Kind::Object) || (role == Some(Role::Tool) && name.is_none()) {
        return Err(Problem::expected("a run with a `name`", run));
    }
    run.mark_read();
    let id = text_in(run, ID).unwrap_or_else(|| format!("at {}", run.offset()).into());
    let failed = run.str("status").is_some_and(|status| status == "error");
    let outputs = run.get("outputs").inspect(|it| it.mark_data());
    // A run that failed has an empty dictionary, or one with nothing under `output`.
    let is_nothing = |it: Node| {
        it.is(Kind::Object) && it.members().all(|it| it.raw_key() == b"output" && it.is(Kind::Null))
    };
    let outputs = outputs.filter(|&it| !(run.has("error") && is_nothing(it)));
    let model = metadata(run).and_then(|it| it.get("ls_model_name"));
    let mut record = Record {
        offset: run.offset(),
        name,
        id: Some(id.clone()),
        parent: text_in(run, &["parent_run_id"]).or(outer),
        start: nanoseconds(run, &["start_time"])?,
        end: nanoseconds(run, &["end_time"])?,
        status: if failed { Status::Error } else { Status::Unset },
        stated: Stated {
            role,
            input: run.get("inputs").map(Node::data),
            // What is not a dictionary is put in one.
            output: outputs.map(|it| only(it, "output").unwrap_or(it).json()),
            call_id: run.get("extra").and_then(|it| text_in(it, &["tool_call_id"])).map(Into::into),
            agent: metadata(run).and_then(langchain_agent),
            model: model
                .or_else(|| run.at(&["extra", "invocation_params", "model"]))
                .map(Node::json),
            tokens: run
                .get("total_tokens")
                .or_else(|| run.at(&["token_usage", "total_tokens"]))
                .and_then(amount)
                .or_else(|| tokens_in(metadata(run)?.get("usage_metadata")?)),
            cost: run
                .get("total_cost")
                .or_else(|| run.at(&["costs", "total_cost"]))
                .and_then(amount),
        },
        ..Record::default()
    };
    record.fail_with(run.get("error"));
    spans.add_part(record);
    run.first_of(&["child_run_ids", "direct_child_run_ids"])
        .into_iter()
        .for_each(|ids| spans.expect(ids));
    children(run).try_for_each(|child| read_under(child, Some(id.clone()), spans))
}
