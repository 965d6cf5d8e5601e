"""A compiled spec, and checking with it."""

import os
from collections.abc import Iterable

from trajc import _native, _sources
from trajc._errors import require_share, warn
from trajc._sources import StrPath
from trajc._summary import Summary, summary
from trajc._trajectory import encode
from trajc._verdict import Verdict, verdict


class Spec:
    """Compiled rules. Threads can share one, and it can be pickled.

    `name` stands for a file's name in diagnostics. Raises `SpecError` if `text` does not compile.
    """

    def __init__(self, text: str, *, name: str = "<rules>") -> None:
        if not isinstance(text, str):
            raise TypeError(
                f"expected rules as text, not {type(text).__name__}; see Spec.from_file"
            )
        self.__setstate__((text, name))
        warn(self._compiled.warnings())

    @classmethod
    def from_file(cls, path: StrPath) -> "Spec":
        """Compiles a `.traj` file."""
        (name,) = _sources.files([path])
        return cls(_native.read_spec(name), name=os.fsencode(name).decode(errors="replace"))

    @property
    def rules(self) -> tuple[str, ...]:
        """Each rule's label, or else its text."""
        return tuple(self._compiled.rules())

    def check(self, run: object) -> Verdict:
        """Checks one run, or raises `TraceError`.

        It may be a `Trajectory`, a dict or a list of messages in any format that trajc reads (SDK
        objects too), JSON text, or the `Path` of a file with one run.
        """
        record = self._record(run)
        warn(record["warnings"])
        return verdict(record)

    def _record(self, run: object) -> "_native.VerdictRecord":
        """Leaves what could not be judged to the caller, who may count it over many runs."""
        record = self._compiled.check(encode(run))
        warn(record["unread"])
        return record

    def check_all(
        self,
        runs: Iterable[object],
        *,
        threshold: float = 1.0,
        each_case: bool = False,
        skip_bad: bool = False,
        attempts: bool = False,
        run_by: _sources.RunBy = "trace",
    ) -> Summary:
        """Checks runs of the kinds that `check` takes. The options are those of `trajc check`."""
        require_share(threshold)
        texts, joins = _sources.texts(runs), _sources.by_conversation(run_by)
        record = self._compiled.summarize(texts, threshold, each_case, skip_bad, attempts, joins)
        return summary(record)

    def check_files(
        self,
        *paths: StrPath,
        threshold: float = 1.0,
        each_case: bool = False,
        skip_bad: bool = False,
        attempts: bool = False,
        run_by: _sources.RunBy = "trace",
    ) -> Summary:
        """Checks the runs in files and folders on all cores, as `trajc check` does."""
        require_share(threshold)
        files, joins = _sources.files(paths), _sources.by_conversation(run_by)
        record = self._compiled.summarize(files, threshold, each_case, skip_bad, attempts, joins)
        return summary(record)

    def __getstate__(self) -> tuple[str, str]:
        return self._source

    def __setstate__(self, source: tuple[str, str]) -> None:
        self._source, self._compiled = source, _native.Spec(*source)

    def __repr__(self) -> str:
        return f"Spec({self._source[0]!r})"


def as_spec(spec: Spec | str) -> Spec:
    return spec if isinstance(spec, Spec) else Spec(spec)
