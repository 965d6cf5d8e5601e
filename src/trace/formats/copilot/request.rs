//! One prompt of a VS Code chat, and all that came of it.
//!
//! It has its calls twice. The model's rounds have the names, arguments and results, and are
//! written only at the end. What the window showed has the outcomes, and sub-agents' calls.

use std::collections::VecDeque;

use foldhash::HashMap;
use jiff::Timestamp;

use super::call_id;
use crate::json::{Json, Kind, Node};
use crate::run::{Event, EventKind, Status};
use crate::trace::error::{Problem, ReadResult};
use crate::trace::logs::agent::Text;
use crate::trace::logs::session::{self, Session};
use crate::trace::logs::{exit_code, set_ended, set_exit_code};
use crate::trace::spelling::{self, word};

/// The editor's ids for tools, and what the model calls them.
const NAMES: &[(&str, &str)] = &[
    ("copilot_applyPatch", "apply_patch"),
    ("copilot_createDirectory", "create_directory"),
    ("copilot_createFile", "create_file"),
    ("copilot_fetchWebPage", "fetch_webpage"),
    ("copilot_findFiles", "file_search"),
    ("copilot_findTextInFiles", "grep_search"),
    ("copilot_getErrors", "get_errors"),
    ("copilot_insertEdit", "insert_edit_into_file"),
    ("copilot_listDirectory", "list_dir"),
    ("copilot_multiReplaceString", "multi_replace_string_in_file"),
    ("copilot_readFile", "read_file"),
    ("copilot_replaceString", "replace_string_in_file"),
    ("copilot_runInTerminal", "run_in_terminal"),
    ("copilot_searchCodebase", "semantic_search"),
];

/// The step for a change to a file, in a mode that makes it with no tool.
const EDIT: &str = "edit";

#[derive(Default)]
pub struct Request<'a> {
    offset: usize,
    time: Option<Timestamp>,
    prompt: Option<Json<'a>>,
    model: Option<Json<'a>>,
    error: Option<Json<'a>>,
    tokens: Option<u64>,
    shown: Vec<Part<'a>>,
    rounds: Vec<Part<'a>>,
}

enum Part<'a> {
    Text(Text<'a>, usize),
    Call(Box<Call<'a>>),
    Other,
}

struct Call<'a> {
    step: Event<'a>,
    offset: usize,
    id: String,
    batch: Option<Text<'a>>,
    /// The id of the call whose sub-agent made this one.
    parent: Option<String>,
}

impl<'a> Request<'a> {
    pub fn new(node: Node<'_, 'a>) -> ReadResult<Self> {
        let mut request = Self { offset: node.offset(), ..Self::default() };
        request.respond(0, node.get("response"))?;
        node.members().try_for_each(|member| request.set(member.raw_key(), member))?;
        Ok(request)
    }

    pub fn set(&mut self, key: &[u8], value: Node<'_, 'a>) -> ReadResult {
        match key {
            b"timestamp" => self.time = spelling::time_in(value, 1e3),
            b"message" => self.prompt = value.get("text").map(Node::data),
            b"modelId" => self.model = Some(value.json()).filter(Json::is_string),
            b"result" => return self.end(value),
            _ => {}
        }
        Ok(())
    }

    /// Keeps the first `kept` parts of the response, and adds `parts`.
    pub fn respond(&mut self, kept: usize, parts: Option<Node<'_, 'a>>) -> ReadResult {
        self.shown.truncate(kept);
        for part in parts.into_iter().flat_map(Node::items) {
            let text = part.get("content").unwrap_or(part).get("value");
            text.into_iter().for_each(Node::mark_data);
            self.shown.push(match (part.get("kind").map(word), text) {
                (Some(b"toolInvocationSerialized"), _) => invocation(part)?,
                (None | Some(b"markdownContent"), Some(text)) => {
                    Part::Text(text.text(), part.offset())
                }
                (Some(b"textEditGroup" | b"notebookEditGroup"), _) => {
                    part.mark_data();
                    let mut call = Call::new(part, Some(EDIT.into()), None)?;
                    let path = part.get("uri").and_then(|uri| uri.first_of(&["fsPath", "path"]));
                    call.step.args = path.map(|path| Json::object([("filePath", path.json())]));
                    call.step.unfinished = !part.is_set("done");
                    Part::Call(call)
                }
                (Some(b"prepareToolInvocation"), _) => {
                    part.mark_data();
                    Part::Other
                }
                _ => Part::Other,
            });
        }
        Ok(())
    }

    fn end(&mut self, result: Node<'_, 'a>) -> ReadResult {
        self.error = result.at(&["errorDetails", "message"]).map(Node::data);
        let metadata = result.get("metadata").unwrap_or(result);
        self.tokens = spelling::tokens(result.get("usage").unwrap_or(metadata));
        let results = metadata.get("toolCallResults").inspect(|it| it.mark_data());
        let results = results.into_iter().flat_map(Node::members).map(|it| (it.key(), it));
        let results = HashMap::from_iter(results);
        self.rounds.clear();
        for round in metadata.get("toolCallRounds").into_iter().flat_map(Node::items) {
            round.mark_read();
            let text = round.get("response").inspect(|it| it.mark_data());
            self.rounds.extend(text.map(|text| Part::Text(text.text(), text.offset())));
            for node in round.get("toolCalls").into_iter().flat_map(Node::items) {
                let mut call = Call::new(node, node.str("name"), node.str("id"))?;
                call.step.args = node.get("arguments").map(Node::data);
                call.batch = Some(round.offset().to_string().into());
                if let Some(&result) = node.str("id").and_then(|id| results.get(&id)) {
                    let mut text = String::new();
                    write_text(result, &mut text);
                    (call.step.content, call.step.unfinished) = (Some(Json::string(&text)), false);
                }
                self.rounds.push(Part::Call(call));
            }
        }
        Ok(())
    }

    /// The first of `agents` is the main one.
    pub fn add_to(self, agents: &mut Vec<Session<'a>>) {
        let main = &mut agents[0];
        main.set_time(self.time);
        main.add_tokens(self.tokens);
        if main.run().meta.is_empty() {
            main.run().meta.extend(self.model.map(|model| ("model".into(), model)));
        }
        self.prompt.into_iter().for_each(|text| main.say(EventKind::User, text, self.offset));

        let mut sub_agents = HashMap::default();
        let mut parts = combine(self.rounds, self.shown).into_iter().peekable();
        while let Some(part) = parts.next() {
            match part {
                Part::Text(mut text, offset) => {
                    while let Some(next) = parts.next_if(|it| !matches!(it, Part::Call(_))) {
                        if let Part::Text(more, _) = next {
                            text.to_mut().push_str(&more);
                        }
                    }
                    agents[0].say(EventKind::Assistant, Json::string(text.trim()), offset);
                }
                Part::Call(call) => {
                    let Call { step, offset, id, batch, parent } = *call;
                    let start = |parent: &String| {
                        let mut session = Session::new(offset, None, 1);
                        session.agent.started_by = Some(parent.clone().into());
                        session.set_time(self.time);
                        agents.push(session);
                        agents.len() - 1
                    };
                    let index =
                        parent.map_or(0, |id| *sub_agents.entry(id).or_insert_with_key(start));
                    let is_spawn = step.name() == "runSubagent";
                    let event = agents[index].add_step(step, offset, Some(id.into()), batch);
                    if is_spawn {
                        let name = argument(agents[index].event(event), "agentName");
                        agents[index].spawn(event).name = name.as_deref().map(Json::string);
                    }
                }
                Part::Other => {}
            }
        }
        if self.error.is_some() {
            let index =
                agents[0].push(Event::span("error").with_status(Status::Error), self.offset);
            agents[0].event(index).details_mut().message = self.error;
        }
    }
}

impl<'a> Call<'a> {
    fn new(node: Node, name: Option<Text<'a>>, id: Option<Text>) -> ReadResult<Box<Self>> {
        node.mark_read();
        let name = name.ok_or_else(|| Problem::expected("a tool call with a name", node))?;
        let mut step = Event::step(name);
        step.unfinished = true;
        let id = id.map_or_else(|| node.offset().to_string(), |id| call_id(&id));
        Ok(Box::new(Self { step, offset: node.offset(), id, batch: None, parent: None }))
    }

    /// What both records of a call have, where their ids differ.
    fn likeness(&self) -> (String, Option<String>) {
        let is_command = self.step.name() == "run_in_terminal";
        (self.step.name().to_owned(), argument(&self.step, "command").filter(|_| is_command))
    }
}

fn argument(step: &Event, key: &str) -> Option<String> {
    Some(step.args.as_ref()?.parse_through_string().root().str(key)?.into_owned())
}

fn invocation<'a>(part: Node<'_, 'a>) -> ReadResult<Part<'a>> {
    let tool = part.str("toolId");
    // One tool may do its work through another.
    if tool.as_ref().is_some_and(|tool| tool.starts_with("vscode_") && tool.ends_with("_internal"))
    {
        part.mark_data();
        return Ok(Part::Other);
    }
    let known = NAMES.iter().find(|(id, _)| Some(*id) == tool.as_deref());
    let mut call = Call::new(part, known.map(|it| it.1.into()).or(tool), part.str("toolCallId"))?;
    call.parent = (part.str("subAgentInvocationId").map(|id| call_id(&id)))
        .filter(|parent| *parent != call.id)
        .or_else(|| part.is_set("fromSubAgent").then(String::new));
    let (data, details) = (part.get("toolSpecificData"), part.get("resultDetails"));
    [data, details].into_iter().flatten().for_each(Node::mark_data);
    let of_data = |path: &[&str]| data?.at(path);
    let of_details = |key| details?.get(key);

    let step = &mut call.step;
    let line = ["userEdited", "original"].iter().find_map(|key| of_data(&["commandLine", key]));
    let command = line.or(of_data(&["command"])).map(|it| Json::object([("command", it.json())]));
    step.args = command.or(of_details("input").or(of_data(&["rawInput"])).map(Node::json));
    step.content =
        of_data(&["terminalCommandOutput", "text"]).or(of_details("output")).map(Node::json);
    step.unfinished =
        !part.is_set("isComplete") || data.is_some_and(|it| it.is_set("isBackground"));
    if let Some(failed) = of_details("isError").and_then(Node::as_bool).filter(|_| line.is_none()) {
        set_ended(step, Status::from_success(!failed));
    }
    if let Some(code) = of_data(&["terminalCommandState", "exitCode"]).and_then(exit_code) {
        set_exit_code(step, code);
    }
    step.details_mut().duration =
        of_data(&["terminalCommandState", "duration"]).and_then(session::milliseconds);
    // 0 is denied, and 5 is skipped.
    let answer = part.get("isConfirmed").map(|it| word(it.get("type").unwrap_or(it)));
    let error = part.get("resultError").filter(|it| it.as_bool() != Some(false));
    if error.is_some() || matches!(answer, Some(b"false" | b"0" | b"5")) {
        set_ended(step, Status::Error);
        step.details_mut().message = error.map(Node::data).filter(Json::is_string);
    }
    Ok(Part::Call(call))
}

/// The rounds with the outcomes that were shown, and then the calls that only the window has.
fn combine<'a>(mut rounds: Vec<Part<'a>>, mut shown: Vec<Part<'a>>) -> Vec<Part<'a>> {
    let is_edit = |part: &Part| matches!(part, Part::Call(call) if call.step.name() == EDIT);
    if rounds.iter().chain(&shown).any(|part| matches!(part, Part::Call(_)) && !is_edit(part)) {
        shown.retain(|part| !is_edit(part));
    }
    if rounds.is_empty() {
        return shown;
    }
    let (mut by_id, mut alike) = (HashMap::default(), HashMap::<_, VecDeque<_>>::default());
    for (index, part) in rounds.iter().enumerate() {
        if let Part::Call(call) = part {
            by_id.insert(call.id.clone(), index);
            alike.entry(call.likeness()).or_default().push_back(index);
        }
    }
    let (mut is_matched, mut unmatched) = (vec![false; rounds.len()], by_id.len());
    let mut others = Vec::new();
    for part in shown {
        let Part::Call(call) = part else { continue };
        let by_likeness = || {
            let queue = alike.get_mut(&call.likeness())?;
            std::iter::from_fn(|| queue.pop_front()).find(|&index| !is_matched[index])
        };
        let index =
            call.parent.is_none().then(|| by_id.get(&call.id).copied().or_else(by_likeness));
        let Some(index) = index.flatten() else {
            others.push(call);
            continue;
        };
        let Part::Call(own) = &mut rounds[index] else { continue };
        unmatched = unmatched.saturating_sub(usize::from(!is_matched[index]));
        is_matched[index] = true;
        // A person may edit a command before it runs.
        if call.likeness().1.is_some_and(|ran| Some(ran) != own.likeness().1) {
            own.step.args.clone_from(&call.step.args);
        }
        let result = own.step.content.take().or(call.step.content.clone());
        own.step.take_outcome(call.step);
        (own.step.content, own.id) = (result, call.id);
    }
    for call in others {
        // It is taken for a call of the rounds under a name that is not in `NAMES`.
        if unmatched > 0 && call.parent.is_none() && call.likeness().1.is_none() {
            unmatched -= 1;
        } else {
            rounds.push(Part::Call(call));
        }
    }
    rounds
}

/// A result is a list of strings and of trees, which have text at their leaves.
fn write_text(node: Node, out: &mut String) {
    if node.is(Kind::String) {
        return out.push_str(&node.text());
    }
    if node.is_set("lineBreakBefore") && !out.is_empty() && !out.ends_with('\n') {
        out.push('\n');
    }
    let inner = node.first_of(&["content", "value", "node", "children", "text"]);
    node.items().chain(inner).for_each(|it| write_text(it, out));
}
