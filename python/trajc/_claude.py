"""The Claude Agent SDK's dataclasses, turned back into the stream that they were parsed from."""

from typing import Any

_BLOCK_TYPES = {
    "TextBlock": "text",
    "ThinkingBlock": "thinking",
    "ToolUseBlock": "tool_use",
    "ToolResultBlock": "tool_result",
    "ServerToolUseBlock": "server_tool_use",
    "ServerToolResultBlock": "advisor_tool_result",
}


def is_message(value: object) -> bool:
    return bool(_class_names(value))


def stream_line(message: Any) -> dict[str, Any]:
    """Leaves out the session's id: some messages lack one, and the caller says what a run is."""
    names = _class_names(message)
    if "ResultMessage" in names:
        kept = ("subtype", "is_error", "num_turns", "duration_ms", "total_cost_usd", "result")
        return {"type": "result"} | {key: getattr(message, key) for key in kept}
    if "SystemMessage" in names and message.subtype in ("task_notification", "task_updated"):
        # It says how a background command ended.
        kept_data = {key: item for key, item in message.data.items() if key != "session_id"}
        return kept_data | {"type": "system", "subtype": message.subtype}
    if not names & {"UserMessage", "AssistantMessage"}:
        return {"type": "system"}
    role, content = "user" if "UserMessage" in names else "assistant", message.content
    return {
        "type": role,
        "uuid": getattr(message, "uuid", None),
        "parent_tool_use_id": message.parent_tool_use_id,
        "origin": getattr(message, "origin", None),
        "tool_use_result": getattr(message, "tool_use_result", None),
        "message": {
            "role": role,
            "id": getattr(message, "message_id", None),
            "model": getattr(message, "model", None),
            "usage": getattr(message, "usage", None),
            "content": content if isinstance(content, str) else [_block(item) for item in content],
        },
    }


def _block(block: Any) -> object:
    if isinstance(block, dict):
        return block
    for name in _class_names(block) & _BLOCK_TYPES.keys():
        return {"type": _BLOCK_TYPES[name], **vars(block)}
    raise TypeError(f"{type(block).__name__} is not a known content block, and may be a tool call")


def _class_names(value: object) -> set[str]:
    """Goes by name, so that the SDK need not be installed."""
    bases = type(value).__mro__
    return {base.__name__ for base in bases if base.__module__.startswith("claude_agent_sdk.")}
