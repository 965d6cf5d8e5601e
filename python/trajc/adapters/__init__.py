"""A `to_trajectory` for each framework. None of them imports its framework."""

from trajc.adapters import claude_agent_sdk, langgraph, opentelemetry

__all__ = ["claude_agent_sdk", "langgraph", "opentelemetry"]
