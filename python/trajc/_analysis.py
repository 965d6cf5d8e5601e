"""What can be said of a spec without any run."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from trajc._trajectory import Trajectory, from_native


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One fault in a spec."""

    kind: Literal[
        "contradiction", "redundant", "always_true", "uncallable", "unknown_tool", "unknown_field"
    ]
    rules: tuple[str, ...]
    message: str
    hint: str | None
    line: int
    file: str = ""


@dataclass(frozen=True, kw_only=True, repr=False)
class _Printed:
    _json: str = field(compare=False)
    _text: str = field(compare=False)

    def to_dict(self) -> dict[str, Any]:
        """All that the command prints with `--format json`."""
        return dict(json.loads(self._json))

    def __str__(self) -> str:
        return self._text.rstrip()


@dataclass(frozen=True, kw_only=True, repr=False)
class Lint(_Printed):
    """A spec's faults. It is true if none was found, and prints as `trajc lint` does."""

    findings: tuple[Finding, ...]
    undecided: tuple[str, ...]
    """The rules about which some question had neither a proof nor an example."""

    def __bool__(self) -> bool:
        return not self.findings

    def __repr__(self) -> str:
        return f"<Lint: {'; '.join(it.message for it in self.findings) or 'no fault found'}>"


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(_Printed):
    """A new spec against an old. It is true if they are equivalent, and prints as the command."""

    relation: Literal["equivalent", "stricter", "looser", "incomparable", "unknown"]
    only_old: Trajectory | None
    """A shortest run that only the old spec passes."""
    only_new: Trajectory | None
    """A shortest run that only the new spec passes."""
    undecided: tuple[str, ...]
    """If the relation is unknown, the rules that kept it so."""
    thresholds_changed: tuple[str, ...]

    def __bool__(self) -> bool:
        return self.relation == "equivalent"

    def __repr__(self) -> str:
        return f"<Comparison: {self.relation}>"


@dataclass(frozen=True, kw_only=True)
class Explanation:
    """What one rule means. It prints as `trajc explain` does."""

    rule: str
    english: str
    states: int | None
    """The size of its automaton, if it is a finite one."""
    passes: Trajectory | None = field(repr=False)
    """A shortest run that passes, if one was found."""
    fails: Trajectory | None = field(repr=False)
    """A shortest run that fails, if one was found."""
    dot: str | None = field(repr=False)
    """The automaton for Graphviz, if it is small enough to draw."""
    mermaid: str | None = field(repr=False)
    _text: str = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self._text.rstrip()


def as_lint(record: Mapping[str, Any]) -> Lint:
    data = json.loads(record["json"])
    return Lint(
        findings=tuple(map(_finding, data["findings"])),
        undecided=tuple(data["unknown"]),
        _json=record["json"],
        _text=record["text"],
    )


def as_comparison(record: Mapping[str, Any]) -> Comparison:
    data = json.loads(record["json"])
    return Comparison(
        relation=data["relation"],
        only_old=_example(record["only_old"]),
        only_new=_example(record["only_new"]),
        undecided=tuple(data["unknown"]),
        thresholds_changed=tuple(data["thresholds_changed"]),
        _json=record["json"],
        _text=record["text"],
    )


def as_explanation(record: dict[str, Any]) -> Explanation:
    passes, fails = _example(record.pop("passes")), _example(record.pop("fails"))
    return Explanation(passes=passes, fails=fails, _text=record.pop("text"), **record)


def _finding(data: Mapping[str, Any]) -> Finding:
    return Finding(
        kind=data["kind"],
        rules=tuple(data["rules"]),
        message=data["message"],
        hint=data["hint"],
        line=data["line"],
        file=data["file"],
    )


def _example(native: str | None) -> Trajectory | None:
    return None if native is None else from_native(native)
