import pytest

from trajc import Spec, SpecError, TraceError, TrajcWarning, Trajectory, diff, infer, read_runs


def run(case, model, *tools):
    return Trajectory.from_calls(*tools, case=case, metadata={"model": model})


RUNS = [run("a", "large", "lookup", "refund"), run("a", "small", "refund"), run("b", "small", "x")]
SPEC = Spec("let pay = refund; lookup < pay")


def test_where_selects_with_the_specs_names():
    summary = SPEC.check_all(RUNS, where=["called pay", 'meta.model == "large"'])
    assert (summary.passed, summary.runs, summary.left_out) == (True, 1, 2)
    assert not diff(RUNS[:1], RUNS[1:], spec=SPEC, where="called pay")
    assert "2 runs left out" in infer([*RUNS, *RUNS[:1] * 9], where="called lookup")


def test_where_in_files(root):
    runs = list(read_runs(root / "examples/refund/runs.jsonl", where="steps == 2"))
    assert runs and {len(run.steps) for run in runs} == {2}


def test_a_bad_filter_or_fact_raises():
    with pytest.raises(TraceError, match=r"(?s)3 runs read.*did you mean `refund`"):
        Spec("steps < 9").check_all(RUNS, where="called refnud")
    with pytest.raises(SpecError, match="the filter does not compile"):
        SPEC.check_all(RUNS, where="called")
    with pytest.raises(TypeError, match="a rule as text"):
        SPEC.check_all(RUNS, where=lambda run: True)
    with pytest.raises(TraceError, match="cannot be grouped"):
        SPEC.check_all(RUNS, by="model")


def test_models_are_grouped_or_warned_of():
    large, small = SPEC.check_all(RUNS, by="meta.model").groups
    assert (large.group, bool(large), small.group, bool(small)) == ("large", True, "small", False)
    assert (small.runs, small.rules[0].rate) == (2, 0.5)
    with pytest.warns(TrajcWarning, match='by="meta.model"'):
        SPEC.check_all(RUNS)
