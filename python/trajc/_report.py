"""What an evaluation found, and its text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from trajc import _native
from trajc._summary import Spread
from trajc._trajectory import Trajectory

_BAR = 20
_NAME_COLUMNS = 40
_MOST_REASONS = 5
_LONGEST_REASON = 300


@dataclass(frozen=True, kw_only=True)
class AssertionSummary:
    """One assertion over the runs that made it or crashed. It is true if it met its threshold."""

    name: str
    ok: bool
    warn: bool
    passed: int
    runs: int
    threshold: float
    reasons: Mapping[str, int]
    first_failure: str | None
    timeline: str | None = field(default=None, compare=False)
    """The events around the witness of the first failure."""

    def __bool__(self) -> bool:
        return self.ok


@dataclass(frozen=True, kw_only=True, repr=False)
class Report:
    """What calling a `trajectory_eval` returns. It is true if the evaluation passed."""

    name: str
    passed: bool
    runs: int
    assertions: tuple[AssertionSummary, ...]
    crashes: Mapping[str, int]
    """Runs for each exception that the factory raised."""
    steps: Spread | None
    """`None` if every run crashed."""
    warnings: tuple[str, ...] = ()
    """Why a pass may mean less than it seems to."""
    trajectories: tuple[Trajectory, ...] = field(default=(), compare=False)
    """The runs that finished, in the order that they began."""

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return render_text(self)

    def __repr__(self) -> str:
        return f"<Report: {self.name} {'passed' if self.passed else 'failed'}>"


def render_text(report: Report) -> str:
    """Draws a bar and the reasons for each assertion, and then the spread of steps."""
    runs = f"{report.runs} run{'' if report.runs == 1 else 's'}"
    verdict = "PASS" if report.passed else "FAIL"
    if report.passed and (count := len(report.warnings)):
        verdict += f" with {count} warning{'' if count == 1 else 's'}"
    lines = [f"{report.name}  {verdict}  {runs}"]
    width = min(max((len(row.name) for row in report.assertions), default=0), _NAME_COLUMNS)
    lines += [""] if report.assertions else []
    for row in report.assertions:
        lines.append(f"  {row.name:{width}}  {_figures(row, len(str(report.runs)))}")
        lines += _reasons(row.reasons)
        lines += [f"      └ first in {_cut(row.first_failure)}"] if row.first_failure else []
    if report.crashes:
        lines += ["", f"  crashed  {sum(report.crashes.values())} of {runs}"]
        lines += _reasons(report.crashes)
    if steps := report.steps:
        lines += [
            "",
            f"  steps  min {steps.min}  p50 {steps.p50}  p95 {steps.p95}  max {steps.max}",
        ]
    return "\n".join(map(_native.printable, lines))


def render_with_timelines(report: Report) -> str:
    """The report, and then the first failure of each assertion that misses its threshold."""
    failures = (
        f"{_native.printable(f'{row.name}, {_cut(row.first_failure)}')}\n{row.timeline.rstrip()}"
        for row in report.assertions
        if not row.ok and row.first_failure and row.timeline
    )
    return "\n\n".join([render_text(report), *failures])


def _figures(row: AssertionSummary, digits: int) -> str:
    # Rounding down keeps one failure in a thousand visible.
    bar = ("█" * (row.passed * _BAR // max(row.runs, 1))).ljust(_BAR, "░")
    sign = "! no rate" if not row.runs else "✓" if row.ok else "! warning," if row.warn else "✗"
    needs = f" needs {row.threshold * 100:g}%" if row.passed < row.runs else ""
    return f"{bar}  {row.passed:{digits}}/{row.runs}  {sign}{needs}"


def _reasons(reasons: Mapping[str, int]) -> Iterator[str]:
    counted = list(reasons.items())
    for reason, runs in counted[:_MOST_REASONS]:
        yield f"      └ {_cut(reason)} ×{runs}"
    if others := sum(runs for _, runs in counted[_MOST_REASONS:]):
        yield f"      └ other reasons ×{others}"


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_REASON else text[:_LONGEST_REASON] + "…"
