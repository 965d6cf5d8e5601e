import json

import pytest

from trajc import Spec, _native


def span(trace, start, name, **attributes):
    own = {"traceId": trace, "spanId": str(start), "name": name, "attributes": attributes}
    return {"spans": [own | {"startTime": start, "endTime": start + 1, "statusCode": 1}]}


def tool(trace, start, name):
    return span(trace, start, name, **{"tool.name": name, "gen_ai.conversation.id": "c"})


HEALTH = span("h", 1, "GET /health")


def test_a_trace_in_several_batches_is_one_run_and_a_health_check_is_none():
    batches = [tool("t", 1, "pay"), HEALTH, tool("t", 3, "pay")]
    summary = Spec("count(pay) <= 1").check_all(batches)
    assert (summary.passed, summary.runs, summary.set_aside) == (False, 1, 1)


def test_traces_join_by_conversation():
    spec, turns = Spec("lookup < pay"), [tool("a", 1, "lookup"), tool("b", 3, "pay")]
    assert not spec.check_all(turns)
    assert spec.check_all(turns, run_by="conversation")
    with pytest.raises(ValueError, match="run_by"):
        spec.check_all(turns, run_by="session")


def test_a_partition_of_health_checks_is_set_aside_unless_there_is_no_other():
    spec = Spec("steps <= 1")._compiled

    def counts(*partitions):
        parts = [_native.Part(spec, False) for _ in partitions]
        for part, batch in zip(parts, partitions):
            part.add(json.dumps(batch).encode(), "row")
        data = json.loads(_native.merge(spec, [it.save() for it in parts], 1.0, False)["json"])
        return data["runs"], data["set_aside"]

    assert counts(HEALTH, tool("t", 1, "pay")) == (1, 1)
    assert counts(HEALTH) == (1, 0)
