import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from trajc import Guard, LoadError, Message, Spec, Step, TraceError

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


def test_a_guard_and_its_decisions_pickle():
    guard = Guard("ok lookup < refund per id")
    lookup = pickle.dumps(guard.ask("lookup", ORDER))
    guard = pickle.loads(pickle.dumps(guard))
    assert not guard.ask("refund", ORDER)
    guard.record(pickle.loads(lookup), status="ok")
    assert guard.ask("refund", ORDER)


def test_a_saved_guard_loads_with_its_own_spec():
    guard = Guard("ok lookup < refund")
    guard.ask("lookup")
    saved = guard.save()
    guard = Guard.load("ok lookup < refund", saved)
    (lookup,) = guard.in_flight
    guard.record(lookup, status="ok")
    assert guard.in_flight == () and guard.ask("refund")
    for kind, data in [
        ("other_spec", saved),
        ("damaged", saved[:-1]),
        ("later_version", b'{"trajc_guard": 2}'),
    ]:
        with pytest.raises(LoadError) as caught:
            Guard.load("never refund", data)
        assert pickle.loads(pickle.dumps(caught.value)).kind == kind


def test_a_guard_takes_a_history_and_meta():
    rules = 'lookup < refund; if meta.tier == "free" then never refund'
    call = {"id": "1", "type": "function", "function": {"name": "lookup", "arguments": "{}"}}
    history = [{"role": "assistant", "tool_calls": [call]}]
    assert Guard(rules, history=history, meta={"tier": "gold"}).ask("refund")
    free = Guard(rules, history=history, meta={"tier": "free"})
    assert free.unenforced == () and not pickle.loads(pickle.dumps(free)).ask("refund")
    unknown = Guard(rules, history=history)
    assert "meta.tier" in unknown.unenforced[0]
    assert "meta.tier" in unknown.ask("refund").warnings[0].reason
