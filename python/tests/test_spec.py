import dataclasses
import datetime
import decimal
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from trajc import Message, Span, Spec, SpecError, Step, TraceError, TrajcWarning, Trajectory

CONFORMANCE = Path(__file__).parents[2] / "tests/conformance"


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_failure_names_its_step():
    spec = Spec('looked: lookup < refund per id else "Look first."; warn steps <= 1; a < b')
    verdict = spec.check(Trajectory.from_calls(("lookup", {"id": 1}), ("refund", {"id": 2})))
    looked, steps, idle = verdict.results
    assert spec.rules == ("looked", "steps <= 1", "a < b")
    assert not verdict
    assert verdict.failures == (looked, steps)
    assert (looked.step, looked.related, looked.key, looked.advice) == (2, (1,), "2", "Look first.")
    assert (steps.warn, bool(steps), bool(idle), idle.triggered) == (True, False, True, False)
    assert "has no earlier lookup" in repr(verdict)


def test_a_warn_rule_does_not_fail_a_run():
    assert Spec("warn never a").check(["a"])


def test_a_compile_error_is_drawn():
    with pytest.raises(SpecError, match=r"(?s)mine\.traj:1:.*lookup < < refund"):
        Spec("lookup < < refund", name="mine.traj")


@pytest.mark.parametrize("text", ["", "# nothing", "let a = b"])
def test_a_spec_needs_a_rule(text):
    with pytest.raises(SpecError):
        Spec(text)


def test_a_doubtful_spec_warns_at_the_callers_line():
    with pytest.warns(TrajcWarning, match="lookup{0,}") as caught:
        Spec("path [lookup*, refund]")
    assert caught[0].filename == __file__


def test_from_file(tmp_path):
    path = tmp_path / "rules.traj"
    with pytest.raises(FileNotFoundError):
        Spec.from_file(path)
    path.write_text("never größe", encoding="utf-16")
    assert Spec.from_file(path).rules == ("never größe",)
    path.write_text("{}")
    with pytest.raises(SpecError, match="is JSON, not a spec"):
        Spec.from_file(path)


def test_a_run_may_take_many_forms(tmp_path):
    record = {"trajectory": [{"tool": "refund"}]}
    (path := tmp_path / "run.json").write_text(json.dumps(record))
    forms = [record, path, path.read_text(), path.read_bytes(), ["refund"], iter([Step("refund")])]
    assert [Spec("never refund").check(run).results[0].step for run in forms] == [1] * len(forms)


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


def circular():
    value = {}
    value["trajectory"] = [value]
    return value


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        (None, "found None"),
        ([], "empty"),
        ("", "empty"),
        ({}, "cannot read the run"),
        (7, "cannot read the run"),
        ("Your refund is on its way.", "cannot read the run"),
        (b"\xff\x00", "cannot read the run"),
        ([object()], "type object has no JSON form"),
        ([{"trajectory": []}] * 3, "expected one run, but found 3"),
        (Trajectory(["lookup"]), "a Step, a Message or a Span, not str"),
        (Trajectory([Step("a", status="fine?")]), "fine?"),
        (Trajectory(grade="great"), "a grade is"),
        pytest.param(circular(), "Circular", id="circular"),
        pytest.param(nested(100_000), "cannot read the run", id="deep"),
    ],
)
def test_what_is_no_run_is_an_error(run, cause):
    with pytest.raises(TraceError, match=cause):
        Spec("never a").check(run)


def test_unread_calls_warn_and_a_run_with_nothing_else_is_refused():
    with pytest.warns(TrajcWarning, match="a call of `a` in `children`"):
        Spec("never a").check([{"tool": "b", "children": [{"tool": "a"}]}])
    with pytest.raises(TraceError, match="a result with no call"):
        Spec("never a").check([{"role": "user", "content": "Hi"}, {"role": "tool", "content": "x"}])


def test_arguments_may_be_any_object():
    @dataclasses.dataclass
    class Order:
        total: decimal.Decimal
        day: datetime.date

    order = Order(decimal.Decimal("10.50"), datetime.date(2030, 1, 2))
    run = Trajectory([Step("pay", {"order": order, "tags": {"x"}, "cut": "\ud83d"}, KeyError(1))])
    rule = 'called pay(order.total == 10.5, order.day > "2030-01-01", tags[*] == "x", cut, @result)'
    assert Spec(rule).check(run)


def test_a_trajectory_survives_being_read():
    events = [
        Message("user", "Hi"),
        Step("a", {"x": 1}, [2], status="error", code=504, message="late", duration=0.5),
        Step("b", type="command", agent="helper", depth=1),
        Span("cache", status="ok"),
    ]
    facts = {"input": "Hi", "output": "Bye", "cost_usd": 0.25, "tokens": 9, "duration": 2}
    run = Trajectory(events, case="one", trial=0, grade="pass", metadata={"m": [1]}, **facts)
    assert Trajectory.read(run) == run
    assert [step.tool for step in run.steps] == ["a", "b"]


def test_every_format_survives_being_a_trajectory(root, command):
    compared = 0
    for path in sorted((root / "tests/fixtures").iterdir()):
        for line in command("show", "--format", "jsonl", path).stdout.splitlines():
            run = Trajectory.read(line)
            assert len(run.events) == len(json.loads(line)["trajectory"])
            assert Trajectory.read(run) == run
            compared += 1
    assert compared > 25


@pytest.mark.filterwarnings("ignore::trajc.TrajcWarning")
def test_verdicts_are_the_commands(command, tmp_path):
    runs = CONFORMANCE / "random-runs.jsonl"
    rules = [case["spec"] for case in lines(CONFORMANCE / "random-rules.jsonl")]
    (path := tmp_path / "random.traj").write_text("\n".join(rules))
    printed = command("check", path, runs, "--format", "jsonl").stdout.splitlines()
    spec, keys = Spec.from_file(path), ("rule", "passed", "triggered", "step", "key", "reason")
    assert len(printed) > 20
    for run, line in zip(lines(runs), printed, strict=True):
        expected = [[result[key] for key in keys] for result in json.loads(line)["results"]]
        for form in (run, Trajectory.read(run)):
            results = spec.check(form).results
            assert [[getattr(result, key) for key in keys] for result in results] == expected


@pytest.mark.filterwarnings("ignore::trajc.TrajcWarning")
@pytest.mark.parametrize("file", ["shell.jsonl", "values.jsonl"])
def test_written_cases_get_the_known_answers(file):
    for case in lines(CONFORMANCE / file):
        (result,) = Spec(case["spec"]).check(case["run"]).results
        assert ("pass" if result.passed else result.step or "end") == case["answer"], case


def test_threads_share_a_spec_and_processes_can_too():
    spec = pickle.loads(pickle.dumps(Spec("steps <= 50")))
    with ThreadPoolExecutor(4) as pool:
        passed = pool.map(lambda steps: spec.check(["a"] * steps).passed, range(1, 101))
    assert list(passed) == [True] * 50 + [False] * 50


def test_a_trajectory_keeps_what_was_left_unread():
    record = {"trajectory": [{"tool": "a"}], "novel": [{"name": "refund", "arguments": {}}]}
    with pytest.warns(TrajcWarning, match="refund"):
        run = Trajectory.read(record)
    with pytest.warns(TrajcWarning, match="refund"):
        Spec("called a").check(run)
