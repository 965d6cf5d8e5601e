"""Keeps each run of an evaluation as it ends, since a run costs money and may not happen again."""

import dataclasses
import itertools
import re
import threading
from collections.abc import Callable
from pathlib import Path

from trajc._errors import TraceError
from trajc._trajectory import Trajectory, encode

_LONGEST_STEM = 120


class Evidence:
    """The runs of one evaluation, in the native format. Threads can share it.

    A run with no case id is a trial of `case`. The file in `folder` is new, so it replaces none.
    """

    def __init__(self, case: str, folder: Callable[[], Path]) -> None:
        self.path: Path | None = None
        self.error: OSError | None = None
        self._case, self._folder = case, folder
        self._lines: dict[int, str] = {}
        self._lock = threading.Lock()

    def add(self, number: int, run: Trajectory) -> None:
        named = dataclasses.replace(
            run,
            case=self._case if run.case is None else run.case,
            trial=number if run.trial is None else run.trial,
        )
        named._unread = run._unread
        line = encode(named)
        with self._lock:
            self._lines[number] = line.decode()
            try:
                self.path = self.path or _new_file(self._folder(), self._case)
                with self.path.open("ab") as file:
                    file.write(line + b"\n")
            except OSError as error:
                # The other runs go on, and the test's report still gets them all.
                self.error = error

    def __len__(self) -> int:
        return len(self._lines)

    def to_json(self) -> str:
        """A list of the runs, in ASCII, which XML carries unchanged."""
        with self._lock:
            return f"[{','.join(line for _, line in sorted(self._lines.items()))}]"


def crashed(cause: str, given: object) -> Trajectory:
    """A run that did not finish, as `trajc run` saves one, with whatever the factory had given."""
    metadata: dict[str, object] = {"trajc_crash": cause}
    if given is not None and not (isinstance(given, list) and not given):
        try:
            # As text, so that no reader takes it for calls that it has missed.
            metadata["trajc_given"] = encode(given).decode(errors="replace")
        except (TraceError, TypeError, ValueError):
            metadata["trajc_given"] = repr(given)
    return Trajectory(grade="fail", metadata=metadata)


def _new_file(folder: Path, name: str) -> Path:
    stem = re.sub(r"[^A-Za-z0-9_.-]+", "_", name)[-_LONGEST_STEM:].strip("._-") or "runs"
    numbers = itertools.count(2)
    path = folder / f"{stem}.jsonl"
    while True:
        try:
            # Another process may want the same name.
            path.touch(exist_ok=False)
        except FileExistsError:
            path = folder / f"{stem}-{next(numbers)}.jsonl"
        else:
            return path
