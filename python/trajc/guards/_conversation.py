"""What the frameworks' guards share: a guard for each conversation, and the calls in flight."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal

from trajc._errors import warn
from trajc._guard import Decision, Guard, Objection
from trajc._spec import Spec, as_spec
from trajc._trajectory import Message, Span, Step, Trajectory

DENIAL = "trajc denied this call, so it did not run."
"""The trace readers know a denied call by this line."""
UNAPPROVED = "The call needs the user's approval, which it did not get."
KEEP = 10_000

Meta = Mapping[str, Any]
Status = Literal["ok", "error"]

_log = logging.getLogger("trajc")


class Conversation:
    """One conversation's guard, and what it has found."""

    def __init__(self, key: str, guard: Guard) -> None:
        self.key = key
        self.guard = guard
        self.broken: list[Objection] = []
        """The rules that were broken with no call denied, such as `warn` rules and `no errors`."""
        self._heard: set[Hashable] = set()
        self._in_flight: dict[str, Call] = {}

    def owed(self) -> tuple[Objection, ...]:
        """The rules that are not broken, but would fail if the conversation ended now."""
        return self.guard.owed()

    def _recall(self, history: object) -> None:
        """Adds what happened before this guard was made. A call that has not ended may yet run."""
        for event in Trajectory.read(history).events:
            if not (isinstance(event, Step) and event.unfinished):
                self._observe(event)

    def _hear(self, role: Literal["user", "assistant"], text: str, id: Hashable = None) -> None:
        """A message with an `id` counts once, however often a framework shows it."""
        if id is None or id not in self._heard:
            self._heard.add(id)
            if text or role == "user":
                self._observe(Message(role, text))

    def _observe(self, event: Message | Span | Step) -> None:
        self._report(self.guard.observe(event))

    def _ask(self, id: str, step: Step) -> "Call":
        """A call that was paused, and is made again as it was, is the same call."""
        self._heard.add(("call", id))
        paused = self._in_flight.pop(id, None)
        if paused and paused.is_paused and paused.step == step:
            self._in_flight[id], paused.is_paused = paused, False
            return paused
        call = Call(self, id, step, self.guard.ask(step))
        if call.decision.allowed:
            self._in_flight[id] = call
            self._report(call.decision.warnings)
        return call

    def _end_elsewhere(self, id: str, step: Step) -> None:
        """For a result that the framework shows: of a paused call, or one that was not asked about."""
        if (call := self._in_flight.get(id)) and call.is_paused:
            call.end(step.result, step.status)
        elif ("call", id) not in self._heard and step.status == "ok":
            # One that failed may have been refused before it ran.
            self._heard.add(("call", id))
            self._observe(step)

    def _report(self, objections: Iterable[Objection]) -> None:
        for objection in objections:
            if objection.unjudged:
                warn([str(objection)])
            else:
                self.broken.append(objection)
                _log.warning("conversation %r does not keep to a rule: %s", self.key, objection)


@dataclass
class Call:
    """A call that a guard was asked about."""

    conversation: Conversation
    id: str
    step: Step
    decision: Decision
    is_paused: bool = False

    @property
    def denial(self) -> str | None:
        """What the model reads in place of the result, if the call may not run."""
        if self.decision.allowed:
            return None
        asks = self.decision.question
        return f"{DENIAL}\n{self.decision}" + (f"\n{UNAPPROVED}" if asks else "")

    @contextmanager
    def running(self, pauses: tuple[type[Exception], ...] = ()) -> Iterator[None]:
        """Records an exception as a failure. A call that is paused or cancelled has no status."""
        token = _running.set(self)
        try:
            yield
        except pauses:
            self.is_paused = True
            raise
        except Exception as error:
            self.end(str(error) or type(error).__name__, "error")
            raise
        finally:
            _running.reset(token)

    def end(self, result: object, status: Status | None) -> None:
        conversation = self.conversation
        if conversation._in_flight.get(self.id) is self:
            del conversation._in_flight[self.id]
        message = str(result) if status == "error" else None
        broken = conversation.guard.record(self.decision, result, status=status, message=message)
        conversation._report(broken)


_running: ContextVar[Call | None] = ContextVar("trajc_running_call", default=None)


class Conversations(Mapping[str, Conversation]):
    """The `keep` conversations that were last at work, by key."""

    def __init__(self, spec: Spec | str, keep: int) -> None:
        if keep < 1:
            raise ValueError(f"keep must be at least 1, not {keep!r}")
        self._spec, self._keep = as_spec(spec), keep
        self._kept: OrderedDict[str, Conversation] = OrderedDict()
        # Parallel calls may be the first to find their conversation missing.
        self._lock = threading.RLock()

    def __getitem__(self, key: str) -> Conversation:
        return self._kept[key]

    def __iter__(self) -> Iterator[str]:
        with self._lock:
            return iter(list(self._kept))

    def __len__(self) -> int:
        return len(self._kept)

    def _open(
        self, key: str, meta: Callable[[], Meta | None], history: Callable[[], object]
    ) -> Conversation:
        """`meta` and `history` are asked only for a conversation that is not kept."""
        with self._lock:
            if key not in self._kept:
                conversation = Conversation(key, Guard(self._spec, meta=meta()))
                warn(conversation.guard.unenforced)
                if past := history():
                    conversation._recall(past)
                self._kept[key] = conversation
                if len(self._kept) > self._keep:
                    self._kept.popitem(last=False)
            self._kept.move_to_end(key)
            return self._kept[key]

    def _caller(self) -> Call | None:
        """The call from inside which this code runs, as a sub-agent's does."""
        call = _running.get()
        return call if call and self.get(call.conversation.key) is call.conversation else None

    def _step(self, tool: str, args: object, agent: str | None = None) -> Step:
        caller = self._caller()
        return Step(tool, args, agent=agent, depth=caller.step.depth + 1 if caller else 0)


def warn_of_unseen(tools: Iterable[str]) -> None:
    """For tools whose calls the framework makes without asking."""
    warn(f"the guard is not asked about `{tool}`, so no rule is enforced on it" for tool in tools)
