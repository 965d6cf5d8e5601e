import json

import anthropic.types
import claude_agent_sdk as claude
import openai.types.chat
import pytest
from claude_agent_sdk._internal.message_parser import parse_message
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import StatusCode

from trajc import Spec, TraceError, Trajectory
from trajc.adapters import claude_agent_sdk, langgraph, opentelemetry


def outline(run):
    return [(step.tool, step.status) for step in run.steps]


def test_claude_messages():
    def assistant(*blocks, **fields):
        return claude.AssistantMessage(list(blocks), "small", **fields)

    messages = [
        claude.SystemMessage("init", {"model": "small"}),
        claude.UserMessage("Refund A-1."),
        assistant(claude.ThinkingBlock("Hm.", "")),
        assistant(claude.ToolUseBlock("1", "mcp__shop__lookup", {"id": "A-1"}), message_id="m"),
        assistant(claude.ToolUseBlock("2", "Task", {"subagent_type": "clerk"}), message_id="m"),
        claude.StreamEvent("u", "s", {"type": "ping"}),
        assistant(claude.ToolUseBlock("3", "refund", {}), parent_tool_use_id="2"),
        claude.UserMessage([claude.ToolResultBlock("3", "no", True)], parent_tool_use_id="2"),
        claude.UserMessage([claude.ToolResultBlock("1", "paid"), claude.ToolResultBlock("2", "")]),
        assistant(
            claude.ServerToolUseBlock("4", "advisor", {}),
            claude.ServerToolResultBlock("4", {"type": "advisor_result", "text": "Stop."}),
            claude.TextBlock("It failed."),
        ),
        claude.ResultMessage("success", 1500, 9, False, 3, "s", total_cost_usd=0.02),
    ]
    run = claude_agent_sdk.to_trajectory(messages)
    assert outline(run) == [
        ("mcp__shop__lookup", "ok"),
        ("Task", "ok"),
        ("refund", "error"),
        ("advisor", "ok"),
    ]
    assert (run.output, run.cost_usd, run.duration, run.case) == ("It failed.", 0.02, 1.5, None)
    assert Spec(
        """called lookup(id == "A-1", @result == "paid", @batch_size == 2)
        called refund(@agent == "clerk", @depth == 1); count(user) == 1; meta.model == "small"
        """
    ).check(messages)


def test_claude_objects_read_as_the_stream_that_they_came_from(root):
    path = root / "tests/fixtures/claude-code-stream.jsonl"
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    for line in lines:
        line.get("message", {}).setdefault("model", "small")
    required = {"duration_api_ms": 1, "num_turns": 1, "is_error": False}
    run = claude_agent_sdk.to_trajectory(parse_message(required | line) for line in lines)
    expected = Trajectory.read(path)
    assert run.steps
    assert run.events == expected.events
    assert (run.output, run.cost_usd) == (expected.output, expected.cost_usd)


def test_openai_and_anthropic_objects_need_no_adapter():
    call = {"id": "1", "type": "function", "function": {"name": "pay", "arguments": '{"sum": 9}'}}
    block = anthropic.types.ToolUseBlock(id="1", name="pay", input={"sum": 9}, type="tool_use")
    for reply in (
        openai.types.chat.ChatCompletionMessage(role="assistant", tool_calls=[call]),
        {"role": "assistant", "content": [block]},
    ):
        assert Spec("user < pay; called pay(sum == 9)").check(
            [{"role": "user", "content": "Pay."}, reply]
        )


@tool
def lookup(id: str) -> str:
    """Finds an order."""
    return "paid"


@tool
def refund(id: str) -> str:
    """Refunds an order."""
    raise ValueError("the bank is closed")


@pytest.fixture
def graph():
    def calling(name):
        return AIMessage("", tool_calls=[{"name": name, "args": {"id": "A-1"}, "id": name}])

    script = [calling("lookup"), calling("refund"), AIMessage("It failed.")]
    model = GenericFakeChatModel(messages=iter(script))
    builder = StateGraph(MessagesState)
    builder.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    builder.add_node("tools", ToolNode([lookup, refund], handle_tool_errors=True))
    builder.add_edge(START, "model").add_edge("tools", "model")
    builder.add_conditional_edges("model", tools_condition)
    return builder.compile(checkpointer=InMemorySaver())


QUESTION = {"messages": [("user", "Refund A-1.")]}
THREAD = {"configurable": {"thread_id": "one"}}


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_langgraph(graph, version):
    run = langgraph.to_trajectory(graph.invoke(QUESTION, THREAD, version=version))
    assert outline(run) == [("lookup", "ok"), ("refund", "error")]
    assert Spec("ok lookup << refund per id; surfaced errors; user < lookup").check(run)
    state = graph.get_state(THREAD)
    assert langgraph.to_trajectory(state) == run
    assert langgraph.to_trajectory(state.values["messages"]) == run
    assert Trajectory.read(state.values).events == run.events


@pytest.fixture
def tracing():
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    return provider, exporter


def test_opentelemetry_keeps_the_order_to_the_nanosecond(tracing):
    provider, exporter = tracing
    tracer, now = provider.get_tracer("test"), 1_800_000_000 * 10**9
    with tracer.start_as_current_span("agent", start_time=now):
        for name, start, status in [
            ("refund", 20, StatusCode.ERROR),
            ("lookup", 10, StatusCode.OK),
        ]:
            attributes = {
                "gen_ai.operation.name": "execute_tool",
                "gen_ai.tool.name": name,
                "gen_ai.tool.call.arguments": '{"id": "A-1"}',
            }
            span = tracer.start_span("call", attributes=attributes, start_time=now + start)
            span.set_status(status, "closed" if name == "refund" else None)
            span.end(now + start + 5)
    run = opentelemetry.to_trajectory(exporter.get_finished_spans())
    assert outline(run) == [("lookup", "ok"), ("refund", "error")]
    assert Spec('lookup << refund per id; called refund(@message == "closed", id)').check(run)

    tracer.start_span("another").end()
    with pytest.raises(TraceError, match="2 traces"):
        opentelemetry.to_trajectory(exporter.get_finished_spans())


def test_opentelemetry_from_an_instrumented_agent(tracing, graph):
    provider, exporter = tracing
    LangChainInstrumentor().instrument(tracer_provider=provider)
    try:
        graph.invoke(QUESTION, THREAD)
    finally:
        LangChainInstrumentor().uninstrument()
    run = opentelemetry.to_trajectory(exporter.get_finished_spans())
    assert outline(run) == [("lookup", "ok"), ("refund", "error")]


@pytest.mark.parametrize("adapter", [claude_agent_sdk, langgraph, opentelemetry])
def test_nothing_is_not_a_run(adapter):
    with pytest.raises(TraceError):
        adapter.to_trajectory([])


def test_a_claude_stream_that_ended_before_any_message_is_not_a_run():
    with pytest.raises(TraceError):
        claude_agent_sdk.to_trajectory([claude.SystemMessage("init", {})])


def test_a_long_claude_stream_is_one_run():
    messages = [claude.SystemMessage("status", {})] * 50
    for index in map(str, range(300)):
        messages += [
            claude.AssistantMessage([claude.ToolUseBlock(index, "Read", {})], "small"),
            claude.UserMessage([claude.ToolResultBlock(index, "text " * 1000)]),
            claude.SystemMessage("status", {}),
        ]
    assert outline(claude_agent_sdk.to_trajectory(messages)) == [("Read", "ok")] * 300
