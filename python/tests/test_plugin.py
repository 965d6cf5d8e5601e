import json
from xml.etree import ElementTree

import pytest

from trajc import read_runs

HEAD = """
import unittest
import pytest
from trajc import Trajectory, trajectory_eval

def agent():
    return Trajectory.from_calls("refund")
"""
FAILING = """
@trajectory_eval(factory=agent, runs=4)
def test_looks_up(traj):
    traj.assert_called("lookup")
"""


@pytest.fixture
def run(pytester):
    def run(source, *options):
        pytester.makepyfile(HEAD + source)
        return pytester.runpytest_subprocess(*options)

    return run


def test_a_failure_prints_the_report(run):
    result = run(FAILING)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["test_looks_up  FAIL  4 runs", "*called_lookup*0/4*", "*p95 1*"])


def test_without_the_plugin_nothing_passes(run):
    run(FAILING, "-p", "no:trajc").assert_outcomes(errors=1)


def test_fixtures_parameters_classes_and_marks(run):
    result = run(
        """
@pytest.fixture
def called():
    return "refund"

class TestAgent:
    @pytest.mark.parametrize("wanted", ["refund", "lookup"])
    @trajectory_eval(factory=lambda called: [called], runs=2)
    def test_calls(self, traj, wanted, tmp_path, unused=1):
        traj.assert_called(wanted)
        traj.assert_that("has_a_folder", tmp_path.is_dir())

@trajectory_eval(factory=agent)
@pytest.mark.skip
def test_marked(traj): ...

async def needs_a_key():
    pytest.skip("no key")

@trajectory_eval(factory=needs_a_key, runs=4, concurrency=2)
def test_skipped_by_its_factory(traj): ...
""",
        "-rP",
        "-Werror",
    )
    result.assert_outcomes(passed=1, failed=1, skipped=2)
    result.stdout.fnmatch_lines(["test_calls  PASS  2 runs"])


def test_a_crash_shows_its_traceback(run):
    result = run(FAILING.replace("factory=agent", "factory=lambda: 1 / 0"))
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*crashed  4 of 4 runs", "*first crash*", "ZeroDivisionError*"])


def test_a_unittest_case_fails_too(run):
    source = """
class Case(unittest.TestCase):
    @trajectory_eval(factory=agent)
    def test_fails(self, traj):
        traj.assert_called("lookup")

    @trajectory_eval(factory=agent)
    def test_passes(self, traj):
        traj.assert_called("refund")
"""
    run(source).assert_outcomes(passed=1, failed=1)


def saved(folder):
    return {path.name: list(read_runs(path)) for path in sorted(folder.iterdir())}


def test_a_failure_shows_its_witness_and_where_its_runs_are(run):
    result = run(FAILING.replace('("lookup")', '("lookup").before("refund")'))
    result.stdout.fnmatch_lines(["lookup_before_refund, run 1: step 1*", "  ✗ 1  refund"])
    [line] = [line for line in result.outlines if line.startswith("4 runs are in ")]
    assert len(list(read_runs(line.removeprefix("4 runs are in ")))) == 4


@pytest.mark.parametrize("options", [(), ("-n", "2")])
def test_the_junit_report_holds_the_runs(run, pytester, options):
    source = FAILING.replace("=agent", "=lambda: [{'tool': 'pay', 'result': '\\x1b<é'}]")
    run(source, "--junitxml=report.xml", "--trajc-runs=3", *options).assert_outcomes(failed=1)
    found = ElementTree.parse(pytester.path / "report.xml").iter("property")
    runs = json.loads({it.get("name"): it.get("value") for it in found}["trajc_trajectories"])
    assert [(run["trial"], run["trajectory"][0]["result"]) for run in runs] == [
        (trial, "\x1b<é") for trial in range(3)
    ]


def test_no_saved_file_is_replaced(run, pytester):
    source = """
@pytest.mark.parametrize("name", ["a/b", "a:b"])
@trajectory_eval(factory=agent, runs=2)
def test_alike(traj, name):
    traj.assert_called("refund")

class Case(unittest.TestCase):
    @trajectory_eval(factory=agent, runs=2)
    def test_alike(self, traj):
        traj.assert_called("refund")
"""
    for _ in range(2):
        run(source, "--trajc-save=runs").assert_outcomes(passed=3)
    files = saved(pytester.path / "runs")
    assert [len(runs) for runs in files.values()] == [2] * 6
    assert len({runs[0].case for runs in files.values()}) == 3


@pytest.mark.parametrize(
    ("third", "crashes"),
    [
        ("raise KeyboardInterrupt", 0),
        ("import os; os._exit(9)", 0),
        ("pytest.skip('out of budget')", 0),
        ("raise RuntimeError", 1),
        ("return {'answer': 42}", 1),
    ],
)
def test_runs_outlast_what_follows_them(run, pytester, third, crashes):
    source = f"""
calls = []

def paid():
    calls.append(1)
    if len(calls) == 3:
        {third}
    return agent()

@trajectory_eval(factory=paid, runs=3)
def test_paid(traj):
    raise ValueError
"""
    run(source, "--trajc-save=runs")
    [runs] = saved(pytester.path / "runs").values()
    assert [len(run.steps) for run in runs] == [1, 1] + [0] * crashes
    assert sum("trajc_crash" in run.metadata for run in runs) == crashes


def test_what_was_yielded_before_a_crash_is_kept(run, pytester):
    source = """
async def talks():
    yield {"role": "assistant", "content": "Costly words"}
    raise RuntimeError

@trajectory_eval(factory=talks)
def test_talks(traj): ...
"""
    run(source, "--trajc-save=runs").assert_outcomes(failed=1)
    [[crash]] = saved(pytester.path / "runs").values()
    assert "Costly words" in crash.metadata["trajc_given"]


@pytest.mark.parametrize("option", ["--trajc-runs=0", "--trajc-save=taken.txt"])
def test_a_bad_option_stops_before_any_run(run, pytester, option):
    pytester.maketxtfile(taken="")
    assert run(FAILING, option).ret == pytest.ExitCode.USAGE_ERROR
