"""The `traj` that an evaluation's body is given. Each assertion becomes a rule."""

import json
import math
from collections.abc import Awaitable, Iterator
from decimal import Decimal

from trajc._ledger import Ledger, Row
from trajc._spec import Spec
from trajc._trajectory import Trajectory


class Assertions:
    """Assertions about one run. They record and do not raise, so all of them are tried."""

    def __init__(self, trajectory: Trajectory, ledger: Ledger) -> None:
        self.trajectory = trajectory
        self._ledger = ledger

    def assert_called(self, name: str) -> "Called":
        """The tool was called at least once."""
        self._rule(f"called_{name}", f"called {_quoted(name)}")
        return Called(self, name)

    def assert_never_called(self, name: str) -> None:
        """The tool was not called."""
        self._rule(f"never_called_{name}", f"never {_quoted(name)}")

    def assert_only_called(self, *names: str) -> None:
        """No other tool was called."""
        rule = f"only {', '.join(map(_quoted, names))}" if names else "never any"
        self._rule(f"only_called_{'_'.join(names) or 'nothing'}", rule)

    def assert_steps(self, max: int | None = None, min: int | None = None) -> None:
        """The number of tool calls is within these bounds, inclusive."""
        self._count("steps", "steps", min, max)

    def assert_no_loops(self, window: int = 3) -> None:
        """No call is made twice, with the same arguments, in any `window` consecutive steps."""
        _require_whole("window", window, least=2)
        name = "no_loops" if window == 3 else f"no_loops_within_{window}"
        self._rule(name, f"no repeat[2] within {window}")

    def assert_no_errors(self) -> None:
        """No step failed."""
        self._rule("no_errors", "no errors")

    def assert_surfaced_errors(self) -> None:
        """If a step failed, the output admits it."""
        self._rule("surfaced_errors", "surfaced errors")

    def assert_cost(self, max_usd: float) -> None:
        """The run cost at most this much. One that records no cost fails."""
        if not 0 <= max_usd < math.inf:
            raise ValueError(f"max_usd must be an amount from 0 up, not {max_usd!r}")
        amount = format(abs(Decimal(str(max_usd))), "f")
        self._rule(f"cost_max_{amount}", f"cost <= {amount}")

    def assert_output_contains(self, *texts: str) -> None:
        """The output has all of these texts, in the same letter case."""
        if not texts:
            raise ValueError("assert_output_contains needs a text to look for")
        rule = " and ".join(f"output contains {_quoted(text)}" for text in texts)
        self._rule(f"output_contains_{'_'.join(texts)}", rule)

    def assert_that(self, name: str, condition: object) -> None:
        """`condition` is true. If it is a function, it is called with the trajectory."""
        holds = condition(self.trajectory) if callable(condition) else condition
        if isinstance(holds, Iterator | Awaitable):
            raise TypeError(f"the condition {name} is a {type(holds).__name__}, so is always true")
        self._ledger.record(Row(name), None if holds else "the condition is false")

    def assert_spec(self, spec: Spec | str) -> None:
        """Each rule of the spec holds. `warn` and `in N% of runs` keep their meaning."""
        self._ledger.check(spec, self.trajectory)

    def _rule(self, name: str, rule: str) -> None:
        self._ledger.check(rule, self.trajectory, name)

    def _count(self, name: str, counted: str, least: int | None, most: int | None) -> None:
        bounds = {key: bound for key, bound in (("min", least), ("max", most)) if bound is not None}
        for key, bound in bounds.items():
            _require_whole(key, bound, least=0)
            name += f"_{key}_{bound}"
        if least is None and most is None:
            raise ValueError("give min, max or both")
        if least is None or most is None:
            self._rule(name, f"{counted} <= {most}" if least is None else f"{counted} >= {least}")
        elif least > most:
            raise ValueError(f"min ({least}) is above max ({most})")
        else:
            self._rule(name, f"{counted} in {least}..{most}")


class Called:
    """More assertions about the tool of an `assert_called`. Each has a row of its own."""

    def __init__(self, assertions: Assertions, name: str) -> None:
        self._assertions, self._name = assertions, name

    def before(self, other: str) -> "Called":
        """Each call of `other`, if there is any, comes after a call of this tool."""
        rule = f"{_quoted(self._name)} < {_quoted(other)}"
        self._assertions._rule(f"{self._name}_before_{other}", rule)
        return self

    def times(self, *, min: int | None = None, max: int | None = None) -> "Called":
        """The number of calls is within these bounds, inclusive."""
        self._assertions._count(f"{self._name}_times", f"count({_quoted(self._name)})", min, max)
        return self


def _quoted(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"expected a string, not {text!r}")
    if not text:
        raise ValueError("a name or a text to look for cannot be empty")
    return json.dumps(text, ensure_ascii=False)


def _require_whole(name: str, value: int, least: int) -> None:
    if not isinstance(value, int) or isinstance(value, bool) or value < least:
        raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}")
