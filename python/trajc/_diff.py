"""What changed between two sets of runs."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from trajc import _native, _sources
from trajc._errors import warn, warning_texts
from trajc._sources import StrPath
from trajc._spec import Spec, as_spec


@dataclass(frozen=True, kw_only=True)
class CaseDiff:
    """One case that both sides have."""

    case_id: str
    status: Literal[
        "regression", "improvement", "grade_changed", "path_changed_same_grade", "unchanged"
    ]
    baseline_grade: Literal["pass", "fail"] | None
    candidate_grade: Literal["pass", "fail"] | None
    baseline_tool_sequence: tuple[str, ...]
    candidate_tool_sequence: tuple[str, ...]
    output_changed: bool
    broken_rules: tuple[str, ...]
    fixed_rules: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Diff:
    """It is true if nothing regressed, and prints as `trajc diff` does."""

    passed: bool
    cases: tuple[CaseDiff, ...]
    only_in_baseline: tuple[str, ...]
    only_in_candidate: tuple[str, ...]
    warnings: tuple[str, ...] = field(default=(), compare=False)
    """The text of each `TrajcWarning` that came with it."""
    _json: str = field(compare=False)
    _text: str = field(compare=False)

    @property
    def regressions(self) -> tuple[CaseDiff, ...]:
        """The cases that got worse. A drop over all cases together can fail a diff with none."""
        return tuple(case for case in self.cases if case.status == "regression")

    @property
    def inconclusive(self) -> bool:
        """Whether it passed only because no outcome could have failed it."""
        return bool(self.to_dict()["verdict"] == "inconclusive")

    def to_dict(self) -> dict[str, Any]:
        """All that `trajc diff --format json` prints."""
        return dict(json.loads(self._json))

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self._text.rstrip()

    def __repr__(self) -> str:
        outcome = "inconclusive" if self.inconclusive else "passed" if self.passed else "failed"
        return f"<Diff: {outcome}, {len(self.regressions)} of {len(self.cases)} cases regressed>"


def diff(
    baseline: StrPath | Iterable[object],
    candidate: StrPath | Iterable[object],
    *,
    spec: Spec | str | None = None,
    skip_bad: bool = False,
    attempts: bool = False,
    run_by: _sources.RunBy = "trace",
    cases: _sources.Cases = None,
    repeats: Literal["last", "trials"] = "last",
    where: _sources.Where = None,
) -> Diff:
    """Compares two sets of runs, case by case. Each is a file, a folder, or runs in memory."""
    if repeats not in ("last", "trials"):
        raise ValueError(f'repeats is "last" or "trials", not {repeats!r}')
    compiled = None if spec is None else as_spec(spec)._compiled
    sides = _sources.path_or_runs(baseline), _sources.path_or_runs(candidate)
    reading = _sources.reading(skip_bad, attempts, run_by, cases, where, compiled)
    record = _native.diff(*sides, compiled, reading, repeats == "trials")
    warn(record["warnings"])
    data = json.loads(record["json"])
    return Diff(
        passed=data["passed"],
        cases=tuple(map(_case_diff, data["case_diffs"])),
        only_in_baseline=tuple(data["only_in_baseline"]),
        only_in_candidate=tuple(data["only_in_candidate"]),
        warnings=warning_texts(record["warnings"]),
        _json=record["json"],
        _text=record["text"],
    )


def _case_diff(entry: dict[str, Any]) -> CaseDiff:
    return CaseDiff(
        case_id=entry["case_id"],
        status=entry["status"],
        baseline_grade=entry["baseline_grade"],
        candidate_grade=entry["candidate_grade"],
        baseline_tool_sequence=tuple(entry["baseline_tool_sequence"]),
        candidate_tool_sequence=tuple(entry["candidate_tool_sequence"]),
        output_changed=entry["output_changed"],
        broken_rules=tuple(change["rule"] for change in entry.get("broken_rules", ())),
        fixed_rules=tuple(change["rule"] for change in entry.get("fixed_rules", ())),
    )
