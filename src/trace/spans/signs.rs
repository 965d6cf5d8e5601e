//! Signs of an agent, or of a tool call, on a span that no convention makes a step.

use super::attributes::Attributes;
use crate::json::Json;
use crate::trace::audit;

/// The namespaces of the attributes that only a model, an agent or their tools set.
const AGENT_NAMESPACES: &[&str] = &[
    "agent",
    "ai",
    "braintrust",
    "codex",
    "crewai",
    "gen_ai",
    "langchain",
    "langfuse",
    "langsmith",
    "llm",
    "mlflow",
    "monocle_apptrace",
    "openinference",
    "tool",
    "traceloop",
];
/// How instrumentations say that a span is a call, in lower case and with no punctuation.
const CALL_WORDS: &[&str] = &[
    "toolcall",
    "toolscall",
    "calltool",
    "tooluse",
    "usetool",
    "executetool",
    "toolexecution",
    "toolinvocation",
    "invoketool",
    "runtool",
    "runningtool",
    "functioncall",
];
const CALL_KEYS: &[&str] = &["toolname", "toolargs", "toolarguments", "toolinput", "toolresult"];

pub enum Sign {
    /// The span seems to be a call. This says why.
    IsCall(String),
    /// A model's span seems to ask for a call. This is the attribute that shows it.
    AsksForCall(String),
    /// Its output has a call, which may be from an earlier turn.
    InOutput,
}

/// For the output that a store keeps of a span that is no call.
pub fn in_output(output: &Json, is_model: bool) -> Option<Sign> {
    let sign = if is_model { Sign::AsksForCall("output".to_owned()) } else { Sign::InOutput };
    // Braintrust saves LangChain's responses without their calls.
    let stops_for_call = || {
        let folded = fold(&output.text());
        ["finishreasontoolcall", "stopreasontooluse"].iter().any(|it| folded.contains(it))
    };
    let has_call = audit::holds_call(output.parse().root());
    (has_call || (is_model && output.raw().contains("_reason") && stops_for_call())).then_some(sign)
}

pub fn of_agent(span: &str, attributes: &Attributes) -> bool {
    let has_namespace = |key: &str| {
        key.starts_with("gcp.vertex.agent.")
            || key.split_once('.').is_some_and(|(first, _)| AGENT_NAMESPACES.contains(&first))
    };
    ["claude_code.", "invoke_agent"].iter().any(|start| span.starts_with(start))
        || attributes.keys().any(has_namespace)
}

/// `holds_calls` says that it is a model's or an agent's span, which tells of calls and is none.
pub fn of_call(span: &str, attributes: &Attributes, holds_calls: bool) -> Option<Sign> {
    if holds_calls || span == "claude_code.llm_request" {
        let key = attributes.keys().find(|key| asks_for_call(key, attributes))?;
        return Some(Sign::AsksForCall(key.to_owned()));
    }
    // These are parts of a call, or several calls, that have spans of their own.
    if span.starts_with("claude_code.") || span.contains("(merged") {
        return None;
    }
    let by_key = attributes.keys().find(|key| marks_call(key, attributes));
    let is_request =
        || attributes.keys().any(|key| key.starts_with("http.")) || span.contains(" /");
    by_key
        .map(|key| format!("its attribute `{key}`"))
        .or_else(|| (names_call(span) && !is_request()).then(|| "its name".to_owned()))
        .map(Sign::IsCall)
}

fn fold(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// Counts, flags and empty lists say nothing of a call.
fn content(key: &str, attributes: &Attributes) -> Option<String> {
    let text = attributes.text(&[key])?;
    let is_blank = matches!(&*text.to_lowercase(), "" | "[]" | "{}" | "true" | "false" | "null");
    (!is_blank && text.parse::<f64>().is_err()).then_some(text)
}

fn marks_call(key: &str, attributes: &Attributes) -> bool {
    let ends_with = |ending: &str| {
        let tail = key.len().checked_sub(ending.len()).and_then(|start| key.get(start..));
        tail.is_some_and(|tail| tail.eq_ignore_ascii_case(ending))
    };
    if ["kind", "type", "operation", "operation.name"].into_iter().any(ends_with) {
        let value = fold(&attributes.text(&[key]).unwrap_or_default());
        return value == "tool" || CALL_WORDS.iter().any(|word| value.ends_with(word));
    }
    // promptfoo takes a span with one of these for a command.
    if matches!(key, "command" | "command.name" | "command_name") {
        return content(key, attributes).is_some();
    }
    if !key.contains("ool") && !key.contains("unction") {
        return false;
    }
    let folded = fold(key);
    CALL_KEYS.iter().chain(CALL_WORDS).any(|word| folded.contains(word))
        && !is_request_or_history(&folded)
        && content(key, attributes).is_some()
}

fn is_request_or_history(folded_key: &str) -> bool {
    ["definition", "available", "choice", "request", "prompt", "inputmessages", "names"]
        .iter()
        .any(|word| folded_key.contains(word))
}

fn asks_for_call(key: &str, attributes: &Attributes) -> bool {
    let is_reason = key.contains("eason");
    if !is_reason && !key.contains("all") {
        return false;
    }
    let says_call = |text: &str| CALL_WORDS.iter().any(|word| text.contains(word));
    let folded = fold(key);
    if folded.contains("finishreason") || folded.contains("stopreason") {
        return says_call(&fold(&attributes.text(&[key]).unwrap_or_default()));
    }
    says_call(&folded) && !is_request_or_history(&folded) && content(key, attributes).is_some()
}

/// `tool.refund`, `refund.tool`, `Tool: refund`, `call_tool refund` and the like.
fn names_call(span: &str) -> bool {
    let words: Vec<&str> =
        span.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_tool = |word: Option<&&str>| word.is_some_and(|word| word.eq_ignore_ascii_case("tool"));
    let is_call = |words: &[&str]| CALL_WORDS.contains(&&*fold(&words.concat()));
    (span.contains("ool") || span.contains("OOL") || span.contains("unction"))
        && (is_tool(words.first())
            || is_tool(words.last())
            || words.chunks(1).chain(words.windows(2)).any(is_call))
}
