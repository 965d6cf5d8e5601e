"""How one run fared."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from trajc import _native
from trajc._errors import warning_texts


@dataclass(frozen=True, kw_only=True)
class RuleResult:
    """One run against one rule. It is true if the rule held."""

    rule: str
    passed: bool
    triggered: bool
    """Whether the rule had anything to check. `a < b` has not, in a run with no `b`."""
    warn: bool
    step: int | None
    """The number, from 1, of the step at which the rule failed."""
    related: tuple[int, ...]
    """The earlier steps that explain the failure."""
    key: str | None
    """Under `per`, the value of the group that failed."""
    reason: str | None
    advice: str | None
    """The rule's `else` text."""
    _gist: str | None = field(default=None, repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return _native.printable(f"{self.rule}: {self.reason or 'holds'}")


@dataclass(frozen=True, kw_only=True, repr=False)
class Verdict:
    """One run against a spec. It is true if every rule held, `warn` rules aside."""

    passed: bool
    results: tuple[RuleResult, ...]
    warnings: tuple[str, ...] = field(default=(), compare=False)
    """The text of each `TrajcWarning` that came with it."""

    @property
    def failures(self) -> tuple[RuleResult, ...]:
        """The rules that did not hold, `warn` rules included."""
        return tuple(result for result in self.results if not result.passed)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return "\n".join(map(str, self.failures)) or "every rule holds"

    def __repr__(self) -> str:
        return f"<Verdict: {'; '.join(str(self).splitlines())}>"


def rule_result(record: dict[str, Any]) -> RuleResult:
    record["_gist"], record["related"] = record.pop("gist"), tuple(record["related"])
    return RuleResult(**record)


def verdict(record: Mapping[str, Any]) -> Verdict:
    return Verdict(
        passed=record["passed"],
        results=tuple(map(rule_result, record["results"])),
        warnings=warning_texts([*record["unread"], *record["warnings"]]),
    )
