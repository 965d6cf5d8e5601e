import pytest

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
