"""The contexts have the shape that promptfoo 0.126 passes."""

import pytest

from trajc import SpecError, TraceError
from trajc.promptfoo import get_assert


def span(name, parent, start, attributes, **fields):
    times = {"startTime": 1.8e12 + start, "endTime": 1.8e12 + start + 0.125}
    ids = {"spanId": name, "parentSpanId": parent}
    return {"name": name, "attributes": attributes, "statusCode": 1} | ids | times | fields


def call(tool, start, parent="provider", **fields):
    attributes = {"tool.name": tool, "tool.arguments": '{"id": "B-7"}'}
    return span(tool, parent, start, attributes, **fields)


PROVIDER = span(
    "provider", "test", 0, {"promptfoo.span.role": "target", "promptfoo.target.type": "provider"}
)
SPANS = [
    call("refund", 1.5),
    call("lookup", 1.25, statusCode=2, statusMessage="no such order"),
    PROVIDER,
]


def check(config, spans=SPANS):
    context = {
        "prompt": "Refund order B-7.",
        "vars": {"order": "B-7"},
        "config": config,
        "providerResponse": {"cost": 0.002, "tokenUsage": {"total": 30}},
        "trace": {"traceId": "9e50", "spans": spans},
    }
    return get_assert("Refunded.", context)


def test_each_rule_is_a_component():
    result = check(
        {"rules": ["lookup < refund per id", 'no errors else "Retry."', "warn never any"]}
    )
    components = result["componentResults"]
    assert (result["pass"], result["score"]) == (False, 0.5)
    assert [item["pass"] for item in components] == [True, False, True]
    assert components[1]["reason"] == "no errors: step 1 (lookup) failed; Retry."
    assert components[2]["reason"].startswith("warning: ")


def test_facts_come_from_the_test():
    rules = 'output == "Refunded."; input ~ /B-7/; cost == 0.002; tokens == 30; meta.order == "B-7"'
    result = check({"rules": rules})
    assert (result["pass"], result["reason"]) == (True, "every rule holds")


def test_the_manuals_status_rules(root):
    table = (root / "docs/python.md").read_text().split("| Step status")[1].split("\n\n")[0]
    rules = [row.split("`")[-2] for row in table.splitlines()[2:]]
    opposite = [call("lookup", 1), call("refund", 2, statusCode=2), PROVIDER]
    opposite[1]["attributes"]["tool.arguments"] = '{"command": "ls"}'
    assert len(rules) == 6
    for rule in rules:
        assert check({"rules": rule})["pass"], rule
        assert not check({"rules": rule}, opposite)["pass"], rule


def test_rules_from_a_file(tmp_path):
    (path := tmp_path / "rules.traj").write_text("never refund")
    assert check({"spec": str(path)})["pass"] is False


def test_passing_blind_is_remarked():
    assert "some call `refund`" in check({"rules": "never refnud"})["reason"]


def test_a_judges_tools_are_not_the_agents():
    judge = span("judge", "test", 5, {"promptfoo.span.role": "grader"})
    spans = [*SPANS, judge, span("model", "judge", 6, {}), call("search", 7, "model")]
    assert check({"rules": "steps == 2"}, spans)["pass"]


def test_no_trace_is_an_error():
    with pytest.raises(TraceError, match="no trace"):
        get_assert("", {"config": {"rules": "never a"}})
    with pytest.raises(TraceError, match="no trace"):
        check({"rules": "never a"}, [])
    with pytest.raises(TraceError, match="no span from the agent"):
        check({"rules": "never a"}, [PROVIDER])


@pytest.mark.parametrize(
    "config", [None, {"rules": []}, {"rules": [{"a": "b"}]}, {"rules": "never a", "spec": "a"}]
)
def test_no_rules_is_an_error(config):
    with pytest.raises(SpecError):
        check(config)
