//! What a LangGraph graph streams: each node's update, bare or tagged with its mode and subgraph.

use std::borrow::Cow;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::langchain;
use crate::json::{Json, Kind, Node};
use crate::run::{EventKind, Run};
use crate::trace::builder::Builder;
use crate::trace::chat;
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Deliver, Extent, Format, Holds, Pieces, Turn};
use crate::trace::spelling::word;

pub static FORMAT: Format = Format {
    id: "langgraph",
    title: "LangGraph stream",
    marks: |record, _| {
        let is_tagged = tagged(record).is_some_and(|chunk| chunk.has_messages());
        (is_tagged || is_bare_update(record)).then_some(Extent::Piece)
    },
    is_tuple: |list| tagged(list).is_some(),
    pieces: Some(|context, offset| {
        Box::new(Stream {
            earlier: Vec::new(),
            builder: Builder::new(offset),
            turn: Turn::new(&FORMAT, context.registry),
            seen: HashMap::default(),
            ranks: Vec::new(),
        })
    }),
    // Nodes may write no messages, and there are other modes.
    has_other_lines: true,
    places: &[
        ("__interrupt__", Holds::Copies),
        ("interrupts", Holds::Copies),
        ("additional_kwargs", Holds::Copies),
        ("response_metadata", Holds::Copies),
        ("tool_call_chunks", Holds::Copies),
        ("artifact", Holds::Data),
    ],
    ..Format::BASE
};

const MODES: &[&str] =
    &["updates", "values", "messages", "custom", "debug", "tasks", "checkpoints", "tools"];

/// Where other logs keep a whole conversation. No node is likely to be named so.
const NOT_NODES: &[&str] = &[
    "request",
    "response",
    "body",
    "input",
    "inputs",
    "output",
    "outputs",
    "values",
    "state",
    "result",
    "data",
    "channel_values",
];

struct Chunk<'t, 'a> {
    mode: &'static str,
    /// The nodes that lead to the subgraph, each as `name:id`.
    path: Vec<Cow<'a, str>>,
    data: Node<'t, 'a>,
}

/// `[path, mode, data]` less either tag, `{type, ns, data}`, or a server's `{event, data}`.
fn tagged<'t, 'a>(record: Node<'t, 'a>) -> Option<Chunk<'t, 'a>> {
    let mode = |name: &str| MODES.iter().copied().find(|&mode| mode == name);
    let path = |list: Node<'t, 'a>| {
        let names = list.is(Kind::Array).then(|| list.items().map(Node::as_str))?;
        names.map(|name| name.filter(|name| name.contains(':'))).collect::<Option<Vec<_>>>()
    };
    if record.is(Kind::Object) {
        let data = record.get("data")?;
        if let Some(names) = record.get("ns") {
            return Some(Chunk { mode: mode(&record.str("type")?)?, path: path(names)?, data });
        }
        let event = record.str("event")?;
        let mut names = event.split('|');
        let mode = mode(names.next()?)?;
        return Some(Chunk { mode, path: names.map(|it| it.to_owned().into()).collect(), data });
    }
    let items = SmallVec::<[Node; 4]>::from_iter(record.items().take(4));
    Some(match items[..] {
        [names, tag, data] => Chunk { mode: mode(&tag.as_str()?)?, path: path(names)?, data },
        [tag, data] if tag.is(Kind::String) => {
            let mode = mode(&tag.text())?;
            // A list of two steps may start with a tool of that name.
            let is_step = data.is(Kind::String) || data.str("tool").is_some();
            (mode == "custom" || !is_step).then_some(Chunk { mode, path: Vec::new(), data })?
        }
        [names, data] if data.is(Kind::Object) => {
            let mode = if data.has("messages") { "values" } else { "updates" };
            Chunk { mode, path: path(names)?, data }
        }
        _ => return None,
    })
}

fn is_bare_update(record: Node) -> bool {
    let is_node = |it: Node| !NOT_NODES.iter().any(|key| key.as_bytes() == it.raw_key());
    could_be_update(record) && record.members().all(is_node) && bare(record).has_messages()
}

fn could_be_update(record: Node) -> bool {
    let is_write = |it: Node| {
        matches!(it.kind(), Kind::Object | Kind::Array | Kind::Null) && it.raw_key() != b"messages"
    };
    record.is(Kind::Object) && record.members().all(is_write)
}

fn bare<'t, 'a>(data: Node<'t, 'a>) -> Chunk<'t, 'a> {
    Chunk { mode: "updates", path: Vec::new(), data }
}

/// The items of a list, or else the value itself.
fn one_or_more<'t, 'a>(node: Node<'t, 'a>) -> impl Iterator<Item = Node<'t, 'a>> {
    node.items().chain((!node.is(Kind::Array)).then_some(node))
}

impl<'t, 'a> Chunk<'t, 'a> {
    /// What is written to the state. A node may write several times.
    fn states(&self) -> impl Iterator<Item = Node<'t, 'a>> {
        let updates = (self.mode == "updates").then(|| self.data.members().flat_map(one_or_more));
        updates.into_iter().flatten().chain((self.mode == "values").then_some(self.data))
    }

    /// What is written to `messages`.
    fn writes(&self) -> impl Iterator<Item = Node<'t, 'a>> {
        let written = self.states().filter_map(|state| state.get("messages"));
        written.map(|it| it.first_of(&["__overwrite__", "value"]).unwrap_or(it))
    }

    fn has_messages(&self) -> bool {
        self.writes().flat_map(one_or_more).any(|it| langchain::unwrap(it).is_some())
    }
}

fn mark_repeat(message: Node, fields: Node) {
    message.mark_copy();
    fields.get("content").into_iter().for_each(Node::mark_data);
}

struct Stream<'a> {
    earlier: Vec<Run<'a>>,
    builder: Builder<'a>,
    turn: Turn<'a>,
    /// The rank of each message with an id. A subgraph's messages come again in its parent's update.
    seen: HashMap<Cow<'a, str>, usize>,
    /// Where each event belongs.
    ranks: Vec<usize>,
}

impl<'a> Pieces<'a> for Stream<'a> {
    fn claims(&self, record: Node) -> bool {
        tagged(record).is_some() || could_be_update(record)
    }

    fn add(&mut self, piece: Node<'_, 'a>) -> ReadResult {
        let chunk = match tagged(piece) {
            Some(chunk) => chunk,
            None if could_be_update(piece) => bare(piece),
            // A server starts with the run's id.
            None if piece.get("event").map(word) == Some(b"metadata") => return Ok(()),
            None => return Err(Problem::expected("an update from a node", piece)),
        };
        if !matches!(chunk.mode, "updates" | "values") {
            piece.mark_copy();
        }
        if chunk.path.is_empty() && chunk.writes().any(|it| self.is_another_conversation(it)) {
            self.end_run(piece.offset());
        }
        let names = || chunk.path.iter().filter_map(|name| name.split(':').next());
        // A graph that runs inside a tool is a sub-agent. Any other is a part of the agent.
        let depth = names().filter(|&name| name == "tools").count() as u32;
        self.builder.agent = (names().next_back().map(Json::string), depth);
        self.turn.is_injected = if depth > 0 { |_| true } else { |_| false };
        chunk.writes().try_for_each(|written| self.write(written))?;
        for edits in chunk.states().filter_map(|state| state.get("hitl_edited_tool_calls")) {
            edits.members().for_each(|edit| self.edit(&edit.key(), edit));
        }
        Ok(())
    }

    fn runs(&self) -> usize {
        self.earlier.len() + 1
    }

    fn finish(mut self: Box<Self>, deliver: Deliver<'_, 'a>) {
        if self.builder.run.events.is_empty() {
            let cause = "this stream has no `messages` in the mode \"updates\" or \"values\"";
            let offset = self.builder.run.offset as usize;
            return deliver(Err(Problem { offset, cause: cause.to_owned() }));
        }
        self.end_run(0);
        self.earlier.into_iter().for_each(|run| deliver(Ok((run, &FORMAT))));
    }
}

impl<'a> Stream<'a> {
    /// Whether this has its own prompt, and nothing in common with a run that has one too.
    fn is_another_conversation(&self, written: Node) -> bool {
        let messages = || written.items().filter_map(langchain::unwrap);
        let is_human = |kind| matches!(word(kind), b"human" | b"HumanMessage");
        let is_seen = |fields: Node| fields.str("id").is_some_and(|id| self.seen.contains_key(&id));
        messages().next().is_some_and(|(kind, _)| is_human(kind))
            && messages().any(|(kind, _)| !is_human(kind))
            && !messages().any(|(_, fields)| is_seen(fields))
            && self.builder.run.events.iter().any(|event| event.kind == EventKind::User)
    }

    fn end_run(&mut self, next_offset: usize) {
        let mut run = std::mem::replace(&mut self.builder, Builder::new(next_offset)).finish();
        let mut events = Vec::from_iter(self.ranks.drain(..).zip(run.events));
        events.sort_by_key(|(rank, _)| *rank);
        run.events = events.into_iter().map(|(_, event)| event).collect();
        run.regroup_batches();
        self.seen.clear();
        self.earlier.push(run);
    }

    fn write(&mut self, written: Node<'_, 'a>) -> ReadResult {
        let mut first_new = self.ranks.len();
        let is_pair = written.items().next().is_some_and(chat::is_role);
        let single = (is_pair || !written.is(Kind::Array)).then_some(written);
        for message in written.items().filter(|_| !is_pair).chain(single) {
            let fields = langchain::unwrap(message).map_or(message, |(_, fields)| fields);
            let id = fields.str("id");
            if let Some(&rank) = id.as_ref().and_then(|id| self.seen.get(id)) {
                // The prompt is in no update until a subgraph hands back its whole state.
                self.ranks[first_new..].fill(rank - 1);
                self.revise(fields)?;
                mark_repeat(message, fields);
                first_new = self.ranks.len();
            } else {
                self.message(message, fields)?;
            }
            let rank = 2 * self.ranks.len() + 1;
            self.ranks.resize(self.builder.run.events.len(), rank);
            id.into_iter().for_each(|id| _ = self.seen.entry(id).or_insert(rank));
        }
        Ok(())
    }

    fn message(&mut self, message: Node<'_, 'a>, fields: Node<'_, 'a>) -> ReadResult {
        let call = fields.str("tool_call_id").and_then(|id| self.builder.call(&id));
        // A tool's message may get its id only after it was streamed.
        if call.is_some_and(|call| !call.unfinished) {
            mark_repeat(message, fields);
            return Ok(());
        }
        // A sub-agent signs its messages, if it has a name.
        if let (1.., Some(name)) = (self.builder.agent.1, fields.get("name")) {
            self.builder.agent.0 = Some(name.json());
        }
        if message.is(Kind::Object) {
            return chat::message(&mut self.builder, message, &mut self.turn);
        }
        // `[role, text]`, or bare text, which a node made and no person said.
        let mut pair = message.items();
        if let (Some(b"assistant" | b"ai"), Some(text)) = (pair.next().map(word), pair.next()) {
            self.builder.say(EventKind::Assistant, chat::text_of(text), text.offset());
        }
        Ok(())
    }

    /// A reviewer may edit a message's calls before they run.
    fn revise(&mut self, message: Node<'_, 'a>) -> ReadResult {
        for call in message.get("tool_calls").into_iter().flat_map(Node::items) {
            let Some(id) = call.str("id") else { continue };
            match self.builder.call(&id) {
                Some(_) => self.edit(&id, call),
                None => chat::call(&mut self.builder, call, None)?,
            }
        }
        Ok(())
    }

    fn edit(&mut self, id: &str, call: Node<'_, 'a>) {
        if let (Some(step), Some(name)) = (self.builder.call(id), call.str("name")) {
            call.mark_read();
            call.get("args").into_iter().for_each(Node::mark_data);
            if step.unfinished {
                (step.name, step.args) = (name, call.get("args").map(Node::json));
            }
        }
    }
}
