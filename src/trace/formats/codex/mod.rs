//! Codex's rollout files: Responses items, with each outcome mirrored in an event.
//!
//! This file sorts lines by thread, and threads by conversation.

mod events;
mod files;
pub mod outcomes;
mod output;
mod scripts;
mod thread;

use foldhash::HashSet;
use indexmap::IndexMap;
use jiff::Timestamp;

use self::thread::Thread;
use crate::json::{Json, Node};
use crate::run::Run;
use crate::trace::error::ReadResult;
use crate::trace::format::{Deliver, Extent, Format, Holds, Pieces, Registry};
use crate::trace::logs::agent::{self, Text};
use crate::trace::logs::merge::merge;
use crate::trace::logs::{is_unmarked, line_type};
use crate::trace::spelling::{self, word};

pub static FORMAT: Format = Format {
    id: "codex",
    title: "Codex rollout",
    marks: |record, _| is_line(record).then_some(Extent::Piece),
    pieces: Some(|context, _| {
        Box::new(Rollouts { registry: context.registry, ..Rollouts::default() })
    }),
    has_other_lines: true,
    places: &[
        ("payload/tools", Holds::Definitions),
        ("payload/dynamic_tools", Holds::Definitions),
        // What compaction keeps of the lines above.
        ("payload/replacement_history", Holds::Copies),
        ("payload/guardian_history", Holds::Copies),
        ("executed_tool_calls", Holds::Copies),
        ("payload/state", Holds::Data),
        ("payload/message", Holds::Data),
        ("payload/last_agent_message", Holds::Data),
        ("item/content/text", Holds::Data),
    ],
    is_companion: files::is_companion,
    link: Some(files::link),
    ..Format::BASE
};

pub fn is_line(record: Node) -> bool {
    let kind = record.get("type").map(word);
    record.has("payload")
        && matches!(kind, Some(b"session_meta" | b"response_item" | b"event_msg" | b"turn_context"))
}

/// The thread that started this one as a sub-agent. `header` is a `session_meta`'s payload.
fn parent<'a>(header: Node<'_, 'a>) -> Option<Text<'a>> {
    header.str("parent_thread_id").or_else(|| spawn(header)?.str("parent_thread_id"))
}

fn spawn<'t, 'a>(header: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    header.at(&["source", "subagent", "thread_spawn"])
}

#[derive(Default)]
pub struct Rollouts<'a> {
    registry: Registry,
    threads: IndexMap<Option<Text<'a>>, Thread<'a>>,
    current: usize,
    previous: Previous,
    /// The threads whose history the current one starts with.
    inherited: HashSet<Text<'a>>,
}

/// What is kept of the line before.
#[derive(Clone, Copy, Default)]
struct Previous {
    ordinal: Option<u64>,
    time: Option<Timestamp>,
    is_header: bool,
}

impl<'a> Pieces<'a> for Rollouts<'a> {
    fn claims(&self, record: Node) -> bool {
        (record.has("type") && record.has("payload") && record.has("timestamp"))
            || is_line(record)
            || is_unmarked(record, self.registry)
    }

    fn add(&mut self, line: Node<'_, 'a>) -> ReadResult {
        let is_header = line_type(line)? == b"session_meta";
        let ordinal = line.get("ordinal").and_then(spelling::whole_number);
        let this = Previous { ordinal, time: agent::time(line), is_header };
        let previous = std::mem::replace(&mut self.previous, this);
        let Some(payload) = line.get("payload").filter(|_| is_line(line)) else { return Ok(()) };
        let id = payload.str("id").filter(|_| is_header);
        let is_own = |id| self.threads.get_index(self.current).is_some_and(|it| it.0 == id);
        if self.threads.is_empty() || (id.is_some() && !is_own(&id)) {
            if let Some(id) = id.clone().filter(|id| self.is_inherited(id, previous)) {
                self.inherited.insert(id);
                self.threads[self.current].is_fork = true;
                return Ok(());
            }
            self.inherited.clear();
            let entry = self.threads.entry(id);
            self.current = entry.index();
            entry.or_insert_with(|| Thread::new(line.offset(), is_header.then_some(payload)));
        }
        self.threads[self.current].add(line, payload, this.time, ordinal)
    }

    fn runs(&self) -> usize {
        self.threads.len()
    }

    fn finish(self: Box<Self>, deliver: Deliver<'_, 'a>) {
        for conversation in conversations(self.threads) {
            deliver(Ok((run(conversation), &FORMAT)));
        }
    }
}

impl Rollouts<'_> {
    /// Whether another thread's header came with a fork's copy of its history, and so does not
    /// start another file.
    fn is_inherited(&self, id: &str, before: Previous) -> bool {
        let (now, Some((_, thread))) = (self.previous, self.threads.get_index(self.current)) else {
            return false;
        };
        match (before.ordinal, now.ordinal) {
            (Some(before), Some(now)) => thread.is_fork && before.checked_add(1) == Some(now),
            _ if now.time < before.time => false,
            _ => before.is_header || (now.time.is_some() && self.inherited.contains(id)),
        }
    }
}

/// Each thread whose parent is not here, with all that descend from it.
fn conversations<'a>(mut threads: IndexMap<Option<Text<'a>>, Thread<'a>>) -> Vec<Vec<Thread<'a>>> {
    let mut children = vec![Vec::new(); threads.len()];
    let mut roots = Vec::new();
    for (index, thread) in threads.values().enumerate() {
        match threads.get_index_of(&thread.parent).filter(|_| thread.parent.is_some()) {
            Some(parent) => children[parent].push(index),
            None => roots.push(index),
        }
    }
    let mut threads: Vec<_> = threads.drain(..).map(|(_, thread)| Some(thread)).collect();
    // Threads that claim to have started each other have no root, and are still read.
    let gather = |root: usize| {
        let mut family = vec![(root, threads[root].take()?)];
        let mut next = 0;
        while let Some((index, parent)) = family.get(next) {
            let found = children[*index].iter().filter_map(|&child| {
                let mut thread = threads[child].take()?;
                thread.descend_from(parent);
                Some((child, thread))
            });
            let found: Vec<_> = found.collect();
            family.extend(found);
            next += 1;
        }
        Some(family.into_iter().map(|(_, thread)| thread).collect())
    };
    roots.into_iter().chain(0..children.len()).filter_map(gather).collect()
}

fn run(conversation: Vec<Thread<'_>>) -> Run<'_> {
    let tokens = conversation.iter().filter_map(Thread::tokens).reduce(u64::saturating_add);
    let mut run = merge(conversation.into_iter().map(Thread::finish).collect());
    run.tokens = tokens.map(Json::from_value);
    run
}
