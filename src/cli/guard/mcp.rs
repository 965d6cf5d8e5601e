//! Follows the Model Context Protocol just far enough to see tool calls and how they end.

use std::borrow::Cow;

use foldhash::HashMap;
use serde_json::json;

use super::denial;
use super::gaps::{Host, warn_of_misspellings};
use super::results::mcp_result;
use crate::cli::terminal;
use crate::guard::{CallId, Guard, Objection};
use crate::json::{Document, Json, Kind, Node};
use crate::run::{Event, Status};
use crate::spec::Spec;

/// Revisions without `initialize` state their version in each request, and type each result.
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const PARSE_ERROR: i32 = -32700;

pub struct Conversation {
    spec: Spec,
    guard: Guard,
    /// What the client puts before the names of this server's tools.
    prefix: String,
    /// By request id. A cancelled request stays, since its answer may still come.
    requests: HashMap<String, Request>,
    /// The calls that asked for input, with the state that their retry will echo.
    paused: Vec<(Call, Option<String>)>,
    /// The calls that the server has turned into tasks, by task id.
    tasks: HashMap<String, Call>,
}

#[derive(Clone)]
struct Call {
    id: CallId,
    /// Its name and arguments.
    identity: String,
}

enum Request {
    /// Its answer is the call's outcome.
    Result(Call),
    /// Its answer is the state of the call's task.
    Poll(Call),
    /// Its answer is the first page of the server's tools.
    List,
}

/// Where a line from the client goes.
pub struct Routing<'l> {
    pub to_server: Option<Cow<'l, [u8]>>,
    pub to_client: Option<String>,
}

impl Conversation {
    pub fn new(spec: &Spec, prefix: String) -> Self {
        let (requests, paused, tasks) = Default::default();
        Self { spec: spec.clone(), guard: Host::Proxy.guard(spec), prefix, requests, paused, tasks }
    }

    pub fn owed(&mut self) -> Vec<Objection> {
        self.guard.owed()
    }

    pub fn hear_client<'l>(&mut self, line: &'l [u8]) -> Routing<'l> {
        let Some(document) = Document::parse(String::from_utf8_lossy(line)) else {
            return unreadable(line);
        };
        let (mut kept, mut replies, mut is_changed) = (Vec::new(), Vec::new(), false);
        for message in messages(document.root()) {
            let denials = self.request(message);
            if denials.is_empty() {
                kept.push(message.json());
            } else {
                is_changed = true;
                replies.extend(refusal(message, &denials));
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

    /// Notes one message from the client, and returns what forbids it. Its keys are read as the
    /// server will read them: with escapes decoded, and the last of two alike.
    fn request(&mut self, message: Node) -> Vec<Objection> {
        let (method, params) = (message.member("method"), message.member("params"));
        let Some(method) = method.and_then(Node::as_str) else {
            return Vec::new();
        };
        let task = || self.tasks.get(&*params?.str("taskId")?).cloned();
        let request = match (&*method, params) {
            ("tools/call", Some(params)) => match self.call(params) {
                Ok(call) => call.map(Request::Result),
                Err(denials) => return denials,
            },
            ("tools/list", _) if params.is_none_or(|it| !it.has("cursor")) => Some(Request::List),
            ("tasks/result", _) => task().map(Request::Result),
            ("tasks/get", _) => task().map(Request::Poll),
            _ => None,
        };
        if let Some(id) = message.member("id").map(canonical) {
            self.requests.remove(&id);
            self.requests.extend(request.map(|request| (id, request)));
        }
        Vec::new()
    }

    /// A request with no name is the server's to refuse.
    fn call(&mut self, params: Node) -> Result<Option<Call>, Vec<Objection>> {
        let Some(name) = params.member("name").and_then(Node::as_str) else { return Ok(None) };
        let args = params.member("arguments").filter(|args| !args.is(Kind::Null));
        let identity = format!("{name}\0{}", args.map_or_else(|| "{}".to_owned(), canonical));
        let state = params.get("requestState").map(canonical);
        if state.is_some() || params.has("inputResponses") {
            let resumes = |(call, echo): &(Call, _)| call.identity == identity && *echo == state;
            if let Some(found) = self.paused.iter().position(resumes) {
                return Ok(Some(self.paused.remove(found).0));
            }
        }
        let mut step = Event::step(format!("{}{name}", self.prefix));
        step.args = args.map(Node::json);
        let decision = self.guard.ask(step);
        log("trajc denied a call", decision.denials());
        let id = decision.call().ok_or_else(|| decision.denials().to_vec())?;
        log("trajc let a call through", decision.warnings());
        Ok(Some(Call { id, identity }))
    }

    pub fn hear_server(&mut self, line: &[u8]) {
        if self.requests.is_empty() {
            return;
        }
        let Some(document) = Document::parse(String::from_utf8_lossy(line)) else { return };
        // The server numbers its own requests, so their ids may be those of calls.
        for answer in messages(document.root()).filter(|message| !message.has("method")) {
            match answer.get("id").and_then(|id| self.requests.remove(&canonical(id))) {
                Some(Request::Result(call)) => self.settle(call, answer),
                Some(Request::Poll(call)) => {
                    let has_ended = |task: &Node| task.has("result") || task.has("error");
                    if let Some(task) = answer.get("result").filter(has_ended) {
                        self.settle(call, task);
                    }
                }
                Some(Request::List) if answer.at(&["result", "nextCursor"]).is_none() => {
                    warn_of_misspellings(&self.spec, answer.raw());
                }
                Some(Request::List) | None => {}
            }
        }
    }

    /// `answer` has a `result` or an `error`.
    fn settle(&mut self, call: Call, answer: Node) {
        let outcome = match (answer.get("error"), answer.get("result")) {
            (Some(error), _) => protocol_error(error),
            (None, Some(result)) => {
                let kind = result.str("resultType").unwrap_or_default();
                let task = result.get("task").or((kind == "task").then_some(result));
                if kind == "input_required" {
                    return self.paused.push((call, result.get("requestState").map(canonical)));
                } else if let Some(task) = task.and_then(|task| task.str("taskId")) {
                    return drop(self.tasks.insert(task.into_owned(), call));
                }
                tool_result(result)
            }
            (None, None) => return,
        };
        log("trajc found a rule broken", &self.guard.record(call.id, |_| outcome));
        log("trajc could not apply a rule", &self.guard.take_unjudged());
    }
}

/// One revision lets a line hold a list of messages.
fn messages<'t, 'a>(line: Node<'t, 'a>) -> impl Iterator<Item = Node<'t, 'a>> {
    line.items().chain((!line.is(Kind::Array)).then_some(line))
}

fn canonical(node: Node) -> String {
    let mut text = String::new();
    node.write_canonical(&mut text);
    text
}

fn tool_result<'a>(result: Node<'_, 'a>) -> Event<'a> {
    let failed = result.get("isError").and_then(Node::as_bool) == Some(true);
    let mut step = Event::step("").with_status(Status::from_success(!failed));
    step.content = mcp_result(result).or(result.get("content").map(Node::json));
    step.details_mut().message = step.content.clone().filter(|_| failed);
    step
}

fn protocol_error<'a>(error: Node<'_, 'a>) -> Event<'a> {
    let mut step = Event::step("").with_status(Status::Error);
    let details = step.details_mut();
    details.code = error.get("code").map(Node::json);
    details.message = error.get("message").map(Node::json);
    step
}

/// The answer to a denied call, unless it was sent as a notification.
fn refusal<'a>(request: Node<'_, 'a>, denials: &[Objection]) -> Option<Json<'a>> {
    let mut result =
        json!({"content": [{"type": "text", "text": denial(denials)}], "isError": true});
    if request.at(&["params", "_meta", VERSION_KEY]).is_some() {
        result["resultType"] = "complete".into();
    }
    let id = request.member("id")?.json();
    Some(Json::object([
        ("jsonrpc", Json::string("2.0")),
        ("id", id),
        ("result", Json::from_value(result)),
    ]))
}

/// A lenient server might find a call in a line that is not JSON, and run it unjudged.
fn unreadable(line: &[u8]) -> Routing<'_> {
    let has = |word: &str| memchr::memmem::find(line, word.as_bytes()).is_some();
    if !has("tools/call") && !has(r"tools\/call") {
        return Routing { to_server: Some(line.into()), to_client: None };
    }
    let message = "trajc cannot read this call: it is not one line of JSON, or is past a limit";
    terminal::warn(message);
    let error =
        json!({"jsonrpc": "2.0", "id": null, "error": {"code": PARSE_ERROR, "message": message}});
    Routing { to_server: None, to_client: Some(format!("{error}\n")) }
}

pub fn log(what: &str, objections: &[Objection]) {
    for objection in objections {
        terminal::warn(&format!("{what}: {}: {}", objection.rule(), objection.reason()));
    }
}
