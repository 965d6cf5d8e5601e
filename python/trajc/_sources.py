"""Many runs, in memory or in files, as the native module takes them."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, TypeAlias

from trajc import _json, _native
from trajc._errors import TraceError, warn
from trajc._trajectory import source

StrPath: TypeAlias = str | os.PathLike[str]
RunBy: TypeAlias = Literal["trace", "conversation"]
Cases: TypeAlias = StrPath | Iterable[object] | None
"""The path of a file of records, a list of them, or a dict of them by case id."""
Where: TypeAlias = str | Iterable[str] | None
"""A rule that a run has to pass in order to be read, or several."""


def reading(
    skip_bad: bool = False,
    attempts: bool = False,
    run_by: RunBy = "trace",
    cases: Cases = None,
    where: Where = None,
    spec: _native.Spec | None = None,
) -> "_native.Reading":
    if run_by not in ("trace", "conversation"):
        raise ValueError(f'run_by is "trace" or "conversation", not {run_by!r}')
    return {
        "skip_bad": skip_bad,
        "attempts": attempts,
        "by_conversation": run_by == "conversation",
        "cases": _cases(cases),
        "filters": _filters(where, spec),
    }


def _filters(where: Where, spec: _native.Spec | None) -> list[_native.Filter]:
    if where is None:
        return []
    texts = list(where) if isinstance(where, Iterable) and not isinstance(where, str) else [where]
    if not all(isinstance(text, str) for text in texts):
        raise TypeError(f"where is a rule as text, or a list of them, not {where!r}")
    filters = [_native.Filter(text, spec) for text in texts]
    warn(text for compiled in filters for text in compiled.warnings())
    return filters


def _cases(cases: Cases) -> bytes | str | None:
    if cases is None:
        return None
    if isinstance(cases, str | os.PathLike):
        return files([cases])[0]
    records = dict(cases) if isinstance(cases, Mapping) else list(cases)
    return json.dumps(records, default=_json.leniently).encode()


def files(paths: Iterable[StrPath]) -> list[str]:
    names = [os.fspath(path) for path in paths]
    if not names:
        raise TraceError("no file was given, so there is nothing to check")
    for name in names:
        # Raises the `FileNotFoundError` that Python code expects.
        os.stat(name)
    return names


def each(runs: Iterable[object]) -> list[bytes | str]:
    if isinstance(runs, str | bytes | os.PathLike | Mapping) or not isinstance(runs, Iterable):
        raise TypeError(f"expected an iterable of runs, not one {type(runs).__name__}")
    return [source(run) for run in runs]


def path_or_runs(runs: StrPath | Iterable[object]) -> Sequence[bytes | str]:
    return files([runs]) if isinstance(runs, str | os.PathLike) else each(runs)
