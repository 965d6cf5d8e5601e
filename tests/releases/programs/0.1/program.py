"""Uses every public name that the package had in release 0.1, but for those in spark_job.py."""

import json
import pickle
import tempfile
import warnings
from pathlib import Path

import trajc
from trajc import (
    Assertions,
    AssertionSummary,
    Called,
    CaseDiff,
    Decision,
    Diff,
    Guard,
    Message,
    Objection,
    Report,
    RuleResult,
    RuleSummary,
    Span,
    Spec,
    SpecError,
    Spread,
    Step,
    Summary,
    TraceError,
    TrajcError,
    TrajcWarning,
    Trajectory,
    Verdict,
    adapters,
    diff,
    render_text,
    trajectory_eval,
)
from trajc.promptfoo import get_assert

RULE = "lookup < refund"
GOOD = Trajectory.from_calls("lookup", ("refund", {"id": 1}), case="c", output="Ok.", cost_usd=0.1)
BAD = Trajectory.from_calls("refund", case="c")


def building() -> None:
    step = Step("pay", {"id": 1}, "no", batch=1, status="error", code=402, message="declined")
    span = Span("retrieve", duration=0.5, type="db", agent="clerk", depth=1)
    run = Trajectory(
        [Message("user", "Pay.", agent=None, depth=0), step, span],
        input="Pay.",
        output="Sorry.",
        cost_usd=0.5,
        tokens=30,
        duration=2.0,
        case="c",
        trial=1,
        grade="pass",
        metadata={"tier": "gold"},
    )
    read = Trajectory.read(run)
    assert [(it.tool, it.args, it.result) for it in read.steps] == [("pay", {"id": 1}, "no")]
    assert (read.events[0], read.metadata) == (run.events[0], run.metadata)


def checking() -> None:
    spec = pickle.loads(pickle.dumps(Spec(f'{RULE} else "Look first."', name="mine")))
    verdict: Verdict = spec.check(BAD)
    assert not verdict and not verdict.passed and verdict.failures == verdict.results
    it: RuleResult = verdict.failures[0]
    assert (it.rule, it.passed, it.triggered, it.warn) == (spec.rules[0], False, True, False)
    assert (it.step, it.related, it.key, it.advice) == (1, (), None, "Look first.")
    assert it.reason and it.reason in str(verdict)


def summarizing(folder: Path) -> None:
    summary: Summary = Spec(RULE).check_all([GOOD, BAD], threshold=0.5, each_case=True)
    assert summary and summary.passed and RULE in str(summary)
    assert (summary.runs, summary.cases, summary.skipped) == (summary.to_dict()["runs"], 1, 0)
    assert summary.steps == Spread(min=1, p50=1, p95=2, max=2)
    it: RuleSummary = summary.rules[0]
    assert (it.rule, it.ok, it.warn) == (RULE, True, False)
    assert (it.passed, it.failed, it.untriggered, it.threshold, it.rate) == (1, 1, 0, 0.5, 0.5)
    assert it.interval[0] < it.rate < it.interval[1] and sum(it.reasons.values()) == 1
    assert (it.pass_k, it.pass_at_k, it.flaky_cases) == ((0.5, 0), (0.5, 1), ("c",))

    (folder / "spec.traj").write_text(RULE)
    (folder / "run.json").write_text(json.dumps({"trajectory": ["lookup", "refund"]}))
    spec = Spec.from_file(folder / "spec.traj")
    assert spec.check(folder / "run.json") and spec.check_all([folder / "run.json"] * 2).runs == 2
    assert spec.check_files(folder / "run.json", threshold=1, each_case=False, skip_bad=True)


def diffing() -> None:
    changes: Diff = diff([GOOD], [BAD], spec=RULE, skip_bad=False)
    assert not changes and not changes.passed and not changes.to_dict()["passed"]
    assert changes.cases == changes.regressions and RULE in str(changes)
    assert changes.only_in_baseline == changes.only_in_candidate == ()
    it: CaseDiff = changes.cases[0]
    assert (it.case_id, it.status, it.output_changed) == ("c", "regression", True)
    assert it.baseline_grade is None and it.candidate_grade is None
    assert it.baseline_tool_sequence[1:] == it.candidate_tool_sequence == ("refund",)
    assert (it.broken_rules, it.fixed_rules) == ((RULE,), ())


def guarding() -> None:
    guard = Guard("ok lookup < refund; refund -> notify")
    denied: Decision = guard.ask("refund", {"id": 1})
    it: Objection = denied.denials[0]
    assert not denied and not denied.allowed and denied.warnings == ()
    assert it.remedy and it.reason in str(denied) and (it.advice, it.warn) == (None, False)
    assert guard.record(guard.ask(Step("lookup")), "paid", status="ok", duration=0.1) == ()
    assert guard.observe(Message("user", "Go on.")) == () and guard.ask("refund")
    assert [owed.rule for owed in guard.owed()] == ["refund -> notify"]
    assert len(guard.trajectory.steps) == 2


def evaluating() -> None:
    @trajectory_eval(factory=lambda: GOOD, runs=3, threshold=0.9, concurrency=2)
    def refunds(traj: Assertions) -> None:
        called: Called = traj.assert_called("lookup")
        called.before("refund").times(min=1, max=2)
        traj.assert_never_called("delete")
        traj.assert_only_called("lookup", "refund")
        traj.assert_steps(max=5, min=1)
        traj.assert_no_loops(window=3)
        traj.assert_no_errors()
        traj.assert_surfaced_errors()
        traj.assert_cost(max_usd=0.5)
        traj.assert_output_contains("Ok")
        traj.assert_spec(RULE)
        traj.assert_that("has a case", traj.trajectory.case == "c")

    report: Report = refunds()
    assert report and report.passed and (report.name, report.runs) == ("refunds", 3)
    assert not report.crashes and report.steps and "called_lookup" in render_text(report)
    it: AssertionSummary = report.assertions[0]
    assert (it.name, it.ok, it.warn, it.passed, it.runs) == ("called_lookup", True, False, 3, 3)
    assert (it.threshold, it.reasons, it.first_failure) == (0.9, {}, None)


def adapting() -> None:
    call = {"type": "tool_use", "id": "1", "name": "lookup", "input": {}}
    message = {"role": "assistant", "content": [call]}
    attributes = {"tool.name": "lookup"}
    span = {"traceId": "t", "spanId": "s", "name": "lookup", "attributes": attributes}
    spans = [span | {"startTime": 1, "endTime": 2, "statusCode": 1}]
    for run in (
        adapters.claude_agent_sdk.to_trajectory([{"type": "assistant", "message": message}]),
        adapters.langgraph.to_trajectory({"messages": [message]}),
        adapters.opentelemetry.to_trajectory(spans),
    ):
        assert [step.tool for step in run.steps] == ["lookup"]
    context = {"config": {"rules": "called lookup"}, "trace": {"traceId": "t", "spans": spans}}
    assert get_assert("Ok.", context)["pass"]


def failing() -> None:
    raised = []
    for attempt in (lambda: Spec("a <"), lambda: Spec(RULE).check("{")):
        try:
            attempt()
        except TrajcError as error:
            raised.append(type(error))
    assert raised == [SpecError, TraceError]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        Spec("never refnud").check_all([GOOD])
    assert {it.category for it in caught} == {TrajcWarning}


if __name__ == "__main__":
    assert trajc.__version__
    building()
    checking()
    with tempfile.TemporaryDirectory() as scratch:
        summarizing(Path(scratch))
    diffing()
    guarding()
    evaluating()
    adapting()
    failing()
