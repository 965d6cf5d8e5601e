"""`trajectory_eval`: runs an agent many times, and holds each assertion to a pass rate."""

import functools
import inspect
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from inspect import Parameter, Signature
from typing import Any

from trajc._assertions import Assertions
from trajc._attempts import attempts
from trajc._errors import require_share
from trajc._evidence import Evidence
from trajc._ledger import Ledger
from trajc._report import Report, render_with_timelines
from trajc._trajectory import Trajectory

# The plugin's fixture. Without the plugin, pytest then stops for want of it, where it would
# otherwise pass a test that returns a failing report.
_JUDGE = "trajc_plugin"


@dataclass(frozen=True)
class Runner:
    """What the test runner asks of the evaluations in the current test."""

    runs: int | None = None
    evidence: Callable[[], AbstractContextManager[Evidence | None]] = nullcontext


runner = Runner()


def trajectory_eval(
    *, factory: Callable[..., object], runs: int = 1, threshold: float = 1.0, concurrency: int = 1
) -> Callable[[Callable[..., object]], Callable[..., Report]]:
    """Turns a function of `traj` into one that calls `factory` `runs` times and returns a `Report`.

    Each assertion has to hold in a `threshold` share of the runs, of which up to `concurrency` are
    under way at once. The function's other parameters, and those that the factory requires, become
    parameters of the result, which pytest fills with fixtures.
    """
    if not callable(factory):
        raise TypeError(f"factory must be a function that runs the agent, not {factory!r}")
    for name, value in (("runs", runs), ("concurrency", concurrency)):
        if not isinstance(value, int) or value < 1:
            raise ValueError(f"{name} must be a whole number from 1 up, not {value!r}")
    require_share(threshold)

    def decorate(body: Callable[..., object]) -> Callable[..., Report]:
        traj, for_body = _body_parameters(body)
        for_factory = _required_parameters(factory)
        only_for_factory = [name for name in for_factory if name not in for_body]
        signature = Signature([*for_body.values(), *map(_keyword, only_for_factory)])

        @functools.wraps(body)
        def evaluate(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            judge = kwargs.pop(_JUDGE, None)
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            given, ledger = bound.arguments, Ledger()
            agent = functools.partial(factory, **{name: given[name] for name in for_factory})
            with runner.evidence() as evidence:
                keep = _keep_nothing if evidence is None else evidence.add
                outcomes = attempts(agent, runner.runs or runs, concurrency, keep)
            for outcome in outcomes:
                if isinstance(outcome, Exception):
                    ledger.crash(outcome)
                    continue
                ledger.begin(outcome)
                body(**{traj: Assertions(outcome, ledger)}, **{key: given[key] for key in for_body})
            report = ledger.report(body.__name__, threshold)
            crash = next((item for item in outcomes if isinstance(item, Exception)), None)
            if judge:
                return judge(report, crash)
            if _is_unittest_case(given.get("self")):
                text = render_with_timelines(report)
                return None if report.passed else given["self"].fail(f"\n{text}")
            return report

        shown = signature.replace(parameters=[*signature.parameters.values(), _keyword(_JUDGE)])
        vars(evaluate)["__signature__"] = shown
        return evaluate

    return decorate


def _keep_nothing(number: int, run: Trajectory) -> None:
    """Outside a test runner, the report alone holds the runs."""


def _body_parameters(body: Callable[..., object]) -> tuple[str, dict[str, Parameter]]:
    """The name of the parameter that takes the assertions, and the other parameters."""
    lazy = (inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction)
    if any(test(body) for test in lazy):
        raise TypeError(f"{body.__name__} must be a plain function; its factory may be async")
    parameters = dict(inspect.signature(body).parameters)
    if any(not _is_named(parameter) for parameter in parameters.values()):
        raise TypeError(f"{body.__name__} may have only parameters that can be given by name")
    names = [name for name in parameters if name not in ("self", "cls")]
    if not names:
        raise TypeError(f"{body.__name__} needs a parameter `traj` to make assertions on")
    traj = "traj" if "traj" in names else names[0]
    del parameters[traj]
    return traj, parameters


def _required_parameters(factory: Callable[..., object]) -> list[str]:
    try:
        parameters = inspect.signature(factory).parameters.values()
    except ValueError:
        # Some built-in functions have no signature.
        return []
    return [item.name for item in parameters if _is_named(item) and item.default is item.empty]


def _is_named(parameter: Parameter) -> bool:
    return parameter.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)


def _keyword(name: str) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY)


def _is_unittest_case(instance: object) -> bool:
    """Such a test gets no fixture, and would pass whatever it returned."""
    unittest = sys.modules.get("unittest")
    return unittest is not None and isinstance(instance, unittest.TestCase)
