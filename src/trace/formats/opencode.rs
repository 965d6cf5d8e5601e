//! What `opencode export` and `opencode run --format json` print, and its server's messages.
//!
//! All three are made of parts. A sub-agent is a session of its own, which names its parent.

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::json::{Json, Kind, Node};
use crate::limits;
use crate::run::{Event, EventKind, Run, Status};
use crate::trace::error::{Problem, ReadResult};
use crate::trace::format::{Extent, Format, Holds};
use crate::trace::logs::agent::Text;
use crate::trace::logs::lines::{Log, gather};
use crate::trace::logs::session::{self, Call, Session};
use crate::trace::logs::{exit_code, set_ended, set_exit_code, set_running};
use crate::trace::spelling::{self, type_of, word};

pub static FORMAT: Format = Format {
    id: "opencode",
    title: "OpenCode",
    marks: |record, _| Sessions::is_line(record).then_some(Extent::Piece),
    pieces: Some(|context, _| gather::<Sessions>(context)),
    places: &[("info/summary", Holds::Data), ("info/structured", Holds::Data)],
    ignores_text_calls: true,
    ..Format::BASE
};

#[derive(Default)]
struct Sessions<'a> {
    sessions: IndexMap<Option<Text<'a>>, Session<'a>>,
    parents: HashMap<usize, Text<'a>>,
    /// The event of each call, by its session and the id of its part.
    calls: HashMap<(usize, Text<'a>), usize>,
}

impl<'a> Log<'a> for Sessions<'a> {
    fn is_line(record: Node) -> bool {
        let has = |keys| record.first_of(keys).is_some();
        let is_streamed = record.has("sessionID") && record.has("type") && has(&["part", "error"]);
        is_streamed
            || (record.at(&["info", "time", "created"]).is_some() && has(&["messages", "parts"]))
    }

    fn new(_: Node) -> Self {
        Self::default()
    }

    fn add(&mut self, line: Node<'_, 'a>) -> ReadResult {
        let Some(info) = line.get("info") else {
            let index = self.session(line, line.str("sessionID"), None);
            let session = &mut self.sessions[index];
            session.set_time(line.get("timestamp").and_then(time));
            line.get("error").into_iter().for_each(|error| add_error(session, error));
            line.mark_read();
            let part = line.get("part");
            return part.map_or(Ok(()), |part| self.part(index, part, Some(EventKind::Assistant)));
        };
        let Some(messages) = line.get("messages") else {
            let index = self.session(line, info.str("sessionID"), None);
            return self.message(index, line);
        };
        let index = self.session(line, info.str("id"), info.str("parentID"));
        self.sessions[index].agent.cwd = info.get("directory").map(Node::json);
        messages.items().try_for_each(|message| self.message(index, message))
    }

    fn finish(self) -> Vec<Run<'a>> {
        let parent =
            |index: &usize| self.sessions.get_index_of(&Some(self.parents.get(index)?.clone()));
        let root =
            |index| std::iter::successors(Some(index), parent).take(limits::SUB_AGENT_DEPTH).last();
        let roots = Vec::from_iter((0..self.sessions.len()).map(root));
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for (root, session) in roots.into_iter().zip(self.sessions.into_values()) {
            groups.entry(root).or_default().push(session);
        }
        groups.into_values().map(session::run).collect()
    }
}

impl<'a> Sessions<'a> {
    fn session(&mut self, line: Node, id: Option<Text<'a>>, parent: Option<Text<'a>>) -> usize {
        let entry = self.sessions.entry(id.clone());
        let index = entry.index();
        entry.or_insert_with(|| Session::new(line.offset(), id, parent.is_some().into()));
        self.parents.extend(parent.map(|parent| (index, parent)));
        index
    }

    fn message(&mut self, index: usize, message: Node<'_, 'a>) -> ReadResult {
        let (info, parts) = (message.get("info").zip(message.get("parts")))
            .ok_or_else(|| Problem::expected("a message with `info` and `parts`", message))?;
        let session = &mut self.sessions[index];
        session.agent.builder.end_batch();
        session.agent.builder.name_model(info.get("modelID"));
        if let Some(cwd) = info.at(&["path", "cwd"]) {
            session.agent.cwd = Some(cwd.json());
        }
        // A message has the tokens of only its last step.
        if !parts.items().any(|part| type_of(part) == b"step-finish") {
            add_usage(session, info);
        }
        let speaker = match info.get("role").map(word) {
            _ if info.is_set("summary") => None,
            Some(b"user") => Some(EventKind::User),
            _ => Some(EventKind::Assistant),
        };
        for part in parts.items() {
            self.sessions[index].set_time(info.at(&["time", "created"]).and_then(time));
            self.part(index, part, speaker)?;
        }
        info.get("error").into_iter().for_each(|error| add_error(&mut self.sessions[index], error));
        Ok(())
    }

    fn part(&mut self, index: usize, part: Node<'_, 'a>, speaker: Option<EventKind>) -> ReadResult {
        let session = &mut self.sessions[index];
        if let start @ Some(_) = part.get("state").unwrap_or(part).at(&["time", "start"]) {
            session.set_time(start.and_then(time));
        }
        let text = part.get("text").map(Node::data);
        match (type_of(part), speaker.zip(text)) {
            (b"text", Some((speaker, text))) if !part.is_set("synthetic") => {
                session.say(speaker, text, part.offset());
            }
            (b"step-start", _) => session.agent.builder.end_batch(),
            (b"step-finish", _) => add_usage(session, part),
            (kind, _) if kind == b"tool" || part.has("callID") && part.has("state") => {
                return self.call(index, part);
            }
            _ => {}
        }
        Ok(())
    }

    fn call(&mut self, index: usize, part: Node<'_, 'a>) -> ReadResult {
        let state = part.get("state").ok_or_else(|| Problem::expected("a call's `state`", part))?;
        part.mark_read();
        state.mark_data();
        let (session, key) = (&mut self.sessions[index], part.str("id").map(|id| (index, id)));
        let event = match key.as_ref().and_then(|key| self.calls.get(key)) {
            Some(&event) => event,
            None => {
                let (name, id) = (part.get("tool"), part.str("callID"));
                let batch = part.str("messageID").or(Some("".into()));
                session.open(part, Call { name, id, args: None, batch })?
            }
        };
        self.calls.extend(key.map(|key| (key, event)));
        if session.event(event).name() == "task" {
            let spawn = session.spawn(event);
            spawn.agent_id = state.at(&["metadata", "sessionId"]).map(Node::text);
            spawn.name = state.at(&["input", "subagent_type"]).map(Node::json);
        }
        read_state(session.event(event), state)
    }
}

fn read_state<'a>(step: &mut Event<'a>, state: Node<'_, 'a>) -> ReadResult {
    step.args = state.get("input").map(Node::json);
    let status = state.get("status").ok_or_else(|| Problem::expected("a `status`", state))?;
    if spelling::is_running(status) {
        return Ok(());
    }
    let (status, metadata) = (spelling::status(status)?, state.get("metadata").unwrap_or(state));
    step.content = Some(state.first_of(&["output", "error"]).map_or(Json::string(""), Node::json));
    set_ended(step, status);
    let [start, end] =
        ["start", "end"].map(|key| state.at(&["time", key]).and_then(spelling::float));
    let details = step.details_mut();
    details.duration = start.zip(end).map(|(start, end)| Json::from_value((end - start) / 1e3));
    details.message = state.get("error").map(Node::json);
    // A command is `completed` however it ended. One that was killed has a null for its code.
    let exit = metadata.member("exit");
    match (exit.and_then(exit_code), step.name()) {
        (Some(code), _) if code != 0 || status == Status::Ok => set_exit_code(step, code),
        _ if status == Status::Error => {}
        _ if metadata.is_set("background") => set_running(step),
        (_, "bash") if exit.is_some_and(|exit| exit.is(Kind::Null)) => step.status = Status::Error,
        (_, "bash") => step.status = Status::Unset,
        // The host answers a malformed call with this tool.
        (_, "invalid") => step.status = Status::Error,
        _ => {}
    }
    Ok(())
}

fn add_usage(session: &mut Session, holder: Node) {
    session.add_cost(holder.get("cost"));
    let count = |path: &[&str]| holder.get("tokens")?.at(path).and_then(spelling::whole_number);
    let kinds: [&[&str]; 5] =
        [&["input"], &["output"], &["reasoning"], &["cache", "read"], &["cache", "write"]];
    let sum = || kinds.into_iter().filter_map(count).reduce(u64::saturating_add);
    session.add_tokens(count(&["total"]).or_else(sum));
}

fn add_error<'a>(session: &mut Session<'a>, error: Node<'_, 'a>) {
    error.mark_data();
    session.add_error(error, error.at(&["data", "message"]).or(error.get("name")));
}

fn time(milliseconds: Node) -> Option<jiff::Timestamp> {
    spelling::time_in(milliseconds, 1e3)
}
