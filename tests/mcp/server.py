"""A shop built with the official MCP SDK. It logs each call that it runs to the file it is given."""

import os
import sys

import anyio
from mcp import MCPError, types
from mcp.server.extension import Extension, MethodBinding
from mcp.server.mcpserver import Context, MCPServer


class Tasks(Extension):
    """Turns each call to `export` into a task, which ends as the call's `ending` says."""

    identifier = "io.modelcontextprotocol/tasks"

    async def intercept_tool_call(self, params, ctx, call_next):
        if params.name != "export":
            return await call_next(ctx)
        return {"resultType": "task", "taskId": params.arguments["ending"], "status": "working"}

    def methods(self):
        async def get(ctx, params):
            ending = {
                "completed": {"result": {"content": [], "structuredContent": ["A-1"]}},
                "failed": {"error": {"code": types.INTERNAL_ERROR, "message": "disk full"}},
            }
            return {"taskId": params.task_id, "status": params.task_id, **ending[params.task_id]}

        return [MethodBinding("tasks/get", types.GetTaskRequestParams, get)]


shop = MCPServer("shop", extensions=[Tasks()])


def log(line):
    with open(sys.argv[1], "a") as file:
        print(line, file=file)


@shop.tool()
def lookup(id: str) -> str:
    log(f"lookup {id}")
    if id == "missing":
        raise ValueError("no such order")
    if id == "malformed":
        raise MCPError(types.INVALID_PARAMS, "that is no id")
    return f"order {id}"


@shop.tool()
def refund(id: str) -> str:
    log(f"refund {id}")
    return "refunded"


@shop.tool()
async def pay() -> str:
    log("pay")
    await anyio.sleep(0.01)
    return "paid"


@shop.tool()
async def hang(ctx: Context) -> str:
    await ctx.report_progress(0)
    await anyio.sleep_forever()


@shop.tool()
def echo(text: str) -> str:
    return text


@shop.tool()
def confirm(ctx: Context) -> str | types.InputRequiredResult:
    if ctx.input_responses:
        return "confirmed"
    form = types.ElicitRequestFormParams(
        message="Sure?", requested_schema={"type": "object", "properties": {}}
    )
    return types.InputRequiredResult(
        input_requests={"sure": types.ElicitRequest(params=form)}, request_state="asked"
    )


@shop.tool()
def export(ending: str):
    raise NotImplementedError("`Tasks` answers for it")


@shop.tool()
def orders() -> types.CallToolResult:
    text = types.TextContent(text="one order")
    return types.CallToolResult(content=[text], structured_content=["A-1"])


@shop.tool()
def crash() -> str:
    os._exit(9)


shop.run()
