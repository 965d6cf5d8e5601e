"""A compiled spec, and checking with it."""

import json
import os
from collections.abc import Iterable
from typing import TypeAlias

from trajc import _json, _native, _sources
from trajc._analysis import (
    Comparison,
    Explanation,
    Lint,
    as_comparison,
    as_explanation,
    as_lint,
)
from trajc._errors import require_share, warn
from trajc._sources import StrPath
from trajc._summary import Summary, summary
from trajc._testing import TestReport, as_test_report
from trajc._trajectory import source
from trajc._verdict import Verdict, verdict

# A text, its name, and the files that it uses. Release 0.1 pickled only the first two.
_State: TypeAlias = "tuple[str, str, _native.Loaded | None]"


class Spec:
    """Compiled rules. Threads can share one, and it can be pickled.

    `name` stands for a file's name in diagnostics. `text` may use packs, and with `read_files` also
    files, from the current folder. Raises `SpecError` if it does not compile.
    """

    def __init__(self, text: str, *, name: str = "<rules>", read_files: bool = False) -> None:
        if not isinstance(text, str):
            raise TypeError(
                f"expected rules as text, not {type(text).__name__}; see Spec.from_file"
            )
        self.__setstate__((text, name, _native.read_used(text, name) if read_files else None))
        warn(self._compiled.warnings())

    @classmethod
    def from_file(cls, path: StrPath) -> "Spec":
        """Compiles a `.traj` file, and the files that it uses."""
        spec = cls.__new__(cls)
        spec.__setstate__(_native.read_spec(*_sources.files([path])))
        warn(spec._compiled.warnings())
        return spec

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
        record = self._compiled.check(source(run))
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
        cases: _sources.Cases = None,
        where: _sources.Where = None,
        by: str | None = None,
    ) -> Summary:
        """Checks runs of the kinds that `check` takes. The options are those of `trajc check`."""
        require_share(threshold)
        reading = _sources.reading(skip_bad, attempts, run_by, cases, where, self._compiled)
        record = self._compiled.summarize(_sources.each(runs), reading, threshold, each_case, by)
        return summary(record)

    def check_files(
        self,
        *paths: StrPath,
        threshold: float = 1.0,
        each_case: bool = False,
        skip_bad: bool = False,
        attempts: bool = False,
        run_by: _sources.RunBy = "trace",
        cases: _sources.Cases = None,
        where: _sources.Where = None,
        by: str | None = None,
    ) -> Summary:
        """Checks the runs in files and folders on all cores, as `trajc check` does."""
        require_share(threshold)
        reading = _sources.reading(skip_bad, attempts, run_by, cases, where, self._compiled)
        record = self._compiled.summarize(_sources.files(paths), reading, threshold, each_case, by)
        return summary(record)

    def lint(self, *, tools: object = None) -> Lint:
        """Finds rules that contradict each other, add nothing or check nothing.

        `tools` is an MCP, OpenAI or Anthropic list of tools, or the path of one. With it, misspelt
        names and arguments are found too.
        """
        if isinstance(tools, str | os.PathLike):
            return as_lint(self._compiled.lint(*_sources.files([tools])))
        listed = None if tools is None else json.dumps(tools, default=_json.strictly).encode()
        return as_lint(self._compiled.lint(listed))

    def test(self) -> TestReport:
        """Runs its `test` lines. Raises `SpecError` if there are none, or one cannot be run."""
        return as_test_report(self._compiled.test())

    def explain(self) -> tuple[Explanation, ...]:
        """Says what each rule means, with a run that passes and one that fails."""
        return tuple(map(as_explanation, self._compiled.explain()))

    def compare(self, new: "Spec | str") -> Comparison:
        """Says whether `new` allows other runs than this spec does."""
        return as_comparison(self._compiled.compare(as_spec(new)._compiled))

    def __getstate__(self) -> _State:
        return self._source

    def __setstate__(self, source: _State) -> None:
        self._source, self._compiled = source, _native.Spec(*source)

    def _whole_text(self) -> str:
        """With that of the files that it uses, which tells it from other specs."""
        text, _, *loaded = self._source
        return "\n".join([text, *(used for it in loaded if it for used in it["texts"].values())])

    def __repr__(self) -> str:
        return f"Spec({self._source[0]!r})"


def as_spec(spec: Spec | str) -> Spec:
    return spec if isinstance(spec, Spec) else Spec(spec)


def lint(spec: Spec | str, *, tools: object = None) -> Lint:
    """`Spec.lint`, for a spec or its text."""
    return as_spec(spec).lint(tools=tools)


def explain(spec: Spec | str) -> tuple[Explanation, ...]:
    """`Spec.explain`, for a spec or its text."""
    return as_spec(spec).explain()


def compare(old: Spec | str, new: Spec | str) -> Comparison:
    """`Spec.compare`, for specs or their texts."""
    return as_spec(old).compare(new)
