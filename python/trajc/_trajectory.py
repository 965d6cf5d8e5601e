"""A run as plain data, and any run as what the trace readers take."""

import errno
import json
import os
import stat
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from trajc import _frameworks, _json, _native
from trajc._errors import TraceError, warn


@dataclass(kw_only=True)
class _Operation:
    status: Literal["ok", "error"] | None = None
    code: int | str | None = None
    message: str | None = None
    duration: float | None = None
    type: str | None = None
    agent: str | None = None
    depth: int = 0
    unfinished: bool = field(default=False, compare=False)
    """The trace never shows its end, so `unset is ok` does not apply to it."""
    time: str | None = field(default=None, compare=False)
    """When it started, in ISO 8601."""
    cwd: str | None = field(default=None, compare=False)
    """The folder that it worked in."""


@dataclass
class Step(_Operation):
    """A tool call and its result. Neighbours with the same `batch` were issued together."""

    tool: str
    args: Any = None
    result: Any = None
    _: KW_ONLY
    batch: int | None = None

    def __repr__(self) -> str:
        return _brief(self, "tool")


@dataclass
class Span(_Operation):
    """A traced operation other than a tool call."""

    name: str

    def __repr__(self) -> str:
        return _brief(self, "name")


@dataclass
class Message:
    """What the user or the agent said."""

    role: Literal["user", "assistant"]
    text: str
    _: KW_ONLY
    agent: str | None = None
    depth: int = 0
    time: str | None = field(default=None, compare=False, repr=False)


@dataclass
class Trajectory:
    """One attempt by an agent. `cost_usd` is a rule's `cost`, and `metadata` its `meta`."""

    events: list[Step | Message | Span] = field(default_factory=list)
    _: KW_ONLY
    input: Any = None
    output: Any = None
    cost_usd: float | None = None
    tokens: int | None = None
    duration: float | None = None
    case: str | None = None
    trial: int | None = None
    grade: Literal["pass", "fail"] | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    # What `read` left unread, so that a later check warns of it too.
    _unread: list[str] | None = field(default=None, init=False, repr=False, compare=False)

    @property
    def steps(self) -> tuple[Step, ...]:
        """The tool calls among the events."""
        return tuple(event for event in self.events if isinstance(event, Step))

    @classmethod
    def from_calls(
        cls, *calls: str | tuple[str, Mapping[str, Any]] | Step, **facts: Any
    ) -> "Trajectory":
        """A run of these calls. A name or a `(name, arguments)` pair is a call that succeeded."""
        return cls([_step(call) for call in calls], **facts)

    @classmethod
    def read(cls, run: object) -> "Trajectory":
        """Reads one run from anything that `Spec.check` takes."""
        native, unread = _native.to_native(source(run))
        warn(unread)
        return from_native(native, cls)


def from_native(native: str, cls: type[Trajectory] = Trajectory) -> Trajectory:
    facts = json.loads(native)
    events = [_event(event) for event in facts.pop("trajectory")]
    kept = facts.pop("trajc_unread", None)
    trajectory = cls(
        events, case=facts.pop("case_id", None), cost_usd=facts.pop("cost", None), **facts
    )
    trajectory._unread = kept
    return trajectory


def source(run: object) -> bytes | str:
    """A run's text, or the name of its file, which may bring its sub-agents' files."""
    if not isinstance(run, os.PathLike):
        return encode(run)
    name = os.fsdecode(run)
    if stat.S_ISDIR(os.stat(name).st_mode):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), name)
    return name


def encode(run: object) -> bytes:
    match run:
        case Trajectory():
            return _json.dump(_record(run), _json.leniently)
        case bytes():
            return run
        case str():
            return run.encode(errors="replace")
        case None:
            raise TraceError("expected a run, but found None")
        case tuple() if _frameworks.owns(run):
            # `json` would write a named tuple as a list, without asking.
            return _json.dump(_frameworks.record(run) or run, _json.leniently)
    return _json.dump(run, _convert)


def _convert(value: object) -> object:
    if isinstance(value, Trajectory):
        return json.loads(encode(value))
    if isinstance(value, Step | Message | Span):
        return json.loads(_json.dump(_event_record(value), _json.leniently))
    if _frameworks.owns(value):
        # What its tools took and returned may be anything.
        return json.loads(_json.dump(_json.strictly(value), _json.leniently))
    return _json.strictly(value)


def _record(run: Trajectory) -> dict[str, Any]:
    if run.grade not in (None, "pass", "fail"):
        raise TraceError(f'a grade is "pass", "fail" or None, not {run.grade!r}')
    facts = _renamed(
        run, case="case_id", cost_usd="cost", events="trajectory", _unread="trajc_unread"
    )
    return facts | {"trajectory": [_event_record(event) for event in run.events]}


def _event_record(event: object) -> dict[str, Any]:
    if not isinstance(event, Step | Message | Span):
        raise TraceError(f"an event is a Step, a Message or a Span, not {type(event).__name__}")
    record = _renamed(event, name="span")
    return {key: item for key, item in record.items() if key != "unfinished" or item}


def _renamed(value: object, **keys: str) -> dict[str, Any]:
    return {keys.get(key, key): item for key, item in vars(value).items() if item is not None}


def _event(record: dict[str, Any]) -> Step | Message | Span:
    if "tool" in record:
        return Step(**record)
    if "span" in record:
        return Span(record.pop("span"), **record)
    return Message(text=record.pop("text", ""), **record)


def _step(call: object) -> Step:
    match call:
        case Step():
            return call
        case str():
            return Step(call, status="ok")
        case (str(name), Mapping() as arguments):
            return Step(name, dict(arguments), status="ok")
    raise TypeError(f"a call is a name, a (name, arguments) pair or a Step, not {call!r}")


def _brief(event: _Operation, first: str) -> str:
    """Most fields are unset in most events."""
    fields = _renamed(event)
    fields.pop("unfinished")
    fields.pop("time", None)
    fields.pop("cwd", None)
    shown = [repr(fields.pop(first, None))]
    shown += [f"{key}={value!r}" for key, value in fields.items() if key != "depth" or value]
    return f"{type(event).__name__}({', '.join(shown)})"
