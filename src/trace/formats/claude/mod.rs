//! Claude Code's transcripts, and the stream that it and the Claude Agent SDK print.
//!
//! This file sorts lines by session and by agent. A sub-agent's lines may come before its
//! session's, so the two meet only at the end.

mod files;
pub mod tasks;
mod transcript;

use foldhash::HashMap;
use indexmap::IndexMap;
use jiff::Timestamp;

use self::transcript::Transcript;
use crate::json::{Json, Node};
use crate::run::Run;
use crate::trace::error::ReadResult;
use crate::trace::format::{Deliver, Extent, Format, Holds, Pieces, Registry};
use crate::trace::logs::agent::{self, Text};
use crate::trace::logs::merge::merge;
use crate::trace::logs::{is_unmarked, line_type};
use crate::trace::spelling::word;

pub static FORMAT: Format = Format {
    id: "claude-code",
    title: "Claude Code or Claude Agent SDK",
    marks: |record, _| is_line(record).then_some(Extent::Piece),
    pieces: Some(|context, _| {
        Box::new(Sessions { registry: context.registry, ..Sessions::default() })
    }),
    has_other_lines: true,
    places: &[
        ("toolUseResult", Holds::Data),
        ("tool_use_result", Holds::Data),
        ("tool_result_meta", Holds::Data),
        ("mcpMeta", Holds::Data),
        ("wireToolInputs", Holds::Data),
        ("structured_output", Holds::Data),
        // Files, reminders and hooks' output that the host shows to the model.
        ("attachment", Holds::Data),
        ("tools", Holds::Definitions),
        ("data/normalizedMessages", Holds::Copies),
        ("permission_denials", Holds::Copies),
        ("event/content_block", Holds::Copies),
        ("request/input", Holds::Data),
        ("request", Holds::Copies),
    ],
    is_companion: files::is_companion,
    link: Some(files::link),
    ..Format::BASE
};

const SESSION_KEYS: &[&str] = &["sessionId", "session_id"];

pub fn is_line(record: Node) -> bool {
    match record.get("type").map(word) {
        Some(b"user" | b"assistant") => record.at(&["message", "content"]).is_some(),
        Some(b"system" | b"result") => {
            record.has("subtype") && record.first_of(SESSION_KEYS).is_some()
        }
        Some(b"attachment") => record.has("attachment") && record.has("sessionId"),
        Some(b"progress") => relayed(record).is_some(),
        _ => false,
    }
}

/// The sub-agent's line that a progress line carries.
fn relayed<'t, 'a>(line: Node<'t, 'a>) -> Option<Node<'t, 'a>> {
    let data = line.get("data")?;
    let is_relay = matches!(word(data.get("type")?), b"agent_progress" | b"skill_progress");
    data.get("message").filter(|_| is_relay)
}

#[derive(Default)]
pub struct Sessions<'a> {
    registry: Registry,
    /// The main agents.
    sessions: Vec<Transcript<'a>>,
    by_id: HashMap<Text<'a>, usize>,
    /// The session of each line so far, by the line's uuid.
    by_line: HashMap<Text<'a>, usize>,
    sub_agents: IndexMap<SubAgent<'a>, Transcript<'a>>,
    /// For the lines of old sub-agents, which have no id: the uuid of their first line.
    chains: HashMap<Text<'a>, Text<'a>>,
    /// The latest time on a main agent's line. A stream has none on some lines.
    now: Option<Timestamp>,
}

#[derive(PartialEq, Eq, Hash)]
struct SubAgent<'a> {
    session: Option<Text<'a>>,
    /// Its id, or that of the call that started it.
    key: Option<Text<'a>>,
    is_inline: bool,
}

impl<'a> Pieces<'a> for Sessions<'a> {
    fn claims(&self, record: Node) -> bool {
        let is_in_session = |id: Node| record.has("uuid") || self.by_id.contains_key(&id.text());
        let has_envelope = || record.first_of(SESSION_KEYS).is_some_and(is_in_session);
        let is_own = |kind| word(kind).starts_with(b"control_") || has_envelope();
        is_line(record)
            || (record.get("type").is_some_and(is_own) && !record.has("tool"))
            || is_unmarked(record, self.registry)
    }

    fn add(&mut self, line: Node<'_, 'a>) -> ReadResult {
        let kind = line_type(line)?;
        if kind.starts_with(b"api-request") {
            // What was sent to the model: its tools, and the conversation again.
            line.mark_data();
        }
        let time = agent::time(line);
        if let Some(inner) = relayed(line) {
            let (id, call) = (line.at(&["data", "agentId"]), line.str("parentToolUseID"));
            self.session(line);
            let time = agent::time(inner).or(time).or(self.now);
            return self.sub_agent(line, id.map(Node::text), call, true).add(inner, time);
        }
        let id = || line.first_of(&["agentId", "agent_id"]).map(Node::text);
        if let call @ Some(_) = line.str("parent_tool_use_id") {
            let time = time.or(self.now);
            return self.sub_agent(line, id(), call, true).add(line, time);
        }
        if line.is_set("isSidechain") {
            return self.sub_agent(line, id(), None, false).add(line, time);
        }
        if matches!(kind, b"user" | b"assistant" | b"result") || is_line(line) || is_linked(line) {
            self.session(line);
            self.now = time.or(self.now);
        }
        let known = line.first_of(SESSION_KEYS).map(|id| self.by_id.get(&id.text()).copied());
        let index = known.unwrap_or(self.sessions.len().checked_sub(1));
        index.map_or(Ok(()), |index| self.sessions[index].add(line, self.now))
    }

    fn runs(&self) -> usize {
        self.sessions.len() + self.sub_agents.len()
    }

    fn finish(self: Box<Self>, deliver: Deliver<'_, 'a>) {
        for conversation in self.conversations() {
            deliver(Ok((run(conversation), &FORMAT)));
        }
    }
}

/// Whether it is part of a transcript's chain of lines, whatever its type.
fn is_linked(line: Node) -> bool {
    line.has("sessionId") && line.has("uuid")
}

impl<'a> Sessions<'a> {
    /// A new id starts a run, unless its first line follows an earlier one: then it was resumed.
    fn session(&mut self, line: Node<'_, 'a>) {
        let id = line.first_of(SESSION_KEYS).map(Node::text);
        let resumed = || {
            let parent = line.first_of(&["parentUuid", "logicalParentUuid"])?;
            self.by_line.get(&parent.text())
        };
        let known = match &id {
            Some(id) => self.by_id.get(id).or_else(resumed).copied(),
            None => self.sessions.len().checked_sub(1),
        };
        let index = known.unwrap_or_else(|| {
            self.sessions.push(Transcript::new(line.offset(), 0, id.clone()));
            self.now = None;
            self.sessions.len() - 1
        });
        self.by_id.extend(id.map(|id| (id, index)));
        self.by_line.extend(line.str("uuid").map(|uuid| (uuid, index)));
    }

    fn sub_agent(
        &mut self,
        line: Node<'_, 'a>,
        id: Option<Text<'a>>,
        call: Option<Text<'a>>,
        is_inline: bool,
    ) -> &mut Transcript<'a> {
        let session = line.first_of(SESSION_KEYS).map(Node::text);
        let key = call.clone().or(id.clone()).or_else(|| self.chain(line));
        let key = SubAgent { session: session.clone(), key, is_inline };
        self.sub_agents.entry(key).or_insert_with(|| {
            let mut transcript = Transcript::new(line.offset(), 1, session);
            let agent = &mut transcript.agent;
            agent.is_inline = is_inline || id.is_none();
            (agent.id, agent.started_by) = (id, call);
            transcript
        })
    }

    fn chain(&mut self, line: Node<'_, 'a>) -> Option<Text<'a>> {
        let uuid = line.str("uuid")?;
        let first = match line.str("parentUuid") {
            Some(parent) => self.chains.get(&parent)?.clone(),
            // A line with no such key at all belongs to no chain.
            None => line.member("parentUuid").map(|_| uuid.clone())?,
        };
        self.chains.insert(uuid, first.clone());
        Some(first)
    }

    /// Each main agent with its sub-agents. Those whose session is not here are a run without it.
    fn conversations(self) -> Vec<Vec<Transcript<'a>>> {
        let Self { sessions, mut by_id, sub_agents, .. } = self;
        let starts: Vec<u32> = sessions.iter().map(|it| it.agent.builder.run.offset).collect();
        let mut started = HashMap::default();
        for (index, main) in sessions.iter().enumerate() {
            let ids = main.agent.spawns.iter().filter_map(|spawn| spawn.agent_id.clone());
            started.extend(ids.map(|id| (id, index)));
        }
        let mut conversations: Vec<_> = sessions.into_iter().map(|main| vec![main]).collect();
        for (SubAgent { session, .. }, transcript) in sub_agents {
            let offset = transcript.agent.builder.run.offset;
            // Some files have a session id of their own, and then only their place tells.
            let is_unnamed = session.as_ref().is_none_or(|id| id.starts_with("agent-"));
            let named = session.as_ref().and_then(|id| by_id.get(id));
            let known = named.or_else(|| started.get(transcript.agent.id.as_ref()?)).copied();
            let index = if let Some(index) = known {
                index
            } else if is_unnamed && !starts.is_empty() {
                starts.partition_point(|&start| start <= offset).saturating_sub(1)
            } else {
                *by_id.entry(session.unwrap_or_default()).or_insert_with(|| {
                    conversations.push(Vec::new());
                    conversations.len() - 1
                })
            };
            conversations[index].push(transcript);
        }
        conversations
    }
}

fn run(mut conversation: Vec<Transcript<'_>>) -> Run<'_> {
    tasks::settle(&mut conversation);
    // A message may be in two agents' lines, and the largest count is the full one.
    let mut tokens = HashMap::<Text, u64>::default();
    for (message, count) in conversation.iter_mut().flat_map(|it| it.tokens.drain()) {
        tokens.entry(message).and_modify(|known| *known = count.max(*known)).or_insert(count);
    }
    let mut run = merge(conversation.into_iter().map(|it| it.agent).collect());
    run.tokens = tokens.into_values().reduce(u64::saturating_add).map(Json::from_value);
    run
}
