import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.load import dumps
from langchain_core.messages import AIMessage
from langchain_core.tools import ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from trajc import Spec, TrajcWarning, Trajectory

QUESTION = {"messages": [("user", "Refund both.")]}
THREAD = {"configurable": {"thread_id": "one"}}


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **settings):
        return self


def scripted(tools, *responses, **settings):
    def message(response):
        facts = {
            "usage_metadata": {"input_tokens": 7, "output_tokens": 3, "total_tokens": 10},
            "response_metadata": {"model_name": "small"},
        }
        if isinstance(response, str):
            return AIMessage(response, **facts)
        calls = [{"name": name, "args": {"id": id}, "id": name + id} for name, id in response]
        return AIMessage("", tool_calls=calls, **facts)

    model = Scripted(messages=map(message, responses), disable_streaming=True)
    return create_agent(model, tools, **settings)


@tool(response_format="content_and_artifact")
def lookup(id: str):
    """Finds an order."""
    if id == "B-2":
        raise ToolException("no such order")
    return "paid", object()


lookup.handle_tool_error = True


@tool
def refund(id: str) -> str:
    """Refunds an order."""
    return "refunded"


def clerk(**settings):
    script = [("lookup", "A-1"), ("lookup", "B-2")], [("refund", "A-1")], "Refunded."
    return scripted([lookup, refund], *script, **settings)


def outline(run):
    return [(step.tool, step.status) for step in Trajectory.read(run).steps]


STEPS = [("lookup", "ok"), ("lookup", "error"), ("refund", "ok")]
RULES = Spec(
    """called lookup(id == "A-1", @result == "paid", @batch_size == 2)
    output == "Refunded."; tokens == 30; meta.model == "small"
    """
)


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_what_invoke_returns(version):
    result = clerk().invoke(QUESTION, version=version)
    assert outline(result) == STEPS
    assert RULES.check(result)


@pytest.mark.parametrize("version", ["v1", "v2"])
@pytest.mark.parametrize("subgraphs", [False, True])
@pytest.mark.parametrize("mode", ["updates", ["updates", "values", "messages", "debug"]])
def test_a_stream_as_objects_and_as_lines(mode, subgraphs, version):
    def stream():
        return clerk().stream(QUESTION, stream_mode=mode, subgraphs=subgraphs, version=version)

    for run in (list(stream()), "\n".join(map(dumps, stream()))):
        assert outline(run) == STEPS
        assert RULES.check(run)


@pytest.mark.parametrize("subgraphs", [False, True])
def test_what_a_subgraph_hands_back_counts_once(subgraphs):
    graph = StateGraph(MessagesState).add_node("clerk", clerk()).add_edge(START, "clerk").compile()
    chunks = list(graph.stream(QUESTION, subgraphs=subgraphs))
    assert outline(chunks) == STEPS
    assert RULES.check(chunks)
    assert Spec("user < lookup").check(chunks)


def test_a_graph_inside_a_tool_is_a_sub_agent():
    @tool
    def ask(id: str) -> str:
        """Asks the clerk."""
        return clerk().invoke(QUESTION)["messages"][-1].content

    stream = scripted([ask], [("ask", "A-1")], "Done.").stream(QUESTION, subgraphs=True)
    run = Trajectory.read(stream)
    assert [(step.tool, step.depth) for step in run.steps] == [
        ("ask", 0),
        ("lookup", 1),
        ("lookup", 1),
        ("refund", 1),
    ]
    assert run.output == "Done."


def reviewed(decision):
    review = HumanInTheLoopMiddleware({"refund": True})
    agent = scripted(
        [refund], [("refund", "A-1")], "Done.", middleware=[review], checkpointer=InMemorySaver()
    )
    chunks = list(agent.stream(QUESTION, THREAD))
    assert outline(chunks) == outline(agent.get_state(THREAD)) == [("refund", None)]
    chunks += agent.stream(Command(resume={"decisions": [decision]}), THREAD)
    return chunks, agent.get_state(THREAD)


def test_a_rejected_call_has_failed():
    chunks, state = reviewed({"type": "reject"})
    assert outline(chunks) == outline(state) == [("refund", "error")]


def test_an_edited_call_is_read_from_a_stream_and_reported_in_a_state():
    action = {"name": "refund", "args": {"id": "C-3"}}
    chunks, state = reviewed({"type": "edit", "edited_action": action})
    assert [step.args for step in Trajectory.read(chunks).steps] == [{"id": "C-3"}]
    with pytest.warns(TrajcWarning, match="reviewer's edit"):
        Trajectory.read(state)
