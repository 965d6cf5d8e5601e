"""The result objects of agent frameworks, as the JSON that each of them saves.

Classes go by name, so that no framework need be installed.
"""

from typing import Any

from trajc._errors import TraceError

_PACKAGES = frozenset({"agents", "langchain_core", "langgraph", "pydantic_ai", "smolagents"})


def owns(value: object) -> bool:
    return bool(_classes(value))


def record(value: Any) -> object:
    """`None` for an object whose fields are its saved form already."""
    classes = _classes(value)
    if not classes:
        return None
    if any(package == "pydantic_ai" for package, _ in classes) and hasattr(value, "all_messages"):
        _require_end(value)
        return {"all_messages": value.all_messages(), "output": getattr(value, "output", None)}
    if classes & {("agents", "RunResultBase"), ("agents", "RunErrorDetails")}:
        _require_end(value)
        return {
            "original_input": value.input,
            "new_items": value.new_items,
            "final_output": getattr(value, "final_output", None),
            "context": {"usage": {"total_tokens": value.context_wrapper.usage.total_tokens}},
        }
    if ("agents", "RunItemBase") in classes:
        return _run_item(value)
    if ("agents", "RunState") in classes:
        return value.to_json()
    if ("langgraph", "GraphOutput") in classes:
        return value.value
    if ("langgraph", "StateSnapshot") in classes:
        return value.values
    if ("smolagents", "MultiStepAgent") in classes:
        return record(value.memory)
    if ("smolagents", "AgentMemory") in classes:
        return {"steps": value.steps} if value.steps else []
    if ("smolagents", "MemoryStep") in classes:
        return value.dict()
    return None


def _classes(value: object) -> set[tuple[str, str]]:
    classes = ((base.__module__.partition(".")[0], base.__name__) for base in type(value).__mro__)
    return {(package, name) for package, name in classes if package in _PACKAGES}


def _require_end(result: object) -> None:
    if not getattr(result, "is_complete", True):
        raise TraceError("this run is still streaming: read its stream to the end first")


def _run_item(item: Any) -> dict[str, Any]:
    # An item holds its agent weakly, so that may be gone.
    name, model = getattr(item.agent, "name", None), getattr(item.agent, "model", None)
    model = getattr(model, "model", model)
    return {
        "type": item.type,
        "raw_item": item.raw_item,
        "agent": {"name": name, "model": model if isinstance(model, str) else None},
        "tool_origin": getattr(item, "tool_origin", None),
    }
