import asyncio
import json
import sys

import agents
import pytest
from agents import (
    Agent,
    AgentHooks,
    FunctionTool,
    Model,
    ModelResponse,
    RunConfig,
    Runner,
    RunState,
    ToolExecutionConfig,
    Usage,
    UserError,
    WebSearchTool,
    function_tool,
    handoff,
)
from agents.mcp import MCPServerStdio
from openai.types.responses import (
    Response,
    ResponseCompletedEvent,
    ResponseFunctionToolCall,
    ResponseOutputMessage,
)

from trajc import Spec, TrajcError, TrajcWarning, Trajectory
from trajc.guards.openai_agents import AgentGuard

agents.set_tracing_disabled(True)
RULES = "ok lookup < refund per id; refund -> notify"


class Scripted(Model):
    def __init__(self, *responses):
        self.script = enumerate(responses)

    def output(self):
        turn, response = next(self.script)
        if isinstance(response, str):
            content = [{"type": "output_text", "text": response, "annotations": []}]
            message = {"type": "message", "role": "assistant", "status": "completed"}
            return [ResponseOutputMessage(id=f"m{turn}", content=content, **message)]
        return [
            ResponseFunctionToolCall(
                type="function_call",
                name=name,
                arguments=json.dumps({"input" if name == "ask" else "id": id}),
                call_id=f"{name}-{turn}-{place}",
            )
            for place, (name, id) in enumerate(response)
        ]

    async def get_response(self, *arguments, **settings):
        return ModelResponse(self.output(), Usage(), None)

    async def stream_response(self, *arguments, **settings):
        response = Response.model_construct(id="r", output=self.output(), usage=None)
        yield ResponseCompletedEvent.model_construct(type="response.completed", response=response)


@pytest.fixture
def ran():
    return []


@pytest.fixture
def clerk(ran):
    def make(*responses, lookup_settings=None, needs_approval=False, tools=(), **settings):
        @function_tool(**lookup_settings or {})
        async def lookup(id: str) -> str:
            if id == "missing":
                raise ValueError("no such order")
            if id == "slow":
                await asyncio.Event().wait()
            return "paid"

        @function_tool(needs_approval=needs_approval)
        def refund(id: str) -> str:
            ran.append(id)
            return "refunded"

        settings = {"name": "clerk", "model": Scripted(*responses)} | settings
        return Agent(tools=[lookup, refund, *tools], **settings)

    return make


def run(agent, prompt="Refund it.", **settings):
    return asyncio.run(Runner.run(agent, prompt, **settings))


def stream(agent, prompt):
    async def to_the_end():
        result = Runner.run_streamed(agent, prompt)
        async for _ in result.stream_events():
            pass
        return result

    return asyncio.run(to_the_end())


def outline(conversation):
    return [(step.tool, step.status) for step in conversation.guard.trajectory.steps]


@pytest.mark.parametrize("run", [run, Runner.run_sync, stream])
def test_a_denied_call_does_not_run_and_is_no_step(clerk, ran, run):
    script = [("refund", "A")], [("lookup", "A")], [("lookup", "missing")]
    agent = clerk(*script, [("refund", "A"), ("refund", "missing")], "Done.")
    with AgentGuard(RULES, agent).conversation() as conversation:
        result = run(agent, "Refund it.")
    assert ran == ["A"]
    assert outline(conversation) == [("lookup", "ok"), ("lookup", "error"), ("refund", "ok")]
    assert [step.tool for step in Trajectory.read(result).steps] == ["lookup", "lookup", "refund"]
    assert 'remedy: call lookup with id "A"' in result.new_items[1].output
    assert Spec('count(user) == 1; output == "Done."').check(conversation.guard.trajectory)
    assert [debt.remedy for debt in conversation.owed()] == ["call notify"]


@pytest.mark.parametrize(
    ("id", "settings", "formatter", "told"),
    [
        ("missing", {"failure_error_function": lambda *_: "Sorry."}, None, "Sorry."),
        ("missing", {}, lambda _: "Sorry.", "Sorry."),
        ("slow", {"timeout": 0.01}, None, "timed out"),
    ],
)
def test_a_failure_is_one_whatever_the_model_is_told(clerk, id, settings, formatter, told):
    agent = clerk([("lookup", id)], "No.", lookup_settings=settings)
    with AgentGuard(RULES, agent).conversation() as conversation:
        result = run(agent, run_config=RunConfig(tool_error_formatter=formatter))
    assert told in result.new_items[1].output
    assert outline(conversation) == [("lookup", "error")]


@pytest.mark.filterwarnings("ignore:a guard cannot enforce `no errors`")
def test_an_exception_is_a_failure_and_still_raised(clerk):
    async def invoke(context, arguments):
        raise OSError("the shop is down")

    agent = clerk([("pay", "A")], tools=[FunctionTool("pay", "Pays.", {}, invoke)])
    guard = AgentGuard("no errors", agent)
    with guard.conversation() as conversation, pytest.raises(UserError, match="down"):
        run(agent)
    assert [objection.rule for objection in conversation.broken] == ["no errors"]


def test_meta_is_enforced_or_said_not_to_be(clerk, ran):
    rule = 'if meta.tier == "free" then never refund'
    for tier in ["free", "gold"]:
        agent = clerk([("refund", tier)], "Done.")
        with AgentGuard(rule, agent).conversation(meta={"tier": tier}):
            run(agent)
    assert ran == ["gold"]
    with pytest.warns(TrajcWarning, match="meta.tier"), AgentGuard(rule, clerk()).conversation():
        pass


def test_parallel_calls_share_a_limit(clerk, ran):
    agent = clerk([("refund", str(id)) for id in range(20)], "Done.")
    with AgentGuard("count(refund) <= 3", agent).conversation():
        run(agent)
    assert len(ran) == 3


def test_users_who_run_at_once_have_a_guard_each(clerk, ran):
    agent = clerk()
    guard = AgentGuard("count(refund) <= 1", agent)

    async def serve(user):
        for turn in "12":
            config = RunConfig(model=Scripted([("refund", user + turn)], "Done."))
            with guard.conversation(user):
                await Runner.run(agent, "Go.", run_config=config)

    async def serve_all():
        await asyncio.gather(serve("ann"), serve("bo"))

    asyncio.run(serve_all())
    assert sorted(ran) == ["ann1", "bo1"]
    with pytest.raises(TrajcError, match="guard.conversation"):
        run(agent)


def test_a_new_conversation_starts_from_the_models_input(clerk, ran):
    agent = clerk([("refund", "A")], "Done.", [("refund", "B")], "No.")
    guard = AgentGuard("count(refund) <= 1", agent)
    with guard.conversation():
        history = run(agent).to_input_list()
    with guard.conversation() as conversation:
        run(agent, [*history, {"role": "user", "content": "Again."}])
    assert ran == ["A"]
    assert Spec("count(user) == 2").check(conversation.guard.trajectory)


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("asks_early", [False, True])
def test_an_approved_call_counts_once(clerk, ran, asks_early, restarts):
    async def is_large(context, arguments, id):
        return arguments["id"] == "large"

    agent = clerk(
        [("refund", "small")],
        [("refund", "large")],
        [("refund", "more")],
        "Done.",
        needs_approval=is_large,
    )
    guard = AgentGuard("count(refund) <= 2", agent)
    config = RunConfig(
        tool_execution=ToolExecutionConfig(pre_approval_tool_input_guardrails=asks_early)
    )
    with guard.conversation("one"):
        saved = run(agent, run_config=config).to_state().to_string()
    state = asyncio.run(RunState.from_string(agent, saved))
    state.approve(state.get_interruptions()[0])
    guard = AgentGuard("count(refund) <= 2", agent) if restarts else guard
    with guard.conversation("one", history=state) as conversation:
        run(agent, state, run_config=config)
    assert ran == ["small", "large"]
    assert len(outline(conversation)) == 2


@pytest.mark.parametrize("wrap", [lambda agent: agent, handoff])
def test_a_hand_off_is_a_step_and_its_agent_is_guarded(clerk, ran, wrap):
    billing = clerk([("refund", "A-1"), ("refund", "B-2")], "Done.", name="billing")
    triage = clerk([("transfer_to_billing", "")], handoffs=[wrap(billing)])
    billing.handoffs.append(triage)
    with AgentGuard("refund.id from user", triage).conversation() as conversation:
        run(triage, "Refund A-1")
    assert ran == ["A-1"]
    assert outline(conversation) == [("transfer_to_billing", "ok"), ("refund", "ok")]
    assert Spec("count(user) == 1").check(conversation.guard.trajectory)


def test_a_sub_agent_joins_its_callers_conversation_and_is_not_the_user(clerk, ran):
    inner = clerk([("refund", "A-1"), ("refund", "B-2")], "Done.", name="billing")
    agent = clerk([("ask", "Refund B-2")], "Done.", tools=[inner.as_tool("ask", "Asks.")])
    with AgentGuard("refund.id from user", agent).conversation() as conversation:
        run(agent, "Refund A-1")
    assert ran == ["A-1"]
    steps = [(step.tool, step.agent, step.depth) for step in conversation.guard.trajectory.steps]
    assert steps == [("ask", "clerk", 0), ("refund", "billing", 1)]


def test_an_agent_keeps_its_hooks_and_a_shared_tool_is_unchanged(clerk, ran):
    class Own(AgentHooks):
        async def on_end(self, context, agent, output):
            ran.append(output)

    agent = clerk([("refund", "A")], "Done.", hooks=Own())
    other = Agent("other", model=Scripted([("refund", "B")], "Done."), tools=[*agent.tools])
    guard = AgentGuard("never refund", agent)
    run(other)
    with guard.conversation():
        run(agent.clone(tools=[*other.tools]))
    assert ran == ["B", "Done."]


def test_an_mcp_servers_tools_are_guarded(root, tmp_path):
    log = tmp_path / "calls.log"
    command = {"command": sys.executable, "args": [str(root / "tests/mcp/server.py"), str(log)]}

    async def serve():
        async with MCPServerStdio(command, client_session_timeout_seconds=120) as server:
            model = Scripted([("refund", "A")], [("lookup", "A")], [("refund", "A")], "Done.")
            agent = Agent("clerk", model=model, mcp_servers=[server])
            with AgentGuard("lookup < refund", agent).conversation() as conversation:
                await Runner.run(agent, "Go.")
        return conversation

    assert outline(asyncio.run(serve())) == [("lookup", None), ("refund", None)]
    assert log.read_text().splitlines() == ["lookup A", "refund A"]


def test_it_says_which_tools_it_cannot_guard(clerk):
    with pytest.warns(TrajcWarning, match="not asked about `web_search`"):
        AgentGuard(RULES, clerk(tools=[WebSearchTool()]))


def test_the_manual(framework_example, clerk):
    agent = clerk([("lookup", "A-1")], [("refund", "A-1")], "Done.")
    lookup, refund = agent.tools
    names = framework_example("OpenAI Agents SDK", model=agent.model, lookup=lookup, refund=refund)
    assert [debt.remedy for debt in names["owed"]] == ["call notify"]
