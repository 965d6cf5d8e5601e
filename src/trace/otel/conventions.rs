//! Which spans are tool calls, and where each convention keeps the call.

use super::attributes::Attributes;
use crate::json::Json;
use crate::number::Number;
use crate::run::Event;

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
        args: &["ai.toolCall.args", "ai.toolCall.input"],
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
            "tool_arguments",
        ],
        result: &[
            "gen_ai.tool.call.result",
            "gcp.vertex.agent.tool_response",
            "gen_ai.output",
            "tool_response",
        ],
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
    // promptfoo
    Convention {
        is_call: |_, attributes| Some(PROMPTFOO_NAMES.iter().any(|key| attributes.has(key))),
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
        ],
        result: &["tool.output", "tool.result"],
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
    "agent.tool",
    "agent.tool_name",
    "agent.toolName",
];

/// The attributes in which Claude Code has a call's arguments, and what its tools call them.
const CLAUDE_ARGUMENTS: &[(&str, &str)] = &[
    ("full_command", "command"),
    ("file_path", "file_path"),
    ("subagent_type", "subagent_type"),
    ("skill_name", "skill"),
];

/// The step that a span is, if it is one.
pub fn step<'a>(span: &str, attributes: &Attributes<'_, 'a>) -> Option<Event<'a>> {
    let (own, is_call) =
        CONVENTIONS.iter().find_map(|own| Some((own, (own.is_call)(span, attributes)?)))?;
    let find = |part: fn(&Convention) -> &'static [&'static str]| {
        [own]
            .into_iter()
            .chain(CONVENTIONS)
            .find_map(|convention| attributes.json(part(convention)))
    };
    let name =
        is_call.then(|| find(|convention| convention.name))?.map(|name| name.text().into_owned());
    let name = name
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| span.trim_start_matches("execute_tool ").to_owned());
    // ADK adds this one for parallel calls, beside the calls' own.
    if name.starts_with("(merged") || name.is_empty() {
        return None;
    }
    let mut step = Event::step(name);
    let claude = CLAUDE_ARGUMENTS
        .iter()
        .filter_map(|(theirs, ours)| Some((ours, attributes.json(&[theirs])?)));
    step.args = find(|convention| convention.args)
        .or_else(|| Some(Json::object(claude)).filter(|args| args.raw() != "{}"));
    step.content = find(|convention| convention.result);
    Some(step)
}

pub fn agent<'a>(span: &str, attributes: &Attributes<'_, 'a>) -> Option<Json<'a>> {
    let is_agent =
        || attributes.text(&["openinference.span.kind"]).is_some_and(|kind| kind == "AGENT");
    attributes
        .json(&["agent_id", "gen_ai.agent.name", "agent.name"])
        .or_else(|| is_agent().then(|| Json::string(span)))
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
