import json
import os
import signal
import threading

import pytest

from trajc import Spec, TraceError, TrajcWarning, Trajectory, diff


@pytest.fixture
def refund(root):
    return root / "examples/refund"


def test_files_give_the_commands_summary(refund, command):
    arguments = (refund / "refund.traj", refund / "runs.jsonl")
    summary = Spec.from_file(arguments[0]).check_files(arguments[1])
    assert summary.to_dict() == json.loads(command("check", *arguments, "--format=json").stdout)
    printed = command("check", *arguments).stdout.splitlines()
    assert str(summary) == "\n".join(it for it in printed if ": trajc show" not in it).rstrip()
    assert (bool(summary), summary.runs) == (False, 20)


def test_runs_in_memory_give_the_same_summary(refund):
    spec, path = Spec.from_file(refund / "refund.traj"), refund / "runs.jsonl"
    runs = map(json.loads, path.read_text().splitlines())
    assert spec.check_all(runs).to_dict() == spec.check_files(path).to_dict()


def test_thresholds():
    runs = [Trajectory.from_calls("a", case="easy")] * 8
    runs += [Trajectory.from_calls(tool, "c", case="hard") for tool in "ab"]
    spec = Spec("called a")
    assert not spec.check_all(runs)
    assert not spec.check_all(runs, threshold=0.9, each_case=True)
    summary = spec.check_all(runs, threshold=0.9)
    (rule,) = summary.rules
    assert summary
    assert (rule.passed, rule.failed, rule.rate, rule.flaky_cases) == (9, 1, 0.9, ("hard",))
    assert (sum(rule.reasons.values()), summary.cases, summary.steps.max) == (1, 2, 2)


@pytest.mark.parametrize("threshold", [-0.1, 90, float("nan")])
def test_a_threshold_is_a_share(threshold):
    with pytest.raises(ValueError, match="share from 0 to 1"):
        Spec("never b").check_all([["a"]], threshold=threshold)


def test_no_runs_is_an_error(tmp_path):
    spec = Spec("never a")
    for check in (lambda: spec.check_all([]), spec.check_files, lambda: spec.check_files(tmp_path)):
        with pytest.raises(TraceError, match="nothing to check"):
            check()
    with pytest.raises(TraceError, match="nothing to check"):
        spec.check_all(["{"], skip_bad=True)
    with pytest.raises(FileNotFoundError):
        spec.check_files(tmp_path / "absent.jsonl")
    with pytest.raises(TypeError, match="iterable of runs"):
        spec.check_all("runs.jsonl")


def test_a_bad_run_is_named(tmp_path, capfd):
    spec, runs = Spec("called a"), ['{"trajectory": ["a"]}', '{"trajectory": [7]}']
    (path := tmp_path / "runs.jsonl").write_text("\n".join(runs))
    with pytest.raises(TraceError, match=r"runs\.jsonl:2:.*skip_bad=True"):
        spec.check_files(path)
    with pytest.raises(TraceError, match=r"runs\[1\]"):
        spec.check_all(runs)
    with pytest.warns(TrajcWarning, match="skipped"):
        summaries = spec.check_files(path, skip_bad=True), spec.check_all(runs, skip_bad=True)
    assert [(summary.runs, summary.skipped) for summary in summaries] == [(1, 1)] * 2
    assert capfd.readouterr() == ("", "")


def test_a_misspelt_tool_warns():
    with pytest.warns(TrajcWarning, match="no step matches `refnud`"):
        assert Spec("never refnud").check_all([["refund"]])


def test_python_runs_during_a_check_and_ctrl_c_stops_it(tmp_path):
    os.mkfifo(pipe := tmp_path / "endless.jsonl")

    # It could not open the pipe or write to it if the check held the GIL.
    def feed():
        runs = b'{"trajectory": ["a"]}\n' * 1000
        try:
            with pipe.open("wb", buffering=0) as stream:
                os.kill(os.getpid(), signal.SIGINT)
                while True:
                    stream.write(runs)
        except BrokenPipeError:
            pass

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    feeder = threading.Thread(target=feed, daemon=True)
    feeder.start()
    with pytest.raises(KeyboardInterrupt):
        Spec("called a").check_files(pipe)
    feeder.join()
    signal.signal(signal.SIGINT, before)


def test_diff_of_files_is_the_commands(refund, command):
    sides, spec = (refund / "runs.jsonl", refund / "candidate.jsonl"), refund / "refund.traj"
    printed = command("diff", *sides, "--spec", spec, "--format=json")
    changes = diff(*sides, spec=Spec.from_file(spec))
    assert changes.to_dict() == json.loads(printed.stdout)
    assert changes.passed == (printed.returncode == 0)


def test_diff_in_memory():
    baseline = [Trajectory.from_calls("lookup", "refund", case=case) for case in "ab"]
    candidate = [Trajectory.from_calls("refund", case=case) for case in "ac"]
    with pytest.warns(TrajcWarning, match="lacks 1 of"):
        changes = diff(baseline, candidate, spec="lookup < refund")
    (case,) = changes.regressions
    assert not changes
    assert (case.case_id, case.broken_rules) == ("a", ("lookup < refund",))
    assert (changes.only_in_baseline, changes.only_in_candidate) == (("b",), ("c",))
    assert "lookup < refund" in str(changes)


def test_a_diff_that_compares_nothing_says_so():
    one, other = ([Trajectory.from_calls("a", case=case)] for case in "xy")
    with pytest.raises(TraceError, match="no case in common"):
        diff(one, other)
    with pytest.raises(TraceError, match=r"candidate: .*no case id"):
        diff(one, [["a"]])
    with pytest.warns(TrajcWarning, match="nothing can count as a regression"):
        assert diff(one, one).inconclusive


def test_repeated_runs_can_count_as_trials():
    good, bad = (Trajectory.from_calls(tool, case="x") for tool in "ab")
    baseline, candidate = [good] * 10, [bad] * 9 + [good]
    with pytest.warns(TrajcWarning, match='repeats="trials"'):
        assert diff(baseline, candidate, spec="never b")
    assert not diff(baseline, candidate, spec="never b", repeats="trials")
