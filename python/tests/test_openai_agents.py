import asyncio
import json

import agents
import pytest
from agents import Agent, MaxTurnsExceeded, Model, ModelResponse, Runner, Usage, function_tool
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

from trajc import Spec, TrajcWarning, Trajectory

agents.set_tracing_disabled(True)


class Scripted(Model):
    model = "small"

    def __init__(self, *responses):
        self.script = iter(responses)

    async def get_response(self, *arguments, **settings):
        usage = Usage(requests=1, input_tokens=7, output_tokens=3, total_tokens=10)
        return ModelResponse(next(self.script), usage, None)

    def stream_response(self, *arguments, **settings):
        raise NotImplementedError


def call(name, **arguments):
    text = json.dumps(arguments)
    return ResponseFunctionToolCall(
        type="function_call", name=name, arguments=text, call_id=name + text
    )


def say(text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return ResponseOutputMessage(
        id="m", type="message", role="assistant", status="completed", content=content
    )


@function_tool
def lookup(id: str) -> str:
    if id == "B-2":
        raise ValueError("no such order")
    return "paid"


@function_tool
def refund(id: str) -> str:
    return "refunded"


def run(agent, prompt="Refund both.", **settings):
    return asyncio.run(Runner.run(agent, prompt, **settings))


def outline(run):
    return [(step.tool, step.status) for step in Trajectory.read(run).steps]


@pytest.fixture
def result():
    model = Scripted(
        [call("lookup", id="A-1"), call("lookup", id="B-2")],
        [call("transfer_to_billing")],
        [call("refund", id="A-1")],
        [say("Refunded.")],
    )
    billing = Agent("billing", model=model, tools=[refund])
    return run(Agent("triage", model=model, tools=[lookup], handoffs=[billing]))


def test_a_result_in_each_form(result):
    steps = [("lookup", None), ("lookup", "error"), ("transfer_to_billing", None), ("refund", None)]
    state = result.to_state()
    for form in (result, result.new_items, result.to_input_list(), state, state.to_string()):
        assert outline(form) == steps
    assert Spec(
        """called lookup(id == "A-1", @result == "paid", @batch_size == 2, @agent == "triage")
        called refund(@agent == "billing", @depth == 0); user < lookup
        output == "Refunded."; tokens == 40; meta.model == "small"
        """
    ).check(result)


def test_a_call_awaits_approval_and_is_rejected():
    @function_tool(needs_approval=True)
    def pay() -> str:
        return "paid"

    agent = Agent("clerk", model=Scripted([call("pay")], [say("I may not.")]), tools=[pay])
    paused = run(agent)
    state = paused.to_state()
    for form in (paused, state):
        assert [step.unfinished for step in Trajectory.read(form).steps] == [True]
    state.reject(paused.interruptions[0])
    assert outline(run(agent, state)) == [("pay", "error")]


def test_a_time_out_is_a_failure():
    @function_tool(timeout=0.01)
    async def wait() -> str:
        await asyncio.Event().wait()

    model = Scripted([call("wait")], [say("Too slow.")])
    assert outline(run(Agent("clerk", model=model, tools=[wait]))) == [("wait", "error")]


def test_a_run_that_raised():
    agent = Agent("clerk", model=Scripted([call("refund", id="A-1")]), tools=[refund])
    with pytest.raises(MaxTurnsExceeded) as raised:
        run(agent, max_turns=1)
    assert outline(raised.value.run_data) == [("refund", None)]


def test_an_agent_as_a_tool_draws_a_warning():
    model = Scripted([call("ask", input="Go.")], [call("refund", id="A-1")], [say("A")], [say("B")])
    ask = Agent("billing", model=model, tools=[refund]).as_tool("ask", "Asks billing.")
    with pytest.warns(TrajcWarning, match="sub-agent `billing`"):
        assert outline(run(Agent("triage", model=model, tools=[ask]))) == [("ask", None)]
