//! Follows the Model Context Protocol just far enough to see tool calls and how they end.

use std::borrow::Cow;

use foldhash::HashMap;
use serde_json::json;

use super::gaps::Host;
use super::messages::denial;
use super::results::mcp_result;
use crate::analysis::{Finding, ToolList};
use crate::compile::Name;
use crate::error::Error;
use crate::guard::{CallId, Guard, Objection};
use crate::json::{Document, Json, Kind, Node};
use crate::run::{Event, Status};
use crate::spec::Spec;
use crate::warning::{Warning, WarningKind};

/// Revisions without `initialize` state their version in each request, and type each result.
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const PARSE_ERROR: i32 = -32700;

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
    guard: Guard,
    /// What the client puts before the names of this server's tools.
    prefix: String,
    /// By request id. A cancelled request stays, since its answer may still come.
    requests: HashMap<String, Request>,
    /// The calls that asked for input, with the state that their retry will echo.
    paused: Vec<(Call, Option<String>)>,
    /// The calls that the server has turned into tasks, by task id.
    tasks: HashMap<String, Call>,
    warnings: Vec<Warning>,
}

#[derive(Clone, Debug)]
struct Call {
    id: CallId,
    /// Its name and arguments.
    identity: String,
}

#[derive(Debug)]
enum Request {
    /// Its answer is the call's outcome.
    Result(Call),
    /// Its answer is the state of the call's task.
    Poll(Call),
    /// Its answer is the first page of the server's tools.
    List,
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
        let (guard, (requests, paused, tasks)) = (Host::Proxy.guard(spec), Default::default());
        Ok(Self { spec: spec.clone(), guard, prefix, requests, paused, tasks, warnings })
    }

    /// What the person should know of the lines since the last call.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        std::mem::take(&mut self.warnings)
    }

    /// Like [`take_warnings`](Self::take_warnings), with each obligation that is still open.
    pub fn finish(&mut self) -> Vec<Warning> {
        let owed = self.guard.owed();
        self.log("trajc found an obligation still open", &owed);
        self.take_warnings()
    }

    /// Judges the calls in a line from the client.
    pub fn hear_client<'l>(&mut self, line: &'l [u8]) -> Routing<'l> {
        let Some(document) = Document::parse(String::from_utf8_lossy(line)) else {
            return self.unreadable(line);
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
        self.log("trajc denied a call", decision.denials());
        let id = decision.call().ok_or_else(|| decision.denials().to_vec())?;
        self.log("trajc let a call through", decision.warnings());
        Ok(Some(Call { id, identity }))
    }

    /// Notes the outcomes in a line from the server, which then goes to the client as it is.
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
                    self.warn_of_misspellings(answer.raw());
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
        let broken = self.guard.record(call.id, |_| outcome);
        self.log("trajc found a rule broken", &broken);
        let unjudged = self.guard.take_unjudged();
        self.log("trajc could not apply a rule", &unjudged);
    }

    /// A lenient server might find a call in a line that is not JSON, and run it unjudged.
    fn unreadable<'l>(&mut self, line: &'l [u8]) -> Routing<'l> {
        let has = |word: &str| memchr::memmem::find(line, word.as_bytes()).is_some();
        if !has("tools/call") && !has(r"tools\/call") {
            return Routing { to_server: Some(line.into()), to_client: None };
        }
        let message = "trajc cannot read this call: it is not one line of JSON, or is past a limit";
        self.warnings.push(Warning::new(WarningKind::Unread, message));
        let error = json!({"jsonrpc": "2.0", "id": null, "error": {"code": PARSE_ERROR, "message": message}});
        Routing { to_server: None, to_client: Some(format!("{error}\n")) }
    }

    /// A name that is close to none of a server's tools may be another server's, and is passed over.
    fn warn_of_misspellings(&mut self, tool_list: &str) {
        let findings = ToolList::parse(tool_list).map(|tools| self.spec.check_tools(&tools));
        for diagnostic in findings.iter().flatten().map(Finding::diagnostic) {
            if let Some(hint) = diagnostic.hint() {
                let (file, line) = (diagnostic.file(), diagnostic.line());
                let message = format!("{file}:{line}: {}; {hint}", diagnostic.message());
                self.warnings.push(Warning::new(WarningKind::NeverSeen, message));
            }
        }
    }

    fn log(&mut self, what: &str, objections: &[Objection]) {
        self.warnings.extend(objections.iter().map(|it| {
            let message = format!("{what}: {}: {}", it.rule(), it.reason());
            Warning::new(WarningKind::Objection, message).of(it.rule())
        }));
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
