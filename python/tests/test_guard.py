from concurrent.futures import ThreadPoolExecutor

import pytest

from trajc import Guard, Message, Spec, Step, TraceError

ORDER = {"id": "A-1"}


def test_a_call_is_denied_until_its_remedy_is_done():
    spec = Spec('ok lookup < refund per id else "Check it."; refund -> notify')
    guard = Guard(spec)
    denied = guard.ask("refund", ORDER)
    assert not denied
    assert str(denied).splitlines()[1:] == [
        "  advice: Check it.",
        '  remedy: call lookup with id "A-1" successfully first',
    ]
    guard.record(guard.ask("lookup", ORDER), status="error", code=504, message="late")
    assert not guard.ask("refund", ORDER)
    guard.record(guard.ask("lookup", ORDER), {"paid": True}, status="ok", duration=0.5)
    assert guard.ask("refund", ORDER)
    assert [objection.remedy for objection in guard.owed()] == ["call notify"]
    assert guard.ask("notify")
    assert guard.owed() == ()
    assert guard.trajectory.steps == (
        Step("lookup", ORDER, status="error", code=504, message="late"),
        Step("lookup", ORDER, {"paid": True}, status="ok", duration=0.5),
        Step("refund", ORDER),
        Step("notify"),
    )
    assert spec.check(guard.trajectory)


def test_messages_count():
    guard = Guard('user(@text == "yes") < refund since user; never assistant(@text ~ /secret/)')
    assert guard.observe(Message("user", "yes")) == ()
    assert guard.ask("refund")
    guard.observe(Message("user", ""))
    assert not guard.ask("refund")
    assert len(guard.observe(Message("assistant", "The secret is out."))) == 1


def test_an_outcome_can_break_a_rule():
    guard = Guard("error when @result ~ /^Error/; no errors")
    (broken,) = guard.record(guard.ask("pay"), "Error: declined", status=None)
    assert broken.rule == "no errors"


def test_a_warn_rule_allows_the_call():
    decision = Guard("warn never any(@depth > 0)").ask(Step("search", depth=1))
    assert decision
    assert [objection.warn for objection in decision.warnings] == [True]


def test_only_its_own_allowed_calls_can_be_recorded():
    guard = Guard("never delete")
    for decision in (guard.ask("delete"), Guard("never delete").ask("search")):
        with pytest.raises(ValueError, match="did not allow"):
            guard.record(decision, status="ok")


def test_a_call_that_cannot_be_read_is_not_allowed():
    with pytest.raises(TraceError, match="tool's name"):
        Guard("never delete").ask("")
    with pytest.raises(TypeError):
        Guard("never delete").ask({"name": "delete"})


def test_threads_cannot_overspend_a_budget():
    guard = Guard("count(pay) <= 10")
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: guard.ask("pay").allowed, range(200))) == 10


def test_a_question_is_a_denial_until_it_is_approved():
    guard = Guard('never deploy else ask "Deploy now?"; count(deploy) <= 2')
    for _ in range(2):
        asked = guard.ask("deploy")
        assert asked.question and not asked.allowed and "question: Deploy now?" in str(asked)
        assert guard.record(guard.approve(asked), status="ok") == ()
    with pytest.raises(ValueError, match="no question"):
        guard.approve(guard.ask("deploy"))
