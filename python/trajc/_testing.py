"""How a spec's `test` lines came out."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from trajc._analysis import _Printed
from trajc._errors import warn, warning_texts


@dataclass(frozen=True, kw_only=True)
class TestResult:
    """One `test` line. It is true if each of its runs came out as it says."""

    # pytest would take it for a class of tests.
    __test__: ClassVar[bool] = False

    rule: str
    text: str
    file: str
    line: int
    passed: bool
    runs: int
    failed: int
    reason: str | None
    """What happened in the first run that came out otherwise."""

    def __bool__(self) -> bool:
        return self.passed


@dataclass(frozen=True, kw_only=True, repr=False)
class TestReport(_Printed):
    """A spec's tests. It is true if all passed, and prints as `trajc test` does."""

    __test__: ClassVar[bool] = False

    passed: bool
    tests: tuple[TestResult, ...]
    untested: tuple[str, ...]
    """The rules that no test expects to fail."""
    warnings: tuple[str, ...] = field(compare=False)
    """The text of each `TrajcWarning` that came with it."""

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        failed = [f"{it.file}:{it.line}: {it.reason}" for it in self.tests if not it.passed]
        return f"<TestReport: {'; '.join(failed) or 'every test passes'}>"


def as_test_report(record: Mapping[str, Any]) -> TestReport:
    warn(record["warnings"])
    data = json.loads(record["json"])
    return TestReport(
        passed=data["passed"],
        tests=tuple(TestResult(**test) for test in data["tests"]),
        untested=tuple(data["untested"]),
        warnings=warning_texts(record["warnings"]),
        _json=record["json"],
        _text=record["text"],
    )
