import asyncio
import dataclasses

import pytest
from pydantic import TypeAdapter
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, ModelRetry
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.test import TestModel
from pydantic_ai.usage import RequestUsage

from trajc import Spec, TraceError, Trajectory


def lookup(id: str) -> dict:
    if id == "B-2":
        raise ModelRetry("no such order")
    return {"paid": True}


def refund(id: str) -> str:
    return "refunded"


def scripted(*responses, **settings):
    script = iter(responses)

    def respond(messages, info):
        return ModelResponse(next(script), usage=RequestUsage(input_tokens=7, output_tokens=3))

    return Agent(FunctionModel(respond, model_name="small"), tools=[lookup], **settings)


def outline(run):
    return [(step.tool, step.status) for step in Trajectory.read(run).steps]


@pytest.mark.parametrize(
    "form",
    [
        lambda result: result,
        lambda result: result.all_messages(),
        lambda result: result.all_messages_json(),
        lambda result: TypeAdapter(type(result)).dump_json(result),
    ],
)
def test_a_result_in_each_form(form):
    agent = scripted(
        [ToolCallPart("lookup", {"id": "A-1"}), ToolCallPart("lookup", '{"id": "B-2"}')],
        [ToolCallPart("refund", {"id": "A-1"})],
        [TextPart("Refunded.")],
        system_prompt="Be brief.",
    )
    agent.tool_plain(refund)
    run = form(agent.run_sync("Refund both."))
    assert outline(run) == [("lookup", "ok"), ("lookup", "error"), ("refund", "ok")]
    assert Spec(
        """called lookup(id == "A-1", @result.paid == true, @batch_size == 2)
        called lookup(id == "B-2", @message ~ /no such order/); count(user) == 1
        output == "Refunded."; tokens == 30; meta.model == "small"
        """
    ).check(run)


def test_structured_output_is_the_output():
    @dataclasses.dataclass
    class Answer:
        total: int

    result = scripted([ToolCallPart("final_result", {"total": 4})], output_type=Answer).run_sync(
        "?"
    )
    assert outline(result) == [("final_result", "ok")]
    assert Trajectory.read(result).output == {"total": 4}


def test_a_call_awaits_approval_and_is_denied():
    agent = scripted(
        [ToolCallPart("refund", {"id": "A-1"}, "c1")],
        [TextPart("I may not.")],
        output_type=[str, DeferredToolRequests],
    )
    agent.tool_plain(requires_approval=True)(refund)
    paused = agent.run_sync("Refund A-1.")
    assert [step.unfinished for step in Trajectory.read(paused).steps] == [True]
    denial = DeferredToolResults(approvals={"c1": False})
    result = agent.run_sync(message_history=paused.all_messages(), deferred_tool_results=denial)
    assert outline(result) == [("refund", "error")]


def test_a_stream_is_a_run_once_it_has_ended():
    async def stream():
        async with Agent(TestModel(), tools=[refund]).run_stream("Refund.") as result:
            with pytest.raises(TraceError, match="still streaming"):
                Trajectory.read(result)
            await result.get_output()
        return result

    assert outline(asyncio.run(stream())) == [("refund", "ok")]
