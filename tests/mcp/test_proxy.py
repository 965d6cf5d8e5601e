"""`trajc guard mcp` between the official SDK's client and server. `TRAJC` names the binary."""

import json
import os
import sys
from pathlib import Path
from typing import Any, Literal

import anyio
import pytest
from mcp import Client, MCPError, Method, StdioServerParameters, types
from mcp.client.extension import ClientExtension, ResultClaim

pytestmark = pytest.mark.anyio
MODERN = "2026-07-28"
every_revision = pytest.mark.parametrize("mode", ["legacy", "auto", MODERN])


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def log(tmp_path):
    return tmp_path / "calls.log"


@pytest.fixture
def connect(log):
    def client(rules, mode, *flags, **options):
        server = [sys.executable, str(Path(__file__).with_name("server.py")), str(log)]
        proxy = StdioServerParameters(
            command=os.environ["TRAJC"], args=["guard", "mcp", "-e", rules, *flags, "--", *server]
        )
        return Client(proxy, mode=mode, read_timeout_seconds=120, **options)

    return client


@every_revision
async def test_a_denied_call_never_reaches_the_server(connect, log, mode):
    async with connect("ok lookup < refund per id", mode) as client:
        assert (client.protocol_version == MODERN) == (mode != "legacy")
        assert "refund" in [tool.name for tool in (await client.list_tools()).tools]
        denied = await client.call_tool("refund", {"id": "A-1"})
        assert denied.is_error
        assert 'call lookup with id "A-1" successfully first' in denied.content[0].text
        await client.call_tool("lookup", {"id": "A-1"})
        assert not (await client.call_tool("refund", {"id": "A-1"})).is_error
    assert log.read_text().splitlines() == ["lookup A-1", "refund A-1"]


@every_revision
async def test_both_kinds_of_error_are_failed_steps(connect, mode):
    async with connect("ok lookup < refund per id", mode) as client:
        assert (await client.call_tool("lookup", {"id": "missing"})).is_error
        with pytest.raises(MCPError, match="that is no id"):
            await client.call_tool("lookup", {"id": "malformed"})
        for id in ["missing", "malformed"]:
            denied = await client.call_tool("refund", {"id": id})
            assert "(lookup) failed" in denied.content[0].text


@every_revision
async def test_concurrent_calls_share_a_limit(connect, log, mode):
    results = []
    async with connect("count(pay) <= 5", mode) as client:

        async def pay():
            results.append(await client.call_tool("pay"))

        async with anyio.create_task_group() as tasks:
            for _ in range(40):
                tasks.start_soon(pay)
    assert sum(not result.is_error for result in results) == 5
    assert log.read_text() == "pay\n" * 5


@every_revision
async def test_a_cancelled_call_counts_and_large_messages_pass(connect, mode):
    async with connect("count(hang) <= 1", mode) as client:
        with anyio.CancelScope() as scope:

            async def cancel(*_):
                scope.cancel()

            await client.call_tool("hang", progress_callback=cancel)
        assert (await client.call_tool("hang")).is_error
        text = "ü\n" * 1_000_000
        assert (await client.call_tool("echo", {"text": text})).content[0].text == text


async def test_a_retry_with_input_is_not_a_second_call(connect):
    questions = []

    async def accept(_, params):
        questions.append(params.message)
        return types.ElicitResult(action="accept", content={})

    rules = "count(confirm) <= 1; ok confirm < pay"
    async with connect(rules, MODERN, elicitation_callback=accept) as client:
        assert (await client.call_tool("confirm")).content[0].text == "confirmed"
        assert not (await client.call_tool("pay")).is_error
        assert (await client.call_tool("confirm")).is_error
    assert questions == ["Sure?"]


@every_revision
async def test_the_client_learns_that_the_server_has_gone(connect, mode):
    async with connect("never refund", mode) as client:
        with pytest.raises(MCPError, match="closed"):
            await client.call_tool("crash")


class Started(types.Result):
    result_type: Literal["task"]
    task_id: str


class Task(types.Result):
    result: dict[str, Any] | None = None


class Tasks(ClientExtension):
    identifier = "io.modelcontextprotocol/tasks"

    def claims(self):
        async def poll(started, context):
            get = Method("tasks/get", types.GetTaskRequestParams, Task)
            task = await context.session.request(
                get, types.GetTaskRequestParams(task_id=started.task_id)
            )
            return types.CallToolResult(content=[], is_error=task.result is None)

        return [ResultClaim(result_type="task", model=Started, resolve=poll)]


async def test_a_call_ends_as_its_task_does(connect):
    rules = 'failed export(@message == "disk full") < pay; refund.id from export'
    async with connect(rules, MODERN, extensions=[Tasks()]) as client:
        assert not (await client.call_tool("export", {"ending": "completed"})).is_error
        assert not (await client.call_tool("refund", {"id": "A-1"})).is_error
        assert (await client.call_tool("pay")).is_error
        assert (await client.call_tool("export", {"ending": "failed"})).is_error
        assert not (await client.call_tool("pay")).is_error


async def test_structured_content_may_be_a_list(connect):
    async with connect("refund.id from orders", MODERN) as client:
        assert (await client.call_tool("orders")).structured_content == ["A-1"]
        assert not (await client.call_tool("refund", {"id": "A-1"})).is_error
        assert (await client.call_tool("refund", {"id": "B-2"})).is_error


@every_revision
async def test_a_restarted_proxy_goes_on_from_its_journal(connect, log, tmp_path, mode):
    rules, state = "ok lookup < refund per id; count(refund) <= 1", str(tmp_path / "journals")
    for tool, is_denied in [("lookup", False), ("refund", False), ("refund", True)]:
        async with connect(rules, mode, "--state", state) as client:
            assert (await client.call_tool(tool, {"id": "A-1"})).is_error == is_denied
    assert log.read_text().splitlines() == ["lookup A-1", "refund A-1"]
    check = [os.environ["TRAJC"], "check", "-e", rules, "--format", "json", state]
    assert json.loads((await anyio.run_process(check)).stdout)["denied"] == 1
