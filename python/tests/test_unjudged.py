import pytest

import trajc

RULE = "never pay(n > 9)"
RUN = [{"tool": "pay", "args": {"n": "1,200"}}]


def test_check_warns_of_a_test_that_it_could_not_judge():
    with pytest.warns(trajc.TrajcWarning, match="could not judge 1 step.*1,200"):
        assert trajc.Spec(RULE).check(RUN)


def test_the_headline_of_a_summary_has_the_warning():
    with pytest.warns(trajc.TrajcWarning, match=r"runs\[1\]"):
        summary = trajc.Spec(RULE).check_all([[{"tool": "pay", "args": {"n": 1}}], RUN])
    assert "PASS with 1 warning" in str(summary)


def test_a_guard_allows_the_call_and_warns():
    decision = trajc.Guard(RULE).ask("pay", {"n": "1,200"})
    assert decision and [it.unjudged for it in decision.warnings] == [True]


def test_a_guard_warns_of_an_outcome_with_no_status():
    guard = trajc.Guard("no errors")
    with pytest.warns(trajc.TrajcWarning, match="no status"):
        assert guard.record(guard.ask("pay"), "declined", status=None) == ()


def test_a_result_keeps_the_warnings_that_came_with_it():
    spec = trajc.Spec(RULE)
    for check in (spec.check, lambda run: spec.check_all([run])):
        with pytest.warns(trajc.TrajcWarning) as caught:
            result = check(RUN)
        assert result.warnings == tuple(str(it.message) for it in caught)
        assert check([{"tool": "pay", "args": {"n": 1}}]).warnings == ()
