"""A guard inside an agent framework. Each module here imports its framework, and this one none."""

from trajc.guards._conversation import Conversation

__all__ = ["Conversation"]
