"""How many runs fared."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from trajc._errors import warn, warning_texts


@dataclass(frozen=True, kw_only=True)
class Spread:
    """Steps in a run. The percentiles are by nearest rank."""

    min: int
    p50: int
    p95: int
    max: int


@dataclass(frozen=True, kw_only=True)
class RuleSummary:
    """One rule over all runs. It is true if the rule met its threshold."""

    rule: str
    ok: bool
    warn: bool
    passed: int
    failed: int
    untriggered: int
    threshold: float
    rate: float
    interval: tuple[float, float]
    pass_k: tuple[float, ...]
    pass_at_k: tuple[float, ...]
    flaky_cases: tuple[str, ...]
    reasons: Mapping[str, int]
    """Runs for each reason, among the earliest failures."""
    file: str = ""
    """The file or pack that it is in."""
    of_triggered: bool = False
    """Whether `passed` and the rates leave out the untriggered runs."""

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True, kw_only=True)
class GroupSummary:
    """The runs with one value of the fact `by`. It is true if they alone would pass the check."""

    group: str | None
    """`None` for the runs that lack the fact."""
    passed: bool
    runs: int
    cases: int
    rules: tuple[RuleSummary, ...]
    """Their `reasons` are empty: those are counted over all runs."""
    steps: Spread

    def __bool__(self) -> bool:
        return self.passed


@dataclass(frozen=True, kw_only=True, repr=False)
class Summary:
    """A spec over many runs. It is true if the check passed, and prints as `trajc check` does."""

    passed: bool
    runs: int
    cases: int
    skipped: int
    denied: int = 0
    """Calls that a trajc guard did not let run."""
    set_aside: int = 0
    """Traces with nothing of an agent in them, which are not among `runs`."""
    left_out: int = 0
    """Runs that failed `where`, which are not among `runs`."""
    groups: tuple[GroupSummary, ...] = ()
    rules: tuple[RuleSummary, ...]
    steps: Spread
    warnings: tuple[str, ...] = field(default=(), compare=False)
    """The text of each `TrajcWarning` that came with it."""
    _json: str = field(compare=False)
    _text: str = field(compare=False)

    def to_dict(self) -> dict[str, Any]:
        """All that `trajc check --format json` prints."""
        return dict(json.loads(self._json))

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self._text.rstrip()

    def __repr__(self) -> str:
        below = [f"{it.rule} {it.passed}/{it.passed + it.failed}" for it in self.rules if not it.ok]
        return f"<Summary: {'; '.join(below) or f'{self.runs} runs meet every threshold'}>"


def summary(record: Mapping[str, Any]) -> Summary:
    warn(record["warnings"])
    data = json.loads(record["json"])
    return Summary(
        passed=data["passed"],
        runs=data["runs"],
        cases=data["cases"],
        skipped=data["skipped"],
        denied=data["denied"],
        set_aside=data["set_aside"],
        left_out=data["left_out"],
        groups=tuple(_group_summary(group, data["rules"]) for group in data.get("groups", ())),
        rules=tuple(map(_rule_summary, data["rules"])),
        steps=Spread(**data["steps"]),
        warnings=warning_texts(record["warnings"]),
        _json=record["json"],
        _text=record["text"],
    )


def _group_summary(data: dict[str, Any], overall: list[dict[str, Any]]) -> GroupSummary:
    rules = zip(overall, data["rules"], strict=True)
    return GroupSummary(
        group=data["group"],
        passed=data["passed"],
        runs=data["runs"],
        cases=data["cases"],
        rules=tuple(_rule_summary(rule | own | {"reasons": []}) for rule, own in rules),
        steps=Spread(**data["steps"]),
    )


def _rule_summary(data: dict[str, Any]) -> RuleSummary:
    data = data | {"reasons": {item["reason"]: item["runs"] for item in data["reasons"]}}
    frozen: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value for key, value in data.items()
    }
    return RuleSummary(**{item.name: frozen[item.name] for item in fields(RuleSummary)})
