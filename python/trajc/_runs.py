"""What can be done with runs and no spec."""

from collections.abc import Iterable, Iterator

from trajc import _native, _sources
from trajc._errors import TraceError, warn
from trajc._sources import StrPath
from trajc._trajectory import Trajectory, from_native


def read_runs(
    *paths: StrPath,
    skip_bad: bool = False,
    attempts: bool = False,
    run_by: _sources.RunBy = "trace",
    cases: _sources.Cases = None,
    where: _sources.Where = None,
) -> Iterator[Trajectory]:
    """The runs in files and folders, in order. It reads only a little ahead of its caller.

    It raises `TraceError` on reaching what cannot be read, and warns once the runs have ended.
    """
    reading = _sources.reading(skip_bad, attempts, run_by, cases, where)
    return _each(_sources.files(paths), reading)


def _each(files: list[str], reading: "_native.Reading") -> Iterator[Trajectory]:
    runs = _native.Runs(files, reading)
    try:
        yield from map(from_native, runs)
    except TraceError:
        # They may say why there is no run.
        warn(runs.take_warnings())
        raise
    warn(runs.take_warnings())


def infer(
    runs: StrPath | Iterable[object],
    *,
    skip_bad: bool = False,
    attempts: bool = False,
    run_by: _sources.RunBy = "trace",
    where: _sources.Where = None,
) -> str:
    """The text of a first spec, from those that went well in a file, a folder or runs in memory."""
    reading = _sources.reading(skip_bad, attempts, run_by, where=where)
    text, warnings = _native.infer(_sources.path_or_runs(runs), reading)
    warn(warnings)
    return text
