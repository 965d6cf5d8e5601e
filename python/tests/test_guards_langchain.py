import asyncio
import json
import subprocess
import sys

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import ToolRuntime
from langgraph.types import Command, interrupt

from trajc import Spec, TrajcWarning, Trajectory
from trajc.guards.langchain import GuardMiddleware

RULES = 'ok lookup < refund per id else "Check the order."; refund -> notify'


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **settings):
        return self


@pytest.fixture
def ran():
    return []


@pytest.fixture
def clerk(ran):
    @tool
    def lookup(id: str) -> str:
        """Finds an order."""
        if id == "missing":
            raise ToolException("no such order")
        if id == "crash":
            raise OSError("the shop is down")
        return "paid"

    lookup.handle_tool_error = True

    @tool
    def refund(id: str) -> str:
        """Refunds an order."""
        if id == "large":
            interrupt("Sure?")
        ran.append(id)
        return "refunded"

    def message(numbered):
        turn, response = numbered
        if isinstance(response, str):
            return AIMessage(response)
        calls = [
            {"name": name, "args": {"id": id}, "id": f"{turn}-{place}"}
            for place, (name, id) in enumerate(response)
        ]
        return AIMessage("", tool_calls=calls)

    def make(guard, *responses, tools=(), before=(), **settings):
        model = Scripted(messages=map(message, enumerate(responses)), disable_streaming=True)
        return create_agent(
            model, [lookup, refund, *tools], middleware=[*before, guard], **settings
        )

    return make


def say(text="Refund it."):
    return {"messages": [("user", text)]}


def thread(id):
    return {"configurable": {"thread_id": id}}


def outline(run):
    return [(step.tool, step.status) for step in run.steps]


@pytest.fixture(params=["sync", "async"])
def invoke(request):
    if request.param == "sync":
        return lambda agent, *arguments: agent.invoke(*arguments)
    return lambda agent, *arguments: asyncio.run(agent.ainvoke(*arguments))


def test_a_denied_call_does_not_run_and_is_no_step(clerk, ran, invoke):
    guard = GuardMiddleware(RULES)
    script = [("refund", "A")], [("lookup", "A")], [("lookup", "missing")]
    agent = clerk(guard, *script, [("refund", "A"), ("refund", "missing")], "Done.")
    result = invoke(agent, say())
    conversation = guard.conversations[result["trajc_conversation"]]
    steps = [("lookup", "ok"), ("lookup", "error"), ("refund", "ok")]
    assert ran == ["A"]
    assert outline(conversation.guard.trajectory) == outline(Trajectory.read(result)) == steps
    assert Spec("ok lookup < refund per id").check(result)
    assert [debt.remedy for debt in conversation.owed()] == ["call notify"]


@pytest.mark.parametrize("rules", [RULES, 'never refund else ask "Refund it?"'])
def test_the_model_reads_what_it_would_from_the_proxy(clerk, rules):
    result = clerk(GuardMiddleware(rules), [("refund", "A")], "No.").invoke(say())
    call = {"id": 1, "method": "tools/call", "params": {"name": "refund", "arguments": {"id": "A"}}}
    proxy = [sys.executable, "-m", "trajc", "guard", "mcp", "-e", rules, "--", "cat"]
    reply = subprocess.check_output(proxy, input=json.dumps(call) + "\n", text=True)
    assert result["messages"][2].content == json.loads(reply)["result"]["content"][0]["text"]


@pytest.mark.filterwarnings("ignore:a guard cannot enforce `no errors`")
def test_an_exception_is_a_failure_and_still_raised(clerk, invoke, caplog):
    guard = GuardMiddleware("no errors")
    with pytest.raises(OSError, match="down"):
        invoke(clerk(guard, [("lookup", "crash")]), say(), thread("one"))
    conversation = guard.conversations["one"]
    assert conversation.guard.trajectory.steps[0].message == "the shop is down"
    assert [objection.rule for objection in conversation.broken] == ["no errors"]
    assert "no errors" in caplog.text


def test_meta_is_enforced_or_said_not_to_be(clerk, ran):
    rule = 'if meta.tier == "free" then never refund'
    guard = GuardMiddleware(rule, meta=lambda context: context)
    for tier in ["free", "gold"]:
        clerk(guard, [("refund", tier)], "Done.").invoke(say(), context={"tier": tier})
    assert ran == ["gold"]
    with pytest.warns(TrajcWarning, match="meta.tier"):
        clerk(GuardMiddleware(rule), "Done.").invoke(say())


def test_parallel_calls_share_a_limit(clerk, ran, invoke):
    calls = [("refund", str(id)) for id in range(20)]
    invoke(clerk(GuardMiddleware("count(refund) <= 3"), calls, "Done."), say())
    assert len(ran) == 3


@pytest.mark.parametrize("saved", [False, True])
def test_a_thread_has_one_guard_and_other_runs_their_own(clerk, ran, saved):
    script = [item for id in "ABCDE" for item in ([("refund", id)], "Done.")]
    guard = GuardMiddleware("count(refund) <= 1")
    agent = clerk(guard, *script, checkpointer=InMemorySaver() if saved else None)
    for id in ("ann", "bo", "ann"):
        agent.invoke(say(), thread(id))
    assert ran == ["A", "B"]
    if not saved:
        first = agent.invoke(say())
        agent.invoke(say() | {"trajc_conversation": first["trajc_conversation"]})
        assert ran == ["A", "B", "D", "E"]


def test_messages_are_heard_once(clerk, ran):
    guard = GuardMiddleware("refund.id from user")
    script = [("refund", "A-1"), ("refund", "B-2")], "One.", [("refund", "B-2")], "Both."
    agent = clerk(guard, *script, checkpointer=InMemorySaver())
    agent.invoke(say("Refund A-1"), thread(7))
    result = agent.invoke(say("And B-2"), thread(7))
    assert ran == ["A-1", "B-2"]
    run = guard.conversations[result["trajc_conversation"]].guard.trajectory
    assert Spec('count(user) == 2; count(assistant) == 2; output == "Both."').check(run)


def test_a_conversation_that_is_not_kept_starts_from_its_history(clerk, ran):
    guard = GuardMiddleware("ok lookup < refund per id; count(refund) <= 1", keep=1)
    script = [("lookup", "A")], "Found.", "Hello.", [("refund", "A"), ("refund", "A")], "Done."
    agent = clerk(guard, *script, checkpointer=InMemorySaver())
    for id in ("ann", "bo", "ann"):
        agent.invoke(say(), thread(id))
    assert (ran, list(guard.conversations)) == (["A"], ["ann"])
    assert Spec("count(user) == 2").check(guard.conversations["ann"].guard.trajectory)


@pytest.mark.parametrize("restarts", [False, True])
def test_an_interrupted_call_counts_once(clerk, ran, restarts):
    guard, saver = GuardMiddleware("count(refund) <= 1"), InMemorySaver()
    clerk(guard, [("refund", "large")], checkpointer=saver).invoke(say(), thread("one"))
    assert outline(guard.conversations["one"].guard.trajectory) == [("refund", None)]
    guard = GuardMiddleware("count(refund) <= 1") if restarts else guard
    clerk(guard, "Done.", checkpointer=saver).invoke(Command(resume=True), thread("one"))
    assert ran == ["large"]
    assert outline(guard.conversations["one"].guard.trajectory) == [("refund", "ok")]


def test_a_reviewers_edit_is_what_is_judged(clerk, ran):
    guard, review = (
        GuardMiddleware('never refund(id == "B")'),
        HumanInTheLoopMiddleware({"refund": True}),
    )
    agent = clerk(guard, [("refund", "A")], "No.", before=[review], checkpointer=InMemorySaver())
    agent.invoke(say(), thread("one"))
    edit = {"type": "edit", "edited_action": {"name": "refund", "args": {"id": "B"}}}
    result = agent.invoke(Command(resume={"decisions": [edit]}), thread("one"))
    assert ran == []
    assert "trajc denied" in result["messages"][-2].text


def test_a_command_has_its_messages_outcome(clerk):
    @tool
    def note(id: str, runtime: ToolRuntime) -> Command:
        """Updates the state."""
        message = ToolMessage("full", tool_call_id=runtime.tool_call_id, status="error")
        return Command(update={"messages": [message]})

    guard = GuardMiddleware("steps <= 5")
    clerk(guard, [("note", "A")], "Done.", tools=[note]).invoke(say(), thread("one"))
    step = guard.conversations["one"].guard.trajectory.steps[0]
    assert (step.status, step.result) == ("error", "full")


def test_a_sub_agent_joins_its_callers_conversation_and_is_not_the_user(clerk, ran, invoke):
    guard = GuardMiddleware("refund.id from user")

    @tool
    def ask(id: str) -> str:
        """Asks a clerk."""
        inner = clerk(guard, [("refund", "A-1"), ("refund", id)], "Done.")
        return inner.invoke(say(f"Refund {id}"))["messages"][-1].text

    invoke(clerk(guard, [("ask", "B-2")], "Done.", tools=[ask]), say("Refund A-1"))
    [conversation] = guard.conversations.values()
    assert ran == ["A-1"]
    steps = [(step.tool, step.depth, step.status) for step in conversation.guard.trajectory.steps]
    assert steps == [("ask", 0, "ok"), ("refund", 1, "ok")]


def test_another_guards_denial_is_a_failure(clerk):
    @tool
    def pay(id: str) -> str:
        """Is behind a proxy."""
        raise ToolException("trajc denied this call, so it did not run.\nnever pay")

    pay.handle_tool_error = True
    guard = GuardMiddleware("failed pay < report")
    clerk(guard, [("pay", "A")], "No.", tools=[pay]).invoke(say(), thread("one"))
    assert guard.conversations["one"].guard.ask("report")


def test_it_says_which_tools_it_cannot_guard(clerk):
    agent = clerk(GuardMiddleware("steps <= 5"), "Done.", tools=[{"type": "web_search"}])
    with pytest.warns(TrajcWarning, match="not asked about `web_search`"):
        agent.invoke(say())


def test_no_framework_is_imported_until_it_is_used():
    code = (
        "import sys, trajc.guards; print({'agents', 'langchain', 'pydantic_ai'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_manual(framework_example):
    def lookup(id: str) -> str:
        """Finds an order."""
        return "paid"

    def refund(id: str) -> str:
        """Refunds an order."""
        return "refunded"

    calls = [{"name": name, "args": {"id": "A-1"}, "id": name} for name in ("lookup", "refund")]
    model = Scripted(messages=iter([*(AIMessage("", tool_calls=[it]) for it in calls), "Done."]))
    names = framework_example("LangChain", model=model, lookup=lookup, refund=refund)
    assert [debt.remedy for debt in names["owed"]] == ["call notify"]
