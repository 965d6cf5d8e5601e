//! What calls and results look like, in any format.
//!
//! There are three kinds of evidence, from the strongest: the value says what it is (its `type`,
//! or the key that it stands under); it has a key that only calls have (`tool`, `tool_call_id`);
//! or it has a `name` and arguments, and stands in a list. The last is also what a setting or a
//! scorer looks like, so in metadata only the word `arguments` counts.

use smallvec::SmallVec;

use crate::json::{Json, Kind, Node};
use crate::trace::spelling::{is_empty, word};

pub struct Shape {
    pub is_result: bool,
    pub name: Option<String>,
    pub id: Option<String>,
    /// As canonical text.
    pub args: Option<String>,
}

/// What the keys above a value say of it.
#[derive(Clone, Copy, Default)]
pub struct Around {
    /// What the nearest key calls it.
    named: Option<Named>,
    pub is_in_list: bool,
    is_in_metadata: bool,
    /// Under a key such as `tools`, where `parameters` are a schema.
    is_in_tools: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Named {
    Call,
    Result,
    /// A word such as `action` or `tool`, which fits a call and much else.
    MaybeCall,
}

type Folded = SmallVec<[u8; 48]>;

/// In lower case, with only its letters.
fn fold(word: &[u8]) -> Folded {
    word.iter().take(96).filter(|it| it.is_ascii_alphabetic()).map(u8::to_ascii_lowercase).collect()
}

fn has_any(word: &[u8], parts: &[&str]) -> bool {
    let has = |part: &[u8]| word.windows(part.len()).any(|it| it[0] == part[0] && it == part);
    parts.iter().any(|part| has(part.as_bytes()))
}

/// What a key or a type names, if it is about tools.
fn named(word: &[u8]) -> Option<Named> {
    const SUBJECTS: &[&str] = &["tool", "function", "mcp"];
    const OTHER: &[&str] = &[
        "choice", "def", "schema", "spec", "config", "list", "count", "stats", "usage", "approval",
        "avail", "allow", "delta",
    ];
    const RESULTS: &[&str] = &["result", "response", "output", "return", "observation"];
    const CALLS: &[&str] = &["call", "use", "invo", "exec", "request", "start", "run"];
    let folded = fold(word);
    match &folded[..] {
        b"tool" | b"function" | b"call" | b"calls" | b"action" | b"actions" | b"invocation"
        | b"step" | b"steps" => Some(Named::MaybeCall),
        _ if word.ends_with(b"_call")
            && !word.starts_with(b"llm")
            && !has_any(word, &["model", "api"]) =>
        {
            Some(Named::Call)
        }
        folded if !has_any(folded, SUBJECTS) || has_any(folded, OTHER) => None,
        folded if has_any(folded, RESULTS) => Some(Named::Result),
        folded if has_any(folded, CALLS) => Some(Named::Call),
        _ => None,
    }
}

impl Around {
    pub fn under(self, key: &[u8]) -> Self {
        const METADATA: &[&str] = &[
            "meta",
            "config",
            "setting",
            "info",
            "tags",
            "env",
            "option",
            "param",
            "scorer",
            "metric",
            "evaluat",
            "assert",
            "grader",
            "plugin",
            "dependenc",
            "score",
        ];
        let folded = fold(key);
        Self {
            named: named(key),
            is_in_list: false,
            is_in_metadata: self.is_in_metadata || has_any(&folded, METADATA),
            is_in_tools: &folded[..] == b"tools" || (self.is_in_tools && key == b"function"),
        }
    }
}

/// Whether a key says that the calls under it are what should happen, and not what did.
pub fn names_expected_calls(key: &[u8]) -> bool {
    const WORDS: &[&str] = &[
        "expect",
        "reference",
        "gold",
        "groundtruth",
        "target",
        "ideal",
        "example",
        "fewshot",
        "forbidden",
        "required",
        "planned",
        "mock",
        "criteria",
    ];
    has_any(&fold(key), WORDS)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Key {
    Type,
    Tool,
    Name,
    Args,
    Result,
    Status,
    CallId,
    Id,
    /// Definitions and settings have these, and calls do not.
    Describes,
}

fn key(member: Node) -> Option<Key> {
    Some(match &fold(member.raw_key())[..] {
        b"type"
        | b"kind"
        | b"role"
        | b"event"
        | b"eventtype"
        | b"runtype"
        | b"spantype"
        | b"spankind"
        | b"partkind"
        | b"method"
        | b"openinferencespankind"
        | b"genaioperationname" => Key::Type,
        b"tool" | b"toolname" | b"functionname" | b"genaitoolname" | b"aitoolcallname" => Key::Tool,
        b"function" | b"fn" | b"func" if member.is(Kind::String) => Key::Tool,
        b"name" | b"action" | b"op" | b"operation" if member.is(Kind::String) => Key::Name,
        b"parameters" | b"params" if is_schema(member) => Key::Describes,
        b"args" | b"arguments" | b"input" | b"inputs" | b"kwargs" | b"params" | b"parameters"
        | b"toolinput" | b"toolargs" | b"toolarguments" | b"inputparameters" | b"actioninput" => {
            Key::Args
        }
        b"result" | b"output" | b"outputs" | b"response" | b"content" | b"observation"
        | b"tooloutput" | b"toolresult" | b"toolresponse" => Key::Result,
        b"status" | b"error" | b"iserror" | b"state" => Key::Status,
        b"toolcallid" | b"tooluseid" | b"callid" => Key::CallId,
        b"id" => Key::Id,
        b"inputschema" | b"parametersjsonschema" | b"schema" | b"version" | b"score" => {
            Key::Describes
        }
        _ => return None,
    })
}

fn is_schema(node: Node) -> bool {
    node.has("properties")
        || node.get("type").is_some_and(|it| word(it).eq_ignore_ascii_case(b"object"))
}

/// Whether this member of a call is its arguments or its result.
pub fn is_payload(member: Node) -> bool {
    matches!(key(member), Some(Key::Args | Key::Result))
        || matches!(member.raw_key(), b"function" | b"state")
}

pub fn canonical(args: &Json) -> String {
    let mut text = String::new();
    args.parse_through_string().root().write_canonical(&mut text);
    text
}

pub fn of(node: Node, around: Around) -> Option<Shape> {
    match node.kind() {
        Kind::Object => object(node, around),
        // A list of names, as in `"tools_called": ["lookup"]`.
        Kind::String if around.is_in_list && around.named == Some(Named::Call) => {
            let is_name = |name: &str| {
                (1..100).contains(&name.len())
                    && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
            };
            let is_id = |name: &str| {
                name.chars().filter(char::is_ascii_digit).count() > 1
                    || name.starts_with("call_")
                    || name.starts_with("toolu_")
            };
            let name = node.as_str().filter(|name| is_name(name) && !is_id(name))?.into_owned();
            Some(Shape { is_result: false, name: Some(name), id: None, args: None })
        }
        _ => None,
    }
}

fn object(node: Node, around: Around) -> Option<Shape> {
    let mut found = SmallVec::<[(Key, Node); 8]>::new();
    // OpenAI and many after it keep the name and the arguments one level down.
    let inner = node.get("function").into_iter().flat_map(Node::members);
    for member in node.members().chain(inner).filter(|member| !member.is(Kind::Null)) {
        found.extend(key(member).map(|key| (key, member)));
    }
    let all = |wanted: Key| found.iter().filter(move |(key, _)| *key == wanted).map(|it| it.1);
    let get = |wanted| all(wanted).next();
    let text = |wanted| all(wanted).find(|&it| it.is(Kind::String) && !is_empty(it));
    let (tool, args, result) = (text(Key::Tool), get(Key::Args), get(Key::Result));
    let (name, call_id) = (tool.or(text(Key::Name)), text(Key::CallId));
    let is_used = args.or(result).or(call_id).or(get(Key::Status)).is_some();
    let is_described = get(Key::Describes).is_some()
        || node.has("description")
        || (around.is_in_tools && args.is_some_and(|args| args.raw_key() == b"parameters"))
        || node.at(&["function", "description"]).is_some();
    let is_stated_call =
        |args: Node| !matches!(args.raw_key(), b"parameters" | b"params" | b"inputs");
    if is_described && call_id.is_none() && !args.is_some_and(is_stated_call) && result.is_none() {
        return None;
    }
    let is_spelt_out = |args: Node| args.raw_key() == b"arguments" && !args.is(Kind::Array);
    let types = || all(Key::Type).filter(|it| it.is(Kind::String)).filter_map(|it| named(word(it)));
    let stated = types().chain(around.named).min_by_key(|it| *it == Named::MaybeCall);
    let is_result = match stated {
        Some(Named::Call) if name.or(args).or(call_id).is_some() => false,
        Some(Named::Result) if result.or(call_id).is_some() => true,
        _ if call_id.is_some() && result.is_some() && args.is_none() => true,
        _ if call_id.is_some() && name.is_some() => false,
        // A tool's message.
        Some(Named::MaybeCall)
            if node.has("role") && types().next().is_some() && result.is_some() =>
        {
            true
        }
        _ if tool.is_some() && args.is_some() => false,
        _ if name.is_some() && args.is_some() && node.get("function").is_some() => false,
        _ if name.is_some() && args.is_some_and(is_spelt_out) => false,
        _ if around.is_in_metadata => return None,
        Some(Named::MaybeCall) if name.is_some() && args.is_some() => false,
        Some(Named::MaybeCall)
            if name.is_some() && types().next().is_some() && (is_used || around.is_in_list) =>
        {
            false
        }
        _ if tool.is_some() && (is_used || around.is_in_list || node.members().count() == 1) => {
            false
        }
        _ if name.is_some()
            && !is_described
            && get(Key::Type).is_none()
            && args.is_some_and(|args| {
                matches!(args.raw_key(), b"args" | b"arguments")
                    || (around.is_in_list && args.is(Kind::Object))
            }) =>
        {
            false
        }
        _ if name.is_some()
            && !is_described
            && around.is_in_list
            && args.is_some_and(|args| matches!(args.raw_key(), b"args" | b"arguments")) =>
        {
            false
        }
        _ => return None,
    };
    Some(Shape {
        is_result,
        name: name
            .or_else(|| args?.get("name").filter(|_| node.has("method")))
            .map(|name| name.text().into_owned()),
        id: call_id.or(get(Key::Id)).map(|id| id.text().into_owned()),
        args: args.map(|args| canonical(&args.json())),
    })
}
