"""Checks a Spark DataFrame of traces. It needs `trajc[spark]`, on the executors too."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

try:
    import pyarrow
    from pyspark import TaskContext
    from pyspark.sql import Column, DataFrame, functions, types
    from pyspark.sql.pandas.types import to_arrow_schema
except ImportError as error:
    raise ImportError("trajc.spark needs its extra: pip install 'trajc[spark]'") from error

from trajc import _native
from trajc._errors import require_share, warn
from trajc._spec import Spec, as_spec
from trajc._summary import Summary, summary

__all__ = ["check", "summarize"]

_RESULT = types.StructType(
    [
        types.StructField("rule", types.StringType()),
        types.StructField("passed", types.BooleanType()),
        types.StructField("triggered", types.BooleanType()),
        types.StructField("warn", types.BooleanType()),
        types.StructField("step", types.LongType()),
        types.StructField("related", types.ArrayType(types.LongType())),
        types.StructField("key", types.StringType()),
        types.StructField("reason", types.StringType()),
    ]
)
_VERDICT = types.StructType(
    [
        types.StructField("case", types.StringType()),
        types.StructField("trial", types.LongType()),
        types.StructField("passed", types.BooleanType()),
        types.StructField("results", types.ArrayType(_RESULT)),
        types.StructField("error", types.StringType()),
    ]
)
_LARGEST_LONG = 2**63 - 1


def check(
    df: DataFrame, spec: Spec | str, *, column: str = "value", keep: Sequence[str] = ()
) -> DataFrame:
    """A row for each run: the columns in `keep`, `case`, `trial`, `passed`, `results` and `error`.

    What cannot be read gives a row with an `error`, and `passed` false.
    """
    rules = as_spec(spec)
    keep = [keep] if isinstance(keep, str) else keep
    kept = df.select(*keep).schema
    if taken := sorted({name.lower() for name in kept.names} & set(_VERDICT.names)):
        raise ValueError(f"cannot keep {taken}: a verdict has such a column, so rename it first")
    verdict_type = pyarrow.struct(list(to_arrow_schema(_VERDICT)))

    def check_batches(batches: Iterable[Any]) -> Iterator[Any]:
        for batch in batches:
            sources, rows = [], []
            for index, text in enumerate(batch.column(0).to_pylist()):
                records = rules._compiled.check_each(text) if text else []
                for record in records or ["it is null or empty, so there is nothing to check"]:
                    sources.append(index)
                    rows.append(_row(record))
            indices = pyarrow.array(sources, pyarrow.int64())
            columns = [values.take(indices) for values in batch.columns[1:]]
            columns += pyarrow.array(rows, verdict_type).flatten()
            yield pyarrow.RecordBatch.from_arrays(columns, [*kept.names, *_VERDICT.names])

    inputs = df.select(_trace(df, column), *keep)
    return inputs.mapInArrow(check_batches, types.StructType([*kept, *_VERDICT]))


def summarize(
    df: DataFrame,
    spec: Spec | str,
    *,
    column: str = "value",
    threshold: float = 1.0,
    each_case: bool = False,
) -> Summary:
    """Counts each partition where it lies, and merges the counts as `trajc check` does.

    What cannot be read is counted in `skipped`, with a warning. No readable run is a `TraceError`.
    """
    rules = as_spec(spec)
    require_share(threshold)

    def count_partition(batches: Iterable[Any]) -> Iterator[Any]:
        task = TaskContext.get()
        partition = task.partitionId() if task else 0
        part = _native.Part(rules._compiled, each_case, threshold)
        texts = (text for batch in batches for text in batch.column(0).to_pylist())
        for row, text in enumerate(texts):
            part.add(text or b"", f"partition {partition} row {row}")
        yield pyarrow.RecordBatch.from_pydict({"partition": [partition], "counts": [part.save()]})

    traces = df.select(_trace(df, column))
    # In input order, the earliest failures are those that the command would show.
    rows = sorted(traces.mapInArrow(count_partition, "partition long, counts string").collect())
    merged = summary(_native.merge(rules._compiled, (row[1] for row in rows), threshold, each_case))
    if merged.skipped:
        warn([f"skipped {merged.skipped} that could not be read; `trajc.spark.check` lists them"])
    return merged


def _trace(df: DataFrame, column: str) -> Column:
    """As bytes, since a Spark string need not be valid UTF-8."""
    kind, trace = df.select(column).schema[0].dataType, functions.col(column)
    if kind.typeName() in ("struct", "array", "map", "variant"):
        trace = functions.to_json(trace)
    elif not isinstance(kind, types.StringType | types.BinaryType):
        raise TypeError(f"the column {column} is of type {kind.simpleString()}, so is no trace")
    return trace.cast("binary").alias("trajc_trace")


def _row(record: "_native.VerdictRecord | str") -> object:
    if isinstance(record, str):
        return {"passed": False, "error": record}
    if (record["trial"] or 0) > _LARGEST_LONG:
        return _row(f"the trial's number, {record['trial']}, is too large for Spark")
    return record
