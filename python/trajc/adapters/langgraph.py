"""Runs of LangGraph and LangChain."""

from collections.abc import Mapping

from trajc._errors import TraceError
from trajc._trajectory import Trajectory

__all__ = ["to_trajectory"]


def to_trajectory(state: object) -> Trajectory:
    """Reads what a graph's `invoke` or `get_state` returned, or a list of LangChain messages."""
    if hasattr(state, "interrupts"):
        # A `GraphOutput` holds the state in `value`, and a `StateSnapshot` in `values`.
        state = getattr(state, "value", None) or getattr(state, "values", state)
    if isinstance(state, Mapping):
        messages = state.get("messages")
    else:
        messages = getattr(state, "messages", state)
    if not isinstance(messages, list | tuple) or not messages:
        raise TraceError(f"found no `messages` in this {type(state).__name__}")
    return Trajectory.read({"messages": messages})
