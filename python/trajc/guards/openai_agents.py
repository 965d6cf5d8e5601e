"""A guard as tool guardrails and agent hooks of the OpenAI Agents SDK."""

import copy
import json
import uuid
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from agents import (
    Agent,
    AgentHookContext,
    AgentHooks,
    FunctionTool,
    Handoff,
    ItemHelpers,
    ModelResponse,
    RunContextWrapper,
    Tool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    ToolOutputGuardrail,
    ToolOutputGuardrailData,
    TResponseInputItem,
)
from agents.tool import _FailureHandlingFunctionToolInvoker
from agents.tool_context import ToolContext

from trajc._errors import TrajcError
from trajc._spec import Spec
from trajc.guards._conversation import (
    KEEP,
    Conversation,
    Conversations,
    Meta,
    Status,
    warn_of_unseen,
)

__all__ = ["AgentGuard"]

_Invoke = Callable[[ToolContext[Any], str], Awaitable[Any]]


class AgentGuard:
    """Denies the calls that break `spec`, for `agent` and each agent that it hands off to or calls.

    It changes those agents: from now on they run only inside `conversation`.
    """

    def __init__(self, spec: Spec | str, agent: Agent[Any], *, keep: int = KEEP) -> None:
        self.conversations = Conversations(spec, keep)
        _protect(agent)

    @contextmanager
    def conversation(
        self, key: str | None = None, *, meta: Meta | None = None, history: object = None
    ) -> Iterator[Conversation]:
        """The runs that start in this block belong to the conversation `key`, or else a new one.

        If it is not kept, it starts from `history`, such as a `RunState`, or else from what its
        first run gives the model.
        """
        key = str(uuid.uuid4()) if key is None else key
        is_blank = key not in self.conversations and not history
        conversation = self.conversations._open(key, lambda: meta, lambda: history)
        token = _scope.set(_Scope(self.conversations, conversation, is_blank))
        try:
            yield conversation
        finally:
            _scope.reset(token)


@dataclass
class _Scope:
    conversations: Conversations
    conversation: Conversation
    is_blank: bool
    """Its history has yet to be read from the model's input."""
    is_handing_off: bool = False
    """The next agent may be shown the user's message again."""


_scope: ContextVar[_Scope] = ContextVar("trajc_conversation")


def _current() -> _Scope:
    if (scope := _scope.get(None)) is None:
        raise TrajcError("this agent is guarded: run it inside `with guard.conversation():`")
    return scope


def _protect(agent: Agent[Any]) -> None:
    """Leaves alone what it has protected before, since other runs may be using that."""
    if any(isinstance(it, FunctionTool) and not _is_guarded(it) for it in agent.tools):
        agent.tools = [_guarded(it) if isinstance(it, FunctionTool) else it for it in agent.tools]
    warn_of_unseen(tool.name for tool in agent.tools if not isinstance(tool, FunctionTool))
    for server in agent.mcp_servers:
        if _ASK not in (server.tool_input_guardrails or ()):
            server.tool_input_guardrails = [*(server.tool_input_guardrails or ()), _ASK]
            server.tool_output_guardrails = [_END_MCP, *(server.tool_output_guardrails or ())]
    if isinstance(agent.hooks, _Hooks):
        return
    agent.hooks = _Hooks(agent.hooks or AgentHooks())
    targets = [
        it._agent_ref and it._agent_ref() if isinstance(it, Handoff) else it
        for it in agent.handoffs
    ]
    for other in targets + [getattr(tool, "_agent_instance", None) for tool in agent.tools]:
        if isinstance(other, Agent):
            _protect(other)


def _is_guarded(tool: FunctionTool) -> bool:
    return _ASK in (tool.tool_input_guardrails or ())


def _guarded(tool: FunctionTool) -> FunctionTool:
    """A copy, since agents with no guard may share the tool."""
    if _is_guarded(tool):
        return tool
    tool = copy.copy(tool)
    tool.tool_input_guardrails = [*(tool.tool_input_guardrails or ()), _ASK]
    tool.tool_output_guardrails = [_END_TIMED_OUT, *(tool.tool_output_guardrails or ())]
    invoker = tool.on_invoke_tool
    if isinstance(invoker, _FailureHandlingFunctionToolInvoker):
        # It turns an exception into text, which no public hook can tell from a result.
        recorded = _recorded(invoker._invoke_tool_impl)
        vars(recorded).update(getattr(invoker._invoke_tool_impl, "__dict__", {}))
        invoker._invoke_tool_impl = recorded
    else:
        tool.on_invoke_tool = _recorded(invoker)
    return tool


def _recorded(invoke: _Invoke) -> _Invoke:
    async def recorded(context: ToolContext[Any], arguments: str) -> Any:
        call = _current().conversation._in_flight.get(context.tool_call_id)
        if call is None:
            # An agent that is used as a tool goes on after an approval.
            return await invoke(context, arguments)
        call.is_paused = False
        with call.running():
            result = await invoke(context, arguments)
        call.end(result, "ok")
        return result

    return recorded


def _ask(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
    if _scope.get(None) is None and not isinstance(data.agent.hooks, _Hooks):
        # It only shares an MCP server with a guarded agent.
        return ToolGuardrailFunctionOutput.allow()
    scope, context = _current(), data.context
    try:
        args = json.loads(context.tool_arguments or "{}")
    except (ValueError, RecursionError):
        args = context.tool_arguments
    step = scope.conversations._step(context.tool_name, args, data.agent.name)
    call = scope.conversation._ask(context.tool_call_id, step)
    if call.denial:
        return ToolGuardrailFunctionOutput.reject_content(call.denial)
    # The SDK may ask once before a person's approval, and again after it.
    call.is_paused = True
    return ToolGuardrailFunctionOutput.allow()


def _ending(status: Status | None) -> ToolOutputGuardrail[Any]:
    """A guardrail that gives this status to a call that has an output and has not yet ended."""

    def end(data: ToolOutputGuardrailData) -> ToolGuardrailFunctionOutput:
        scope = _scope.get(None)
        if call := scope and scope.conversation._in_flight.get(data.context.tool_call_id):
            call.end(data.output, status)
        return ToolGuardrailFunctionOutput.allow()

    return ToolOutputGuardrail(end, name="trajc")


_ASK: ToolInputGuardrail[Any] = ToolInputGuardrail(_ask, name="trajc")
_END_TIMED_OUT = _ending("error")
# The SDK drops an MCP result's `isError`.
_END_MCP = _ending(None)


class _Hooks(AgentHooks[Any]):
    """Tells the guard of messages and hand-offs, and then calls the agent's own hooks."""

    def __init__(self, own: AgentHooks[Any]) -> None:
        self._own = own

    async def on_start(self, context: AgentHookContext[Any], agent: Agent[Any]) -> None:
        _current()
        _protect(agent)
        await self._own.on_start(context, agent)

    async def on_llm_start(
        self,
        context: RunContextWrapper[Any],
        agent: Agent[Any],
        system_prompt: str | None,
        input_items: list[TResponseInputItem],
    ) -> None:
        scope = _current()
        if not _is_sub_agent(scope, context):
            _hear_input(scope, input_items)
        await self._own.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse
    ) -> None:
        scope = _current()
        if not _is_sub_agent(scope, context):
            for item in response.output:
                scope.conversation._hear("assistant", ItemHelpers.extract_text(item) or "")
        await self._own.on_llm_end(context, agent, response)

    async def on_handoff(
        self, context: RunContextWrapper[Any], agent: Agent[Any], source: Agent[Any]
    ) -> None:
        _protect(agent)
        scope, handoffs = _current(), (it for it in source.handoffs if isinstance(it, Handoff))
        names = (handoff.tool_name for handoff in handoffs if handoff.agent_name == agent.name)
        name = next(names, None) or Handoff.default_tool_name(agent)
        step = scope.conversations._step(name, {}, source.name)
        step.status = "ok"
        scope.conversation._observe(step)
        scope.is_handing_off = not _is_sub_agent(scope, context)
        await self._own.on_handoff(context, agent, source)

    async def on_tool_start(
        self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool
    ) -> None:
        if isinstance(tool, FunctionTool) and not _is_guarded(tool):
            raise TrajcError(f"`{tool.name}` was added during the run, so it is not guarded")
        await self._own.on_tool_start(context, agent, tool)

    async def on_tool_end(
        self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool, result: object
    ) -> None:
        await self._own.on_tool_end(context, agent, tool, result)

    async def on_end(self, context: AgentHookContext[Any], agent: Agent[Any], output: Any) -> None:
        await self._own.on_end(context, agent, output)


def _is_sub_agent(scope: _Scope, context: RunContextWrapper[Any]) -> bool:
    """Its prompt is not the user's words."""
    return isinstance(context, ToolContext) or scope.conversations._caller() is not None


def _hear_input(scope: _Scope, items: list[Any]) -> None:
    roles = ("user", "system", "developer")
    new = list(takewhile(lambda item: item.get("role") in roles, reversed(items)))[::-1]
    if scope.is_blank and len(new) < len(items):
        scope.conversation._recall(items[: len(items) - len(new)])
    for item in () if scope.is_handing_off else new:
        if item["role"] == "user":
            content = item["content"]
            texts = [content] if isinstance(content, str) else [it.get("text") for it in content]
            scope.conversation._hear("user", "\n".join(filter(None, texts)))
    scope.is_blank = scope.is_handing_off = False
