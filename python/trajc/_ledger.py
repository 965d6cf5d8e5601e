"""The outcomes of an evaluation's assertions, run by run."""

from collections import Counter
from dataclasses import dataclass, field

from trajc import _native
from trajc._attempts import crash_cause
from trajc._errors import TrajcError, warn
from trajc._report import AssertionSummary, Report
from trajc._spec import Spec, as_spec
from trajc._summary import Spread, summary
from trajc._trajectory import Trajectory, encode
from trajc._verdict import verdict


@dataclass(frozen=True)
class Row:
    """What makes assertions in different runs the same assertion."""

    name: str
    spec: str = ""
    threshold: float | None = None
    warn: bool = False
    of_triggered: bool = False


@dataclass
class _Outcomes:
    runs: set[int] = field(default_factory=set)
    reasons: dict[int, str] = field(default_factory=dict)
    first_failure: str | None = None
    timeline: str | None = None


class Ledger:
    def __init__(self) -> None:
        self._run = 0
        self._trajectories: list[Trajectory] = []
        self._rows: dict[Row, _Outcomes] = {}
        self._crashes: Counter[str] = Counter()
        # Counted for their warnings, such as of a misspelt tool, which need all the runs.
        self._specs: dict[str, tuple[Spec, _native.Part]] = {}
        self._all_runs = self._compile("steps >= 0")

    def begin(self, trajectory: Trajectory) -> None:
        self._run += 1
        self._trajectories.append(trajectory)
        self._all_runs[1].add(encode(trajectory), f"run {self._run}")

    def crash(self, error: Exception) -> None:
        self._run += 1
        self._crashes[crash_cause(error)] += 1

    def check(self, rules: Spec | str, trajectory: Trajectory, name: str | None = None) -> None:
        text = rules._whole_text() if isinstance(rules, Spec) else rules
        if text not in self._specs:
            self._specs[text] = self._compile(rules, name)
        (spec, part), run = self._specs[text], encode(trajectory)
        part.add(run, f"run {self._run}")
        results, compiled = verdict(spec._record(run)).results, spec._compiled
        for index, (result, threshold, of_triggered) in enumerate(
            zip(results, compiled.thresholds(), compiled.of_triggered(), strict=True)
        ):
            row = Row(name or result.rule, text, threshold, result.warn, of_triggered)
            if of_triggered and not result.triggered:
                self._rows.setdefault(row, _Outcomes())
                continue
            advice = f"; {result.advice}" if result.advice else ""
            self.record(row, result._gist, f"{result.reason}{advice}")
            if not result.passed and self._rows[row].timeline is None:
                self._rows[row].timeline = compiled.timeline(run, index)

    def record(self, row: Row, reason: str | None, details: str | None = None) -> None:
        """An assertion that is made twice in one run has to hold both times."""
        outcomes = self._rows.setdefault(row, _Outcomes())
        outcomes.runs.add(self._run)
        if reason is not None:
            outcomes.reasons.setdefault(self._run, reason)
            if details and not outcomes.first_failure:
                outcomes.first_failure = f"run {self._run}: {details}"

    def report(self, name: str, threshold: float) -> Report:
        has_finished_run = self._crashes.total() < self._run
        if has_finished_run and not self._rows:
            raise TrajcError(f"{name} made no assertion, so there is nothing to check")
        rows = tuple(self._summarize(row, threshold) for row in self._rows)
        steps, warnings = self._steps_and_warnings() if has_finished_run else (None, ())
        return Report(
            name=name,
            passed=has_finished_run and all(row.ok or row.warn for row in rows),
            runs=self._run,
            assertions=rows,
            crashes=dict(self._crashes.most_common()),
            steps=steps,
            warnings=warnings,
            trajectories=tuple(self._trajectories),
        )

    @staticmethod
    def _compile(rules: Spec | str, name: str | None = None) -> tuple[Spec, _native.Part]:
        spec = Spec(rules, name=name) if name and isinstance(rules, str) else as_spec(rules)
        return spec, _native.Part(spec._compiled, False)

    def _summarize(self, row: Row, threshold: float) -> AssertionSummary:
        outcomes, crashed = self._rows[row], self._crashes.total()
        passed, runs = len(outcomes.runs) - len(outcomes.reasons), len(outcomes.runs) + crashed
        needed = threshold if row.threshold is None else row.threshold
        reasons = Counter(outcomes.reasons.values()) + Counter({"the factory raised": crashed})
        return AssertionSummary(
            name=row.name,
            ok=not runs or passed / runs >= needed,
            warn=row.warn,
            passed=passed,
            runs=runs,
            threshold=needed,
            reasons=dict(reasons.most_common()),
            first_failure=outcomes.first_failure,
            timeline=outcomes.timeline,
        )

    def _steps_and_warnings(self) -> tuple[Spread, tuple[str, ...]]:
        overall, *others = (
            _native.merge(spec._compiled, [part.save()], 1.0, False)
            for spec, part in (self._all_runs, *self._specs.values())
        )
        texts = (text for record in (*others, overall) for text in record["warnings"])
        warnings = tuple(dict.fromkeys(texts))
        warn(text for text in warnings if text not in overall["warnings"])
        return summary(overall).steps, warnings
