"""A guard as a capability of a Pydantic AI agent."""

from collections.abc import Callable, Sequence
from typing import Any

from pydantic_ai import ApprovalRequired, CallDeferred, RunContext, ToolDefinition, ToolFailed
from pydantic_ai.capabilities import (
    AbstractCapability,
    CapabilityOrdering,
    ValidatedToolArgs,
    WrapToolExecuteHandler,
)
from pydantic_ai.messages import (
    ModelMessage,
    ModelResponse,
    TextContent,
    ToolCallPart,
    ToolReturn,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import ModelRequestContext

from trajc._errors import TrajcError
from trajc._spec import Spec
from trajc._trajectory import Step
from trajc.guards._conversation import (
    KEEP,
    Conversation,
    Conversations,
    Meta,
    Status,
    warn_of_unseen,
)

__all__ = ["GuardCapability"]

_STATUSES: dict[str, Status] = {
    "success": "ok",
    "failed": "error",
    "denied": "error",
    "retried": "error",
}


class GuardCapability(AbstractCapability[Any]):
    """Denies the calls that break `spec`.

    A result's `conversation_id` is its key in `conversations`. `meta` makes a new conversation's
    `meta` from the run's `deps`.
    """

    def __init__(
        self, spec: Spec | str, *, meta: Callable[[Any], Meta] | None = None, keep: int = KEEP
    ) -> None:
        self.conversations = Conversations(spec, keep)
        self._meta = meta

    @classmethod
    def get_serialization_name(cls) -> None:
        return None

    def get_ordering(self) -> CapabilityOrdering:
        """Inside any capability that retries a call or answers it from a cache."""
        return CapabilityOrdering(position="innermost")

    async def before_run(self, ctx: RunContext[Any]) -> None:
        # A run that resumes makes its approved calls before it asks the model.
        _note_results(self._open(ctx), ctx.messages)

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        tools = request_context.model_request_parameters
        warn_of_unseen(tool.kind for tool in tools.native_tools)
        warn_of_unseen(tool.name for tool in tools.function_tools if tool.kind == "external")
        conversation = self._open(ctx)
        _note_results(conversation, ctx.messages)
        # A sub-agent's prompt is not the user's words.
        if not self.conversations._caller():
            _hear_prompts(conversation, ctx)
        return request_context

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        if not self.conversations._caller():
            self._open(ctx)._hear("assistant", response.text or "")
        return response

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: ValidatedToolArgs,
        handler: WrapToolExecuteHandler,
    ) -> Any:
        # The trace has the arguments as the model wrote them, and a rule must mean the same here.
        step = self.conversations._step(call.tool_name, call.args_as_dict())
        asked = self._open(ctx)._ask(call.tool_call_id, step)
        if asked.denial:
            # Unlike `ModelRetry`, this uses up none of the tool's retries.
            raise ToolFailed(asked.denial)
        with asked.running(pauses=(ApprovalRequired, CallDeferred)):
            result = await handler(args)
        asked.end(result.return_value if isinstance(result, ToolReturn) else result, "ok")
        return result

    def _open(self, ctx: RunContext[Any]) -> Conversation:
        if caller := self.conversations._caller():
            return caller.conversation
        if ctx.conversation_id is None:
            raise TrajcError("this run has no `conversation_id`, so it cannot be guarded")
        return self.conversations._open(
            ctx.conversation_id,
            lambda: self._meta(ctx.deps) if self._meta else None,
            lambda: ctx.messages[: _answered(ctx.messages)],
        )


def _answered(messages: Sequence[ModelMessage]) -> int:
    """How many messages there are up to the model's last."""
    places = reversed(range(len(messages)))
    return next((at + 1 for at in places if isinstance(messages[at], ModelResponse)), 0)


def _note_results(conversation: Conversation, messages: Sequence[ModelMessage]) -> None:
    """The answer to a deferred call comes from outside the run."""
    answered = _answered(messages)
    last = messages[answered - 1].parts if answered else ()
    calls = {part.tool_call_id: part for part in last if isinstance(part, ToolCallPart)}
    for request in messages[answered:]:
        for part in request.parts:
            if isinstance(part, ToolReturnPart) and (call := calls.get(part.tool_call_id)):
                status = _STATUSES.get(part.outcome)
                step = Step(call.tool_name, call.args_as_dict(), part.content, status=status)
                conversation._end_elsewhere(call.tool_call_id, step)


def _hear_prompts(conversation: Conversation, ctx: RunContext[Any]) -> None:
    for request in ctx.messages[_answered(ctx.messages) :]:
        # Beside results, a tool's extra content looks just like a prompt.
        has_results = any(isinstance(part, ToolReturnPart) for part in request.parts)
        for part in request.parts:
            if isinstance(part, UserPromptPart) and (not has_results or part.content == ctx.prompt):
                items = [part.content] if isinstance(part.content, str) else part.content
                texts = (item.content if isinstance(item, TextContent) else item for item in items)
                text = "\n".join(text for text in texts if isinstance(text, str))
                conversation._hear("user", text, (part.timestamp, hash(text)))
