//! OpenHands' events: the actions and observations of version 0, and those of its SDK.
//!
//! ```text
//! CONVERSATION/events/event-00000-ID.json                the SDK saves each event in a file
//! CONVERSATION/subagents/AGENT/events/event-00000-ID.json
//! ```

mod actions;
mod sdk;
mod terminal;

use std::path::Path;

use self::actions::Actions;
use self::sdk::Conversations;
use super::native::facts;
use crate::json::{Json, Kind, Node};
use crate::run::Run;
use crate::trace::builder::Builder;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Context, Deliver, Extent, Format, Holds};
use crate::trace::link::{Link, Search};
use crate::trace::logs::lines::{Log, gather};
use crate::trace::spelling::{self, word};

pub static FORMAT: Format = Format {
    id: "openhands",
    title: "OpenHands",
    marks: |record, _| {
        let piece = Events::is_line(record).then_some(Extent::Piece);
        piece.or_else(|| list(record).map(|_| Extent::Run))
    },
    read: Some(read),
    pieces: Some(|context, _| gather::<Events>(context)),
    places: &[
        ("tool_call_metadata", Holds::Copies),
        ("tools", Holds::Definitions),
        ("extras", Holds::Data),
        ("instance", Holds::Expected),
        ("test_result", Holds::Data),
        ("hook_input", Holds::Data),
        ("log_data", Holds::Data),
    ],
    is_companion: |path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name == "base_state.json" || name == "TASKS.json" || name.starts_with(".eventlog")
    },
    link: Some(link),
    ..Format::BASE
};

/// A conversation's first event stands for it, and the others are joined to that one.
fn link(_: Node, path: &Path) -> Option<Link> {
    let number = path.file_name()?.to_str()?.strip_prefix("event-")?.split('-').next()?;
    let (folder, name) = (path.parent()?, |folder: &Path| folder.display().to_string());
    if number.parse::<u64>().ok()? > 0 {
        return Some(Link { parents: vec![name(folder)], ..Link::default() });
    }
    let conversation = folder.parent()?;
    let parent =
        conversation.parent().filter(|it| it.ends_with("subagents")).and_then(Path::parent);
    let search = |folder, depth| Search { folder, depth, prefix: "event-" };
    Some(Link {
        names: vec![name(folder), name(conversation)],
        parents: Vec::from_iter(parent.map(|parent| name(&parent.join("events")))),
        searches: vec![search(folder.to_owned(), 1), search(conversation.join("subagents"), 3)],
    })
}

/// The events of an evaluation's result, or of a server's answer.
fn list<'t, 'a>(record: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    let list = record.first_of(&["history", "trajectory", "events", "items"])?;
    events(list).next().is_some_and(Events::is_line).then_some(list)
}

/// Old results have pairs of an action and its observation.
fn events<'t, 'a>(list: Node<'t, 'a>) -> impl Iterator<Item = Node<'t, 'a>> {
    list.items().flat_map(|item| item.items().chain((!item.is(Kind::Array)).then_some(item)))
}

fn read<'a>(record: Node<'_, 'a>, _: Context, deliver: Deliver<'_, 'a>) {
    match result(record) {
        Ok(runs) => runs.into_iter().for_each(|run| deliver(Ok((run, &FORMAT)))),
        Err(problem) => deliver(Err(problem)),
    }
}

fn result<'a>(record: Node<'_, 'a>) -> ReadResult<Vec<Run<'a>>> {
    let list = list(record).ok_or_else(|| Problem::expected("a list of events", record))?;
    let mut log = Events::new(record);
    events(list).try_for_each(|event| log.add(event))?;
    let with_facts = |run| {
        let mut builder = Builder::new(record.offset());
        builder.run = run;
        facts::read(record, &mut builder, &[list])?;
        builder.name_model(record.at(&["metadata", "llm_config", "model"]));
        let mut run = builder.run;
        run.case = record.get("instance_id").map(Node::text).or(run.case);
        run.cost = record.at(&["metrics", "accumulated_cost"]).map(Node::json).or(run.cost);
        let tokens = record.at(&["metrics", "accumulated_token_usage"]).and_then(spelling::tokens);
        run.tokens = tokens.map(Json::from_value).or(run.tokens);
        Ok(run)
    };
    log.finish().into_iter().map(with_facts).collect()
}

#[derive(Default)]
struct Events<'a> {
    old: Vec<Actions<'a>>,
    sdk: Conversations<'a>,
}

impl<'a> Log<'a> for Events<'a> {
    fn is_line(record: Node) -> bool {
        let source = record.get("source").map(word);
        matches!(source, Some(b"agent" | b"user" | b"environment" | b"hook"))
            && record.has("timestamp")
            && (actions::is_event(record) || sdk::is_event(record))
    }

    fn new(_: Node) -> Self {
        Self::default()
    }

    fn add(&mut self, line: Node<'_, 'a>) -> ReadResult {
        if sdk::is_event(line) {
            return self.sdk.add(line);
        }
        if !actions::is_event(line) {
            return Err(Problem::expected("an event with an `action` or a `kind`", line));
        }
        if self.old.last().is_none_or(|last| last.ends_at(line)) {
            self.old.push(Actions::new(line));
        }
        self.old.last_mut().map_or(Ok(()), |actions| actions.add(line))
    }

    fn finish(self) -> Vec<Run<'a>> {
        self.old.into_iter().map(Actions::finish).chain(self.sdk.finish()).collect()
    }
}
