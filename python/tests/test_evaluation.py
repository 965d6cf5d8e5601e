import asyncio
import itertools
import threading

import pytest

from trajc import (
    Spec,
    Step,
    TraceError,
    TrajcError,
    TrajcWarning,
    Trajectory,
    render_text,
    trajectory_eval,
)

calls = Trajectory.from_calls
FAILED = Step("a", status="error")


def evaluate(body, *runs, **options):
    remaining = iter(runs)

    def factory():
        if isinstance(run := next(remaining), Exception):
            raise run
        return run

    return trajectory_eval(factory=factory, runs=len(runs), **options)(body)()


def rows(report):
    return {row.name: (row.passed, row.runs) for row in report.assertions}


ASSERTIONS = {
    "called_a": (lambda t: t.assert_called("a"), calls("b", "a"), calls("b")),
    "a_before_b": (lambda t: t.assert_called("a").before("b"), calls("a", "b"), calls("b", "a")),
    "a_times_min_2": (lambda t: t.assert_called("a").times(min=2), calls(*"aa"), calls("a")),
    "a_times_max_1": (lambda t: t.assert_called("a").times(max=1), calls("a"), calls(*"aa")),
    "never_called_count": (lambda t: t.assert_never_called("count"), calls("a"), calls("count")),
    'never_called_a*"': (lambda t: t.assert_never_called('a*"'), calls('ab"'), calls('a*"')),
    "only_called_a_b": (lambda t: t.assert_only_called("a", "b"), calls("b"), calls("a", "c")),
    "only_called_nothing": (lambda t: t.assert_only_called(), calls(), calls("a")),
    "steps_max_0": (lambda t: t.assert_steps(max=0), calls(), calls("a")),
    "steps_min_2_max_3": (lambda t: t.assert_steps(min=2, max=3), calls(*"abc"), calls("a")),
    "no_loops": (lambda t: t.assert_no_loops(), calls(*"abca"), calls(*"aba")),
    "no_loops_within_2": (
        lambda t: t.assert_no_loops(window=2),
        calls(("a", {"id": 1}), ("a", {"id": 2})),
        calls(("a", {"id": 1}), ("a", {"id": 1})),
    ),
    "no_errors": (lambda t: t.assert_no_errors(), calls("a"), calls(FAILED)),
    "surfaced_errors": (
        lambda t: t.assert_surfaced_errors(),
        calls(FAILED, output="It failed."),
        calls(FAILED, output="Done."),
    ),
    "cost_max_0.00001": (
        lambda t: t.assert_cost(max_usd=1e-5),
        calls("a", cost_usd=1e-5),
        calls("a", cost_usd=2e-5),
    ),
    "cost_max_1": (lambda t: t.assert_cost(max_usd=1), calls("a", cost_usd=0), calls("a")),
    "output_contains_x_é\n": (
        lambda t: t.assert_output_contains("x", "é\n"),
        calls("a", output="é\nx"),
        calls("a", output="x"),
    ),
    "paid": (
        lambda t: t.assert_that("paid", t.trajectory.metadata["paid"]),
        calls("a", metadata={"paid": True}),
        calls("a", metadata={"paid": False}),
    ),
    "brief": (
        lambda t: t.assert_that("brief", lambda run: len(run.steps) < 2),
        calls("a"),
        calls(*"ab"),
    ),
    "a < b per id": (
        lambda t: t.assert_spec("a < b per id"),
        calls(("a", {"id": 1}), ("b", {"id": 1})),
        calls(("a", {"id": 1}), ("b", {"id": 2})),
    ),
}


@pytest.mark.parametrize("name", ASSERTIONS)
def test_each_assertion_passes_and_fails(name):
    body, good, bad = ASSERTIONS[name]
    report = evaluate(body, good, bad, good)
    assert rows(report)[name] == (2, 3)
    assert not report


def test_the_report():
    def refunds(traj):
        traj.assert_called("lookup").before("refund")
        traj.assert_steps(max=2)

    good, bad = calls("lookup", "refund"), calls("refund")
    report = evaluate(refunds, *[good] * 16, *[bad] * 3, OSError("no \x1b[2J"), threshold=0.9)
    assert render_text(report).splitlines() == [
        "refunds  FAIL  20 runs",
        "",
        "  called_lookup         ████████████████░░░░  16/20  ✗ needs 90%",
        "      └ no lookup ×3",
        "      └ the factory raised ×1",
        "      └ first in run 17: there is no lookup",
        "  lookup_before_refund  ████████████████░░░░  16/20  ✗ needs 90%",
        "      └ refund with no earlier lookup ×3",
        "      └ the factory raised ×1",
        "      └ first in run 17: step 1 (refund) has no earlier lookup",
        "  steps_max_2           ███████████████████░  19/20  ✓ needs 90%",
        "      └ the factory raised ×1",
        "",
        "  crashed  1 of 20 runs",
        "      └ the factory raised OSError: no \\u{1b}[2J ×1",
        "",
        "  steps  min 1  p50 2  p95 2  max 2",
    ]


@pytest.mark.parametrize(("failures", "passed"), [(2, True), (3, False)])
def test_the_threshold_is_inclusive(failures, passed):
    runs = [calls("b")] * failures + [calls("a")] * (20 - failures)
    assert evaluate(lambda t: t.assert_called("a"), *runs, threshold=0.9).passed is passed


def test_a_spec_keeps_its_own_thresholds_and_warnings():
    spec = Spec("called a in 50% of runs; warn never b")
    report = evaluate(lambda t: t.assert_spec(spec), calls("a"), calls("b"))
    assert report
    assert [(row.ok, row.threshold) for row in report.assertions] == [(True, 0.5), (False, 1)]


def test_an_assertion_counts_the_runs_that_made_it_once_each():
    def body(traj):
        for step in traj.trajectory.steps:
            traj.assert_that("is_a", step.tool == "a")

    assert rows(evaluate(body, calls(*"aba"), calls(*"aa"), calls())) == {"is_a": (1, 2)}


def test_checking_nothing_never_passes():
    with pytest.raises(TrajcError, match="made no assertion"):
        evaluate(lambda traj: None, calls("a"))
    report = evaluate(lambda t: t.assert_no_errors(), KeyError("key"), threshold=0)
    assert not report
    assert "KeyError: 'key' ×1" in str(report)


@pytest.mark.parametrize("returned", [None, [], "Refunded."])
def test_a_factory_must_return_a_run(returned):
    with pytest.raises(TraceError, match="factory returned no usable run"):
        evaluate(lambda t: t.assert_never_called("a"), returned, threshold=0)


@pytest.mark.parametrize(
    ("body", "run", "warning"),
    [
        (lambda t: t.assert_never_called("refnud"), calls("refund"), "some call `refund`"),
        (lambda t: t.assert_no_errors(), calls(Step("a")), "no status is recorded"),
        (lambda t: t.assert_never_called("a"), calls(), "no run has a step"),
    ],
)
def test_passing_blind_warns(body, run, warning):
    with pytest.warns(TrajcWarning, match=warning) as caught:
        evaluate(body, run, run)
    assert len(caught) == 1


@pytest.mark.parametrize(
    "body",
    [
        lambda t: t.assert_steps(),
        lambda t: t.assert_steps(min=3, max=2),
        lambda t: t.assert_steps(max="1 or steps > 0"),
        lambda t: t.assert_called("a").times(),
        lambda t: t.assert_called(""),
        lambda t: t.assert_only_called(["a", "b"]),
        lambda t: t.assert_no_loops(window=1),
        lambda t: t.assert_cost(max_usd=float("nan")),
        lambda t: t.assert_output_contains(),
        lambda t: t.assert_spec("a <"),
        lambda t: t.assert_that("lazy", (False for _ in t.trajectory.steps)),
    ],
)
def test_a_meaningless_assertion_raises(body):
    with pytest.raises((ValueError, TypeError)):
        evaluate(body, calls("a"))


@pytest.mark.parametrize("options", [{"runs": 0}, {"threshold": 90}, {"concurrency": 0}])
def test_bad_options_raise(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        trajectory_eval(factory=calls, **options)


def test_an_async_body_is_refused():
    async def body(traj): ...

    with pytest.raises(TypeError, match="plain function"):
        trajectory_eval(factory=calls)(body)


def called_a(traj):
    traj.assert_called("a")


def test_runs_overlap():
    barrier = threading.Barrier(3, timeout=60)

    def factory():
        barrier.wait()
        return ["a"]

    assert trajectory_eval(factory=factory, runs=6, concurrency=3)(called_a)()


def test_async_runs_overlap_on_one_loop_even_inside_another():
    loops, arrivals, everyone = set(), itertools.count(1), asyncio.Event()

    async def agent():
        loops.add(asyncio.get_running_loop())
        if next(arrivals) == 3:
            everyone.set()
            raise ConnectionError
        await asyncio.wait_for(everyone.wait(), 60)
        return ["a"]

    async def notebook():
        return trajectory_eval(factory=lambda: agent(), runs=5, concurrency=3)(called_a)()

    assert rows(asyncio.run(notebook())) == {"called_a": (4, 5)}
    assert len(loops) == 1


def test_a_factory_may_stream_or_run_its_own_loop():
    async def stream():
        yield {"tool": "a"}

    def broken_stream():
        yield {"tool": "a"}
        raise ConnectionError

    assert trajectory_eval(factory=stream)(called_a)()
    assert trajectory_eval(factory=lambda: asyncio.run(asyncio.sleep(0, ["a"])))(called_a)()
    assert trajectory_eval(factory=broken_stream)(called_a)().crashes
