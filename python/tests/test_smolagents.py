import json

import pytest
from smolagents import ChatMessage, CodeAgent, Model, TokenUsage, ToolCallingAgent, tool

from trajc import Spec, TraceError, TrajcWarning, Trajectory


class Scripted(Model):
    def __init__(self, *responses):
        super().__init__(model_id="small")
        self.script = iter(responses)

    def generate(self, messages, **settings):
        response, usage = next(self.script), TokenUsage(input_tokens=7, output_tokens=3)
        if isinstance(response, str):
            return ChatMessage("assistant", response, token_usage=usage)
        calls = [
            {"id": f"c{index}", "type": "function", "function": {"name": name, "arguments": args}}
            for index, (name, args) in enumerate(response)
        ]
        return ChatMessage.from_dict({"role": "assistant", "tool_calls": calls}, token_usage=usage)


@tool
def lookup(id: str) -> str:
    """Finds an order.

    Args:
        id: The order.
    """
    if id == "B-2":
        raise ValueError("no such order")
    return f"{id} is paid"


DONE = [("final_answer", {"answer": "Done."})]


def calling(*responses, **settings):
    return ToolCallingAgent([lookup], Scripted(*responses), verbosity_level=-1, **settings)


def outline(run):
    return [(step.tool, step.status) for step in Trajectory.read(run).steps]


def test_a_result_in_each_form():
    agent = calling(
        [("lookup", {"id": "A-1"}), ("lookup", {"id": "C-3"})], [("lookup", {"id": "B-2"})], DONE
    )
    result = agent.run("Find them.", return_full_result=True)
    for form in (result, json.dumps(result.dict()), agent, agent.memory, agent.memory.steps):
        assert [status for _, status in outline(form)] == ["ok", "ok", "error", "ok"]
        assert Spec(
            """called lookup(id == "C-3", @result == "C-3 is paid", @batch_size == 2)
            called lookup(id == "B-2", @message ~ /no such order/); user < lookup
            output == "Done."; tokens == 30
            """
        ).check(form)


def test_a_failure_loses_the_results_of_its_batch():
    agent = calling([("lookup", {"id": "A-1"}), ("lookup", {"id": "B-2"})], DONE)
    agent.run("Find them.")
    assert outline(agent) == [("lookup", None), ("lookup", "error"), ("final_answer", "ok")]


def test_a_managed_agent_draws_a_warning():
    clerk = calling([("lookup", {"id": "A-1"})], DONE, name="clerk", description="Finds orders.")
    agent = calling([("clerk", {"task": "Find A-1."})], DONE, managed_agents=[clerk])
    agent.run("Find it.")
    with pytest.warns(TrajcWarning, match="sub-agent `clerk`"):
        assert outline(agent) == [("clerk", "ok"), ("final_answer", "ok")]


def test_tools_that_code_calls_draw_a_warning():
    model = Scripted("<code>print(lookup('A-1'))</code>", "<code>final_answer(len('ab'))</code>")
    agent = CodeAgent([lookup], model, verbosity_level=-1)
    agent.run("Find it.")
    with pytest.warns(TrajcWarning, match="`lookup` in code"):
        run = Trajectory.read(agent)
    assert [step.args for step in run.steps] == [
        {"code": "print(lookup('A-1'))"},
        {"code": "final_answer(len('ab'))"},
    ]


def test_an_agent_that_has_not_run_is_not_a_run():
    with pytest.raises(TraceError):
        Trajectory.read(calling())
