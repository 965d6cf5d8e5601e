//! Which spans are tool calls, and where each convention keeps the call.

use super::attributes::Attributes;
use crate::json::Json;
use crate::number::Number;
use crate::run::Event;
use crate::trace::format::SharedId;

struct Convention {
    /// Whether a span with this name and these attributes is a call, if the convention can say.
    is_call: fn(&str, &Attributes) -> Option<bool>,
    name: &'static [&'static str],
    args: &'static [&'static str],
    result: &'static [&'static str],
}

/// The first that can say decides. A span may follow several, so missing parts come from any.
const CONVENTIONS: &[Convention] = &[
    // Claude Code
    Convention {
        is_call: |span, _| span.starts_with("claude_code.").then(|| span == "claude_code.tool"),
        name: &["tool_name"],
        args: &["tool_input"],
        result: &[],
    },
    // Vercel AI
    Convention {
        is_call: |_, attributes| attributes.has("ai.toolCall.name").then_some(true),
        name: &["ai.toolCall.name"],
        args: &["ai.toolCall.args", "ai.toolCall.input", "ai.toolCall.arguments"],
        result: &["ai.toolCall.result", "ai.toolCall.output"],
    },
    // GenAI
    Convention {
        is_call: |_, attributes| {
            attributes.text(&["gen_ai.operation.name"]).map(|name| name == "execute_tool")
        },
        name: &["gen_ai.tool.name"],
        args: &[
            "gen_ai.tool.call.arguments",
            "gcp.vertex.agent.tool_call_args",
            "gen_ai.tool.args",
            "gen_ai.tool.call.args",
            "tool_arguments",
        ],
        result: &[
            "gen_ai.tool.call.result",
            "gcp.vertex.agent.tool_response",
            "gen_ai.output",
            "tool_response",
        ],
    },
    // MCP
    Convention {
        is_call: |_, attributes| {
            attributes.text(&["mcp.method.name"]).filter(|it| it == "tools/call").map(|_| true)
        },
        name: &["gen_ai.tool.name", "mcp.tool.name"],
        args: &[],
        result: &[],
    },
    // OpenInference
    Convention {
        is_call: |_, attributes| {
            attributes
                .text(&["openinference.span.kind"])
                .map(|kind| kind.eq_ignore_ascii_case("tool"))
        },
        name: &["tool.name"],
        args: &["input.value"],
        result: &["output.value"],
    },
    // OpenLLMetry
    Convention {
        is_call: |_, attributes| {
            attributes.text(&["traceloop.span.kind"]).map(|kind| kind == "tool")
        },
        name: &["traceloop.entity.name"],
        args: &["traceloop.entity.input"],
        result: &["traceloop.entity.output"],
    },
    // Monocle, which has the arguments and the result in events
    Convention {
        is_call: |_, attributes| {
            let kind = attributes.text(&["span.type"]);
            kind.filter(|kind| kind == "agentic.tool.invocation").map(|_| true)
        },
        name: &["entity.1.name"],
        args: &[],
        result: &[],
    },
    // promptfoo
    Convention {
        is_call: |span, attributes| {
            Some(
                PROMPTFOO_NAMES.iter().any(|key| attributes.has(key))
                    || codex_tool(attributes).is_some()
                    || NAME_PREFIXES.iter().any(|prefix| span.starts_with(prefix)),
            )
        },
        name: PROMPTFOO_NAMES,
        args: &[
            "tool.arguments",
            "tool.args",
            "tool.input",
            "function.arguments",
            "function.args",
            "function.input",
            "function_args",
            "function_arguments",
            "tool_args",
            "gen_ai.tool.arguments",
            "gen_ai.tool.input",
            "codex.mcp.arguments",
            "codex.mcp.args",
            "codex.mcp.input",
            "agent.tool.arguments",
            "agent.tool.args",
            "agent.tool.input",
            "arguments",
            "args",
            "input",
        ],
        result: &["tool.output", "tool.result", "codex.output"],
    },
];

const PROMPTFOO_NAMES: &[&str] = &[
    "tool.name",
    "tool_name",
    "tool",
    "function.name",
    "function_name",
    "gen_ai.tool.name",
    "codex.mcp.tool",
    "codex.tool.name",
    "codex.collab.tool",
    "agent.tool",
    "agent.tool_name",
    "agent.toolName",
];

/// What the GenAI and MCP conventions put before a tool's name to name its span.
const NAME_PREFIXES: &[&str] = &["execute_tool ", "tools/call "];

/// The attributes that each hold one argument for Claude Code or Codex, and that argument's name.
const SINGLE_ARGUMENTS: &[(&str, &str)] = &[
    ("codex.command", "command"),
    ("codex.search.query", "query"),
    ("codex.files", "files"),
    ("full_command", "command"),
    ("command", "command"),
    ("file_path", "file_path"),
    ("subagent_type", "subagent_type"),
    ("skill_name", "skill"),
];

/// The step that a span is, if it is one. `is_stated` says that its store takes it for one.
pub fn step<'a>(span: &str, attributes: &Attributes<'_, 'a>, is_stated: bool) -> Option<Event<'a>> {
    let (own, is_call) =
        CONVENTIONS.iter().find_map(|own| Some((own, (own.is_call)(span, attributes)?)))?;
    let find = |part: fn(&Convention) -> &'static [&'static str]| {
        [own]
            .into_iter()
            .chain(CONVENTIONS)
            .find_map(|convention| attributes.json(part(convention)))
    };
    let name = (is_call || is_stated).then(|| find(|convention| convention.name))?;
    let name = (name.map(|name| name.text().into_owned()).filter(|name| !name.is_empty()))
        .or_else(|| codex_tool(attributes).map(str::to_owned))
        .unwrap_or_else(|| {
            let mut prefixes = NAME_PREFIXES.iter().chain(&["running tool: "]);
            prefixes.find_map(|it| span.strip_prefix(it)).unwrap_or(span).to_owned()
        });
    // ADK adds this one for parallel calls, beside the calls' own.
    if name.starts_with("(merged") || name.is_empty() {
        return None;
    }
    let mut step = Event::step(name);
    let singles = SINGLE_ARGUMENTS
        .iter()
        .filter_map(|(theirs, ours)| Some((ours, attributes.json(&[theirs])?)));
    step.args = find(|convention| convention.args)
        .or_else(|| Some(Json::object(singles)).filter(|args| args.raw() != "{}"));
    step.content = find(|convention| convention.result);
    Some(step)
}

/// promptfoo's spans for Codex's own tools have no tool name. These are those of `codex exec`.
fn codex_tool(attributes: &Attributes) -> Option<&'static str> {
    match codex_item(attributes).as_deref() {
        _ if attributes.has("codex.command") => Some("command_execution"),
        Some("command_execution" | "commandExecution") => Some("command_execution"),
        Some("file_change" | "fileChange") => Some("file_change"),
        Some("web_search" | "webSearch") => Some("web_search"),
        Some("spawn_agent") => Some("spawn_agent"),
        Some("send_input") => Some("send_input"),
        Some("agent_wait") => Some("agent_wait"),
        _ => None,
    }
}

fn codex_item(attributes: &Attributes) -> Option<String> {
    attributes.text(&["codex.item.type", "codex.app_server.item.type"])
}

/// Sets `@type` for a step that has a command among its arguments.
pub fn mark_command(step: &mut Event) {
    let has_command =
        |args: &Json| args.parse_through_string().root().first_of(&["command", "cmd"]).is_some();
    if step.args.as_ref().is_some_and(has_command) {
        step.details_mut().tool_type = Some(Json::string("command"));
    }
}

pub fn call_id(attributes: &Attributes) -> Option<String> {
    const KEYS: &[&str] = &[
        "gen_ai.tool.call.id",
        "ai.toolCall.id",
        "tool_use_id",
        "tool_call.id",
        "tool.id",
        "tool_call_id",
    ];
    attributes.text(KEYS).filter(|id| !id.is_empty())
}

/// Whether the span is an agent's whole turn.
pub fn is_agent(attributes: &Attributes) -> bool {
    let kind = ["gen_ai.operation.name", "openinference.span.kind", "traceloop.span.kind"];
    attributes.text(&kind).is_some_and(|kind| matches!(&*kind, "invoke_agent" | "AGENT" | "agent"))
}

pub fn agent<'a>(span: &str, attributes: &Attributes<'_, 'a>) -> Option<Json<'a>> {
    let is_agent =
        || attributes.text(&["openinference.span.kind"]).is_some_and(|kind| kind == "AGENT");
    attributes
        .json(&["agent_id", "gen_ai.agent.name", "agent.name"])
        .or_else(|| is_agent().then(|| Json::string(span)))
}

pub fn model<'a>(attributes: &Attributes<'_, 'a>) -> Option<Json<'a>> {
    const KEYS: &[&str] = &[
        "gen_ai.response.model",
        "gen_ai.request.model",
        "llm.model_name",
        "ai.response.model",
        "ai.model.id",
        "model",
    ];
    attributes.json(KEYS).filter(|model| model.is_string() && model.raw() != "\"\"")
}

pub fn tokens(attributes: &Attributes) -> Option<Number> {
    const TOTAL: &[&str] = &[
        "gen_ai.usage.total_tokens",
        "llm.token_count.total",
        "llm.usage.total_tokens",
        "ai.usage.totalTokens",
    ];
    const PARTS: &[&[&str]] = &[
        &[
            "gen_ai.usage.input_tokens",
            "gen_ai.usage.prompt_tokens",
            "llm.token_count.prompt",
            "ai.usage.inputTokens",
            "ai.usage.promptTokens",
            "input_tokens",
        ],
        &[
            "gen_ai.usage.output_tokens",
            "gen_ai.usage.completion_tokens",
            "llm.token_count.completion",
            "ai.usage.outputTokens",
            "ai.usage.completionTokens",
            "output_tokens",
        ],
        &["cache_read_tokens"],
        &["cache_creation_tokens"],
    ];
    attributes
        .number(TOTAL)
        .or_else(|| Number::total(PARTS.iter().filter_map(|keys| attributes.number(keys))))
}

pub fn cost(attributes: &Attributes) -> Option<Number> {
    let parts = ["gen_ai.usage.input_cost", "gen_ai.usage.output_cost"]
        .into_iter()
        .filter_map(|key| attributes.number(&[key]));
    attributes
        .number(&["gen_ai.usage.cost", "llm.cost.total", "operation.cost", "cost_usd"])
        .or_else(|| Number::total(parts))
}

/// The conversation that a span is part of. The earlier keys name the narrower thing.
pub fn conversation(attributes: &Attributes) -> Option<SharedId> {
    const KEYS: &[&str] = &[
        "gen_ai.conversation.id",
        "conversation.id",
        "conversation_id",
        "langsmith.metadata.thread_id",
        "traceloop.association.properties.conversation_id",
        "traceloop.association.properties.thread_id",
        "session.id",
        "session_id",
        "gen_ai.session.id",
        "gcp.vertex.agent.session_id",
        "langfuse.session.id",
        "langsmith.metadata.session_id",
        "traceloop.association.properties.session_id",
        "ai.telemetry.metadata.sessionId",
        "mlflow.trace.session",
    ];
    KEYS.iter().enumerate().find_map(|(rank, key)| {
        Some(SharedId { id: attributes.text(&[key]).filter(|id| !id.is_empty())?, rank })
    })
}
