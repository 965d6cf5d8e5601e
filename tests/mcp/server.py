"""A shop built with the official MCP SDK. It logs each call that it runs to the file it is given."""

import os
import sys

import anyio
from mcp import MCPError, types
from mcp.server.mcpserver import Context, MCPServer

shop = MCPServer("shop")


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
def crash() -> str:
    os._exit(9)


shop.run()
