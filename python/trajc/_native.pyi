from collections.abc import Iterable
from typing import Any, TypeAlias, TypedDict, final, type_check_only

__all__ = [
    "VERSION",
    "Call",
    "Guard",
    "Part",
    "Spec",
    "diff",
    "main",
    "merge",
    "printable",
    "read_spec",
    "to_native",
]

VERSION: str

# Texts to read, or paths.
_Source: TypeAlias = list[bytes] | list[str]
_Objections: TypeAlias = list[dict[str, Any]]

@type_check_only
class ReportRecord(TypedDict):
    json: str
    text: str
    warnings: list[str]

@type_check_only
class VerdictRecord(TypedDict):
    case: str | None
    trial: int | None
    passed: bool
    results: list[dict[str, Any]]
    unread: list[str]
    warnings: list[str]

@final
class Spec:
    def __new__(cls, text: str, name: str) -> Spec: ...
    def rules(self) -> list[str]: ...
    def thresholds(self) -> list[float | None]: ...
    def warnings(self) -> list[str]: ...
    def check(self, text: bytes) -> VerdictRecord: ...
    def check_each(self, text: bytes) -> list[VerdictRecord | str]: ...
    def summarize(
        self,
        source: _Source,
        threshold: float,
        each_case: bool,
        skip_bad: bool,
        attempts: bool,
        by_conversation: bool,
    ) -> ReportRecord: ...

@final
class Part:
    def __new__(cls, spec: Spec, each_case: bool) -> Part: ...
    def add(self, text: bytes, name: str) -> None: ...
    def save(self) -> str: ...

@final
class Call: ...

@final
class Guard:
    def __new__(cls, spec: Spec) -> Guard: ...
    def ask(self, step: bytes) -> tuple[Call | None, _Objections, _Objections]: ...
    def record(self, call: Call, outcome: bytes) -> _Objections: ...
    def observe(self, event: bytes) -> _Objections: ...
    def take_unjudged(self) -> list[str]: ...
    def owed(self) -> _Objections: ...
    def run(self) -> str: ...

def merge(spec: Spec, parts: Iterable[str], threshold: float, each_case: bool) -> ReportRecord: ...
def diff(
    baseline: _Source,
    candidate: _Source,
    spec: Spec | None,
    skip_bad: bool,
    attempts: bool,
    by_conversation: bool,
    repeats: str,
) -> ReportRecord: ...
def main(arguments: list[str]) -> int: ...
def printable(text: str) -> str: ...
def read_spec(path: str) -> str: ...
def to_native(text: bytes) -> tuple[str, list[str]]: ...
def with_sub_agents(path: str) -> bytes | None: ...
