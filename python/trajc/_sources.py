"""Many runs, in memory or in files, as the native module takes them."""

import os
from collections.abc import Iterable, Mapping
from typing import Literal, TypeAlias

from trajc._errors import TraceError
from trajc._trajectory import encode

StrPath: TypeAlias = str | os.PathLike[str]
RunBy: TypeAlias = Literal["trace", "conversation"]


def by_conversation(run_by: RunBy) -> bool:
    if run_by not in ("trace", "conversation"):
        raise ValueError(f'run_by is "trace" or "conversation", not {run_by!r}')
    return run_by == "conversation"


def files(paths: Iterable[StrPath]) -> list[str]:
    names = [os.fspath(path) for path in paths]
    if not names:
        raise TraceError("no file was given, so there is nothing to check")
    for name in names:
        # Raises the `FileNotFoundError` that Python code expects.
        os.stat(name)
    return names


def texts(runs: Iterable[object]) -> list[bytes]:
    if isinstance(runs, str | bytes | os.PathLike | Mapping) or not isinstance(runs, Iterable):
        raise TypeError(f"expected an iterable of runs, not one {type(runs).__name__}")
    return [encode(run) for run in runs]
