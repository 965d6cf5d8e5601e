"""What trajc raises, and what it warns of."""

import sys
import warnings
from collections.abc import Iterable
from types import FrameType
from typing import Literal


class TrajcError(Exception):
    """The job could not be done. A rule that fails is a result, and raises nothing."""

    __module__ = "trajc"


class SpecError(TrajcError, ValueError):
    """A spec cannot be read, or does not compile."""

    __module__ = "trajc"


class TraceError(TrajcError, ValueError):
    """A run cannot be read, or there is none."""

    __module__ = "trajc"


class LoadError(TrajcError, ValueError):
    """A saved guard cannot be loaded. `kind` says why."""

    __module__ = "trajc"

    def __init__(
        self, message: str, kind: Literal["other_spec", "later_version", "damaged"] = "damaged"
    ) -> None:
        super().__init__(message)
        self.kind = kind


class TrajcWarning(UserWarning):
    """A result may mean less than it seems to, as when a rule reads what no run records."""

    __module__ = "trajc"


def warning_texts(messages: Iterable[str]) -> tuple[str, ...]:
    """Python puts its own word before a warning."""
    return tuple(message.removeprefix("warning: ").rstrip() for message in messages)


def warn(messages: Iterable[str]) -> None:
    """Issues each warning at the nearest line outside this package."""
    for text in warning_texts(messages):
        frame: FrameType | None = sys._getframe()
        level = 1
        while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "trajc":
            frame, level = frame.f_back, level + 1
        warnings.warn(text, TrajcWarning, stacklevel=level)


def require_share(threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise ValueError(f"threshold must be a share from 0 to 1, such as 0.9, not {threshold!r}")
