"""Judges each call before it runs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from typing import Any, Literal
from uuid import UUID, uuid4

from trajc import _native
from trajc._errors import warn, warning_texts
from trajc._spec import Spec, as_spec
from trajc._trajectory import Message, Span, Step, Trajectory, encode, source


@dataclass(frozen=True, kw_only=True)
class Objection:
    """One rule's case against a call or a run. It prints as text for an agent to read."""

    rule: str
    reason: str
    advice: str | None
    """The rule's `else` text."""
    remedy: str | None
    """What would make the call acceptable, or pay what is owed."""
    warn: bool
    """Whether it only warns: it is unjudged, a `warn` rule, or one with a threshold under 100%."""
    unjudged: bool = False
    """Whether the rule could not judge the event, as opposed to being broken."""
    question: bool = False
    """Whether the rule ends in `else ask`. Its `advice` is then the question."""

    def __str__(self) -> str:
        notes = (("question" if self.question else "advice", self.advice), ("remedy", self.remedy))
        lines = [
            f"{self.rule}: {self.reason}",
            *(f"  {key}: {text}" for key, text in notes if text),
        ]
        return "\n".join(map(_native.printable, lines))


@dataclass(frozen=True, kw_only=True)
class Decision:
    """It is true if the call may run, and prints as its objections."""

    allowed: bool
    denials: tuple[Objection, ...]
    warnings: tuple[Objection, ...]
    _guard: UUID = field(repr=False, compare=False)
    _call: int | None = field(repr=False, compare=False)
    _step: bytes = field(default=b"", repr=False, compare=False)
    _approved: tuple[str, ...] = field(default=(), repr=False, compare=False)

    @property
    def question(self) -> bool:
        """Whether only `else ask` rules forbid the call, so that a person may approve it."""
        return not self.allowed and all(denial.question for denial in self.denials)

    def __bool__(self) -> bool:
        return self.allowed

    def __str__(self) -> str:
        return "\n".join(map(str, self.denials or self.warnings)) or "allowed"


class Guard:
    """Stops a bad call before it runs. One guard follows one run, and threads can share it.

    It goes on from `history`, which is anything that `Spec.check` takes, and knows that run's
    `meta`. The argument `meta` adds to it. A guard can be pickled, and so can its decisions.
    """

    def __init__(
        self, spec: Spec | str, *, history: object = None, meta: Mapping[str, Any] | None = None
    ) -> None:
        self._spec, self._id, facts = as_spec(spec), uuid4(), dict(meta or {})
        self._guard = _native.Guard(
            self._spec._compiled,
            None if history is None else source(history),
            (encode(Trajectory([], metadata=facts)), list(facts)),
        )
        warn(self._guard.unread)

    def save(self) -> bytes:
        """All that it needs to go on, calls in flight included. It has no copy of the spec."""
        return self._guard.save()

    @classmethod
    def load(cls, spec: Spec | str, saved: bytes) -> "Guard":
        """The guard that was saved, or raises `LoadError`. Its open calls are `in_flight`."""
        guard = cls.__new__(cls)
        guard.__setstate__((as_spec(spec), uuid4(), saved))
        return guard

    def __getstate__(self) -> tuple[Spec, UUID, bytes]:
        return self._spec, self._id, self.save()

    def __setstate__(self, state: tuple[Spec, UUID, bytes]) -> None:
        self._spec, self._id, saved = state
        self._guard = _native.Guard.load(self._spec._compiled, saved)

    @property
    def in_flight(self) -> tuple[Decision, ...]:
        """A decision to `record` for each allowed call that has not ended, oldest first."""
        return tuple(
            Decision(allowed=True, denials=(), warnings=(), _guard=self._id, _call=call)
            for call in self._guard.in_flight()
        )

    @property
    def unenforced(self) -> tuple[str, ...]:
        """A sentence for each rule that it cannot enforce, such as one about `meta` that it lacks."""
        return warning_texts(self._guard.unenforced())

    def ask(
        self, tool: str | Step, args: Any = None, *, time: datetime | float | None = None
    ) -> Decision:
        """Denies a call that breaks a rule whatever its outcome. An allowed one joins the run.

        `time`, which may be seconds since 1970, stands in for the clock.
        """
        if not isinstance(tool, str) and (not isinstance(tool, Step) or args is not None):
            raise TypeError("ask takes a tool's name and its arguments, or a Step alone")
        step = Step(tool, args) if isinstance(tool, str) else tool
        if time is not None:
            seconds = time.timestamp() if isinstance(time, datetime) else time
            step = replace(step, time=datetime.fromtimestamp(seconds, timezone.utc).isoformat())
        return self._decide(encode(Trajectory([step])), ())

    def approve(self, decision: Decision) -> Decision:
        """Decides again on a question's call, now that a person has said yes.

        The rules go on asking about later calls. Another rule may have come to object meanwhile.
        """
        if not decision.question:
            raise ValueError("that decision is no question, so there is nothing to approve")
        asked = (denial.rule for denial in decision.denials)
        return self._decide(decision._step, (*decision._approved, *asked))

    def _decide(self, step: bytes, approved: tuple[str, ...]) -> Decision:
        call, denials, warnings = self._guard.ask(step, approved)
        return Decision(
            allowed=call is not None,
            denials=_objections(denials),
            warnings=_objections(warnings),
            _guard=self._id,
            _call=call,
            _step=step,
            _approved=approved,
        )

    def record(
        self,
        decision: Decision,
        result: Any = None,
        *,
        status: Literal["ok", "error"] | None,
        code: int | str | None = None,
        message: str | None = None,
        duration: float | None = None,
    ) -> tuple[Objection, ...]:
        """Records how an allowed call ended, and returns the rules that are newly broken.

        Calls may end in any order. A `status` of `None` leaves it to the spec's `error when` and
        `unset is ok`. A rule that could not judge the outcome issues a `TrajcWarning`.
        """
        if decision._guard != self._id or decision._call is None:
            raise ValueError("this guard did not allow that call, so it has no outcome to record")
        outcome = Step(
            "outcome", result=result, status=status, code=code, message=message, duration=duration
        )
        return self._broken(self._guard.record(decision._call, encode(Trajectory([outcome]))))

    def observe(self, event: Message | Span | Step) -> tuple[Objection, ...]:
        """Adds what happened without being asked about, and returns the rules newly broken."""
        return self._broken(self._guard.observe(encode(Trajectory([event]))))

    def _broken(self, records: Iterable[dict[str, Any]]) -> tuple[Objection, ...]:
        warn(self._guard.take_unjudged())
        return _objections(records)

    def owed(self) -> tuple[Objection, ...]:
        """The rules that are not broken, but would fail if the run ended now."""
        return _objections(self._guard.owed())

    @property
    def trajectory(self) -> Trajectory:
        """A copy of the run so far. Of its long results, only the latest 4 MB are kept."""
        return Trajectory.read(self._guard.run())


def _objections(records: Iterable[dict[str, Any]]) -> tuple[Objection, ...]:
    return tuple(Objection(**record) for record in records)
