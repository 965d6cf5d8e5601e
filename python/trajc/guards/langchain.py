"""A guard as middleware for LangChain's `create_agent`."""

import uuid
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Annotated, Any

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain.agents.middleware.types import OmitFromInput
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt.tool_node import ToolCallRequest, ToolRuntime
from langgraph.runtime import Runtime
from langgraph.types import Command
from typing_extensions import NotRequired

from trajc._spec import Spec
from trajc.guards._conversation import KEEP, Call, Conversation, Conversations, Meta, warn_of_unseen

__all__ = ["GuardMiddleware"]

_Answer = ToolMessage | Command[Any]


class _State(AgentState[Any]):
    trajc_conversation: NotRequired[Annotated[str, OmitFromInput]]


class GuardMiddleware(AgentMiddleware[_State, Any, Any]):
    """Denies the calls that break `spec`. Put it last, so that it judges a call as it will run.

    A thread is a conversation, and so is each run without one. The agent's state has its key in
    `conversations` under `trajc_conversation`. `meta` makes a new conversation's `meta` from the
    run's `context`.
    """

    state_schema = _State

    def __init__(
        self, spec: Spec | str, *, meta: Callable[[Any], Meta] | None = None, keep: int = KEEP
    ) -> None:
        self.conversations = Conversations(spec, keep)
        self._meta = meta

    def before_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        caller = self.conversations._caller()
        key = caller.conversation.key if caller else _thread(runtime) or str(uuid.uuid4())
        self._open({**state, "trajc_conversation": key}, runtime)
        return {"trajc_conversation": key}

    async def abefore_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        return self.before_agent(state, runtime)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        response = handler(request)
        self._hear(request, response)
        return response

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        response = await handler(request)
        self._hear(request, response)
        return response

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], _Answer]
    ) -> _Answer:
        call = self._ask(request)
        if call.denial:
            return _refusal(call, call.denial)
        with call.running(pauses=(GraphBubbleUp,)):
            answer = handler(request)
        _record(call, answer)
        return answer

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[_Answer]]
    ) -> _Answer:
        call = self._ask(request)
        if call.denial:
            return _refusal(call, call.denial)
        with call.running(pauses=(GraphBubbleUp,)):
            answer = await handler(request)
        _record(call, answer)
        return answer

    def _open(
        self, state: Mapping[str, Any], runtime: Runtime[Any] | ToolRuntime[Any, Any]
    ) -> Conversation:
        if caller := self.conversations._caller():
            return caller.conversation

        def history() -> object:
            past = state["messages"][: _answered(state["messages"])]
            return past and {"messages": past}

        key = _thread(runtime) or state["trajc_conversation"]
        return self.conversations._open(
            key, lambda: self._meta(runtime.context) if self._meta else None, history
        )

    def _hear(self, request: ModelRequest[Any], response: ModelResponse[Any]) -> None:
        # These are the provider's own tools.
        hosted = (tool for tool in request.tools if isinstance(tool, dict))
        warn_of_unseen(str(tool.get("name") or tool.get("type") or tool) for tool in hosted)
        if self.conversations._caller():
            # A sub-agent's prompt is not the user's words.
            return
        conversation, messages = (
            self._open(request.state, request.runtime),
            request.state["messages"],
        )
        for prompt in messages[_answered(messages) :]:
            if isinstance(prompt, HumanMessage):
                conversation._hear("user", prompt.text, prompt.id)
        for reply in response.result:
            if isinstance(reply, AIMessage):
                conversation._hear("assistant", reply.text)

    def _ask(self, request: ToolCallRequest) -> Call:
        call = request.tool_call
        step = self.conversations._step(call["name"], call["args"])
        return self._open(request.state, request.runtime)._ask(call["id"] or "", step)


def _thread(runtime: Runtime[Any] | ToolRuntime[Any, Any]) -> str | None:
    thread = runtime.execution_info.thread_id if runtime.execution_info else None
    return None if thread is None else str(thread)


def _answered(messages: Sequence[AnyMessage]) -> int:
    """How many messages there are up to the last from the model or a tool."""
    places = reversed(range(len(messages)))
    return next((at + 1 for at in places if isinstance(messages[at], AIMessage | ToolMessage)), 0)


def _refusal(call: Call, denial: str) -> ToolMessage:
    return ToolMessage(denial, name=call.step.tool, tool_call_id=call.id, status="error")


def _record(call: Call, answer: object) -> None:
    message = _tool_message(answer, call.id)
    failed = message is not None and message.status == "error"
    call.end(message and message.content, "error" if failed else "ok")


def _tool_message(answer: object, id: str) -> ToolMessage | None:
    """A tool that updates the state has its message inside a `Command`."""
    match answer:
        case ToolMessage() if answer.tool_call_id == id:
            return answer
        case Command(update=inner) | {"messages": inner}:
            return _tool_message(inner, id)
        case list() | tuple():
            return next(filter(None, (_tool_message(item, id) for item in answer)), None)
    return None
