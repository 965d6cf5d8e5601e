"""Uses every public name that `trajc.spark` had in release 0.1."""

from pyspark.sql import SparkSession

from trajc.spark import check, summarize

if __name__ == "__main__":
    rows = [(1, '["lookup", "refund"]'), (2, '["refund"]')]
    df = SparkSession.builder.getOrCreate().createDataFrame(rows, "id long, log string")
    verdicts = check(df, "lookup < refund", column="log", keep=["id"])
    assert verdicts.columns == ["id", "case", "trial", "passed", "results", "error"]
    assert [row.id for row in verdicts.where("not passed").collect()] == [2]
    summary = summarize(df, "lookup < refund", column="log", threshold=0.5, each_case=False)
    assert summary.passed and summary.runs == 2
