"""Many runs, in memory or in files, as the native module takes them."""

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from trajc._errors import TraceError
from trajc._trajectory import encode

StrPath: TypeAlias = str | os.PathLike[str]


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
