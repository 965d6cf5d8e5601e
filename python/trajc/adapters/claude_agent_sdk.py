"""Runs of the Claude Agent SDK."""

from collections.abc import Iterable

from trajc._trajectory import Trajectory

__all__ = ["to_trajectory"]


def to_trajectory(messages: Iterable[object]) -> Trajectory:
    """Reads the messages that `query` or `ClaudeSDKClient.receive_response` yielded as one run."""
    return Trajectory.read(list(messages))
