//! Follows the Model Context Protocol just far enough to see tool calls and how they end.

mod judge;
mod tasks;
mod wire;

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::path::Path;

use foldhash::HashMap;

use self::judge::Judge;
use self::tasks::{Ending, Tasks};
use self::wire::messages;
use super::gaps::Host;
use super::results::canonical;
use crate::analysis::{Finding, ToolList};
use crate::compile::Name;
use crate::error::Error;
use crate::guard::CallId;
use crate::json::{Document, Json, Kind, Node};
use crate::run::Event;
use crate::spec::Spec;
use crate::warning::{Warning, WarningKind};

/// Judges the tool calls between an MCP client and its server, a line at a time.
///
/// ```
/// let spec = trajc::Spec::compile("lookup < refund")?;
/// let mut proxy = trajc::McpProxy::new(&spec, None)?;
/// let call = br#"{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "refund"}}"#;
/// let routing = proxy.hear_client(call);
/// assert!(routing.to_server.is_none() && routing.to_client.unwrap().contains("denied"));
/// # Ok::<(), trajc::Error>(())
/// ```
#[derive(Debug)]
pub struct McpProxy {
    spec: Spec,
    judge: Judge,
    /// What the client puts before the names of this server's tools.
    prefix: String,
    /// By request id. A cancelled request stays, since its answer may still come.
    requests: HashMap<String, Request>,
    /// The calls that asked for input, by their identity and the state that their retry will echo.
    paused: HashMap<(String, Option<String>), Vec<CallId>>,
    tasks: Tasks,
}

#[derive(Debug)]
struct Call {
    id: CallId,
    /// Its name and arguments.
    identity: String,
}

/// What a request's answer will be.
#[derive(Debug)]
enum Request {
    Outcome(Call),
    /// The outcome of the task with this id.
    TaskOutcome(String),
    /// The state of the task with this id.
    TaskState(String),
    Tasks,
    /// The first page of the server's tools.
    Tools,
}

/// Where a line from the client goes.
#[derive(Debug)]
#[non_exhaustive]
pub struct Routing<'l> {
    /// What to pass on: the line, less any call that was denied.
    pub to_server: Option<Cow<'l, [u8]>>,
    /// The answers to the denied calls.
    pub to_client: Option<String>,
}

impl McpProxy {
    /// `name` is the client's name for the server, for rules about `mcp__NAME__tool`.
    ///
    /// # Errors
    ///
    /// If the spec has such a rule and there is no name, since the rule would match nothing.
    pub fn new(spec: &Spec, name: Option<&str>) -> Result<Self, Error> {
        let names = spec.program.mentions.keys().map(Name::text);
        let full_names = Vec::from_iter(names.filter(|name| name.starts_with("mcp__")));
        let prefix = name.map(|name| format!("mcp__{name}__")).unwrap_or_default();
        let could_be_ours = |name: &&str| {
            name.starts_with(&prefix) || prefix.starts_with(name.split('*').next().unwrap_or(name))
        };
        let warnings = match full_names.first() {
            Some(&tool) if name.is_none() => return Err(Error::UnnamedServer(tool.to_owned())),
            Some(tool) if !full_names.iter().any(could_be_ours) => {
                let message =
                    format!("the spec has `{tool}`, and no name that starts with `{prefix}`");
                vec![Warning::new(WarningKind::NeverSeen, message)]
            }
            _ => Vec::new(),
        };
        let judge = Judge::new(Host::Proxy.guard(spec), warnings);
        let (requests, paused, tasks) = Default::default();
        Ok(Self { spec: spec.clone(), judge, prefix, requests, paused, tasks })
    }

    /// Keeps the journal of `session` in the folder `journals`, and goes on from what it holds.
    /// Call this before the first line. The journal is locked until the proxy is dropped.
    ///
    /// ```
    /// let (spec, journals) = (trajc::Spec::compile("count(pay) <= 1")?, tempfile::tempdir()?);
    /// let start = || trajc::McpProxy::new(&spec, None)?.with_journal(journals.path(), "today");
    /// let call = br#"{"id": 1, "method": "tools/call", "params": {"name": "pay"}}"#;
    /// assert!(start()?.hear_client(call).to_server.is_some());
    /// assert!(start()?.hear_client(call).to_server.is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the journal is unusable, or another proxy keeps it.
    pub fn with_journal(mut self, journals: &Path, session: &str) -> Result<Self, Error> {
        self.judge.resume(journals, session).map(|()| self)
    }

    /// What the person should know of the lines since the last call.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.judge.warnings)
    }

    /// Like [`take_warnings`](Self::take_warnings), with each obligation that is still open.
    pub fn finish(&mut self) -> Vec<Warning> {
        self.end_failed_tasks();
        self.judge.warn_of_debts();
        self.take_warnings()
    }

    /// Judges the calls in a line from the client.
    pub fn hear_client<'l>(&mut self, line: &'l [u8]) -> Routing<'l> {
        let Some(document) = Document::parse(String::from_utf8_lossy(line)) else {
            return self.unreadable(line);
        };
        let (mut kept, mut replies, mut is_changed) = (Vec::new(), Vec::new(), false);
        for message in messages(document.root()) {
            match self.request(message) {
                Ok(()) => kept.push(message.json()),
                Err(denial) => {
                    is_changed = true;
                    replies.extend(wire::refusal(message, &denial));
                }
            }
        }
        if !is_changed {
            return Routing { to_server: Some(line.into()), to_client: None };
        }
        let pack = |mut messages: Vec<Json>| {
            let json = match document.root().is(Kind::Array) && !messages.is_empty() {
                true => Json::array(messages),
                false => messages.pop()?.into_owned(),
            };
            Some(format!("{}\n", json.raw()))
        };
        Routing {
            to_server: pack(kept).map(|text| text.into_bytes().into()),
            to_client: pack(replies),
        }
    }

    /// Notes one message from the client, or else returns its denial. Its keys are read as the
    /// server will read them: with escapes decoded, and the last of two alike.
    fn request(&mut self, message: Node) -> Result<(), String> {
        let (method, params) = (message.member("method"), message.member("params"));
        let Some(method) = method.and_then(Node::as_str) else { return Ok(()) };
        let task = || Some(params?.str("taskId")?.into_owned());
        let request = match (&*method, params) {
            ("tools/call", Some(params)) => self.call(params)?.map(Request::Outcome),
            ("tools/list", _) if params.is_none_or(|it| !it.has("cursor")) => Some(Request::Tools),
            ("tasks/result", _) => task().map(Request::TaskOutcome),
            ("tasks/get", _) => task().map(Request::TaskState),
            ("tasks/list", _) => Some(Request::Tasks),
            _ => None,
        };
        if let Some(id) = message.member("id").map(canonical) {
            self.requests.remove(&id);
            self.requests.extend(request.map(|request| (id, request)));
        }
        Ok(())
    }

    /// A request with no name is the server's to refuse.
    fn call(&mut self, params: Node) -> Result<Option<Call>, String> {
        let Some(name) = params.member("name").and_then(Node::as_str) else { return Ok(None) };
        let args = params.member("arguments").filter(|args| !args.is(Kind::Null));
        let identity = format!("{name}\0{}", args.map_or_else(|| "{}".to_owned(), canonical));
        let state = params.get("requestState").map(canonical);
        if (state.is_some() || params.has("inputResponses"))
            && let Some(id) = self.take_paused((identity.clone(), state))
        {
            return Ok(Some(Call { id, identity }));
        }
        self.end_failed_tasks();
        let mut step = Event::step(format!("{}{name}", self.prefix));
        step.args = args.map(Node::json);
        Ok(Some(Call { id: self.judge.ask(step)?, identity }))
    }

    /// Of several alike, the latest: a client that tries anew has given the others up.
    fn take_paused(&mut self, key: (String, Option<String>)) -> Option<CallId> {
        let Entry::Occupied(mut alike) = self.paused.entry(key) else { return None };
        if alike.get().len() > 1 { alike.get_mut().pop() } else { alike.remove().pop() }
    }

    /// Notes the outcomes in a line from the server, which then goes to the client as it is.
    pub fn hear_server(&mut self, line: &[u8]) {
        if self.requests.is_empty() && self.tasks.is_empty() {
            return;
        }
        let Some(document) = Document::parse(String::from_utf8_lossy(line)) else { return };
        for message in messages(document.root()) {
            match message.str("method").as_deref() {
                Some("notifications/tasks" | "notifications/tasks/status") => {
                    message.get("params").into_iter().for_each(|task| self.update_task(task));
                }
                // The server numbers its own requests, so their ids may be those of calls.
                Some(_) => {}
                None => self.answer(message),
            }
        }
    }

    fn answer(&mut self, answer: Node) {
        match answer.get("id").and_then(|id| self.requests.remove(&canonical(id))) {
            Some(Request::Outcome(call)) => self.settle(call, answer),
            Some(Request::TaskOutcome(id)) => {
                let ending = self.tasks.fetched(&id, answer);
                self.end(ending);
            }
            Some(Request::TaskState(id)) => {
                let ending = answer.get("result").and_then(|task| self.tasks.update(&id, task));
                self.end(ending);
            }
            Some(Request::Tasks) => {
                let listed = answer.at(&["result", "tasks"]).into_iter().flat_map(Node::items);
                listed.for_each(|task| self.update_task(task));
            }
            Some(Request::Tools) if answer.at(&["result", "nextCursor"]).is_none() => {
                self.warn_of_misspellings(answer.raw());
            }
            Some(Request::Tools) | None => {}
        }
    }

    /// The answer to a call ends it, pauses it or makes it a task.
    fn settle(&mut self, call: Call, answer: Node) {
        if let Some(result) = answer.get("result").filter(|_| !answer.has("error")) {
            let kind = result.str("resultType").unwrap_or_default();
            if kind == "input_required" {
                let key = (call.identity, result.get("requestState").map(canonical));
                return self.paused.entry(key).or_default().push(call.id);
            } else if let Some(task) = result.get("task").or((kind == "task").then_some(result))
                && let Some(id) = task.str("taskId")
            {
                self.tasks.start(&id, call.id);
                return self.update_task(task);
            }
        }
        self.end(wire::outcome(answer).map(|outcome| (call.id, outcome)));
    }

    fn update_task(&mut self, task: Node) {
        let ending = task.str("taskId").and_then(|id| self.tasks.update(&id, task));
        self.end(ending);
    }

    fn end_failed_tasks(&mut self) {
        let endings = self.tasks.take_failed();
        self.end(endings);
    }

    fn end(&mut self, endings: impl IntoIterator<Item = Ending>) {
        endings.into_iter().for_each(|(call, outcome)| self.judge.record(call, outcome));
    }

    /// A lenient server might find a call in a line that is not JSON, and run it unjudged.
    fn unreadable<'l>(&mut self, line: &'l [u8]) -> Routing<'l> {
        let has = |word: &str| memchr::memmem::find(line, word.as_bytes()).is_some();
        if !has("tools/call") && !has(r"tools\/call") {
            return Routing { to_server: Some(line.into()), to_client: None };
        }
        let message = "trajc cannot read this call: it is not one line of JSON, or is past a limit";
        self.judge.warnings.push(Warning::new(WarningKind::Unread, message));
        Routing { to_server: None, to_client: Some(wire::parse_error(message)) }
    }

    /// A name that is close to none of a server's tools may be another server's, and is passed over.
    fn warn_of_misspellings(&mut self, tool_list: &str) {
        let findings = ToolList::parse(tool_list).map(|tools| self.spec.check_tools(&tools));
        for diagnostic in findings.iter().flatten().map(Finding::diagnostic) {
            if let Some(hint) = diagnostic.hint() {
                let (file, line) = (diagnostic.file(), diagnostic.line());
                let message = format!("{file}:{line}: {}; {hint}", diagnostic.message());
                self.judge.warnings.push(Warning::new(WarningKind::NeverSeen, message));
            }
        }
    }
}
