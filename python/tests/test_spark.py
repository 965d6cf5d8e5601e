import gzip
import json
import random

import pytest

import trajc.spark
from trajc import Spec, TraceError, TrajcWarning

RULES = "lookup < refund per id in 30% of runs\nno loop[2]\nwarn steps <= 3\nno errors"


@pytest.fixture(scope="module")
def lines():
    chance = random.Random(1)

    def step():
        tool, status = chance.choice(["lookup", "refund"]), chance.choice(["ok"] * 9 + ["error"])
        return {"tool": tool, "args": {"id": chance.randrange(2)}, "status": status}

    def run(index):
        steps = [step() for _ in range(chance.randrange(7))]
        facts = {"case_id": f"case{index % 50}", "trial": index // 50}
        return facts | {"grade": chance.choice(["pass", "fail"]), "trajectory": steps}

    # More failures than have their reasons counted, so the order of merging shows.
    return [json.dumps(run(index)) for index in range(3000)]


@pytest.fixture(scope="module")
def path(lines, tmp_path_factory):
    path = tmp_path_factory.mktemp("spark") / "runs.jsonl"
    path.write_text("\n".join(lines))
    return path


def frame(spark, rows, schema="value string"):
    return spark.createDataFrame(spark.sparkContext.parallelize(rows, 5), schema)


@pytest.mark.parametrize("each_case", [False, True])
def test_the_summary_is_the_commands(spark, command, lines, path, each_case):
    df = frame(spark, [(line,) for line in lines])
    flags = ["--threshold=0.5", "--format=json", *["--each-case"] * each_case]
    expected = json.loads(command("check", "-e", RULES, path, *flags).stdout)
    summary = trajc.spark.summarize(df, RULES, threshold=0.5, each_case=each_case)
    assert df.rdd.getNumPartitions() == 5
    assert summary.rules[0].failed > sum(summary.rules[0].reasons.values())
    assert summary.to_dict() == expected


@pytest.mark.parametrize("as_struct", [False, True])
def test_verdicts_are_the_commands(spark, command, path, as_struct):
    df = spark.read.text(str(path))
    if as_struct:
        df = spark.read.json(str(path)).selectExpr("struct(*) as value")
    rows = trajc.spark.check(df, Spec(RULES)).collect()
    printed = command("check", "-e", RULES, path, "--format=jsonl").stdout.splitlines()
    assert len(rows) == 3000
    for row, expected in zip(rows, map(json.loads, printed), strict=True):
        verdict = row.asDict(recursive=True)
        assert [result.pop("warn") for result in verdict["results"]] == [False, False, True, False]
        assert verdict.pop("error") is None
        assert verdict == {key: expected[key] for key in verdict}


def test_a_bad_row_is_an_error_row(spark):
    good = b'{"trajectory": ["a"]}'
    traces = [good, b"{", None, b"", b"\xff\xfe\xfd", gzip.compress(good + b"\n" + good)]
    df = frame(spark, list(enumerate(traces)), "id long, trace binary")
    rows = trajc.spark.check(df, "called a", column="trace", keep=["id"]).collect()
    assert [(row.id, row.passed, bool(row.error)) for row in rows] == [
        (0, True, False),
        *[(index, False, True) for index in range(1, 5)],
        (5, True, False),
        (5, True, False),
    ]
    with pytest.warns(TrajcWarning, match="skipped 4"):
        summary = trajc.spark.summarize(df, "called a", column="trace")
    assert (summary.runs, summary.skipped) == (3, 4)


def test_warnings_see_every_partition(spark):
    df = frame(spark, [('["lookup"]',)] * 4 + [('[{"tool": "refund", "args": {"sum": 1}}]',)])
    with pytest.warns(TrajcWarning, match="some call `lookup`") as caught:
        trajc.spark.summarize(df, "never lookpu; never any(sum > 5)")
    assert not any("`sum`" in str(warning.message) for warning in caught)


def test_no_run_is_an_error(spark):
    for rows in ([], [("{",)]):
        with pytest.raises(TraceError, match="nothing to check"):
            trajc.spark.summarize(frame(spark, rows), "never a")


def test_wrong_columns_are_refused_before_any_job(spark):
    df = frame(spark, [], "value string, trial long")
    with pytest.raises(TypeError, match="bigint"):
        trajc.spark.check(df, "never a", column="trial")
    with pytest.raises(ValueError, match="rename it"):
        trajc.spark.check(df, "never a", keep=["trial"])
