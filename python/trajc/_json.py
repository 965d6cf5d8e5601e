"""Python values and SDK objects as the JSON that the trace readers know."""

import dataclasses
import datetime
import decimal
import enum
import json
import os
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from trajc import _claude, _frameworks
from trajc._errors import TraceError


def dump(value: object, convert: Callable[[Any], object]) -> bytes:
    try:
        return json.dumps(value, default=convert, separators=(",", ":")).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise TraceError(f"cannot read the run: {error}") from error


def strictly(value: Any) -> object:
    """Refuses a class that it does not know: as text, it could be taken for a tool's name."""
    if _claude.is_message(value):
        return _claude.stream_line(value)
    if (record := _frameworks.record(value)) is not None:
        return record
    if _is_from(value, "opentelemetry") and hasattr(value, "to_json"):
        return _span(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(exclude_none=True)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    match value:
        case enum.Enum():
            return value.value
        case bytes() | bytearray():
            return value.decode(errors="replace")
        case Mapping():
            return dict(value)
        case set() | frozenset():
            return sorted(value, key=repr)
        case Sequence() | Iterator():
            return list(value)
        case datetime.date() | datetime.time():
            return value.isoformat()
        case decimal.Decimal() | uuid.UUID() | os.PathLike():
            return str(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"an object of type {type(value).__name__} has no JSON form")


def leniently(value: object) -> object:
    """For arguments, results and metadata, which may hold anything."""
    try:
        # Reading an iterator would take it from its owner, and might never end.
        return str(value) if isinstance(value, Iterator) else strictly(value)
    except TypeError:
        return str(value)


def _is_from(value: object, package: str) -> bool:
    return any(base.__module__.partition(".")[0] == package for base in type(value).__mro__)


def _span(span: Any) -> object:
    # `to_json` rounds times to microseconds, which could reorder steps.
    times = {"start_time_unix_nano": span.start_time, "end_time_unix_nano": span.end_time}
    record = json.loads(span.to_json(indent=None))
    return {key: value for key, value in record.items() if not key.endswith("_time")} | times
