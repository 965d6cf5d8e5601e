import pickle

import pytest

from trajc import Guard, Spec, SpecError, TrajcWarning, Trajectory, trajectory_eval


@pytest.fixture
def specs(tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/company.traj").write_text('kept: never wipe\ntest kept fails in "bad.json"')
    (tmp_path / "shared/bad.json").write_text('["wipe"]')
    (tmp_path / "agent.traj").write_text('use "shared/company.traj"\nshort: steps <= 5')
    return tmp_path


def test_a_pickled_spec_needs_none_of_its_files(specs):
    saved = pickle.dumps(Spec.from_file(specs / "agent.traj"))
    (specs / "shared/company.traj").unlink()
    summary = pickle.loads(saved).check_all([["wipe"]])
    assert [(rule.rule, rule.ok) for rule in summary.rules] == [("kept", False), ("short", True)]
    assert summary.rules[0].file == str(specs / "shared/company.traj")


def test_text_reads_files_only_when_told_to(specs, monkeypatch):
    monkeypatch.chdir(specs)
    with pytest.raises(SpecError, match="only text"):
        Spec('use "agent.traj"')
    spec = Spec('use "agent.traj"', read_files=True)
    monkeypatch.chdir("shared")
    report = spec.test()
    assert report and report.untested == ("short",)


def test_packs_are_in_the_wheel():
    assert Spec("use std.git").test()
    assert not Guard("use std.git").ask("Bash", {"command": "git push -f"})


def test_a_failing_test_says_why():
    report = Spec("order: a < b; test order passes b, a").test()
    assert not report and "step 1 (b) has no earlier a" in repr(report)
    with pytest.raises(SpecError, match="no test"):
        Spec("never a").test()


def test_rates_of_triggered_runs():
    rules = "a < b in 60% of triggered runs"
    runs = [["a", "b"], ["b"], ["c"], ["c"]]
    (rule,) = Spec(rules).check_all(runs).rules
    assert (rule.of_triggered, rule.rate, rule.ok) == (True, 0.5, False)

    def evaluate(runs):
        made = iter(runs)

        @trajectory_eval(factory=lambda: Trajectory.from_calls(*next(made)), runs=len(runs))
        def agent(traj):
            traj.assert_spec(rules)

        return agent()

    (row,) = evaluate(runs).assertions
    assert (row.passed, row.runs, row.ok) == (1, 2, False)
    with pytest.warns(TrajcWarning, match="no run triggered"):
        assert "0/0" in str(evaluate([["c"]]))
