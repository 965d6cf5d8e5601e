"""`cases=`, and a guard that is told the time."""

import json
from datetime import datetime, timezone
from pathlib import Path

import pytest

import trajc

RUNS = [{"case_id": "one", "trajectory": ["refund"]}]
RECORDS = [{"case_id": "one", "expected": ["refund"]}]


def test_cases_may_be_a_file_a_list_or_a_dict(tmp_path: Path) -> None:
    spec, file = trajc.Spec("refund matches meta.expected"), tmp_path / "cases.json"
    file.write_text(json.dumps(RECORDS))
    assert spec.check_all(RUNS, cases=file)
    assert spec.check_all(RUNS, cases=RECORDS)
    assert not spec.check_all(RUNS, cases={"one": {"expected": []}})


def test_two_records_for_a_case_are_an_error() -> None:
    with pytest.raises(trajc.TraceError, match="has a record already"):
        trajc.Spec("refund matches meta.expected").check_all(RUNS, cases=RECORDS * 2)


def test_a_guard_can_be_told_the_time() -> None:
    guard = trajc.Guard("count(pay) <= 1 within 1m")
    assert guard.ask("pay", time=0)
    denied = guard.ask("pay", time=datetime.fromtimestamp(20, timezone.utc))
    assert denied.denials[0].remedy == "wait 41s"
    assert guard.ask("pay")
